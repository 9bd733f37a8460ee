"""A decoder with a second pass behind it: rerankers, further systems, and their consensus."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from iwsltmt.core.arrays import Array, Doubles, Offsets, Ragged, concatenate, offsets
from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.corpus import Corpus
from iwsltmt.formats.lattices import Lattices
from iwsltmt.formats.nbest import NBest, join_lists
from iwsltmt.formats.nbest_reader import Candidates
from iwsltmt.formats.text import Block
from iwsltmt.lattice.paths import best_paths
from iwsltmt.rerank.choices import NBEST
from iwsltmt.rerank.consensus import Agreed, Consensus
from iwsltmt.rerank.lists import best_first, lines_of, ranks, require_short, take
from iwsltmt.rerank.reranker import Reranker
from iwsltmt.search.decoder import Decoder
from iwsltmt.search.settings import TEXT
from iwsltmt.search.source import read_batch, whole_inputs
from iwsltmt.system.folder import Stage

#: Rerankers, each with the length of list that it asks for.
_Rerankers = Sequence[tuple[Reranker, int]]


class Chosen(NamedTuple):
    """Lists whose links and segments, as the decoder gives them, are found only when asked for."""

    lists: NBest
    links: Callable[[], Ragged]
    segments: Callable[[], Ragged]

    def take(self, rows: Offsets) -> "Chosen":
        links, segments = (lambda: self.links().take(rows)), (lambda: self.segments().take(rows))
        return Chosen(take(self.lists, rows), links, segments)

    def top(self, size: int) -> "Chosen":
        return self.take(np.flatnonzero(ranks(self.lists.starts) < size))


class SecondPassDecoder(Decoder):
    """Decodes as a system's `stages` say. With lattices, all later stages see their best paths.

    A consensus gives one candidate for each sentence, with no features of its own.
    """

    def __init__(self, stages: Sequence[Stage], ini: Any, /, **settings: Any) -> None:
        super().__init__(ini, **settings)
        self._others: list[Decoder] = []
        self._rerankers: list[list[tuple[Reranker, int]]] = [[]]
        self._consensus = None
        for name, given in stages:
            if name == "also-decode":
                self._others.append(Decoder(given["config"], **settings | {"inputtype": TEXT}))
                self._rerankers.append([])
            elif name == "rerank":
                size = given.get("nbest", NBEST)
                self._rerankers[-1].append((load_without_context(given["model"]), size))
            elif name == "consensus":
                self._consensus = Consensus.load(given["model"])
        self.needs_whole_input |= any(other.needs_whole_input for other in self._others)

    def decode_blocks(  # type: ignore[override]
        self, blocks: Iterable[Block], n: int, distinct: bool, weights: Doubles
    ) -> Iterator[Chosen]:
        size = n if self._consensus is None else self._consensus.size or NBEST
        for block in whole_inputs(blocks, self.settings):
            source, text = self._read(block)
            if not source.sentences.rows:
                continue
            systems = [_decode(self, block, source, self._rerankers[0], size)]
            for decoder, rerankers in zip(self._others, self._rerankers[1:], strict=True):
                found = _decode(decoder, text, source, rerankers, size)
                systems.append(self._in_own_words(found, decoder.vocabulary))
            if self._consensus is None:
                yield systems[0]
            else:
                agreed = self._consensus.agree([s.lists for s in systems], self.settings.threads)
                yield _as_lists(agreed, systems, len(weights))

    def _read(self, block: Block) -> tuple[Corpus, Block]:
        """Return a block's words without markup, and what a decoder of text is to take."""
        vocabulary = Vocabulary()
        batch = read_batch(block, self.features, self.settings, vocabulary)
        sentences = best_paths(batch) if isinstance(batch, Lattices) else batch.sentences
        require_short(sentences.lengths(), block.name, block.first_line)
        if isinstance(batch, Lattices):
            block = block.with_lines(lines_of(sentences, vocabulary))
        return Corpus(sentences, vocabulary, block.name), block

    def _in_own_words(self, found: Chosen, vocabulary: Vocabulary) -> Chosen:
        words, starts = found.lists.words
        present, places = np.unique(words, return_inverse=True)
        with self._adding_words:
            ids = self.vocabulary.add(map(vocabulary.word, present.tolist()))
        return found._replace(lists=found.lists._replace(words=Ragged(ids[places], starts)))


