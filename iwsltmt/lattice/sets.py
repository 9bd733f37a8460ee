"""Lattices as a Python object, with everything that can be done to them."""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np

from iwsltmt.core.arrays import Ragged, concatenate
from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.confusion import format_confusion
from iwsltmt.formats.corpus import encode_blocks
from iwsltmt.formats.graphs import join_lattices
from iwsltmt.formats.lattices import EMPTY, MAX_SCORE, Lattices
from iwsltmt.formats.nbest import spell
from iwsltmt.formats.plf import format_plf, parse_plf
from iwsltmt.formats.table import LOG_ZERO
from iwsltmt.formats.text import Block, TextSource, name_of, read_blocks
from iwsltmt.lattice import consensus, drawing, paths, words
from iwsltmt.lattice.compact import compacted
from iwsltmt.lattice.guess import guess_format
from iwsltmt.lattice.oracle import oracle_paths
from iwsltmt.lattice.reading import parse_lattices


class Oracle(NamedTuple):
    """The paths nearest to some transcripts, their errors, and the words in the transcripts."""

    paths: list[str]
    errors: int
    words: int

    @property
    def error_rate(self) -> float:
        """The word error rate, in percent."""
        return 100 * self.errors / max(self.words, 1)


@dataclasses.dataclass(frozen=True)
class LatticeSet:
    """Lattices, one for each utterance. Methods return new sets, and so can be chained.

    Messages call them by the `name` of their file, in which `skipped` others came before them.
    """

    lattices: Lattices
    vocabulary: Vocabulary
    name: str
    skipped: int = 0

    @classmethod
    def read(
        cls, source: TextSource, form: str | None = None, scores: str = "auto", scale: float = 1
    ) -> Self:
        """Read a file or lines as `plf`, `slf`, `nbest` or `confusion`; by default, as they look.

        `scores` may be said to be `probabilities` or `logs`. Their logs are multiplied by `scale`.
        """
        name = name_of(source)
        parts = list(cls.batches(read_blocks(source), name, form, scores, scale))
        if not parts:
            return cls(parse_plf(Block(b"", name, 1), Vocabulary()), Vocabulary(), name)
        return cls(join_lattices([part.lattices for part in parts]), parts[0].vocabulary, name)

    @classmethod
    def batches(
        cls,
        blocks: Iterable[Block],
        name: str,
        form: str | None = None,
        scores: str = "auto",
        scale: float = 1,
    ) -> Iterator[Self]:
        """Read as `read` does, a part at a time. Raw scores of SLF and lists are normalised."""
        if not 0 <= scale < math.inf:
            raise UserError(f"the scale of scores must be 0 or more, not {scale}")
        blocks, vocabulary, skipped = iter(blocks), Vocabulary(), 0
        opening = list(itertools.islice(blocks, 1))
        form = form or next(filter(None, map(guess_format, opening)), "plf")
        for part in parse_lattices(
            itertools.chain(opening, blocks), name, form, vocabulary, scores
        ):
            lattices = part._replace(scores=part.scores * scale)
            if form in ("slf", "nbest"):
                lattices = compacted(paths.normalized(lattices))
            yield cls(lattices, vocabulary, name, skipped)
            skipped += lattices.rows

    def __len__(self) -> int:
        return self.lattices.rows

    def prepared(self, prepare: words.Prepare) -> Self:
        """Put tokens in place of words, by a `Preparer`. A word that is split becomes a chain."""
        return self._with(words.prepared(self.lattices, self.vocabulary, prepare))

    def pruned(self, beam: float) -> Self:
        """Keep the arcs of the paths whose natural log score is within `beam` of the best."""
        if not beam >= 0:
            raise UserError(f"the beam of pruning must be 0 or more, not {beam}")
        return self._with(compacted(paths.pruned(self.lattices, beam)))

    def posteriors(self) -> Self:
        """Give each arc, as its score, the probability that the true path passes through it."""
        logs = np.maximum(paths.log_posteriors(self.lattices), LOG_ZERO)
        return self._with(self.lattices._replace(scores=logs[:, None]))

    def confusion_networks(self) -> Self:
        """Line the arcs up in columns of competing words, with their posteriors."""
        return self._with(consensus.confusion_networks(self.lattices, self.vocabulary, self._error))

    def confidences(self) -> Self:
        """Keep the paths, and give each the score that it has in the confusion network."""
        scored = consensus.with_confidences(self.lattices, self.vocabulary, self._error)
        return self._with(compacted(scored))

    def for_decoding(
        self,
        prepare: words.Prepare | None,
        prune: float | None = None,
        confidences: bool = False,
        as_networks: bool = False,
    ) -> Self:
        """Prune, rescore, prepare, and make networks, as asked. Networks are pruned again."""
        result = self if prune is None else self.pruned(prune)
        result = result.confidences() if confidences and not as_networks else result
        result = result.prepared(prepare) if prepare else result
        return result.confusion_networks().for_decoding(None, prune) if as_networks else result

    def best_paths(self) -> list[str]:
        """Return the words of each lattice's best path."""
        return self._spell(paths.best_paths(self.lattices))

    def all_words(self) -> list[str]:
        """Return a line for each lattice, with the words of all its arcs."""
        return self._spell(paths.words_on(self.lattices, self.lattices.words != EMPTY))

    def oracle(self, transcripts: TextSource) -> Oracle:
        """Return the paths with the fewest word errors, given a line of tokens for each lattice."""
        wanted = concatenate([part for _, part in encode_blocks(transcripts, self.vocabulary)])
        if wanted.rows != len(self):
            problem = f"has {wanted.rows} lines but {self.name} has {len(self)} lattices"
            raise FormatError(name_of(transcripts), None, f"{problem}; give one line for each")
        found, errors = oracle_paths(self.lattices, wanted, self._error)
        return Oracle(self._spell(found), int(errors.sum()), len(wanted.values))

    def draw(self, number: int = 1) -> str:
        """Return a lattice, counted from 1, as a picture in SVG."""
        if not 1 <= number <= len(self):
            raise UserError(f"there is no lattice {number}: {self.name} has {len(self)}")
        lattice = self.lattices.slice(number - 1, number)
        if (arcs := len(lattice.words)) > drawing.MAX_ARCS:
            problem = f"has {arcs} arcs, and a picture may have {drawing.MAX_ARCS}; prune it first"
            raise self._error(number - 1, problem)
        return drawing.draw(lattice, self.vocabulary)

    def to_plf(self, logs: bool = False) -> str:
        """Return the text of a PLF file, with probabilities as Moses needs them, or with `logs`.

        A lattice whose scores are too large or small for probabilities is normalised first.
        """
        lattices = self.lattices
        unfit = ((lattices.scores < LOG_ZERO) | (lattices.scores > math.log(MAX_SCORE))).any(axis=1)
        if not logs and unfit.any():
            owners = paths.owners_of(lattices)
            fitting = np.maximum(paths.normalized(lattices).scores, LOG_ZERO)
            scores = np.where(np.isin(owners, owners[unfit])[:, None], fitting, lattices.scores)
            lattices = lattices._replace(scores=scores)
        return format_plf(lattices, self.vocabulary, logs).decode()

    def to_confusion(self) -> str:
        """Return confusion networks in Moses's format, a column a line."""
        return format_confusion(self.lattices, self.vocabulary).decode()

    def _with(self, lattices: Lattices) -> Self:
        return dataclasses.replace(self, lattices=lattices)

    def _spell(self, sentences: Ragged) -> list[str]:
        return [text[:-1].decode() for text in spell(sentences, self.vocabulary)]

    def _error(self, row: int, problem: str) -> FormatError:
        return FormatError(self.name, None, f"lattice {self.skipped + row + 1} {problem}")
