"""The inputs of the `interfaces` benchmark, made on demand in a folder for each number of lines.

A command needs whichever inputs it names. `../5000/NAME` is NAME at 5,000 lines, whatever the size
being timed, which is how rows share a model. Where there is a choice, the text is not what the
stage's own benchmark uses: English is the source, and input is talks, dialogue and news.
"""

import itertools
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from benchmarks.harness import IWSLTMT, corpus, measure
from iwsltmt.formats.text import read_lines, write_lines

MODEL = "../5000"
PAIRS = "--source train.en --target train.fr"
ALIGNED = f"{PAIRS} --alignment links"
LISTS = "--nbest nbest --source test.en"

Maker = Callable[[int], Iterable[str]]


def _lines(*paths: str) -> Iterator[str]:
    for path in paths:
        name, _, file = path.partition("/")
        yield from read_lines(corpus(name) / file)


def _head(*paths: str, skip: int = 0) -> Maker:
    return lambda count: itertools.islice(_lines(*paths), skip, skip + count)


def _records(end: str, *paths: str) -> Maker:
    """Take so many records, each of which ends with the line `end`."""

    def take(count: int) -> Iterator[str]:
        for line in _lines(*paths):
            yield line
            if not (count := count - (line.strip() == end)):
                return

    return take


def _each(template: str, *makers: Maker) -> Maker:
    """Fill a template with each line's number and texts."""
    return lambda count: map(template.format, itertools.count(), *(one(count) for one in makers))


def _talks(lang: str) -> Maker:
    files = "ted-en-fr/test", "ted-en-fr/dev", "diabla-en-fr/test", "ted-en-fr/train"
    return _head(*(f"{file}.{lang}" for file in files), f"europarl-en-fr/train.{lang}")


