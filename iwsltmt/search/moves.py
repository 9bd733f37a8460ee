"""Which spans may come next. Hypotheses with the same coverage share the answer."""

import math

import numpy as np

from iwsltmt.core.casts import int64
from iwsltmt.core.hashing import find_slot, mix
from iwsltmt.core.jit import inline
from iwsltmt.search.constraints import allows
from iwsltmt.search.feature_lines import ORIENTATIONS
from iwsltmt.search.forest import NONE
from iwsltmt.search.problem import Problem, distance
from iwsltmt.search.workspace import Record, Workspace


@inline
def drop_dominated(work: Workspace, newest: int) -> None:
    """Among the hypotheses from `newest` on, let only the best twin go on in each orientation.

    Whatever follows the others would lose to it in recombination. They get a `forward` of -inf.
    The first twin lists the `leaders`.
    """
    hypotheses, stop = work.hypotheses, work.status[0].hypotheses
    for index in range(newest, stop):
        hypothesis = hypotheses[index]
        slot = work.candidates[index - newest].slot = find_slot(work.keys, hypothesis.key)
        if not work.keys[slot]:
            work.keys[slot], work.holders[slot] = hypothesis.key, index
            for orientation in range(ORIENTATIONS):
                hypothesis.leaders[orientation] = index
            continue
        leaders = hypotheses[work.holders[slot]].leaders
        for orientation in range(ORIENTATIONS):
            loser, leader = index, hypotheses[leaders[orientation]]
            lead = leader.score + leader.forward[orientation] - hypothesis.score
            if hypothesis.forward[orientation] > lead:
                loser, leaders[orientation] = leaders[orientation], index
            hypotheses[loser].forward[orientation] = -math.inf
    for index in range(stop - newest):
        work.keys[work.candidates[index].slot] = 0


@inline
def expand(
    problem: Problem, work: Workspace, newest: int, first: int, stop: int, stack: int
) -> None:
    """Link the hypotheses from `newest` on by coverage, and list each coverage's moves."""
    groups = 0
    for index in range(newest, work.status[0].hypotheses):
        hypothesis = work.hypotheses[index]
        key = hypothesis.coverage | np.uint64(1 << 63)
        slot = find_slot(work.keys, key)
        hypothesis.sibling = work.holders[slot] if work.keys[slot] else NONE
        if not work.keys[slot]:
            work.candidates[groups].slot = slot
            groups += 1
        work.keys[slot], work.holders[slot] = key, index
    for group in range(groups):
        slot = work.candidates[group].slot
        work.keys[slot] = 0
        _add_moves(problem, work, work.holders[slot], first, stop, stack)


@inline
def _add_moves(
    problem: Problem, work: Workspace, index: int, first: int, stop: int, stack: int
) -> None:
    """List the moves of hypothesis `index` and its siblings, in the words `first` up to `stop`.

    As in Moses, a phrase that leaves a gap behind must end within the distortion limit of it. In
    a lattice, a span must also lie on a path with all that is translated, or its future is -inf.
    """
    hypothesis, covered = work.hypotheses[index], work.covered
    gap, frontier = hypothesis.gap, hypothesis.frontier
    _mark_covered(work, hypothesis)
    run_begin = int64(gap)
    window = max(problem.reach[gap], gap + 1)
    while run_begin < stop and run_begin < window:
        run_end = run_begin
        while run_end < frontier and not covered[run_end]:
            run_end += 1
        next_run = run_end
        while covered[next_run]:
            next_run += 1
        if run_end >= frontier:
            run_end = next_run = stop
        elsewhere = hypothesis.future - _future(problem, run_begin, run_end, stop)
        for begin in range(run_begin, min(run_end, window)):
            reach = run_end if begin == gap else min(run_end, problem.reach[gap])
            before = elsewhere + problem.future[run_begin, begin - run_begin]
            if before == -math.inf:
                continue
            for span in range(problem.span_starts[begin], problem.span_starts[begin + 1]):
                end = int64(problem.spans[span].end)
                if end > reach:
                    break
                future = before + _future(problem, end, run_end, stop)
                if future == -math.inf or not _allows(problem, work, hypothesis, first, begin, end):
                    continue
                new_gap = gap if begin > gap else next_run if end == run_end else end
                _add_move(
                    problem, work, index, span, new_gap, future, first, stop, stack + end - begin
                )
        run_begin = next_run
    for position in range(gap, frontier):
        covered[position] = False


@inline
def _allows(
    problem: Problem, work: Workspace, hypothesis: Record, first: int, begin: int, end: int
) -> bool:
    gap, limit = hypothesis.gap, problem.distortion_limit
    if begin > gap and distance(problem.distances, gap, end) > limit:
        return False
    last = max(hypothesis.end - 1, int64(first))
    return not problem.constraints.active or allows(
        problem.constraints, work.covered, gap, hypothesis.frontier, last, int64(begin), end, limit
    )


@inline
def _mark_covered(work: Workspace, hypothesis: Record) -> None:
    """Mark the translated words beyond the gap. Under a distortion limit, all are recent."""
    gap = hypothesis.gap
    while hypothesis.frontier > gap:
        for position in range(max(hypothesis.begin, gap), hypothesis.end):
            work.covered[position] = True
        hypothesis = work.hypotheses[hypothesis.previous]


@inline
def _future(problem: Problem, begin: int, end: int, stop: int) -> float:
    if end == stop and begin < stop:
        return problem.future_to_end[begin]
    return problem.future[begin, end - begin]


@inline
def _add_move(
    problem: Problem, work: Workspace, index: int, span_index: int, gap: int, future: float,
    first: int, stop: int, stack: int,
) -> None:  # fmt: skip
    status, hypothesis, span = work.status[0], work.hypotheses[index], problem.spans[span_index]
    place = status.free_move
    if place != NONE:
        status.free_move = work.moves[place].next
    elif status.moves < len(work.moves):
        place, status.moves = status.moves, status.moves + 1
    else:
        status.full = True
        return
    move = work.moves[place]
    move.span, move.siblings, move.gap, move.future = span_index, index, gap, future
    move.coverage, move.frontier = (
        hypothesis.coverage ^ span.coverage,
        max(hypothesis.frontier, span.end),
    )
    # The search must still jump back to the gap, and later over what is translated beyond it.
    distortion = 0
    if gap < stop:
        beyond = min(first + stack - gap, distance(problem.distances, gap, move.frontier))
        distortion = distance(problem.distances, gap, span.end) + beyond
    move.outlook = future - max(problem.distortion_weight, 0.0) * distortion
    # Where the phrase begins matters only if the next one can be swapped in front of it.
    can_swap = span.begin > gap and not work.covered[span.begin - 1]
    move.key = mix(mix(move.coverage, span.end), span.begin if can_swap else NONE)
    move.next, work.moves_into[stack] = work.moves_into[stack], place
