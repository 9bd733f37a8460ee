"""docs/limits.md lists the code's limits, and input just past each ends quickly as it says."""

import functools
import importlib
import os
import re
from pathlib import Path

import pytest

from iwsltmt import Transliterator
from iwsltmt.formats.text import read_lines, write_lines
from tests.robustness.child import run_limited
from tests.robustness.tools import INI, PAIRS, SAMPLE

ROOT = Path(__file__).parents[2]
ROWS = re.findall(r"\| ([\d,]+) \| `([\w.]+)` \|\n", (ROOT / "docs/limits.md").read_text())
PAGE = {constant: int(limit.replace(",", "")) for limit, constant in ROWS}
#: Constants that size a buffer or steer a heuristic, and hold no input back.
NO_LIMITS = {
    "align.grid.MAX_WIDTH",
    "core.radix.MAX_ROWS",
    "formats.hypotheses.MAX_MISSING",
    "formats.numbers.MAX_NUMBER_BYTES",
    "lm.mixture.MAX_ITERATIONS",
    "text.fragments.MAX_COLUMNS",
}

DECODE, CHART = f"decode -f {INI} -i past", "decode -f hiero/moses.ini -i past"
LATTICES, LM = "decode -f speech/moses.ini -i past", "perplexity --lm past -i dev.en"
TABLE = "-i dev.it -feature-overwrite 'TranslationModel0 path=past'"
RESEGMENT = "resegment --hypothesis past --reference past"
BOTH = "--source past --target past"


def words(count):
    return ["a " * count]


def lattice(nodes, arcs=1, words=("a",)):
    node = "".join(f"('{word}',1,1)," for word in words) * arcs
    return [f"({f'({node}),' * nodes})"]


def arpa(*counts, backoff=0):
    header = [f"ngram {order}={count}" for order, count in enumerate(counts, start=1)]
    return ["\\data\\", *header, "\\1-grams:", f"-1 <s> {backoff}"]


def classes(count):
    vocabulary = sorted({*" ".join(list(read_lines(SAMPLE / "train.it"))[:80]).split()})
    return [f"{word}\t{number % count}" for number, word in enumerate(vocabulary)]


def senseval(senses):
    instance = '<instance id="{0}"><answer senseid="{0}"/><context><head>a</head></context>'
    return ['<lexelt item="a">', *map(instance.format, range(senses))]


#: For each limit: a command, the lines of its file `past` for a size N, and what it then says.
REFUSED = {
    "formats.text.MAX_LINE_BYTES": ("prepare --lang en -i past", lambda n: ["a" * n], "longer"),
    "align.ibm4.MAX_CLASSES": (
        f"align {PAIRS} --model ibm4 --source-classes past --output -", classes, "classes",
    ),
    "align.classes.MAX_CLASSES": ("cluster-words -i dev.en --classes {n}", words, "4096"),
    "formats.link_grid.MAX_WORDS": (f"show-alignment {BOTH} --alignment blank", words, "a grid"),
    "phrases.layout.MAX_PHRASE_LENGTH": (
        f"extract-phrases {BOTH} --alignment blank --output out --max-length {{n}}", words, "32",
    ),
    "learn.classifiers.MAX_CLASSES": (
        "wsd-train senseval --sample past --model out", senseval, "senses",
    ),
    "tag.tagger.MAX_LINE_TOKENS": ("ner-tag tag --model names -i past", words, "tokens"),
    "formats.probing.MAX_ORDER": (LM, lambda n: arpa(*[1] * n), "order 1 to"),
    "formats.arpa.MAX_NGRAMS": (LM, arpa, "at most"),
    "formats.arpa.MAX_LOGARITHM": (LM, lambda n: arpa(1, 1, backoff=n), "log probability"),
    "formats.table.MAX_PHRASE_WORDS": (
        f"decode -f {INI} {TABLE}", lambda n: [f"{'a ' * n}||| b ||| 1 1 1 1"], "at most",
    ),
    "formats.rules.MAX_NON_TERMINALS": (
        f"decode -f hiero/moses.ini {TABLE}",
        lambda n: [f"{'[X][X] ' * n}[X] ||| " * 2 + "1 1 1 1 ||| 0-0 1-1 2-2"], "at most",
    ),
    "lm.choices.MAX_MODELS": (
        "decode -f past -i dev.it",
        lambda n: ["[feature]", "PhraseDictionaryMemory", *["KENLM"] * n], "the limit is",
    ),
    "lm.choices.MAX_GROUPS": (f"cluster-documents {PAIRS} -k {{n}}", None, "range"),
    "search.feature_lines.MAX_WEIGHT": (f"{DECODE} -weight-overwrite 'LM0= {{n}}'", None, "within"),
    "search.source.MAX_WORDS": (DECODE, words, "the limit is"),
    "search.source.MAX_REORDERING": (f"{DECODE} -dl -1", lambda n: words(501), "so freely"),
    "formats.rules.MAX_CHART_WORDS": (CHART, words, "the limit is"),
    "search.chart.model.MAX_CHART_SIZE": (
        f"{CHART} -max-chart-span 0", lambda n: words(136), "so freely",
    ),
    "search.settings.MAX_BEAM": (f"{DECODE} -beam-size {{n}}", None, "from 1 to"),
    "search.settings.MAX_NBEST": (f"{DECODE} -n-best-list - {{n}}", None, "from 1 to"),
    "formats.markup.MAX_NESTING": (f"{DECODE} -xi exclusive", lambda n: ["<a>" * n], "nested"),
    "formats.markup.MAX_TRANSLATIONS": (
        f"{DECODE} -xi exclusive", lambda n: [f'<a translation="{"||".join("b" * n)}">a</a>'],
        "translations",
    ),
    "formats.subtitles.MAX_CUE_CHARACTERS": (
        "translate --system system -i past", lambda n: ["0:01 --> 0:02", "a" * n], "a cue may",
    ),
    "search.source.MAX_NODES": (LATTICES, lattice, "the limit is"),
    "search.lattice_paths.MAX_PATHS": (
        LATTICES, lambda n: lattice(2900, words=("a", "*EPS*")), "phrases, or",
    ),
    "search.lattice_paths.MAX_SPANNED": (
        LATTICES, lambda n: [repr(((("a", 0.2, 1), ("*EPS*", 0.8, 1)),) * 300)], "within one jump",
    ),
    "formats.lattices.MAX_LATTICE_BYTES": (
        "lattice best past --format slf", lambda n: [f"I=0 W={'a' * 1018}"] * (n >> 10), "no end",
    ),
    "formats.lattices.MAX_SCORE": ("lattice best past", lambda n: [f"((('a',{n},1)))"], "within"),
    "lattice.consensus.MAX_ARCS": ("lattice confusion past", lambda n: lattice(1, n), "by side"),
    "lattice.oracle.MAX_CELLS": (
        "lattice oracle past --reference long", lambda n: lattice(10_001), "nodes times words",
    ),
    "lattice.drawing.MAX_ARCS": ("lattice draw past", lattice, "a picture may"),
    "metrics.score.MAX_LINE_WORDS": ("score --hypothesis past --reference past", words, "at most"),
    "metrics.resegment.MAX_WORDS": (RESEGMENT, words, "one talk"),
    "metrics.resegment.MAX_CELLS": (RESEGMENT, lambda n: ["a"] * 15_812, "one talk"),
    "rerank.lists.MAX_WORDS": (
        "consensus --nbest past", lambda n: [f"0 ||| {'a ' * n}||| ||| 0"], "has over",
    ),
    "formats.nbest_reader.MAX_VALUE": (
        "consensus --nbest past", lambda n: [f"0 ||| a ||| ||| {n}"], "within",
    ),
    "rerank.consensus.MAX_POOL": (
        "consensus --nbest past", lambda n: ["0 ||| a ||| ||| 0"] * n, "the limit is",
    ),
}  # fmt: skip
#: For the limits that pass over a line: a command, its output, and what that must lack.
PASSED_OVER = {
    "align.bitext.MAX_WORDS": (f"align {BOTH} --output out.links", "out.links", "99"),
    "phrases.bitext.MAX_SENTENCE_WORDS": (
        f"extract-phrases {BOTH} --alignment links --output out", "out/lex.f2e", "zzz",
    ),
    "select.choices.MAX_LENGTH": (
        "select-data --method random --pool past past.en --size 2 -o out", "out.en", "zzz",
    ),
}  # fmt: skip


