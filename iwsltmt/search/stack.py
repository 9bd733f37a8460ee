"""Stack search (Koehn 2004), with each stack filled best first.

Stack `n` holds hypotheses that have translated `n` words, or nodes of a lattice. Every hypothesis
and span that lead into it make a row of options, ranked by an estimate that lacks only the language
models' context. Rows wait in bands of that estimate. Bands are scored from the top, until the
estimate plus a slack for the context falls below the beam. So most options are never put to a
language model.
"""

import math

import numpy as np

from iwsltmt.core.casts import int64
from iwsltmt.core.hashing import mix
from iwsltmt.core.jit import inline, kernel
from iwsltmt.search.beam import bin_of, close_beam, offer, open_beam
from iwsltmt.search.contexts import follow, keep, open_sentence, own_row
from iwsltmt.search.feature_lines import DISCONTINUOUS, MONOTONE, ORIENTATIONS, SWAP
from iwsltmt.search.forest import NONE, ROOT, add_node, set_arc
from iwsltmt.search.language_models import BEGIN
from iwsltmt.search.moves import drop_dominated, expand
from iwsltmt.search.pending import score_pending
from iwsltmt.search.problem import BINS_PER_UNIT, Problem, distance
from iwsltmt.search.workspace import BANDS, BINS_PER_BAND, Workspace

#: How far above the best estimate a total can lie and still be told from others.
_HEADROOM_BINS = 10 * BINS_PER_UNIT


@kernel
def search(problem: Problem, sentence: int, keep_arcs: bool, work: Workspace) -> int:
    """Build a sentence's forest. Return its goal node, or NONE if the workspace is too small."""
    first, stop = problem.sentence_starts[sentence], problem.sentence_starts[sentence + 1]
    status = work.status[0]
    open_sentence(problem.lms, work.contexts, sentence)
    _start(problem, work, first, stop)
    newest = int64(ROOT)
    for stack in range(stop - first):
        if not keep_arcs:
            drop_dominated(work, newest)
        expand(problem, work, newest, first, stop, stack)
        newest = status.hypotheses
        _make_rows(problem, work, stack + 1)
        _fill_beam(problem, work, stack + 1 == stop - first, keep_arcs)
        close_beam(problem, work)
        if status.full:
            return NONE
    return _finish(problem, work, newest)


@inline
def orientation_after(previous_begin: int, previous_end: int, begin: int, end: int) -> int:
    """Return a phrase's orientation. The first follows an empty one at the sentence's start."""
    return MONOTONE if begin == previous_end else SWAP if end == previous_begin else DISCONTINUOUS


@inline
def _start(problem: Problem, work: Workspace, first: int, stop: int) -> None:
    status, root = work.status[0], work.hypotheses[ROOT]
    status.hypotheses, status.arcs, status.moves, status.free_move = 1, 0, 0, NONE
    for stack in range(stop - first + 1):
        work.moves_into[stack] = NONE
    root.score, root.future, root.coverage = 0.0, problem.future_to_end[first], 0
    root.key = 1
    root.gap = root.frontier = root.begin = root.end = first
    for orientation in range(ORIENTATIONS):
        root.forward[orientation] = 0
    lms, contexts = problem.lms, work.contexts
    for feature in range(len(lms.weights)):
        row = follow(lms, contexts, feature, own_row(lms, contexts, ROOT, feature), BEGIN)
        keep(lms, contexts, feature, row, ROOT)
    add_node(work.forest, ROOT, NONE)


