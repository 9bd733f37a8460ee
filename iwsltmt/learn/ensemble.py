"""Training the four voters on one choice among a few classes, such as one word's senses."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Floats, Ragged, offsets
from iwsltmt.core.blas import one_blas_thread
from iwsltmt.learn.bayes import train_bayes
from iwsltmt.learn.boosting import train_boosting
from iwsltmt.learn.classifiers import Classifier
from iwsltmt.learn.examples import Examples, Linear, holders_of, make_examples
from iwsltmt.learn.kernel_pca import find_components
from iwsltmt.learn.maxent import train_maxent
from iwsltmt.learn.templates import template_of


class Settings(NamedTuple):
    """What the voters are trained with. A feature must occur `min_count` times.

    Naive Bayes counts dependent evidence many times over, so it is scaled by `bayes_scale`.
    Kernel PCA costs the cube of its examples, and takes at most `points` of them.
    A summed weight smaller than `least_weight` is not kept.
    """

    min_count: int
    bayes_smoothing: float
    bayes_scale: float
    variance: float
    passes: int
    rounds: int
    stump_smoothing: float
    points: int
    components: int
    least_weight: float = 0


def train_classifier(
    keys: Ragged, shares: Array, strengths: Floats, voters: Mapping[str, float], settings: Settings
) -> Classifier:
    """Learn from each example's feature keys and shares of the classes.

    `strengths` are by template, and `voters` gives each chosen voter's share of the vote.
    """
    examples = make_examples(keys, shares, settings.min_count)
    examples = examples._replace(strengths=strengths[template_of(examples.keys)])
    prior = (examples.shares.sum(axis=0) + 1e-3) / len(shares)
    weights, bias = np.zeros_like(examples.counts), np.zeros_like(prior)
    for voter in [voter for voter in voters if voter != "kpca"]:
        model = _train_linear(voter, examples, settings)
        weights += voters[voter] * model.weights
        bias += voters[voter] * model.bias
    points = spread(len(shares), min(len(shares), settings.points) if "kpca" in voters else 0)
    holders = holders_of(examples.features.take(points), len(examples.keys))
    scales = _scales(keys.take(points), strengths)
    neighbours = _train_neighbours(examples, points, holders, scales, settings)
    is_kept = abs(weights) > settings.least_weight
    used = np.flatnonzero(is_kept.any(axis=1) | (holders.lengths() > 0))
    pairs = offsets(is_kept[used].sum(axis=1)), np.nonzero(is_kept)[1], weights[is_kept]
    holder_starts = offsets(holders.lengths()[used]) if len(points) else np.zeros(0)
    return Classifier.of(
        examples.keys[used], *pairs, bias, prior, holder_starts, holders.values, *neighbours
    )


def spread(size: int, count: int) -> Array:
    """Return `count` indices below `size`, evenly apart."""
    return np.arange(count) * size // max(count, 1)


def _train_linear(voter: str, examples: Examples, settings: Settings) -> Linear:
    if voter == "maxent":
        return train_maxent(examples, settings.variance, settings.passes)
    if voter == "boosting":
        return train_boosting(examples, settings.rounds, settings.stump_smoothing)
    weights, bias = train_bayes(examples, settings.bayes_smoothing)
    return Linear(settings.bayes_scale * weights, settings.bayes_scale * bias)


def _scales(keys: Ragged, strengths: Floats) -> Array:
    """Return what brings each example to length one."""
    rows = np.repeat(np.arange(keys.rows), keys.lengths())
    return np.bincount(rows, strengths[template_of(keys.values)] ** 2, keys.rows) ** -0.5


@one_blas_thread
def _train_neighbours(
    examples: Examples, points: Array, holders: Ragged, scales: Array, settings: Settings
) -> tuple[Array, ...]:
    """Return a `Classifier`'s arrays from `scales` on. The kernel is the square of the cosine."""
    if not len(points):
        return (np.zeros(0),) * 5
    shared = np.flatnonzero(holders.lengths() > 1)
    owners = holders.take(shared)
    vectors = np.zeros((len(shared), len(points)), np.float32)
    rows = np.repeat(np.arange(len(shared)), owners.lengths())
    vectors[rows, owners.values] = examples.strengths[shared][rows]
    gram = (vectors.T @ vectors * scales * scales[:, None]) ** 2
    np.fill_diagonal(gram, 1)
    axes, eigenvalues, shifts = find_components(gram, settings.components)
    lengths = np.maximum(np.linalg.norm(axes * eigenvalues, axis=1), 1e-6)
    spectrum = np.concatenate([eigenvalues, shifts])
    return scales, axes, spectrum, lengths, examples.shares[points]
