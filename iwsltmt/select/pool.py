"""The pool of pairs, which unless it is small is read again for each pass."""

import contextlib
import itertools
import mmap
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from iwsltmt.core.arrays import Hashes, Offsets, Ragged, offsets
from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import is_stream, scratch_file
from iwsltmt.core.progress import progress
from iwsltmt.core.spool import Spool
from iwsltmt.core.threads import ordered_map
from iwsltmt.core.vocabulary import hash_spans
from iwsltmt.formats.parallel import Pairs, line_rows, read_in_step
from iwsltmt.formats.text import Block, TextSource, name_of

Result = TypeVar("Result")
#: The same lines of both sides.
Blocks = tuple[Block, Block]

_BYTES_HELD = 1 << 28
_LINES_PER_WRITE = 1 << 12


class Pool:
    """Pairs that are numbered from 0. Use it in a `with` block.

    Text that can be read only once, such as a pipe's, is copied to a scratch file.
    """

    def __init__(self, sides: Sequence[TextSource], scratch: Path, threads: int | None) -> None:
        self.names = [name_of(side) for side in sides]
        self.scratch, self.threads = scratch, threads
        self._sides, self._copy = sides, Spool(0, scratch)
        self._is_copied = not all(
            isinstance(side, str | os.PathLike) and not is_stream(side) for side in sides
        )
        self._pairs: int | None = None
        self._held: list[tuple[int, Pairs]] = []

    def __enter__(self) -> Self:
        self.scratch.mkdir(parents=True, exist_ok=True)
        for lines in itertools.chain.from_iterable(self._read() if self._is_copied else ()):
            self._copy.append(lines.values)
        return self

    def __exit__(self, *_: object) -> None:
        self._copy.__exit__()

    def beginning(self) -> Blocks:
        """Return the first pairs."""
        for first, pairs in self._numbered():
            return self._blocks(first, pairs)
        raise FormatError(self.names[0], None, "is empty; the pool needs one sentence a line")

    def map(self, task: str, function: Callable[[Blocks], Result]) -> Iterator[Result]:
        """Yield what `function` makes of each run of pairs, computed on threads."""

        def work(run: tuple[int, Pairs]) -> tuple[Result, int]:
            return function(self._blocks(*run)), run[1][0].rows

        with progress(task, self._pairs, "pairs") as advance:
            for result, pairs in ordered_map(work, self._numbered(), self.threads):
                yield result
                advance(pairs)

    def fetch(self, numbers: Offsets) -> Iterator[tuple[bytes, ...]]:
        """Yield both sides of the given pairs, some at a time and in the order asked for."""
        if not len(numbers):
            return
        ascending, places = np.unique(numbers, return_inverse=True)
        with contextlib.ExitStack() as stack:
            file, lengths = stack.enter_context(scratch_file(self.scratch)), []
            for first, pairs in self._numbered():
                begin, end = np.searchsorted(ascending, [first, first + pairs[0].rows])
                sides = [_lines(side, ascending[begin:end] - first) for side in pairs]
                lines = list(itertools.chain.from_iterable(zip(*sides, strict=True)))
                file.write(b"".join(lines))
                lengths.append(np.fromiter(map(len, lines), np.int32))
            file.flush()
            text = stack.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            stored = Ragged(text, offsets(np.concatenate(lengths)))  # type: ignore[arg-type]
            for first in range(0, len(places), _LINES_PER_WRITE):
                rows = 2 * places[first : first + _LINES_PER_WRITE]
                yield tuple(b"".join(_lines(stored, rows + side)) for side in range(2))

    def _read(self) -> Iterator[Pairs]:
        return read_in_step(*self._sides)

    def _read_copy(self) -> Iterator[Pairs]:
        sides = (line_rows(lines.tobytes()) for lines in self._copy)
        return zip(sides, sides, strict=True)

    def _numbered(self) -> Iterator[tuple[int, Pairs]]:
        """Yield each run of pairs after the number of its first."""
        return iter(self._held) if self._held else self._read_numbered()

    def _read_numbered(self) -> Iterator[tuple[int, Pairs]]:
        done, held, room = 0, [], _BYTES_HELD if self._pairs is None else 0
        for pairs in self._read_copy() if self._is_copied else self._read():
            if self._pairs is not None and done + pairs[0].rows > self._pairs:
                raise self._changed()
            yield done, pairs
            held.append((done, pairs))
            done += pairs[0].rows
            room -= sum(side.values.nbytes + side.starts.nbytes for side in pairs)
            if room < 0:
                held.clear()
        if self._pairs not in (None, done):
            raise self._changed()
        self._pairs, self._held = done, held

    def _changed(self) -> FormatError:
        return FormatError(self.names[0], None, "changed while it was read; run this again")

    def _blocks(self, first: int, pairs: Pairs) -> Blocks:
        source, target = (
            Block(side.values.tobytes(), name, first + 1)
            for side, name in zip(pairs, self.names, strict=True)
        )
        return source, target


def pair_hashes(blocks: Blocks) -> Hashes:
    """Return a number for each pair that only its copies share."""
    sides = [line_rows(block.data) for block in blocks]
    source, target = (hash_spans(data, starts[:-1], starts[1:]) for data, starts in sides)
    return source * np.uint64(3) + target


def _lines(text: Ragged, rows: Offsets) -> list:
    spans = map(slice, text.starts[rows].tolist(), text.starts[rows + 1].tolist())
    return list(map(text.values.__getitem__, spans))
