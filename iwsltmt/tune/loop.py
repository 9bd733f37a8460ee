"""Tuning: decode a development set, optimise on all candidates so far, and repeat."""

import functools
import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Doubles, Flags
from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import UserError
from iwsltmt.core.files import PathLike, all_or_nothing, is_stream
from iwsltmt.core.progress import progress
from iwsltmt.formats.corpus import read_corpus
from iwsltmt.formats.moses_ini import MosesIni, read_ini, write_ini
from iwsltmt.formats.nbest import join_lists
from iwsltmt.formats.text import (
    Block,
    TextSource,
    name_of,
    read_blocks,
    read_lines,
    require_equal_lengths,
)
from iwsltmt.formats.tuning_curve import format_curve
from iwsltmt.metrics.bleu import ORDER, bleu, bleu_statistics, group_references
from iwsltmt.search.decoder import Decoder, configure
from iwsltmt.search.features import FeatureSet
from iwsltmt.search.settings import Settings
from iwsltmt.search.shards import decode_lists
from iwsltmt.search.source import count_inputs
from iwsltmt.tune.checkpoint import Checkpoint, Progress
from iwsltmt.tune.mert import optimize_mert
from iwsltmt.tune.mira import optimize_mira
from iwsltmt.tune.pool import Pool, add_candidates, empty_pool

Optimizer = Callable[[Pool, Doubles, Flags, np.random.Generator], Doubles]

#: Tuning stops after this many decodings in a row that gain less than this much BLEU.
_PATIENCE = 3
_MIN_GAIN = 0.05

_log = logging.getLogger(__name__)


class Tuning(NamedTuple):
    """The ini with the weights that decoded best, and the BLEU of every decoding, on tokens."""

    ini: MosesIni
    scores: list[float]


def tune_weights(
    config: PathLike,
    source: TextSource,
    references: Sequence[TextSource],
    output: PathLike | None = None,
    optimizer: str = "mert",
    *,
    nbest: int = 100,
    iterations: int = 25,
    restarts: int = 20,
    seed: int = 0,
    threads: int | None = None,
    decoder_settings: Mapping[str, object] | None = None,
) -> Tuning:
    """Tune an ini's weights for BLEU on tokenized text, with `mert` or `mira`.

    With an `output`, the result is written there, and a killed run resumes from a file beside it.
    """
    optimizers: dict[str, Optimizer] = {
        "mert": functools.partial(optimize_mert, restarts=restarts, threads=threads),
        "mira": optimize_mira,
    }
    if optimizer not in optimizers:
        raise UserError(f"expected the optimizer mert or mira, found {optimizer!r}")
    ini, flags = read_ini(config), {"threads": threads, **(decoder_settings or {})}
    blocks, reference_lines = _read_set(source, references, *configure(ini, flags))
    decoder = Decoder(ini, **flags)
    features = decoder.features
    require_distinct([source, *references, *ini.files()], output)
    files = [(path.stat().st_size, path.stat().st_mtime_ns) for path in ini.files()]
    inputs = (
        features.ini,
        files,
        blocks,
        reference_lines,
        optimizer,
        nbest,
        restarts,
        seed,
        decoder_settings,
    )
    path = None if output is None or is_stream(output) else Path(f"{output}.checkpoint")
    checkpoint = Checkpoint(path, inputs)
    run = _Run(decoder, blocks, reference_lines, nbest)
    done = checkpoint.load()
    if done is None:
        done = run.start()
    else:
        _log.info("resuming after iteration %d", len(done.scores) - 1)
    while len(done.scores) <= iterations and not _has_settled(done):
        checkpoint.save(done)
        random = np.random.default_rng([seed, len(done.scores)])
        done = run.decode(done, run.optimize(done, optimizers[optimizer], random))
    best = int(done.scores.argmax())
    _log.info("keeping the weights of iteration %d, with BLEU %.2f", best, done.scores[best])
    ini = features.ini.with_weights(features.by_name(done.weights[best]))
    with all_or_nothing():
        if output is not None:
            write_ini(ini, output, comment=format_curve(done.scores))
        checkpoint.remove()
    return Tuning(ini, done.scores.tolist())


