"""The decoder's input: checked sentences with their markup, or lattices, cut into batches."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Flags, Offsets, Ragged
from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import is_stream
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.confusion import parse_confusion, whole_networks
from iwsltmt.formats.corpus import unescaped
from iwsltmt.formats.lattices import Lattices
from iwsltmt.formats.markup import MarkedSentence, parse_markup
from iwsltmt.formats.moses_ini import INPUT_SCORES
from iwsltmt.formats.plf import parse_plf
from iwsltmt.formats.rules import MAX_CHART_WORDS
from iwsltmt.formats.text import Block, name_of
from iwsltmt.formats.tokens import find_tokens
from iwsltmt.lattice.paths import best_paths
from iwsltmt.search.feature_lines import input_sizes
from iwsltmt.search.features import FeatureSet
from iwsltmt.search.settings import CONFUSION, TEXT, Settings

MAX_NODES = 3000
MAX_WORDS = 20_000
#: A sentence's length times the distortion limit, or times itself without one, is at most this.
MAX_REORDERING = 250_000

_RESERVED = re.compile(rb"(?<!\S)(?:\[X\]\[[XS]\]|</?s>)(?!\S)")
_WITH_BAR = re.compile(rb"(?<!\S)[^\s|]*\|\S*")


class Batch(NamedTuple):
    """Sentences, and the markup of each if markup is read at all."""

    sentences: Ragged
    markup: list[MarkedSentence]

    @property
    def starts(self) -> Offsets:
        return self.sentences.starts

    def slice(self, first: int, stop: int) -> "Batch":
        return Batch(self.sentences.slice(first, stop), self.markup[first:stop])


def whole_inputs(blocks: Iterable[Block], settings: Settings) -> Iterable[Block]:
    """Return blocks that cut no sentence in two."""
    return whole_networks(blocks) if settings.inputtype == CONFUSION else blocks


def is_open_pipe(block: Block) -> bool:
    """Tell whether a block's writer may wait for its translation before it sends more."""
    path = "/dev/stdin" if block.name == name_of("-") else block.name
    return is_stream(path) and not Path(path).is_file()


def in_one_block(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield all the blocks of an input as one, unless they come down an open pipe."""
    blocks = iter(blocks)
    for first in blocks:
        rest = () if is_open_pipe(first) else (block.data for block in blocks)
        yield first._replace(data=b"".join([first.data, *rest]))


def sentences_of(batch: Batch | Lattices) -> Ragged:
    """Return a batch's sentences, or the best path of each lattice."""
    return batch.sentences if isinstance(batch, Batch) else best_paths(batch)


def count_inputs(blocks: Iterable[Block], features: FeatureSet, settings: Settings) -> int:
    """Check a whole input, and return its number of sentences."""
    batches = (
        read_batch(block, features, settings, Vocabulary())
        for block in whole_inputs(blocks, settings)
    )
    return sum(len(batch.starts) - 1 for batch in batches)


def read_batch(
    block: Block, features: FeatureSet, settings: Settings, vocabulary: Vocabulary
) -> Batch | Lattices:
    """Check a block from `whole_inputs`, and add its words to `vocabulary`."""
    if settings.inputtype == TEXT:
        return _read_text(block, features, settings, vocabulary)
    _refuse_bars(block)
    width, _ = input_sizes(features.of_kind(INPUT_SCORES)[0])
    if settings.inputtype == CONFUSION:
        lattices = parse_confusion(block, vocabulary, settings.input_scores, width)
    else:
        lattices = parse_plf(block, vocabulary, settings.input_scores)
    nodes, found = np.diff(lattices.starts), lattices.scores.shape[1]
    for row in np.flatnonzero(nodes * (found != width))[:1]:
        problem = f"arcs have {found} scores, and the ini says num-input-features={width}"
        raise lattice_error(block, lattices, row, settings, problem)
    for row in np.flatnonzero(nodes > MAX_NODES)[:1]:
        problem = f"it has {nodes[row]} nodes, and the limit is {MAX_NODES}; split or prune it"
        raise lattice_error(block, lattices, row, settings, problem)
    for row in np.flatnonzero(_reorders_too_freely(nodes, settings.distortion_limit))[:1]:
        problem = f"it has {nodes[row]} nodes, too many to reorder so freely; use -dl 6"
        raise lattice_error(block, lattices, row, settings, problem)
    return lattices._replace(scores=lattices.scores.reshape(-1, width))


def lattice_error(
    block: Block, lattices: Lattices, row: int, settings: Settings, problem: str
) -> FormatError:
    """Return the error for one of a block's lattices, at the line where it starts."""
    return block.error(row + lattices.starts[row] * (settings.inputtype == CONFUSION), problem)


def _refuse_bars(block: Block) -> None:
    if b"|" in block.data and (token := _WITH_BAR.search(block.data)):
        raise block.error_at(token.start(), unescaped(token[0].decode()[:40], "factors"))


def _read_text(
    block: Block, features: FeatureSet, settings: Settings, vocabulary: Vocabulary
) -> Batch:
    markup = []
    if settings.xml_input != "pass-through":
        markup = [_parse_line(block, number, line) for number, line in enumerate(block.lines())]
        text = "".join(f"{' '.join(sentence.words)}\n" for sentence in markup)
        block = block._replace(data=text.encode())
    _refuse_bars(block)
    if features.has_rules and (token := _RESERVED.search(block.data)):
        raise block.error_at(token.start(), unescaped(token[0].decode(), "part of a rule"))
    tokens = find_tokens(block)
    lengths = np.diff(tokens.starts)
    for too_long, remedy in _limits(lengths, features, settings):
        if len(lines := np.flatnonzero(too_long)):
            raise block.error(lines[0], f"the line has {lengths[lines[0]]} words, {remedy}")
    words = vocabulary.add_spans(tokens.data, tokens.begins, tokens.ends)
    return Batch(Ragged(words, tokens.starts), markup)


def _limits(lengths: Offsets, features: FeatureSet, settings: Settings) -> list[tuple[Flags, str]]:
    """Return which lines pass each limit, and what to say of them."""
    most = MAX_CHART_WORDS if features.is_chart else MAX_WORDS
    limit = 0 if features.is_chart else settings.distortion_limit
    too_free = _reorders_too_freely(lengths, limit)
    return [
        (lengths > most, f"the limit is {most}; split it into sentences"),
        (too_free, "too many to reorder so freely; split it, or use -dl 6"),
    ]


def _reorders_too_freely(lengths: Offsets, limit: int) -> Flags:
    return lengths * (lengths if limit < 0 else np.minimum(lengths, limit)) > MAX_REORDERING


def _parse_line(block: Block, number: int, line: str) -> MarkedSentence:
    try:
        sentence = parse_markup(line)
    except ValueError as error:
        raise block.error(number, str(error)) from None
    for suggestion in sentence.suggestions:
        for word in (word for words in suggestion.translations for word in words if "|" in word):
            raise block.error(number, unescaped(word, "factors"))
    return sentence


def cut(starts: Offsets, words: int) -> Iterator[tuple[int, int]]:
    """Yield the first and stop sentence of runs of about `words` words, counting line ends."""
    sizes = starts + np.arange(len(starts))
    first = 0
    while first < len(starts) - 1:
        stop = min(int(np.searchsorted(sizes, sizes[first] + words)), len(starts) - 1)
        yield first, stop
        first = stop
