"""The paths through lattices that are worth translating, and the distances between nodes.

A phrase takes in the empty arcs within and after it, and at a lattice's start those before it too,
so the search never sees one (Dyer, Muresan and Resnik 2008; Bertoldi, Zens and Federico 2007).
"""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Floats, Hashes, Integers, Offsets, Ragged
from iwsltmt.core.hashing import Hash, find_slot, mix, table_size
from iwsltmt.core.jit import inline, kernel
from iwsltmt.formats.lattices import EMPTY, Lattices
from iwsltmt.search.forest import NONE
from iwsltmt.search.lookup import holds
from iwsltmt.search.options import SPAN

#: The most paths that a batch may have.
MAX_PATHS = 4_000_000
#: The most nodes under all the paths that may follow one hypothesis, which its memory grows with.
MAX_SPANNED = 250_000
#: The distance to a node that cannot be reached.
FAR = 1 << 30

#: The best way from the node in hand to `node` that spells the phrase `key`: `arc` after the step
#: `before`. `next` is another step to the same node.
_STEP = np.dtype(
    [
        ("key", "u8"), ("score", "f8"), ("node", "i4"), ("length", "i4"), ("before", "i4"),
        ("arc", "i4"), ("next", "i4"), ("slot", "i4"), ("is_phrase", "?"), ("is_prefix", "?"),
    ],
    align=True,
)  # fmt: skip


class SourcePaths(NamedTuple):
    """Path `p` has the nodes of `spans[p]`, a phrase key, words, and summed input features."""

    spans: Array
    keys: Hashes
    words: Ragged
    features: Floats


class Lexicon(NamedTuple):
    """Each table's ascending phrase keys and prefix keys, and the hash of each word."""

    phrases: tuple[Hashes, ...]
    prefixes: tuple[Hashes, ...]
    hashes: Hashes
    longest: int


class _Walk(NamedTuple):
    """The steps from one node, listed by their node from `first`, and hashed in `keys`."""

    steps: Array
    first: Integers
    keys: Hashes
    holders: Integers


def list_paths(
    lattices: Lattices, features: Doubles, weights: Doubles, lexicon: Lexicon
) -> SourcePaths | None:
    """Return the paths that spell a table's phrase or one word, or None if there are too many.

    `features` has a row for each arc. Of paths with the same ends and words, the best is kept.
    """
    gains, room = (features * weights).sum(axis=1), 8 * len(lattices.words) + 16
    is_large = False  # Keeping paths costs far more than counting them, which then comes first.
    while True:
        walk = _Walk(
            np.empty(room, _STEP),
            np.full(len(lattices.arc_starts), NONE, np.int32),
            np.zeros(table_size(room), np.uint64),
            np.empty(table_size(room), np.int32),
        )
        paths = SourcePaths(
            np.empty(room, SPAN),
            np.empty(room, np.uint64),
            Ragged(np.empty(room * lexicon.longest, np.int32), np.zeros(room + 1, np.int64)),
            np.zeros((room, features.shape[1]), np.float32),
        )
        given = lattices, features, gains, lexicon, walk, paths
        fits = not is_large or _walk_all(*given, False) >= 0
        if fits and (count := _walk_all(*given, True)) >= 0:
            spans, keys, words, sums = paths
            return SourcePaths(spans[:count], keys[:count], words.slice(0, count), sums[:count])
        if room >= MAX_PATHS:
            return None
        room, is_large = min(4 * room, MAX_PATHS), True


@kernel
def _walk_all(
    lattices: Lattices, features: Doubles, gains: Doubles, lexicon: Lexicon, walk: _Walk,
    paths: SourcePaths, keep: bool,
) -> int:  # fmt: skip
    """Count the paths and maybe `keep` them. Return NONE if they or the steps have no room."""
    count = 0
    for lattice in range(len(lattices.starts) - 1):
        first, stop = lattices.starts[lattice], lattices.starts[lattice + 1]
        for begin in range(first, stop):
            steps = _walk_from(lattices, gains, lexicon, walk, begin, begin == first, stop)
            if steps == NONE or count + steps > len(paths.keys):
                return NONE
            for index in range(steps):
                step = walk.steps[index]
                walk.keys[step.slot], walk.first[step.node] = 0, NONE
                if step.is_phrase or (step.length == 0 and step.node == stop):
                    if keep:
                        _keep_path(lattices, features, walk, index, paths, count)
                    count += 1
    return count


@inline
def _walk_from(
    lattices: Lattices, gains: Doubles, lexicon: Lexicon, walk: _Walk, begin: int, is_start: bool,
    stop: int,
) -> int:  # fmt: skip
    """Take every step from `begin`, node by node. Return how many there are, or NONE."""
    root = walk.steps[0]
    root.key, root.score, root.node, root.length, root.next, root.slot = 0, 0, begin, 0, NONE, 0
    root.is_phrase, root.is_prefix, walk.first[begin] = False, True, 0
    count, node, farthest = 1, begin, begin
    while node <= farthest and node < stop:
        index = walk.first[node]
        while index != NONE:
            step = walk.steps[index]
            for arc in range(lattices.arc_starts[node], lattices.arc_starts[node + 1]):
                if count == len(walk.steps):
                    return NONE
                empty = lattices.words[arc] == EMPTY
                if (step.length > 0 or is_start) if empty else step.is_prefix:
                    count = _take_arc(lattices, gains, lexicon, walk, index, arc, count)
                    farthest = max(farthest, walk.steps[count - 1].node)
            index = step.next
        node += 1
    return count


