"""Lines of UTF-8 text. Every reader of a text format starts here.

Only LF ends a line. A byte-order mark, CRLF and a missing last newline change nothing. Tokens are
separated by ASCII white space alone, so a no-break space is part of a word.
"""

import codecs
import itertools
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike, atomic_output, is_stream, open_input

#: A path (`-` is standard input), or lines in memory. A string is always a path.
TextSource = PathLike | Iterable[str]

SEPARATORS = " \t\n\v\f\r"
MAX_LINE_BYTES = 1 << 26
BLOCK_BYTES = 1 << 20

_TOKEN = re.compile(f"[^{SEPARATORS}]+")
#: Two lines that each end in CR.
_CR_ALONE = re.compile(rb"\r[^\r]++\r")
_ARCHIVE = re.compile(rb'iwsltmt ([a-z-]+) [0-9]+\n\{"settings"')
_LINES_PER_BLOCK = 4096


class Block(NamedTuple):
    """Whole lines of valid UTF-8, each ending in LF, and where they came from."""

    data: bytes
    name: str
    first_line: int

    def lines(self) -> list[str]:
        return self.data.decode().split("\n")[:-1]

    def with_lines(self, lines: Iterable[str]) -> "Block":
        return self._replace(data=join_lines(lines))

    def after(self, offset: int) -> "Block":
        """Return the lines from the one that starts at `data[offset]`."""
        line = self.first_line + self.data.count(b"\n", 0, offset)
        return Block(self.data[offset:], self.name, line)

    def error(self, line: int, problem: str) -> FormatError:
        """Return the error for a line, counted from 0 within this block."""
        return FormatError(self.name, self.first_line + int(line), problem)

    def error_at(self, offset: int, problem: str) -> FormatError:
        """Return the error for the line that holds `data[offset]`."""
        return self.error(self.data.count(b"\n", 0, offset), problem)


def join_lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def block_of(lines: Iterable[str]) -> Block:
    """Return lines that the program itself made, and that need no check."""
    return Block(join_lines(lines), "<text>", 1)


def split_tokens(line: str) -> list[str]:
    """Split a line by the token rule. `formats.tokens` does the same in bulk."""
    return _TOKEN.findall(line)


def composed(text: str) -> str:
    """Return text with each accent joined to its letter (NFC), however it was saved."""
    return unicodedata.normalize("NFC", text)


def name_of(source: TextSource) -> str:
    """Return what messages call a source."""
    if not isinstance(source, str | os.PathLike):
        return "<text>"
    return "<stdin>" if os.fspath(source) == "-" else os.fspath(source)


def read_blocks(source: TextSource, size: int = BLOCK_BYTES) -> Iterator[Block]:
    """Yield a source in blocks of about `size` bytes. A pipe's lines are yielded as they come."""
    name, line = name_of(source), 1
    if isinstance(source, str) and source != "-" and not os.path.lexists(source):
        raise FormatError(name[:200], None, "no such file; give text in memory as a list of lines")
    if isinstance(source, str | os.PathLike):
        pieces = _whole_lines(read_chunks(source, size))
    else:
        pieces = _encode_lines(source)
    for data in pieces:
        yield _checked(Block(data, name, line))
        line += data.count(b"\n")


def read_lines(source: TextSource) -> Iterator[str]:
    """Yield a source's lines, without their ends."""
    for block in read_blocks(source):
        yield from block.lines()


def write_lines(path: PathLike, lines: Iterable[str]) -> None:
    """Write lines to a file that appears only when it is complete."""
    with atomic_output(path) as file:
        file.writelines(f"{line}\n".encode() for line in lines)


def require_equal_lengths(*files: tuple[str, int]) -> None:
    """Refuse parallel files, given as (name, number of lines), unless all are equally long."""
    (first, expected), *others = files
    for name, lines in others:
        if lines != expected:
            raise FormatError(
                name,
                None,
                f"has {lines} lines but {first} has {expected}; "
                "parallel files need one line each for every sentence",
            )


def read_chunks(path: PathLike, size: int) -> Iterator[bytes]:
    """Yield any file's uncompressed bytes, at most `size` at a time."""
    try:
        with open_input(path) as file:
            read = file.read1 if is_stream(path) else file.read  # type: ignore[attr-defined]
            while chunk := read(size):
                yield chunk
    except Exception as error:  # Each decompressor has an exception of its own.
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        problem = f"the compressed file is damaged or cut short ({error}); make it again"
        raise FormatError(name_of(path), None, problem) from error


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Cut chunks at line ends. An overlong line is passed on unfinished, to be refused."""
    pending: list[bytes] = []
    pending_bytes = 0
    for chunk in chunks:
        cut = chunk.rfind(b"\n") + 1
        if cut:
            yield b"".join([*pending, chunk[:cut]])
            pending, pending_bytes = [], 0
        pending.append(chunk[cut:])
        pending_bytes += len(chunk) - cut
        if pending_bytes > MAX_LINE_BYTES:
            break
    if (rest := b"".join(pending)).removeprefix(codecs.BOM_UTF8):
        yield rest


def _encode_lines(lines: Iterable[str]) -> Iterator[bytes]:
    numbered = enumerate(lines, start=1)
    while batch := list(itertools.islice(numbered, _LINES_PER_BLOCK)):
        for number, line in batch:
            if "\n" in line[:-1]:
                raise FormatError("<text>", number, "expected one line, found a line break in it")
        text = "".join(line if line.endswith("\n") else f"{line}\n" for _, line in batch)
        yield text.encode(errors="surrogatepass")


def _checked(block: Block) -> Block:
    """Refuse what is not lines of UTF-8, and remove the marks and line ends that mean nothing."""
    data = block.data
    if data.startswith(b"mmap lm http"):
        raise block.error(0, "expected text, found a binary language model")
    if archive := _ARCHIVE.match(data):
        raise block.error(0, f"expected text, found a binary model ({archive[1].decode()})")
    if (nul := data.find(b"\0")) >= 0:
        problem = "expected UTF-8 text, found a NUL byte; if the file is UTF-16, save it as UTF-8"
        raise block.error_at(nul, problem)
    for number, line in enumerate(data.split(b"\n") if len(data) > MAX_LINE_BYTES else ()):
        if len(line) > MAX_LINE_BYTES:
            raise block.error(number, f"the line is longer than {MAX_LINE_BYTES} bytes; split it")
    if not data.endswith(b"\n"):
        if block.first_line == 1 and _CR_ALONE.search(data):
            raise block.error(0, "lines end in CR alone; convert them with: tr '\\r' '\\n'")
        data += b"\n"
    if (bad := _first_invalid_byte(data)) >= 0:
        problem = f"expected UTF-8 text, found byte 0x{data[bad]:02X}; save it as UTF-8"
        raise block.error_at(bad, problem)
    if codecs.BOM_UTF8[:1] in data:  # Joining files leaves marks at the start of later lines too.
        data = data.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    return block._replace(data=data)


def _first_invalid_byte(data: bytes) -> int:
    """Return where `data` stops being UTF-8, or -1. Decoding it in one piece fragments the heap."""
    view, position = memoryview(data), 0
    try:
        while position < len(data):
            position += codecs.utf_8_decode(view[position : position + 8192], "strict", False)[1]
    except UnicodeDecodeError as error:
        return position + error.start
    return -1
