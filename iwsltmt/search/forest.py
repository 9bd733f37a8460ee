"""The search's result: a graph of partial translations, whose arcs apply options."""

from typing import Any, NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array
from iwsltmt.core.casts import int64
from iwsltmt.core.jit import inline

NONE = -1
#: The node of the empty translation.
ROOT = 0
#: Among an option's words, the place of a tail.
GAP = -1

#: An arc makes its node from the nodes `tail` and `other` by a span's option, for a `gain` in
#: score. They fill the option's gaps in that order; if it has none, it follows `tail`. A missing
#: one is the root. `next` is the next arc into the same node. `bound` starts as the best score
#: through it. Drawing paths lowers that to a bound on those not drawn yet, and leaves in `used` the
#: last path of the tail that was extended. The arc takes only the path of `other` that follows
#: `beside`, and a copy of it takes the next. `below` lists arcs with no higher bound.
ARC = np.dtype(
    [
        ("gain", "f8"), ("bound", "f8"), ("tail", "i4"), ("other", "i4"), ("next", "i4"),
        ("span", "i4"), ("option", "i4"), ("used", "i4"), ("beside", "i4"), ("below", "i4"),
    ],
    align=True,
)  # fmt: skip
#: A node's first arc, its list of paths so far, and the node that waits for its next one.
NODE = np.dtype([("arcs", "i4"), ("first", "i4"), ("last", "i4"), ("waiting", "i4")])


class Forest(NamedTuple):
    nodes: Array
    arcs: Array


@inline
def add_node(forest: Forest, node: int, arcs: int) -> None:
    record = forest.nodes[node]
    record.arcs, record.first, record.last = arcs, NONE, NONE


@inline
def set_arc(
    arc: Any, gain: float, score: float, tail: int, other: int, span: int, option: int
) -> None:
    """Fill in an arc of which no path has been drawn, all but its `next`."""
    arc.gain, arc.bound, arc.tail, arc.other = gain, score, tail, other
    arc.span, arc.option = span, option
    arc.used = arc.beside = arc.below = NONE


@inline
def _meld(arcs: Array, one: int, other: int) -> int:
    """Join two heaps of arcs, and return the top."""
    if arcs[other].bound > arcs[one].bound:
        one, other = other, one
    arcs[other].next, arcs[one].below = arcs[one].below, other
    return one


@inline
def best_arc(forest: Forest, node: int) -> int:
    """Return the arc with the highest bound, or NONE if all are spent.

    The node's list becomes one pairing heap (Fredman, Sedgewick, Sleator and Tarjan 1986).
    """
    arcs, rest, pairs = forest.arcs, int64(forest.nodes[node].arcs), NONE
    while rest != NONE:
        one, other = rest, int64(arcs[rest].next)
        rest = int64(arcs[other].next) if other != NONE else NONE
        top = _meld(arcs, one, other) if other != NONE else one
        arcs[top].next, pairs = pairs, top
    best = pairs
    if best != NONE:
        pairs = int64(arcs[best].next)
        while pairs != NONE:
            one, pairs = pairs, int64(arcs[pairs].next)
            best = _meld(arcs, one, best)
        arcs[best].next = NONE
    forest.nodes[node].arcs = best
    return best
