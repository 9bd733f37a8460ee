"""The model of fast_align (Dyer et al. 2013): links are drawn towards the diagonal.

Generated word j of m links to given word i of n in proportion to exp(-tension |i/n - j/m|), with
both counted from 1.
"""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from iwsltmt.align.grid import MAX_WIDTH, Grid, shape_of
from iwsltmt.align.ibm1 import normalize
from iwsltmt.align.model import Model, require_within
from iwsltmt.core.arrays import Doubles, Floats
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.lanes import LANES, load, minimum, spread, store, total

NULL_PROBABILITY = 0.08
_TENSIONS = 0.1, 14.0
_LONGEST_STEP = 1.5


@dataclass(frozen=True)
class Diagonal(Model):
    """Its one parameter is the tension."""

    name = "diagonal"
    tension: Doubles = field(default_factory=lambda: np.array([4.0]))

    def __post_init__(self) -> None:
        require_within(self.tension, (1,), *_TENSIONS)

    def expect(self, grid: Grid) -> tuple[Doubles, Doubles]:
        scores, statistics = np.zeros(grid.given.rows), np.zeros(2)
        _expect(grid, self.tension[0], scores, statistics, *np.empty((3, MAX_WIDTH), np.float32))
        return scores, statistics

    def maximize(self, statistics: Doubles) -> Self:
        """Take one step of Newton's method. A long one would lock in the links found so far."""
        slope, curvature = statistics
        step = np.clip(slope / max(curvature, 1e-3), -_LONGEST_STEP, _LONGEST_STEP)
        return type(self)((self.tension + step).clip(*_TENSIONS))


@inline
def _lay_out_columns(
    given: int, width: int, tension: float, places: Floats, rising: Floats, falling: Floats
) -> None:
    """Tabulate i/n and exp(±tension i/n). Columns that are not words get no weight."""
    step, power = math.exp(tension / max(given, 1)), 1.0
    for i in range(width):
        is_word = 0 < i <= given
        places[i] = i / max(given, 1)
        rising[i], falling[i] = (power, 1 / power) if is_word else (0.0, 0.0)
        power *= step


@kernel
def _expect(
    grid: Grid, tension: float, scores: Doubles, statistics: Doubles,
    places: Floats, rising: Floats, falling: Floats,
) -> None:  # fmt: skip
    """The statistics are the expected log likelihood's slope and curvature in the tension."""
    cells = grid.cells
    for pair in range(len(scores)):
        rows, given, width = shape_of(grid, pair)
        _lay_out_columns(given, width, tension, places, rising, falling)
        step, power = math.exp(tension / max(rows, 1)), 1.0
        for row in range(rows):
            begin = grid.starts[pair] + row * width
            null, place = cells[begin], (row + 1) / rows
            power *= step
            weights = first_moment = second_moment = observed = spread(0)
            for i in range(0, width, LANES):
                weight = minimum(
                    load(rising, i) * spread(1 / power), load(falling, i) * spread(power)
                )
                offset = load(places, i) + spread(-place)
                distance = minimum(offset, offset * spread(-1)) * spread(-1)
                joint = weight * load(cells, begin + i)
                store(cells, begin + i, joint)
                weights = weights + weight
                first_moment = first_moment + weight * distance
                second_moment = second_moment + weight * distance * distance
                observed = observed + joint * distance
            divisor = total(weights)
            null *= divisor * NULL_PROBABILITY / (1 - NULL_PROBABILITY)
            cells[begin] = null
            mass = normalize(cells, begin, width)
            scores[pair] += math.log(mass * (1 - NULL_PROBABILITY) / divisor)
            linked, mean = 1 - null / mass, total(first_moment) / divisor
            statistics[0] += linked * mean - total(observed) / mass
            statistics[1] += linked * (total(second_moment) / divisor - mean * mean)
