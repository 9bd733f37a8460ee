"""Expected counts of word pairs, and the translation probabilities that follow from them.

All threads add to one table. Counts are whole numbers of small units, so their sum does not depend
on the order. A posterior is rounded up or down at random, without bias, which turns the many tiny
ones into zeros that cost nothing.
"""

import math
from typing import NamedTuple

import numpy as np

from iwsltmt.align.bitext import Bitext
from iwsltmt.align.grid import Grid, Grids, cells_of_source, shape_of
from iwsltmt.align.lexicon import EMPTY, FLOOR, Lexicon, word_ranges
from iwsltmt.core.arrays import Array, Doubles, Floats, Hashes, Offsets, Ragged
from iwsltmt.core.hashing import mix
from iwsltmt.core.intrinsics import prefetch
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.lanes import atomic_add
from iwsltmt.core.threads import ordered_map

_MOMENT_SCALE = 2**24
_FINE_SCALE = 2**14
_COARSE_SCALE = 2**7  # Enough under a sparse prior, which all but ignores small counts.
_HALF = np.uint64(32)
_LOW_HALF = np.uint64(0xFFFFFFFF)
_FETCH_AHEAD = 32


class Side(NamedTuple):
    """For each generated word of one direction: its units per count, and the empty word's units."""

    scales: Floats
    nulls: Array


class Counts(NamedTuple):
    """Beside each slot of a lexicon, the forward units in 32 bits and the reverse ones above them.

    With `moments`, both directions have the same posteriors, and the halves hold their sum and the
    sum of their squares, at the finer of the two words' scales.

    A word is generated no more often than it occurs, so its scale rules out an overflow.
    """

    pairs: Hashes
    forward: Side
    reverse: Side
    moments: bool


def zero_counts(lexicon: Lexicon, bitext: Bitext, prior: float, moments: bool) -> Counts:
    """Return room for the counts of a pass over `bitext`, to be used with the given prior."""
    scale = _MOMENT_SCALE if moments else _COARSE_SCALE if prior else _FINE_SCALE
    pairs = np.zeros(len(lexicon.slots) + 1, np.uint64)  # The last, for absent pairs, is not read.
    return Counts(
        pairs, _zero_side(bitext.target, scale), _zero_side(bitext.source, scale), moments
    )


def _zero_side(generated: Ragged, scale: int) -> Side:
    scales = np.minimum(2**31 / (np.bincount(generated.values) + 1), scale)
    return Side(scales.astype(np.float32), np.zeros(len(scales), np.int64))


def add_counts(counts: Counts, grids: Grids, places: Offsets, seed: int) -> None:
    """Count the posteriors in `grids`. `places` is what `look_up` returned with them."""
    room = int(np.diff(grids.reverse.starts).max()) + 1
    _add(counts, *grids, places, seed, *np.zeros((2, room), np.uint64))


def reestimate(lexicon: Lexicon, counts: Counts, prior: float, threads: int | None) -> None:
    """Set the probabilities from the counts, and clear these.

    A positive `prior` is the parameter of a sparse Dirichlet prior, under variational Bayes (Riley
    and Gildea 2012). With 0 this is maximum likelihood.
    """
    tasks = word_ranges(lexicon)
    by_source = np.zeros(len(lexicon.heads))
    by_target = np.zeros(len(lexicon.forward_null))

    def sum_up(words: tuple[int, int]) -> Doubles:
        share = np.zeros(len(by_target))
        _sum_counts(lexicon, counts, *words, prior, by_source, share)
        return share

    for share in ordered_map(sum_up, tasks, threads):
        by_target += share
    for totals in (by_source, by_target):
        _weigh(totals, prior)
    divisors = np.maximum(by_source, FLOOR), np.maximum(by_target, FLOOR)
    list(
        ordered_map(
            lambda words: _divide(lexicon, counts, *words, prior, *divisors), tasks, threads
        )
    )
    reestimate_nulls(lexicon, counts, prior)


def reestimate_nulls(lexicon: Lexicon, counts: Counts, prior: float) -> None:
    """Do the part of `reestimate` that concerns the empty word."""
    for null, side in (
        (lexicon.forward_null, counts.forward),
        (lexicon.reverse_null, counts.reverse),
    ):
        weights = side.nulls / side.scales.astype(np.float64) + prior
        weights = np.append(weights, weights.sum())
        _weigh(weights, prior)
        null[:] = np.maximum(weights[:-1] / max(weights[-1], FLOOR), FLOOR)
        side.nulls[:] = 0


@inline
def _noise(seed: int, index: int) -> np.float32:
    """Return a number from 0 up to 1."""
    return np.float32(mix(mix(np.uint64(0), seed), index) >> np.uint64(48)) * np.float32(2.0**-16)


@inline
def _add_nulls(side: Side, grid: Grid, pair: int, seed: int) -> None:
    rows, _, width = shape_of(grid, pair)
    first = grid.generated.starts[pair]
    for row in range(rows):
        word = grid.generated.values[first + row]
        posterior = grid.cells[grid.starts[pair] + row * width]
        units = np.int64(posterior * side.scales[word] + _noise(seed, first + row))
        if units:
            atomic_add(side.nulls, word, units)


