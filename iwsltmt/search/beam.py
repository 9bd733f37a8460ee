"""One stack's beam: recombining candidates, and keeping the best by a histogram of their totals."""

import numpy as np

from iwsltmt.core.hashing import find_slot, mix
from iwsltmt.core.jit import inline
from iwsltmt.search.contexts import follow, keep, own_row
from iwsltmt.search.feature_lines import ORIENTATIONS
from iwsltmt.search.forest import NONE, ROOT, add_node, set_arc
from iwsltmt.search.problem import Problem
from iwsltmt.search.workspace import BINS, Record, Workspace


@inline
def bin_of(problem: Problem, status: Record, total: float) -> int:
    """Return a total's bin. Any number, even NaN, has one."""
    depth = (status.ceiling - total) * problem.bins_per_score
    return max(int(depth), 0) if -1e9 < depth < BINS else 0 if depth < 0 else BINS - 1


@inline
def open_beam(work: Workspace) -> None:
    status = work.status[0]
    status.candidates, status.kept, status.cutoff = 0, 0, BINS - 1
    for index in range(BINS):
        work.histogram[index] = 0


@inline
def offer(problem: Problem, work: Workspace, pending: Record, keep_arcs: bool) -> None:
    """Offer an option that the language models have scored.

    One that ends in the same state as an earlier candidate is recombined with it. The loser stays
    as an arc if `keep_arcs`.
    """
    gain, key, option = pending.gain, pending.key, pending.option
    status, row = work.status[0], work.rows[np.uint64(pending.row)]
    score = work.hypotheses[np.uint64(row.hypothesis)].score + gain
    move = work.moves[np.uint64(row.move)]
    total = score + move.outlook
    new_bin = bin_of(problem, status, total)
    if new_bin > status.cutoff:
        return
    if status.arcs == len(work.forest.arcs) or status.candidates == len(work.candidates):
        status.full = True
        return
    slot = find_slot(work.keys, key)
    is_new = work.keys[slot] == 0
    if is_new:
        work.keys[slot], work.holders[slot] = key, status.candidates
        status.candidates += 1
    candidate = work.candidates[np.uint64(work.holders[slot])]
    if is_new:
        candidate.slot, candidate.arcs, candidate.bin = slot, NONE, BINS
    wins = is_new or score > candidate.score
    if is_new or keep_arcs:
        work.forest.arcs[status.arcs].next, candidate.arcs = candidate.arcs, status.arcs
        status.arcs += 1
    if wins or keep_arcs:
        arc = work.forest.arcs[np.uint64(candidate.arcs)]
        set_arc(arc, gain, score, row.hypothesis, ROOT, move.span, option)
    if wins:
        _move_up(problem, work, candidate.bin, new_bin)
        candidate.score, candidate.total, candidate.bin = score, total, new_bin
        candidate.row, candidate.option = pending.row, option


@inline
def _move_up(problem: Problem, work: Workspace, old_bin: int, new_bin: int) -> None:
    """Count a candidate in a better bin, and raise the cutoff while the beam stays full."""
    status, histogram = work.status[0], work.histogram
    if old_bin <= status.cutoff:
        histogram[old_bin] -= 1
    else:
        status.kept += 1
    histogram[new_bin] += 1
    while status.kept - histogram[status.cutoff] >= problem.beam:
        status.kept -= histogram[status.cutoff]
        status.cutoff -= 1


@inline
def close_beam(problem: Problem, work: Workspace) -> None:
    """Turn the best candidates into hypotheses."""
    status = work.status[0]
    if status.hypotheses + min(status.kept, problem.beam) >= len(work.hypotheses):
        status.full = True
        return
    room, undecided = problem.beam, 0
    for index in range(status.candidates):
        candidate = work.candidates[index]
        work.keys[candidate.slot] = 0
        if candidate.bin < status.cutoff:
            _promote(problem, work, index)
            room -= 1
        elif candidate.bin == status.cutoff:
            work.holders[undecided] = index
            undecided += 1
    while room and undecided:  # The last bin may hold more than there is room for.
        best = undecided - 1
        for place in range(undecided - 1 if undecided > room else 0):
            if (
                work.candidates[work.holders[place]].total
                > work.candidates[work.holders[best]].total
            ):
                best = place
        _promote(problem, work, work.holders[best])
        room, undecided = room - 1, undecided - 1
        work.holders[best] = work.holders[undecided]


@inline
def _promote(problem: Problem, work: Workspace, index: int) -> None:
    status, candidate = work.status[0], work.candidates[index]
    row = work.rows[candidate.row]
    move, hypothesis = work.moves[row.move], work.hypotheses[status.hypotheses]
    hypothesis.score, hypothesis.previous = candidate.score, row.hypothesis
    hypothesis.future, hypothesis.coverage = move.future, move.coverage
    hypothesis.gap, hypothesis.frontier = move.gap, move.frontier
    hypothesis.begin, hypothesis.end = problem.spans[move.span].begin, problem.spans[move.span].end
    for orientation in range(ORIENTATIONS):
        hypothesis.forward[orientation] = problem.forward[candidate.option].scores[orientation]
    hypothesis.key = move.key
    for feature in range(len(problem.lms.weights)):
        context = _context_after(problem, work, feature, row.hypothesis, candidate.option)
        keep(problem.lms, work.contexts, feature, context, status.hypotheses)
        hypothesis.key = mix(hypothesis.key, work.contexts.entries[context].key)
    add_node(work.forest, status.hypotheses, candidate.arcs)
    status.hypotheses += 1


@inline
def _context_after(
    problem: Problem, work: Workspace, feature: int, hypothesis: int, option: int
) -> int:
    lms, contexts, words = problem.lms, work.contexts, problem.words
    row = own_row(lms, contexts, hypothesis, feature)
    for place in range(words.starts[np.uint64(option)], words.starts[np.uint64(option + 1)]):
        row = follow(lms, contexts, feature, row, words.values[np.uint64(place)])
    return row
