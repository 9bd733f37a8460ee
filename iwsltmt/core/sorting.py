"""Sorting rows of uint32 by their leading columns, in memory or beyond it.

The sort is stable: rows with equal keys keep the order in which they came. So a result never
depends on how much memory was allowed.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np

from iwsltmt.core.arrays import Offsets, offsets
from iwsltmt.core.files import scratch_file
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.radix import MAX_ROWS, Rows, sort_order, take_rows

_BLOCK_BYTES = 1 << 20
_SORTING_BYTES_PER_ROW = 16
_MIN_ROWS = 64  # The least that is held, or read from a run, at a time.
_GROWTH = 16


class RowSorter:
    """Sorts any number of rows in about `memory` bytes, with sorted runs on disk beyond that.

    Use it in a `with` block: `add` all the rows, then read `sorted_blocks` as often as needed.
    """

    def __init__(self, width: int, key_width: int, memory: int, scratch_folder: Path) -> None:
        self._width, self._key_width, self._folder = width, key_width, scratch_folder
        self._row_bytes = 4 * width
        fitting = memory // (self._row_bytes + _SORTING_BYTES_PER_ROW)
        self._capacity = min(max(fitting, _MIN_ROWS), MAX_ROWS)
        self._block_rows = max(_BLOCK_BYTES // self._row_bytes, _MIN_ROWS)
        self._file: BinaryIO | None = None
        self._run_lengths: list[int] = []
        self._order: Offsets | None = None
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return sum(self._run_lengths) + self._held

    def close(self) -> None:
        """Give up the rows, with their memory and disk space."""
        self._release()
        self._run_lengths = []
        if self._file:
            self._file.close()

    def add(self, rows: Rows) -> None:
        """Take a copy of `rows`."""
        self._order = None
        while len(rows):
            if self._held == self._capacity:
                self._spill()
            elif self._held == len(self._rows):
                self._grow()
            count = min(len(rows), len(self._rows) - self._held)
            self._rows[self._held : self._held + count] = rows[:count]
            self._held += count
            rows = rows[count:]

    def sorted_blocks(self) -> Iterator[Rows]:
        """Yield all rows in order, in blocks that are never empty and are the caller's to keep.

        Rows with equal keys may lie in several blocks.
        """
        if not self._file:
            yield from self._held_blocks()
            return
        if self._held:
            self._spill()
        self._release()
        yield from self._merged_blocks(self._file)

    def _release(self) -> None:
        self._rows = np.empty((0, self._width), np.uint32)
        self._held = 0
        self._order = None

    def _grow(self) -> None:
        """Lengthen the buffer in steps that end at its capacity, so that little is ever copied."""
        length = self._capacity
        while length // _GROWTH > max(self._held, self._block_rows):
            length //= _GROWTH
        longer = np.empty((length, self._width), np.uint32)
        longer[: self._held] = self._rows
        self._rows = longer

    def _held_blocks(self) -> Iterator[Rows]:
        if self._order is None:
            self._order = sort_order(self._rows[: self._held], self._key_width)
        for first in range(0, self._held, self._block_rows):
            yield take_rows(self._rows, self._order[first : first + self._block_rows])

    def _spill(self) -> None:
        self._file = self._file or scratch_file(self._folder)
        self._file.seek(sum(self._run_lengths) * self._row_bytes)
        self._file.writelines(block.data for block in self._held_blocks())
        self._file.flush()
        self._run_lengths.append(self._held)
        self._held, self._order = 0, None

    def _merged_blocks(self, file: BinaryIO) -> Iterator[Rows]:
        """Merge the runs, reading each through a window of its own."""
        runs, starts = len(self._run_lengths), offsets(self._run_lengths)
        window = min(max(self._capacity // runs, _MIN_ROWS), self._block_rows)
        windows = np.empty((runs * window, self._width), np.uint32)
        unread, heads, ends = starts[:-1].copy(), np.empty(runs, np.int64), np.empty(runs, np.int64)

        def refill(run: int) -> None:
            count = min(window, starts[run + 1] - unread[run])
            heads[run], ends[run] = run * window, run * window + count
            file.seek(unread[run] * self._row_bytes)
            file.readinto(windows[heads[run] : ends[run]])  # type: ignore[attr-defined]
            unread[run] += count

        for run in range(runs):
            refill(run)
        heap = sort_order(windows[heads], self._key_width)  # A sorted array is a heap.
        for first in range(0, starts[-1], self._block_rows):
            block = np.empty((min(self._block_rows, starts[-1] - first), self._width), np.uint32)
            filled = 0
            while filled < len(block):
                filled += _merge(windows, self._key_width, heads, ends, heap, block[filled:])
                run = heap[0]
                if heads[run] == ends[run] and unread[run] < starts[run + 1]:
                    refill(run)
                elif heads[run] == ends[run]:
                    heap[0] = heap[-1]
                    heap = heap[:-1]
            yield block


@kernel
def _merge(
    windows: Rows, key_width: int, heads: Offsets, ends: Offsets, heap: Offsets, out: Rows
) -> int:
    """Move the least rows to `out`, until it is full or a window is empty. Return their number.

    Run `r` has the rows `windows[heads[r]:ends[r]]`. `heap` orders the runs by their first rows,
    except for its top, which is the run that gave the last row.
    """
    for filled in range(len(out)):
        _sift_down(windows, key_width, heads, heap)
        run = heap[0]
        row = np.uint64(heads[run])
        for column in range(out.shape[1]):
            out[filled, column] = windows[row, column]
        heads[run] += 1
        if heads[run] == ends[run]:
            return filled + 1
    return len(out)


@inline
def _sift_down(windows: Rows, key_width: int, heads: Offsets, heap: Offsets) -> None:
    parent = 0
    while 2 * parent + 1 < len(heap):
        child = 2 * parent + 1
        if child + 1 < len(heap):
            child += _precedes(windows, key_width, heads[heap[child + 1]], heads[heap[child]])
        if not _precedes(windows, key_width, heads[heap[child]], heads[heap[parent]]):
            return
        heap[parent], heap[child] = heap[child], heap[parent]
        parent = child


@inline
def _precedes(rows: Rows, key_width: int, first: int, second: int) -> bool:
    """Compare two rows by key, and then by position."""
    for column in range(key_width):
        one, other = rows[np.uint64(first), column], rows[np.uint64(second), column]
        if one != other:
            return one < other
    return first < second
