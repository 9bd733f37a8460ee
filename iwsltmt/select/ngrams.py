"""The n-grams of one text, and where other texts have them."""

import numpy as np

from iwsltmt.core.arrays import Flags, Hashes, Integers, Offsets, Ragged
from iwsltmt.core.hashing import find_slot, mix, table_size
from iwsltmt.core.jit import kernel
from iwsltmt.core.vocabulary import UNKNOWN, index_hashes
from iwsltmt.formats.corpus import Corpus


class NgramSet:
    """Numbers the distinct n-grams of a text, from single words up to an order."""

    def __init__(self, text: Corpus, order: int) -> None:
        hashes = np.unique(_list_ngrams(_hashed(text), order))
        self._keys, self._ids = index_hashes(hashes, table_size(len(hashes)))
        self._order, self._size = order, len(hashes)

    def __len__(self) -> int:
        return self._size

    def find(self, text: Corpus, wanted: Flags) -> Ragged:
        """Return each sentence's wanted n-grams. One that it repeats is listed again as `~id`."""
        room = np.empty(self._order * len(text.sentences.values), np.int32)
        found = Ragged(room, np.zeros(text.sentences.rows + 1, np.int64))
        last_seen = np.full(self._size, -1, np.int32)
        _find_ngrams(_hashed(text), self._order, self._keys, self._ids, wanted, last_seen, found)
        return found.slice(0, found.rows)

    def count(self, text: Corpus) -> Offsets:
        """Return how often a text has each n-gram."""
        found = self.find(text, np.ones(self._size, np.bool_)).values
        return np.bincount(np.maximum(found, ~found), minlength=self._size)


def _hashed(text: Corpus) -> Ragged:
    return Ragged(text.vocabulary.hashes[text.sentences.values], text.sentences.starts)


@kernel
def _list_ngrams(sentences: Ragged, order: int) -> Hashes:
    hashes, count = np.empty(order * len(sentences.values), np.uint64), 0
    for sentence in range(len(sentences.starts) - 1):
        stop = sentences.starts[sentence + 1]
        for first in range(sentences.starts[sentence], stop):
            key = np.uint64(0)
            for position in range(first, min(first + order, stop)):
                hashes[count] = key = mix(key, sentences.values[position])
                count += 1
    return hashes[:count]


@kernel
def _find_ngrams(
    sentences: Ragged, order: int, keys: Hashes, ids: Integers, wanted: Flags,
    last_seen: Integers, found: Ragged,
) -> None:  # fmt: skip
    """The set holds each n-gram's beginnings too, so a search ends at the first miss."""
    count = 0
    for sentence in range(len(sentences.starts) - 1):
        stop = sentences.starts[sentence + 1]
        for first in range(sentences.starts[sentence], stop):
            key = np.uint64(0)
            for position in range(first, min(first + order, stop)):
                key = mix(key, sentences.values[position])
                ngram = ids[find_slot(keys, key)]
                if ngram == UNKNOWN:
                    break
                if wanted[ngram]:
                    found.values[count] = ~ngram if last_seen[ngram] == sentence else ngram
                    last_seen[ngram] = sentence
                    count += 1
        found.starts[sentence + 1] = count
