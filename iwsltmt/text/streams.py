"""Going through a text block by block: to turn it into another, or to count what it holds.

Such work holds the interpreter's lock, so a large file is cut into shares, each with a process that
reads the whole file and passes over the blocks of the others.
"""

import itertools
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from iwsltmt.core.files import PathLike, atomic_output, is_stream
from iwsltmt.core.processes import process_map, take_turns
from iwsltmt.core.progress import progress
from iwsltmt.core.threads import thread_count
from iwsltmt.formats.text import Block, TextSource, read_blocks

#: Small enough for a block's words to stay in the processor's cache.
_BLOCK_BYTES = 1 << 16

#: Each process must learn the text's common words for itself, so it needs this much to pay.
_BYTES_PER_PROCESS = 1 << 21
#: Beyond this many, reading the file in each costs more than it saves.
_MAX_PROCESSES = 16

Counts = TypeVar("Counts")
Converter = Callable[[Block], bytes]


def convert_lines(convert: Converter, lines: TextSource) -> list[str]:
    """Return the converted lines."""
    blocks = read_blocks(lines, _BLOCK_BYTES)
    return [line for block in blocks for line in block._replace(data=convert(block)).lines()]


def convert_file(
    convert: Converter, source: TextSource, output: PathLike, task: str, threads: int | None
) -> int:
    """Write the converted lines, and count them. Those from a pipe are answered as they come.

    With several `threads`, a large file is converted in forked processes.
    """
    shares = _share_count(source, threads)

    def convert_share(share: int) -> Iterator[bytes]:
        blocks = read_blocks(source, _BLOCK_BYTES)
        return map(convert, itertools.islice(blocks, share, None, shares))

    is_awaited, total = is_stream(output), 0
    with atomic_output(output) as file, progress(task) as advance:
        for data in take_turns(convert_share, shares) if shares > 1 else convert_share(0):
            file.write(data)
            if is_awaited:
                file.flush()
            total += (lines := data.count(b"\n"))
            advance(lines)
    return total


def count_in_shares(
    count: Callable[[Iterator[Block]], Counts], source: TextSource, processes: int | None
) -> Iterator[Counts]:
    """Yield what `count` makes of each share of a text's blocks. Only a large file has several."""
    shares = _share_count(source, processes)

    def count_share(share: int) -> Counts:
        blocks = read_blocks(source) if share else _with_progress(read_blocks(source))
        return count(itertools.islice(blocks, share, None, shares))

    return process_map(count_share, range(shares), shares)


def _share_count(source: TextSource, processes: int | None) -> int:
    size = 0
    if isinstance(source, str | os.PathLike) and not is_stream(source) and Path(source).exists():
        size = Path(source).stat().st_size
    return min(thread_count(processes), 1 + size // _BYTES_PER_PROCESS, _MAX_PROCESSES)


def _with_progress(blocks: Iterator[Block]) -> Iterator[Block]:
    with progress("counting") as advance:
        for block in blocks:
            yield block
            advance(block.data.count(b"\n"))