def load_without_context(path: PathLike) -> Reranker:
    """Load a reranker that takes each sentence on its own, as a system must."""
    if (reranker := Reranker.load(path)).needs_context:
        problem = "a system knows no documents; train the reranker without `context` features"
        raise FormatError(path, None, problem)
    return reranker


def _decode(
    decoder: Decoder, block: Block, source: Corpus, rerankers: _Rerankers, size: int
) -> Chosen:
    """Return the `size` best of a first pass, after its rerankers."""
    depth = max((length for _, length in rerankers), default=size)
    parts = list(Decoder.decode_blocks(decoder, [block], depth, True, decoder.features.weights))
    found = Chosen(
        join_lists([part.lists for part in parts]),
        lambda: concatenate([part.links() for part in parts]),
        lambda: concatenate([part.segments() for part in parts]),
    )
    for reranker, length in rerankers:
        found = found.top(length)
        candidates = Candidates(found.lists, decoder.features.layout, decoder.vocabulary, "<lists>")
        scores = reranker.score(candidates, source, threads=decoder.settings.threads)
        found = found._replace(lists=found.lists._replace(scores=scores))
        found = found.take(best_first(found.lists))
    return found.top(size)


def _as_lists(agreed: Agreed, systems: Sequence[Chosen], features: int) -> Chosen:
    """A word has the links and source span of its counterpart in the string it was edited from."""
    words, origins = agreed

    def of_origins(rows: Iterable[Ragged]) -> Iterator[Array]:
        taken = concatenate(list(rows)).take(origins)
        return map(taken.row, range(taken.rows))

    @functools.cache
    def counterparts() -> list[Offsets]:
        olds = of_origins(system.lists.words for system in systems)
        return list(map(_counterparts, olds, map(words.row, range(words.rows))))

    def links() -> Ragged:
        return _stacked(map(_carry_links, of_origins(s.links() for s in systems), counterparts()))

    def segments() -> Ragged:
        olds = of_origins(system.segments() for system in systems)
        return _stacked(map(_carry_segments, olds, counterparts()))

    nothing = np.zeros((words.rows, features), np.float32), np.zeros(words.rows)
    return Chosen(NBest(np.arange(words.rows + 1), words, *nothing), links, segments)


def _counterparts(old: Array, new: Array) -> Offsets:
    """Return a position in `old` for each word of `new`. An inserted one gets its neighbour's."""
    positions = np.zeros(len(new), np.int64)
    for edit in Levenshtein.opcodes(old.tolist(), new.tolist()):
        run = positions[edit.dest_start : edit.dest_end]
        run[:] = np.minimum(np.arange(len(run)) + edit.src_start, max(edit.src_end - 1, 0))
    return positions


def _carry_links(links: Array, positions: Offsets) -> Array:
    old, new = np.nonzero(links[:, 1:] == positions)
    return np.column_stack([links[old, 0], new])


def _carry_segments(segments: Array, positions: Offsets) -> Array:
    """Return a segment for each word."""
    spans = np.zeros((len(positions), 2), np.int64)
    old, new = np.nonzero((segments[:, 2:3] <= positions) & (positions < segments[:, 3:]))
    spans[new] = segments[old, :2]
    return np.column_stack([spans, np.arange(len(positions)), np.arange(len(positions)) + 1])


def _stacked(rows: Iterable[Array]) -> Ragged:
    rows = list(rows)
    return Ragged(np.concatenate(rows), offsets(list(map(len, rows))))
