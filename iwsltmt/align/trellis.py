"""The forward-backward algorithm of all the hidden Markov models.

Each step of a walk either jumps to a given word, which generates a phrase of one or more words, or
stays where it is while the empty word generates one (Och and Ney 2003; Deng and Byrne 2005).
"""

import math
from typing import NamedTuple

import numpy as np

from iwsltmt.align.grid import Grid, shape_of
from iwsltmt.align.jumps import (
    JUMPS,
    Jumps,
    count_jumps,
    jump_backward,
    jump_forward,
    jump_to_end,
    prepare_jumps,
    room_for_jumps,
    row_of,
)
from iwsltmt.core.arrays import Doubles, Floats, WordIds
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.lanes import LANES, load, spread, store, total

NULL_PROBABILITY = 0.2


class _Room(NamedTuple):
    """Working arrays for one pair. The last index is the position, and `k` is a length less 1."""

    before: Floats  # By word: the probability that a step ends before it, given the words so far.
    begun: Floats  # By word and k: the forward probability of a phrase so far, less its length's.
    lengths: Floats  # By k: the probability of linking at all, times that of the length.
    onward: Floats  # By k: the backward value of the next word's `begun`, with that word.
    ended: Floats  # By k: the expected number of phrases, over `lengths`.
    after: Floats  # The backward value of `before`.
    scales: Floats  # By word alone: what its forward probabilities were multiplied by.


def forward_backward(grid: Grid, weights: Doubles, lengths: Doubles) -> tuple[Doubles, Doubles]:
    """Do the work of `Model.expect`. The two tables have equally many rows.

    The statistics have those rows too: the jumps taken, the jumps on offer, and the phrase lengths.
    """
    longest, words = lengths.shape[1], int(grid.generated.lengths().max())
    width = (int(grid.given.lengths().max()) // LANES + 1) * LANES
    cells = int(np.diff(grid.starts).max())
    sizes = cells + width, cells * longest, *[width * (longest + 1)] * 4, words
    room = _Room(*(np.empty(size, np.float32) for size in sizes))
    scores, statistics = np.zeros(grid.given.rows), np.zeros((len(weights), 2 * JUMPS + longest))
    _expect(grid, room_for_jumps(weights, width), lengths, room, scores, statistics)
    return scores, statistics


@inline
def _prepare(room: _Room, lengths: Doubles, given: WordIds, width: int) -> None:
    for at in range((lengths.shape[1] + 1) * width):
        room.lengths[at] = room.onward[at] = room.ended[at] = 0
    for position in range(width):
        room.before[position] = position == 0
    for position in range(1, len(given) + 1):
        row = row_of(lengths, given, position)
        for k in range(lengths.shape[1]):
            room.lengths[k * width + position] = (1 - NULL_PROBABILITY) * lengths[row, k]


@inline
def _forward(
    cells: Floats, rows: int, width: int, longest: int, jumps: Jumps, room: _Room
) -> float:
    """Fill `before`, `begun` and `scales`. Return the log of what the scales took out."""
    score = 0.0
    for row in range(rows):
        begin, first = row * width, row * longest * width
        before, begun = room.before[begin:], room.begun[first:]
        null, cells[begin] = cells[begin] * np.float32(NULL_PROBABILITY), 0
        jump_forward(jumps, before, width, begun)
        sums = spread(0)
        for i in range(0, width, LANES):
            linked = load(begun, i) * load(cells, begin + i)
            store(begun, i, linked)
            ending = linked * load(room.lengths, i) + load(before, i) * spread(null)
            for at in range(width + i, longest * width, width):
                earlier = load(room.begun, first - (longest + 1) * width + at) if row else spread(0)
                store(begun, at, earlier * load(cells, begin + i))
                ending = ending + load(begun, at) * load(room.lengths, at)
            store(before, width + i, ending)
            sums = sums + ending
        scale = room.scales[row] = np.float32(1) / total(sums)
        score -= math.log(scale)
        cells[begin] = null
        for i in range(0, width, LANES):
            store(before, width + i, load(before, width + i) * spread(scale))
            for at in range(i, longest * width, width):
                store(begun, at, load(begun, at) * spread(scale))
    return score


@inline
def _backward(
    cells: Floats, rows: int, words: int, width: int, longest: int, jumps: Jumps, room: _Room
) -> None:
    """Replace `cells` by posteriors."""
    for row in range(rows - 1, -1, -1):
        begin, scale = row * width, spread(room.scales[row])
        before, begun = room.before[begin:], room.begun[row * longest * width :]
        staying, unlinked = spread(cells[begin]) * scale, spread(0)
        for i in range(0, width, LANES):
            after, word, posterior = load(room.after, i), load(cells, begin + i) * scale, spread(0)
            for at in range(i, longest * width, width):
                value = after * load(room.lengths, at) + load(room.onward, at + width)
                store(room.onward, at, value * word)
                store(room.ended, at, load(room.ended, at) + load(begun, at) * after)
                posterior = posterior + load(begun, at) * value
            store(cells, begin + i, posterior)
            store(room.after, i, after * staying)
            unlinked = unlinked + after * staying * load(before, i)
        cells[begin] = total(unlinked)
        jump_backward(jumps, before, words, width, room.onward)
        for i in range(0, width, LANES):
            store(room.after, i, load(room.after, i) + load(room.onward, i))
        for position in range(words + 1, width):
            room.after[position] = 0


@inline
def _count_lengths(room: _Room, given: WordIds, width: int, counts: Doubles) -> None:
    for position in range(1, len(given) + 1):
        for k in range(counts.shape[1]):
            at = k * width + position
            counts[row_of(counts, given, position), k] += room.ended[at] * room.lengths[at]


@kernel
def _expect(
    grid: Grid, jumps: Jumps, lengths: Doubles, room: _Room, scores: Doubles, statistics: Doubles
) -> None:
    longest = lengths.shape[1]
    for pair in range(len(scores)):
        rows, words, width = shape_of(grid, pair)
        if rows:
            cells = grid.cells[grid.starts[pair] : grid.starts[pair + 1]]
            given = grid.given.values[grid.given.starts[pair] : grid.given.starts[pair + 1]]
            prepare_jumps(jumps, given, width)
            _prepare(room, lengths, given, width)
            scores[pair] = _forward(cells, rows, width, longest, jumps, room)
            ending = jump_to_end(jumps, room.before[rows * width :], given, width, room.after)
            scores[pair] += math.log(ending)
            _backward(cells, rows, words, width, longest, jumps, room)
            count_jumps(jumps, given, statistics, statistics[:, JUMPS:])
            _count_lengths(room, given, width, statistics[:, 2 * JUMPS :])
