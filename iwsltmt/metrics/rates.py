"""TER, word error rate, position-independent error rate, and unigram precision and recall.

Each is a ratio of sums over lines. A line's statistics are its two terms, against the one reference
that suits it best. The order of the references never matters.
"""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from iwsltmt.core.arrays import Array, Doubles, Offsets, Ragged
from iwsltmt.core.threads import ordered_map
from iwsltmt.metrics.bleu import References
from iwsltmt.metrics.pairs import Pairs, mean_lengths, pair_up
from iwsltmt.metrics.ter import edit_counts

_PAIRS_PER_TASK = 200


def translation_edits(output: Ragged, references: References, threads: int | None) -> Doubles:
    """Return the fewest edits, shifts among them, and the references' mean length."""
    pairs = pair_up(output, references)

    def count(first: int) -> Offsets:
        stop = first + _PAIRS_PER_TASK
        return edit_counts(pairs.outputs.slice(first, stop), pairs.references.slice(first, stop))

    firsts = range(0, pairs.outputs.rows, _PAIRS_PER_TASK)
    edits = np.concatenate(list(ordered_map(count, firsts, threads)))
    return np.column_stack([pairs.least([edits], edits), mean_lengths(references)])


def word_errors(output: Ragged, references: References) -> Doubles:
    """Return the fewest insertions, deletions and substitutions, and that reference's length."""
    pairs = pair_up(output, references)
    errors = map(Levenshtein.distance, pairs.outputs.tolist(), pairs.references.tolist())
    return _fewest(pairs, np.fromiter(errors, np.int64))


def unordered_errors(output: Ragged, references: References) -> Doubles:
    """Return the same when word order is free (Tillmann et al. 1997)."""
    pairs = pair_up(output, references)
    longer = np.maximum(pairs.outputs.lengths(), pairs.references.lengths())
    return _fewest(pairs, longer - pairs.matches(1)[:, 0])


def precision(output: Ragged, references: References) -> Doubles:
    """Return the words shared with the reference of highest F1, and the output's length."""
    return np.column_stack([recall(output, references)[:, 0], output.lengths()])


def recall(output: Ragged, references: References) -> Doubles:
    """Return the words shared with the shortest reference of highest F1, and its length."""
    pairs = pair_up(output, references)
    matches, lengths = pairs.matches(1)[:, 0], pairs.references.lengths()
    shares = matches / np.maximum(pairs.outputs.lengths() + lengths, 1)
    return pairs.least([matches, lengths], -shares, lengths)


def percentage(sums: Sequence[float]) -> float:
    """Return the first sum as a percentage of the second."""
    return 100 * sums[0] / max(sums[1], 1)


def _fewest(pairs: Pairs, errors: Array) -> Doubles:
    """Of references with equally few errors, the longest counts."""
    lengths = pairs.references.lengths()
    return pairs.least([errors, lengths], errors, -lengths)
