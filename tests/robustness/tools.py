"""Every tool that writes, with a small job. Later jobs read what earlier ones wrote."""

import contextlib
import shlex
from pathlib import Path

from iwsltmt.cli.main import invoke
from iwsltmt.formats.text import read_lines, write_lines
from tests.fuzz import cases

SAMPLE = Path(__file__).parents[2] / "data" / "sample"

PAIRS = "--source train.it --target train.en"
ALIGNED = f"{PAIRS} --alignment align/links"
INI, LISTS = "compile/moses.ini", "--nbest decode/nbest"
_DEV = "--source dev.it --reference dev.en"
_LETTERS = ("ад", "ad"), ("ин", "in"), ("ол", "ol"), ("ум", "um"), ("эр", "er")
_READY = {
    "sets.xml": cases.SETS, "dev.xml": cases.MARKUP, "dev.slf": cases.SLF, "dev.plf": cases.PLF,
    "dev.heard": cases.HYPOTHESES, "dev.confusion": cases.CONFUSION, "names.iob2": cases.IOB2,
    "senseval.xml": cases.SENSEVAL,
}  # fmt: skip
_LANGUAGES = "--source-lang it --target-lang en"

#: Each job writes into the folder OUT, or to standard output. Its name is the first OUT.
JOBS = {
    "prepare": "prepare --lang it -i dev.it -o OUT/text",
    "prepare-stdout": "prepare --lang it -i dev.it",
    "restore": "restore --lang en -i dev.en",
    "spoken": "spoken --lang en -i dev.en",
    "clean": f"clean {PAIRS} --output-source OUT/it --output-target OUT/en --kept-lines OUT/kept",
    "truecaser": "train-truecaser --lang en -i train.en -o OUT/model",
    "truecase": "prepare --lang en -i dev.en --truecase-model truecaser/model",
    "recaser": "train-recaser --lang en -i train.en -o OUT/model",
    "scheme": "train-scheme --lang it --scheme bpe -i train.it -o OUT/model",
    "from-tsv": f"convert from-tsv -i pairs.tsv {_LANGUAGES} -o OUT/set",
    "from-xml": f"convert from-xml --source sets.xml --target sets.xml {_LANGUAGES} -o OUT/set",
    "to-xml": "convert to-xml --hypothesis from-xml/set.en --source sets.xml --target-lang en",
    "classes": "cluster-words -i train.en --classes 5 -o OUT/classes",
    "lm": "train-lm -o 3 --text train.en --arpa OUT/arpa.gz --binary OUT/binary",
    "lm-stdout": "train-lm -o 3 --text train.en -T .",
    "lm-spilling": "train-lm -o 3 --text train.en --memory 16K --binary OUT/binary",
    "lm-binary": "train-lm --from-arpa lm/arpa.gz --binary OUT/binary",
    "lm-classes": "train-lm -o 3 --text train.en --classes classes/classes --arpa OUT/arpa",
    "lm-dev": "train-lm -o 2 --text dev.en --arpa OUT/arpa",
    "mix-lm": "mix-lm --lm lm/arpa.gz --lm lm-dev/arpa --dev dev.en -o OUT/arpa",
    "groups": f"cluster-documents {PAIRS} --docid train.docid -k 2 -o OUT/groups",
    "mixture": f"train-mixture -f {INI} {PAIRS} --groups groups/groups -o OUT",
    "perplexity": "perplexity --lm lm/binary -i dev.en",
    "perplexity-scores": "perplexity --lm lm/binary -i dev.en --scores OUT/scores",
    "align": f"align {PAIRS} --output OUT/links --save OUT/model --scores OUT/scores",
    "symmetrize": "align --links align/links align/links --output -",
    "aer": "aer align/links align/links",
    "show-alignment": f"show-alignment {ALIGNED} --svg -o OUT/grid.svg",
    "phrases": f"extract-phrases {ALIGNED} --lm lm/binary --output OUT",
    "hiero": f"extract-phrases {ALIGNED} --lm lm/binary --output OUT --hierarchical",
    "itg": f"extract-phrases {ALIGNED} --lm lm/binary --output OUT --itg",
    "parsed": f"extract-phrases {ALIGNED} --output OUT --itg --parses train.conllu",
    "filter": "filter --config phrases/moses.ini -i dev.it --output OUT",
    "combine": "combine-tables -f phrases/moses.ini -f filter/moses.ini -o OUT",
    "compile": "compile --config phrases/moses.ini --output OUT",
    "speech": "compile --config phrases/moses.ini --output OUT --input lattice",
    "decode": f"decode -f {INI} -i dev.it -o OUT/best -n-best-list OUT/nbest 5 distinct",
    "decode-stdout": f"decode -f {INI} -i dev.it",
    "decode-lattices": "decode -f speech/moses.ini -i dev.plf",
    "decode-markup": "decode -f phrases/moses.ini -i dev.xml -xml-input exclusive",
    "trees": "decode -f hiero/moses.ini -i dev.it -o OUT/best -tree-output-file OUT/trees",
    "tune": f"tune-mert --config {INI} {_DEV} --iterations 1 --restarts 1 --output OUT/moses.ini",
    "system": f"import --config {INI} {_LANGUAGES} --output OUT",
    "translate": "translate --system system -i dev.it -o OUT/text --derivations OUT/derivations",
    "subtitles": "translate --system system -i dev.srt",
    "lattice": "lattice convert dev.slf -o OUT/plf",
    "lattice-stdout": "lattice confusion dev.plf",
    "lattice-lists": "lattice best dev.heard dev.confusion",
    "lattice-oracle": "lattice oracle dev.slf --reference from-xml/set.it -o OUT/paths",
    "lattice-draw": "lattice draw dev.plf -o OUT/lattice.svg",
    "reranker": f"rerank train {LISTS} {_DEV} --method linear --model OUT/model",
    "rerank": f"rerank apply {LISTS} --source dev.it --model reranker/model",
    "rerank-explain": "rerank explain --model reranker/model",
    "folds": f"rerank folds {ALIGNED} --folds 2 --output OUT",
    "pos-lms": f"rerank pos-lms {PAIRS} --order 2 --output OUT",
    "joint": f"rerank joint-model {ALIGNED} --epochs 0.2 --direction target --output OUT/model",
    "consensus": f"consensus {LISTS} --save OUT/model -o OUT/text",
    "second-pass": "second-pass --system system --rerank reranker/model --output OUT",
    "senses": f"wsd-train {ALIGNED} --config {INI} --model OUT --output OUT/moses.ini",
    "senses-markup": "wsd-train markup --model senses -i dev.it",
    "senseval": "wsd-train senseval --sample senseval.xml --model OUT",
    "senseval-answer": "wsd-train answer --sample senseval.xml --model senseval",
    "tagger": "tag train --text train.en --classes 5 --model OUT/model",
    "tag": "tag apply --model tagger/model -i dev.en",
    "names": "ner-tag train --data names.iob2 --names names.tsv --model OUT",
    "names-tag": "ner-tag tag --model names -i dev.it",
    "names-markup": "ner-tag markup --model names -i dev.it -o OUT/text",
    "translit": "ner-tag train-translit --pairs names.tsv --model OUT",
    "select": "select-data --pool train.it train.en --in-domain dev.it dev.en --size 9 -o OUT/a",
    "score": "score --hypothesis decode/best --reference dev.en",
    "choose": "choose decode/best dev.it --reference dev.en -o OUT/name --record OUT/record",
    "resegment": "resegment --hypothesis decode/best --reference dev.en",
    "report": f"report --hypothesis translate/text {_DEV} --tuning tune/moses.ini "
    "--derivations translate/derivations --output OUT/report.html",
}


