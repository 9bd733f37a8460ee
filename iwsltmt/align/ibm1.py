"""IBM model 1 (Brown et al. 1993): every position is as likely as any other."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from iwsltmt.align.grid import Grid, shape_of
from iwsltmt.align.model import Model
from iwsltmt.core.arrays import Doubles, Floats
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.lanes import LANES, load, spread, store, total


@dataclass(frozen=True)
class Ibm1(Model):
    """It has no parameters beyond the lexicon."""

    name = "ibm1"

    def expect(self, grid: Grid) -> tuple[Doubles, Doubles]:
        scores = np.zeros(grid.given.rows)
        _expect(grid, scores)
        return scores, np.zeros(0)

    def maximize(self, statistics: Doubles) -> Self:
        return self


@inline
def normalize(cells: Floats, begin: int, width: int) -> float:
    """Scale a row to sum to 1, and return what it summed to."""
    sums = spread(0)
    for at in range(begin, begin + width, LANES):
        sums = sums + load(cells, at)
    mass = total(sums)
    for at in range(begin, begin + width, LANES):
        store(cells, at, load(cells, at) * spread(np.float32(1) / mass))
    return np.float64(mass)


@kernel
def _expect(grid: Grid, scores: Doubles) -> None:
    for pair in range(len(scores)):
        rows, given, width = shape_of(grid, pair)
        for row in range(rows):
            mass = normalize(grid.cells, grid.starts[pair] + row * width, width)
            scores[pair] += math.log(mass / (given + 1))
