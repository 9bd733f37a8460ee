"""Checking the lines of a table of rules, which have been read as phrases that end in a label."""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Bytes, Hashes, Offsets
from iwsltmt.core.hashing import hash_bytes, mix
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.vocabulary import hash_words
from iwsltmt.formats.rules import GLUE_LABEL, GLUE_RULES, LABEL, MAX_NON_TERMINALS, NON_TERMINAL
from iwsltmt.formats.text import Block
from iwsltmt.formats.tokens import Tokens, is_bracketed

_SYMBOLS = LABEL, GLUE_LABEL, NON_TERMINAL, "<s>", "</s>"
_X, _S, _GAP, _OPENING, _CLOSING, _OTHER, _WORD = range(len(_SYMBOLS) + 2)
_NO_LABEL, _SYNTAX, _GAPS, _LINKS = range(1, 5)
_PROBLEMS = {
    _NO_LABEL: "expected a rule, whose sides end in [X]; decode a table of phrases without "
    "[search-algorithm] 3, or with an InversionGrammar",
    _SYNTAX: "{token!r} is not supported here; a rule has [X] and [X][X], or is one of the three "
    "in `glue-grammar`. Train with --hierarchical, without syntax",
    _GAPS: f"expected a source with at most {MAX_NON_TERMINALS} [X][X], and more than one alone",
    _LINKS: "expected links that pair each [X][X] of the source with one of the target",
}


class Entries(NamedTuple):
    """A block's entries. `lengths` are the numbers of source words, target words and links.

    A rule's labels are neither in its keys nor in its lengths.
    """

    source_keys: Hashes
    target_keys: Hashes
    scores: Array
    lengths: Array
    first_tokens: Offsets
    links: Bytes


def glue_keys() -> Hashes:
    """Return the keys of the glue rules' sides."""
    return np.array([_key(hash_words(side)) for side in GLUE_RULES], np.uint64)


def check_rules(block: Block, tokens: Tokens, entries: Entries) -> None:
    """Refuse any rule that the chart search cannot apply."""
    problem, token = _check(tokens, entries, hash_words(_SYMBOLS), glue_keys())
    if problem:
        message = _PROBLEMS[problem].format(token=tokens.text(token)[:40])
        raise block.error_at(tokens.begins[token], message)


@kernel
def _key(hashes: Hashes) -> np.uint64:
    key = np.uint64(0)
    for word in hashes:
        key = mix(key, word)
    return key


@inline
def _kind(tokens: Tokens, token: int, symbols: Hashes) -> int:
    begin, end = tokens.begins[token], tokens.ends[token]
    bracketed = is_bracketed(tokens.data, begin, end)
    if bracketed or tokens.data[begin] == ord("<"):
        word = hash_bytes(tokens.data, begin, end)
        for kind in range(len(symbols)):
            if symbols[kind] == word:
                return kind
    return _OTHER if bracketed else _WORD


@kernel
def _check(tokens: Tokens, entries: Entries, symbols: Hashes, glue: Hashes) -> tuple[int, int]:
    """Return a problem and its token, or zeros."""
    link = 0
    for entry in range(len(entries.lengths)):
        source, lengths, key = (
            entries.first_tokens[entry],
            entries.lengths[entry],
            entries.source_keys[entry],
        )
        target = source + lengths[0] + 2
        is_glue = key == glue[0] or key == glue[1] or key == glue[2]
        for label, wanted in ((target - 2, _X), (target + lengths[1], _S if is_glue else _X)):
            kind = _kind(tokens, label, symbols)
            if kind != wanted:
                return _NO_LABEL if kind == _WORD else _SYNTAX, label
        if is_glue and entries.target_keys[entry] != key:
            return _SYNTAX, target
        if not is_glue:
            links = entries.links[link : link + lengths[2]]
            problem, token = _check_gaps(tokens, symbols, (source, target), lengths, links)
            if problem:
                return problem, token
        link += lengths[2]
    return 0, 0


@inline
def _check_gaps(
    tokens: Tokens, symbols: Hashes, firsts: tuple[int, int], lengths: Array, links: Bytes
) -> tuple[int, int]:
    gaps = 0
    for side in range(2):
        found = 0
        for place in range(lengths[side]):
            kind = _kind(tokens, firsts[side] + place, symbols)
            if kind == _GAP:
                found += 1
                if not _has_one_partner(tokens, symbols, firsts, links, side, place):
                    return _LINKS, firsts[0]
            elif kind != _WORD:
                return _SYNTAX, firsts[side] + place
        gaps = max(gaps, found)
    if not lengths[0]:
        return _NO_LABEL, firsts[0]
    is_sound = gaps <= MAX_NON_TERMINALS and lengths[0] > (gaps == 1)
    return 0 if is_sound else _GAPS, firsts[0]


@inline
def _has_one_partner(
    tokens: Tokens, symbols: Hashes, firsts: tuple[int, int], links: Bytes, side: int, place: int
) -> bool:
    """Tell whether a non-terminal has just one link, and that to another."""
    count = 0
    for link in range(len(links)):
        if links[link, side] == place:
            partner = firsts[1 - side] + links[link, 1 - side]
            count += 1 if _kind(tokens, partner, symbols) == _GAP else 2
    return count == 1
