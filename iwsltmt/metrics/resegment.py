"""Cutting a running translation to its reference's lines (Matusov et al. 2005).

One table of edit distances runs through all the reference's lines. Each cell also remembers where
its line began, so the cuts are read back from the last row of each line.
"""

import itertools
import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from iwsltmt.core.arrays import Array, Offsets
from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.core.jit import kernel
from iwsltmt.formats.text import (
    SEPARATORS,
    TextSource,
    composed,
    name_of,
    read_lines,
    require_equal_lengths,
)
from iwsltmt.text.tokenizer import UNSPACED
from iwsltmt.text.wrapping import ends_clause

#: The most words of a talk, in the translation and in each reference.
MAX_WORDS = 100_000
#: The most lines of a talk, times the words of its translation.
MAX_CELLS = 250_000_000

#: A cell holds its errors, then what decides ties, then its line's start, in 20 bits each.
_TIE, _ERROR = 1 << 20, 1 << 40
_WORD = regex.compile(
    rf"\p{{Ps}}*{UNSPACED}[\p{{M}}\p{{P}}--\p{{Ps}}]*|[^{SEPARATORS}{UNSPACED}]+", regex.V1
)
_SIGNS = regex.compile(r"\p{P}+")


class Resegmented(NamedTuple):
    """The translation's new lines, and the sum of their edit distances to the references."""

    lines: list[str]
    errors: int


def resegment(
    hypothesis: TextSource,
    references: Sequence[TextSource],
    lowercase: bool = False,
    docid: TextSource | None = None,
) -> Resegmented:
    """Cut a text anew, so that it has the references' lines and the fewest word errors.

    Each line counts against the reference that suits it best. With `docid`, which names the talk of
    each reference line, the hypothesis has one line for each talk, and no word leaves its talk.
    """
    if isinstance(references, str | os.PathLike) or not references:
        raise UserError("expected a list of references, each a path or a list of lines")
    sources = [*references, *filter(None, [docid])]
    files = [list(read_lines(source)) for source in sources]
    require_equal_lengths(*zip(map(name_of, sources), map(len, files), strict=True))
    rows, texts = list(zip(*files[: len(references)], strict=True)), list(read_lines(hypothesis))
    if not rows:
        raise FormatError(name_of(references[0]), None, "is empty; it needs one sentence a line")
    sizes = [len(list(run)) for _, run in itertools.groupby(files[-1])] if docid else [len(rows)]
    texts = texts if docid else [" ".join(texts)]
    if len(texts) != len(sizes):
        problem = f"has {len(texts)} lines for {len(sizes)} talks; put each talk on one line"
        raise FormatError(name_of(hypothesis), None, problem)
    talks = [
        _resegment_talk(text, rows[stop - size : stop], lowercase)
        for text, size, stop in zip(texts, sizes, itertools.accumulate(sizes), strict=True)
    ]
    lines = [line for talk in talks for line in talk.lines]
    return Resegmented(lines, sum(talk.errors for talk in talks))


def _resegment_talk(text: str, rows: list[tuple[str, ...]], lowercase: bool) -> Resegmented:
    """Ties go to words that differ only in case and punctuation, and to cuts after punctuation."""
    found = list(_WORD.finditer(text))
    wanted = [list(filter(None, map(_WORD.findall, row))) or [[]] for row in rows]
    longest = max(len(found), sum(max(map(len, choices)) for choices in wanted))
    if longest > MAX_WORDS or len(rows) > MAX_WORDS or len(found) * len(rows) > MAX_CELLS:
        problem = f"{longest} words in {len(rows)} lines are too many for one talk"
        raise UserError(f"{problem}; cut each talk on its own, by giving talk ids")
    ids: dict[str, int] = {}

    def encode(words: list[str]) -> Array:
        words = list(map(composed, words))
        exact = map(str.lower, words) if lowercase else words
        loose = (_SIGNS.sub("", word).casefold() for word in words)
        forms = itertools.chain(exact, loose)
        return np.array([ids.setdefault(f, len(ids)) for f in forms], np.int32).reshape(2, -1)

    words = [match[0] for match in found]
    hypothesis, positions = encode(words), np.arange(len(words) + 1)
    cut_costs = _TIE * np.array([False, *(not ends_clause(word) for word in words)])
    costs, origins = np.where(positions, _ERROR << 21, 0), []
    for choices in wanted:
        ends = [_line_costs(costs + cut_costs + positions, hypothesis, encode(c)) for c in choices]
        costs, origin = np.divmod(np.min(ends, axis=0), _TIE)
        costs *= _TIE
        origins.append(origin.astype(np.int32))
    cuts = [len(words)]
    for origin in reversed(origins):
        cuts.append(origin[cuts[-1]])
    edges = [*(match.start() for match in found), len(text)]
    spans = itertools.pairwise(edges[cut] for cut in reversed(cuts))
    return Resegmented([text[a:b].strip(SEPARATORS) for a, b in spans], int(costs[-1] // _ERROR))


@kernel
def _line_costs(row: Offsets, hypothesis: Array, reference: Array) -> Offsets:
    """Turn the cost of starting a line at each position into that of ending it there.

    Words are columns of two ids: as they are compared, and without case and punctuation.
    """
    for at in range(1, len(row)):
        row[at] = min(row[at], row[at - 1] + _ERROR + _TIE)
    for word in range(reference.shape[1]):
        diagonal = row[0]
        row[0] += _ERROR + _TIE
        for at in range(1, len(row)):
            differs = hypothesis[0, at - 1] != reference[0, word]
            is_unlike = hypothesis[1, at - 1] != reference[1, word]
            replaced = diagonal + differs * _ERROR + is_unlike * 2 * _TIE
            diagonal = row[at]
            row[at] = min(replaced, min(diagonal, row[at - 1]) + _ERROR + _TIE)
    return row
