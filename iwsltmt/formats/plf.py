"""PLF: a lattice a line, as nodes that are tuples of arcs `('word', score, ..., jump)`."""

import math
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Bytes, Doubles, Offsets, Ragged, offsets
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.lattices import (
    EMPTY,
    EMPTY_WORD,
    MAX_SCORE,
    Lattices,
    arc_words,
    with_log_scores,
)
from iwsltmt.formats.numbers import (
    MAX_NUMBER_BYTES,
    parse_float,
    write_byte,
    write_float,
    write_natural,
    write_word,
)
from iwsltmt.formats.text import Block
from iwsltmt.formats.tokens import is_separator

_SYNTAX, _WORD, _NUMBER, _COUNT, _JUMP, _DEAD_END = range(1, 7)
_PROBLEMS = {
    _SYNTAX: "expected a lattice such as ((('a',0.6,1),('ab',0.4,2),),(('b',1,1),),)",
    _WORD: "expected one word in quotes, with no space in it",
    _NUMBER: f"expected a number within ±{MAX_SCORE:g}",
    _COUNT: "expected a jump after as many scores as the first arc has",
    _JUMP: "expected a jump of 1 or more nodes; an arc that stays or leads back makes a cycle",
    _DEAD_END: "a node has no arcs, so it leads nowhere; remove it, and the arcs into it",
}
#: What `_Parsed.sizes` counts.
_NODES, _ARCS, _NUMBERS, _SCORES = range(4)


class _Parsed(NamedTuple):
    """Lattices as written. `text` has the words, less their backslashes, cut at `word_starts`."""

    starts: Offsets
    arc_starts: Offsets
    heads: Offsets
    text: Bytes
    word_starts: Offsets
    numbers: Doubles
    sizes: Offsets


