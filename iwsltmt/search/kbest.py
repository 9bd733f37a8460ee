"""The k best paths through a forest.

Paths are drawn lazily (Huang and Chiang 2005, algorithm 3). For distinct strings, each node drops a
path whose string it has already had, which is exact and needs no surplus of paths.
"""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Hashes, Integers, Offsets, Ragged
from iwsltmt.core.hashing import find_slot, mix, table_size
from iwsltmt.core.jit import inline, kernel
from iwsltmt.search.forest import GAP, NONE, ROOT, Forest, best_arc

#: A path is an arc after the paths `before` and `beside` of its two tails, and has so many `steps`.
#: `next` is the same node's next best. `string` hashes its words as the digits of a number, and
#: `shift` is the base to the power of their count.
_PATH = np.dtype(
    [
        ("score", "f8"), ("string", "u8"), ("shift", "u8"), ("arc", "i4"), ("before", "i4"),
        ("beside", "i4"), ("steps", "i4"), ("next", "i4"), ("slot", "i4"),
    ]
)  # fmt: skip
_BASE = np.uint64(0x9E3779B97F4A7C15)


class Paths(NamedTuple):
    """Room for drawing paths, and the complete ones of a run of sentences.

    Sentence `s` has the complete paths `starts[s]` up to `starts[s + 1]`. Each has a score and a
    row of `steps`, whose two columns are span and option. `seen` is a table of nodes' strings.
    """

    partial: Array
    seen: Hashes
    starts: Offsets
    scores: Doubles
    steps: Ragged


def with_room(paths: Paths, size: int, partial: int) -> Paths:
    """Return the same complete paths, with fresh room for `partial` paths at a time."""
    seen = np.zeros(table_size(partial) if size > 1 else 0, np.uint64)
    return paths._replace(partial=np.empty(partial, _PATH), seen=seen)


def make_paths(sentences: int, size: int, steps: int) -> Paths:
    """Make room for `size` complete paths a sentence, with `steps` steps in all."""
    return Paths(
        np.empty(0, _PATH),
        np.empty(0, np.uint64),
        np.zeros(sentences + 1, np.int64),
        np.empty(sentences * size),
        Ragged(np.empty((steps, 2), np.int32), np.zeros(sentences * size + 1, np.int64)),
    )


@kernel
def draw_paths(
    forest: Forest, arcs: int, goal: int, words: Ragged, size: int, distinct: bool, sentence: int,
    paths: Paths,
) -> bool:  # fmt: skip
    """Append the `size` best paths to `goal`, and tell if they had room. `arcs` are in use."""
    start = paths.partial[0]
    start.score, start.string, start.shift, start.steps, start.next = 0.0, 0, 1, 0, NONE
    forest.nodes[ROOT].first = forest.nodes[ROOT].last = 0
    count, done = 1, paths.starts[sentence]
    for _ in range(size):
        before = count
        count, arcs = _draw_next(forest, arcs, goal, words, distinct, paths, count)
        if count == len(paths.partial):
            return False
        if forest.nodes[goal].last < before:
            break
        if not _append_steps(forest, paths, forest.nodes[goal].last, done):
            return False
        done += 1
    paths.starts[sentence + 1] = done
    for path in range(1, count if distinct else 0):
        paths.seen[paths.partial[path].slot] = 0
    return True


@inline
def _path_after(forest: Forest, paths: Paths, node: int, path: int) -> int:
    return forest.nodes[node].first if path == NONE else paths.partial[path].next


@inline
def _draw_next(
    forest: Forest, arcs: int, goal: int, words: Ragged, distinct: bool, paths: Paths, count: int
) -> tuple[int, int]:
    """Give `goal` one more path if it has any. Return the new numbers of partial paths and arcs.

    A node that needs a tail's next path waits for it, so this is a recursion without a stack.
    """
    node, forest.nodes[goal].waiting = goal, NONE
    while node != NONE and count < len(paths.partial):
        best = best_arc(forest, node)
        if best == NONE:
            node = forest.nodes[node].waiting
            continue
        arc = forest.arcs[best]
        following = _path_after(forest, paths, arc.tail, arc.used)
        partner = _path_after(forest, paths, arc.other, arc.beside)
        if following == NONE or partner == NONE:
            lacking = arc.tail if following == NONE else arc.other
            if forest.nodes[lacking].arcs == NONE:
                forest.nodes[node].arcs = arc.below
            else:
                forest.nodes[lacking].waiting, node = node, lacking
            continue
        score = paths.partial[following].score + paths.partial[partner].score + arc.gain
        if score < arc.bound:
            arc.bound, arc.next, arc.below = score, arc.below, NONE
            continue
        if arc.used == NONE and arc.other != ROOT:
            if arcs == len(forest.arcs):
                return len(paths.partial), arcs
            forest.arcs[arcs] = arc
            forest.arcs[arcs].beside, forest.arcs[arcs].below = partner, NONE
            arc.next, arcs = arcs, arcs + 1
        arc.used, path = following, paths.partial[count]
        path.score, path.arc, path.before, path.beside = arc.bound, best, following, partner
        if not distinct or _is_new_string(words, arc.option, node, paths, count):
            _add_path(forest, node, paths, count)
            count, node = count + 1, forest.nodes[node].waiting
    return count, arcs


@inline
def _is_new_string(words: Ragged, option: int, node: int, paths: Paths, index: int) -> bool:
    """Hash the words of path `index`, and tell whether it is the first of its node with them."""
    path = paths.partial[index]
    string, shift, filler, gaps = np.uint64(0), np.uint64(1), path.before, 0
    for position in range(words.starts[max(option, 0)], words.starts[option + 1]):
        digits, base = mix(np.uint64(0), words.values[position]), _BASE
        if words.values[position] == GAP:
            digits, base = paths.partial[filler].string, paths.partial[filler].shift
            filler, gaps = path.beside, gaps + 1
        string, shift = string * base + digits, shift * base
    before = paths.partial[0 if gaps else path.before]
    path.string, path.shift = before.string * shift + string, before.shift * shift
    key = mix(path.string, node)
    path.slot = find_slot(paths.seen, key)
    is_new, paths.seen[path.slot] = paths.seen[path.slot] != key, key
    return is_new


@inline
def _add_path(forest: Forest, node: int, paths: Paths, index: int) -> None:
    path, head = paths.partial[index], forest.nodes[node]
    path.steps = paths.partial[path.before].steps + paths.partial[path.beside].steps + 1
    path.next = NONE
    if head.last == NONE:
        head.first = index
    else:
        paths.partial[head.last].next = index
    head.last = index


@inline
def _append_steps(forest: Forest, paths: Paths, index: int, row: int) -> bool:
    """List a path's arcs, each after those of its tails, but for a last one that has no option.

    Going backwards, a place holds the path that ends there until its turn comes.
    """
    steps: Integers = paths.steps.values
    paths.scores[row], path = paths.partial[index].score, paths.partial[index]
    top = path.before if forest.arcs[path.arc].option == NONE else index
    begin = paths.steps.starts[row]
    end = paths.steps.starts[row + 1] = begin + paths.partial[top].steps
    if end > len(steps):
        return False
    if end > begin:
        steps[end - 1, 0] = top
    for place in range(end - 1, begin - 1, -1):
        path = paths.partial[steps[place, 0]]
        steps[place, 0], steps[place, 1] = forest.arcs[path.arc].span, forest.arcs[path.arc].option
        if path.beside:
            steps[place - 1, 0] = path.beside
        if path.before:
            steps[place - 1 - paths.partial[path.beside].steps, 0] = path.before
    return True
