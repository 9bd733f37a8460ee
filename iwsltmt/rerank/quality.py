"""How good each candidate is, from its BLEU statistics: what the rerankers learn to predict."""

import math
from collections.abc import Sequence

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Integers, Offsets
from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.corpus import read_corpus
from iwsltmt.formats.nbest import NBest
from iwsltmt.formats.text import TextSource, require_equal_lengths
from iwsltmt.metrics.bleu import (
    LENGTH,
    ORDER,
    REFERENCE_LENGTH,
    References,
    group_references,
    inline_bleu,
)
from iwsltmt.metrics.ter import edit_count

#: Added to the background, so that a small set with no 4-gram match still ranks its candidates.
_SMOOTHING = 1e-3
_ORACLE_SWEEPS = 3


def read_references(
    references: Sequence[TextSource], vocabulary: Vocabulary, source: str, sentences: int
) -> References:
    """Read tokenized references, each with a line for every sentence of the named source."""
    if isinstance(references, str) or not references:
        raise UserError("expected a list of references, each a path or a list of lines")
    files = [read_corpus(reference, vocabulary) for reference in references]
    require_equal_lengths((source, sentences), *((f.name, f.sentences.rows) for f in files))
    if not any(len(file.sentences.values) for file in files):
        raise FormatError(files[0].name, None, "expected tokenized text, found no words")
    return group_references([file.sentences for file in files])


def approximated_bleu(starts: Offsets, statistics: Integers, oracles: bool = False) -> Doubles:
    """Return the whole set's BLEU with each candidate in its place (Watanabe et al. 2006).

    The other sentences have their first candidates, or else greedy `oracles`.
    """
    background, scores = starts[:-1].copy(), np.empty(len(statistics))
    for greedy in [True] * (_ORACLE_SWEEPS * oracles) + [False]:
        total = statistics[background].sum(axis=0, dtype=np.float64)
        _replace_each(starts, statistics, background, total, greedy, total.copy(), scores)
    return scores


@kernel
def _replace_each(
    starts: Offsets, statistics: Integers, background: Offsets, total: Doubles, greedy: bool,
    sums: Doubles, scores: Doubles,
) -> None:  # fmt: skip
    """Fill `scores`. If `greedy`, each list's best then joins the `background` and its `total`."""
    for sentence in range(len(background)):
        old, best = background[sentence], starts[sentence]
        for row in range(starts[sentence], starts[sentence + 1]):
            for column in range(len(sums)):
                change = statistics[row, column] - statistics[old, column]
                sums[column] = total[column] + change + _SMOOTHING
            scores[row] = inline_bleu(sums)
            best = row if scores[row] > scores[best] else best
        if greedy:
            background[sentence] = best
            for column in range(len(sums)):
                total[column] += statistics[best, column] - statistics[old, column]


@inline
def smoothed_bleu(matches: Array, length: int, reference_length: int) -> float:
    """Return one sentence's BLEU, with 1 added to the counts above unigrams (Lin and Och 2004)."""
    if not matches[0]:
        return 0.0
    product = matches[0] / length
    for order in range(1, ORDER):
        product *= (matches[order] + 1) / (max(length - order, 0) + 1)
    penalty = math.exp(1 - reference_length / length) if length < reference_length else 1.0
    return math.sqrt(math.sqrt(product)) * penalty


@kernel
def sentence_bleu(statistics: Integers) -> Doubles:
    """Return each candidate's smoothed BLEU."""
    scores = np.empty(len(statistics))
    for index in range(len(statistics)):
        row = statistics[index]
        scores[index] = smoothed_bleu(row, row[LENGTH], row[REFERENCE_LENGTH])
    return scores


def ter_oracles(lists: NBest, references: References, statistics: Integers) -> Offsets:
    """Return each list's candidate of lowest TER, the first on a tie.

    TER is slow. But no edit mends more than one unmatched word, which rules most candidates out.
    """
    oracles = lists.starts[:-1].copy()
    for sentence, first in enumerate(oracles.tolist()):
        own = references.words.slice(*references.starts[sentence : sentence + 2])
        if not own.rows:
            continue
        rows = statistics[first : lists.starts[sentence + 1]]
        bounds = np.maximum(rows[:, LENGTH], own.lengths().min()) - rows[:, 0]
        targets, best = list(map(own.row, range(own.rows))), (math.inf, first)
        for bound, row in sorted(
            zip(bounds.tolist(), range(first, first + len(rows)), strict=True)
        ):
            if (bound, row) > best:
                break
            best = min(best, *((edit_count(lists.words.row(row), t), row) for t in targets))
        oracles[sentence] = best[1]
    return oracles
