"""Putting the next item's words and gaps to the language models, which gives it its edges."""

from typing import Any

import numpy as np

from iwsltmt.core.hashing import Hash, mix
from iwsltmt.core.intrinsics import copy_record
from iwsltmt.core.jit import inline
from iwsltmt.formats.probing import ProbingModel
from iwsltmt.lm.query import begin_sentence
from iwsltmt.search.chart.lm_edges import add_piece, add_word, start_piece
from iwsltmt.search.chart.mixed_edges import add_mixed_word
from iwsltmt.search.chart.problem import ChartProblem
from iwsltmt.search.chart.workspace import Workspace
from iwsltmt.search.contexts import follow, keep, own_row
from iwsltmt.search.forest import GAP, ROOT
from iwsltmt.search.language_models import BEGIN, END, model_at
from iwsltmt.search.workspace import Record

#: What a cell holds: a span, the beginning of the sentence, or all of it with its end.
SPAN, BEGINNING, GOAL = range(3)

#: An option, the items in its two gaps, and whether it opens and whether it ends the sentence.
_Parts = tuple[int, int, int, bool, bool]


@inline
def score_words(
    problem: ChartProblem, work: Workspace, kind: int, is_leaf: bool, option: int, tail: int,
    other: int,
) -> tuple[float, Hash]:  # fmt: skip
    """Give the next item its edges. Return what the language models add, and the edges' key."""
    lms, gain, key = problem.lms, 0.0, np.uint64(0)
    parts = option, tail, other, kind == BEGINNING and is_leaf, kind == GOAL
    for feature in range(len(lms.weights)):
        place = np.uint64(work.status[0].items * len(lms.weights) + feature)
        left, right = work.lefts[place], work.rights[place]
        start_piece(left, right)
        if lms.starts[np.uint64(feature + 1)] - lms.starts[np.uint64(feature)] == 1:
            score = _score_single(problem, work, feature, parts, left, right)
        else:
            score, right.key = _score_mixed(problem, work, feature, parts, left)
        gain += lms.weights[feature] * score
        key = mix(mix(mix(key, left.key), left.closed), right.key)
    return gain, key


@inline
def _score_single(
    problem: ChartProblem, work: Workspace, feature: int, parts: _Parts, left: Record, right: Record
) -> float:
    lms, words, scratch = problem.lms, problem.words, work.scratch[0]
    (option, filler, other, opens, ends), index = parts, np.uint64(lms.starts[np.uint64(feature)])
    model, score = model_at(lms, index), 0.0
    if opens:
        left.closed = True
        begin_sentence(model, lms.ids[BEGIN, index], right, scratch)
    for position in range(words.starts[np.uint64(option)], words.starts[np.uint64(option + 1)]):
        word = words.values[np.uint64(position)]
        if word == GAP:
            piece, filler = np.uint64(filler * len(lms.weights) + feature), other
            score += _add_gap(model, feature, work, left, right, piece)
        else:
            score += add_word(model, left, right, lms.ids[np.uint64(word), index], scratch)
    if ends:
        score += add_word(model, left, right, lms.ids[END, index], scratch)
    return score


@inline
def _add_gap(
    model: ProbingModel, index: int, work: Workspace, left: Record, right: Record, place: Any
) -> float:
    """Append the item with the edges at `place`. Many share a left edge, so seams are kept."""
    piece, after = work.lefts[place], work.rights[place]
    is_simple, key = left.closed and piece.closed, mix(mix(piece.key, index), right.key)
    seam = work.seams[key & np.uint64(len(work.seams) - 1)]
    if is_simple and seam.key == key:
        copy_record(after, right)
        return seam.change
    change = add_piece(model, left, right, piece, after, work.scratch[0])
    if is_simple:
        seam.key, seam.change = key, change
    return change


@inline
def _score_mixed(
    problem: ChartProblem, work: Workspace, feature: int, parts: _Parts, left: Record
) -> tuple[float, Hash]:
    """Return a mixture's score, and the key of the right edge."""
    lms, words, contexts = problem.lms, problem.words, work.contexts
    option, filler, other, opens, ends = parts
    score, row = 0.0, own_row(lms, contexts, ROOT, feature)
    if opens:
        left.closed, row = True, follow(lms, contexts, feature, row, BEGIN)
    stop = words.starts[option + 1]
    for position in range(words.starts[option], stop + ends):
        word = words.values[position] if position < stop else END
        is_gap, piece = word == GAP, work.lefts[filler * len(lms.weights) + feature]
        for index in range(piece.length if is_gap else 1):
            word = piece.words[index] if is_gap else word
            row = add_mixed_word(lms, contexts, feature, left, row, word)
            score += contexts.entries[row].score - (piece.scores[index] if is_gap else 0.0)
        if is_gap and piece.closed:
            left.closed, row = True, own_row(lms, contexts, filler, feature)
        filler = other if is_gap else filler
    keep(lms, contexts, feature, row, work.status[0].items)
    return score, contexts.entries[row].key
