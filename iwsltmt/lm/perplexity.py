"""Scoring text with a language model."""

import contextlib
import functools
import math
import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from iwsltmt.core.arrays import Doubles, Flags, Offsets, Ragged
from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike, atomic_output, is_stream
from iwsltmt.core.progress import progress
from iwsltmt.core.threads import ordered_map
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.corpus import encode_blocks, unescaped
from iwsltmt.formats.probing import OtherBinary, ProbingModel
from iwsltmt.formats.text import Block, TextSource, name_of
from iwsltmt.lm.model import load_model
from iwsltmt.lm.query import UNKNOWN_ID, score_sentences, word_ids

_MARKS = ("<s>", "</s>")


class LineScores(NamedTuple):
    """One value per line. Scores are log10, and the end of a line counts as a token."""

    scores: Doubles
    known_scores: Doubles  # Without the scores of unknown words.
    tokens: Offsets
    unknown: Offsets


class Perplexity(NamedTuple):
    """The totals of a text, as KenLM's `query` counts them."""

    lines: int
    tokens: int
    unknown: int
    log_probability: float
    with_unknown: float
    without_unknown: float


#: From a block and the hashes of its words: each token's score, and whether it is unknown.
_Scorer = Callable[[Block, Ragged], tuple[Doubles, Flags]]


def perplexity(
    lm: PathLike | ProbingModel,
    text: TextSource,
    *,
    scores: PathLike | None = None,
    threads: int | None = None,
) -> Perplexity:
    """Score tokenized text, and write each line's log10 probability to `scores` if it is given."""
    require_distinct([lm, text], scores)
    lines = tokens = unknown = 0
    total = known_total = 0.0
    with contextlib.nullcontext() if scores is None else atomic_output(scores) as file:
        for block in score_lines(lm, text, threads):
            lines += len(block.scores)
            tokens += int(block.tokens.sum())
            unknown += int(block.unknown.sum())
            total += float(block.scores.sum())
            known_total += float(block.known_scores.sum())
            if file:
                file.write("".join(f"{score:.6f}\n" for score in block.scores.tolist()).encode())
                file.flush()
        if not lines:
            raise FormatError(name_of(text), None, "expected text to score, found no lines")
    return Perplexity(
        lines,
        tokens,
        unknown,
        total,
        _perplexity(total, tokens),
        _perplexity(known_total, tokens - unknown),
    )


def score_lines(
    lm: PathLike | ProbingModel, text: TextSource, threads: int | None = None
) -> Iterator[LineScores]:
    """Yield the scores of a text, block by block. `lm` may be a file in any format of KenLM's."""
    scorer = _scorer(lm)
    if isinstance(text, str | os.PathLike) and is_stream(text):
        threads = 1  # Threads would hold a line's score back until more lines came.

    def score_block(item: tuple[Block, Ragged]) -> LineScores:
        scores, is_unknown = scorer(*item)
        tokens = item[1].lengths() + 1
        by_line = functools.partial(np.add.reduceat, indices=np.cumsum(tokens) - tokens)
        known = np.where(is_unknown, 0.0, scores)
        return LineScores(by_line(scores), by_line(known), tokens, by_line(is_unknown))

    with progress("scoring") as advance:
        for scored in ordered_map(score_block, hashed_blocks(text), threads):
            yield scored
            advance(len(scored.scores))


def _perplexity(log_probability: float, tokens: int) -> float:
    exponent = -log_probability / max(tokens, 1)
    return math.inf if exponent > 300 else 10**exponent


def hashed_blocks(text: TextSource) -> Iterator[tuple[Block, Ragged]]:
    """Yield each block of a text, and its sentences with hashes for words."""
    vocabulary = Vocabulary(_MARKS)
    for block, sentences in encode_blocks(text, vocabulary):
        if len(marks := np.flatnonzero(sentences.values < len(_MARKS))):
            problem = unescaped(_MARKS[sentences.values[marks[0]]], "a sentence mark")
            raise block.error(sentences.row_of(marks[0]), f"{problem}, or remove the marks")
        yield block, Ragged(vocabulary.hashes[sentences.values], sentences.starts)


def _scorer(lm: PathLike | ProbingModel) -> _Scorer:
    if isinstance(lm, ProbingModel):
        return functools.partial(_score_with_kernels, lm)
    try:
        return _scorer(load_model(lm))
    except OtherBinary:
        import kenlm

    try:
        return functools.partial(_score_with_kenlm, kenlm.Model(os.fspath(lm)))
    except OSError as error:
        cause = " ".join(str(error).split())
        problem = f"the kenlm package cannot load it, so use its ARPA file: {cause}"
        raise FormatError(lm, None, problem) from error


def _score_with_kernels(model: ProbingModel, _: Block, hashes: Ragged) -> tuple[Doubles, Flags]:
    words = word_ids(model, hashes.values)
    is_unknown = np.insert(words == UNKNOWN_ID, hashes.starts[1:], False)
    return score_sentences(model, Ragged(words, hashes.starts)), is_unknown


def _score_with_kenlm(model: Any, block: Block, _: Ragged) -> tuple[Doubles, Flags]:
    found = (token for line in block.lines() for token in model.full_scores(line))
    tokens = np.fromiter(found, [("score", "f8"), ("length", "i4"), ("is_unknown", "?")])
    return tokens["score"], tokens["is_unknown"]