def _documents(count: int) -> Iterable[str]:
    return (str(number // 10) for number in range(count))


def _cues(count: int) -> Iterator[str]:
    for number, line in enumerate(_talks("en")(count)):
        time = f"{number // 360:02}:{number // 6 % 60:02}:{number % 6}"
        yield from (str(number + 1), f"{time}0,000 --> {time}9,000", line or "Yes.", "")


def _xml_set(lang: str, kind: str) -> Maker:
    def make(count: int) -> Iterator[str]:
        yield f'<mteval><{kind} setid="s" srclang="en" trglang="fr" refid="r"><doc docid="1">'
        for number, line in enumerate(_talks(lang)(count), start=1):
            yield f'<seg id="{number}">{re.sub("[&<>]", "", line)}</seg>'
        yield f"</doc></{kind}></mteval>"

    return make


def _arabic(count: int) -> Iterable[str]:
    """News first, for it repeats its words least."""
    texts = (x[9:] for x in _lines("ud-ar-pud/ar_pud-ud-test.conllu") if x.startswith("# text = "))
    return itertools.islice(itertools.chain(texts, _lines("tatoeba-ar-en/train.ar")), count)


def _turkish(count: int) -> Iterable[str]:
    lines = _lines("ud-tr-imst/tr_imst-ud-train.conllu", "ud-tr-imst/tr_imst-ud-dev.conllu")
    texts = (line[9:] for line in lines if line.startswith("# text = "))
    return itertools.islice(itertools.chain(texts, _lines("tatoeba-tr-en/train.tr")), count)


def _analysed(count: int) -> Iterable[str]:
    analyses = (line.split()[1] for line in _lines("trmor-test/trmor2016.test") if " " in line)
    words = itertools.cycle(word for word in analyses if not word.startswith("<"))
    return (" ".join(itertools.islice(words, 10)) for _ in range(count))


def _lattices(count: int) -> Iterable[str]:
    return _head("fisher-callhome-es-en/test.plf", "fisher-callhome-es-en/dev.plf")(count)


def _hypotheses(count: int) -> Iterator[str]:
    """Stand-ins for a recogniser's lists: each line, with one word left out in turn."""
    for number, words in enumerate(map(str.split, _talks("en")(count))):
        for gap in range(min(len(words), 10)):
            yield f"{number} ||| {' '.join(words[:gap] + words[gap + 1 :])} ||| -{gap + 1}"


def _slf(count: int) -> Iterator[str]:
    for line in _talks("en")(count):
        words = re.findall(r"\w+", line)
        yield from ("VERSION=1.0", f"N={len(words) + 1} L={2 * len(words)}")
        yield from (f"I={node}" for node in range(len(words) + 1))
        for link, word in enumerate(form for one in words for form in (one, one[::-1])):
            yield f"J={link} S={link // 2} E={link // 2 + 1} W={word} a=-{1 + link % 2}"


_EUROPARL = {lang: _head(f"europarl-en-fr/train.{lang}", skip=150_000) for lang in ("en", "fr")}
_TEXTS: dict[str, Maker] = {
    "raw.en": _EUROPARL["en"],
    "raw.fr": _EUROPARL["fr"],
    "talk.en": _talks("en"),
    "talk.fr": _talks("fr"),
    "raw.ar": _arabic,
    "raw.tr": _turkish,
    "analysed.tr": _analysed,
    "raw.zh": _head("ted-en-zh/train.zh", "ted-en-zh/test.zh", "tatoeba-zh-en/train.zh"),
    "raw.ja": _head("tatoeba-ja-en/train.ja"),
    "said.en": _head("fisher-callhome-es-en/test.en", "fisher-callhome-es-en/dev.en"),
    "said.en.1": _head("fisher-callhome-es-en/test.en.1", "fisher-callhome-es-en/dev.en.1"),
    "said.en.2": _head("fisher-callhome-es-en/test.en.2", "fisher-callhome-es-en/dev.en.2"),
    "said.es": _head("fisher-callhome-es-en/test.oracle.es", "fisher-callhome-es-en/dev.oracle.es"),
    "said.plf": _lattices,
    "heard.nbest": _hypotheses,
    "heard.slf": _slf,
    "docid": _documents,
    "talk.srt": _cues,
    "source.xml": _xml_set("en", "srcset"),
    "target.xml": _xml_set("fr", "refset"),
    "pairs.tsv": _each("{1}\t{2}", *_EUROPARL.values()),
    "treebank": _records("", "ud-tr-imst/tr_imst-ud-train.conllu"),
    "trees.en": _records("", "ud-en-ewt/en_ewt-ud-dev.conllu"),
    "iob2": _records("", "uner-en-ewt/en_ewt-ud-test.iob2", "uner-en-ewt/en_ewt-ud-dev.iob2"),
    "spellings": _head("translit-wikidata/wd_arabic_80"),
    "new-spellings": _head("translit-wikidata/wd_arabic_20"),
    "sample": _records("</instance>", "senseval3-en-ls/EnglishLS.train.gz"),
}
_PREPARE = "prepare --lowercase --no-reversible --lang"
_EXTRACT = f"extract-phrases {ALIGNED} --lm lm --smoothing kneser-ney"
_IMPORT = "import --source-lang en --target-lang fr --recase-model recaser --config"
_DECODE = "decode -i test.en -o /dev/null -n-best-list"
_COMMANDS = {
    "train.en": f"{_PREPARE} en -i raw.en -o train.en",
    "train.fr": f"{_PREPARE} fr -i raw.fr -o train.fr",
    "test.en": f"{_PREPARE} en -i talk.en -o test.en",
    "test.fr": f"{_PREPARE} fr -i talk.fr -o test.fr",
    "cased.en": "prepare --lang en -i talk.en -o cased.en",
    "truecaser": "train-truecaser --lang en -i raw.en -o truecaser",
    "recaser": "train-recaser --lang fr -i raw.fr -o recaser",
    "lm": "train-lm -o 5 --text train.fr --binary lm",
    "arpa": "train-lm -o 5 --text train.fr --arpa arpa",
    "talk-arpa": "train-lm -o 5 --text test.fr --arpa talk-arpa",
    "groups": f"cluster-documents {PAIRS} --docid docid --groups 2 -o groups",
    "mixture": f"train-mixture -f compiled/moses.ini {PAIRS} --groups groups -o mixture",
    "joint": f"rerank joint-model {ALIGNED} --epochs 1 --output joint",
    "classes": "cluster-words -i train.fr -o classes",
    "links": f"align {PAIRS} --model diagonal --symmetrize grow-diag-final-and --output links",
    "forward": f"align {PAIRS} --model ibm1 --symmetrize srctotgt --output forward",
    "aligner": f"align {PAIRS} --save aligner --output /dev/null",
    "ibm1": f"align {PAIRS} --model ibm1 --save ibm1 --output /dev/null",
    "phrases": f"{_EXTRACT} --output phrases",
    "short": f"{_EXTRACT} --max-length 3 --output short",
    "rules": f"{_EXTRACT} --hierarchical --pop-limit 200 --output rules",
    "itg": f"{_EXTRACT} --itg --output itg",
    "compiled": "compile --config phrases/moses.ini --output compiled",
    "compiled-rules": "compile --config rules/moses.ini --output compiled-rules",
    "compiled-itg": "compile --config itg/moses.ini --output compiled-itg",
    "speech": "compile --config phrases/moses.ini --input lattice --output speech",
    "system": f"{_IMPORT} compiled/moses.ini --output system",
    "heard.plf": "lattice convert heard.nbest --lang en --lowercase -o heard.plf",
    "heard.confusion": "lattice confusion heard.plf -o heard.confusion",
    "nbest": f"{_DECODE} nbest 100 distinct -f {MODEL}/compiled/moses.ini",
    "senses": f"wsd-train {ALIGNED} --config compiled/moses.ini --model senses"
    " --output senses/moses.ini",
    "sample-senses": "wsd-train senseval --sample sample --model sample-senses",
    "names": "ner-tag train --data iob2 --model names",
    "marked.en": "ner-tag markup --model ../2000/names --lowercase -i cased.en -o marked.en",
    "letters": "ner-tag train-translit --pairs spellings --model letters",
    "parser": "tag train --treebank trees.en --model parser",
    "class-tagger": "tag train --text train.en --model class-tagger",
    "pos": f"rerank pos-lms {PAIRS} --output pos",
    "reranked": "second-pass --system system --rerank ../100/svm.reranker --output reranked",
}
_SCHEME_MODEL = re.compile(r"(\w+)\.(\w+)\.scheme")
_RERANKER = re.compile(r"([\w-]+)\.reranker")
RERANK_TRAIN = f"rerank train {LISTS} --reference test.fr"


def scheme_text(lang: str, scheme: str) -> str:
    """Return the input that a scheme is timed on."""
    return "analysed.tr" if scheme == "oflazer" else f"raw.{lang}"


def make_inputs(command: str, folder: Path) -> None:
    """Make each input that a command names, unless it is there already."""
    for word in shlex.split(command):
        count, name = re.match(r"(?:\.\./(\d+)/)?([^/]*)", word).groups()
        _make(name, folder.parent / count if count else folder)


def _make(name: str, folder: Path) -> None:
    made, command = folder / "made" / name, _command_for(name)
    if made.exists() or not (command or name in _TEXTS or name == "data"):
        return
    folder.mkdir(parents=True, exist_ok=True)
    if command:
        others = [word for word in shlex.split(command) if word.partition("/")[0] != name]
        make_inputs(shlex.join(others), folder)
        measure(IWSLTMT, *shlex.split(command), cwd=folder)
    elif name == "data":
        _write_recipe_data(folder / name, int(folder.name))
    else:
        write_lines(folder / name, _TEXTS[name](int(folder.name)))
    write_lines(made, [])


def _write_recipe_data(folder: Path, count: int) -> None:
    for lang, lines in _EUROPARL.items():
        write_lines(folder / f"train.{lang}", lines(count))
        for stem in "dev", "test":
            write_lines(folder / f"{stem}.{lang}", _head(f"ted-en-fr/{stem}.{lang}")(30))


def _command_for(name: str) -> str | None:
    if found := _SCHEME_MODEL.fullmatch(name):
        lang, scheme = found.groups()
        text = scheme_text(lang, scheme)
        return f"train-scheme --lang {lang} --scheme {scheme} --lowercase -i {text} -o {name}"
    if found := _RERANKER.fullmatch(name):
        return f"{RERANK_TRAIN} --method={found[1]} --model {name}"
    return _COMMANDS.get(name)
