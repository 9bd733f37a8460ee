"""BLEU on word ids, in bulk (Papineni et al. 2002). For reported scores, see `metrics.score`.

A candidate's statistics are its clipped matches for n = 1 to 4, its n-gram counts for the same
orders, and the length of the closest reference. They add up over a corpus.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import (
    Array,
    Bytes,
    Hashes,
    Integers,
    Offsets,
    Ragged,
    WordIds,
    concatenate,
    offsets,
)
from iwsltmt.core.hashing import find_slot, mix, table_size
from iwsltmt.core.jit import inline, kernel
from iwsltmt.formats.nbest import NBest

ORDER = 4
LENGTH = ORDER
REFERENCE_LENGTH = 2 * ORDER
STATISTICS = 2 * ORDER + 1


class References(NamedTuple):
    """Sentence `s` has the references `starts[s]` up to `starts[s + 1]`, as rows of `words`."""

    starts: Offsets
    words: Ragged


class _Counts(NamedTuple):
    """A sentence's reference n-grams: the most that one holds, and the count `used` by `user`."""

    keys: Hashes
    allowed: Integers
    used: Integers
    user: Offsets


class Matches(NamedTuple):
    """Each candidate's statistics, and for each word a bit per order of the matches it begins."""

    statistics: Integers
    matched: Bytes


def group_references(files: Sequence[Ragged]) -> References:
    """Group equally long reference files by sentence. An empty line is no reference."""
    together = concatenate(files)
    rows = np.arange(together.rows).reshape(len(files), -1).T
    present = together.lengths()[rows] > 0
    return References(offsets(present.sum(axis=1)), together.take(rows[present]))


def bleu_statistics(lists: NBest, references: References) -> Integers:
    """Return each candidate's statistics. Those of a sentence with no reference are zero."""
    return match_ngrams(lists.starts, lists.words, references, ORDER).statistics


def match_ngrams(
    starts: Offsets, candidates: Ragged, references: References, orders: int
) -> Matches:
    """Match up to eight `orders`. Sentence `s` has candidates `starts[s]` up to `starts[s + 1]`."""
    words = np.diff(references.words.starts[references.starts])
    sizes = np.array([table_size(orders * count) for count in words.tolist()], np.int64)
    slots = int(sizes.max(initial=0))
    counts = _Counts._make(np.zeros(slots, kind) for kind in ("u8", "i4", "i4", "i8"))
    statistics = np.zeros((candidates.rows, 2 * orders + 1), np.int32)
    matches = Matches(statistics, np.zeros(len(candidates.values), np.uint8))
    _count(starts, candidates, references, sizes, counts, matches)
    return matches


@kernel
def bleu(sums: Array) -> float:
    """Return BLEU from 0 to 1, unsmoothed, for statistics that are summed as floats."""
    return inline_bleu(sums)


@inline
def inline_bleu(sums: Array) -> float:
    matches = counts = 1.0
    for order in range(ORDER):
        matches *= sums[order]
        counts *= sums[ORDER + order]
    if matches <= 0:
        return 0.0
    shortfall = 1 - sums[REFERENCE_LENGTH] / sums[LENGTH]
    return math.sqrt(math.sqrt(matches / counts)) * (math.exp(shortfall) if shortfall < 0 else 1.0)


@inline
def _use(counts: _Counts, slot: int, user: int) -> int:
    """Count an n-gram once more for `user`, and return its count."""
    counts.used[slot] = counts.used[slot] + 1 if counts.user[slot] == user else 1
    counts.user[slot] = user
    return counts.used[slot]


@inline
def _add_reference(counts: _Counts, keys: Hashes, words: WordIds, user: int, orders: int) -> None:
    for begin in range(len(words)):
        key = np.uint64(0)
        for position in range(begin, min(begin + orders, len(words))):
            key = mix(key, words[position])
            slot = find_slot(keys, key)
            earlier = counts.allowed[slot] if keys[slot] else 0
            keys[slot], counts.allowed[slot] = key, max(earlier, _use(counts, slot, user))


@inline
def _match(
    counts: _Counts, keys: Hashes, words: WordIds, user: int, row: Integers, matched: Bytes
) -> None:
    orders = len(row) // 2
    for begin in range(len(words)):
        key = np.uint64(0)
        for order in range(min(orders, len(words) - begin)):
            key = mix(key, words[begin + order])
            slot = find_slot(keys, key)
            if not keys[slot]:
                break
            is_match = _use(counts, slot, user) <= counts.allowed[slot]
            row[order] += is_match
            matched[begin] |= is_match << order
    for order in range(orders):
        row[orders + order] = max(len(words) - order, 0)


@inline
def _closest_length(starts: Offsets, length: int) -> int:
    """Return the length nearest to `length` among consecutive rows, the shorter on a tie."""
    best = starts[1] - starts[0]
    for row in range(1, len(starts) - 1):
        other = starts[row + 1] - starts[row]
        if 2 * abs(other - length) + (other > best) <= 2 * abs(best - length):
            best = other
    return best


@kernel
def _count(
    starts: Offsets,
    candidates: Ragged,
    references: References,
    sizes: Offsets,
    counts: _Counts,
    matches: Matches,
) -> None:
    statistics, matched = matches
    orders = statistics.shape[1] // 2
    for sentence in range(len(starts) - 1):
        first, stop = references.starts[sentence], references.starts[sentence + 1]
        keys, (text, cuts) = counts.keys[: sizes[sentence]], references.words
        for slot in range(len(keys)):
            keys[slot] = 0
        for row in range(first, stop):
            _add_reference(counts, keys, text[cuts[row] : cuts[row + 1]], -1 - row, orders)
        for row in range(starts[sentence], starts[sentence + 1] if first < stop else 0):
            begin, end = candidates.starts[row], candidates.starts[row + 1]
            words = candidates.values[begin:end]
            _match(counts, keys, words, 1 + row, statistics[row], matched[begin:end])
            statistics[row, 2 * orders] = _closest_length(cuts[first : stop + 1], len(words))
