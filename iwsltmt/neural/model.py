"""A joint model: networks for some directions, their pieces, and their file."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from iwsltmt.core.arrays import Doubles, Integers, Ragged, offsets
from iwsltmt.core.blas import one_blas_thread
from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import FormatError, UserError, require_choice
from iwsltmt.core.files import PathLike, require_writable
from iwsltmt.core.progress import progress
from iwsltmt.core.threads import ordered_map
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.archive import read_archive, write_archive
from iwsltmt.formats.corpus import Corpus, read_parallel
from iwsltmt.formats.links import check_links, read_links
from iwsltmt.formats.text import TextSource, name_of
from iwsltmt.neural.choices import DIRECTIONS, EPOCHS, MOST_WORDS
from iwsltmt.neural.contexts import MARKS, Linked, find_contexts
from iwsltmt.neural.network import Network, score_pairs
from iwsltmt.neural.pieces import PIECES, common_pieces, piece_ids
from iwsltmt.neural.training import train_network

_KIND, _VERSION = "joint-model", 1
_SIDES = "source", "target"


class _Side(NamedTuple):
    """Sentences whose words are numbered from 0 without gaps, and a row of pieces for each word."""

    sentences: Ragged
    pieces: Integers
    known_pieces: int


class JointModel:
    """Scores tokenized sentence pairs with their word links."""

    def __init__(self, pieces: Sequence[Vocabulary], networks: Mapping[str, Network]) -> None:
        self._pieces, self._networks = pieces, networks
        self.names = [f"{name}-{part}" for name in networks for part in ("words", "jumps")]

    @classmethod
    @one_blas_thread
    def train(
        cls,
        source: Corpus,
        target: Corpus,
        links: Ragged,
        directions: Sequence[str] = DIRECTIONS,
        epochs: float = EPOCHS,
        seed: int = 0,
        threads: int | None = None,
    ) -> Self:
        """Train a network for each of `directions`, on a thread of its own."""
        corpora = source, target
        pieces = [
            common_pieces(side.vocabulary.words(), np.bincount(side.sentences.values))
            for side in corpora
        ]
        sides = list(map(_side, corpora, pieces))
        sizes = [len(side.sentences.values) + side.sentences.rows for side in corpora]
        words = {name: sizes[name.startswith("target")] for name in directions}
        budgets = {name: round(min(epochs * size, MOST_WORDS)) for name, size in words.items()}

        def train(name: str) -> Network:
            random = np.random.default_rng([seed, DIRECTIONS.index(name)])
            passes = budgets[name] / words[name]
            return train_network(*_facing(name, sides, links), passes, random, advance)

        with progress("training", sum(budgets.values()), "words") as advance:
            return cls(pieces, dict(zip(words, ordered_map(train, words, threads), strict=True)))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        settings, arrays = read_archive(path, _KIND, _VERSION)
        networks = {
            name: Network(*(arrays[f"{name}.{field}"] for field in Network._fields))
            for name in settings["directions"]
        }
        return cls([Vocabulary.from_text(arrays[side]) for side in _SIDES], networks)

    def save(self, path: PathLike) -> None:
        arrays = {
            side: own.spellings.values for side, own in zip(_SIDES, self._pieces, strict=True)
        }
        for name, network in self._networks.items():
            arrays |= {f"{name}.{field}": table for field, table in network._asdict().items()}
        write_archive(path, _KIND, _VERSION, {"directions": list(self._networks)}, arrays)

    def score(self, source: Corpus, target: Corpus, links: Ragged) -> Doubles:
        """Return a row for each pair, with a log probability for each of `names`."""
        sides, columns = list(map(_side, (source, target), self._pieces)), []
        for name, network in self._networks.items():
            pairs, pieces, _ = _facing(name, sides, links)
            columns.append(score_pairs(network, pieces, find_contexts(pairs)))
        return np.hstack(columns)


def train_joint_model(
    source: TextSource,
    target: TextSource,
    alignment: TextSource,
    output: PathLike,
    *,
    directions: Sequence[str] = DIRECTIONS,
    epochs: float = EPOCHS,
    seed: int = 0,
    threads: int | None = None,
) -> None:
    """Write a model for `rerank train --joint-model`, from tokenized text and its word links."""
    if isinstance(directions, str) or not directions:
        raise UserError(f"expected a list of directions, from {', '.join(DIRECTIONS)}")
    for name in directions:
        require_choice("direction", name, DIRECTIONS)
    if not 0 < epochs <= 1000:
        raise UserError(f"expected --epochs above 0 and up to 1000, found {epochs}")
    require_distinct([source, target, alignment], output)
    require_writable(output)
    sides, links = read_parallel(source, target), read_links(alignment)
    check_links(links, name_of(alignment), *sides)
    if not len(links.values):
        raise FormatError(name_of(alignment), None, "has no links; make them with `align`")
    JointModel.train(*sides, links, directions, epochs, seed, threads).save(output)


def _side(corpus: Corpus, pieces: Vocabulary) -> _Side:
    present = np.bincount(corpus.sentences.values) > 0
    words = list(map(corpus.vocabulary.word, np.flatnonzero(present).tolist()))
    sentences = corpus.sentences._replace(values=offsets(present)[corpus.sentences.values])
    return _Side(sentences, piece_ids(pieces, words), len(pieces))


def _facing(name: str, sides: Sequence[_Side], links: Ragged) -> tuple[Linked, Integers, int]:
    """Return the pairs as a direction reads them, each word id's pieces, and how many have outputs.

    Both words and pieces are numbered through the marks, the generated side and the given side.
    """
    of_source = name.startswith("source")
    given, generated = sides[::-1] if of_source else sides
    outputs = MARKS + generated.known_pieces
    marks = np.repeat(np.arange(MARKS, dtype=np.int32)[:, None], PIECES, axis=1)
    pieces = np.vstack([marks, generated.pieces + MARKS, given.pieces + outputs])
    firsts = (given, MARKS + len(generated.pieces)), (generated, MARKS)
    parts = [side.sentences._replace(values=side.sentences.values + n) for side, n in firsts]
    parts.append(links._replace(values=links.values[:, ::-1]) if of_source else links)
    pairs = Linked(*(Ragged(np.array(values, np.int32, order="C"), at) for values, at in parts))
    return (pairs.mirrored() if name.endswith("backward") else pairs), pieces, outputs
