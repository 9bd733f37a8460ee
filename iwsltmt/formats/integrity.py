"""Finding damage in binary files, without reading a large one each time that it is opened."""

import contextlib
import mmap
from collections.abc import Callable, Iterator
from pathlib import Path

from zlib_ng.zlib_ng import crc32

from iwsltmt.core.cache_folders import cache_folder
from iwsltmt.core.files import PathLike
from iwsltmt.core.progress import progress

#: A file up to this size is checked whenever it is opened, which takes a few milliseconds.
ALWAYS_CHECKED_BYTES = 1 << 24

#: A file's bytes, mapped or read.
Contents = mmap.mmap | bytearray

_PIECE_BYTES = 1 << 23


def pieces(data: Contents, begin: int, end: int) -> Iterator[tuple[int, int]]:
    """Cut a stretch of a file into pieces. The memory of a large map is given back after each."""
    with progress("checking the model", end - begin, "bytes") as advance:
        for first in range(begin, end, _PIECE_BYTES):
            yield first, (stop := min(first + _PIECE_BYTES, end))
            if isinstance(data, mmap.mmap) and len(data) > ALWAYS_CHECKED_BYTES:
                data.madvise(mmap.MADV_DONTNEED)
            advance(stop - first)


def checksum(data: Contents, begin: int, end: int, so_far: int = 0) -> int:
    """Return the CRC-32 of `data[begin:end]`, going on from that of earlier bytes."""
    for first, stop in pieces(data, begin, end):
        so_far = crc32(memoryview(data)[first:stop], so_far)
    return so_far


def check_once(path: PathLike, data: Contents, check: Callable[[], None]) -> None:
    """Run a check, which raises an error, unless the file is large and has passed as it is.

    The cache remembers such a file by its inode, size and time of last change. Writing to it, or
    putting another in its place, changes those.
    """
    if len(data) <= ALWAYS_CHECKED_BYTES or not isinstance(data, mmap.mmap):
        check()
        return
    status = Path(path).stat()
    note = cache_folder() / "checked" / f"{status.st_ino}-{status.st_size}-{status.st_ctime_ns}"
    with contextlib.suppress(OSError):
        if note.exists():
            return
    check()
    with contextlib.suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.touch()
