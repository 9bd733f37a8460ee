"""Lists of words and names, matched whatever their case and however they are cut into tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Bytes, Hashes, Offsets, Ragged, WordIds, offsets
from iwsltmt.core.hashing import mix
from iwsltmt.core.jit import kernel
from iwsltmt.formats.text import composed, split_tokens
from iwsltmt.learn.examples import find_sorted
from iwsltmt.ner.labels import FIRST, INNER, LAST, ONLY

#: Longer names are not looked for.
LONGEST = 6


def plain_name(text: str) -> str:
    """Return the spelling by which lists know a name."""
    return composed("".join(split_tokens(text))).lower()


class Lexicon(NamedTuple):
    """Ascending keys from `run_keys`, each with a bit for every type that it has been given."""

    keys: Hashes
    types: Bytes

    @classmethod
    def of(cls, keys: Hashes, kinds: Array) -> "Lexicon":
        distinct, rows = np.unique(keys, return_inverse=True)
        types = np.zeros(len(distinct), np.uint8)
        np.bitwise_or.at(types, rows, (1 << kinds).astype(np.uint8))
        return cls(distinct, types)

    def types_of(self, keys: Hashes) -> Hashes:
        """Return each key's bits, or 0 if it is not listed."""
        places, found = find_sorted(self.keys, keys)
        types = np.zeros(keys.shape, np.uint64)
        types[found] = self.types[places[found]]
        return types

    def matches(self, runs: Hashes) -> Hashes:
        """Return, for each word, the types of the longest listed name around it and its place."""
        types, marks = self.types_of(runs), np.zeros(len(runs), np.uint64)
        for last in range(LONGEST):
            begins = np.flatnonzero(types[:, last])
            for offset, place in enumerate(
                [FIRST, *[INNER] * (last - 1), LAST] if last else [ONLY]
            ):
                marks[begins + offset] = 4 * types[begins, last] + place
        return marks


def run_keys(spellings: Sequence[str], sentences: Ragged) -> Hashes:
    """Return at `[p, n]` the key of words `p` to `p + n`, or 0 if they overrun their sentence.

    No spelling has a space in it.
    """
    encoded = [composed(spelling).lower().encode() for spelling in spellings]
    text = Ragged(np.frombuffer(b"".join(encoded), np.uint8), offsets(list(map(len, encoded))))
    keys = np.zeros((len(sentences.values), LONGEST), np.uint64)
    _hash_runs(text, sentences.values, sentences.starts, keys)
    return keys


def name_keys(names: Sequence[str]) -> Hashes:
    each = np.arange(len(names) + 1)
    return run_keys(list(map(plain_name, names)), Ragged(each[:-1].astype(np.int32), each))[:, 0]


@kernel
def _hash_runs(text: Ragged, words: WordIds, starts: Offsets, keys: Hashes) -> None:
    for sentence in range(len(starts) - 1):
        for begin in range(starts[sentence], starts[sentence + 1]):
            key = np.uint64(0)
            for last in range(min(LONGEST, starts[sentence + 1] - begin)):
                word = words[begin + last]
                for index in range(text.starts[word], text.starts[word + 1]):
                    key = mix(key, text.values[index])
                keys[begin, last] = key
