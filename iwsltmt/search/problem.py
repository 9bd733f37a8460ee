"""What the stack search is given: a batch's options, weighted and ranked, and its future costs."""

import math
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Floats, Integers, Offsets, Ragged
from iwsltmt.core.casts import int64
from iwsltmt.core.hashing import mix
from iwsltmt.core.jit import inline, kernel
from iwsltmt.search.constraints import Constraints
from iwsltmt.search.contexts import estimate_phrases
from iwsltmt.search.feature_lines import ORIENTATIONS
from iwsltmt.search.features import FeatureSet
from iwsltmt.search.language_models import LanguageModels
from iwsltmt.search.lattice_paths import SourcePaths
from iwsltmt.search.options import Options
from iwsltmt.search.settings import DEFAULT_BEAM, Settings

#: Beam pruning counts scores in bins. A weighted unit of log10 language model score has this many.
BINS_PER_UNIT = 12
#: The units by which a context may raise an option's estimate, up to the default beam.
_SLACK = 1.0

#: A span's options are `first` up to `stop`. `best` is the highest of their scores out of context,
#: with `gain`, the score of its arcs. `coverage` is the XOR of a hash of each of its positions.
SEARCH_SPAN = np.dtype(
    [
        ("coverage", "u8"),
        ("begin", "i4"),
        ("end", "i4"),
        ("first", "i4"),
        ("stop", "i4"),
        ("best", "f4"),
        ("gain", "f4"),
    ],
    align=True,
)
#: An option in one orientation. `score` leaves out the language models; `estimate` has them out of
#: context.
RANKED = np.dtype([("estimate", "f4"), ("score", "f4"), ("option", "i4")])
#: What an option adds when the next phrase follows in each orientation, and a hash of that.
FORWARD = np.dtype([("scores", "f4", ORIENTATIONS), ("key", "u4")])


class Problem(NamedTuple):
    """Positions count through the batch, whose sentences are cut at `sentence_starts`.

    The spans that begin at position `p` are `spans[span_starts[p]:span_starts[p + 1]]`, shortest
    first. `ranked[orientation * len(forward) + i]`, for `i` among a span's options, descends by
    estimate. `future[p, n]` is the best estimate for the `n` words from `p`, up to `reach[p]`, the
    last position within the distortion limit, and `future_to_end[p]` for the rest of the sentence.
    In lattices, positions are nodes, with `distances` as `lattice_paths` gives them.
    """

    sentence_starts: Offsets
    span_starts: Offsets
    spans: Array
    ranked: Array
    forward: Array
    words: Ragged
    lms: LanguageModels
    future: Doubles
    future_to_end: Doubles
    constraints: Constraints
    distances: Integers
    reach: Offsets
    distortion_limit: int
    distortion_weight: float
    beam: int
    bins_per_score: float
    slack_bins: int


class Graph(NamedTuple):
    """The shape of a batch's input. Text has neither `distances` nor `paths`."""

    starts: Offsets
    distances: Integers
    reach: Offsets
    paths: SourcePaths | None


def text_graph(starts: Offsets, limit: int) -> Graph:
    longest = int(np.diff(starts).max())
    reach = np.arange(starts[-1] + 1) + (longest if limit < 0 else min(limit, longest))
    return Graph(starts, np.zeros((0, 0), np.int32), reach, None)


@inline
def distance(distances: Integers, one: int, other: int) -> int:
    """Return the length of a jump between two positions."""
    if not len(distances):
        return abs(one - other)
    return int64(distances[min(one, other), abs(one - other)])


