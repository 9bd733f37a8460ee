"""Transliteration as translation: a monotone phrase-based system whose words are letters."""

import contextlib
import itertools
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import regex

from iwsltmt.align.files import align_files
from iwsltmt.core.errors import FormatError, UserError, require_choice
from iwsltmt.core.files import PathLike
from iwsltmt.formats.moses_ini import REORDERING_TABLE, MosesIni, read_ini, write_ini
from iwsltmt.formats.name_lists import read_name_pairs
from iwsltmt.formats.nbest import spell
from iwsltmt.formats.text import TextSource, name_of, split_tokens
from iwsltmt.lm.train import LmSettings, train_lm
from iwsltmt.ner.choices import SCRIPTS
from iwsltmt.ner.respelling import Respeller
from iwsltmt.phrases.extract import extract_phrases
from iwsltmt.search.compile import compile_model
from iwsltmt.search.decoder import Decoder
from iwsltmt.text.escapes import escape, unescape
from iwsltmt.text.prepare import Preparer
from iwsltmt.tune.loop import tune_weights

#: Where a transliterator is, within a folder from `ner-tag`.
FOLDER = "transliterator"
#: Longer words are no names. They are not learnt from, and get no spelling.
MAX_LETTERS = 60

_MIN_PAIRS = 20
_TUNING_PAIRS = 1000
_ORDER = 6
_SPACE = "_"
_LATIN = regex.compile(r"\p{Latin}")
_CLITIC_GAP = re.compile(r"\+ | \+")


def whole_words(tokens: str) -> list[str]:
    """Return the words of some tokens, unescaped, and with their clitics joined on again."""
    return split_tokens(unescape(_CLITIC_GAP.sub("", tokens)))


def _source_letters(word: str) -> str:
    """ASCII keeps its case, which in Buckwalter's spelling tells letters apart."""
    return " ".join(escape(c if c.isascii() else c.lower()) for c in word if not c.isspace())


def _target_letters(name: str) -> str:
    return " ".join(map(escape, _SPACE.join(name.lower().split())))


def _target_word(letters: bytes) -> str:
    return unescape(letters.decode().replace(" ", "")).replace(_SPACE, " ")


class Transliterator:
    """The letter model in a folder from `train_transliterator`."""

    def __init__(self, model: PathLike, threads: int | None = 1) -> None:
        if not (ini := Path(model, FOLDER, "moses.ini")).is_file():
            problem = "has no transliterator; make one with `ner-tag train-translit`"
            raise FormatError(model, None, problem)
        self._decoder = Decoder(ini, threads=threads)

    def spellings(self, words: Sequence[str], n: int = 1) -> list[list[str]]:
        """Return up to `n` spellings of each word in lower case, the best first.

        A word with a letter that the model cannot spell has none.
        """
        lines = [_source_letters(word) if len(word) <= MAX_LETTERS else "" for word in words]
        copying = self._decoder.features.columns_of_kind("UnknownWordPenalty")[0]
        found: list[list[str]] = []
        for result in self._decoder.decode(lines, n, distinct=True):
            lists = result.lists
            spelt = zip(spell(lists.words, self._decoder.vocabulary), lists.features, strict=True)
            texts = ["" if values[copying] else _target_word(text) for text, values in spelt]
            rows = itertools.pairwise(lists.starts.tolist())
            found += [list(filter(None, texts[first:stop])) for first, stop in rows]
        return found


def train_transliterator(
    pairs: TextSource,
    model: PathLike,
    *,
    into: str = SCRIPTS[0],
    preparer: Preparer | None = None,
    threads: int | None = None,
) -> None:
    """Learn from tab-separated pairs of names, and add the result to the folder `model`.

    The target is the side in `latin` script or the `other`, and if the two are alike the second.
    A `preparer` first spells the source side as it spells raw text.
    """
    read = _read_pairs(pairs, into, preparer)
    usable = [pair for pair in dict.fromkeys(read) if 0 < max(map(len, pair)) <= MAX_LETTERS]
    if len(usable) < _MIN_PAIRS:
        problem = f"expected {_MIN_PAIRS} or more pairs of names, found {len(usable)}"
        raise FormatError(name_of(pairs), None, problem)
    order = np.random.default_rng(0).permutation(len(usable))
    sources = [_source_letters(usable[row][0]) for row in order]
    targets = [_target_letters(usable[row][1]) for row in order]
    held_out = min(_TUNING_PAIRS, len(usable) // 10)
    Path(model).mkdir(parents=True, exist_ok=True)
    for left_by_a_kill in Path(model).glob(".scratch-*"):
        shutil.rmtree(left_by_a_kill)
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=model) as scratch:
        ini = _train_letters(sources[held_out:], targets[held_out:], Path(scratch), threads)
        tuned = Path(scratch, "tuned.ini")
        with contextlib.suppress(UserError):  # A regular script leaves tuning no choice to make.
            tune_weights(
                ini, sources[:held_out], [targets[:held_out]], tuned, nbest=30, iterations=4,
                restarts=3, threads=threads,
            )  # fmt: skip
        compile_model(tuned if tuned.exists() else ini, Path(model, FOLDER))


def _train_letters(
    sources: list[str], targets: list[str], folder: Path, threads: int | None
) -> Path:
    links, lm, path = folder / "links", folder / "lm", folder / "moses.ini"
    align_files(sources, targets, links, symmetrize="grow-diag-final-and", threads=threads)
    train_lm(targets, LmSettings(order=_ORDER), binary=lm, threads=threads)
    extract_phrases(sources, targets, links, folder, lm=lm, smoothing="kneser-ney", threads=threads)
    ini = read_ini(path)
    features = [one for one in ini.features if one.kind not in (REORDERING_TABLE, "Distortion")]
    write_ini(MosesIni(features, {**ini.sections, "distortion-limit": ["0"]}), path)
    return path


def score_transliterator(
    pairs: TextSource,
    model: PathLike,
    *,
    into: str = SCRIPTS[0],
    preparer: Preparer | None = None,
    threads: int | None = None,
) -> dict[int, float]:
    """Return the percentages of pairs whose target is the best spelling, and among the ten best."""
    sources, targets = zip(*_read_pairs(pairs, into, preparer), strict=True)
    found = Transliterator(model, threads).spellings(sources, 10)
    both = list(zip(targets, found, strict=True))
    return {n: 100 * sum(t.lower() in own[:n] for t, own in both) / len(both) for n in (1, 10)}


def _read_pairs(source: TextSource, into: str, preparer: Preparer | None) -> list[tuple[str, str]]:
    require_choice("script", into, SCRIPTS)
    sides = [list(map(_unspaced, side)) for side in zip(*read_name_pairs(source), strict=True)]
    first, second = (2 * sum(map(bool, map(_LATIN.match, side))) > len(side) for side in sides)
    sources, targets = sides[::-1] if first != second and first == (into == "latin") else sides
    sources = ["".join(whole_words(line)) for line in Respeller(preparer).lines(sources)]
    return list(zip(sources, targets, strict=True))


def _unspaced(name: str) -> str:
    """Close up a name that is written with a space after every letter."""
    letters = name.split()
    return "".join(letters) if all(len(letter) == 1 for letter in letters) else " ".join(letters)
