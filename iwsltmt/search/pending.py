"""Putting a band's options to a language model together.

Most of a lookup's time is the wait for memory. So every option first goes as far as the memo takes
it, and asks for the n-grams of its next word. By the time all have asked, those have arrived.
"""

import numpy as np

from iwsltmt.core.casts import int64
from iwsltmt.core.hashing import mix
from iwsltmt.core.jit import inline
from iwsltmt.search.contexts import fetch_ahead, follow, own_row, recall
from iwsltmt.search.forest import NONE
from iwsltmt.search.language_models import END
from iwsltmt.search.problem import Problem
from iwsltmt.search.workspace import Record, Workspace


@inline
def score_pending(problem: Problem, work: Workspace, feature: int, count: int, ends: bool) -> None:
    """Add a feature to the `gain` and `key` of each pending option, which perhaps `ends` it all."""
    waiting = count
    for index in range(count):
        _restart(problem, work, feature, work.pending[np.uint64(index)])
        work.waiting[np.uint64(index)] = index
    while waiting:
        unfinished = 0
        for place in range(waiting):
            index = work.waiting[np.uint64(place)]
            work.waiting[np.uint64(unfinished)] = index
            unfinished += _recall_words(
                problem, work, feature, work.pending[np.uint64(index)], ends
            )
        waiting = unfinished
        for place in range(waiting):
            pending = work.pending[np.uint64(work.waiting[np.uint64(place)])]
            _score_word(problem, work, feature, pending)
    for index in range(count):
        pending = work.pending[np.uint64(index)]
        pending.gain += problem.lms.weights[np.uint64(feature)] * pending.score
        pending.key = mix(pending.key, pending.last)


@inline
def _restart(problem: Problem, work: Workspace, feature: int, pending: Record) -> None:
    pending.context = own_row(problem.lms, work.contexts, pending.hypothesis, feature)
    pending.known = pending.last = work.contexts.entries[np.uint64(pending.context)].key
    pending.score, pending.place = 0.0, problem.words.starts[np.uint64(pending.option)]


@inline
def _next_word(problem: Problem, pending: Record) -> int:
    is_own = pending.place < pending.stop
    return int64(problem.words.values[np.uint64(pending.place)]) if is_own else END


@inline
def _advance(work: Workspace, pending: Record, context: int) -> None:
    entry = work.contexts.entries[np.uint64(context)]
    pending.last = entry.key if pending.place < pending.stop else pending.last
    pending.context, pending.known = context, entry.key
    pending.score, pending.place = pending.score + entry.score, pending.place + 1


@inline
def _recall_words(
    problem: Problem, work: Workspace, feature: int, pending: Record, ends: bool
) -> bool:
    """Take the words that the memo has, and tell whether another is left."""
    while pending.place < pending.stop + ends:
        word = _next_word(problem, pending)
        context = recall(work.contexts, pending.known, word)
        if context == NONE:
            fetch_ahead(problem.lms, work.contexts, feature, pending.context, word)
            return True
        _advance(work, pending, context)
    return False


@inline
def _score_word(problem: Problem, work: Workspace, feature: int, pending: Record) -> None:
    """Score the next word. If the memo has lost its context meanwhile, go over those before too."""
    place = pending.place
    if work.contexts.entries[np.uint64(pending.context)].key != pending.known:
        _restart(problem, work, feature, pending)
    while pending.place <= place:
        word = _next_word(problem, pending)
        _advance(work, pending, follow(problem.lms, work.contexts, feature, pending.context, word))