def test_the_page_has_the_value_of_every_limit():
    for constant, limit in PAGE.items():
        module, _, name = constant.rpartition(".")
        assert getattr(importlib.import_module(f"iwsltmt.{module}"), name) == limit, constant
    for path in (ROOT / "iwsltmt").rglob("*.py"):
        module = ".".join(path.relative_to(ROOT / "iwsltmt").with_suffix("").parts)
        for name in re.findall(r"^(MAX_\w+) =", path.read_text(), re.MULTILINE):
            assert f"{module}.{name}" in {*PAGE, *NO_LIMITS}, "add it to docs/limits.md"
    assert {*REFUSED, *PASSED_OVER, "ner.transliteration.MAX_LETTERS"} == set(PAGE)


def run_capped(workshop, command):
    """A run that is too slow may have been compiling, and so gets a second chance after that."""
    workshop.provide(command)
    with Path(os.devnull).open("wb") as nowhere:
        run = functools.partial(run_limited, command, workshop.folder, nowhere, memory=2 << 30)
        if (ending := run(seconds=10)).status < 0:
            run(seconds=90)
            ending = run(seconds=10)
    return ending


@pytest.mark.parametrize("constant", REFUSED)
def test_input_past_a_limit_is_refused_quickly(workshop, constant):
    (command, make, cause), size = REFUSED[constant], PAGE[constant] + 1
    lines = make(size) if make else ["a"]
    for name, text in {"past": lines, "blank": [""], "long": words(10_001)}.items():
        write_lines(workshop.folder / name, text)
    ending = run_capped(workshop, command.replace("{n}", str(size)))
    assert ending.names(cause), ending


@pytest.mark.parametrize("constant", PASSED_OVER)
def test_a_training_pair_past_a_limit_is_passed_over(workshop, constant):
    command, output, trace = PASSED_OVER[constant]
    for name in "past", "past.en":
        write_lines(workshop.folder / name, ["zzz " * (PAGE[constant] + 1), "a b"])
    write_lines(workshop.folder / "links", ["0-0", "0-0"])
    assert (ending := run_capped(workshop, command)).status == 0, ending
    assert trace not in (workshop.folder / output).read_text()


def test_a_name_past_the_limit_gets_no_spelling(workshop):
    workshop.run("translit")
    names = ["а" * (PAGE["ner.transliteration.MAX_LETTERS"] + more) for more in (0, 1)]
    spellings = Transliterator(workshop.folder / "translit").spellings(names)
    assert list(map(len, spellings)) == [1, 0]


@pytest.mark.parametrize(
    ("command", "lines", "cause"),
    [
        (f"{LATTICES} -dl -1", lattice(501), "so freely"),
        ("translate --system . -i dev.it", ["[" * 5000], "expected YAML"),
    ],
    ids=["lattice", "yaml"],
)
def test_endless_reordering_and_nesting_are_refused(workshop, command, lines, cause):
    for name in "past", "system.yaml":
        write_lines(workshop.folder / name, lines)
    assert (ending := run_capped(workshop, command)).names(cause), ending
