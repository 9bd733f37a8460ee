"""A system's stages, loaded once: those before the decoder, the decoder, and those after it."""

import functools
import logging
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Offsets
from iwsltmt.core.files import PathLike
from iwsltmt.formats.moses_ini import read_ini
from iwsltmt.formats.nbest import spell
from iwsltmt.formats.text import Block, block_of, join_lines, split_tokens
from iwsltmt.search.decoder import Decoder, configure
from iwsltmt.search.settings import CONFUSION, TEXT
from iwsltmt.system.fill import FillingDecoder, without_values
from iwsltmt.system.folder import SECOND_PASS, Stage, read_stages
from iwsltmt.system.match_case import CaseMatcher
from iwsltmt.system.untranslated import with_plain_copies
from iwsltmt.text.prepare import Preparer
from iwsltmt.text.restore import Restorer
from iwsltmt.text.spoken import Speaker
from iwsltmt.text.streams import Converter, convert_lines

if TYPE_CHECKING:
    from iwsltmt.lattice.sets import LatticeSet

WALL = "<wall/>"

_log = logging.getLogger(__name__)


class Linked(NamedTuple):
    """A finished translation, the decoder's tokens, and the source token that each came from."""

    text: str
    tokens: list[str]
    origins: Offsets


class Pipeline:
    """Takes raw text, sentences with walls, or lattices through a system's stages."""

    def __init__(self, system: PathLike, threads: int | None) -> None:
        self._arguments = system, threads
        stages = read_stages(system)
        ini = read_ini(next(stage.settings["config"] for stage in stages if stage.name == "decode"))
        self._input_type = configure(ini, {})[1].inputtype
        decoder: Callable[..., Decoder] = Decoder
        if later := [stage for stage in stages if stage.name in SECOND_PASS]:
            from iwsltmt.system.second_pass import SecondPassDecoder

            decoder = functools.partial(SecondPassDecoder, later)
            stages = [stage for stage in stages if stage not in later]
        if names := next((stage for stage in stages if stage.name == "names"), None):
            from iwsltmt.ner.markup import NameMarker
            from iwsltmt.system.names import NamingDecoder

            decoder = functools.partial(NamingDecoder, NameMarker(**names.settings))
            stages.remove(names)
        self._decoder_with = functools.cache(functools.partial(decoder, ini, threads=threads))
        self._decoder = self._decoder_with(inputtype=TEXT)
        self.needs_whole_input = self._decoder.needs_whole_input
        decoding = [stage.name for stage in stages].index("decode")
        self.source_lang = _last_setting(stages[:decoding], "lang") or "und"
        self._lattice = next((stage.settings for stage in stages if stage.name == "lattice"), {})
        self._filling = None
        if kinds := _last_setting(stages, "placeholders"):
            self._filling = FillingDecoder(self._decoder, _last_setting(stages, "lang"), kinds)
        self._plain: Callable[[str], str] | None = None  # That of the source's scheme.
        self._before = [self._load(stage) for stage in stages[:decoding] if stage.name != "lattice"]
        self._after = [
            self._load(stage) for stage in stages[decoding + 1 :] if stage.name != "lattice"
        ]

    def __reduce__(self) -> tuple[type, tuple[PathLike, int | None]]:
        """Another process, such as a shard, loads the system for itself."""
        return Pipeline, self._arguments

    def prepare(self, block: Block) -> bytes:
        """Return raw lines as the decoder takes them."""
        return _through(self._before, block)

    def translate(self, block: Block) -> bytes:
        """Return a finished line for each raw line."""
        source = block._replace(data=self.prepare(block))
        return self._finish(source, (self._filling or self._decoder).translate_block(source))

    def translate_linked(self, lines: list[str]) -> Iterator[Linked]:
        """Translate prepared lines, which may have walls between their tokens."""
        source = block_of([line.replace(f"{WALL} ", "") for line in lines])
        texts, links, origins = zip(*self._decode(without_values(block_of(lines))), strict=True)
        targets = list(texts)
        if self._filling:
            bare = without_values(source).lines()
            targets = list(map(self._filling.finish, source.lines(), bare, texts, links))
        finished = source._replace(data=self._finish(source, join_lines(targets)))
        return map(Linked, finished.lines(), map(split_tokens, texts), origins)

    def translate_lattices(self, raw: "LatticeSet") -> bytes:
        """Return a finished line for each lattice. A system for text translates the best path."""
        if self._input_type == TEXT:
            if not raw.skipped:
                _log.info("this system takes text, so each lattice's best path is translated")
            return self.translate(Block(join_lines(raw.best_paths()), raw.name, raw.skipped + 1))
        as_networks = self._input_type == CONFUSION
        ready = raw.for_decoding(
            functools.partial(convert_lines, self.prepare), as_networks=as_networks, **self._lattice
        )
        text = ready.to_confusion() if as_networks else ready.to_plf()
        decoder = self._decoder_with(input_scores="probabilities")
        output = decoder.translate_block(Block(text.encode(), raw.name, raw.skipped + 1))
        return self._finish(block_of(ready.all_words()), output)

    def _decode(self, block: Block) -> Iterator[tuple[str, list[list[int]], Offsets]]:
        """Yield the best translation of each line, its links, and the origins of its tokens."""
        decoder = self._decoder_with(inputtype=TEXT, xml_input="ignore")
        for result in decoder.decode_blocks([block], 1, False, decoder.features.weights):
            links, segments = result.links(), result.segments()
            for row, text in enumerate(spell(result.lists.words, decoder.vocabulary)):
                origins = _origins(segments.row(row), links.row(row))
                yield text.decode(), links.row(row).tolist(), origins

    def _finish(self, source: Block, output: bytes) -> bytes:
        if self._plain:
            output = with_plain_copies(lambda _: output, self._plain, source)
        return _through(self._after, source._replace(data=output))

    def _load(self, stage: Stage) -> Converter:
        match stage.name:
            case "spoken":
                return Speaker(lowercase=False, **stage.settings).say_block
            case "prepare":
                preparer = Preparer(**stage.settings, with_values=True)
                self._plain = getattr(preparer.scheme.rules, "plain", None)
                return preparer.prepare_block
            case "match-case":
                plain = self._plain or str
                return CaseMatcher(self._decoder.knows, plain=plain, **stage.settings).match_block
        return Restorer(**stage.settings).restore_block


def _origins(segments: Array, links: Array) -> Offsets:
    """Return a linked source token for each target token, or else one from its phrase."""
    origins = np.zeros(segments[:, 3].max(initial=0), np.int64)
    for begin, end, first, stop in segments.tolist():
        origins[first:stop] = begin + (np.arange(stop - first) + 0.5) * (end - begin) / (
            stop - first
        )
    origins[links[:, 1]] = links[:, 0]
    return origins


def _through(steps: list[Converter], block: Block) -> bytes:
    for step in steps:
        block = block._replace(data=step(block))
    return block.data


def _last_setting(stages: list[Stage], name: str) -> Any:
    return next(
        (stage.settings[name] for stage in reversed(stages) if name in stage.settings), None
    )
