"""The transitions of the hidden Markov models: how one link jumps to the next.

A walk starts at position 0, before the n given words, and ends with a jump to n + 1. A jump is
taken in proportion to the weight of its length, among those that land on 1 to n + 1. The weights
are a table, whose row is chosen by the word that the jump leaves (see `row_of`).

All long jumps share one weight. A step of the forward-backward algorithm is then a short
convolution plus a constant, and a pair takes time in proportion to its cells.
"""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Doubles, Floats, WordIds
from iwsltmt.core.jit import inline
from iwsltmt.core.lanes import LANES, load, spread, store, total

#: Jumps of -BACK to AHEAD positions have a column each, and the others share column FAR.
BACK, AHEAD = 7, 8
FAR = BACK + 1 + AHEAD
JUMPS = FAR + 1
_MARGIN = LANES


class Jumps(NamedTuple):
    """A table of weights, and working arrays for one pair, which are indexed by position."""

    weights: Doubles
    shares: Floats  # 1 over the total weight of the jumps from each position.
    far: Floats  # The probability of each long jump.
    excess: Floats  # By near jump, between margins: its probability less that of a long one.
    signal: Floats  # What is being convolved, between margins of zeros.
    leaving: Floats  # The expected number of jumps.
    near: Floats  # By position and near jump: its expected number, over its probability.


def room_for_jumps(weights: Doubles, width: int) -> Jumps:
    """Return working arrays for matrices of up to `width` columns."""
    rows = np.zeros((4, width + 2 * _MARGIN), np.float32)
    excess, near = np.zeros((2, FAR * rows.shape[1]), np.float32)
    return Jumps(weights, rows[0], rows[1], excess, rows[2], rows[3], near)


@inline
def row_of(table: Doubles, given: WordIds, position: int) -> int:
    """Row 0 is for the start, the next are for the commonest words, and the last for the rest."""
    row = given[position - 1] + 1 if position else 0
    return row if row < len(table) and (row or not position) else len(table) - 1


@inline
def _on_offer(position: int, words: int) -> tuple[int, int]:
    """Return the range of the near jumps that can be taken from a position."""
    return max(1 - position + BACK, 0), min(words + 2 - position + BACK, FAR)


@inline
def prepare_jumps(jumps: Jumps, given: WordIds, width: int) -> None:
    """Tabulate a pair's jump probabilities, and clear its counts."""
    for position in range(len(given) + 1):
        weights = jumps.weights[row_of(jumps.weights, given, position)]
        first, stop = _on_offer(position, len(given))
        weight = (len(given) + 1 - (stop - first)) * weights[FAR]
        for jump in range(first, stop):
            weight += weights[np.uint64(jump)]
        share = jumps.shares[position] = 1 / weight
        jumps.far[position] = weights[FAR] * share
        for jump in range(FAR):
            at = np.uint64(jump * (width + 2 * _MARGIN) + _MARGIN + position)
            jumps.excess[at] = (weights[jump] - weights[FAR]) * share
        store(jumps.near, position * FAR, spread(0))
        store(jumps.near, position * FAR + LANES, spread(0))
    store(jumps.signal, _MARGIN + width, spread(0))


@inline
def jump_forward(jumps: Jumps, before: Floats, width: int, arriving: Floats) -> None:
    """From the probability of leaving each position, find that of arriving at each."""
    sums = spread(0)
    for i in range(0, width, LANES):
        store(jumps.signal, _MARGIN + i, load(before, i))
        sums = sums + load(before, i) * load(jumps.far, i)
    far, stride = spread(total(sums)), width + 2 * _MARGIN
    for i in range(0, width, LANES):
        even, odd = far, spread(0)
        for jump in range(0, FAR, 2):
            at = _MARGIN + i + BACK - jump
            even = even + load(jumps.signal, at) * load(jumps.excess, jump * stride + at)
            odd = odd + load(jumps.signal, at - 1) * load(
                jumps.excess, (jump + 1) * stride + at - 1
            )
        store(arriving, i, even + odd)


@inline
def jump_backward(jumps: Jumps, before: Floats, words: int, width: int, values: Floats) -> None:
    """Turn the backward `values` of arriving at each position into those of leaving, and count."""
    sums = spread(0)
    for i in range(0, width, LANES):
        store(jumps.signal, _MARGIN + i, load(values, i))
        sums = sums + load(values, i)
    anywhere, stride = spread(total(sums)), width + 2 * _MARGIN
    for i in range(0, width, LANES):
        even, odd = anywhere * load(jumps.far, i), spread(0)
        for jump in range(0, FAR, 2):
            at, column = _MARGIN + i - BACK + jump, jump * stride + _MARGIN + i
            even = even + load(jumps.signal, at) * load(jumps.excess, column)
            odd = odd + load(jumps.signal, at + 1) * load(jumps.excess, column + stride)
        store(values, i, even + odd)
        store(jumps.leaving, i, load(jumps.leaving, i) + (even + odd) * load(before, i))
    for position in range(words + 1):
        for jump in range(0, FAR, LANES):
            arriving = load(jumps.signal, _MARGIN + position - BACK + jump)
            at = position * FAR + jump
            store(jumps.near, at, load(jumps.near, at) + spread(before[position]) * arriving)


@inline
def jump_to_end(jumps: Jumps, before: Floats, given: WordIds, width: int, after: Floats) -> float:
    """Return the probability of the last jump, count it, and start the backward values."""
    mass = 0.0
    for position in range(width):
        after[position] = jumps.leaving[position] = 0
    for position in range(len(given) + 1):
        jump = min(len(given) + 1 - position + BACK, FAR)
        weight = jumps.weights[row_of(jumps.weights, given, position), jump]
        after[position] = weight * jumps.shares[position]
        mass += before[position] * after[position]
    for position in range(len(given) + 1):
        after[position] /= mass
        jumps.leaving[position] = before[position] * after[position]
        jump = len(given) + 1 - position + BACK
        if jump < FAR:
            jumps.near[position * FAR + jump] = before[position] / mass
    return mass


@inline
def count_jumps(jumps: Jumps, given: WordIds, taken: Doubles, offered: Doubles) -> None:
    """Add how often each jump was taken, and how often it was on offer for each unit of weight."""
    for position in range(len(given) + 1):
        row, share = row_of(jumps.weights, given, position), jumps.shares[position]
        first, stop = _on_offer(position, len(given))
        left = np.float64(jumps.leaving[position])
        chances = left * share
        for jump in range(np.uint64(first), np.uint64(stop)):
            count = jumps.near[np.uint64(position * FAR) + jump] * share * jumps.weights[row, jump]
            taken[row, jump] += count
            offered[row, jump] += chances
            left -= count
        taken[row, FAR] += left
        offered[row, FAR] += chances * (len(given) + 1 - (stop - first))
