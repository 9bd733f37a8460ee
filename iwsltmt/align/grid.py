"""What a model works on: for one direction, a matrix of numbers for each pair of a batch.

The forward direction generates the target words given the source, and the reverse one the source
words given the target. A model is written once, for one direction, in these two terms.
"""

from typing import NamedTuple

import numpy as np

from iwsltmt.align.bitext import MAX_WORDS, Bitext
from iwsltmt.core.arrays import Floats, Offsets, Ragged, offsets
from iwsltmt.core.jit import inline
from iwsltmt.core.lanes import LANES

#: No matrix is wider than this.
MAX_WIDTH = (MAX_WORDS // LANES + 1) * LANES


class Grid(NamedTuple):
    """Pair `p`'s matrix is `cells[starts[p]:starts[p + 1]]`, with one row per generated word.

    Column 0 stands for the empty word, and column `i + 1` for given word `i`. Zeros pad each row
    to whole lanes. The lexicon fills in t(generated | given), and a model turns that into the
    posterior probability of each link.
    """

    cells: Floats
    starts: Offsets
    given: Ragged
    generated: Ragged


class Grids(NamedTuple):
    """The same pairs in both directions."""

    forward: Grid
    reverse: Grid


def blank_grids(batch: Bitext) -> Grids:
    """Return matrices of zeros for a batch."""
    return Grids(_blank(batch.source, batch.target), _blank(batch.target, batch.source))


def _blank(given: Ragged, generated: Ragged) -> Grid:
    starts = offsets((given.lengths() // LANES + 1) * LANES * generated.lengths())
    return Grid(np.zeros(starts[-1], np.float32), starts, given, generated)


@inline
def shape_of(grid: Grid, pair: int) -> tuple[int, int, int]:
    """Return a pair's numbers of generated and of given words, and the width of its matrix."""
    given = grid.given.starts[pair + 1] - grid.given.starts[pair]
    generated = grid.generated.starts[pair + 1] - grid.generated.starts[pair]
    return generated, given, (given // LANES + 1) * LANES


@inline
def cells_of_source(forward: Grid, reverse: Grid, pair: int, i: int) -> tuple[int, int, int]:
    """Return (row, column, step), which locate the links of source word `i`.

    That to target word `j` is `reverse.cells[row + j]` and `forward.cells[column + j * step]`.
    """
    row = reverse.starts[pair] + i * shape_of(reverse, pair)[2] + 1
    return row, forward.starts[pair] + i + 1, shape_of(forward, pair)[2]
