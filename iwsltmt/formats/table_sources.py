"""The source sides of a text table's lines, read without parsing the rest."""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Bytes, Hashes, Offsets, Ragged
from iwsltmt.core.hashing import Hash, hash_bytes, mix
from iwsltmt.core.jit import inline, kernel
from iwsltmt.formats.parallel import line_rows
from iwsltmt.formats.rules import MAX_NON_TERMINALS
from iwsltmt.formats.table import MAX_PHRASE_WORDS
from iwsltmt.formats.text import Block
from iwsltmt.formats.tokens import is_bracketed, is_separator

_MALFORMED = -1


class Sources(NamedTuple):
    """A block's lines, with each source's keys and length: 0 for a blank line.

    A phrase has one key, as in a `Table`. A rule has one for each run of words, and between two
    runs the `gapped_key` of the words on either side. The rest of its row of `keys` is 0.
    """

    lines: Ragged
    keys: Hashes
    lengths: Offsets


def read_sources(block: Block, rules: bool = False) -> Sources:
    """Find the source of each line of a phrase or reordering table, or of a table of `rules`."""
    lines = line_rows(block.data)
    keys = np.zeros((lines.rows, 2 * MAX_NON_TERMINALS + 1 if rules else 1), np.uint64)
    sources = Sources(lines, keys, np.empty(lines.rows, np.int64))
    if (line := _read_sources(sources, rules)) >= 0:
        found = f"and then `|||`, found {block.lines()[line][:60]!r}"
        raise block.error(
            line,
            f"expected words without factors, up to {MAX_NON_TERMINALS} non-terminals {found}"
            if rules
            else f"expected 1 to {MAX_PHRASE_WORDS} words without factors or non-terminals "
            f"{found}; a table of rules needs [search-algorithm] 3",
        )
    return sources


@inline
def gapped_key(before: Hash, after: Hash) -> Hash:
    """Return the key of two words, given by their hashes, that have others between them."""
    return mix(mix(np.uint64(1), before), after)


@kernel
def _read_sources(sources: Sources, rules: bool) -> int:
    """Fill in the keys and lengths. Return the first malformed line, or -1."""
    for line in range(len(sources.keys)):
        data, begin = sources.lines.values, sources.lines.starts[line]
        length = _read_source(data, begin, rules, sources.keys[line])
        if not 0 <= length <= MAX_PHRASE_WORDS:
            return line
        sources.lengths[line] = length
    return -1


@inline
def _read_source(data: Bytes, begin: int, rules: bool, keys: Hashes) -> int:
    """Fill in a line's keys, and return its length. `<s>` and `</s>` are in every sentence."""
    length, run, last, broken = 0, 0, np.uint64(0), False
    while data[begin] != ord("\n"):
        end, bars = begin, 0
        while not is_separator(data[np.uint64(end)]):
            bars += data[np.uint64(end)] == ord("|")
            end += 1
        if end == begin:
            begin += 1
            continue
        if bars == end - begin == 3 and length:
            return length
        is_label = is_bracketed(data, begin, end)
        is_word = not (is_label or (rules and _is_mark(data, begin, end)))
        if bars or (is_label and not rules) or (is_word and broken and run + 2 >= len(keys)):
            return _MALFORMED
        if is_word:
            word = hash_bytes(data, begin, end)
            if broken:
                keys[run + 1], run = gapped_key(last, word), run + 2
            keys[run], last = mix(keys[run], word), word
        length, begin, broken = length + 1, end, not is_word and keys[0] != 0
    return _MALFORMED if length else 0


@inline
def _is_mark(data: Bytes, begin: int, end: int) -> bool:
    """Tell whether a token is `<s>` or `</s>`."""
    opens = data[begin] == ord("<") and end - begin == 3 + (data[begin + 1] == ord("/"))
    return opens and data[end - 2] == ord("s") and data[end - 1] == ord(">")
