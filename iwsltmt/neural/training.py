"""Training a network by minibatch gradient descent, with dropout.

The softmax over words is estimated from the batch's own words and a sample of others (Jean et al.
2015), and a penalty on its log normaliser keeps that near zero (Devlin et al. 2014).
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Floats, Integers, Offsets, Ragged
from iwsltmt.core.blas import one_blas_thread
from iwsltmt.core.jit import inline, kernel
from iwsltmt.neural.contexts import EDGE, JUMPS, SLOTS, Contexts, Linked, find_contexts
from iwsltmt.neural.network import Network, add_to
from iwsltmt.neural.pieces import PIECES

DIMENSIONS, UNITS = 48, 192

_BATCH, _SAMPLED = 256, 192
_NORMALISER_PENALTY = 0.1
_INPUT_DROPOUT, _UNIT_DROPOUT = 0.3, 0.15
#: The first step sizes for pieces and for the layers. They fall to zero in a straight line.
_PIECE_RATE, _LAYER_RATE = 0.01, 0.003
_DECAY = 0.99
#: Contexts are found, and shuffled, for about so many words at a time.
_SHUFFLED = 1 << 17


class _Gradient(NamedTuple):
    """The gradient of a table's rows, zero between steps, and its recent mean square."""

    rows: Floats
    squares: Floats
    steps: Integers


@one_blas_thread
def train_network(
    pairs: Linked,
    pieces: Integers,
    outputs: int,
    epochs: float,
    random: np.random.Generator,
    advance: Callable[[int], object] = int,
) -> Network:
    """Train on word ids, each with a row of `pieces`. The first `outputs` pieces are predicted."""
    trainer = _Trainer(pairs, pieces, outputs, random)
    total, done = epochs * (len(pairs.generated.values) + pairs.generated.rows), 0
    batches = _batches(pairs, random)
    while done < total:
        contexts, rows = next(batches)
        trainer.step(contexts, rows, 1 - done / total)
        done += len(rows)
        advance(len(rows))
    return trainer.network


def _batches(pairs: Linked, random: np.random.Generator) -> Iterator[tuple[Contexts, Offsets]]:
    """Yield contexts with some of their rows, in random order and without end."""
    parts = len(pairs.generated.values) // _SHUFFLED + 1
    while True:
        for chosen in np.array_split(random.permutation(pairs.generated.rows), parts):
            contexts = find_contexts(pairs.take(chosen))
            order = random.permutation(len(contexts.words))
            for first in range(0, len(order), _BATCH):
                yield contexts, order[first : first + _BATCH]


class _Trainer:
    def __init__(
        self, pairs: Linked, pieces: Integers, outputs: int, random: np.random.Generator
    ) -> None:
        counts = np.bincount(pairs.generated.values, minlength=EDGE + 1)
        counts[EDGE] = pairs.generated.rows
        shares, flattened = counts / counts.sum(), np.sqrt(counts) / np.sqrt(counts).sum()
        included = 1 - (1 - shares) ** _BATCH * (1 - flattened) ** _SAMPLED
        self._corrections = np.log(np.maximum(included, 1e-30)).astype(np.float32)
        self._cumulative = np.cumsum(flattened)[:-1]
        self._pieces, self._random = pieces, random
        self.network = _initial_network(pieces, outputs, shares, random)
        self._gradients = [_no_gradient(_as_rows(table)) for table in self.network]
        self._masks: dict[float, Array] = {
            rate: (random.random(2 * _BATCH * SLOTS * DIMENSIONS) >= rate) / np.float32(1 - rate)
            for rate in (_INPUT_DROPOUT, _UNIT_DROPOUT)
        }

    def step(self, contexts: Contexts, rows: Offsets, remaining: float) -> None:
        """Take a step for some contexts, in proportion to how much of the training remains."""
        network, (of_embeddings, of_hidden, of_outputs, of_jumps) = self.network, self._gradients
        inputs, hidden = contexts.inputs.take(rows), _as_rows(network.hidden)
        seen = np.zeros((len(rows), SLOTS, DIMENSIONS), np.float32)
        _embed(inputs, self._pieces, network.embeddings, seen)
        input_mask = self._mask(_INPUT_DROPOUT, len(rows), SLOTS * DIMENSIONS)
        seen = seen.reshape(input_mask.shape) * input_mask
        units = seen @ hidden
        unit_mask = self._mask(_UNIT_DROPOUT, *units.shape) * (units > 0)
        units *= unit_mask
        units[:, 0], unit_mask[:, 0] = 1, 0

        words, weights, word_errors = self._word_errors(units, contexts.words[rows])
        jump_errors = units @ network.jumps
        _softmax(jump_errors)
        jump_errors[np.arange(len(rows)), contexts.jumps[rows]] -= 1
        unit_errors = (word_errors @ weights + jump_errors @ network.jumps.T) * unit_mask
        seen_errors = (unit_errors @ hidden.T * input_mask).reshape(-1, SLOTS, DIMENSIONS)

        np.matmul(units.T, jump_errors, out=of_jumps.rows)
        np.matmul(seen.T, unit_errors, out=of_hidden.rows)
        for table, gradient in (network.jumps, of_jumps), (hidden, of_hidden):
            _descend(table, gradient, np.arange(len(table)), _LAYER_RATE * remaining)
        word_errors = (word_errors.T @ units)[:, None]
        for table, gradient, used, errors in [
            (network.outputs, of_outputs, words, word_errors),
            (network.embeddings, of_embeddings, inputs, seen_errors),
        ]:
            touched = _spread(used, self._pieces, errors, gradient.rows)
            _descend(table, gradient, touched, _PIECE_RATE * remaining)

    def _word_errors(self, units: Floats, right: Array) -> tuple[Ragged, Floats, Floats]:
        """Return sampled words as inputs, their output weights, and their scores' gradient."""
        drawn = np.searchsorted(self._cumulative, self._random.random(_SAMPLED), side="right")
        sample, places = np.unique(np.concatenate([right, drawn]), return_inverse=True)
        words = Ragged(sample.astype(np.int32) * SLOTS, np.arange(len(sample) + 1))
        weights = np.zeros((len(sample), 1, UNITS), np.float32)
        _embed(words, self._pieces, self.network.outputs, weights)
        chosen = np.arange(len(right)), places[: len(right)]
        errors = units @ weights[:, 0].T - self._corrections[sample]
        errors[chosen] += self._corrections[right]
        errors *= 1 + 2 * _NORMALISER_PENALTY * _softmax(errors)
        errors[chosen] -= 1
        return words, weights[:, 0], errors

    def _mask(self, rate: float, rows: int, columns: int) -> Floats:
        """Return a dropout mask. A random stretch of one long mask is cheaper than a new one."""
        first = self._random.integers(len(self._masks[rate]) - rows * columns)
        return self._masks[rate][first : first + rows * columns].reshape(rows, columns)


