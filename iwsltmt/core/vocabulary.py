"""Words to consecutive integers, in order of first appearance."""

from collections.abc import Iterable

import numpy as np

from iwsltmt.core.arrays import Bytes, Hashes, Offsets, Ragged, WordIds, grown, offsets
from iwsltmt.core.hashing import find_slot, hash_bytes, table_size
from iwsltmt.core.jit import kernel

UNKNOWN = -1


class Vocabulary:
    """A growing set of words. As in KenLM, a word is identified by its 64-bit hash.

    Threads may look words up together, but only one may add.
    """

    def __init__(self, words: Iterable[str] = ()) -> None:
        self._size = 0
        self._text = np.zeros(256, np.uint8)
        self._starts = np.zeros(1, np.int64)
        self._hashes = np.zeros(0, np.uint64)
        self._make_room(16)
        if words := list(words):
            self.add(words)

    @classmethod
    def from_spellings(cls, spellings: Ragged) -> "Vocabulary":
        """Rebuild a vocabulary from its `spellings`."""
        vocabulary = cls()
        data = np.frombuffer(spellings.values.tobytes(), np.uint8)
        starts = np.array(spellings.starts)
        vocabulary.add_spans(data, starts[:-1], starts[1:] - 1)
        return vocabulary

    @classmethod
    def from_text(cls, text: Bytes) -> "Vocabulary":
        """Rebuild a vocabulary from the values of its `spellings` alone."""
        return cls.from_spellings(Ragged(text, np.append(0, np.flatnonzero(text == ord(" ")) + 1)))

    def __len__(self) -> int:
        return self._size

    @property
    def spellings(self) -> Ragged:
        """Row `w` holds word `w` in UTF-8, followed by one space."""
        starts = self._starts[: self._size + 1]
        return Ragged(self._text[: starts[-1]], starts)

    @property
    def hashes(self) -> Hashes:
        return self._hashes[: self._size]

    def word(self, word_id: int) -> str:
        return self.spellings.row(word_id)[:-1].tobytes().decode()

    def words(self) -> list[str]:
        return self.spellings.values.tobytes().decode().split(" ")[:-1]

    def add(self, words: Iterable[str]) -> WordIds:
        """Return the ids of `words`, adding those that are new."""
        return self.add_spans(*_spans(words))

    def find(self, words: Iterable[str]) -> WordIds:
        """Return the ids of `words`, with UNKNOWN for those that are absent."""
        return self.find_spans(*_spans(words))

    def add_spans(self, data: Bytes, begins: Offsets, ends: Offsets) -> WordIds:
        """Return the id of each word `data[begin:end]`, adding those that are new."""
        ids = np.empty(len(begins), np.int32)
        done = 0
        while done < len(ids):
            self._make_room(self._size + 1)
            self._text = grown(self._text, self._starts[self._size] + ends[done] - begins[done] + 1)
            done, self._size = _add(
                data, begins, ends, ids, done,
                self._keys, self._ids, self._text, self._starts, self._hashes, self._size,
            )  # fmt: skip
        return ids

    def find_spans(self, data: Bytes, begins: Offsets, ends: Offsets) -> WordIds:
        """Return the id of each word `data[begin:end]`, with UNKNOWN for those that are absent."""
        return self.find_hashes(hash_spans(data, begins, ends))

    def find_hashes(self, hashes: Hashes) -> WordIds:
        """Return the ids of words given by hash, such as another vocabulary's `hashes`."""
        return _find(hashes, self._keys, self._ids)

    def _make_room(self, words: int) -> None:
        if words > len(self._hashes):
            self._hashes = grown(self._hashes, 2 * words)
            self._starts = grown(self._starts, len(self._hashes) + 1)
            self._keys, self._ids = index_hashes(self.hashes, table_size(len(self._hashes)))


def hash_words(words: Iterable[str]) -> Hashes:
    """Return the hash by which vocabularies, tables and language models know each word."""
    return hash_spans(*_spans(words))


def _spans(words: Iterable[str]) -> tuple[Bytes, Offsets, Offsets]:
    encoded = [word.encode() for word in words]
    starts = offsets([len(word) for word in encoded])
    return np.frombuffer(b"".join(encoded), np.uint8), starts[:-1], starts[1:]


@kernel
def hash_spans(data: Bytes, begins: Offsets, ends: Offsets) -> Hashes:
    """Return the hash of each word `data[begin:end]`."""
    hashes = np.empty(len(begins), np.uint64)
    for index in range(len(begins)):
        hashes[index] = hash_bytes(data, begins[index], ends[index])
    return hashes


@kernel
def index_hashes(hashes: Hashes, size: int) -> tuple[Hashes, WordIds]:
    """Return a table of `size` keys for `find_slot`, and beside each its position, or UNKNOWN."""
    keys = np.empty(size, np.uint64)
    positions = np.empty(size, np.int32)
    for slot in range(size):
        keys[slot], positions[slot] = 0, UNKNOWN
    for position in range(len(hashes)):
        slot = find_slot(keys, hashes[position])
        keys[slot], positions[slot] = hashes[position], position
    return keys, positions


@kernel
def _find(hashes: Hashes, keys: Hashes, slot_ids: WordIds) -> WordIds:
    ids = np.empty(len(hashes), np.int32)
    for index in range(len(hashes)):
        ids[index] = slot_ids[find_slot(keys, hashes[index])]
    return ids


@kernel
def _add(
    data: Bytes, begins: Offsets, ends: Offsets, ids: WordIds, done: int,
    keys: Hashes, slot_ids: WordIds, text: Bytes, starts: Offsets, hashes: Hashes, size: int,
) -> tuple[int, int]:  # fmt: skip
    """Fill `ids` from `done` on, until room runs out. Return how far it got, and the new size."""
    for index in range(done, len(ids)):
        begin, length = begins[index], ends[index] - begins[index]
        key = hash_bytes(data, begin, begin + length)
        slot = find_slot(keys, key)
        if slot_ids[slot] == UNKNOWN:
            at = starts[size]
            if size == len(hashes) or at + length >= len(text):
                return index, size
            for offset in range(length):
                text[at + offset] = data[begin + offset]
            text[at + length] = ord(" ")
            keys[slot], slot_ids[slot], hashes[size] = key, size, key
            size += 1
            starts[size] = at + length + 1
        ids[index] = slot_ids[slot]
    return len(ids), size
