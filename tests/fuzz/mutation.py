"""Random changes to a file's bytes, of the kinds that take a parser down its rare paths."""

import re
import struct

_PIECE = re.compile(rb"[-+.\w\x80-\xff]+|\|+|.", re.DOTALL)
_NUMBER = re.compile(rb"-?[0-9][-+.0-9e]*")
_DIGIT = re.compile(rb"[0-9]")
_WORD = re.compile(rb"(?<![^\s'])[^\s\d|=\\'-]+(?![^\s'])")
_NUMBERS = """0 1 2 3 7 -0 -1 0.5 -0.5 1.5 .5 5. 11 99 255 256 999 1000 1001 65536 2147483647
    2147483648 4294967296 999999999999999999 9223372036854775808 1e-320 1e-45 1e-30 700 -700 1e6
    -1e6 1e9 -1e9 1e15 -1e15 1e30 3e38 -3e38 1e308 1e999 -1e999 inf -inf nan 1e 0x10 1_0 1,5
    ٣ ²""".encode().split()
_NUMBERS += [b"", b"9" * 5000]
_ODDITIES = [*b"""| ||| < > " ' \\ ( ) [ ] = # & , : - * <s> </s> <unk> NULL [X] *EPS*""".split()]
_ODDITIES += [letter.encode() for letter in " \t\n\r\f\0\x1b\x1c\x85\xa0\u2028\ufeffİ語😀"]
_CELLS = [struct.pack("<I", value) for value in (0, 1, 2, 255, 2**31 - 1, 2**31, 2**32 - 1)]
_CELLS += [struct.pack("<f", value) for value in (-1, 1e6, -3e38, float("inf"), float("nan"))]


def mutate_text(data, random, words):
    """Return a text with a few changes. `words` belong to its format."""
    for _ in range(random.choice((1, 1, 1, 2, 2, 3, 6))):
        change = random.choices(*zip(*_TEXT_CHANGES.items(), strict=True))[0]
        data = change(data or b"\n", random, words)
    return data


def mutate_binary(data, random, _):
    """Return a binary file with a few changes. Most keep its length, or nothing else is tried."""
    for _ in range(random.choice((1, 1, 2, 4))):
        change = random.choices(*zip(*_BINARY_CHANGES.items(), strict=True))[0]
        data = change(data or b"\0", random, ())
    return data


def _stretch(data, random, longest):
    begin = random.randrange(len(data))
    return begin, min(begin + random.randint(1, longest), len(data))


def _change_number(data, random, _):
    numbers = list(_NUMBER.finditer(data, 0, 20_000))
    begin, end = random.choice(numbers).span() if numbers else (0, 0)
    return data[:begin] + random.choice(_NUMBERS) + data[end:]


def _change_piece(data, random, words):
    pieces = _PIECE.findall(data)
    at = random.randrange(len(pieces))
    new = random.choice(random.choice((pieces, words, words, _ODDITIES, [b""])))
    pieces[at : at + random.randint(0, 1)] = [random.choice((b"%b", b"%b", b" %b ")) % new]
    return b"".join(pieces)


def _change_like(data, random, words):
    """Put a number or a word in the place of another, which most often leaves the syntax sound."""
    pattern = random.choice((_NUMBER, _DIGIT, _WORD))
    if not (found := list(pattern.finditer(data, 0, 20_000))):
        return data
    begin, end = random.choice(found).span()
    others = words if pattern is _WORD and random.random() < 0.2 else [one[0] for one in found]
    return data[:begin] + random.choice(others) + data[end:]


def _change_lines(data, random, _):
    """Drop, copy or move some lines."""
    lines = data.splitlines(keepends=True)
    begin, end = _stretch(lines, random, random.choice((1, 1, 3, 30)))
    chosen, action = lines[begin:end], random.choice(("drop", "copy", "move"))
    if action != "copy":
        del lines[begin:end]
    if action != "drop":
        lines.insert(random.randint(0, len(lines)), b"".join(chosen))
    return b"".join(lines)


def _repeat(data, random, _):
    """Repeat some pieces, now and then often enough to show work that grows too fast."""
    pieces = _PIECE.findall(data)
    begin, end = _stretch(pieces, random, random.choice((1, 2, 20)))
    unit = b"".join(pieces[begin:end])
    times = random.choices((0, 2, 5, 40, 300, 30_000 // len(unit)), (20, 20, 10, 10, 3, 1))[0]
    return b"".join([*pieces[:begin], (unit * times)[:60_000], *pieces[end:]])


def _flip_bit(data, random, _):
    at = random.randrange(len(data))
    return data[:at] + bytes([data[at] ^ 1 << random.randrange(8)]) + data[at + 1 :]


def _change_cell(data, random, _):
    at = random.randrange(len(data)) & ~3
    return data[:at] + random.choice(_CELLS) + data[at + 4 :]


def _overwrite(data, random, _):
    begin, end = _stretch(data, random, 64)
    other = data[random.randrange(len(data)) & ~3 | begin & 3 :]
    return data[:begin] + random.choice((other, b"")).ljust(64, b"\0")[: end - begin] + data[end:]


def _cut(data, random, _):
    return data[: random.randrange(len(data))]


def _extend(data, random, _):
    return data + random.randbytes(random.randint(1, 8))


_TEXT_CHANGES = {
    _change_like: 14, _change_number: 8, _change_piece: 8, _change_lines: 6, _repeat: 4,
    _flip_bit: 1, _cut: 1,
}  # fmt: skip
_BINARY_CHANGES = {_flip_bit: 10, _change_cell: 10, _overwrite: 5, _cut: 1, _extend: 1}
