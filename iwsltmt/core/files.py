"""Opening files: compressed or not, `-` for a standard stream, and output that appears whole."""

import contextlib
import glob
import io
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO

from xopen import xopen

PathLike = str | os.PathLike[str]

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
#: Linux caches large writes in huge pages, in which a mapped model is quicker to search.
_BUFFER_BYTES = 1 << 23
_waiting: ContextVar[list[tuple[Path, Path]] | None] = ContextVar("waiting", default=None)


def is_stream(path: PathLike) -> bool:
    """Tell whether `path` is a standard stream, a pipe or a device, rather than a file."""
    name = os.fspath(path)
    if name == "-" or name.startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/")):
        return True
    return Path(name).exists() and not (Path(name).is_file() or Path(name).is_dir())


def open_input(path: PathLike) -> BinaryIO:
    """Open a file, or standard input for `-`, to read its uncompressed bytes."""
    return xopen(os.fspath(path), "rb", threads=0)


@contextlib.contextmanager
def atomic_output(path: PathLike, at_once: bool = False) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the name `path` only when the block ends without an error.

    The name's ending chooses the compression, and missing folders are made. Streams are written
    directly. What an earlier, killed writer left beside `path` is removed. Unless `at_once`, the
    file also waits for an enclosing `all_or_nothing`.
    """
    name = os.fspath(path)
    if name == "-" and isinstance(sys.stdout.buffer, io.FileIO):
        # Under PYTHONUNBUFFERED, a write to a disk that fills up would stop short with no error.
        with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            yield stream
    elif name == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif is_stream(name):
        with _open_output(Path(name), "ab", name) as file:
            yield file
    else:
        final = Path(name).resolve()
        partial = _partial_name(final, name)
        try:
            with _open_output(partial, "xb", name) as file:
                yield file
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(final, partial)
            if at_once or (waiting := _waiting.get()) is None:
                partial.replace(final)
            else:
                waiting.append((partial, final))
        except BaseException:
            partial.unlink(missing_ok=True)
            raise


@contextlib.contextmanager
def all_or_nothing() -> Iterator[None]:
    """Let this thread's atomic outputs appear only when the whole block ends without an error."""
    outer, waiting = _waiting.get(), list[tuple[Path, Path]]()
    token = _waiting.set(waiting)
    try:
        yield
        if outer is None:
            for partial, final in waiting:
                partial.replace(final)
        else:
            outer += waiting
        waiting = []
    finally:
        _waiting.reset(token)
        for partial, _ in waiting:
            partial.unlink(missing_ok=True)


def _partial_name(final: Path, name: str) -> Path:
    if final.is_dir():
        raise IsADirectoryError(None, "expected a file name, found a folder", name)
    final.parent.mkdir(parents=True, exist_ok=True)
    for stale in final.parent.glob(f".{glob.escape(final.name)}.{'?' * 8}.partial"):
        stale.unlink(missing_ok=True)
    return final.with_name(f".{final.name}.{secrets.token_hex(4)}.partial")


class _NamedFile(io.FileIO):
    """A file whose failures, such as a full disk, carry the name that the user knows it by."""

    def __init__(self, path: Path | int, mode: str, known_as: str) -> None:
        self._known_as = known_as
        with self._naming_errors():
            super().__init__(path, mode)

    def write(self, data: Any) -> int:
        with self._naming_errors():
            return super().write(data)

    @contextlib.contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            error.filename = self._known_as
            raise


@contextlib.contextmanager
def _open_output(path: Path, mode: str, name: str) -> Iterator[BinaryIO]:
    ending = Path(name).suffix
    size = io.DEFAULT_BUFFER_SIZE if is_stream(name) else _BUFFER_BYTES
    with io.BufferedWriter(_NamedFile(path, mode, name), size) as file:
        if ending in _COMPRESSED:
            with xopen(file, "wb", compresslevel=1, threads=0, format=ending[1:]) as compressed:
                yield compressed
        else:
            yield file


def copy_file(source: PathLike, destination: PathLike) -> None:
    """Copy a file's content atomically, compressed as the destination's name says."""
    with open_input(source) as original, atomic_output(destination) as copy:
        shutil.copyfileobj(original, copy)


def scratch_folder(output: PathLike | None, chosen: PathLike | None = None) -> Path:
    """Return where scratch files go: the chosen folder, else beside the output, else here."""
    if chosen is not None:
        return Path(chosen)
    return Path.cwd() if output is None or is_stream(output) else Path(output).resolve().parent


def scratch_file(folder: Path) -> BinaryIO:
    """Open a nameless file in `folder`. It is gone once closed, even if the process is killed."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder) as file:
        descriptor = os.dup(file.fileno())
    return io.BufferedRandom(_NamedFile(descriptor, "r+b", f"a scratch file in {folder}"))


def require_writable(output: PathLike) -> None:
    """Fail now, rather than after long work, if an output cannot be written."""
    if not is_stream(output):
        scratch_file(scratch_folder(output)).close()
