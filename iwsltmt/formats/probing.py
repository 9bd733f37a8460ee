"""KenLM's probing binary (Heafield 2011): the one layout in which we hold a language model.

After the header come a hash table of words, an array of unigrams, a hash table for each higher
order, and the words' spellings. Kernels see the file as 32-bit cells. A word's bucket is its hash
(two cells) and id. A unigram is a probability and a backoff. A longer n-gram's bucket is its key
(two cells), its probability and, below the top order, its backoff. Key 0 marks an empty bucket.

Two signs carry flags. A probability, always meant as negative, is stored positive if a longer
n-gram ends in this one. A zero backoff is -0.0 if no longer n-gram starts with this one.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iwsltmt.core.arrays import Bytes, Floats, Hashes, Offsets, WordIds, offsets
from iwsltmt.core.errors import FormatError
from iwsltmt.core.hashing import Hash
from iwsltmt.core.intrinsics import load_uint64
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.vocabulary import Vocabulary

MAX_ORDER = 10
MAGIC = b"mmap lm http://kheafield.com/code format version"
#: For a model of up to this size, memory is spent on speed.
SMALL_BYTES = 1 << 30
#: The cell of a backoff of -0.0.
NO_EXTENSION = 0x80000000

SANITY = struct.pack("<56s3f3IQ", MAGIC + b" 5\n", 0, 1, -0.5, 1, 0xFFFFFFFF, 0, 1)
PARAMETERS = struct.Struct("<B3xfIB3xI")  # Order, multiplier, type, has words, search version.
COUNTS_AT = len(SANITY) + PARAMETERS.size
_MULTIPLIER, _MULTIPLIER_CELL = 1.5, len(SANITY) // 4 + 1


class ProbingModel(NamedTuple):
    """A model's arrays. `cells` and `values` are the same memory, the file up to the spellings.

    Section 0 holds the words, section n the n-grams: `buckets[n]` buckets from `cells[first[n]]`.
    The two cells before section 0 hold a version, 0, and the number of word ids.
    """

    order: int
    cells: NDArray[np.uint32]
    values: Floats
    first: Offsets
    buckets: Hashes
    spellings: Bytes  # Every word in id order, ending in NUL; a file need not have them.


class OtherBinary(FormatError):
    """A KenLM binary that is not a probing model. The `kenlm` package can score with it."""


def header_bytes(counts: Sequence[int], multiplier: float = _MULTIPLIER) -> bytes:
    """Return the start of a file with `counts[n - 1]` n-grams of each order."""
    parameters = PARAMETERS.pack(len(counts), multiplier, 0, True, 0)
    return SANITY + parameters + struct.pack(f"<{len(counts)}Q4x", *counts)


def stored_spellings(vocabulary: Vocabulary) -> Bytes:
    """Return the end of a file with the given words."""
    text = vocabulary.spellings.values
    return np.where(text == ord(" "), np.uint8(0), text)


def layout(counts: Sequence[int], multiplier: float = _MULTIPLIER) -> tuple[Offsets, Hashes]:
    """Return each section's first cell, followed by the end of the last, and its buckets."""
    order = len(counts)
    hashed = [max(count + 1, int(np.float32(multiplier) * np.float32(count))) for count in counts]
    buckets = [hashed[0], counts[0] + 1, *hashed[1:]]
    widths = [3, 2, *(4 if n < order else 3 for n in range(2, order + 1))]
    sizes = [count * width for count, width in zip(buckets, widths, strict=True)]
    return len(header_bytes(counts)) // 4 + 2 + offsets(sizes), np.array(buckets, np.uint64)


def view_model(data: Bytes, first: Offsets, buckets: Hashes) -> ProbingModel:
    """Return the model whose file is `data`, given its `layout`."""
    cells = data[: 4 * first[-1]].view(np.uint32)
    spellings = data[4 * first[-1] :]
    return ProbingModel(len(buckets) - 1, cells, cells.view(np.float32), first, buckets, spellings)


def empty_model(counts: Sequence[int], multiplier: float = _MULTIPLIER) -> ProbingModel:
    """Return a model with its header, and empty room for `counts[n - 1]` n-grams of each order."""
    first, buckets = layout(counts, multiplier)
    header = header_bytes(counts, multiplier)
    data = np.zeros(4 * first[-1], np.uint8)
    data[: len(header)] = np.frombuffer(header, np.uint8)
    return view_model(data, first, buckets)


def emptied(model: ProbingModel, multiplier: float) -> ProbingModel:
    """Return a model's header, unigrams and spellings, with empty tables of another size."""
    counts = model.cells[COUNTS_AT // 4 :][: 2 * model.order].copy().view(np.uint64).tolist()
    new = empty_model(counts, multiplier)
    new.cells[: new.first[0]] = model.cells[: model.first[0]]
    new.values[_MULTIPLIER_CELL] = multiplier
    new.cells[new.first[1] : new.first[2]] = model.cells[model.first[1] : model.first[2]]
    return new._replace(spellings=model.spellings)


def multiplier_of(model: ProbingModel) -> float:
    """Return how many buckets a model's tables have for each entry."""
    return float(model.values[_MULTIPLIER_CELL])


@inline
def extend_key(key: Hash, word: int) -> Hash:
    """Return an n-gram's key with `word` put in front. A single word's key is its id."""
    return (np.uint64(key) * np.uint64(8978948897894561157)) ^ (
        np.uint64(word + 1) * np.uint64(17894857484156487943)
    )


@kernel
def ngram_keys(words: WordIds, begin: int, end: int) -> Hashes:
    """Return the key of the n-gram in columns `begin:end` of each row."""
    keys = np.empty(len(words), np.uint64)
    for row in range(len(words)):
        key = np.uint64(words[row, end - 1])
        for column in range(end - 2, begin - 1, -1):
            key = extend_key(key, words[row, np.uint64(column)])
        keys[row] = key
    return keys


@inline
def bucket_width(model: ProbingModel, section: int) -> int:
    """Return the cells in a bucket of a hashed section."""
    return 4 if 0 < section < model.order else 3


@inline
def home_cell(model: ProbingModel, section: int, key: Hash) -> int:
    """Return the first cell of the bucket where the search for `key` starts."""
    bucket = np.int64(key % model.buckets[section])
    return model.first[section] + bucket * bucket_width(model, section)


@inline
def probe(model: ProbingModel, section: int, key: Hash) -> int:
    """Return the first cell of `key`'s bucket.

    If it is absent, return minus the first cell of the empty bucket where it would go, or -1 if
    the section is full, as only a damaged one is.
    """
    width = bucket_width(model, section)
    home = cell = home_cell(model, section, key)
    while True:
        found = load_uint64(model.cells, cell)
        if found == key:
            return cell
        if found == 0:
            return -cell
        cell += width
        if cell == model.first[section + 1]:
            cell = model.first[section]
        if cell == home:
            return -1