def _initial_network(
    pieces: Integers, outputs: int, shares: Doubles, random: np.random.Generator
) -> Network:
    def normal(deviation: float, *shape: int) -> Floats:
        return deviation * random.standard_normal(shape, np.float32)

    network = Network(
        normal(0.05, pieces.max() + 1, DIMENSIONS),
        normal(1 / math.sqrt(SLOTS * DIMENSIONS), SLOTS, DIMENSIONS, UNITS),
        normal(0.02, outputs, UNITS),
        normal(0.02, UNITS, JUMPS),
    )
    present = np.flatnonzero(shares)
    network.outputs[pieces[present, 0], 0] = np.log(shares[present])
    return network


def _as_rows(table: Floats) -> Floats:
    return table.reshape(-1, table.shape[-1])


def _no_gradient(table: Floats) -> _Gradient:
    squares = np.zeros(len(table), np.float32)
    return _Gradient(np.zeros_like(table), squares, np.zeros(len(table), np.int32))


def _softmax(scores: Floats) -> Floats:
    """Turn each row into probabilities in place, and return a column of log normalisers."""
    highest = scores.max(axis=1, keepdims=True)
    np.exp(np.maximum(scores - highest, -40), out=scores)  # Subnormal numbers are very slow.
    totals = scores.sum(axis=1, keepdims=True)
    scores /= totals
    return highest + np.log(totals)


@kernel
def _embed(inputs: Ragged, pieces: Integers, table: Floats, sums: Floats) -> None:
    """Add the vectors of each row's inputs to `sums[row, slot]`."""
    for row in range(len(sums)):
        for at in range(inputs.starts[row], inputs.starts[row + 1]):
            word, slot = divmod(inputs.values[at], SLOTS)
            for piece in range(PIECES):
                add_to(sums[row, slot], table[pieces[word, piece]], 1.0)


@kernel
def _spread(inputs: Ragged, pieces: Integers, errors: Floats, gradient: Floats) -> Offsets:
    """Take the gradient of `_embed`'s sums back to its table. Return the rows that it reaches."""
    reached = np.zeros(len(gradient), np.bool_)
    for row in range(len(errors)):
        for at in range(inputs.starts[row], inputs.starts[row + 1]):
            word, slot = divmod(inputs.values[at], SLOTS)
            for piece in range(PIECES):
                add_to(gradient[pieces[word, piece]], errors[row, slot], 1.0)
                reached[pieces[word, piece]] = True
    return np.flatnonzero(reached)


@inline
def _mean_square(values: Floats) -> float:
    """Every fourth value gives an estimate that is good enough for a step size."""
    total = 0.0
    for index in range(1, len(values), 4):
        total += values[index] * values[index]
    return 4 * total / len(values)


@kernel
def _descend(table: Floats, gradient: _Gradient, rows: Offsets, rate: float) -> None:
    """Move rows by RMSProp, with one step size for each row, and clear their gradient."""
    for row in rows:
        own = gradient.rows[row]
        gradient.steps[row] += 1
        share = max(1 / gradient.steps[row], 1 - _DECAY)
        gradient.squares[row] += share * (_mean_square(own) - gradient.squares[row])
        add_to(table[row], own, -rate / math.sqrt(gradient.squares[row] + 1e-4))
        for index in range(len(own)):
            own[index] = 0
