"""Raw text, subtitles or lattices in and finished text out, through every stage of a system."""

import itertools
import os
import re
from collections.abc import Iterator

from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import UserError
from iwsltmt.core.files import PathLike, atomic_output, is_stream
from iwsltmt.core.progress import progress
from iwsltmt.formats.subtitles import format_subtitles, looks_like_subtitles, parse_subtitles
from iwsltmt.formats.text import Block, TextSource, name_of, read_blocks
from iwsltmt.lattice.guess import guess_format
from iwsltmt.search.source import in_one_block
from iwsltmt.system.choices import CUTS, FORMATS, WIDTH
from iwsltmt.system.parts import translate_parts, translate_text
from iwsltmt.system.pipeline import Pipeline

_BLOCK_BYTES = 1 << 16
_ENDING = re.compile(r"\.(srt|vtt|plf|slf)(?:\.(?:gz|bz2|xz|zst))?$", re.IGNORECASE)


class Translator:
    """A system folder, loaded once.

    An input's `form` is `text` with one sentence a line, `subtitles` in SRT or WebVTT, `cues` with
    one cue a line, or a recogniser's `plf`, `slf`, `nbest` or `confusion`. By default it is told
    from the file's ending or first lines, which never gives `cues` or `confusion`.

    Cues are joined into sentences, whose translations are `cut` at `walls` that no word is moved
    across, or by word `links` alone. Lines of subtitles are wrapped at `width` columns.
    """

    def __init__(self, system: PathLike, threads: int | None = None) -> None:
        self._pipeline = Pipeline(system, threads)

    def translate(
        self, lines: TextSource, form: str | None = None, cut: str = CUTS[0], width: int = WIDTH
    ) -> list[str]:
        """Return one finished line for each raw line or lattice, or the lines of new subtitles."""
        return b"".join(self._translate(lines, "-", form, cut, width)).decode().split("\n")[:-1]

    def translate_file(
        self,
        source: TextSource,
        output: PathLike,
        form: str | None = None,
        cut: str = CUTS[0],
        width: int = WIDTH,
        derivations: PathLike | None = None,
    ) -> None:
        """Write what `translate` returns. A pipe's lines are answered as they come.

        `derivations` is a file for each line's tokens, links and phrases or tree, for a report.
        """
        require_distinct([source], output, derivations)
        is_awaited = is_stream(output)
        with atomic_output(output) as file, progress("translating") as advance:
            for data in self._translate(source, output, form, cut, width, derivations):
                file.write(data)
                if is_awaited:
                    file.flush()
                advance(data.count(b"\n"))

    def _translate(
        self, source: TextSource, output: PathLike, form: str | None, cut: str, width: int,
        derivations: PathLike | None = None,
    ) -> Iterator[bytes]:  # fmt: skip
        for value, known in (form or FORMATS[0], FORMATS), (cut, CUTS):
            if value not in known:
                raise UserError(f"expected one of {', '.join(known)}, found {value!r}")
        name, blocks = name_of(source), read_blocks(source, _BLOCK_BYTES)
        blocks = in_one_block(blocks) if self._pipeline.needs_whole_input else blocks
        form = form or _form_of_ending(name)
        for block in blocks if form is None else ():
            if form := _form_of_opening(block):
                blocks = itertools.chain([block], blocks)
                break
            yield b"\n" * block.data.count(b"\n")
        match form:
            case "text" | None:
                yield from translate_text(self._pipeline, blocks, derivations)
            case "subtitles" | "cues" if derivations is not None:
                raise UserError("derivations are for sentences and lattices, not for subtitles")
            case "subtitles" | "cues":
                from iwsltmt.system.cues import CueTranslator

                translator = CueTranslator(self._pipeline, walls=cut == "walls")
                if form == "cues":
                    yield from translator.translate_lines(blocks)
                    return
                subtitles = parse_subtitles([line for b in blocks for line in b.lines()], name)
                _require_same_kind(name, subtitles.is_webvtt, output)
                texts = translator.translate_subtitles(subtitles, width)
                yield format_subtitles(subtitles, texts).encode()
            case _:
                from iwsltmt.lattice.sets import LatticeSet

                batches = LatticeSet.batches(blocks, name, form)
                yield from translate_parts(self._pipeline, batches, derivations)


def _ending(path: PathLike) -> str | None:
    return found[1].lower() if (found := _ENDING.search(os.fspath(path))) else None


def _form_of_ending(name: str) -> str | None:
    return "subtitles" if _ending(name) in ("srt", "vtt") else _ending(name)


def _form_of_opening(block: Block) -> str | None:
    """Return None if a block has only blank lines. A line such as `Room 12` is no network."""
    if not block.data.strip():
        return None
    if looks_like_subtitles(block):
        return "subtitles"
    form = guess_format(block)
    return form if form in ("plf", "slf", "nbest") else "text"


def _require_same_kind(name: str, is_webvtt: bool, output: PathLike) -> None:
    ending = "vtt" if is_webvtt else "srt"
    if _ending(output) not in (ending, None):
        kind = "WebVTT" if is_webvtt else "SRT"
        raise UserError(
            f"{name} is {kind}, and so is its translation; let {output} end in .{ending}"
        )
