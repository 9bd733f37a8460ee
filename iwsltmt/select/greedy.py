"""Covering a text's n-grams: take the best pair, lower the worth of its n-grams, and repeat.

Scores only fall, so an old score is a bound, and a pair is scored again only when its bound is
among the highest. The result is that of rescoring every pair at every step.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Doubles, Flags, Integers, Ragged, offsets
from iwsltmt.core.files import scratch_file
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.progress import progress
from iwsltmt.select.choices import THRESHOLD
from iwsltmt.select.ngrams import NgramSet
from iwsltmt.select.sides import encode_tokens
from iwsltmt.select.task import Ranking, Task

#: A round deals with the pairs whose bounds are at least this share of the highest.
_BAND = 0.8
_DECAY = 0.5
_TAKEN = -1.0


class _Worths(NamedTuple):
    """By n-gram. Each occurrence that is taken turns `w` into `max(w * factor - step, 0)`."""

    values: Doubles
    factor: float
    step: float


class _Candidates(NamedTuple):
    """By pair: its n-grams, what their worth is divided by, its cost, and a bound on its score."""

    ngrams: Ragged
    divisors: Integers
    costs: Integers
    bounds: Doubles


def rank_by_infrequent_ngrams(task: Task) -> Ranking:
    """UPV's recovery of rare n-grams (Sanchis-Trilles et al. 2010), until none can be had.

    An n-gram of the test set is worth the threshold, less its count in the training text so far.
    """
    ngrams = NgramSet(encode_tokens(task.test), task.settings.ngram_order)
    counts = sum(ngrams.count(encode_tokens(text)) for text in (task.in_domain[0], task.earlier))
    lacking = np.maximum((task.settings.threshold or THRESHOLD) - counts, 0.0)
    return _cover(task, ngrams, _Worths(lacking, 1.0, 1.0), np.ones_like(task.words), lowest=1.0)


def rank_by_feature_decay(task: Task) -> Ranking:
    """Feature decay (Biçici and Yuret 2011), for the test set or else the in-domain source.

    An n-gram is worth 1, halved each time that it is chosen. A pair scores their sum per word.
    """
    text = task.test if task.test.data else task.in_domain[0]
    ngrams = NgramSet(encode_tokens(text), task.settings.ngram_order)
    chosen = ngrams.count(encode_tokens(task.earlier))
    worths = _Worths(np.power(_DECAY, chosen), _DECAY, 0.0)
    return _cover(task, ngrams, worths, task.words, lowest=0.0)


def _cover(
    task: Task, ngrams: NgramSet, worths: _Worths, divisors: Integers, lowest: float
) -> Ranking:
    """Take pairs up to the limit, for as long as one scores at least `lowest`."""
    numbers, scores, left = [np.empty(0, np.int64)], [np.empty(0)], task.limit
    bounds = np.where(task.eligible, np.inf, _TAKEN)
    with (
        _pool_ngrams(task, ngrams, worths.values > 0) as found,
        progress("choosing", unit="pairs") as advance,
    ):
        candidates = _Candidates(found, divisors, task.costs, bounds)
        while left > 0 and (highest := bounds.max()) >= lowest:
            floor = max(highest * _BAND, lowest)
            band = np.flatnonzero(bounds >= floor)
            heap, taken = (Ranking(band.copy(), np.empty(len(band))) for _ in range(2))
            count, left = _take_band(candidates, worths, heap, floor, left, taken)
            numbers.append(taken.numbers[:count].copy())
            scores.append(taken.scores[:count].copy())
            advance(count)
    return Ranking(np.concatenate(numbers), np.concatenate(scores))


@contextmanager
def _pool_ngrams(task: Task, ngrams: NgramSet, wanted: Flags) -> Iterator[Ragged]:
    """Yield the wanted n-grams of each pair's source, mapped from a scratch file."""
    source, lengths = task.sides[0], []
    with scratch_file(task.pool.scratch) as file:
        for found in task.pool.map("indexing", lambda b: ngrams.find(source.encode(b[0]), wanted)):
            file.write(found.values.data)
            lengths.append(found.lengths().astype(np.int32))
        file.write(bytes(4))  # An empty file cannot be mapped.
        file.flush()
        values = np.asarray(np.memmap(file, np.int32, "r"))
        yield Ragged(values, offsets(np.concatenate(lengths)))


@inline
def _rescore(candidates: _Candidates, worths: _Worths, pair: int) -> float:
    ngrams, total = candidates.ngrams, 0.0
    for index in range(ngrams.starts[pair], ngrams.starts[pair + 1]):
        ngram = ngrams.values[np.uint64(index)]
        total += worths.values[np.uint64(ngram)] if ngram >= 0 else 0.0
    candidates.bounds[pair] = total / candidates.divisors[pair]
    return candidates.bounds[pair]


@inline
def _take(candidates: _Candidates, worths: _Worths, pair: int) -> None:
    ngrams = candidates.ngrams
    for index in range(ngrams.starts[pair], ngrams.starts[pair + 1]):
        ngram = max(ngrams.values[index], ~ngrams.values[index])
        worths.values[ngram] = max(worths.values[ngram] * worths.factor - worths.step, 0.0)
    candidates.bounds[pair] = _TAKEN


@inline
def _precedes(heap: Ranking, place: int, score: float, pair: int) -> bool:
    ahead = heap.scores[np.uint64(place)]
    return ahead > score or (ahead == score and heap.numbers[np.uint64(place)] < pair)


@inline
def _sink(heap: Ranking, size: int, place: int, score: float, pair: int) -> None:
    """Put a pair in a binary heap at `place`, or as far below it as it belongs."""
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size:
            child += _precedes(heap, child + 1, heap.scores[child], heap.numbers[child])
        if not _precedes(heap, child, score, pair):
            break
        heap.scores[place], heap.numbers[place] = heap.scores[child], heap.numbers[child]
        place = child
    heap.scores[place], heap.numbers[place] = score, pair


@kernel
def _take_band(
    candidates: _Candidates, worths: _Worths, heap: Ranking, floor: float, left: int, taken: Ranking
) -> tuple[int, int]:
    """Take the best of `heap.numbers` while it scores `floor`, which no other pair can.

    Return how many were taken, and what is left of the limit.
    """
    size = count = 0
    for pair in heap.numbers:
        heap.scores[size], heap.numbers[size] = _rescore(candidates, worths, pair), pair
        size += heap.scores[size] >= floor
    for place in range(size // 2 - 1, -1, -1):
        _sink(heap, size, place, heap.scores[place], heap.numbers[place])
    while size and left > 0:
        pair = heap.numbers[0]
        score = _rescore(candidates, worths, pair)
        if score == heap.scores[0]:
            _take(candidates, worths, pair)
            taken.numbers[count], taken.scores[count] = pair, score
            count, left = count + 1, left - candidates.costs[pair]
        if candidates.bounds[pair] < floor:
            size -= 1
            score, pair = heap.scores[size], heap.numbers[size]
        _sink(heap, size, 0, score, pair)
    return count, left
