"""How each stored model was made from data/sample, and the command that uses it.

A kind's commands run in a folder that has what `COMMON` makes, and leave the model in `model/`.
"""

from typing import NamedTuple

_PAIRS = "--source tokens.it --target tokens.en"
_ALIGNED = f"{_PAIRS} --alignment links"
_EXTRACT = f"extract-phrases {_ALIGNED} --lm lm --max-length 3"
_IMPORT = (
    "import --source-lang it --target-lang en --recase-model recaser --scheme-model scheme --config"
)
_LISTS = (
    "decode -i dev.it -output-file /dev/null -f {0}/moses.ini -n-best-list {0}.nbest 10 distinct"
)
_RERANK = "rerank train --source dev.it --reference dev.en --nbest"
_JOINT = "--method linear --joint-model joint --aligner aligner"
_FIRST_PASS = f"{_IMPORT} phrases/moses.ini --output first"
_SCORES = "decode -f model/model/moses.ini -i dev.it -output-hypo-score -beam-size 1000"
_TRANSLATE = "translate --system model -i test.it"

COMMON = [
    "train-scheme --lang it --lowercase -i train.it -o scheme",
    "train-recaser --lang en -i train.en -o recaser",
    "prepare --lang it --lowercase --no-reversible --scheme-model scheme -i train.it -o tokens.it",
    "prepare --lang it --lowercase --no-reversible --scheme-model scheme -i raw.it -o dev.it",
    "prepare --lang en --lowercase --no-reversible -i train.en -o tokens.en",
    "prepare --lang en --lowercase --no-reversible -i raw.en -o dev.en",
    "train-lm -o 3 --text tokens.en --binary lm",
    f"align {_PAIRS} --symmetrize grow-diag-final-and --output links --save aligner",
    f"{_EXTRACT} --output phrases",
    f"{_EXTRACT} --output itg --itg",
    f"{_EXTRACT} --output hiero --hierarchical --max-length 4 --max-symbols 3",
    *map(_LISTS.format, ("phrases", "itg", "hiero")),
]
#: The files that the commands which use a model read. They are stored with it.
INPUTS = ("test.it", "test.plf", "dev.it", "dev.en", "phrases.nbest")


class Kind(NamedTuple):
    make: list[str]
    use: str = _TRANSLATE
    #: A further command, whose scores show a change that leaves the best translations alone.
    score: str = ""


def _system(ini, *before, options=""):
    return Kind([*before, f"{_IMPORT} {ini} --output model {options}"], score=_SCORES)


def _reranker(method, options=""):
    return Kind(
        [f"{_RERANK} phrases.nbest --method {method} {options} --model model/reranker"],
        "rerank apply --nbest phrases.nbest --source dev.it --model model/reranker --as-lists",
    )


KINDS = {
    "phrases": _system("phrases/moses.ini", options="--placeholders numbers"),
    "hiero": _system("hiero/moses.ini"),
    "itg": _system("itg/moses.ini"),
    "lattices": _system(
        "speech/moses.ini", "compile -f phrases/moses.ini -o speech --input lattice",
        options="--prune 5 --confidences",
    )._replace(use="translate --system model -i test.plf", score=""),
    "senses": _system(
        "senses/moses.ini",
        f"wsd-train {_ALIGNED} --config phrases/moses.ini --model senses --output senses/moses.ini",
    ),
    "names": _system(
        "phrases/moses.ini",
        "ner-tag train --data names.iob2 --names names.tsv --model names",
        "ner-tag train-translit --pairs letters.tsv --model names",
        options="--names names",
    ),
    "mixture": _system(
        "mixed/moses.ini",
        f"cluster-documents {_PAIRS} -k 2 -o groups",
        f"train-mixture -f phrases/moses.ini {_PAIRS} --groups groups -o mixed",
    ),
    "reranked": Kind([
        _FIRST_PASS,
        f"{_RERANK} phrases.nbest --method svm --aligner aligner --model svm",
        "second-pass --system first --rerank svm --nbest 10 --output model",
    ]),
    "consensus": Kind([
        _FIRST_PASS,
        "consensus --nbest phrases.nbest --nbest itg.nbest --tune-on dev.en --save votes",
        "second-pass --system first --config itg/moses.ini --consensus votes --nbest 10 "
        "--output model",
    ]),
    # The fullest system that the recipe `best` can choose.
    "best": Kind([
        "cluster-words -i tokens.en --classes 10 -o classes",
        "train-lm -o 5 --text tokens.en --classes classes --binary class-lm",
        f"{_IMPORT} with-classes.ini --output first",
        "decode -f with-classes.ini -i dev.it -n-best-list classes.nbest 10 distinct",
        f"rerank joint-model {_ALIGNED} --epochs 4 --direction target --output joint",
        *(f"{_RERANK} {x}.nbest {_JOINT} --model {x}.joint" for x in ("classes", "itg", "hiero")),
        "consensus --nbest classes.nbest --nbest itg.nbest --nbest hiero.nbest --method mbr "
        "--save votes",
        "second-pass --system first --rerank classes.joint --consensus votes --nbest 10 "
        "--reranked-config itg/moses.ini itg.joint --reranked-config hiero/moses.ini hiero.joint "
        "--output model",
    ]),
    "rankboost": _reranker("rankboost", "--rounds 5"),
    "bayes": _reranker("bayes", "--samples 20"),
    **{
        f"aligner-{name}": Kind(
            [f"align {_PAIRS} --model {name} --output /dev/null --save model/aligner"],
            "align --source dev.it --target dev.en --load model/aligner --output -",
        )
        for name in ("ibm1", "diagonal", "hmm", "phrase-hmm", "stem-hmm", "ibm4")
    },
    "tagger": Kind(
        ["tag train --text tokens.en --classes 10 --model model/tagger"],
        "tag apply --model model/tagger -i dev.en",
    ),
    "subwords": Kind(
        ["train-scheme --lang it --scheme bpe -i train.it -o model/scheme",
         "train-truecaser --lang it -i train.it -o model/truecaser"],
        "prepare --lang it --scheme-model model/scheme --truecase-model model/truecaser -i test.it",
    ),
}  # fmt: skip
