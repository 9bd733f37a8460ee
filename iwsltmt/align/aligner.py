"""A trained word aligner."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from iwsltmt.align.bitext import (
    MAX_WORDS,
    Bitext,
    alignable,
    by_frequency,
    renumbered,
    report_overlong,
)
from iwsltmt.align.choices import DEFAULT_MODEL, MODELS, POSTERIOR, SYMMETRIZATIONS
from iwsltmt.align.decoding import choose_links, link_posteriors
from iwsltmt.align.grid import Grids
from iwsltmt.align.languages import ClassFiles, describe_languages
from iwsltmt.align.lexicon import look_up
from iwsltmt.align.saving import Parameters, load_parameters, save_parameters
from iwsltmt.align.training import SCHEDULES, train
from iwsltmt.core.arrays import Doubles, Floats, Ragged, concatenate, offsets
from iwsltmt.core.errors import FormatError, require_choice
from iwsltmt.core.files import PathLike
from iwsltmt.core.progress import progress
from iwsltmt.core.threads import ordered_map
from iwsltmt.formats.corpus import Corpus
from iwsltmt.formats.pairs import PairSource, read_pairs
from iwsltmt.formats.text import split_tokens


class Alignments(NamedTuple):
    """The results for some sentence pairs."""

    #: Row `p` holds pair `p`'s links as (source position, target position).
    links: Ragged
    #: Beside each link, the mean of its posterior probabilities in the two directions.
    posteriors: Floats
    #: For each pair, ln p(target | source) and ln p(source | target); -inf if it was not aligned.
    scores: Doubles


class Aligner:
    """Links the words of tokenized sentence pairs. Threads may share one.

    >>> aligner = Aligner.train([("la casa", "the house"), ("la porta", "the door")])
    >>> aligner.align("la porta", "the door")
    [(0, 0), (1, 1)]
    """

    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters

    @classmethod
    def train(
        cls,
        pairs: PairSource,
        model: str = DEFAULT_MODEL,
        *,
        classes: ClassFiles = (None, None),
        seed: int = 0,
        threads: int | None = None,
    ) -> Self:
        """Train on (source, target) pairs, `source ||| target` lines, or a file of those.

        `classes` are the two sides' word classes in mkcls's format, for `ibm4`. It makes its own
        for a side that has None.
        """
        source, target = read_pairs(pairs)
        report_overlong(source.sentences, target.sentences)
        return cls.train_corpus(source, target, model, classes=classes, seed=seed, threads=threads)

    @classmethod
    def train_corpus(
        cls,
        source: Corpus,
        target: Corpus,
        model: str = DEFAULT_MODEL,
        *,
        classes: ClassFiles = (None, None),
        seed: int = 0,
        threads: int | None = None,
    ) -> Self:
        """Train on the two sides that `formats.corpus.read_parallel` returns."""
        require_choice("model", model, MODELS)
        bitext = alignable(source.sentences, target.sentences)
        if not len(bitext.source.values):
            problem = (
                f"nothing to train on: expected a pair with 1 to {MAX_WORDS} words on each side"
            )
            raise FormatError(source.name, None, problem)
        sides = source._replace(sentences=bitext.source), target._replace(sentences=bitext.target)
        source, target = ordered_map(by_frequency, sides, threads)
        del bitext, sides
        languages = describe_languages((source, target), classes, model, threads)
        ranked = Bitext(source.sentences, target.sentences)
        trained = train(ranked, languages, SCHEDULES[model], seed, threads)
        return cls(Parameters(source.vocabulary, target.vocabulary, *trained))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a saved aligner. It aligns and scores exactly as the one that was saved."""
        return cls(load_parameters(path))

    def save(self, path: PathLike) -> None:
        """Write the aligner to one file."""
        save_parameters(self._parameters, path)

    def align(self, source: str, target: str, symmetrize: str = POSTERIOR) -> list[tuple[int, int]]:
        """Return one pair's links as (source position, target position), counted from 0."""
        require_choice("symmetrisation", symmetrize, SYMMETRIZATIONS)
        links = self._align_batch(self._encode(source, target), symmetrize).links
        return [(i, j) for i, j in links.values.tolist()]

    def score(self, source: str, target: str) -> tuple[float, float]:
        """Return ln p(target | source) and ln p(source | target), summed over alignments."""
        forward, reverse = self._align_batch(self._encode(source, target), POSTERIOR).scores[0]
        return float(forward), float(reverse)

    def align_pairs(
        self, pairs: PairSource, symmetrize: str = POSTERIOR, *, threads: int | None = None
    ) -> Alignments:
        """Align and score many pairs, given as for `train`."""
        parts = list(self.align_corpus(*read_pairs(pairs), symmetrize, threads=threads))
        return Alignments(
            concatenate([part.links for part in parts]),
            np.concatenate([np.empty(0, np.float32), *(part.posteriors for part in parts)]),
            np.concatenate([np.empty((0, 2)), *(part.scores for part in parts)]),
        )

    def align_corpus(
        self,
        source: Corpus,
        target: Corpus,
        symmetrize: str = POSTERIOR,
        *,
        threads: int | None = None,
    ) -> Iterator[Alignments]:
        """Yield the results for the two sides of a corpus, some pairs at a time and in order."""
        require_choice("symmetrisation", symmetrize, SYMMETRIZATIONS)
        sides = (source, self._parameters.source), (target, self._parameters.target)
        sources, targets = ordered_map(lambda side: renumbered(*side), sides, threads)
        report_overlong(sources, targets)
        batches = alignable(sources, targets).batches()
        with progress("aligning", sources.rows, "pairs") as done:
            for part in ordered_map(lambda b: self._align_batch(b, symmetrize), batches, threads):
                yield part
                done(part.links.rows)

    def score_corpus(self, source: Corpus, target: Corpus) -> Doubles:
        """Return just the `scores` of `Alignments`, on the calling thread."""
        sides = (
            renumbered(source, self._parameters.source),
            renumbered(target, self._parameters.target),
        )
        scores = [self._expect(batch)[1] for batch in alignable(*sides).batches()]
        return np.concatenate([np.empty((0, 2)), *scores])

    def _encode(self, source: str, target: str) -> Bitext:
        sources = self._parameters.source.find(split_tokens(source))
        targets = self._parameters.target.find(split_tokens(target))
        sides = [Ragged(words, offsets([len(words)])) for words in (sources, targets)]
        report_overlong(*sides)
        return alignable(*sides)

    def _expect(self, batch: Bitext) -> tuple[Grids, Doubles]:
        """Return a batch's link posteriors and scores."""
        grids, _ = look_up(self._parameters.lexicon, batch)
        directions = zip(self._parameters.models, grids, strict=True)
        scores = np.stack([model.expect(grid)[0] for model, grid in directions], axis=1)
        scores[batch.source.lengths() == 0] = -np.inf
        return grids, scores

    def _align_batch(self, batch: Bitext, symmetrize: str) -> Alignments:
        grids, scores = self._expect(batch)
        links = choose_links(grids, symmetrize)
        return Alignments(links, link_posteriors(grids, links), scores)
