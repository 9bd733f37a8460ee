"""The third step of training: interpolated absolute discounting (Chen and Goodman 1998).

    p(w | h) = (count(h w) - discount) / count(h .) + backoff(h) p(w | h less its oldest word)

Modified Kneser-Ney has adjusted counts, and modified shift-beta, as in IRSTLM, raw
ones. Witten-Bell is the same formula with each raw count raised by 1, and a discount of 1.

Counting wrote each context after its children, so reading backwards meets it before them, while
the probabilities that they interpolate with are at hand. Contexts then come sorted from their
newest word back, which is the order in which the model lists them as n-grams.
"""

import logging
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Floats, Offsets, WordIds
from iwsltmt.core.casts import int64
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.radix import Rows
from iwsltmt.core.spool import Spool
from iwsltmt.formats.arpa import LOG_ZERO
from iwsltmt.formats.arpa_writer import DECIMAL_SCALE
from iwsltmt.lm.choices import WITTEN_BELL
from iwsltmt.lm.windows import BEGIN

_LEAST_DISCOUNT = 1e-9  # With 0, even if rounded up, unseen words could be impossible.

_logger = logging.getLogger(__name__)


class Smoothed(NamedTuple):
    """The next n-grams of one order, and the next backoffs of that order, which belong to others.

    A row is an n-gram's words, newest first, and the bits of its log probability. Both kinds of
    weight carry the flags of a probing model in their signs.
    """

    order: int
    rows: Rows
    backoffs: Floats


class _Output(NamedTuple):
    """Room for the rows and backoffs of each order, and how many cells of each are filled."""

    rows: Rows
    backoffs: Floats
    filled: Offsets


def estimate_discounts(frequencies: Offsets, smoothing: str, fallback: Sequence[float]) -> Doubles:
    """Return each order's discounts for counts of 0, 1, 2 and more, by equation 26 of the paper."""
    if smoothing == WITTEN_BELL:
        return np.tile([0.0, 1.0, 1.0, 1.0], (len(frequencies), 1))
    discounts = np.zeros((len(frequencies), 4))
    counts = np.arange(1, 4)
    for order, seen in enumerate(frequencies, start=1):
        with np.errstate(divide="ignore", invalid="ignore"):
            scale = seen[1] / (seen[1] + 2 * seen[2])
            estimate = counts - (counts + 1) * scale * seen[2:5] / seen[1:4]
        is_sound = seen[1:4].all() and (estimate > _LEAST_DISCOUNT).all()
        discounts[order - 1, 1:] = estimate if is_sound else fallback
        if not is_sound and seen.any():
            _logger.warning(
                "the %d-gram discounts cannot be estimated, as happens with tiny, duplicated or "
                "character-level text; falling back to %g, %g and %g for that order",
                order,
                *fallback,
            )
    return discounts


def interpolate(counts: Spool, discounts: Doubles, base: Doubles) -> Iterator[Smoothed]:
    """Empty the `counts` of `count_ngrams`. Unigrams interpolate with the distribution `base`."""
    order = len(discounts)
    probabilities = np.zeros((order + 1, len(base)))
    probabilities[0] = base
    path = np.zeros(order, np.int32)
    while counts:
        followers, contexts = counts.pop(), counts.pop()
        output = _Output(
            np.empty((order, len(followers) * (order + 1)), np.uint32),
            np.empty((order, len(contexts)), np.float32),
            np.zeros((order, 2), np.int64),
        )
        _interpolate(contexts, followers, discounts, probabilities, path, output)
        for index, (cells, backoffs) in enumerate(output.filled):
            rows = output.rows[index, :cells].reshape(-1, index + 2)
            yield Smoothed(index + 1, rows, output.backoffs[index, :backoffs])


@kernel
def _interpolate(
    contexts: Array,
    followers: Array,
    discounts: Doubles,
    probabilities: Doubles,
    path: WordIds,
    output: _Output,
) -> None:
    """Smooth a block of contexts, from its last to its first.

    `path[1:depth + 1]` is the current context, newest word first. `probabilities[n, word]` is that
    of a word after the path's first n - 1 words.
    """
    end = len(followers)
    for index in range(len(contexts) - 1, -1, -1):
        context = contexts[np.uint64(index)]
        depth = int64(context.depth)
        path[np.uint64(depth)] = context.word
        own = followers[end - context.followers : end]
        end -= context.followers
        total, reserved, is_extended = _totals(own, discounts[np.uint64(depth)])
        if context.is_kept:
            level = np.uint64(depth - 1)
            backoff = _rounded_log(reserved / total) + 0.0 if is_extended else -0.0
            output.backoffs[level, np.uint64(output.filled[level, 1])] = backoff
            output.filled[level, 1] += 1
        for position in range(len(own)):
            follower = own[position]
            if follower.is_kept:
                level, word = np.uint64(depth), np.uint32(follower.word)
                count = follower.count - discounts[level, np.uint64(min(follower.count, 3))]
                probability = (count + reserved * probabilities[level, word]) / total
                probabilities[level + np.uint64(1), word] = probability
                weight = abs(_rounded_log(probability)) if word != BEGIN else 0.0
                path[0] = word
                _write_row(output, path, depth, weight if follower.is_suffix else -weight)


@inline
def _totals(followers: Array, discounts: Doubles) -> tuple[float, float, bool]:
    """Return a context's count, the part left for backing off, and whether any follower is kept."""
    total = reserved = 0.0
    is_extended = False
    for position in range(len(followers)):
        follower = followers[position]
        total += follower.count
        discount = discounts[np.uint64(min(follower.count, 3))]
        reserved += discount if follower.is_kept else follower.count
        is_extended |= follower.is_kept
    return total, reserved, is_extended


@inline
def _rounded_log(probability: float) -> float:
    """Return log10 as an ARPA file holds it, so that a binary model scores exactly the same."""
    logarithm = max(math.log(probability) * (1 / math.log(10)), LOG_ZERO)
    return np.rint(logarithm * DECIMAL_SCALE) / DECIMAL_SCALE


@inline
def _write_row(output: _Output, path: WordIds, depth: int, weight: float) -> None:
    level = np.uint64(depth)
    at = output.filled[level, 0]
    for column in range(depth + 1):
        output.rows[level, np.uint64(at + column)] = path[column]
    output.rows[level, np.uint64(at + depth + 1)] = np.float32(weight).view(np.uint32)
    output.filled[level, 0] = at + depth + 2
