"""The second step of training: the counts of all orders, in one scan of sorted rows.

Contexts form a tree, in which a child is its parent with one older word. Sorted rows visit it
depth first, so one context per depth is open at a time. A leaf counts the words that follow it. A
context that closes adds one to its parent's count of each of its words, which so becomes the number
of distinct preceding words: the adjusted count (Heafield, Pouzyrevsky, Clark and Koehn 2013).
The other smoothings take raw counts.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Flags, Integers, Offsets
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.radix import Rows
from iwsltmt.core.spool import Spool
from iwsltmt.lm.choices import KNESER_NEY, WITTEN_BELL
from iwsltmt.lm.windows import BEGIN, END

#: A closed context: its oldest word, how many words it has, how many distinct words follow it, and
#: whether it survives pruning as an n-gram.
CONTEXT = np.dtype([("word", "i4"), ("followers", "i4"), ("depth", "u1"), ("is_kept", "?")])
#: A word after a context, that is an n-gram: its adjusted count, whether it survives pruning, and
#: whether it is the suffix of a longer n-gram that does.
FOLLOWER = np.dtype([("word", "i4"), ("count", "f4"), ("is_kept", "?"), ("is_suffix", "?")])

_TALLY = np.dtype([("word", "i4"), ("is_suffix", "?"), ("adjusted", "i8"), ("raw", "i8")], True)
_OPEN = np.dtype([("word", "i8"), ("followers", "i8"), ("is_allowed", "?")], True)
_BLOCK_NGRAMS = 1 << 16


class Pruning(NamedTuple):
    """An n-gram is dropped if it occurs at most `thresholds[n - 1]` times or has a word that is not
    `allowed`. Unigrams with an id below `protected` stay whatever their count.
    """

    thresholds: Offsets
    allowed: Flags
    protected: int


class Summary(NamedTuple):
    """What counting learns of the whole text."""

    kept: Sequence[int]  # The n-grams of each order that survive pruning.
    frequencies: Offsets  # [n - 1, c]: the n-grams with adjusted count c; the last column is 5+.
    is_kept: Flags  # By word.
    is_context: Flags  # By word: whether anything follows it.


class _Tree(NamedTuple):
    """The open contexts by depth, and the totals so far.

    `tallies[depth]` lists an open context's followers, and `places[depth, word]` says where. A
    place is stale unless the list has that word there, so nothing is cleared between contexts.
    A count that is not adjusted is the raw one, plus `added` unless it is 0.
    """

    path: Array
    tallies: Array
    places: Integers
    kept: Offsets
    frequencies: Offsets
    is_adjusted: bool
    added: int


def count_ngrams(
    blocks: Iterable[Rows], pruning: Pruning, smoothing: str, counts: Spool
) -> Summary:
    """Append arrays of CONTEXT and of FOLLOWER to `counts` in turn, children before parents.

    Every word of the vocabulary follows the empty context, if only with a count of 0.
    """
    order, words = len(pruning.thresholds), len(pruning.allowed)
    tree = _Tree(
        np.zeros(order, _OPEN),
        np.zeros((order, words), _TALLY),
        np.zeros((order, words), np.int32),
        np.zeros(order, np.int64),
        np.zeros((order, 6), np.int64),
        smoothing == KNESER_NEY,
        int(smoothing == WITTEN_BELL),
    )
    tree.path[0] = END, words, True
    tree.tallies[0]["word"] = tree.places[0] = np.arange(words)
    contexts = np.empty(_BLOCK_NGRAMS + order, CONTEXT)
    followers = np.empty(_BLOCK_NGRAMS + order * words, FOLLOWER)

    def scan(rows: Rows, depth: int) -> tuple[int, int, int]:
        done, depth, closed, listed = _scan(rows, depth, tree, pruning, contexts, followers)
        counts.append(contexts[:closed])
        counts.append(followers[:listed])
        return done, depth, listed

    depth = 0
    for rows in blocks:
        while len(rows):
            done, depth, _ = scan(rows, depth)
            rows = rows[done:]
    listed = scan(np.empty((0, order), np.uint32), depth)[2]
    is_kept = followers["is_kept"][listed - words : listed].copy()
    is_context = tree.tallies[0]["raw"] > 0
    is_context[BEGIN], is_context[END] = order > 1, False
    return Summary(tree.kept.tolist(), tree.frequencies, is_kept, is_context)


@kernel
def _scan(
    rows: Rows, depth: int, tree: _Tree, pruning: Pruning, contexts: Array, followers: Array
) -> tuple[int, int, int, int]:
    """Count rows until the output is full. No rows at all mean the end, which closes every context.

    Return the rows done, the depth of the open leaf, and the contexts and followers written.
    """
    deepest = rows.shape[1] - 1
    row = closed = listed = 0
    while True:
        shared = 0 if len(rows) else -1
        while 0 <= shared < depth and tree.path[shared + 1].word == _context_word(
            rows, row, shared
        ):
            shared += 1
        while depth > shared:
            listed += _close(tree, pruning, depth, contexts[closed:], followers[listed:])
            closed += 1
            depth -= 1
        if depth < 0:
            break
        while depth < deepest and tree.path[depth].word != BEGIN:
            word = _context_word(rows, row, depth)
            parent, child = tree.path[depth], tree.path[depth + 1]
            child.word, child.followers = word, 0
            child.is_allowed = parent.is_allowed & pruning.allowed[np.uint64(word)]
            depth += 1
        _count(tree, depth, rows[row, deepest], 1, False)
        row += 1
        if row == len(rows) or listed >= _BLOCK_NGRAMS:
            break
    return row, depth, closed, listed


@inline
def _context_word(rows: Rows, row: int, column: int) -> int:
    return ~np.int32(rows[np.uint64(row), np.uint64(column)])  # type: ignore[return-value]


@inline
def _count(tree: _Tree, depth: int, word: int, occurrences: int, is_suffix: bool) -> None:
    """Add one to the adjusted count of a word after the open context of the given depth."""
    level = np.uint64(depth)
    context = tree.path[level]
    place = np.uint32(tree.places[level, np.uint32(word)])
    tally = tree.tallies[level, place]
    if (place < context.followers) & (tally.word == word):
        tally.adjusted += 1
        tally.raw += occurrences
        tally.is_suffix |= is_suffix
    else:
        tally = tree.tallies[level, np.uint64(context.followers)]
        tally.word, tally.adjusted, tally.raw, tally.is_suffix = word, 1, occurrences, is_suffix
        tree.places[level, np.uint32(word)] = context.followers
        context.followers += 1


@inline
def _survives(pruning: Pruning, order: int, word: int, is_allowed: bool, occurrences: int) -> bool:
    is_frequent = occurrences > pruning.thresholds[np.uint64(order - 1)]
    return is_allowed & (is_frequent | ((order == 1) & (word < pruning.protected)))


@inline
def _close(tree: _Tree, pruning: Pruning, depth: int, contexts: Array, followers: Array) -> int:
    """Write out the deepest open context, and count it in its parent. Return its followers."""
    level = np.uint64(depth)
    context, occurrences = tree.path[level], 0
    for index in range(context.followers):
        tally, follower = tree.tallies[level, index], followers[index]
        is_allowed = context.is_allowed & pruning.allowed[np.uint32(tally.word)]
        is_kept = _survives(pruning, depth + 1, tally.word, is_allowed, tally.raw)
        count = tally.adjusted if tree.is_adjusted else tally.raw + tree.added * (tally.raw > 0)
        follower.word, follower.count = tally.word, count
        follower.is_kept, follower.is_suffix = is_kept, tally.is_suffix
        tree.kept[level] += is_kept
        tree.frequencies[level, np.uint64(min(count, 5))] += 1
        occurrences += tally.raw
        if depth:
            _count(tree, depth - 1, tally.word, tally.raw, is_kept)
    closed = contexts[0]
    closed.word, closed.followers, closed.depth = context.word, context.followers, depth
    closed.is_kept = depth > 0 and _survives(
        pruning, depth, context.word, context.is_allowed, occurrences
    )
    return context.followers
