"""Each line of an output beside each of its references, for metrics that take them one by one."""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Integers, Offsets, Ragged
from iwsltmt.metrics.bleu import References, match_ngrams


class Pairs(NamedTuple):
    """Line `l` has the rows `starts[l]` up to `starts[l + 1]` of both sides, at least one."""

    starts: Offsets
    outputs: Ragged
    references: Ragged

    def matches(self, order: int) -> Integers:
        """Return the n-grams that each pair shares, for n from 1 to `order`."""
        each = np.arange(self.outputs.rows + 1)
        found = match_ngrams(each, self.outputs, References(each, self.references), order)
        return found.statistics[:, :order]

    def least(self, statistics: list[Array], *keys: Array) -> Doubles:
        """Return for each line the columns of `statistics` at its first pair of least `keys`."""
        rows = np.lexsort([*reversed(keys), _lines(self.starts)])[self.starts[:-1]]
        return np.column_stack(statistics)[rows].astype(np.float64)


def pair_up(output: Ragged, references: References) -> Pairs:
    """Repeat each line of an output for each of its references."""
    return Pairs(references.starts, output.take(_lines(references.starts)), references.words)


def mean_lengths(references: References) -> Doubles:
    """Return the mean length of each line's references."""
    return np.diff(references.words.starts[references.starts]) / np.diff(references.starts)


def _lines(starts: Offsets) -> Offsets:
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))
