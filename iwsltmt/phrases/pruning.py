"""Keeping a large corpus's table within a size, by leaving out long pairs that were seen once.

They are most of such a table, and new text seldom has their sources. All pairs are still counted,
so those that stay have the scores that they have in the whole table.
"""

import numpy as np

from iwsltmt.core.arrays import Offsets
from iwsltmt.core.radix import Rows
from iwsltmt.phrases.layout import NEXT, PREVIOUS, Layout


class Pruning:
    """Is shown every pair, and then tells which to keep. Without `max_entries`, that is all."""

    def __init__(self, layout: Layout, max_entries: int | None) -> None:
        self._layout, self._max_entries = layout, max_entries
        self._ranks = np.zeros(layout.source_length + 1, np.int64)

    def count(self, pairs: Rows) -> None:
        if self._max_entries is not None:
            self._ranks += np.bincount(self._rank(pairs), minlength=len(self._ranks))

    @property
    def longest(self) -> int:
        """The most source words of a pair that is kept although it was seen once."""
        fitting = np.searchsorted(np.cumsum(self._ranks), self._max_entries or 0, side="right")
        return max(int(fitting) - 1, 1)

    @property
    def dropped(self) -> int:
        return int(self._ranks[self.longest + 1 :].sum())

    def kept(self, pairs: Rows) -> Offsets | None:
        """Return the rows to keep, or None if nothing is pruned."""
        return np.flatnonzero(self._rank(pairs) <= self.longest) if self.dropped else None

    def _rank(self, pairs: Rows) -> Offsets:
        """Return 0 for a repeated pair, and for the others the length of the source."""
        layout = self._layout
        lengths = sum(column != layout.source_gap for column in pairs.T[: layout.source_length])
        return np.where(sum(pairs.T[PREVIOUS:NEXT]) > 1, 0, lengths)
