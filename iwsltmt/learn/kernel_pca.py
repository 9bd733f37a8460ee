"""Kernel principal components (Schölkopf, Smola and Müller 1998).

Wu, Su and Carpuat (2004) choose a word's sense by the nearest examples among such components.
"""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Doubles
from iwsltmt.core.blas import one_blas_thread

#: An eigenvalue below this share of the largest is rounding noise.
_NEGLIGIBLE = 1e-6


class Components(NamedTuple):
    """A point whose kernel values with the examples are `k` lies at `k @ axes - shifts`.

    An axis sums to zero, so `k` need not be centred. Example `e` lies at `axes[e] * eigenvalues`.
    """

    axes: Doubles
    eigenvalues: Doubles
    shifts: Doubles


@one_blas_thread
def find_components(gram: Doubles, count: int) -> Components:
    """Return up to `count` components, the largest first, from the examples' kernel matrix."""
    means = gram.mean(axis=0)
    eigenvalues, vectors = np.linalg.eigh(gram - means - means[:, None] + means.mean())
    kept = np.flatnonzero(eigenvalues > _NEGLIGIBLE * max(eigenvalues[-1], 1))[::-1][:count]
    axes = vectors[:, kept] / np.sqrt(eigenvalues[kept])
    return Components(axes, eigenvalues[kept], means @ axes)
