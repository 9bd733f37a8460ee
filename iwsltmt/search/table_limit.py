"""Choosing a phrase's best entries, by all that is known of them without a context."""

import math
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Offsets, WordIds
from iwsltmt.core.jit import inline, kernel
from iwsltmt.formats.table import Table
from iwsltmt.search.contexts import Contexts, follow, open_sentence, own_row
from iwsltmt.search.forest import GAP
from iwsltmt.search.language_models import LanguageModels


class Ranking(NamedTuple):
    """What it takes to score a table's entry alone."""

    weights: Doubles
    word_weight: float
    lms: LanguageModels
    word_ids: WordIds
    contexts: Contexts


@inline
def _score_entry(table: Table, entry: int, ranking: Ranking, floor: float) -> float:
    """Return an entry's score, or anything lower than `floor` once it cannot reach that.

    Gaps count as words, since the rules of one source all have as many.
    """
    first, stop = table.words.starts[entry], table.words.starts[entry + 1]
    score = ranking.word_weight * (stop - first)
    for column in range(len(ranking.weights)):
        score += ranking.weights[column] * table.scores[entry, column]
    lms, contexts = ranking.lms, ranking.contexts
    for feature in range(len(lms.weights)):
        row = empty = own_row(lms, contexts, 0, feature)
        for place in range(first, stop):
            if score < floor:
                return score
            word = ranking.word_ids[np.uint64(table.words.values[np.uint64(place)])]
            row = empty if word == GAP else follow(lms, contexts, feature, row, word)
            if word != GAP:
                score += lms.weights[feature] * contexts.entries[np.uint64(row)].score
    return score


@inline
def _insert(entries: Offsets, scores: Doubles, place: int, entry: int, score: float) -> None:
    """Put an entry among those before `place`, which descend by score, overwriting that place."""
    while place > 0 and scores[place - 1] < score:
        entries[place], scores[place] = entries[place - 1], scores[place - 1]
        place -= 1
    entries[place], scores[place] = entry, score


@kernel
def choose_entries(
    table: Table, runs: Array, groups: Offsets, ranking: Ranking, entries: Offsets, scores: Doubles
) -> None:
    """Fill each group's share of `entries` with the best entries of its runs."""
    open_sentence(ranking.lms, ranking.contexts, len(ranking.lms.shares) - 1)
    only_lowers = True  # Whether language models can only lower a score.
    for weight in ranking.lms.weights:
        only_lowers &= weight >= 0
    for group in range(len(runs)):
        best = entries[groups[group] : groups[group + 1]]
        best_scores = scores[groups[group] : groups[group + 1]]
        total = seen = 0
        for run in range(runs[group, 0], runs[group, 1]):
            total += table.runs[run, 1] - table.runs[run, 0]
        for run in range(runs[group, 0], runs[group, 1]):
            for entry in range(table.runs[run, 0], table.runs[run, 1]):
                full = seen >= len(best)
                floor = best_scores[-1] if full and only_lowers else -math.inf
                score = _score_entry(table, entry, ranking, floor) if total > len(best) else 0.0
                if not full or score > best_scores[-1]:
                    _insert(best, best_scores, min(seen, len(best) - 1), entry, score)
                seen += 1
