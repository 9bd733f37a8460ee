"""A mixture of ARPA models as one backoff model (Stolcke 2002).

It lists the n-grams of all the models, each with its mixed probability. Other n-grams back off,
with weights that make each context's probabilities sum to one, and so only approximate the mixture.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Offsets, WordIds, offsets
from iwsltmt.core.files import PathLike
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.arpa import LOG_ZERO, ArpaReader, Ngrams
from iwsltmt.formats.probing import ngram_keys
from iwsltmt.lm.tables import ABSENT_UNKNOWN
from iwsltmt.lm.windows import BEGIN, SYMBOLS, UNKNOWN_WORD

_BLOCK_NGRAMS = 1 << 16
_LEAST_MASS = 1e-9  # Rounding can leave a context nothing to back off with.


class KeptArpa(ArpaReader):
    """A reader that keeps the n-grams which it yields."""

    def __init__(self, path: PathLike) -> None:
        super().__init__(path)
        self._kept: list[Ngrams] = []

    def blocks(self) -> Iterator[Ngrams]:
        for ngrams in super().blocks():
            self._kept.append(Ngrams._make(part.copy() for part in ngrams))
            yield ngrams

    def take(self, order: int, ids: WordIds) -> Ngrams:
        """Give up the n-grams of an order, with other `ids`. None may predict `<s>`."""
        none = Ngrams(np.empty((0, order), np.int32), *np.empty((2, 0), np.float32))
        blocks = [block for block in self._kept if block.words.shape[1] == order]
        self._kept = [block for block in self._kept if block.words.shape[1] != order]
        words, probabilities, backoffs = map(np.concatenate, zip(none, *blocks, strict=True))
        words = ids[words]
        wanted = (words[:, 1:] != BEGIN).all(axis=1)
        return Ngrams(words[wanted], probabilities[wanted], backoffs[wanted])


class _Order(NamedTuple):
    """The distinct n-grams of one order, and for each model the rows and weights of its own.

    `prefixes` and `suffixes` are the rows here of the next order's n-grams, less a word.
    """

    words: WordIds
    listed: list[tuple[Offsets, Array, Array]]
    prefixes: Offsets
    suffixes: Offsets


class MergedModel:
    """The static model, for `write_arpa`. `unknown_scores` are those of the models' `Mixture`."""

    def __init__(
        self, arpas: Sequence[KeptArpa], weights: Doubles, unknown_scores: Doubles
    ) -> None:
        self.vocabulary = Vocabulary(SYMBOLS)
        orders = _unite(arpas, [self.vocabulary.add(arpa.vocabulary.words()) for arpa in arpas])
        self.counts: Sequence[int] = [len(order.words) for order in orders]
        mixed = [np.zeros(count) for count in self.counts]
        for model, weight in enumerate(weights):
            for total, scores in zip(
                mixed, _scores(orders, model, unknown_scores[model]), strict=True
            ):
                total += weight * 10**scores
        mixed[0][BEGIN] = 0
        mixed[0] /= mixed[0].sum()  # IRSTLM gives <s> a share.
        self._ngrams = list(_finished(orders, mixed))

    def blocks(self, order: int) -> Iterator[Ngrams]:
        for first in range(0, self.counts[order - 1], _BLOCK_NGRAMS):
            yield Ngrams._make(part[first:][:_BLOCK_NGRAMS] for part in self._ngrams[order - 1])


def _unite(arpas: Sequence[KeptArpa], ids: Sequence[WordIds]) -> list[_Order]:
    """List each order's n-grams, with any prefix or suffix that pruning left out."""
    top = max(len(arpa.counts) for arpa in arpas)
    orders, longer = [], np.empty((0, top + 1), np.int32)
    for order in range(top, 0, -1):
        own = [arpa.take(order, new_ids) for arpa, new_ids in zip(arpas, ids, strict=True)]
        parts = [*(ngrams.words for ngrams in own), longer[:, :-1], longer[:, 1:]]
        words = np.concatenate([*parts, np.full((int(order == 1), order), UNKNOWN_WORD, np.int32)])
        _, firsts, rows = np.unique(ngram_keys(words, 0, order), True, True)
        *places, prefixes, suffixes, _ = np.split(rows, offsets(list(map(len, parts)))[1:])
        listed = [(at, *ngrams[1:]) for at, ngrams in zip(places, own, strict=True)]
        longer = words[firsts]
        orders.append(_Order(longer, listed, prefixes, suffixes))
    return orders[::-1]


def _scores(orders: Sequence[_Order], model: int, unknown_score: float) -> Iterator[Doubles]:
    """Yield one model's log probability of each order's n-grams, backing off where it must."""
    rows, probabilities, _ = orders[0].listed[model]
    unknown = next(iter(probabilities[rows == UNKNOWN_WORD]), ABSENT_UNKNOWN)
    scores = np.full(len(orders[0].words), unknown + unknown_score, np.float64)
    for order in orders:
        rows, probabilities, own_backoffs = order.listed[model]
        scores[rows] = probabilities + unknown_score * (order.words[rows, -1] == UNKNOWN_WORD)
        yield scores
        backoffs = np.zeros(len(scores))
        backoffs[rows] = own_backoffs
        scores = np.minimum(backoffs[order.prefixes] + scores[order.suffixes], 0)


def _finished(orders: Sequence[_Order], mixed: Sequence[Doubles]) -> Iterator[Ngrams]:
    """Yield each order with its backoffs, sorted by its words' ids."""
    by_rank = np.arange(len(mixed[0]))
    for index, order in enumerate(orders):
        backoffs = np.ones(len(order.words))
        if has_longer := index + 1 < len(orders):
            own, lower = (
                np.maximum(1 - np.bincount(order.prefixes, spent, len(backoffs)), _LEAST_MASS)
                for spent in (mixed[index + 1], mixed[index][order.suffixes])
            )
            backoffs = own / lower
        yield Ngrams(order.words[by_rank], _log(mixed[index][by_rank]), _log(backoffs[by_rank]))
        if has_longer:
            ranks = np.empty_like(by_rank)
            ranks[by_rank] = np.arange(len(by_rank))
            by_rank = np.argsort(ranks[order.prefixes] << 32 | orders[index + 1].words[:, -1])


def _log(values: Doubles) -> Array:
    return np.log10(np.maximum(values, 10**LOG_ZERO)).astype(np.float32)