def parse_plf(block: Block, vocabulary: Vocabulary, scores: str = "auto") -> Lattices:
    """Read a block's lattices, and add their words to `vocabulary`. `scores` is a SCORE_KIND."""
    data, room = np.frombuffer(block.data, np.uint8), block.data.count(b"(") + 1
    parsed = _Parsed(
        np.zeros(block.data.count(b"\n") + 1, np.int64),
        np.zeros(room, np.int64),
        np.empty(room, np.int64),
        np.empty(len(data), np.uint8),
        np.zeros(room, np.int64),
        np.empty(len(data) // 2 + 1),
        np.zeros(4, np.int64),
    )
    problem, at = _parse_lines(data, parsed)
    if problem:
        found = block.data[at : block.data.index(b"\n", at)][:30].decode(errors="ignore")
        where = f"at {found!r}" if found else "at the end of the line"
        raise block.error_at(at, f"{where}: {_PROBLEMS[problem]}")
    nodes, arcs, numbers, width = parsed.sizes.tolist()
    edges = parsed.word_starts[: arcs + 1]
    lattices = Lattices(
        parsed.starts,
        parsed.arc_starts[: nodes + 1],
        parsed.heads[:arcs],
        arc_words(vocabulary, parsed.text, edges[:-1], edges[1:]),
        parsed.numbers[:numbers].reshape(arcs, width or 1),
    )
    lines = np.searchsorted(lattices.starts, lattices.tails(), side="right") - 1
    for arc in np.flatnonzero(lattices.heads > lattices.starts[lines + 1])[:1]:
        node = lattices.tails()[arc] - lattices.starts[lines[arc]] + 1
        raise block.error(lines[arc], f"an arc of node {node} leads past the end; correct its jump")
    return with_log_scores(lattices, scores, lambda arc, problem: block.error(lines[arc], problem))


def format_plf(lattices: Lattices, vocabulary: Vocabulary, logs: bool = False) -> bytes:
    """Return lattices as lines, with probabilities, which Moses needs, or else `logs`."""
    used, words = np.unique(lattices.words, return_inverse=True)
    texts = (EMPTY_WORD if word == EMPTY else vocabulary.word(word) for word in used.tolist())
    quoted = [b"('%b'," % t.replace("\\", "\\\\").replace("'", "\\'").encode() for t in texts]
    spellings = Ragged(
        np.frombuffer(b"".join(quoted), np.uint8), offsets([len(word) for word in quoted])
    )
    scores = lattices.scores if logs else np.exp(lattices.scores)
    size = spellings.lengths()[words].sum() + (scores.size + 2 * len(words)) * MAX_NUMBER_BYTES
    out = np.empty(size + 3 * lattices.rows, np.uint8)
    end = _write_lines(lattices._replace(words=words.astype("i4"), scores=scores), spellings, out)
    return out[:end].tobytes()


@inline
def _skip(data: Bytes, at: int) -> int:
    """Pass commas and blanks, but not the line's end."""
    while data[at] == ord(",") or (is_separator(data[at]) and data[at] != ord("\n")):
        at += 1
    return at


@kernel
def _parse_lines(data: Bytes, out: _Parsed) -> tuple[int, int]:
    """Fill `out`. Like the functions that it calls, return a problem or 0, and a position."""
    at = 0
    for line in range(len(out.starts) - 1):
        at = _skip(data, at)
        if data[at] == ord("("):
            problem, at = _parse_lattice(data, _skip(data, at + 1), out)
            if problem:
                return problem, at
        if data[at] != ord("\n"):
            return _SYNTAX, at
        out.starts[line + 1], at = out.sizes[_NODES], at + 1
    return 0, 0


@inline
def _parse_lattice(data: Bytes, at: int, out: _Parsed) -> tuple[int, int]:
    """Read nodes. The last may have no arcs; it is then the final node, written out."""
    sizes = out.sizes
    while data[at] == ord("("):
        node, at = at, _skip(data, at + 1)
        while data[at] == ord("("):
            problem, at = _parse_word(data, _skip(data, at + 1), out)
            if not problem:
                problem, at = _parse_numbers(data, at, out)
            if problem:
                return problem, at
        if data[at] != ord(")"):
            return _SYNTAX, at
        at = _skip(data, at + 1)
        if sizes[_ARCS] > out.arc_starts[sizes[_NODES]]:
            sizes[_NODES] += 1
            out.arc_starts[sizes[_NODES]] = sizes[_ARCS]
        elif data[at] == ord("("):
            return _DEAD_END, node
    return (0, _skip(data, at + 1)) if data[at] == ord(")") else (_SYNTAX, at)


@inline
def _parse_word(data: Bytes, begin: int, out: _Parsed) -> tuple[int, int]:
    quote, at, end = data[begin], begin + 1, out.word_starts[out.sizes[_ARCS]]
    if quote != ord("'") and quote != ord('"'):
        return _WORD, begin
    while data[at] != quote:
        at += data[at] == ord("\\")
        if is_separator(data[at]):
            return _WORD, begin
        out.text[end] = data[at]
        at, end = at + 1, end + 1
    out.word_starts[out.sizes[_ARCS] + 1] = end
    return 0, _skip(data, at + 1)


@inline
def _parse_numbers(data: Bytes, begin: int, out: _Parsed) -> tuple[int, int]:
    """Read the rest of an arc. As in Moses, one with a single number jumps to the next node."""
    sizes, at, count = out.sizes, begin, 0
    while data[at] != ord(")"):
        end = at
        while not (data[end] == ord(",") or data[end] == ord(")") or is_separator(data[end])):
            end += 1
        value = out.numbers[sizes[_NUMBERS] + count] = parse_float(data, at, end)
        if not abs(value) <= MAX_SCORE:
            return _NUMBER, at
        at, count = _skip(data, end), count + 1
    jump = 1.0
    if count > 1:
        count -= 1
        jump = out.numbers[sizes[_NUMBERS] + count]
    if count == 0 or (sizes[_ARCS] and count != sizes[_SCORES]):
        return _COUNT, begin
    if jump < 1 or jump != math.floor(jump):
        return _JUMP, begin
    out.heads[sizes[_ARCS]] = sizes[_NODES] + int(jump)
    sizes[_ARCS], sizes[_NUMBERS], sizes[_SCORES] = sizes[_ARCS] + 1, sizes[_NUMBERS] + count, count
    return 0, _skip(data, at + 1)


@kernel
def _write_lines(lattices: Lattices, spellings: Ragged, out: Bytes) -> int:
    at = 0
    for line in range(len(lattices.starts) - 1):
        at = write_byte(out, at, ord("("))
        for node in range(lattices.starts[line], lattices.starts[line + 1]):
            at = write_byte(out, at, ord("("))
            for arc in range(lattices.arc_starts[node], lattices.arc_starts[node + 1]):
                at = write_word(out, at, spellings, lattices.words[arc])
                for score in lattices.scores[arc]:
                    at = write_byte(out, write_float(out, at, score, 7), ord(","))
                at = write_natural(out, at, lattices.heads[arc] - node)
                at = write_byte(out, write_byte(out, at, ord(")")), ord(","))
            at = write_byte(out, write_byte(out, at, ord(")")), ord(","))
        at = write_byte(out, write_byte(out, at, ord(")")), ord("\n"))
    return at
