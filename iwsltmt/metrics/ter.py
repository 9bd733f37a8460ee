"""Translation edit rate (Snover et al. 2006), with exactly sacrebleu's heuristics and ties.

Runs of words are shifted greedily for as long as that lowers the edit distance. The distance is
found in a band around the diagonal of a table with a row per output word.
"""

import math
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Integers, Offsets, Ragged, WordIds
from iwsltmt.core.jit import inline, kernel

_MAX_RUN = 10
_MAX_DISTANCE = 50
_MAX_TRIALS = 1000
_HALF_BAND = 25
_UNREACHABLE = 1 << 30


class _Table(NamedTuple):
    """`cells[i, j]` is the distance of `i` output words from `j` reference words.

    Only the columns `bands[i, 0]` up to `bands[i, 1]` of row `i` are ever touched.
    """

    cells: Integers
    bands: Offsets


class _Alignment(NamedTuple):
    """The errors before each word of either side, and the output words used by then."""

    output_errors: Offsets
    reference_errors: Offsets
    used: Offsets


@kernel
def edit_counts(outputs: Ragged, references: Ragged) -> Offsets:
    """Return `edit_count` for each pair of rows."""
    counts = np.empty(len(outputs.starts) - 1, np.int64)
    for row in range(len(counts)):
        counts[row] = edit_count(
            outputs.values[outputs.starts[row] : outputs.starts[row + 1]],
            references.values[references.starts[row] : references.starts[row + 1]],
        )
    return counts


@kernel
def edit_count(output: WordIds, reference: WordIds) -> int:
    """Return the shifts, insertions, deletions and substitutions that make the reference."""
    rows, columns = len(output) + 1, len(reference) + 1
    if rows == 1 or columns == 1:
        return rows + columns - 2
    bands = np.empty((rows, 2), np.int64)
    table = _Table(np.empty((rows, columns), np.int32), bands)
    trial = _Table(np.empty((rows, columns), np.int32), bands)
    alignment = _Alignment(
        np.empty(rows, np.int64), np.empty(columns, np.int64), np.empty(columns, np.int64)
    )
    words, shifted = np.empty(len(output), np.int32), np.empty(len(output), np.int32)
    _shift(output, 0, 0, 0, words)
    _start(table)
    shifts = trials = 0
    while True:
        distance = _fill(table, table, 0, words, reference)
        _align(table, words, reference, alignment)
        best, trials = _best_shift(table, trial, alignment, words, reference, shifted, trials)
        if trials >= _MAX_TRIALS or best[0] >= distance:
            return shifts + distance
        _shift(words, best[2], -best[1], best[3], shifted)
        words, shifted, shifts = shifted, words, shifts + 1


@inline
def _start(table: _Table) -> None:
    """Set the bands and the first row."""
    rows, columns = table.cells.shape
    slope = (columns - 1) / (rows - 1)
    half = math.ceil(slope / 2 + _HALF_BAND) if slope / 2 > _HALF_BAND else _HALF_BAND
    for row in range(rows):
        middle = math.floor(row * slope)
        table.bands[row, 0] = max(middle - half, 0)
        table.bands[row, 1] = min(middle + half, columns) if 0 < row < rows - 1 else columns
    for column in range(columns):
        table.cells[0, column] = column


@inline
def _cell(table: _Table, row: int, column: int) -> int:
    inside = table.bands[row, 0] <= column < table.bands[row, 1]
    return table.cells[row, np.uint64(column)] if inside else _UNREACHABLE


@inline
def _fill(known: _Table, table: _Table, first: int, words: WordIds, reference: WordIds) -> int:
    """Return the edit distance, taking the row of the `first` words from a `known` table."""
    for column in range(table.bands[first, 0], table.bands[first, 1]):
        table.cells[first, column] = known.cells[first, column]
    for row in range(first, len(words)):
        begin, end = table.bands[row + 1, 0], table.bands[row + 1, 1]
        diagonal, left = _cell(table, row, begin - 1), _UNREACHABLE
        for column in range(begin, end):
            above = _cell(table, row, column)
            left = min(diagonal + (words[row] != reference[column - 1]), above + 1, left + 1)
            table.cells[row + 1, np.uint64(column)], diagonal = left, above
    return table.cells[len(words), len(reference)]


@inline
def _align(table: _Table, words: WordIds, reference: WordIds, alignment: _Alignment) -> None:
    """Walk back through the table, preferring a pair of words, and then a spare output word.

    Errors are counted down from 0 at the end, since only their differences matter.
    """
    output_errors, reference_errors, used = alignment
    row, column = len(words), len(reference)
    output_errors[row] = reference_errors[column] = used[0] = 0
    while row or column:
        here, wrong = _cell(table, row, column), True
        down = across = row > 0 and column > 0
        if down:
            wrong = words[row - 1] != reference[column - 1]
        if not down or here != _cell(table, row - 1, column - 1) + wrong:
            down = row > 0 and here == _cell(table, row - 1, column) + 1
            across, wrong = not down, True
        if across:
            used[column], reference_errors[column - 1] = row, reference_errors[column] - wrong
        if down:
            output_errors[row - 1] = output_errors[row] - wrong
        row, column = row - down, column - across


@inline
def _best_shift(
    table: _Table, trial: _Table, alignment: _Alignment, words: WordIds, reference: WordIds,
    shifted: WordIds, trials: int,
) -> tuple[tuple[int, int, int, int], int]:  # fmt: skip
    """Return the least (distance, -length, begin, target) of a shift, and the trials so far.

    A run is tried at each place that is aligned with an equal run of the reference.
    """
    best, used = (_UNREACHABLE, 0, 0, 0), alignment.used
    for begin in range(len(words)):
        stop = min(begin + _MAX_DISTANCE + 1, len(reference))
        for match in range(max(begin - _MAX_DISTANCE, 0), stop):
            for length in range(1, min(_MAX_RUN, len(words) - begin, len(reference) - match) + 1):
                if words[begin + length - 1] != reference[match + length - 1]:
                    break
                if not _is_misplaced(alignment, begin, match, length):
                    continue
                for place in range(match, match + length + 1):
                    if place == match or used[place] != used[place - 1]:
                        _shift(words, begin, length, used[place], shifted)
                        distance = _fill(table, trial, min(begin, used[place]), shifted, reference)
                        found = distance, -length, begin, used[place]
                        best, trials = found if found < best else best, trials + 1
                if trials >= _MAX_TRIALS:
                    return best, trials
    return best, trials


@inline
def _is_misplaced(alignment: _Alignment, begin: int, match: int, length: int) -> bool:
    """Tell whether both runs have an error, and are not aligned with each other already."""
    output_errors, reference_errors, used = alignment
    return (
        output_errors[begin + length] > output_errors[begin]
        and reference_errors[match + length] > reference_errors[match]
        and not begin < used[match + 1] <= begin + length
    )


@inline
def _shift(words: WordIds, begin: int, length: int, target: int, shifted: WordIds) -> None:
    """Copy the words, with a run moved before the word `target`.

    A target in the run, or just past it, is instead the run's new position.
    """
    place = target - length if target > begin + length else min(target, len(words) - length)
    for position in range(len(words)):
        if place <= position < place + length:
            shifted[position] = words[begin + position - place]
        else:
            rest = position if position < place else position - length
            shifted[position] = words[rest if rest < begin else rest + length]
