"""Reading ARPA language models, as lmplz, SRILM and IRSTLM write them.

After `\\data\\` come the counts, `ngram 1=907`. Each order then has a title, `\\1-grams:`, and one
line per n-gram: its log10 probability, its words, and its log10 backoff unless that is 0.
"""

import logging
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Bytes, Floats, Offsets, WordIds
from iwsltmt.core.casts import int64
from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike, is_stream
from iwsltmt.core.intrinsics import load_uint64, trailing_zeros
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.vocabulary import UNKNOWN, Vocabulary, hash_spans, hash_words
from iwsltmt.formats.archive import damaged
from iwsltmt.formats.numbers import parse_float
from iwsltmt.formats.text import Block, name_of, read_blocks

#: What stands for the logarithm of 0, by SRILM's custom.
LOG_ZERO = -99.0
#: A logarithm below minus this is taken for that of 0. Sums of larger ones could overflow.
MAX_LOGARITHM = 1e6
#: The most n-grams of one order that a header may promise.
MAX_NGRAMS = 10**10

_MAX_NGRAMS_PER_BYTE = 16  # Far more than any compression achieves.
_MAX_PREAMBLE_LINES = 1000
_MAX_ROUNDING_ERROR = 0.1  # IRSTLM writes some log probabilities that are slightly above 0.
_LINE = re.compile(rb"\s*(\S[^\n]*)\n")
_COUNT = re.compile(r"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})", re.ASCII)

_logger = logging.getLogger(__name__)


class Ngrams(NamedTuple):
    """N-grams of one order. Each row of `words` holds one in reading order."""

    words: WordIds
    probabilities: Floats
    backoffs: Floats


class ArpaReader:
    """Reads a model's counts at once, and its n-grams as `blocks` is consumed.

    `vocabulary` fills as the unigrams are read. `<unk>`, also spelt `<UNK>`, is always word 0.
    """

    def __init__(self, path: PathLike) -> None:
        self.name = name_of(path)
        self.vocabulary = Vocabulary(["<unk>"])
        self.counts: list[int] = []
        self._unread = read_blocks(path)
        self._block, self._at = Block(b"", self.name, 1), 0
        self._has_warned = False
        self._skip_preamble()
        while match := _COUNT.fullmatch(self._next_line() or ""):
            if int(match[1]) != len(self.counts) + 1:
                break
            if int(match[2]) > MAX_NGRAMS:
                raise self._unexpected(f"at most {MAX_NGRAMS} n-grams of an order")
            self.counts.append(int(match[2]))
        if not self.counts or match:
            raise self._unexpected(f"ngram {len(self.counts) + 1}=COUNT")
        if (
            not is_stream(path)
            and sum(self.counts) > _MAX_NGRAMS_PER_BYTE * Path(path).stat().st_size
        ):
            raise damaged(path, f"too small for the {sum(self.counts)} n-grams of its header")

    def blocks(self) -> Iterator[Ngrams]:
        """Yield all n-grams, order by order, and never more of an order than its count."""
        for order, count in enumerate(self.counts, start=1):
            if self._line != f"\\{order}-grams:":
                raise self._unexpected(f"\\{order}-grams:")
            found = 0
            for ngrams in self._section(order):
                found += len(ngrams.words)
                if found <= count:
                    yield ngrams
            if self._next_line() is None:
                raise self._unexpected("\\end\\")
            if found != count:
                raise self._error(
                    f"the header promises {count} {order}-grams, but {found} come before this "
                    "line; correct the header or make the model again"
                )
        if self._line != "\\end\\":
            raise self._unexpected("\\end\\")
        if self._next_line() is not None:
            raise self._unexpected("nothing after \\end\\")

    def _skip_preamble(self) -> None:
        for _ in range(_MAX_PREAMBLE_LINES):
            if self._next_line() == "\\data\\":
                return
            if (self._line or "").startswith(("iARPA", "qARPA")):
                raise self._error(
                    f"expected an ARPA model, found IRSTLM's {self._line!s:.5} format; "
                    "convert it with: compile-lm --text=yes MODEL OUT.arpa"
                )
        problem = "expected a language model, found no \\data\\ line; make one with train-lm"
        raise FormatError(self.name, None, problem)

    def _next_block(self) -> bool:
        block = next(self._unread, None)
        if block is not None:
            self._block, self._at = block, 0
        return block is not None

    def _next_line(self) -> str | None:
        """Move past the next line that is not blank, and return it. None marks the file's end."""
        self._line: str | None = None
        while not (match := _LINE.match(self._block.data, self._at)):
            if not self._next_block():
                return None
        self._line, self._at = match[1].rstrip().decode(), match.end()
        return self._line

    def _error(self, problem: str) -> FormatError:
        """Return the error for the line that was read last."""
        return self._block.error_at(max(self._at - 1, 0), problem)

    def _unexpected(self, expected: str) -> FormatError:
        if self._line is None:
            return self._error(
                f"the file ends before {expected}; it is cut short, so make it again"
            )
        return self._error(f"expected {expected} in an ARPA model, found '{self._line[:60]}'")

    def _section(self, order: int) -> Iterator[Ngrams]:
        """Yield the n-grams up to the next line that starts with a backslash."""
        while self._at < len(self._block.data) or self._next_block():
            data = np.frombuffer(self._block.data, np.uint8)
            room = (len(data) - self._at) // (2 * order + 2) + 1
            spans, weights = np.empty((2, room * order), np.int64), np.empty((2, room), np.float32)
            count, self._at = _parse_entries(data, self._at, order, *spans, *weights)
            begins, ends = spans[:, : count * order]
            probabilities, backoffs = weights[:, :count]
            if count:
                self._check_weights(order, probabilities, backoffs, begins[::order])
                words = self._word_ids(order, data, begins, ends)
                yield Ngrams(words.reshape(count, order), probabilities, backoffs)
            if self._at < len(data):
                if data[self._at] == ord("\\"):
                    return
                self._next_line()
                raise self._unexpected(f"a log probability, a {order}-gram and perhaps a backoff")

    def _check_weights(
        self, order: int, probabilities: Floats, backoffs: Floats, positions: Offsets
    ) -> None:
        if order == len(self.counts) and backoffs.any():
            problem = f"expected no backoff in the highest order, which the header gives as {order}"
            raise self._block.error_at(positions[np.flatnonzero(backoffs)[0]], problem)
        highest = probabilities.argmax()
        if probabilities[highest] > 0:
            problem = f"expected a log probability of at most 0, found {probabilities[highest]:g}"
            error = self._block.error_at(positions[highest], problem)
            if probabilities[highest] > _MAX_ROUNDING_ERROR:
                raise error
            if not self._has_warned:
                _logger.warning("%s; such values are read as 0", error)
            self._has_warned = True
            np.minimum(probabilities, 0, out=probabilities)

    def _word_ids(self, order: int, data: Bytes, begins: Offsets, ends: Offsets) -> WordIds:
        hashes = hash_spans(data, begins, ends)
        is_unknown = hashes == hash_words(["<UNK>"])[0]
        if order == 1:
            self.vocabulary.add_spans(data, begins[~is_unknown], ends[~is_unknown])
        words = self.vocabulary.find_hashes(hashes)
        words[is_unknown] = 0
        if words[absent := words.argmin()] == UNKNOWN:
            word = data[begins[absent] : ends[absent]].tobytes().decode()
            problem = f"the word {word!r} is not among the 1-grams, which must list every word"
            raise self._block.error_at(begins[absent], problem)
        return words


