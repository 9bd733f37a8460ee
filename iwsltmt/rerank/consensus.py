"""Consensus over the n-best lists of one or several systems."""

import dataclasses
import itertools
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from iwsltmt.core.arrays import Doubles, Offsets, Ragged, concatenate, offsets
from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import FormatError, UserError, require_choice
from iwsltmt.core.files import PathLike, all_or_nothing
from iwsltmt.core.progress import progress
from iwsltmt.core.threads import ordered_map
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.archive import damaged, read_archive, write_archive
from iwsltmt.formats.nbest import NBest, join_lists
from iwsltmt.formats.nbest_reader import read_nbest
from iwsltmt.formats.text import TextSource, write_lines
from iwsltmt.metrics.bleu import References, bleu, bleu_statistics
from iwsltmt.rerank.choices import CONSENSUS_METHODS, require_range
from iwsltmt.rerank.lists import (
    chunks_of,
    lines_of,
    log_softmax,
    longest_candidates,
    owners,
    ranks,
    require_short,
    slice_lists,
    take,
    winners,
)
from iwsltmt.rerank.median import mean_distances, median_string
from iwsltmt.rerank.ngrams import expected_bleu
from iwsltmt.rerank.quality import read_references

_KIND, _VERSION = "consensus", 1
#: Every pair in a sentence's pool is compared.
MAX_POOL = 5000
#: Totals that agree in this many decimals tie, so that rounding never decides.
_DECIMALS = 9
_SCALES = (0.0, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
_FACTORS = (0.5, 2.0)

_log = logging.getLogger(__name__)


class Agreed(NamedTuple):
    """Each sentence's words, and the candidate that they were edited from or are.

    Candidates are counted through the first system's lists, then the second's, and so on.
    """

    words: Ragged
    origins: Offsets


@dataclass(frozen=True)
class Consensus:
    """How to find one: by the `median` string, the `set-median`, or `mbr` under BLEU."""

    method: str = "median"
    #: One for each system. With none they count equally.
    weights: Sequence[float] = ()
    #: A system's weight is shared among its candidates as exp(scale * total) is.
    scale: float = 0.0
    #: How many of each list's candidates count. None means all.
    size: int | None = None

    def __post_init__(self) -> None:
        require_choice("method", self.method, CONSENSUS_METHODS)
        require_range("--scale", self.scale, 0, 1e6)
        require_range("--size", 1 if self.size is None else self.size, 1, MAX_POOL)
        for weight in self.weights:
            require_range("each --weight", weight, 1e-9, 1e9)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read settings from `save` or `iwsltmt consensus --save`."""
        try:
            return cls(**read_archive(path, _KIND, _VERSION)[0])
        except TypeError as error:
            raise damaged(path, str(error)) from error

    def save(self, path: PathLike) -> None:
        """Write the settings to a file."""
        write_archive(path, _KIND, _VERSION, dataclasses.asdict(self), {})

    def combine(self, nbests: Sequence[TextSource], threads: int | None = None) -> list[str]:
        """Return a line for each sentence, given each system's n-best file or its lines."""
        systems, vocabulary = read_systems(nbests)
        return lines_of(self.agree(systems, threads).words, vocabulary)

    def agree(self, systems: Sequence[NBest], threads: int | None = None) -> Agreed:
        """Return the consensus of lists that have the same sentences and vocabulary."""
        pool, rows = self._pool(systems)
        runs = [slice_lists(pool, *run) for run in chunks_of(pool)]
        parts = []
        with progress("consensus", pool.sentences, "sentences") as advance:
            for part in ordered_map(self._agree, runs, threads):
                parts.append(part)
                advance(part.words.rows)
        found = np.concatenate([np.empty(0, np.int64), *(part.origins for part in parts)])
        return Agreed(concatenate([part.words for part in parts]), rows[pool.starts[:-1] + found])

    def tuned(
        self, systems: Sequence[NBest], references: References, threads: int | None = None
    ) -> Self:
        """Return the scale and weights of highest BLEU, by trying a few values of each in turn."""

        def quality(choice: Self) -> float:
            words = choice.agree(systems, threads).words
            lists = systems[0]._replace(starts=np.arange(words.rows + 1), words=words)
            return 100 * bleu(bleu_statistics(lists, references).sum(axis=0, dtype=np.float64))

        start = dataclasses.replace(self, weights=self._weights(len(systems)).tolist())
        best = max((dataclasses.replace(start, scale=scale) for scale in _SCALES), key=quality)
        for changed in np.eye(len(systems)) if len(systems) > 1 else ():
            options = [(best.weights * factor**changed).tolist() for factor in (1.0, *_FACTORS)]
            best = max((dataclasses.replace(best, weights=w) for w in options), key=quality)
        _log.info("BLEU %.2f with scale %g and weights %s", quality(best), best.scale, best.weights)
        return best

    def _weights(self, systems: int) -> Doubles:
        if len(self.weights) not in (0, systems):
            raise UserError(f"expected a weight for each of {systems} lists, found {self.weights}")
        return np.array(self.weights or [1.0] * systems)

    def _pool(self, systems: Sequence[NBest]) -> tuple[NBest, Offsets]:
        """Return each sentence's candidates, with their weights as scores, and where they were."""
        weights = self._weights(len(systems))
        bare = join_lists([s._replace(features=s.features[:, :0]) for s in systems])
        places = ranks(bare.starts)
        rows = np.flatnonzero(places < (self.size or len(places)))
        kept, sentences = take(bare, rows), systems[0].sentences
        system, sentence = np.divmod(owners(kept.starts), max(sentences, 1))
        shares = np.exp(log_softmax(kept.starts, self.scale * kept.scores))
        counts, order = np.bincount(sentence), np.lexsort((system, places[rows], sentence))
        if counts.max(initial=0) > MAX_POOL:
            problem = f"has {counts.max()} candidates in all, and the limit is {MAX_POOL}"
            raise UserError(f"sentence {counts.argmax() + 1} {problem}; give a lower --size")
        shares *= weights[system] / weights.sum()
        pool = NBest(offsets(counts), kept.words.take(order), kept.features, shares[order])
        return pool, rows[order]

    def _agree(self, pool: NBest) -> Agreed:
        """Here the origins are counted within each sentence's pool."""
        runs = itertools.pairwise(pool.starts.tolist())
        each_pool = [(pool.words.slice(*run), pool.scores[slice(*run)]) for run in runs]
        if self.method == "mbr":
            gains = expected_bleu(pool, pool.scores)
        else:
            gains = -np.concatenate([mean_distances(*own) for own in each_pool])
        best = winners(pool.starts, gains.round(_DECIMALS))
        words = pool.words.take(best)
        if self.method == "median":
            medians = [median_string(*own, words.row(s)) for s, own in enumerate(each_pool)]
            words = Ragged(np.concatenate(medians), offsets(list(map(len, medians))))
        return Agreed(words, best - pool.starts[:-1])


def read_systems(nbests: Sequence[TextSource]) -> tuple[list[NBest], Vocabulary]:
    """Read the lists of several systems, which must have the same sentences."""
    if isinstance(nbests, str) or not nbests:
        raise UserError("expected a list of n-best lists, each a path or a list of lines")
    vocabulary = Vocabulary()
    systems = [read_nbest(nbest, vocabulary, with_features=False) for nbest in nbests]
    longest = max(systems, key=lambda system: system.lists.sentences)
    for lists, _, _, name in systems:
        require_short(longest_candidates(lists), name)
        if lists.sentences < longest.lists.sentences:
            problem = f"has no list with the id {lists.sentences}, which {longest.name} has"
            raise FormatError(name, None, f"{problem}; decode the same text with every system")
    return [system.lists for system in systems], vocabulary


def consensus_file(
    nbests: Sequence[TextSource],
    output: PathLike = "-",
    consensus: Consensus | None = None,
    *,
    references: Sequence[TextSource] = (),
    save: PathLike | None = None,
    threads: int | None = None,
) -> Consensus:
    """Write a line for each sentence. Return the settings, first tuned on any `references`."""
    require_distinct([*nbests, *references], output, save)
    consensus, (systems, vocabulary) = consensus or Consensus(), read_systems(nbests)
    if references:
        grouped = read_references(references, vocabulary, "the lists' source", systems[0].sentences)
        consensus = consensus.tuned(systems, grouped, threads)
    with all_or_nothing():
        write_lines(output, lines_of(consensus.agree(systems, threads).words, vocabulary))
        if save is not None:
            consensus.save(save)
    return consensus
