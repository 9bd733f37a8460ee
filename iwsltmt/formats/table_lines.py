"""A text table's lines with their scores parsed and the rest kept as text, for rewriting it."""

import math
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Bytes, Doubles, Ragged
from iwsltmt.core.jit import inline, kernel
from iwsltmt.formats.text import Block
from iwsltmt.formats.tokens import Tokens, find_tokens, is_bracketed, next_bars, token_value

#: The parts of a line: `source ||| target ||| `, the scores, and whatever follows them.
PAIR, SCORES, REST = range(3)
PARTS = 3

_FIELDS, _COUNT, _SCORE, _RULE = range(1, 5)
_PROBLEMS = {
    _FIELDS: "expected `source ||| target ||| scores`",
    _COUNT: "expected {count} scores, as num-features says in the ini",
    _SCORE: "expected a probability, found {token!r}",
    _RULE: "{token!r} is a non-terminal; only plain phrase tables are supported",
}


class TableLines(NamedTuple):
    """Row `PARTS * entry + part` of `text` is one part of an entry's line.

    Single spaces stand between tokens, so equal pairs have equal bytes. No pair's bytes begin
    another's, so lines sort as their pairs do.
    """

    text: Ragged
    scores: Doubles

    def pair(self, entry: int) -> bytes:
        return self.text.row(PARTS * entry + PAIR).tobytes()

    def slice(self, first: int, stop: int) -> "TableLines":
        return TableLines(self.text.slice(PARTS * first, PARTS * stop), self.scores[first:stop])


def parse_table_lines(block: Block, score_count: int) -> TableLines:
    """Parse a block of a phrase or reordering table. Blank lines are passed over."""
    tokens = find_tokens(block)
    entries = np.count_nonzero(np.diff(tokens.starts))
    text = Ragged(np.empty(len(block.data), np.uint8), np.zeros(PARTS * entries + 1, np.int64))
    scores = np.empty((entries, score_count))
    problem, token = _parse_lines(tokens, text, scores)
    if problem:
        message = _PROBLEMS[problem].format(count=score_count, token=tokens.text(token)[:40])
        raise block.error_at(tokens.begins[token], message)
    return TableLines(text.slice(0, text.rows), scores)


@kernel
def _parse_lines(tokens: Tokens, text: Ragged, scores: Doubles) -> tuple[int, int]:
    """Fill `text` and `scores`. Return a problem and its token, or zeros."""
    entry = 0
    for line in range(len(tokens.starts) - 1):
        first, stop = tokens.starts[line], tokens.starts[line + 1]
        if first == stop:
            continue
        source_end = next_bars(tokens, first, stop)
        first_score = next_bars(tokens, source_end + 1, stop) + 1
        if source_end == first or first_score > stop:
            return _FIELDS, first
        if is_bracketed(tokens.data, tokens.begins[source_end - 1], tokens.ends[source_end - 1]):
            return _RULE, source_end - 1
        rest = next_bars(tokens, first_score, stop)
        if rest - first_score != scores.shape[1]:
            return _COUNT, first
        for token in range(first_score, rest):
            score = token_value(tokens, token)
            if not 0 <= score < math.inf:
                return _SCORE, token
            scores[entry, token - first_score] = score
        edges, row = (first, first_score, rest, stop), PARTS * entry
        for part in range(PARTS):
            text.starts[row + part + 1] = _write_tokens(
                text.values, text.starts[row + part], tokens, edges[part], edges[part + 1]
            )
        text.values[text.starts[row + PARTS] - 1] = ord("\n")
        entry += 1
    return 0, 0


@inline
def _write_tokens(out: Bytes, at: int, tokens: Tokens, first: int, stop: int) -> int:
    """Write tokens, each followed by a space. Those that already are so go in one copy."""
    data, begins, ends = tokens.data, tokens.begins[first:stop], tokens.ends[first:stop]
    run = 0
    for token in range(len(begins)):
        end = ends[token]
        if token + 1 == len(begins) or begins[token + 1] != end + 1 or data[end] != ord(" "):
            piece, room = data[begins[run] : end], out[at:]
            for offset in range(len(piece)):
                room[offset] = piece[offset]
            room[len(piece)] = ord(" ")
            at, run = at + len(piece) + 1, token + 1
    return at
