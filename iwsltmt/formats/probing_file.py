"""Opening the file of a probing model, and sealing one that we wrote.

KenLM's format has no checksum, but its header has padding that KenLM never reads. A sealed file
has `crc` in two such gaps, and in the gap after the counts the CRC-32 of all its other bytes. Any
other file is checked for what its tables must satisfy, which leaves a changed score unseen.
"""

import contextlib
import io
import mmap
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike
from iwsltmt.core.intrinsics import load_uint64
from iwsltmt.core.jit import kernel
from iwsltmt.core.vocabulary import hash_spans, hash_words
from iwsltmt.formats.archive import damaged, map_file
from iwsltmt.formats.arpa import MAX_LOGARITHM
from iwsltmt.formats.integrity import Contents, check_once, checksum, pieces
from iwsltmt.formats.probing import (
    COUNTS_AT,
    MAX_ORDER,
    PARAMETERS,
    SANITY,
    SMALL_BYTES,
    OtherBinary,
    ProbingModel,
    bucket_width,
    layout,
    probe,
    view_model,
)

_MARK = b"crc"
_MARK_PLACES = (slice(89, 92), slice(101, 104))
_MAX_SCORE = 100 * MAX_LOGARITHM  # The n-grams that fill a pruned model's gaps have sums.
_MISPLACED, _BAD_SCORE = -1, -2
_SCORE_PROBLEM = (
    f"holds a score that is no number within ±{_MAX_SCORE:g}, so it may be damaged; "
    "make it again with: train-lm --from-arpa ARPA --binary OUT"
)


def seal(file: BinaryIO) -> None:
    """Put the checksum into a model just written to an `atomic_output`.

    A stream or a compressed file cannot be written twice, and is left as it is.
    """
    if not (isinstance(getattr(file, "raw", None), io.FileIO) and file.mode == "xb"):
        return
    file.flush()
    with Path(file.name).open("r+b") as again, mmap.mmap(again.fileno(), 0) as data:
        for place in _MARK_PLACES:
            data[place] = _MARK
        place, value = _checksum(data)
        data[place] = value


def map_model(path: PathLike) -> ProbingModel:
    """Map a probing binary, and refuse a damaged one."""
    data = map_file(path)
    _ask_for_huge_pages(data)
    try:
        order, multiplier, kind, has_words, _ = PARAMETERS.unpack_from(data, len(SANITY))
        counts = struct.unpack_from(f"<{order}Q", data, COUNTS_AT)
    except struct.error as error:
        raise damaged(path, "no whole header") from error
    if data[: len(SANITY)] != SANITY:
        raise damaged(path, "expected the header of KenLM's format version 5")
    if is_sealed := any(data[place] == _MARK for place in _MARK_PLACES):
        check_once(path, data, lambda: _check_seal(path, data))
    if 1 <= kind <= 5:
        found = "a KenLM trie" if kind > 1 else "a KenLM binary with rest costs"
        raise OtherBinary(
            path,
            None,
            f"expected a probing model, found {found}; use the ARPA file that it was built from, "
            "or convert that with: train-lm --from-arpa ARPA --binary OUT",
        )
    is_possible = kind == 0 and 1 <= order <= MAX_ORDER and 1 <= multiplier < 1000
    if not is_possible or max(counts) >= len(data):
        raise damaged(path, "an impossible header")
    first, buckets = layout(counts, multiplier)
    if len(data) < 4 * first[-1]:
        raise damaged(path, f"{len(data)} bytes instead of {4 * first[-1]} or more")
    model = view_model(np.frombuffer(data, np.uint8), first, buckets)
    if not is_sealed:
        check_once(path, data, lambda: _check_tables(path, data, model, counts, has_words))
    return model


def _ask_for_huge_pages(data: Contents) -> None:
    """Lookups fall all over a model, so finding their pages is much of their cost."""
    if isinstance(data, mmap.mmap) and len(data) <= SMALL_BYTES:
        with contextlib.suppress(AttributeError, OSError):  # Only Linux has them.
            data.madvise(mmap.MADV_HUGEPAGE)


def _checksum(data: Contents) -> tuple[slice, bytes]:
    """Return the place of a file's checksum, and what should be there."""
    at = COUNTS_AT + 8 * data[len(SANITY)]
    value = checksum(data, at + 4, len(data), checksum(data, 0, at))
    return slice(at, at + 4), value.to_bytes(4, "little")


def _check_seal(path: PathLike, data: Contents) -> None:
    place, value = _checksum(data)
    if data[place] != value:
        raise damaged(path, "wrong checksum")


def _check_tables(
    path: PathLike, data: Contents, model: ProbingModel, counts: Sequence[int], has_words: bool
) -> None:
    for section in (0, *range(2, model.order + 1)):
        stretch = 4 * model.first[section], 4 * model.first[section + 1]
        filled = 0
        for begin, end in pieces(data, *stretch):
            if (found := _count_sound(model, section, begin // 4, end // 4)) == _BAD_SCORE:
                raise FormatError(path, None, _SCORE_PROBLEM)
            if found == _MISPLACED:
                raise damaged(path, "an entry that is out of its place")
            filled += found
        # Filling the gaps that pruning left adds n-grams. The words are counted below.
        fewest = counts[section - 1] if section else 2
        if not fewest <= filled < model.buckets[section]:
            raise damaged(path, f"a table of {filled} entries instead of {fewest} or so")
    begin_id = _check_words(path, model, has_words)
    unfit = ~(np.abs(model.values[model.first[1] : model.first[2]]) <= _MAX_SCORE)
    unfit[2 * begin_id] &= ~np.isinf(model.values[model.first[1] + 2 * begin_id])  # Never used.
    if unfit.any():
        raise FormatError(path, None, _SCORE_PROBLEM)


def _check_words(path: PathLike, model: ProbingModel, has_words: bool) -> int:
    """Check the ids of the words, and their hashes against their spellings. Return that of <s>."""
    buckets = model.cells[model.first[0] : model.first[1]].reshape(-1, 3)
    hashes = buckets[:, :2].copy().view(np.uint64)[:, 0]
    hashes, ids = hashes[hashes != 0], buckets[hashes != 0, 2]
    order, words = ids.argsort(), model.cells[model.first[0] - 1]
    if not len(ids) + 1 == words <= model.buckets[1] or (ids[order] != np.arange(1, words)).any():
        raise damaged(path, "words that are not numbered in turn")
    ends, marks = np.flatnonzero(model.spellings == 0), hash_words(["<s>", "</s>"])
    spelt = hash_spans(model.spellings, ends[:-1] + 1, ends[1:])
    if has_words and not np.array_equal(spelt, hashes[order]):
        raise damaged(path, "words that differ from their spellings")
    if not np.isin(marks, hashes).all():
        raise damaged(path, "no <s> or no </s>")
    return int(ids[hashes == marks[0]][0])


@kernel
def _count_sound(model: ProbingModel, section: int, begin: int, end: int) -> int:
    """Count the entries of a hashed section that start in the cells `begin` up to `end`.

    Return a problem instead, unless each is found by its key and holds possible scores.
    """
    width, count = bucket_width(model, section), 0
    for cell in range(begin + (model.first[section] - begin) % width, end, width):
        key = load_uint64(model.cells, cell)
        if key == 0:
            continue
        if probe(model, section, key) != cell:
            return _MISPLACED
        for score in range(cell + 2, cell + width):
            if section and not abs(model.values[score]) <= _MAX_SCORE:
                return _BAD_SCORE
        count += 1
    return count