@inline
def _in_any(tables: tuple[Hashes, ...], key: Hash) -> bool:
    found = False
    for keys in tables:
        found |= holds(keys, key)
    return found


@inline
def _take_arc(
    lattices: Lattices, gains: Doubles, lexicon: Lexicon, walk: _Walk, index: int, arc: int,
    count: int,
) -> int:  # fmt: skip
    """Follow an arc from step `index`, if that can lead to a phrase. Return the new `count`."""
    before, step, word = walk.steps[index], walk.steps[count], lattices.words[arc]
    walk.steps[count] = before
    step.score, step.node = before.score + gains[arc], lattices.heads[arc]
    step.before, step.arc = index, arc
    if word != EMPTY:
        step.key, step.length = mix(before.key, lexicon.hashes[word]), before.length + 1
        step.is_phrase = step.length == 1 or _in_any(lexicon.phrases, step.key)
        step.is_prefix = step.length < lexicon.longest and _in_any(lexicon.prefixes, step.key)
        if not (step.is_phrase or step.is_prefix):
            return count
    key = mix(step.key, step.node)
    step.slot = find_slot(walk.keys, key)
    if walk.keys[step.slot]:
        rival = walk.steps[walk.holders[step.slot]]
        if step.score > rival.score:
            rival.score, rival.before, rival.arc = step.score, index, arc
        return count
    walk.keys[step.slot], walk.holders[step.slot] = key, count
    step.next, walk.first[step.node] = walk.first[step.node], count
    return count + 1


@inline
def _keep_path(
    lattices: Lattices, features: Doubles, walk: _Walk, index: int, paths: SourcePaths, path: int
) -> None:
    step, span = walk.steps[index], paths.spans[path]
    span.begin, span.end, span.path = walk.steps[0].node, step.node, path
    paths.keys[path] = step.key
    place = paths.words.starts[path + 1] = paths.words.starts[path] + step.length
    while index:
        arc, index = walk.steps[index].arc, walk.steps[index].before
        for column in range(features.shape[1]):
            paths.features[path, column] += features[arc, column]
        if lattices.words[arc] != EMPTY:
            place -= 1
            paths.words.values[place] = lattices.words[arc]


def node_distances(lattices: Lattices, limit: int) -> tuple[Integers, Offsets]:
    """Return `distances[n, k]` from node `n` to `n + k`, and the last node within `limit` of each.

    A distance is the fewest arcs between two nodes. An empty arc that is likelier than all others
    from its node does not count, so a confusion network's unlikely columns add no distortion.
    """
    tails, scores = lattices.tails(), lattices.scores[:, 0]
    real = lattices.words != EMPTY
    rivals = np.full(len(lattices.arc_starts), -np.inf)
    np.maximum.at(rivals, tails[real], scores[real])
    lengths = (real | (scores <= rivals[tails])).astype(np.int32)
    distances = np.full((len(rivals), np.diff(lattices.starts).max() + 1), FAR, np.int32)
    reach = np.arange(len(rivals))
    _find_distances(lattices, lengths, limit if limit >= 0 else FAR - 1, distances, reach)
    return distances, reach if limit else np.arange(len(rivals))


def most_spanned(spans: Array, reach: Offsets) -> int:
    """Return about how many nodes lie under the paths that may follow a hypothesis, at most.

    Those start at its gap, or else lie within the distortion limit of it.
    """
    begins, widths = spans["begin"], spans["end"] - spans["begin"]
    is_near = spans["end"] <= reach[begins]
    near, far = (np.bincount(begins[own], widths[own], len(reach)) for own in (is_near, ~is_near))
    before = np.append(0, np.cumsum(near))
    return int((before[reach] - before[:-1] + far).max())


@kernel
def _find_distances(
    lattices: Lattices, lengths: Integers, limit: int, distances: Integers, reach: Offsets
) -> None:
    distances[:, 0] = 0
    for lattice in range(len(lattices.starts) - 1):
        stop = lattices.starts[lattice + 1]
        for node in range(stop - 1, lattices.starts[lattice] - 1, -1):
            own = distances[node]
            for arc in range(lattices.arc_starts[node], lattices.arc_starts[node + 1]):
                head = lattices.heads[arc]
                for ahead in range(stop - head + 1):
                    place = head - node + ahead
                    own[place] = min(own[place], distances[head, ahead] + lengths[arc])
            for ahead in range(stop - node + 1):
                if own[ahead] <= limit:
                    reach[node] = node + ahead
