"""Making one item: a rule's option, with translations of smaller spans in its gaps."""

import numpy as np

from iwsltmt.core.casts import int64
from iwsltmt.core.hashing import Hash, find_slot, mix
from iwsltmt.core.jit import inline
from iwsltmt.phrases.edge_words import log_odds, log_probability, target_features
from iwsltmt.search.chart.item_words import GOAL, SPAN, score_words
from iwsltmt.search.chart.problem import ChartProblem
from iwsltmt.search.chart.workspace import Workspace
from iwsltmt.search.forest import GAP, NONE, ROOT, add_node, set_arc
from iwsltmt.search.workspace import Record


@inline
def add_item(
    problem: ChartProblem, work: Workspace, kind: int, index: int, rank: int, left: int, right: int,
    keep_arcs: bool,
) -> float:  # fmt: skip
    """Apply use `index` to the items `left` and `right`, or ROOT for no gap. Return the score.

    An item with the same edges as an earlier one of its cell is recombined with it. The loser
    stays as an arc if `keep_arcs`.
    """
    status, use, ranked = (
        work.status[0],
        problem.uses[np.uint64(index)],
        problem.ranked[np.uint64(rank)],
    )
    tail, other = (right, left) if ranked.swaps else (left, right)
    gain, key = score_words(problem, work, kind, use.left == NONE, ranked.option, tail, other)
    gain += ranked.score + use.bias
    item, one, two = (
        work.items[status.items],
        work.items[np.uint64(left)],
        work.items[np.uint64(right)],
    )
    item.height = 1 + max(one.height, two.height)
    if ranked.swaps:
        gain -= problem.height_weight * one.height + problem.width_weight * width(problem, use.left)
    if problem.height_weight and kind == SPAN:
        key = mix(key, item.height)
    if len(problem.edge_weights):
        gain += _score_edge_words(problem, use, one, two)
        _set_edge_words(problem, item, ranked.option, work.items[tail], work.items[other])
        key = mix(mix(key, item.first + 1), item.last + 1)
    score = gain + one.score + two.score
    node = _node_for(work, mix(np.uint64(0), 0) if kind == GOAL else key)
    arc = _arc_into(work, node, score, keep_arcs)
    if arc != NONE:
        set_arc(work.forest.arcs[np.uint64(arc)], gain, score, tail, other, index, ranked.option)
    return score


@inline
def width(problem: ChartProblem, cell: int) -> int:
    return cell % (problem.cells.widest + 2) + 1


@inline
def word_hash(problem: ChartProblem, word: int) -> Hash:
    return problem.hashes[np.uint64(word)] if word != NONE else np.uint64(0)


@inline
def _score_edge_words(problem: ChartProblem, use: Record, left: Record, right: Record) -> float:
    inverted = use.group - problem.first_join
    if not 0 <= inverted <= 1:
        return 0.0
    features = target_features(
        problem.edge_weights,
        word_hash(problem, left.first),
        word_hash(problem, left.last),
        word_hash(problem, right.first),
        word_hash(problem, right.last),
    )
    odds = use.odds + log_odds(problem.edge_weights, features)
    return problem.edge_weight * log_probability(odds, inverted == 1)


@inline
def _set_edge_words(
    problem: ChartProblem, item: Record, option: int, tail: Record, other: Record
) -> None:
    """An ITG's option has words or gaps, never both."""
    words = problem.words
    first, stop = words.starts[np.uint64(option)], words.starts[np.uint64(option + 1)]
    if first < stop and words.values[first] != GAP:
        item.first, item.last = words.values[first], words.values[stop - 1]
    else:
        item.first = tail.first if tail.first != NONE else other.first
        item.last = other.last if other.last != NONE else tail.last


@inline
def _node_for(work: Workspace, key: Hash) -> int:
    """Return the cell's item with a key. If there is none, the next item becomes that."""
    status, slot = work.status[0], find_slot(work.keys, key)
    if not work.keys[slot]:
        work.keys[slot], work.holders[slot] = key, status.items
        work.items[status.items].slot = slot
        add_node(work.forest, status.items, NONE)
        status.items += 1
    return int64(work.holders[slot])


@inline
def _arc_into(work: Workspace, index: int, score: float, keep_arcs: bool) -> int:
    """Return the arc in which to record a way to an item, or NONE if it is not worth keeping."""
    status, node, item = work.status[0], work.forest.nodes[index], work.items[index]
    is_new = node.arcs == NONE
    wins = is_new or score > item.score
    if wins:
        item.score = score
    if is_new or keep_arcs:
        work.forest.arcs[status.arcs].next, node.arcs = node.arcs, status.arcs
        status.arcs += 1
    return int64(node.arcs) if wins or keep_arcs else NONE


@inline
def start_items(work: Workspace) -> None:
    """Empty the arenas, but for the root: the item in a gap that a rule does not have."""
    status, root = work.status[0], work.items[ROOT]
    status.items, status.arcs = 1, 0
    root.score, root.height, root.first, root.last = 0.0, 0, NONE, NONE
    work.order[ROOT] = ROOT
    add_node(work.forest, ROOT, NONE)
