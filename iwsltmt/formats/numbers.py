"""Numbers and words to and from bytes, for the kernels that parse and print large files.

Each writer puts its text at `out[at]`, trusts that there is room, and returns the new end.
"""

import math

import numpy as np

from iwsltmt.core.arrays import Bytes, Ragged
from iwsltmt.core.intrinsics import load_uint64, store_uint64
from iwsltmt.core.jit import inline

#: No writer of a number needs more room than this.
MAX_NUMBER_BYTES = 24
CHUNK = 16

_LARGEST_POWER = 308
_POWERS = np.array([float(f"1e{power}") for power in range(_LARGEST_POWER + 1)])
_ZERO = ord("0")


@inline
def _scaled(value: float, power: int) -> float:
    """Return `value` times ten to the `power`."""
    if power < 0:
        return value / _POWERS[-power] if power >= -_LARGEST_POWER else 0.0
    if power > _LARGEST_POWER:
        return math.inf if value else 0.0
    return value * _POWERS[power]


@inline
def parse_natural(data: Bytes, begin: int, end: int) -> int:
    """Return `data[begin:end]` as a whole number of 1 to 18 digits, or -1 if it is not one."""
    if not 0 < end - begin <= 18:
        return -1
    value = 0
    for position in range(begin, end):
        digit = data[position] - _ZERO
        if not 0 <= digit <= 9:
            return -1
        value = 10 * value + digit
    return value


@inline
def _parse_sign(data: Bytes, begin: int, end: int) -> tuple[int, int]:
    """Return the sign as 1 or -1, and where the digits start."""
    if begin < end and data[begin] == ord("-"):
        return -1, begin + 1
    return 1, begin + (begin < end and data[begin] == ord("+"))


@inline
def parse_float(data: Bytes, begin: int, end: int) -> float:
    """Return `data[begin:end]` as a decimal number or `inf`, with any sign; otherwise NaN."""
    sign, position = _parse_sign(data, begin, end)
    if end - position == 3 and data[position] | 32 == ord("i"):
        spelt = data[position + 1] | 32 == ord("n") and data[position + 2] | 32 == ord("f")
        return sign * math.inf if spelt else math.nan
    mantissa = power = digits = after_point = 0
    while position < end:
        digit = data[position] - _ZERO
        if 0 <= digit <= 9:
            digits += 1
            if mantissa < 10**17:
                mantissa = 10 * mantissa + digit
                power -= after_point
            else:
                power += 1 - after_point
        elif data[position] == ord(".") and not after_point:
            after_point = 1
        else:
            break
        position += 1
    if position < end:
        exponent_sign, exponent_begin = _parse_sign(data, position + 1, end)
        exponent = parse_natural(data, exponent_begin, end)
        if data[position] | 32 != ord("e") or exponent < 0:
            return math.nan
        power += exponent_sign * exponent
    return sign * _scaled(float(mantissa), power) if digits else math.nan


@inline
def write_byte(out: Bytes, at: int, byte: int) -> int:
    out[at] = byte
    return at + 1


@inline
def copy_chunk(out: Bytes, at: int, data: Bytes, begin: int) -> None:
    """Copy CHUNK bytes in two moves."""
    store_uint64(out, at, load_uint64(data, begin))
    store_uint64(out, at + 8, load_uint64(data, begin + 8))


@inline
def write_word(out: Bytes, at: int, spellings: Ragged, word: int) -> int:
    """Write a word of `Vocabulary.spellings`, with the space that follows it.

    Copying whole chunks spares a mispredicted branch, but spoils the bytes after the word.
    """
    text, begin = spellings.values, spellings.starts[np.uint32(word)]
    length = spellings.starts[np.uint64(word + 1)] - begin
    if length + CHUNK <= min(len(text) - begin, len(out) - at):
        copy_chunk(out, at, text, begin)
        for offset in range(CHUNK, length, CHUNK):
            copy_chunk(out, at + offset, text, begin + offset)
    else:
        for offset in range(length):
            out[np.uint64(at + offset)] = text[np.uint64(begin + offset)]
    return at + length


@inline
def write_digits(out: Bytes, at: int, value: int, count: int) -> int:
    """Write the last `count` digits of a whole number, padded with zeros."""
    rest = np.uint64(value)
    for position in range(at + count - 1, at - 1, -1):
        out[np.uint64(position)] = np.uint64(_ZERO) + rest % np.uint64(10)
        rest //= np.uint64(10)
    return at + count


@inline
def write_natural(out: Bytes, at: int, value: int) -> int:
    """Write a whole number that is not negative."""
    count = 1
    while value >= _POWERS[count]:
        count += 1
    return write_digits(out, at, value, count)


@inline
def _write_decimal(out: Bytes, at: int, mantissa: int, digits: int, whole_digits: int) -> int:
    """Write `digits` digits with a point after `whole_digits` of them, less the trailing zeros."""
    end = write_digits(out, at + 1, mantissa, digits)
    for position in range(at, at + whole_digits):
        out[position] = out[position + 1]
    out[at + whole_digits] = ord(".")
    while out[end - 1] == _ZERO:
        end -= 1
    return end - (end == at + whole_digits + 1)


@inline
def write_float(out: Bytes, at: int, value: float, digits: int) -> int:
    """Write a finite number as C's `%.{digits}g` does, for up to 15 significant digits."""
    if value < 0:
        at = write_byte(out, at, ord("-"))
    value = abs(float(value))
    if value < 1e-290:
        return write_byte(out, at, _ZERO)
    binary_exponent = int(np.float64(value).view(np.int64) >> 52) - 1023
    exponent = (binary_exponent * 78913) >> 18  # Times log10(2): right, or one too small.
    mantissa = np.rint(_scaled(value, digits - 1 - exponent))
    if mantissa >= _POWERS[digits]:
        exponent += 1
        mantissa = np.rint(_scaled(value, digits - 1 - exponent))
    if -4 <= exponent < digits:
        return _write_decimal(
            out, at, int(mantissa), digits - min(exponent, 0), max(exponent, 0) + 1
        )
    at = write_byte(out, _write_decimal(out, at, int(mantissa), digits, 1), ord("e"))
    at = write_byte(out, at, ord("-") if exponent < 0 else ord("+"))
    return write_digits(out, at, abs(exponent), 2 if abs(exponent) < 100 else 3)
