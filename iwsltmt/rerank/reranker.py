"""A reranker as a Python object: trained or loaded once, and applied to any lists."""

import dataclasses
import functools
import logging
from collections.abc import Callable, Collection, Sequence
from typing import Any, Self

import numpy as np

from iwsltmt.core.arrays import Doubles, Flags, Floats, Integers, Offsets
from iwsltmt.core.blas import one_blas_thread
from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.core.files import PathLike
from iwsltmt.core.progress import progress
from iwsltmt.core.threads import ordered_map
from iwsltmt.formats.corpus import Corpus, read_corpus
from iwsltmt.formats.nbest import FeatureColumns, NBest
from iwsltmt.formats.nbest_reader import Candidates, read_nbest
from iwsltmt.formats.text import TextSource, name_of, read_lines, require_equal_lengths
from iwsltmt.metrics.bleu import bleu, bleu_statistics
from iwsltmt.rerank.bayes import train_bayes
from iwsltmt.rerank.choices import GROUPS, SvmSettings, method_settings
from iwsltmt.rerank.dense import AddedFeatures, name_files
from iwsltmt.rerank.linear import train_linear
from iwsltmt.rerank.lists import Batch, each, lines_of, make_batch, relative, take, winners
from iwsltmt.rerank.quality import read_references
from iwsltmt.rerank.rankboost import train_rankboost
from iwsltmt.rerank.ranker import Ranker, Training, deviations
from iwsltmt.rerank.saving import Inputs, load_reranker, save_reranker
from iwsltmt.rerank.svm import train_svm

_TRAINERS: dict[str, Callable[[Training, Any], Ranker]] = {
    "svm": train_svm,
    "rankboost": train_rankboost,
    "linear": train_linear,
    "bayes": train_bayes,
}
#: What the decoder charges for an unknown word. It is in a list's totals, but not in its features.
_PENALTY = 100
#: A candidate is ruled out if it trails by half of that, and by this many times the usual gap.
_FAR = 10

_log = logging.getLogger(__name__)


class Reranker:
    """Chooses among a first pass's candidates. Lists and texts are paths, or lines in memory.

    >>> reranker = Reranker.train("dev.nbest", "dev.zh", ["dev.en"], "svm")
    >>> reranker.choose("test.nbest", "test.zh")
    """

    def __init__(self, inputs: Inputs, ranker: Ranker, added: AddedFeatures | None = None) -> None:
        self.inputs, self._ranker = inputs, ranker
        self._added = added or AddedFeatures(inputs.files, inputs.added, inputs.gap)
        self.needs_context = "context" in getattr(ranker, "groups", ())

    @classmethod
    def train(
        cls,
        nbest: TextSource,
        source: TextSource,
        references: Sequence[TextSource],
        method: str,
        *,
        lms: Sequence[PathLike] = (),
        aligner: PathLike | None = None,
        pos_lms: PathLike | None = None,
        joint_model: PathLike | None = None,
        add: Sequence[str] = (),
        docid: TextSource | None = None,
        seed: int = 0,
        threads: int | None = None,
        **options: Any,
    ) -> Self:
        """Train `svm`, `rankboost`, `linear` or `bayes`. Keywords are those of `rerank train`."""
        files = name_files(lms, aligner, pos_lms, joint_model)
        settings = _with_groups(method_settings(method, options), add, files, docid)
        candidates, sources, follows = read_lists(nbest, source, docid)
        grouped = read_references(references, candidates.vocabulary, sources.name, len(follows))
        widths = {f.name: len(f.columns) for f in candidates.layout}
        gap = _usual_gap(candidates)
        inputs = Inputs(widths, list(dict.fromkeys(add)), files, gap, [])
        added = AddedFeatures(files, inputs.added, gap)
        lists = take(candidates.lists, _plausible(candidates.lists, gap))
        batch = make_batch(lists, candidates.vocabulary, sources, follows)
        statistics = bleu_statistics(lists, grouped)
        _require_a_choice(lists.starts, statistics)
        parts = ordered_map(functools.partial(_dense, added), batch.chunks(), threads)
        dense, random = np.concatenate(list(parts)), np.random.default_rng(seed)
        first = bleu(statistics[lists.starts[:-1]].sum(axis=0, dtype=np.float64))
        _log.info("the first pass has BLEU %.2f on these lists", 100 * first)
        training = Training(batch, dense, statistics, grouped, added.aligner, random, threads)
        ranker = _TRAINERS[method](training, settings)
        return cls(inputs._replace(spreads=deviations(dense).tolist()), ranker, added)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a saved reranker. It scores exactly as the one that was saved."""
        return cls(*load_reranker(path))

    def save(self, path: PathLike) -> None:
        """Write the reranker to one file."""
        save_reranker(self.inputs, self._ranker, path)

    def choose(
        self,
        nbest: TextSource,
        source: TextSource,
        docid: TextSource | None = None,
        threads: int | None = None,
    ) -> list[str]:
        """Return the best candidate for each line of the source."""
        candidates, scores = self.read_and_score(nbest, source, docid, threads)
        best = candidates.lists.words.take(winners(candidates.lists.starts, scores))
        return lines_of(best, candidates.vocabulary)

    def explain(self, count: int = 40) -> list[tuple[str, float]]:
        """Return the strongest features, with how far each moves a candidate's score."""
        names = ["Total"]
        for name, width in self.inputs.widths.items():
            names += [f"{name}[{index}]" for index in range(width)] if width > 1 else [name]
        found = self._ranker.strengths(names + self._added.names, np.array(self.inputs.spreads))
        return sorted(found.items(), key=lambda pair: -abs(pair[1]))[:count]

    def read_and_score(
        self, nbest: TextSource, source: TextSource, docid: TextSource | None, threads: int | None
    ) -> tuple[Candidates, Doubles]:
        """Return the lists of a file, and each candidate's new score."""
        if self.needs_context and docid is None:
            raise UserError("the model has features of the previous sentence, so it needs --docid")
        candidates, sources, follows = read_lists(nbest, source, docid)
        with progress("reranking", len(follows), "lists") as advance:
            return candidates, self.score(candidates, sources, follows, threads, advance)

    @one_blas_thread
    def score(
        self,
        candidates: Candidates,
        source: Corpus,
        follows: Flags | None = None,
        threads: int | None = None,
        advance: Callable[[int], object] = int,
    ) -> Doubles:
        """Return each candidate's new score. What the first pass ruled out stays far behind."""
        if not len((lists := candidates.lists).words.values):
            return lists.scores
        rows = _plausible(lists, self.inputs.gap)
        features = lists.features[:, self.columns(candidates.layout, candidates.name)]
        kept = take(lists._replace(features=features), rows)
        chunks = list(make_batch(kept, candidates.vocabulary, source, follows).chunks())
        parts = []
        for chunk, part in zip(chunks, ordered_map(self._score, chunks, threads), strict=True):
            parts.append(part)
            advance(chunk.lists.sentences)
        found = np.concatenate(parts)
        floors = each(lists.starts, np.minimum.reduceat(found, kept.starts[:-1]))
        scores = floors - _PENALTY + relative(lists.starts, lists.scores)
        scores[rows] = found
        return scores

    def columns(self, layout: Sequence[FeatureColumns], origin: object) -> list[int]:
        """Return where a layout has the model's features. It must have all, and no other."""
        found = {f.name: f.columns for f in layout if f.tuneable}
        for name in [*found, *self.inputs.widths]:
            counts = len(found.get(name, ())), self.inputs.widths.get(name, 0)
            if counts[0] != counts[1]:
                problem = (
                    f"the feature {name} has {counts[0]} values here but {counts[1]} in the model; "
                    "train and apply a reranker on the lists of one system"
                )
                raise FormatError(origin, None, problem)
        return [column for name in self.inputs.widths for column in found[name]]

    def _score(self, batch: Batch) -> Doubles:
        return self._ranker.score(batch, _dense(self._added, batch), self._added.aligner)


