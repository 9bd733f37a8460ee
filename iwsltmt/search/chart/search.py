"""CKY with cube pruning (Chiang 2007), with its effort spent where the best translation may be.

A first pass, in which the language model sees nothing across gaps, tells by how much the best
derivation through each cell falls short of the best of all. The second pass fills each cell best
first, and stops the sooner the further its next candidate falls short. A candidate is put to the
language model only when it leaves the queue.
"""

import math

import numpy as np

from iwsltmt.core.casts import int64
from iwsltmt.core.jit import inline, kernel
from iwsltmt.search.chart.cells import cell_edges
from iwsltmt.search.chart.item_words import BEGINNING, GOAL, SPAN
from iwsltmt.search.chart.items import add_item, start_items, width
from iwsltmt.search.chart.problem import ChartProblem
from iwsltmt.search.chart.workspace import (
    FULL_BEAM_WORDS,
    OPENING_EFFORT,
    Workspace,
    drop_best,
    push,
    replace_best,
)
from iwsltmt.search.contexts import open_sentence
from iwsltmt.search.forest import NONE, ROOT
from iwsltmt.search.workspace import Record

#: However far it falls short, a cell gets this part of the beam. In a short sentence, which costs
#: little, it gets that many beams over the square of the length.
_LEAST_EFFORT, _SHORT_EFFORT = 1 / 64, 3
#: The first pass is rough, so only this part of a cell's shortfall counts against it.
_TRUST = 0.3
#: A cell keeps items for this part of its candidates.
_KEPT = 1 / 4
#: The part of a candidate's surprise that its neighbours in the cube are expected to share.
_INHERITED = 0.5


@kernel
def search(problem: ChartProblem, sentence: int, keep_arcs: bool, work: Workspace) -> int:
    """Build a sentence's forest. Return its goal node, or NONE if the workspace is too small."""
    begin, end = problem.cells.starts[sentence], problem.cells.starts[sentence + 1]
    slots, words = problem.cells.widest + 2, max(end - begin, 1)
    first, stop = (begin + sentence) * slots, (end + sentence + 1) * slots
    work.status[0].base = first
    start_items(work)
    open_sentence(problem.lms, work.contexts, sentence)
    _estimate_inside(problem, work, first, stop)
    _estimate_outside(problem, work, first, stop)
    best = _cell(work, stop - 1).inside
    beam = math.ceil(problem.beam * min(FULL_BEAM_WORDS / words, 1.0))
    least = beam * max(_LEAST_EFFORT, _SHORT_EFFORT / words**2)
    for index in range(first, stop):
        cell, slot = _cell(work, index), index % slots
        cell.first = cell.stop = work.status[0].items
        if cell.outside > -math.inf:
            kind = SPAN if slot < slots - 2 else BEGINNING if slot < slots - 1 else GOAL
            most = beam * (OPENING_EFFORT if cell_edges(problem.cells, index)[0] == begin else 1)
            shortfall = _TRUST * max(best - cell.inside - cell.outside, 0.0)
            _queue_corners(problem, work, index)
            effort = float(most) if kind == GOAL else least, most, shortfall
            if not _fill(problem, work, kind, effort, keep_arcs):
                return NONE
            _rank_items(work, cell, math.ceil(_KEPT * most))
    return int64(_cell(work, stop - 1).first)


@inline
def _cell(work: Workspace, index: int) -> Record:
    return work.cells[np.uint64(index - work.status[0].base)]


@inline
def _estimate(problem: ChartProblem, use: Record, rank: int) -> float:
    """Return what an option is expected to add to the items in its gaps."""
    ranked = problem.ranked[np.uint64(rank)]
    estimate = ranked.estimate + use.guess
    if problem.width_weight and ranked.swaps:
        return estimate - problem.width_weight * width(problem, use.left)
    return estimate


@inline
def _inside(problem: ChartProblem, work: Workspace, use: Record) -> float:
    score = _estimate(problem, use, problem.groups[np.uint64(use.group)])
    if use.left != NONE:
        score += _cell(work, use.left).inside
    if use.right != NONE:
        score += _cell(work, use.right).inside
    return score


@inline
def _estimate_inside(problem: ChartProblem, work: Workspace, first: int, stop: int) -> None:
    for index in range(first, stop):
        best = -math.inf
        for use in range(problem.use_starts[index], problem.use_starts[index + 1]):
            best = max(best, _inside(problem, work, problem.uses[np.uint64(use)]))
        _cell(work, index).inside, _cell(work, index).outside = best, -math.inf


