"""Finding the names of people, organisations and places in tokenized text."""

import itertools
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from iwsltmt.core.arrays import Bytes, Integers, Offsets
from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike, all_or_nothing
from iwsltmt.formats.archive import read_archive, write_archive
from iwsltmt.formats.entities import TYPES, Annotated, Entity, read_entities
from iwsltmt.formats.name_lists import Name, read_names
from iwsltmt.formats.text import Block, TextSource, join_lines, name_of, read_blocks, read_lines
from iwsltmt.learn.examples import FeatureIndex
from iwsltmt.learn.voting import vote_shares
from iwsltmt.ner.choices import VOTERS
from iwsltmt.ner.features import Analyser, Memory, held_out_columns
from iwsltmt.ner.labels import IOB2, decode, encode
from iwsltmt.ner.lexicon import Lexicon, name_keys
from iwsltmt.ner.respelling import Respeller
from iwsltmt.ner.voters import Vote, train_vote
from iwsltmt.tag.tagger import MAX_LINE_TOKENS, Tagger
from iwsltmt.text.prepare import Preparer
from iwsltmt.text.streams import convert_lines

FILE_NAME = _KIND = "recognizer"
_VERSION = 1
_LEXICONS = ("usual", "seen", "listed")


class NameRecognizer:
    """Tags lines as `iwsltmt prepare` writes them. Make one with `train` or `load`."""

    def __init__(self, analyser: Analyser, memory: Memory, vote: Vote, names: Bytes) -> None:
        self._analyser, self._memory, self._vote = analyser, memory, vote
        self._index = FeatureIndex(vote.keys)
        self._names = names  # As JSON, which only markup needs to parse.

    @classmethod
    def train(
        cls,
        data: TextSource,
        *,
        voters: Iterable[str] | None = None,
        names: Sequence[TextSource] = (),
        text: TextSource | None = None,
        tagger: Tagger | None = None,
        preparer: Preparer | None = None,
        threads: int | None = None,
    ) -> "NameRecognizer":
        """Learn from a CoNLL or IOB2 file, and from lists of `names`.

        Word classes come from the file's words and any further tokenized `text`. A `tagger` adds
        lemmas and parts of speech. A `preparer` first cuts the data and lists as it cuts raw text.
        """
        shares, respeller = vote_shares(voters, VOTERS), Respeller(preparer)
        sentences = respeller.sentences(read_entities(data))
        if not any(sentence.entities for sentence in sentences):
            problem = (
                f"expected names tagged {', '.join(TYPES)}, found none; check the tags' column"
            )
            raise FormatError(name_of(data), None, problem)
        block = as_block(sentences, name_of(data))
        listed = _read_lists(names, respeller)
        classes = Tagger.induce(itertools.chain(block.lines(), read_lines(text or [])))
        analyser = Analyser(classes, tagger, _lexicon(listed))
        analysed, labels = analyser.read(_checked(block)), encode(sentences)
        keys = analyser.features(analysed, held_out_columns(analysed, labels))
        memory = Memory.of(analysed, labels, np.ones(len(labels), np.bool_))
        vote = train_vote(keys, labels, analysed.starts, shares, threads)
        return cls(analyser, memory, vote, np.frombuffer(json.dumps(listed).encode(), np.uint8))

    @classmethod
    def load(cls, folder: PathLike) -> "NameRecognizer":
        """Read the recogniser in a folder from `save` or `ner-tag train`."""
        if not Path(folder, FILE_NAME).is_file():
            raise FormatError(folder, None, "expected a folder made by `ner-tag train`")
        settings, arrays = read_archive(Path(folder, FILE_NAME), _KIND, _VERSION)
        usual, seen, listed = (
            Lexicon(arrays.pop(f"{name} keys"), arrays.pop(f"{name} types")) for name in _LEXICONS
        )
        tagger = Tagger.load(Path(folder, "tagger")) if settings["tagger"] else None
        analyser = Analyser(Tagger.load(Path(folder, "classes")), tagger, listed)
        names = arrays.pop("names")
        return cls(analyser, Memory(usual, seen), Vote(**arrays), names)

    def save(self, folder: PathLike) -> None:
        """Write the recogniser into a folder."""
        analyser, arrays = self._analyser, self._vote._asdict() | {"names": self._names}
        for name, lexicon in zip(_LEXICONS, [*self._memory, analyser.listed], strict=True):
            arrays |= {f"{name} keys": lexicon.keys, f"{name} types": lexicon.types}
        with all_or_nothing():
            analyser.classes.save(Path(folder, "classes"))
            if analyser.tagger:
                analyser.tagger.save(Path(folder, "tagger"))
            settings = {"tagger": analyser.tagger is not None}
            write_archive(Path(folder, FILE_NAME), _KIND, _VERSION, settings, arrays)

    def names(self) -> list[Name]:
        """Return the entries of the lists that the model was trained with."""
        return [Name(*entry) for entry in json.loads(self._names.tobytes())]

    def tag(self, lines: TextSource) -> list[list[str]]:
        """Return the IOB2 tag of each token of each line."""
        return [line.split() for line in convert_lines(self.tag_block, lines)]

    def find(self, lines: TextSource) -> list[list[Entity]]:
        """Return each line's names."""
        return [names for block in read_blocks(lines, 1 << 16) for names in self.find_in(block)]

    def find_in(self, block: Block) -> list[list[Entity]]:
        return decode(*self._labels(block))

    def tag_block(self, block: Block) -> bytes:
        labels, starts = self._labels(block)
        tags = np.array(IOB2, object)[labels].tolist()
        lines = (" ".join(tags[first:stop]) for first, stop in itertools.pairwise(starts.tolist()))
        return join_lines(lines)

    def _labels(self, block: Block) -> tuple[Integers, Offsets]:
        text = self._analyser.read(_checked(block))
        keys = self._analyser.features(text, self._memory.columns(text.runs))
        return self._vote.labels(self._index.number(keys), text.starts), text.starts


def as_block(sentences: Sequence[Annotated], name: str) -> Block:
    text = "".join(f"{' '.join(sentence.words)}\n" for sentence in sentences)
    return Block(text.encode(), f"the sentences of {name}", 1)


def _checked(block: Block) -> Block:
    for number, line in enumerate(block.data.split(b"\n")):
        if len(line) > MAX_LINE_TOKENS and len(line.split()) > MAX_LINE_TOKENS:
            problem = f"expected at most {MAX_LINE_TOKENS} tokens"
            raise block.error(number, f"{problem}; give each sentence apart")
    return block


def _read_lists(sources: Sequence[TextSource], respeller: Respeller) -> list[Name]:
    names = [name for source in sources for name in read_names(source)]
    spellings = respeller.lines([name.source for name in names])
    return [name._replace(source=text) for name, text in zip(names, spellings, strict=True)]


def _lexicon(names: Sequence[Name]) -> Lexicon:
    kinds = np.array([["", *TYPES].index(name.kind) for name in names], np.int64)
    return Lexicon.of(name_keys([name.source for name in names]), kinds)
