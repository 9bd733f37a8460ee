"""Scoring a translation that is built from pieces, whose left context is not yet known.

A piece remembers its first few words, for as long as a context could still change their scores, and
the model's state after its last (Heafield et al. 2011).
"""

import numpy as np

from iwsltmt.core.hashing import mix
from iwsltmt.core.intrinsics import copy_record
from iwsltmt.core.jit import inline
from iwsltmt.formats.probing import MAX_ORDER, ProbingModel, extend_key, probe
from iwsltmt.lm.query import State, clear_state, score_word
from iwsltmt.search.workspace import Record

#: A piece's first `length` words, their `scores` without a context, and a key that equal edges
#: share. It is `closed` if more words follow, which a context changes only by its backoffs.
LEFT_EDGE = np.dtype(
    [
        ("key", "u8"), ("length", "i4"), ("closed", "?"), ("words", "i4", MAX_ORDER - 1),
        ("scores", "f4", MAX_ORDER - 1),
    ],
    align=True,
)  # fmt: skip


#: By how much a state changed the score of a closed piece after it, under a hash of the two.
SEAM = np.dtype([("key", "u8"), ("change", "f8")])


@inline
def start_piece(left: Record, right: State) -> None:
    left.key, left.length, left.closed = 0, 0, False
    clear_state(right)


@inline
def _extends_left(model: ProbingModel, left: Record, word: int) -> bool:
    """Tell whether the model has an n-gram that ends in all of an edge's words and `word`."""
    if left.length + 1 >= model.order:
        return False
    cell, key = model.first[1] + 2 * word, np.uint64(word)
    if left.length:
        for index in range(left.length - 1, -1, -1):
            key = extend_key(key, left.words[index])
        cell = probe(model, left.length + 1, key) + 2
    return cell >= 2 and not model.cells[np.uint64(cell)] >> 31


@inline
def add_word(model: ProbingModel, left: Record, right: State, word: int, scratch: State) -> float:
    """Append a word to the piece with the edges `left` and `right`, and return its score."""
    copy_record(right, scratch)
    score = score_word(model, scratch, word, right)
    if not left.closed:
        left.closed = scratch.length < left.length or not _extends_left(model, left, word)
    if not left.closed:
        left.words[left.length], left.scores[left.length] = word, score
        left.key, left.length = mix(left.key, word), left.length + 1
    return score


@inline
def add_piece(
    model: ProbingModel, left: Record, right: State, piece: Record, after: State, scratch: State
) -> float:
    """Append a piece with the edges `piece` and `after`. Return by how much its score changes."""
    if not (left.length or left.closed):
        copy_record(piece, left)
        copy_record(after, right)
        return 0.0
    change = 0.0
    for index in range(piece.length):
        if right.length <= index:  # The context no longer matters.
            left.closed = True
            copy_record(after, right)
            return change
        change += add_word(model, left, right, piece.words[index], scratch) - piece.scores[index]
    if piece.closed:
        for index in range(piece.length, right.length):
            change += right.backoffs[index]
        left.closed = True
        copy_record(after, right)
    return change