def _read_set(
    source: TextSource, references: Sequence[TextSource], features: FeatureSet, settings: Settings
) -> tuple[list[Block], list[list[str]]]:
    if isinstance(references, str) or not references:
        raise UserError("tuning needs a list of references, each a path or a list of lines")
    blocks = list(read_blocks(source))
    count = count_inputs(blocks, features, settings)
    lines = [list(read_lines(reference)) for reference in references]
    require_equal_lengths(
        (name_of(source), count), *zip(map(name_of, references), map(len, lines), strict=True)
    )
    if not any(block.data.strip() for block in blocks):
        raise UserError(f"{name_of(source)} has no words to tune on")
    return blocks, lines


def _has_settled(done: Progress) -> bool:
    if len(done.scores) > 1 and np.abs(done.weights[-1] - done.weights[-2]).max() < 1e-5:
        return True
    earlier, recent = done.scores[1:-_PATIENCE], done.scores[-_PATIENCE:]
    return len(earlier) > 0 and recent.max() < done.scores[:-_PATIENCE].max() + _MIN_GAIN


class _Run:
    """A decoder and a development set.

    A fixed penalty for unknown words outweighs all else, so it is kept out of the pool, together
    with the candidates that it rules out. If all other weights are free, they are scaled to sum to
    one in size, as in Moses.
    """

    def __init__(
        self, decoder: Decoder, source: list[Block], references: list[list[str]], nbest: int
    ) -> None:
        self._decoder, self._source, self._nbest = decoder, source, nbest
        files = [read_corpus(lines, decoder.vocabulary).sentences for lines in references]
        self._references, self._sentences = group_references(files), files[0].rows
        self._free, self._pooled = _free_and_pooled(decoder.features)

    def start(self) -> Progress:
        """Decode with the initial weights, and check that there is something to tune."""
        weights = self._decoder.features.weights
        pool = empty_pool(self._sentences, self._pooled.sum())
        done = self.decode(Progress(pool, np.empty((0, len(weights))), np.empty(0)), weights)
        if not done.pool.statistics[:, ORDER - 1].any():
            raise UserError(
                f"no candidate shares {ORDER} words in a row with its reference, so BLEU is always "
                "0; check that source and references are prepared as the training text was"
            )
        if not done.pool.offers_a_choice():
            raise UserError(
                "each sentence's candidates are all alike, so tuning has no choice; use more text"
            )
        return done

    def decode(self, done: Progress, weights: Doubles) -> Progress:
        parts = []
        with progress(f"decoding, iteration {len(done.scores)}", self._sentences) as advance:
            for part in decode_lists(self._decoder, self._source, self._nbest, weights):
                parts.append(part)
                advance(part.sentences)
        lists = join_lists(parts)
        statistics, best = bleu_statistics(lists, self._references), lists.starts[:-1]
        score = 100 * bleu(statistics[best].sum(axis=0, dtype=np.float64))
        sentences = np.repeat(np.arange(lists.sentences), np.diff(lists.starts))
        penalties = lists.features[:, ~self._pooled].sum(axis=1)
        kept = penalties == penalties[best][sentences]
        pool = add_candidates(
            done.pool, sentences[kept], lists.features[kept][:, self._pooled], statistics[kept]
        )
        _log.info("iteration %d: BLEU %.2f, %d candidates", len(done.scores), score, len(pool.keys))
        return Progress(pool, np.vstack([done.weights, weights]), np.append(done.scores, score))

    def optimize(
        self, done: Progress, optimizer: Optimizer, random: np.random.Generator
    ) -> Doubles:
        weights, free = done.weights[-1].copy(), self._free[self._pooled]

        def scaled(values: Doubles) -> Doubles:
            return values / np.abs(values).sum() if free.all() and values.any() else values

        weights[self._pooled] = scaled(
            optimizer(done.pool, scaled(weights[self._pooled]), free, random)
        )
        return np.array(
            [float(f"{weight:.9g}") for weight in weights]
        )  # As the ini will hold them.


def _free_and_pooled(features: FeatureSet) -> tuple[Flags, Flags]:
    free = np.array([tuneable for _, columns, tuneable in features.layout for _ in columns])
    if not free.any():
        raise UserError(f"{features.ini.name} has no feature to tune; remove tuneable=false")
    pooled, penalties = np.ones(len(free), np.bool_), features.columns_of_kind("UnknownWordPenalty")
    pooled[penalties] = free[penalties] | (features.weights[penalties] < 0.5)
    return free, pooled
