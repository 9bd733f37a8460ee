"""Bayesian adaptation of the tuned weights (Sanchis-Trilles and Casacuberta 2010).

A candidate scores the sum, over sampled weights w, of (p(A | w) p(e | f, w))^(1 / delta) p(w).
A is the adaptation set, and the prior p(w) is a Gaussian around the tuned weights.

UPV's p(A | w) is the probability of the candidates of lowest TER. That favours weights which give
short output, so by default its log is rather the BLEU of what w chooses, counted in words.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from iwsltmt.align.saving import Parameters
from iwsltmt.core.arrays import Array, Doubles, Floats
from iwsltmt.core.blas import one_blas_thread
from iwsltmt.core.errors import UserError
from iwsltmt.metrics.bleu import REFERENCE_LENGTH, STATISTICS, bleu
from iwsltmt.rerank.choices import BayesSettings
from iwsltmt.rerank.lists import Batch
from iwsltmt.rerank.quality import ter_oracles
from iwsltmt.rerank.ranker import Ranker, Training

_LARGEST_MOVE = 0.5
#: A sample whose share is this far below the largest, in logs, changes nothing and is dropped.
_NEGLIGIBLE = 15.0


@dataclass
class Bayes(Ranker):
    """A column of `samples` weighs the features. Its share is ln p(A | w)^(1/delta) p(w)."""

    samples: Doubles
    shares: Doubles
    delta: float

    @one_blas_thread
    def score(self, batch: Batch, dense: Floats, aligner: Parameters | None) -> Doubles:
        lists = itertools.pairwise(batch.lists.starts.tolist())
        terms = (_log_posteriors(dense[slice(*rows)], self.samples) / self.delta for rows in lists)
        return np.concatenate([_log_sum(term + self.shares, axis=1) for term in terms])

    @one_blas_thread
    def strengths(self, names: Sequence[str], spreads: Doubles) -> dict[str, float]:
        mean = self.samples @ np.exp(self.shares - _log_sum(self.shares, axis=0))
        return dict(zip(names, (mean * spreads).tolist(), strict=True))


@one_blas_thread
def train_bayes(training: Training, settings: BayesSettings) -> Bayes:
    lists, dense = training.batch.lists, training.dense
    tuned = _tuned_weights(dense, lists.features.shape[1])
    if not (size := np.abs(tuned).sum()):
        raise UserError("Bayesian adaptation needs lists whose totals follow from their features")
    moves = sample_weights(tuned / size, settings.samples, training.random) - tuned / size
    # As changes to the total, so that the tuned weights rank exactly as the first pass did.
    samples = np.vstack([np.full(settings.samples, 1 / size), moves.T])
    likelihood = _bleu_in_words if settings.likelihood == "bleu" else _oracle_log_probability
    likelihoods = likelihood(training, samples)
    shares = likelihoods / settings.delta - np.square(moves).sum(axis=1) / (2 * settings.variance)
    kept = shares > shares.max() - _NEGLIGIBLE
    return Bayes(samples[:, kept], shares[kept] - shares.max(), settings.delta)


def sample_weights(tuned: Doubles, count: int, random: np.random.Generator) -> Doubles:
    """Return `tuned`, then copies with each weight in turn moved, and sizes that sum to 1."""
    samples, rows = np.tile(tuned, (count, 1)), np.arange(1, count)
    samples[rows, (rows - 1) % len(tuned)] += random.uniform(-1, 1, count - 1) * _LARGEST_MOVE
    return samples / np.abs(samples).sum(axis=1, keepdims=True)


def _oracle_log_probability(training: Training, samples: Doubles) -> Doubles:
    lists, total = training.batch.lists, np.zeros(samples.shape[1])
    oracles = ter_oracles(lists, training.references, training.statistics)
    for sentence in np.flatnonzero(np.diff(training.references.starts)):
        first, stop = lists.starts[sentence : sentence + 2]
        total += _log_posteriors(training.dense[first:stop], samples)[oracles[sentence] - first]
    return total


def _bleu_in_words(training: Training, samples: Doubles) -> Doubles:
    sums = np.zeros((samples.shape[1], STATISTICS))
    for first, stop in itertools.pairwise(training.batch.lists.starts.tolist()):
        sums += training.statistics[first + (training.dense[first:stop] @ samples).argmax(axis=0)]
    return np.array(list(map(bleu, sums))) * sums[0, REFERENCE_LENGTH]


def _tuned_weights(dense: Floats, own: int) -> Doubles:
    """Recover the first pass's weights from its totals, by least squares. Added features get 0."""
    values, weights = dense.astype(np.float64), np.zeros(dense.shape[1] - 1)
    weights[:own] = np.linalg.lstsq(values[:, 1 : 1 + own], values[:, 0], rcond=1e-6)[0]
    return weights


def _log_posteriors(dense: Floats, samples: Doubles) -> Doubles:
    """Return ln p(e | f, w) for one list, with a row for each candidate."""
    scores = dense @ samples
    return scores - _log_sum(scores, axis=0)


def _log_sum(logs: Array, axis: int) -> Array:
    highest = logs.max(axis=axis, keepdims=True)
    return np.log(np.exp(logs - highest).sum(axis=axis)) + highest.squeeze(axis)
