"""Filling a probing model from an ARPA file."""

import numpy as np
from numpy.typing import NDArray

from iwsltmt.core.arrays import Array, Floats, Hashes, Offsets, WordIds
from iwsltmt.core.errors import FormatError
from iwsltmt.core.intrinsics import prefetch
from iwsltmt.core.jit import kernel
from iwsltmt.core.progress import progress
from iwsltmt.core.vocabulary import UNKNOWN
from iwsltmt.formats.arpa import ArpaReader, Ngrams
from iwsltmt.formats.probing import (
    MAX_ORDER,
    NO_EXTENSION,
    ProbingModel,
    emptied,
    empty_model,
    multiplier_of,
    ngram_keys,
    probe,
    stored_spellings,
)
from iwsltmt.lm.query import prefetch_key

Cells = NDArray[np.uint32]

ABSENT_UNKNOWN = -100.0  # KenLM's log probability for unknown words if a model has no <unk>.
_REHASHED = 1 << 16  # Buckets at a time.
_MAX_LOAD = 0.85
_AHEAD = 32


def build_model(reader: ArpaReader) -> ProbingModel:
    """Return the model that `reader` reads."""
    if len(reader.counts) > MAX_ORDER:
        problem = f"expected a model of order 1 to {MAX_ORDER}, found order {len(reader.counts)}"
        raise FormatError(reader.name, None, problem)
    tables = _Tables(reader)
    with progress("reading the language model", sum(reader.counts), "n-grams") as advance:
        for ngrams in reader.blocks():
            tables.add(ngrams)
            advance(len(ngrams.words))
    return tables.finish()


def spread(model: ProbingModel, multiplier: float) -> ProbingModel:
    """Return a model with at least so many buckets for each entry.

    Most searches are for absent n-grams, and those end sooner in emptier tables.
    """
    if multiplier_of(model) >= multiplier:
        return model
    new = emptied(model, multiplier)
    for section in 0, *range(2, model.order + 1):
        _rehash(model, new, section)
    return new


def _rehash(old: ProbingModel, new: ProbingModel, section: int) -> None:
    cells = old.cells[old.first[section] : old.first[section + 1]]
    table = cells.reshape(int(old.buckets[section]), -1)
    for first in range(0, len(table), _REHASHED):
        buckets = table[first : first + _REHASHED]
        buckets = buckets.compress(buckets[:, 0] | buckets[:, 1], axis=0)
        _insert(new, section, buckets[:, :2].copy().view(np.uint64)[:, 0], buckets[:, 2:].copy())


