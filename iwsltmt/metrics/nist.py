"""The NIST score (Doddington 2002), as mteval-v13a.pl computes it.

A line's statistics are the information in its matching n-grams for n = 1 to 5, its n-gram counts
for the same orders, and the mean length of its references.
"""

import math
from collections.abc import Sequence

import numpy as np

from iwsltmt.core.arrays import Doubles, Hashes, Offsets, Ragged
from iwsltmt.core.hashing import mix
from iwsltmt.core.jit import kernel
from iwsltmt.metrics.bleu import References, match_ngrams
from iwsltmt.metrics.pairs import mean_lengths

ORDER = 5

#: Makes the length penalty one half at two thirds of the references' length.
_BETA = math.log(0.5) / math.log(1.5) ** 2


def nist_statistics(output: Ragged, references: References, zero: int) -> Doubles:
    """Weigh matches by how surprising they are in all the references. `zero` is the id of `0`."""
    found = match_ngrams(np.arange(output.rows + 1), output, references, ORDER)
    lines = np.repeat(np.arange(output.rows), output.lengths())
    contexts = np.full(len(lines), words := len(references.words.values))
    information = []
    for order, (ngrams, known) in enumerate(
        zip(_ngram_hashes(output), _ngram_hashes(references.words), strict=True)
    ):
        counts, matched = _occurrences(ngrams, known), (found.matched >> order & 1) == 1
        bits = np.log2(contexts[matched] / counts[matched])
        information.append(np.bincount(lines[matched], bits, output.rows))
        # The string "0" is false in Perl, so mteval takes that context for none.
        contexts = counts if order else np.where(output.values == zero, words, counts)
    totals = found.statistics[:, ORDER : 2 * ORDER]
    return np.column_stack([*information, totals, mean_lengths(references)])


def nist(sums: Sequence[float]) -> float:
    """Return the score for summed statistics."""
    length, reference_length = sums[ORDER], sums[2 * ORDER]
    if not length or not reference_length:
        return 0.0
    penalty = math.exp(_BETA * math.log(min(length / reference_length, 1)) ** 2)
    return penalty * sum(sums[order] / max(sums[ORDER + order], 1) for order in range(ORDER))


def _occurrences(wanted: Hashes, among: Hashes) -> Offsets:
    among, (distinct, places) = np.sort(among), np.unique(wanted, return_inverse=True)
    return (among.searchsorted(distinct, "right") - among.searchsorted(distinct))[places]


@kernel
def _ngram_hashes(text: Ragged) -> Hashes:
    """Return by order the n-gram that begins at each word, or 0 where the line ends first."""
    hashes = np.empty((ORDER, len(text.values)), np.uint64)
    for line in range(len(text.starts) - 1):
        end = text.starts[line + 1]
        for begin in range(text.starts[line], end):
            key = np.uint64(0)
            for order in range(ORDER):
                key = mix(key, text.values[begin + order]) if begin + order < end else np.uint64(0)
                hashes[order, begin] = key
    return hashes
