"""What every method is given, and what it returns."""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Doubles, Flags, Integers, Offsets
from iwsltmt.formats.text import Block
from iwsltmt.select.choices import Settings
from iwsltmt.select.pool import Pool
from iwsltmt.select.sides import Side


class Task(NamedTuple):
    """The texts but the pool are whole and prepared. Lists have the source, then the target."""

    settings: Settings
    pool: Pool
    sides: list[Side]
    in_domain: list[Block]
    #: The source side of the pairs that were chosen earlier.
    earlier: Block
    #: The source that is to be translated. It is empty if none was given.
    test: Block
    #: By pair of the pool: its source words, whether it may be chosen, and its part of `limit`.
    words: Integers
    eligible: Flags
    costs: Integers
    limit: int


class Ranking(NamedTuple):
    """Eligible pairs from the best down, at least as far as the limit, and their scores."""

    numbers: Offsets
    scores: Doubles


def highest_first(task: Task, scores: Doubles) -> Ranking:
    """Rank by a score for each pair of the pool. Of equals, the earlier comes first."""
    numbers = np.flatnonzero(task.eligible)
    numbers = numbers[np.argsort(-scores[numbers], kind="stable")]
    return Ranking(numbers, scores[numbers])


def reaching(costs: Integers, limit: int) -> int:
    """Return how many items it takes for their costs to reach a limit, or else all."""
    return min(int(np.searchsorted(np.cumsum(costs), limit)) + 1, len(costs))


def rank_at_random(task: Task) -> Ranking:
    """Score each pair with a random number from 0 to 1."""
    return highest_first(task, np.random.default_rng(task.settings.seed).random(len(task.words)))
