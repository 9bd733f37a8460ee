"""Training examples with numbered features, and the linear models that most learners return."""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Floats, Hashes, Ragged, offsets
from iwsltmt.core.hashing import Hash, find_slot, table_size
from iwsltmt.core.intrinsics import prefetch
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.vocabulary import index_hashes

_TEMPLATE_BITS, _OTHER_BITS = np.uint64(8), np.uint64(56)
_AHEAD = 16


class Examples(NamedTuple):
    """Example `e` has the features in row `e` of `features`, and `holders` is the reverse.

    Feature `f` is known by `keys[f]`, which ascend, and has the value `strengths[f]` wherever it
    occurs. An example may have several right classes: `shares[e]` sums to one over them.
    `counts[f, c]` sums the shares of a feature's holders.
    """

    keys: Hashes
    features: Ragged
    holders: Ragged
    strengths: Floats
    shares: Floats
    counts: Floats


class Linear(NamedTuple):
    """A class's score is its bias plus its `weights[f]` for each feature that is present."""

    weights: Floats
    bias: Floats


def make_examples(keys: Ragged, shares: Array, min_count: int = 1) -> Examples:
    """Number the features that occur at least `min_count` times, and give each strength 1."""
    distinct, numbers, totals = np.unique(keys.values, return_inverse=True, return_counts=True)
    kept = totals >= min_count
    present = kept[numbers]
    renumbered = offsets(kept)[numbers[present]].astype(np.int32)
    features = Ragged(renumbered, offsets(present)[keys.starts])
    holders = holders_of(features, int(np.count_nonzero(kept)))
    shares = np.ascontiguousarray(shares, np.float32)
    strengths = np.ones(holders.rows, np.float32)
    return Examples(distinct[kept], features, holders, strengths, shares, sum_rows(holders, shares))


def holders_of(features: Ragged, count: int) -> Ragged:
    """Return the rows that hold each of `count` features."""
    starts = offsets(np.bincount(features.values, minlength=count))
    holders = np.empty(len(features.values), np.int32)
    _invert(features, starts.copy(), holders)
    return Ragged(holders, starts)


def find_sorted(known: Hashes, keys: Hashes) -> tuple[Array, Array]:
    """Return where each key is among ascending ones, and whether it is there at all."""
    places = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return places, known[places] == keys if len(known) else np.zeros(keys.shape, np.bool_)


class FeatureIndex:
    """Finds features among many `known` ones, in a hash table."""

    def __init__(self, known: Hashes) -> None:
        rotated = known >> _TEMPLATE_BITS | known << _OTHER_BITS
        self._table = index_hashes(rotated, table_size(len(known)))

    def number(self, keys: Ragged) -> Ragged:
        """Replace keys by their places among the known, leaving out the others."""
        numbers, starts = np.empty(len(keys.values), np.int32), np.zeros_like(keys.starts)
        _number(keys.values, keys.starts, *self._table, Ragged(numbers, starts))
        return Ragged(numbers[: starts[-1]], starts)


@inline
def _rotated(key: Hash) -> Hash:
    """A table places a key by its lowest bits, which in a feature only tell the template."""
    return key >> _TEMPLATE_BITS | key << _OTHER_BITS


@kernel
def _number(keys: Hashes, starts: Array, slots: Hashes, places: Array, numbers: Ragged) -> None:
    count, mask = 0, np.uint64(len(slots) - 1)
    for row in range(len(starts) - 1):
        for index in range(starts[row], starts[row + 1]):
            upcoming = _rotated(keys[min(index + _AHEAD, len(keys) - 1)]) & mask
            prefetch(slots, upcoming)
            prefetch(places, upcoming)
            numbers.values[count] = places[find_slot(slots, _rotated(keys[index]))]
            count += numbers.values[count] >= 0
        numbers.starts[row + 1] = count


@kernel
def _invert(rows: Ragged, free: Array, inverse: Array) -> None:
    for row in range(len(rows.starts) - 1):
        for index in range(rows.starts[row], rows.starts[row + 1]):
            inverse[free[rows.values[index]]] = row
            free[rows.values[index]] += 1


@kernel
def sum_rows(indices: Ragged, matrix: Floats) -> Floats:
    """Return, for each row of indices, the sum of those rows of a matrix."""
    sums = np.zeros((len(indices.starts) - 1, matrix.shape[1]), np.float32)
    for row in range(len(sums)):
        for index in range(indices.starts[row], indices.starts[row + 1]):
            upcoming = indices.values[min(index + _AHEAD, len(indices.values) - 1)]
            prefetch(matrix, upcoming * matrix.shape[1])
            add_scaled(sums[row], matrix[indices.values[index]], np.float32(1))
    return sums


@inline
def add_scaled(total: Array, row: Array, factor: float | np.floating) -> None:
    for column in range(len(total)):
        total[column] += factor * row[column]


@inline
def softmax(scores: Floats | Doubles) -> None:
    """Turn scores into probabilities, in place."""
    highest, total = scores[0], 0.0
    for score in scores:
        highest = max(highest, score)
    for index in range(len(scores)):
        scores[index] = np.exp(scores[index] - highest)
        total += scores[index]
    for index in range(len(scores)):
        scores[index] /= total
