"""The median of weighted strings of words (González-Rubio and Casacuberta 2010).

The dissimilarity of two strings is their edit distance over the longer one's length. The true
median is NP-hard, so a start is improved by single edits. With the distances of the part before a
position and of the part after it, all edits there are priced in one pass over the pool.
"""

from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from iwsltmt.core.arrays import Array, Doubles, Offsets, Ragged, WordIds
from iwsltmt.core.jit import inline, kernel

#: A smaller fall of the total is rounding.
EPSILON = 1e-9


class _Search(NamedTuple):
    """The pool, and distances from parts of the current string.

    Pool string `k` owns the columns from `pool.starts[k] + k`, one for each cut in it. `before`
    has the distances from the words kept so far to what precedes each cut, and `after[i]` those
    from the words `i` onwards to what follows it. `gains` and `counted` have an entry a word.
    """

    pool: Ragged
    weights: Doubles
    before: Array
    after: Array
    gains: Doubles
    counted: Offsets


def mean_distances(pool: Ragged, weights: Doubles) -> Doubles:
    """Return each string's weighted dissimilarity from the pool. The set median has the least."""
    strings = pool.tolist()
    scorer = Levenshtein.normalized_distance
    return (cdist(strings, strings, scorer=scorer, dtype=np.float64) * weights).sum(axis=1)


def median_string(pool: Ragged, weights: Doubles, start: WordIds) -> WordIds:
    """Edit `start`, one of the pool, until no single edit brings it nearer to the pool."""
    spellings, local = np.unique(pool.values, return_inverse=True)
    pool = Ragged(local.astype(np.int32), pool.starts)
    current = np.searchsorted(spellings, start).astype(np.int32)
    columns, words = len(local) + pool.rows, len(spellings)
    while True:
        before, after = np.empty(columns, np.int16), np.empty((len(current) + 1, columns), np.int16)
        search = _Search(pool, weights, before, after, np.empty(words), np.empty(words, np.int64))
        edited = np.empty(2 * len(current) + 1, np.int32)
        edited = edited[: _sweep(search, current, edited)]
        if np.array_equal(edited, current):
            return spellings[current]
        current = edited


@inline
def _fill_tables(search: _Search, current: WordIds) -> None:
    (words, starts), after = search.pool, search.after
    for k in range(len(search.weights)):
        first, last = starts[k] + k, starts[k + 1] + k
        for cut in range(first, last + 1):
            search.before[cut], after[len(current), cut] = cut - first, last - cut
        for i in range(len(current) - 1, -1, -1):
            after[i, last] = len(current) - i
            for cut in range(last - 1, first - 1, -1):
                paired = after[i + 1, cut + 1] + (current[i] != words[cut - k])
                after[i, cut] = min(paired, after[i + 1, cut] + 1, after[i, cut + 1] + 1)


@inline
def _keep(search: _Search, word: int) -> None:
    """Extend `before` by one word."""
    (words, starts), row = search.pool, search.before
    for k in range(len(search.weights)):
        diagonal = row[starts[k] + k]
        row[starts[k] + k] += 1
        for cut in range(starts[k] + k + 1, starts[k + 1] + k + 1):
            paired = diagonal + (word != words[cut - k - 1])
            diagonal = row[cut]
            row[cut] = min(paired, row[cut] + 1, row[cut - 1] + 1)


@inline
def _unit(search: _Search, k: int, length: int) -> float:
    """Return what one edit costs between pool string `k` and a string of this length."""
    return search.weights[k] / max(length, search.pool.starts[k + 1] - search.pool.starts[k], 1)


@inline
def _distance(search: _Search, k: int, rest: Array) -> int:
    """Return the distance from pool string `k` to the kept words followed by `rest`."""
    first = search.pool.starts[k] + k
    distance = search.before[first] + rest[first]
    for cut in range(first + 1, search.pool.starts[k + 1] + k + 1):
        distance = min(distance, search.before[cut] + rest[cut])
    return distance


@inline
def _cost(search: _Search, rest: Array, length: int) -> float:
    total = 0.0
    for k in range(len(search.weights)):
        total += _distance(search, k, rest) * _unit(search, k, length)
    return total


@inline
def _best_word(search: _Search, rest: Array, length: int) -> tuple[float, int]:
    """Return the least cost with one more word before `rest`, and that word.

    Against each pool string, a word is either no better than a foreign one, or better by one edit.
    """
    (words, starts), before, gains = search.pool, search.before, search.gains
    for word in range(len(gains)):
        gains[word], search.counted[word] = 0.0, -1
    total, best = 0.0, 0
    for k in range(len(search.weights)):
        foreign, unit = _distance(search, k, rest) + 1, _unit(search, k, length)
        for cut in range(starts[k] + k, starts[k + 1] + k):
            foreign = min(foreign, before[cut] + rest[cut + 1] + 1)
        total += foreign * unit
        for cut in range(starts[k] + k, starts[k + 1] + k):
            word = words[cut - k]
            if before[cut] + rest[cut + 1] < foreign and search.counted[word] != k:
                gains[word] += unit
                search.counted[word] = k
                best = word if gains[word] > gains[best] else best
    return total - gains[best], best


@kernel
def _sweep(search: _Search, current: WordIds, edited: WordIds) -> int:
    """Make the best edit at each position, if it gains. Return the new string's length."""
    if not len(search.gains):
        return 0
    _fill_tables(search, current)
    kept = 0
    for i in range(len(current) + 1):
        length = kept + len(current) - i
        cost = _cost(search, search.after[i], length) - EPSILON
        inserting, inserted = _best_word(search, search.after[i], length + 1)
        deleting, replacing, word = cost, cost, 0
        if i < len(current):
            deleting = _cost(search, search.after[i + 1], length - 1)
            replacing, word = _best_word(search, search.after[i + 1], length)
        least = min(cost, deleting, replacing)
        if inserting < least:
            _keep(search, inserted)
            edited[kept], kept, least = inserted, kept + 1, cost
        if i < len(current) and not (least < cost and least == deleting):
            edited[kept] = word if least < cost else current[i]
            _keep(search, edited[kept])
            kept += 1
    return kept
