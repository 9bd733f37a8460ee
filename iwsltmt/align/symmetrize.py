"""Joining the links of two directions, exactly as Moses's symal does (Koehn et al. 2003)."""

import numpy as np

from iwsltmt.align.bitext import MAX_WORDS
from iwsltmt.align.choices import HEURISTICS
from iwsltmt.core.arrays import Array, Bytes, Flags, Offsets, Ragged
from iwsltmt.core.errors import FormatError, require_choice
from iwsltmt.core.files import PathLike, atomic_output
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.progress import progress
from iwsltmt.core.threads import ordered_map
from iwsltmt.formats.links import format_links, read_links
from iwsltmt.formats.text import TextSource, name_of, require_equal_lengths

# A link is packed into a key: its line, then two positions of _BITS bits each.
_BITS = (MAX_WORDS + 1).bit_length()
_SIDE = 1 << _BITS
_FORWARD, _REVERSE, _BOTH = 1, 2, 3
_NEIGHBOURS = np.array([-_SIDE, -1, _SIDE, 1, -_SIDE - 1, -_SIDE + 1, _SIDE - 1, _SIDE + 1])
_LINES_PER_TASK = 4096


def symmetrize_files(
    forward: TextSource,
    reverse: TextSource,
    output: PathLike,
    heuristic: str = "grow-diag-final-and",
    threads: int | None = None,
) -> None:
    """Join two files of links. Both give the source position first, as fast_align writes them."""
    require_choice("symmetrisation of link files", heuristic, HEURISTICS)
    with atomic_output(output) as file:
        first, second = _read(forward), _read(reverse)
        require_equal_lengths((name_of(forward), first.rows), (name_of(reverse), second.rows))

        def join(line: int) -> bytes:
            lines = line, line + _LINES_PER_TASK
            return format_links(symmetrize(first.slice(*lines), second.slice(*lines), heuristic))

        with progress("symmetrising", first.rows) as done:
            for text in ordered_map(join, range(0, first.rows, _LINES_PER_TASK), threads):
                file.write(text)
                done(text.count(b"\n"))


def _read(source: TextSource) -> Ragged:
    links = read_links(source)
    if len(beyond := np.flatnonzero(links.values.max(axis=1) >= MAX_WORDS)):
        problem = f"expected positions below {MAX_WORDS}; drop long pairs with `iwsltmt clean`"
        raise FormatError(name_of(source), links.row_of(beyond[0]) + 1, problem)
    return links


def symmetrize(forward: Ragged, reverse: Ragged, heuristic: str) -> Ragged:
    """Return the joined links of each pair, in symal's order. Positions are below MAX_WORDS."""
    tagged = np.sort(np.concatenate([_keys(forward) * 4 + _FORWARD, _keys(reverse) * 4 + _REVERSE]))
    firsts = np.flatnonzero(np.diff(tagged >> 2, prepend=-1))
    keys, votes = tagged[firsts] >> 2, np.bitwise_or.reduceat(tagged & 3, firsts).astype(np.uint8)
    if heuristic.startswith("grow"):
        steps = heuristic.split("-")
        _grow(
            keys, _line_starts(keys, forward.rows), votes,
            _NEIGHBOURS if "diag" in steps else _NEIGHBOURS[:4], "final" in steps, "and" in steps,
            np.zeros((2, _SIDE), np.bool_),
        )  # fmt: skip
        return _links(keys[votes == _BOTH], forward.rows)
    if heuristic == "tgttosrc":
        return _links(keys[votes != _REVERSE], forward.rows)
    kept = {"intersect": votes == _BOTH, "srctotgt": votes != _FORWARD, "union": votes > 0}
    keys, votes = keys[kept[heuristic]], votes[kept[heuristic]]
    # The reverse direction's links come first, in source order.
    rank = np.where(votes == _FORWARD, _SIDE - 1, keys % _SIDE)
    return _links(keys[np.argsort((keys >> 2 * _BITS) * _SIDE + rank, kind="stable")], forward.rows)


def _keys(links: Ragged) -> Offsets:
    """Positions count from 1 in a key, so that every link has eight neighbours in its line."""
    lines = np.repeat(np.arange(links.rows), links.lengths())
    return (lines * _SIDE + links.values[:, 1] + 1) * _SIDE + links.values[:, 0] + 1


def _line_starts(keys: Offsets, lines: int) -> Offsets:
    return np.searchsorted(keys >> 2 * _BITS, np.arange(lines + 1))


def _links(keys: Offsets, lines: int) -> Ragged:
    positions = np.stack([keys, keys >> _BITS], axis=1) % _SIDE - 1
    return Ragged(positions.astype(np.int32), _line_starts(keys, lines))


@inline
def _free_words(key: int, linked: Flags) -> int:
    """Return how many of a link's two words have no accepted link."""
    return 2 - linked[0, key & (_SIDE - 1)] - linked[1, (key >> _BITS) & (_SIDE - 1)]


@inline
def _mark(key: int, linked: Flags, state: bool) -> None:
    linked[0, key & (_SIDE - 1)] = linked[1, (key >> _BITS) & (_SIDE - 1)] = state


@inline
def _find_near(keys: Offsets, link: int, key: int) -> int:
    """Walk from `link` to the link with `key`. Return -1 if there is none."""
    while link > 0 and keys[link] > key:
        link -= 1
    while link < len(keys) - 1 and keys[link] < key:
        link += 1
    return link if keys[link] == key else -1


@inline
def _sweep(keys: Offsets, votes: Bytes, neighbours: Array, linked: Flags) -> bool:
    """Accept the neighbours of accepted links that link a new word. Tell whether there were any."""
    grew = False
    for link in range(len(keys)):
        if votes[link] == _BOTH:
            for step in range(len(neighbours)):
                key = keys[link] + neighbours[step]
                found = _find_near(keys, link, key) if _free_words(key, linked) else -1
                if found >= 0:
                    votes[found], grew = _BOTH, True
                    _mark(key, linked, True)
    return grew


@inline
def _add_remaining(keys: Offsets, votes: Bytes, free_words: int, linked: Flags) -> None:
    for direction in (_FORWARD, _REVERSE):
        for link in range(len(keys)):
            if votes[link] == direction and _free_words(keys[link], linked) >= free_words:
                votes[link] = _BOTH
                _mark(keys[link], linked, True)


@kernel
def _grow(
    all_keys: Offsets, starts: Offsets, all_votes: Bytes,
    neighbours: Array, final: bool, both_free: bool, linked: Flags,
) -> None:  # fmt: skip
    """Set the votes of accepted links to _BOTH. Keys are sorted: by line, target and source."""
    for line in range(len(starts) - 1):
        keys = all_keys[starts[line] : starts[line + 1]]
        votes = all_votes[starts[line] : starts[line + 1]]
        for link in range(len(keys)):
            if votes[link] == _BOTH:
                _mark(keys[link], linked, True)
        while _sweep(keys, votes, neighbours, linked):
            pass
        if final:
            _add_remaining(keys, votes, 1 + both_free, linked)
        for link in range(len(keys)):
            _mark(keys[link], linked, False)
