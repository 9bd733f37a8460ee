"""Linear mixtures of language models, and their weights by expectation maximisation.

    p(w | h) = sum over models i of weight(i) p_i(w | h)

The mixture knows every word of every model. A model shares its probability of `<unk>` equally
between that and the words which only others know, so each sums to one over the same words.
"""

import math
from collections.abc import Sequence

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Hashes, Offsets, Ragged, offsets
from iwsltmt.core.errors import UserError
from iwsltmt.core.jit import inline, kernel
from iwsltmt.formats.probing import ProbingModel
from iwsltmt.lm.choices import MAX_MODELS
from iwsltmt.lm.query import UNKNOWN_ID, score_sentences, word_ids

MAX_ITERATIONS = 1000
#: EM ends when a step gains less than this natural log of likelihood for each token.
_TOLERANCE = 1e-6
_LEAST_SCORE = -300.0


class Mixture:
    """Some models. Each adds its entry of `unknown_scores` to the score of a word that it lacks."""

    def __init__(self, models: Sequence[ProbingModel]) -> None:
        if not 1 <= len(models) <= MAX_MODELS:
            raise UserError(f"a mixture takes 1 to {MAX_MODELS} models, not {len(models)}")
        self.models = list(models)
        self.unknown_scores = np.zeros(len(models))
        if len(models) > 1:
            known = list(map(_word_hashes, models))
            lacking = len(np.unique(np.concatenate(known))) - np.array(list(map(len, known)))
            self.unknown_scores = -np.log10(1 + lacking)

    def probabilities(self, sentences: Ragged) -> Ragged:
        """Return a column for each model, of the probability of each word and sentence end.

        The words of `sentences` are given by their hashes.
        """
        columns = []
        for model, unknown_score in zip(self.models, self.unknown_scores, strict=True):
            ids = word_ids(model, sentences.values)
            is_unknown = np.insert(ids == UNKNOWN_ID, sentences.starts[1:], False)
            scores = score_sentences(model, Ragged(ids, sentences.starts))
            columns.append(10 ** np.clip(scores + unknown_score * is_unknown, _LEAST_SCORE, 0))
        return Ragged(np.column_stack(columns), offsets(sentences.lengths() + 1))


def _word_hashes(model: ProbingModel) -> Hashes:
    buckets = model.cells[model.first[0] : model.first[1]].reshape(-1, 3)
    hashes = buckets[:, :2].copy().view(np.uint64)[:, 0]
    return hashes[hashes != 0]


def checked_weights(weights: Sequence[float], models: int) -> Doubles:
    """Return given weights, scaled to sum to one."""
    if len(weights) != models or not (min(weights) >= 0 and 0 < sum(weights) < math.inf):
        raise UserError(f"expected {models} weights, one per model, none negative and not all 0")
    return np.array(weights) / sum(weights)


def sentence_weights(probabilities: Ragged, iterations: int = MAX_ITERATIONS) -> Doubles:
    """Return for each row of tokens the weights under which it is likeliest, from equal ones."""
    models = probabilities.values.shape[1]
    weights = np.full((probabilities.rows, models), 1 / models)
    _maximize(probabilities.values, probabilities.starts, iterations, weights, np.empty(models))
    return weights


def set_weights(probabilities: Ragged, iterations: int = MAX_ITERATIONS) -> Doubles:
    """Return the weights under which all rows together are likeliest."""
    return sentence_weights(
        probabilities._replace(starts=probabilities.starts[[0, -1]]), iterations
    )[0]


def heaviest_models(probabilities: Ragged) -> Array:
    """Return the model that has the most weight for each row."""
    return sentence_weights(probabilities).argmax(axis=1)


def group_weights(probabilities: Ragged) -> Doubles:
    """Return for each model the weights of the rows in which it is heaviest.

    These are the two-step weights of Sanchis-Trilles, Cettolo, Bertoldi and Federico (2009).
    """
    groups, models = heaviest_models(probabilities), probabilities.values.shape[1]
    members = (probabilities.take(np.flatnonzero(groups == group)) for group in range(models))
    return np.array(list(map(set_weights, members)))


def mixed_perplexity(probabilities: Ragged, weights: Doubles) -> float:
    """Return the perplexity of all rows, under the same weights or under a row of them for each."""
    shape = probabilities.rows, probabilities.values.shape[1]
    of_tokens = np.repeat(np.broadcast_to(weights, shape), probabilities.lengths(), axis=0)
    return math.exp(-np.log((probabilities.values * of_tokens).sum(axis=1)).mean())


@kernel
def _maximize(
    probabilities: Doubles, starts: Offsets, iterations: int, weights: Doubles, shares: Doubles
) -> None:
    for row in range(len(weights)):
        tokens = probabilities[starts[row] : starts[row + 1]]
        for _ in range(iterations if len(tokens) else 0):
            if _step(tokens, weights[row], shares) < _TOLERANCE:
                break


@inline
def _step(tokens: Doubles, weights: Doubles, shares: Doubles) -> float:
    """Set each weight to its model's mean share of a token. Return the least that this gains."""
    for model in range(len(weights)):
        shares[model] = 0
    for token in range(len(tokens)):
        total = 0.0
        for model in range(len(weights)):
            total += weights[model] * tokens[token, model]
        scale = 1 / (total * len(tokens))
        for model in range(len(weights)):
            shares[model] += tokens[token, model] * scale
    gain = 0.0  # The divergence of the new weights from the old, to the second order.
    for model in range(len(weights)):
        gain += weights[model] * (shares[model] - 1) ** 2 / 2
        weights[model] *= shares[model]
    return gain
