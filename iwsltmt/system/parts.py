"""Translating the parts of an input: in shards within a job, and with derivations if asked."""

import contextlib
import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from iwsltmt.cluster.shards import cut_blocks, map_shards
from iwsltmt.core.files import PathLike, atomic_output
from iwsltmt.formats.derivations import HEADER, Derived, format_derivations
from iwsltmt.formats.nbest import spell
from iwsltmt.formats.text import Block, join_lines, split_tokens
from iwsltmt.search.chart.translations import ChartTranslations
from iwsltmt.search.decoder import Decoder
from iwsltmt.search.observer import observing
from iwsltmt.search.settings import TEXT
from iwsltmt.system.pipeline import Pipeline
from iwsltmt.text.escapes import unescape

if TYPE_CHECKING:
    from iwsltmt.lattice.sets import LatticeSet


def translate_text(
    pipeline: Pipeline, blocks: Iterable[Block], derivations: PathLike | None
) -> Iterator[bytes]:
    """Yield the finished lines of raw text, and write how they were found to `derivations`."""
    parts = blocks if pipeline.needs_whole_input else cut_blocks(blocks)
    return translate_parts(pipeline, parts, derivations)


def translate_parts(
    pipeline: Pipeline, parts: Iterable["Block | LatticeSet"], derivations: PathLike | None
) -> Iterator[bytes]:
    """The same for blocks that stay as they are cut, or for batches of lattices."""
    work = functools.partial(_translate, pipeline, derivations is not None)
    with contextlib.nullcontext() if derivations is None else atomic_output(derivations) as file:
        if file:
            file.write(join_lines([HEADER]))
        for text, derived in work(parts) if pipeline.needs_whole_input else map_shards(work, parts):
            if file:
                file.write(derived)
            yield text


def _translate(
    pipeline: Pipeline, is_derived: bool, parts: Iterable["Block | LatticeSet"]
) -> Iterator[tuple[bytes, bytes]]:
    for part in parts:
        found: list[Derived] = []
        observer = functools.partial(_observe, found)
        with observing(observer) if is_derived else contextlib.nullcontext():
            is_text = isinstance(part, Block)
            text = (pipeline.translate if is_text else pipeline.translate_lattices)(part)  # type: ignore[arg-type]
        yield text, format_derivations(found)


def _observe(
    found: list[Derived], decoder: Decoder, block: Block, results: Iterator[Any]
) -> Iterator[Any]:
    """Note the decoder's results, or those of a second pass, which have no trees and no paths."""
    numbers, lines = itertools.count(block.first_line), iter(block.lines())
    for result in results:
        count = result.lists.sentences
        if decoder.settings.inputtype == TEXT:
            found += _derive(result, decoder, list(itertools.islice(lines, count)), numbers)
        elif hasattr(result, "source_words"):
            paths = spell(result.source_words(), decoder.vocabulary)
            found += _derive(result, decoder, [path.decode() for path in paths], numbers)
        yield result


def _derive(
    result: Any, decoder: Decoder, lines: list[str], numbers: Iterator[int]
) -> Iterator[Derived]:
    sources = list(map(split_tokens, lines))
    known = iter(decoder.knows([word for source in sources for word in source]).tolist())
    targets = spell(result.lists.words, decoder.vocabulary)
    links, segments = result.links().tolist(), result.segments().tolist()
    is_chart = isinstance(result, ChartTranslations)
    charts = result.derivations(np.arange(len(lines)), decoder.vocabulary) if is_chart else None
    for row, source in enumerate(sources):
        yield Derived(
            next(numbers),
            list(map(unescape, source)),
            list(map(unescape, split_tokens(targets[row].decode()))),
            links[row],
            [] if is_chart else _phrases(segments[row], decoder.settings.inputtype == TEXT),
            [position for position in range(len(source)) if not next(known)],
            charts[row].tree if charts else None,
        )


def _phrases(segments: list[list[int]], in_words: bool) -> list[list[int]]:
    """Join the neighbours that share a span. Nested spans, from a chart, are no phrases at all.

    A lattice's spans are in nodes, and not `in_words`. They are left out too.
    """
    phrases = []
    for span, group in itertools.groupby(segments, lambda segment: segment[:2]):
        run = list(group)
        phrases.append([*span, run[0][2], run[-1][3]])
    pairs = itertools.pairwise(sorted(phrases))
    return phrases if in_words and all(left[1] <= right[0] for left, right in pairs) else []
