"""Streaming the two sides of a corpus in step."""

from collections.abc import Iterator

import numpy as np

from iwsltmt.core.arrays import Ragged
from iwsltmt.core.errors import UserError
from iwsltmt.formats.text import TextSource, name_of, read_blocks, require_equal_lengths

#: The same lines of both sides. A row is the bytes of a line, with its end.
Pairs = tuple[Ragged, Ragged]


def read_in_step(source: TextSource, target: TextSource) -> Iterator[Pairs]:
    """Yield some pairs at a time. Sides of unequal length are refused at the end."""
    if name_of(source) == name_of(target) == "<stdin>":
        raise UserError("only one side can come from standard input; give a file for the other")
    readers, done = [_read_runs(source), _read_runs(target)], 0
    sides = [next(reader, None) for reader in readers]
    while sides[0] is not None and sides[1] is not None:
        count = min(sides[0].rows, sides[1].rows)
        yield sides[0].slice(0, count), sides[1].slice(0, count)
        done += count
        sides = [
            side.slice(count, side.rows) if side and side.rows > count else next(reader, None)
            for side, reader in zip(sides, readers, strict=True)
        ]
    first, second = (
        done + sum(lines.rows for lines in rest) + (side.rows if side else 0)
        for side, rest in zip(sides, readers, strict=True)
    )
    require_equal_lengths((name_of(source), first), (name_of(target), second))


def line_rows(text: bytes) -> Ragged:
    """Return whole lines as rows of bytes."""
    data = np.frombuffer(text, np.uint8)
    return Ragged(data, np.r_[0, np.flatnonzero(data == ord("\n")) + 1])


def _read_runs(source: TextSource) -> Iterator[Ragged]:
    return (line_rows(block.data) for block in read_blocks(source))