@inline
def _make_rows(problem: Problem, work: Workspace, stack: int) -> None:
    """Make the rows that lead into a stack, and set its ceiling. Its moves are freed."""
    status = work.status[0]
    count, best, move_index = 0, -math.inf, int64(work.moves_into[stack])
    while move_index != NONE:
        move = work.moves[np.uint64(move_index)]
        span, index = problem.spans[np.uint64(move.span)], int64(move.siblings)
        while index != NONE and count < len(work.rows):
            hypothesis = work.hypotheses[np.uint64(index)]
            jump = distance(problem.distances, span.begin, hypothesis.end)
            # The way back to the gap is always open, or a lattice could leave no way on.
            if jump <= problem.distortion_limit or span.begin == hypothesis.gap:
                orientation = orientation_after(
                    hypothesis.begin, hypothesis.end, span.begin, span.end
                )
                row, shift = work.rows[np.uint64(count)], orientation * len(problem.forward)
                row.gain = span.gain + hypothesis.forward[orientation]
                row.gain -= problem.distortion_weight * jump
                row.base = hypothesis.score + row.gain + move.outlook
                row.hypothesis, row.move = index, move_index
                row.cursor, row.stop = shift + span.first, shift + span.stop
                best = max(best, row.base + problem.ranked[np.uint64(row.cursor)].estimate)
                count += row.gain > -math.inf
            index = hypothesis.sibling
        move.next, status.free_move, move_index = status.free_move, move_index, move.next
    status.rows, status.ceiling = count, best + _HEADROOM_BINS / problem.bins_per_score
    status.full |= count == len(work.rows)


@inline
def _band_of(problem: Problem, work: Workspace, row_index: int) -> int:
    """Return the band of a row's next option."""
    row = work.rows[np.uint64(row_index)]
    estimate = row.base + problem.ranked[np.uint64(row.cursor)].estimate
    return bin_of(problem, work.status[0], estimate) // BINS_PER_BAND


@inline
def _queue(work: Workspace, row_index: int, band: int) -> None:
    work.rows[np.uint64(row_index)].next = work.bands[np.uint64(band)]
    work.bands[np.uint64(band)] = row_index


@inline
def _fill_beam(problem: Problem, work: Workspace, complete: bool, keep_arcs: bool) -> None:
    status = work.status[0]
    open_beam(work)
    for band in range(BANDS):
        work.bands[band] = NONE
    for row_index in range(status.rows):
        _queue(work, row_index, _band_of(problem, work, row_index))
    for band in range(BANDS):
        if band * BINS_PER_BAND - problem.slack_bins > status.cutoff:
            break
        while work.bands[band] != NONE:
            count = _gather(problem, work, band)
            for feature in range(len(problem.lms.weights)):
                score_pending(problem, work, feature, count, complete)
            for index in range(count):
                offer(problem, work, work.pending[np.uint64(index)], keep_arcs)


@inline
def _gather(problem: Problem, work: Workspace, band: int) -> int:
    """Take options out of a band into `pending`, and return how many."""
    count = 0
    while work.bands[band] != NONE and count < len(work.pending):
        row_index = int64(work.bands[band])
        row, pending = work.rows[np.uint64(row_index)], work.pending[np.uint64(count)]
        ranked = problem.ranked[np.uint64(row.cursor)]
        work.bands[band], count = row.next, count + 1
        pending.row, pending.hypothesis, pending.option = row_index, row.hypothesis, ranked.option
        pending.gain = row.gain + ranked.score
        pending.stop = problem.words.starts[np.uint64(ranked.option + 1)]
        forward = problem.forward[np.uint64(ranked.option)]
        pending.key = mix(work.moves[np.uint64(row.move)].key, forward.key)
        row.cursor += 1
        if row.cursor < row.stop:
            _queue(work, row_index, max(band, _band_of(problem, work, row_index)))
    return count


@inline
def _finish(problem: Problem, work: Workspace, newest: int) -> int:
    """Lead the hypotheses from `newest` on into a goal node, and return it."""
    status, arcs = work.status[0], NONE
    goal = status.hypotheses
    if status.arcs + goal - newest > len(work.forest.arcs):
        return NONE
    for index in range(newest, goal):
        arc = work.forest.arcs[status.arcs]
        set_arc(arc, 0.0, work.hypotheses[index].score, index, ROOT, NONE, NONE)
        arc.next, arcs, status.arcs = arcs, status.arcs, status.arcs + 1
    add_node(work.forest, goal, arcs)
    return goal
