"""Paired bootstrap resampling (Koehn 2004) for any metric, with sacrebleu's draws and formulas."""

from collections.abc import Callable, Sequence

import numpy as np
from sacrebleu.significance import estimate_ci

from iwsltmt.core.arrays import Doubles
from iwsltmt.core.blas import one_blas_thread

SAMPLES = 1000
SEED = 12345


@one_blas_thread
def resample(statistics: Doubles, value: Callable[[Sequence[float]], float]) -> Doubles:
    """Return a metric's value by output and draw, from its statistics by output and line.

    The draws are the same in every call.
    """
    lines = statistics.shape[1]
    generator = np.random.default_rng(SEED)
    draws = (np.bincount(generator.choice(lines, lines), minlength=lines) for _ in range(SAMPLES))
    return np.array([list(map(value, (times @ statistics).tolist())) for times in draws]).T


def interval(values: Doubles) -> float:
    """Return half the width of the 95% confidence interval."""
    return float(estimate_ci(values)[1])


def p_value(first: Doubles, second: Doubles, difference: float) -> float:
    """Return how often chance would part two outputs' scores by `difference` or more."""
    if difference == 0:
        return 1.0
    gaps = np.abs(second - first)
    return (int(np.sum(gaps - gaps.mean() > abs(difference))) + 1) / (SAMPLES + 1)
