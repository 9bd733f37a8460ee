"""The container of our own binary formats: named arrays in one file, mapped rather than read.

A line `iwsltmt KIND VERSION` is followed by a line of JSON, with the settings and with each array's
type, shape and offset. The arrays start at the next multiple of 64 bytes, and each is aligned so.
The last four bytes are the CRC-32 of all the others.
"""

import io
import itertools
import json
import math
import mmap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from zlib_ng.zlib_ng import crc32

from iwsltmt.core.arrays import Array
from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike, atomic_output, is_stream, open_input
from iwsltmt.formats.integrity import Contents, check_once, checksum
from iwsltmt.formats.text import read_chunks

_ALIGNMENT = 64
_CHECKSUM_BYTES = 4


def _aligned(offset: int) -> int:
    return -(-offset // _ALIGNMENT) * _ALIGNMENT


def write_archive(
    path: PathLike,
    kind: str,
    version: int,
    settings: Mapping[str, Any],
    arrays: Mapping[str, Array],
) -> None:
    """Store arrays of numbers, and settings that JSON can hold."""
    layout, size = {}, 0
    for name, array in arrays.items():
        layout[name] = array.dtype.str, array.shape, size
        size += _aligned(array.nbytes)
    contents = json.dumps({"settings": settings, "arrays": layout})
    header = f"iwsltmt {kind} {version}\n{contents}\n".encode()
    total = 0
    with atomic_output(path) as file:
        for part in itertools.chain([header.ljust(_aligned(len(header)), b"\0")], _padded(arrays)):
            file.write(part)
            total = crc32(part, total)
        file.write(total.to_bytes(_CHECKSUM_BYTES, "little"))


def _padded(arrays: Mapping[str, Array]) -> Iterator[bytes | memoryview]:
    for array in arrays.values():
        yield np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        yield bytes(_aligned(array.nbytes) - array.nbytes)


def is_archive(path: PathLike, kind: str) -> bool:
    """Tell whether a file claims to be of the given kind."""
    return next(read_chunks(path, 100), b"").startswith(f"iwsltmt {kind} ".encode())


def map_file(path: PathLike) -> Contents:
    """Return a file's bytes: mapped copy-on-write, or read if the file is compressed.

    Arrays over either are writable, so kernels are compiled once for stored and fresh models alike.
    """
    with open_input(path) as file:
        is_plain = isinstance(getattr(file, "raw", None), io.FileIO) and not is_stream(path)
        if is_plain and Path(path).stat().st_size:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    return bytearray().join(read_chunks(path, 1 << 24))


def read_archive(
    path: PathLike, kind: str, version: int
) -> tuple[dict[str, Any], dict[str, Array]]:
    """Return the settings and arrays of a stored file. Refuse one that has changed."""
    data = map_file(path)
    first_end = data.find(b"\n", 0, 100)
    found = bytes(data[: max(first_end, 0)]).decode(errors="replace").split()
    if len(found) != 3 or found[:2] != ["iwsltmt", kind]:
        raise FormatError(path, None, f"expected a file saved by iwsltmt as {kind}")
    if found[2] != str(version):
        problem = f"has format version {found[2]}, and this iwsltmt reads {version}; upgrade it"
        raise FormatError(path, None, problem)
    check_once(path, data, lambda: _check(path, data))
    header_end = data.find(b"\n", first_end + 1) + 1
    start = _aligned(header_end)
    try:
        contents = json.loads(data[first_end:header_end])
        arrays = {
            name: np.frombuffer(data, dtype, math.prod(shape), start + offset).reshape(shape)
            for name, (dtype, shape, offset) in contents["arrays"].items()
        }
        return dict(contents["settings"]), arrays
    except (ArithmeticError, AttributeError, KeyError, SyntaxError, TypeError, ValueError) as error:
        raise damaged(path, str(error)) from error


def _check(path: PathLike, data: Contents) -> None:
    end = len(data) - _CHECKSUM_BYTES
    if checksum(data, 0, end) != int.from_bytes(data[end:], "little"):
        raise damaged(path, "wrong checksum")


def damaged(path: PathLike, detail: str) -> FormatError:
    """Return the error for a binary file that fails a check."""
    return FormatError(path, None, f"the file is damaged or cut short ({detail}); make it again")