@inline
def _is_blank(byte: int) -> bool:
    """Tell whether a byte separates fields. A form feed does not, since lmplz keeps it in words."""
    return (byte == ord(" ")) | (byte == ord("\t"))


@inline
def _field(data: Bytes, at: int) -> tuple[int, int]:
    """Return where the next field of a line begins and ends. It is empty at the line's end."""
    while _is_blank(data[np.uint64(at)]):
        at += 1
    end = at
    while end + 8 <= len(data):  # Skip to the first byte that is a space or less, eight at a time.
        eight = load_uint64(data, end)
        low = (eight - np.uint64(0x2121212121212121)) & ~eight & np.uint64(0x8080808080808080)
        if low:
            end += int64(trailing_zeros(low)) >> 3
            break
        end += 8
    while not (_is_blank(data[np.uint64(end)]) | (data[np.uint64(end)] == ord("\n"))):
        end += 1
    return at, end


@inline
def _parse_usual(data: Bytes, begin: int, end: int) -> float:
    """Return a number like -1.2345678, with up to eight places, all read at once. Else NaN."""
    places = end - begin - 3
    if not (1 <= places <= 8 and begin + 11 <= len(data)):
        return math.nan
    head = load_uint64(data, begin) ^ np.uint64(0x2E302D)  # This leaves the digit of `-0.`.
    whole = head >> np.uint64(8) & np.uint64(0xFF)
    digits = load_uint64(data, begin + 3) ^ np.uint64(0x3030303030303030)
    digits &= ~np.uint64(0) >> np.uint64(64 - 8 * places)
    others = (digits | digits + np.uint64(0x0606060606060606)) & np.uint64(0xF0F0F0F0F0F0F0F0)
    if others | head & np.uint64(0xFF00FF) or whole > 9:
        return math.nan
    digits = digits * np.uint64(10 << 8 | 1) >> np.uint64(8) & np.uint64(0x00FF00FF00FF00FF)
    digits = digits * np.uint64(100 << 16 | 1) >> np.uint64(16) & np.uint64(0x0000FFFF0000FFFF)
    digits = digits * np.uint64(10_000 << 32 | 1) >> np.uint64(32)
    return -(int64(whole) * 10**8 + int64(digits)) / 1e8


@inline
def _parse_logarithm(data: Bytes, begin: int, end: int) -> float:
    """Return a number within ±MAX_LOGARITHM, or NaN."""
    value = _parse_usual(data, begin, end)
    if math.isnan(value):
        value = parse_float(data, begin, end)
    if value < -MAX_LOGARITHM:
        return LOG_ZERO
    return value if value <= MAX_LOGARITHM else math.nan


@kernel
def _parse_entries(
    data: Bytes, at: int, order: int,
    begins: Offsets, ends: Offsets, probabilities: Floats, backoffs: Floats,
) -> tuple[int, int]:  # fmt: skip
    """Parse lines from `data[at]` until one is no n-gram. Return their number, and its start."""
    count = 0
    while at < len(data):
        at, end = _field(data, at)
        if at < end:
            probabilities[count] = _parse_logarithm(data, at, end)
            begin = at
            for index in range(count * order, (count + 1) * order):
                begin, end = _field(data, end)
                begins[np.uint64(index)], ends[np.uint64(index)] = begin, end
            has_words = begin < end
            begin, end = _field(data, end)
            backoffs[count] = _parse_logarithm(data, begin, end) if begin < end else 0.0
            begin, end = _field(data, end)
            if not has_words or begin < end or math.isnan(probabilities[count] + backoffs[count]):
                break
            count += 1
        at = end + 1
    return count, at