class _Tables:
    """A model under construction. N-grams are added from the shortest to the longest."""

    def __init__(self, reader: ArpaReader) -> None:
        self._reader = reader
        self._counts = list(reader.counts)
        self._filled = [0] * len(self._counts)
        try:
            self._model = empty_model(self._counts)
        except (MemoryError, ValueError):
            problem = f"the {sum(self._counts)} n-grams that the header promises exceed the memory"
            raise FormatError(reader.name, None, problem) from None
        self._listed = np.zeros(self._counts[0] + 1, np.int32)
        self._unigrams()[0] = ABSENT_UNKNOWN, -0.0

    def add(self, ngrams: Ngrams) -> None:
        words, order = ngrams.words, ngrams.words.shape[1]
        backoffs = np.where(ngrams.backoffs == 0, np.float32(-0.0), ngrams.backoffs)
        weights = np.stack([-np.abs(ngrams.probabilities), backoffs], axis=1)
        if order == 1:
            self._unigrams()[words[:, 0]] = weights
            np.add.at(self._listed, words[:, 0], 1)
            return
        self._link(words)
        self._filled[order - 1] += len(words)
        if self._filled[order - 1] > max(
            self._counts[order - 1], _MAX_LOAD * self._model.buckets[order]
        ):
            self._enlarge(order)
        keys = ngram_keys(words, 0, order)
        if (repeated := _insert(self._model, order, keys, weights.view(np.uint32))) >= 0:
            raise self._listed_twice(words[repeated])

    def finish(self) -> ProbingModel:
        model, vocabulary = self._model, self._reader.vocabulary
        if len(repeated := np.flatnonzero(self._listed[1:] > 1)):
            raise self._listed_twice(repeated[:1] + 1)
        if UNKNOWN in vocabulary.find(["<s>", "</s>"]):
            problem = "expected <s> and </s> among the 1-grams; train the model with sentence marks"
            raise FormatError(self._reader.name, None, problem)
        ids = np.arange(1, len(vocabulary), dtype=np.uint32)
        _insert(model, 0, vocabulary.hashes[1:], ids[:, None])
        model.cells[model.first[0] - 1] = len(vocabulary)
        return model._replace(spellings=stored_spellings(vocabulary))

    def _unigrams(self) -> Floats:
        model = self._model
        return model.values[model.first[1] : model.first[2]].reshape(-1, 2)

    def _link(self, words: WordIds) -> Floats:
        """Flag each n-gram's suffix and prefix as extended. Return what it scores by backing off.

        Pruning by SRILM and IRSTLM can leave either out. A lookup would stop at the gap, so it is
        filled with an entry that changes no score.
        """
        order = words.shape[1]
        suffixes, prefixes = self._find(words, 1, order), self._find(words, 0, order - 1)
        if min(suffixes.min(), prefixes.min()) < 0:
            gaps = np.concatenate([words[suffixes < 0, 1:], words[prefixes < 0, :-1]])
            gaps = np.unique(gaps, axis=0)
            self.add(Ngrams(gaps, np.minimum(self._link(gaps), 0), np.zeros(len(gaps), np.float32)))
            return self._link(words)
        backed_off = np.empty(len(words), np.float32)
        _flag(self._model, suffixes, prefixes, backed_off)
        return backed_off

    def _find(self, words: WordIds, begin: int, end: int) -> Offsets:
        """Return the cell of the probability of each `words[begin:end]`, or -1."""
        if end - begin == 1:
            return self._model.first[1] + 2 * words[:, begin].astype(np.int64)
        return _find(self._model, end - begin, ngram_keys(words, begin, end))

    def _enlarge(self, order: int) -> None:
        """Move to a model that has room for the gaps filled in one order."""
        self._counts[order - 1] = self._filled[order - 1]
        old, new = self._model, empty_model(self._counts)
        new.cells[new.first[0] : new.first[order]] = old.cells[old.first[0] : old.first[order]]
        new.cells[new.first[order + 1] :] = old.cells[old.first[order + 1] :]
        _rehash(old, new, order)
        self._model = new

    def _listed_twice(self, words: Array) -> FormatError:
        text = " ".join(map(self._reader.vocabulary.word, words))
        problem = f"the {len(words)}-gram {text!r} is listed twice; make the model again"
        return FormatError(self._reader.name, None, problem)


@kernel
def _find(model: ProbingModel, order: int, keys: Hashes) -> Offsets:
    cells = np.empty(len(keys), np.int64)
    for index in range(len(keys)):
        prefetch_key(model, order, keys[np.uint64(min(index + _AHEAD, len(keys) - 1))])
        cell = probe(model, order, keys[index])
        cells[index] = cell + 2 if cell >= 0 else -1
    return cells


@kernel
def _flag(model: ProbingModel, suffixes: Offsets, prefixes: Offsets, backed_off: Floats) -> None:
    for index in range(len(suffixes)):
        prefetch(model.cells, prefixes[np.uint64(min(index + _AHEAD, len(prefixes) - 1))])
        probability, backoff = np.uint64(suffixes[index]), np.uint64(prefixes[index] + 1)
        model.values[probability] = abs(model.values[probability])
        if model.cells[backoff] == NO_EXTENSION:
            model.cells[backoff] = 0
        backed_off[index] = model.values[backoff] - model.values[probability]


@kernel
def _insert(model: ProbingModel, section: int, keys: Hashes, contents: Cells) -> int:
    """Store each key with the cells that follow it. Return the first that is a repeat, or -1."""
    width = 2 if 0 < section < model.order else 1
    for index in range(len(keys)):
        prefetch_key(model, section, keys[np.uint64(min(index + _AHEAD, len(keys) - 1))])
        cell = -probe(model, section, keys[index])
        if cell < 0:
            return index
        model.cells[cell], model.cells[cell + 1] = keys[index], keys[index] >> np.uint64(32)
        for column in range(width):
            model.cells[cell + 2 + column] = contents[index, column]
    return -1