@inline
def _estimate_outside(problem: ChartProblem, work: Workspace, first: int, stop: int) -> None:
    """Leave -inf in each cell that no complete derivation has."""
    _cell(work, stop - 1).outside = 0.0
    for index in range(stop - 1, first - 1, -1):
        outside = _cell(work, index).outside
        for number in range(problem.use_starts[index], problem.use_starts[index + 1]):
            use = problem.uses[np.uint64(number)]
            total = outside + _inside(problem, work, use)
            for part in (use.left, use.right):
                if part != NONE and total > -math.inf:
                    cell = _cell(work, part)
                    cell.outside = max(cell.outside, total - cell.inside)


@inline
def _places(work: Workspace, cell: int) -> tuple[int, int]:
    """Return where a gap's items are in `order`. A gap that a rule lacks has the root alone."""
    if cell == NONE:
        return int64(ROOT), int64(ROOT + 1)
    return int64(_cell(work, cell).first), int64(_cell(work, cell).stop)


@inline
def _expected(
    problem: ChartProblem, work: Workspace, use: Record, rank: int, left: int, right: int
) -> float:
    one, other = work.order[np.uint64(left)], work.order[np.uint64(right)]
    parts = work.items[np.uint64(one)].score + work.items[np.uint64(other)].score
    return _estimate(problem, use, rank) + parts


@inline
def _queue_corners(problem: ChartProblem, work: Workspace, cell: int) -> None:
    work.status[0].queued = 0
    for index in range(problem.use_starts[cell], problem.use_starts[cell + 1]):
        use = problem.uses[np.uint64(index)]
        (left, left_stop), (right, right_stop) = _places(work, use.left), _places(work, use.right)
        if left < left_stop and right < right_stop:
            rank = problem.groups[np.uint64(use.group)]
            push(work, _expected(problem, work, use, rank, left, right), index, rank, left, right)


@inline
def _fill(
    problem: ChartProblem, work: Workspace, kind: int, effort: tuple[float, int, float],
    keep_arcs: bool,
) -> bool:  # fmt: skip
    """Turn the best candidates into items, and tell whether there was room.

    `effort` has the fewest and the most candidates to try, and the cell's shortfall.
    """
    (least, most, shortfall), status, best, pops = effort, work.status[0], -math.inf, 0
    while status.queued and pops < most:
        top = work.queue[0]
        if pops > least and not pops & 3:
            behind = shortfall + best - top.priority
            if pops > most * math.exp(-behind / problem.reach):
                break
        is_full = status.items == len(work.items) or status.arcs == len(work.forest.arcs)
        if is_full or status.queued + 3 > len(work.queue):
            return False
        index, rank = int64(top.use), int64(top.rank)
        left, right = int64(top.left), int64(top.right)
        one, other = int64(work.order[np.uint64(left)]), int64(work.order[np.uint64(right)])
        score = add_item(problem, work, kind, index, rank, one, other, keep_arcs)
        _queue_neighbours(problem, work, index, rank, left, right, score)
        best, pops = max(best, score), pops + 1
    return True


@inline
def _queue_neighbours(
    problem: ChartProblem, work: Workspace, index: int, rank: int, left: int, right: int,
    score: float,
) -> None:  # fmt: skip
    """Put what follows the best candidate in its place. Each candidate follows just one other."""
    use = problem.uses[np.uint64(index)]
    left_first, left_stop = _places(work, use.left)
    right_first, right_stop = _places(work, use.right)
    surprise = _INHERITED * (score - _expected(problem, work, use, rank, left, right))
    on_edge, is_corner = right == right_first, right == right_first and left == left_first
    replaced = False
    for exists, place in (
        (right + 1 < right_stop, (rank, left, right + 1)),
        (on_edge and left + 1 < left_stop, (rank, left + 1, right)),
        (is_corner and rank + 1 < problem.groups[use.group + 1], (rank + 1, left, right)),
    ):
        if exists:
            priority = _expected(problem, work, use, *place) + surprise
            if replaced:
                push(work, priority, index, *place)
            else:
                replace_best(work, priority, index, *place)
            replaced = True
    if not replaced:
        drop_best(work)


@inline
def _rank_items(work: Workspace, cell: Record, kept: int) -> None:
    """Close a cell: take its items out of the hash table, and sort the best through the queue."""
    status = work.status[0]
    cell.stop, status.queued = min(status.items, cell.first + kept), 0
    for item in range(cell.first, status.items):
        work.keys[work.items[item].slot] = 0
        push(work, work.items[item].score, item, 0, 0, 0)
    for place in range(cell.first, cell.stop):
        work.order[place] = work.queue[0].use
        drop_best(work)