def read_lists(
    nbest: TextSource, source: TextSource, docid: TextSource | None
) -> tuple[Candidates, Corpus, Flags]:
    """Return lists, their source, and which of its lines have the document of the line before."""
    sources = read_corpus(source)
    follows = np.zeros(sources.sentences.rows, np.bool_)
    if docid is not None:
        names = np.array([line.strip() for line in read_lines(docid)], object)
        require_equal_lengths((sources.name, len(follows)), (name_of(docid), len(names)))
        follows[1:] = names[1:] == names[:-1]
    return read_nbest(nbest, sentences=sources), sources, follows


def _with_groups(settings: Any, add: Sequence[str], files: Collection[str], docid: object) -> Any:
    """Settle the groups of sparse features. Refuse an input that is lacking, or of no use."""
    lacking = {
        "links": "--aligner" * ("aligner" not in files),
        "context": "--docid" * (docid is None),
    }
    groups: Sequence[str] = ()
    if isinstance(settings, SvmSettings):
        possible = [group for group in GROUPS if not lacking.get(group)]
        groups = possible if settings.sparse is None else settings.sparse
        settings = dataclasses.replace(settings, sparse=groups)
    for group in filter(lacking.get, groups):
        raise UserError(f"the sparse features `{group}` need {lacking[group]}")
    if "aligner" in files and "joint" not in files and "links" not in groups and "ibm1" not in add:
        raise UserError("nothing uses --aligner; remove it, or give --add ibm1")
    return settings


def _usual_gap(candidates: Candidates) -> float:
    gaps = -relative(candidates.lists.starts, candidates.lists.scores)
    return float(np.median(gaps[gaps > 0])) if gaps.any() else 1.0


def _plausible(lists: NBest, gap: float) -> Offsets:
    """Return the candidates that the penalty for unknown words does not rule out."""
    return np.flatnonzero(relative(lists.starts, lists.scores) > -max(_PENALTY / 2, _FAR * gap))


def _dense(added: AddedFeatures, batch: Batch) -> Floats:
    values = np.column_stack([batch.lists.scores, batch.lists.features, *added.columns(batch)])
    return relative(batch.lists.starts, values).astype(np.float32)


def _require_a_choice(starts: Offsets, statistics: Integers) -> None:
    if not (statistics[:, 0].any() and relative(starts, statistics).any()):
        raise UserError(
            "no candidate is better than another, so there is nothing to learn; give lists of "
            "several distinct candidates, and references that are prepared as the training text was"
        )