class Workshop:
    """A folder of inputs, in which each job is run once, after those whose output it reads."""

    def __init__(self, folder):
        self.folder, self._done = folder, set()
        _write_inputs(folder)

    def provide(self, command):
        """Run the jobs whose outputs a command names."""
        for argument in shlex.split(command)[1:]:
            if (name := argument.partition("/")[0]) in JOBS:
                self.run(name)

    def run(self, name):
        """Leave a job's files in the folder of its name, and what it printed in `NAME.stdout`."""
        if name not in self._done:
            self._done.add(name)
            self.provide(JOBS[name])
            run_job(self.folder, name, name)


def run_job(folder, name, output):
    """Run a job in this process, and return the file that has what it printed."""
    printed = folder / f"{output}.stdout"
    with contextlib.chdir(folder), printed.open("w") as file, contextlib.redirect_stdout(file):
        invoke("iwsltmt", shlex.split(JOBS[name].replace("OUT", output)))
    return printed


def _write_inputs(folder):
    text = {}
    for stem, size in ("train", 80), ("dev", 12):
        for name in f"{stem}.it", f"{stem}.en":
            text[name] = list(read_lines(SAMPLE / name))[:size]
    text["pairs.tsv"] = map("\t".join, zip(text["dev.it"], text["dev.en"], strict=True))
    text["dev.srt"] = ["1", "00:00:01,000 --> 00:00:02,000", text["dev.it"][0]]
    text["names.tsv"] = [f"{a}{b}а\t{x}{y}a" for a, x in _LETTERS for b, y in _LETTERS]
    text["train.docid"] = [str(number // 8) for number in range(80)]
    text["train.conllu"] = [row for line in text["train.it"] for row in _chain(line.split())]
    for name, lines in text.items():
        write_lines(folder / name, lines)
    for name, data in _READY.items():
        (folder / name).write_bytes(data)


def _chain(words):
    """Return a parse in which each word hangs from the one before."""
    return [f"{at + 1}\t{word}\t_\tX\t_\t_\t{at}\tdep\t_\t_" for at, word in enumerate(words)] + [
        ""
    ]
