"""One network, with one hidden layer, and how it scores.

As in Devlin et al. (2014), it is trained to normalise itself, so a word's score needs no sum over
the vocabulary, and what a word in a slot adds to the hidden layer is worked out just once. BLAS is
not used here, since it rounds a row according to its place in a batch.
"""

import math
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Doubles, Floats, Hashes, Integers, Offsets
from iwsltmt.core.hashing import find_slot, mix, table_size
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.lanes import LANES, load, maximum, spread, store, total
from iwsltmt.neural.contexts import JUMPS, SLOTS, Contexts
from iwsltmt.neural.pieces import PIECES


class Network(NamedTuple):
    """`hidden[slot, dimension, unit]` takes `embeddings[piece]` to rectified units.

    The units are a multiple of 16, and the first is always 1, as a bias. `outputs[piece]` and
    `jumps[:, jump]` weigh them. The marks and the generated side's pieces come first, and only they
    have outputs.
    """

    embeddings: Floats
    hidden: Floats
    outputs: Floats
    jumps: Floats


class _Memo(NamedTuple):
    """Input `i` adds the row `places[i]` of `added`. `keys` and `rows` find an equal context."""

    places: Integers
    added: Floats
    keys: Hashes
    rows: Integers


def score_pairs(network: Network, pieces: Integers, contexts: Contexts) -> Doubles:
    """Return ln p of each pair's words, and of its jumps. `pieces` has a row for each word id."""
    used = np.zeros(len(pieces) * SLOTS, np.bool_)
    used[contexts.inputs.values[: contexts.inputs.starts[-1]]] = True
    inputs, size = np.flatnonzero(used), table_size(len(contexts.words))
    added = np.zeros((len(inputs), network.outputs.shape[1]), np.float32)
    _precompute(network, pieces, inputs, added)
    places = np.cumsum(used, dtype=np.int32) - np.int32(1)
    memo = _Memo(places, added, np.zeros(size, np.uint64), np.empty(size, np.int32))
    scores = np.empty((len(contexts.words), 2))
    scratch = np.empty(added.shape[1], np.float32), np.empty(JUMPS, np.float32)
    _score(network.outputs, network.jumps.T.copy(), pieces, contexts, memo, *scratch, scores)
    return np.add.reduceat(scores, contexts.starts[:-1])


@inline
def add_to(sums: Floats, values: Floats, factor: float) -> None:
    for index in range(len(sums)):
        sums[index] += np.float32(factor) * values[index]


@kernel
def _precompute(network: Network, pieces: Integers, inputs: Offsets, added: Floats) -> None:
    for row in range(len(inputs)):
        word, slot = divmod(inputs[row], SLOTS)
        for dimension in range(network.embeddings.shape[1]):
            value = 0.0
            for piece in range(PIECES):
                value += network.embeddings[pieces[word, piece], dimension]
            add_to(added[row], network.hidden[slot, dimension], value)


@kernel
def _score(
    outputs: Floats, by_jump: Floats, pieces: Integers, contexts: Contexts, memo: _Memo,
    units: Floats, jumps: Floats, scores: Doubles,
) -> None:  # fmt: skip
    for row in range(len(scores)):
        inputs = contexts.inputs.values[
            contexts.inputs.starts[row] : contexts.inputs.starts[row + 1]
        ]
        key = mix(mix(np.uint64(0), contexts.words[row]), contexts.jumps[row])
        for index in range(len(inputs)):
            key = mix(key, inputs[index])
        slot = find_slot(memo.keys, key)
        if memo.keys[slot]:
            scores[row, 0], scores[row, 1] = scores[memo.rows[slot], 0], scores[memo.rows[slot], 1]
            continue
        memo.keys[slot], memo.rows[slot] = key, row
        _activate(memo, inputs, units)
        scores[row, 0] = 0
        for piece in range(PIECES):
            scores[row, 0] += _dot(units, outputs[pieces[contexts.words[row], piece]])
        for jump in range(JUMPS):
            jumps[jump] = _dot(units, by_jump[jump])
        scores[row, 1] = _log_softmax(jumps, contexts.jumps[row])


@inline
def _activate(memo: _Memo, inputs: Integers, units: Floats) -> None:
    """Fill in the hidden layer. Two registers at a time take a whole cache line of each row."""
    for unit in range(0, len(units), 2 * LANES):
        first = second = spread(0)
        for index in range(len(inputs)):
            added = memo.added[np.uint64(memo.places[np.uint64(inputs[index])])]
            first, second = first + load(added, unit), second + load(added, unit + LANES)
        store(units, unit, maximum(first, spread(0)))
        store(units, unit + LANES, maximum(second, spread(0)))
    units[0] = 1


@inline
def _dot(units: Floats, weights: Floats) -> float:
    sums = spread(0)
    for unit in range(0, len(units), LANES):
        sums = sums + load(units, unit) * load(weights, unit)
    return total(sums)


@inline
def _log_softmax(scores: Floats, chosen: int) -> float:
    highest, mass = scores[0], 0.0
    for index in range(len(scores)):
        highest = max(highest, scores[index])
    for index in range(len(scores)):
        mass += math.exp(scores[index] - highest)
    return scores[chosen] - highest - math.log(mass)