def pose_problem(
    graph: Graph,
    options: Options,
    constraints: Constraints,
    features: FeatureSet,
    weights: Doubles,
    lms: LanguageModels,
    settings: Settings,
) -> Problem:
    """Weigh a batch's options. Their spans must be sorted by beginning, then end."""
    alone = estimate_phrases(lms, options.words)
    oriented = features.oriented.reshape(2 * ORIENTATIONS, -1)
    scores = np.empty((len(options.features), 1 + 2 * ORIENTATIONS), np.float32)
    weigh(options.features, np.vstack([1 - oriented.max(axis=0), oriented]) * weights, scores)
    ranked, forward = np.empty(ORIENTATIONS * len(scores), RANKED), np.empty(len(scores), FORWARD)
    _rank(options.groups, scores, alone, ranked, forward)
    spans = np.empty(len(options.spans), SEARCH_SPAN)
    _describe_spans(options.spans, options.groups, scores[:, 0] + alone, spans)
    own_weights = np.abs(weights)
    own_weights[features.input_columns()] = 0
    spans["gain"] = 0
    if graph.paths is not None:
        gains = (graph.paths.features * weights[features.input_columns()]).sum(axis=1)
        spans["gain"] = gains[options.spans["path"]]
        spans["best"] += spans["gain"]
    sentence_starts, words = graph.starts, int(graph.starts[-1])
    span_starts = np.searchsorted(spans["begin"], np.arange(words + 1))
    longest = int(np.diff(sentence_starts).max())
    limit = longest if settings.distortion_limit < 0 else min(settings.distortion_limit, longest)
    widest = (graph.reach - np.arange(words + 1)).max()
    future, future_to_end = np.zeros((words + 1, widest + 1)), np.zeros(words + 1)
    _estimate_future(sentence_starts, span_starts, spans, future, future_to_end)
    unit = score_unit(lms, own_weights)
    slack = _SLACK + max(math.log2(settings.beam / DEFAULT_BEAM), 0) / 2
    return Problem(
        sentence_starts, span_starts, spans, ranked, forward, options.words, lms, future,
        future_to_end, constraints, graph.distances, graph.reach, limit,
        float(weights[features.columns_of_kind("Distortion")].sum()),
        settings.beam, BINS_PER_UNIT / unit, round(slack * BINS_PER_UNIT),
    )  # fmt: skip


def score_unit(lms: LanguageModels, weights: Doubles) -> float:
    """Return the scale of pruning: the weight of a unit of log10 language model score."""
    return float(max(np.abs(lms.weights).sum(), 0.05 * np.abs(weights).sum(), 1e-30))


@kernel
def weigh(features: Floats, weights: Doubles, scores: Floats) -> None:
    """Multiply by each row of `weights`. Unlike BLAS, this sums alike in any batch."""
    for option in range(scores.shape[0]):
        for row in range(scores.shape[1]):
            total = 0.0
            for column in range(features.shape[1]):
                total += features[option, column] * weights[row, column]
            scores[option, row] = total


@kernel
def _rank(groups: Offsets, scores: Floats, alone: Doubles, ranked: Array, forward: Array) -> None:
    """Sort each group for each orientation. `scores` are plain, 3 backward and 3 forward."""
    for orientation in range(ORIENTATIONS):
        out = ranked[orientation * len(scores) :]
        for group in range(len(groups) - 1):
            for option in range(groups[group], groups[group + 1]):
                score = scores[option, 0] + scores[option, 1 + orientation]
                estimate, place = score + alone[option], option
                while place > groups[group] and out[place - 1].estimate < estimate:
                    out[place] = out[place - 1]
                    place -= 1
                entry = out[place]
                entry.estimate, entry.score, entry.option = estimate, score, option
    for option in range(len(scores)):
        key = np.uint64(0)
        for orientation in range(ORIENTATIONS):
            score = scores[option, 1 + ORIENTATIONS + orientation]
            forward[option].scores[orientation] = score
            key = mix(key, np.float32(score).view(np.uint32))
        forward[option].key = key


@kernel
def _describe_spans(given: Array, groups: Offsets, estimates: Doubles, spans: Array) -> None:
    for index in range(len(spans)):
        span, group = spans[index], given[index].group
        span.begin, span.end = given[index].begin, given[index].end
        span.first, span.stop = groups[group], groups[group + 1]
        span.coverage, span.best = 0, -math.inf
        for position in range(span.begin, span.end):
            span.coverage ^= mix(mix(np.uint64(0), position), 0)
        for option in range(span.first, span.stop):
            span.best = max(span.best, estimates[option])


@kernel
def _estimate_future(
    sentence_starts: Offsets, span_starts: Offsets, spans: Array, future: Doubles, to_end: Doubles
) -> None:
    """Find the best way to tile each stretch of words with spans (Koehn 2004)."""
    for sentence in range(len(sentence_starts) - 1):
        stop = sentence_starts[sentence + 1]
        for position in range(stop - 1, sentence_starts[sentence] - 1, -1):
            widest = min(future.shape[1] - 1, stop - position)
            to_end[position] = -math.inf
            for words in range(1, widest + 1):
                future[position, words] = -math.inf
            for span in spans[span_starts[position] : span_starts[position + 1]]:
                rest = to_end[span.end] if span.end < stop else 0.0
                to_end[position] = max(to_end[position], span.best + rest)
                length = span.end - position
                for words in range(length, widest + 1):
                    tiled = span.best + future[span.end, words - length]
                    future[position, words] = max(future[position, words], tiled)
