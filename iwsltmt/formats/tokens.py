"""Where the tokens of a block are. Bulk readers work on these spans, never on strings."""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Bytes, Doubles, Offsets
from iwsltmt.core.jit import inline, kernel
from iwsltmt.formats.numbers import parse_float
from iwsltmt.formats.text import Block


class Tokens(NamedTuple):
    """Token `t` is `data[begins[t]:ends[t]]`; line `l` has tokens `starts[l]:starts[l + 1]`."""

    data: Bytes
    begins: Offsets
    ends: Offsets
    starts: Offsets

    def text(self, token: int) -> str:
        return self.data[self.begins[token] : self.ends[token]].tobytes().decode()


def find_tokens(block: Block) -> Tokens:
    """Split a block by the token rule of `formats.text`."""
    data = np.frombuffer(block.data, np.uint8)
    edges = np.empty(len(data) + 1, np.int64)
    starts = np.empty(block.data.count(b"\n") + 1, np.int64)
    count = _find_edges(data, edges, starts)
    return Tokens(data, edges[0:count:2].copy(), edges[1:count:2].copy(), starts)


@inline
def is_separator(byte: int) -> bool:
    return (byte == 32) | ((byte >= 9) & (byte <= 13))


@inline
def is_bars(tokens: Tokens, token: int) -> bool:
    """Tell whether a token is `|||`, which parts the fields of tables and n-best lists."""
    data, begin = tokens.data, tokens.begins[np.uint64(token)]
    if data[np.uint64(begin)] != ord("|") or tokens.ends[token] - begin != 3:
        return False
    return data[begin + 1] == ord("|") and data[begin + 2] == ord("|")


@inline
def next_bars(tokens: Tokens, token: int, stop: int) -> int:
    """Return the first `|||` from `token` on, or `stop` if there is none before it."""
    for other in range(token, stop):
        if is_bars(tokens, other):
            return other
    return stop


@inline
def is_bracketed(data: Bytes, begin: int, end: int) -> bool:
    """Tell whether the token `data[begin:end]` looks like a rule's label or non-terminal."""
    return data[begin] == ord("[") and data[end - 1] == ord("]")


@inline
def token_value(tokens: Tokens, token: int) -> float:
    """Return a token as a number, or NaN if it is none."""
    return parse_float(tokens.data, tokens.begins[token], tokens.ends[token])


@kernel
def token_values(tokens: Tokens, chosen: Offsets) -> Doubles:
    """Return the `token_value` of each chosen token."""
    values = np.empty(len(chosen))
    for index, token in enumerate(chosen):
        values[index] = token_value(tokens, token)
    return values


@kernel
def _find_edges(data: Bytes, edges: Offsets, starts: Offsets) -> int:
    """List where tokens begin and end, in turn, and return how many such edges there are.

    Every byte writes an edge and only some keep it, which spares a mispredicted branch a token.
    """
    count = line = np.uint64(0)
    was_separator = True
    starts[0] = 0
    for position in range(len(data)):
        byte = data[np.uint64(position)]
        separator = is_separator(byte)
        edges[count] = position
        count += np.uint64(separator != was_separator)
        was_separator = separator
        if byte == 10:
            line += np.uint64(1)
            starts[line] = count >> np.uint64(1)
    return np.int64(count)  # type: ignore[return-value]