@inline
def _round_pair(
    counts: Counts, forward: Grid, reverse: Grid, pair: int, seed: int, amounts: Hashes
) -> None:
    """Lay out both directions' units like the pair's reverse matrix."""
    sources, targets, _ = shape_of(reverse, pair)
    target = reverse.given.values[reverse.given.starts[pair] :]
    for i in range(sources):
        token = reverse.generated.starts[pair] + i
        scale, noise = counts.reverse.scales[reverse.generated.values[token]], _noise(seed, token)
        row, column, step = cells_of_source(forward, reverse, pair, i)
        for j in range(targets):
            posterior = forward.cells[np.uint64(column + j * step)]
            other_scale = counts.forward.scales[np.uint32(target[j])]
            if counts.moments:
                low = posterior * max(scale, other_scale)
                high = posterior * low
            else:
                low, high = posterior * other_scale, reverse.cells[np.uint64(row + j)] * scale
            units = np.int64(high + noise) << 32 | np.int64(low + noise)
            amounts[np.uint64(row - reverse.starts[pair] + j)] = units


@kernel
def _add(
    counts: Counts, forward: Grid, reverse: Grid, all_places: Offsets, seed: int,
    cells: Hashes, amounts: Hashes,
) -> None:  # fmt: skip
    """List the cells with something to add, and add it as their slots arrive in the cache.

    `amounts` is all zeros between pairs.
    """
    for pair in range(len(forward.starts) - 1):
        _add_nulls(counts.forward, forward, pair, seed)
        _add_nulls(counts.reverse, reverse, pair, seed)
        _round_pair(counts, forward, reverse, pair, seed, amounts)
        places = all_places[reverse.starts[pair] : reverse.starts[pair + 1]]
        listed = 0
        for cell in range(len(places)):
            cells[np.uint64(listed)] = cell
            listed += amounts[cell] != 0
        for index in range(listed + _FETCH_AHEAD):
            if index < listed:
                prefetch(counts.pairs, places[cells[index]])
            if index >= _FETCH_AHEAD:
                due = cells[index - _FETCH_AHEAD]
                atomic_add(counts.pairs, places[due], amounts[due])
                amounts[due] = 0


@inline
def _read(counts: Counts, slot: int, source: int, target: int) -> tuple[float, float]:
    """Return a slot's forward and reverse counts."""
    units = counts.pairs[np.uint64(slot)]
    forward = np.int64(units & _LOW_HALF) / counts.forward.scales[np.uint32(target)]
    return forward, np.int64(units >> _HALF) / counts.reverse.scales[np.uint32(source)]


@inline
def read_moments(counts: Counts, slot: int, source: int, target: np.uint32) -> tuple[float, float]:
    """Return the sum of a slot's posteriors, and that of their squares."""
    units = counts.pairs[np.uint64(slot)]
    unit = 1 / max(counts.reverse.scales[np.uint32(source)], counts.forward.scales[target])
    return np.int64(units & _LOW_HALF) * unit, np.int64(units >> _HALF) * unit


@kernel
def _sum_counts(
    lexicon: Lexicon, counts: Counts, first: int, stop: int, prior: float,
    by_source: Doubles, by_target: Doubles,
) -> None:  # fmt: skip
    for source in range(first, stop):
        total = 0.0
        for slot in range(lexicon.starts[source], lexicon.starts[source + 1]):
            word = lexicon.slots[np.uint64(slot)].word
            target = max(word, 0)  # An empty slot adds zeros, which is quicker than to skip it.
            forward, reverse = _read(counts, slot, source, target)
            extra = prior * (word != EMPTY)
            total += forward + extra
            by_target[np.uint32(target)] += reverse + extra
        by_source[source] = total


@inline
def _weight(count: float, prior: float) -> float:
    """Return exp(digamma(count)) under a prior, and otherwise the count."""
    if prior == 0:
        return count
    if count < 0.036:  # The result would be below the floor.
        return 0.0
    # digamma(x) = digamma(x + 2) - 1 / x - 1 / (x + 1), and exp(digamma(y + 1/2)) has a series.
    shifted = count + 1.5
    series = shifted + 1 / (24 * shifted) - 37 / (5760 * shifted * shifted * shifted)
    return series * math.exp(-(2 * count + 1) / (count * (count + 1)))


@kernel
def _weigh(counts: Doubles, prior: float) -> None:
    for index in range(len(counts)):
        counts[index] = _weight(counts[index], prior)


@kernel
def _divide(
    lexicon: Lexicon, counts: Counts, first: int, stop: int, prior: float,
    by_source: Doubles, by_target: Doubles,
) -> None:  # fmt: skip
    for source in range(first, stop):
        for index in range(lexicon.starts[source], lexicon.starts[source + 1]):
            slot = lexicon.slots[np.uint64(index)]
            slot.forward = slot.reverse = FLOOR
            if counts.pairs[np.uint64(index)]:
                forward, reverse = _read(counts, index, source, slot.word)
                slot.forward = max(_weight(forward + prior, prior) / by_source[source], FLOOR)
                slot.reverse = max(_weight(reverse + prior, prior) / by_target[slot.word], FLOOR)
                counts.pairs[np.uint64(index)] = 0
