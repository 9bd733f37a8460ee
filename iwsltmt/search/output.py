"""The `decode` command's work: files in, and translations, n-best lists and links out."""

import contextlib
import functools
import itertools
import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from iwsltmt.core.arrays import Array, Ragged, offsets
from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.files import PathLike, all_or_nothing, atomic_output, is_stream
from iwsltmt.core.progress import progress
from iwsltmt.formats.links import format_links
from iwsltmt.formats.moses_ini import read_ini
from iwsltmt.formats.nbest import format_nbest, spell
from iwsltmt.formats.text import join_lines, read_blocks
from iwsltmt.formats.trees import Derivation
from iwsltmt.search.chart.translations import ChartTranslations
from iwsltmt.search.configuration import configure
from iwsltmt.search.decoder import Decoder
from iwsltmt.search.features import FeatureSet
from iwsltmt.search.settings import NBestRequest
from iwsltmt.search.shards import decode_shards
from iwsltmt.search.source import count_inputs
from iwsltmt.search.translations import Translations
from iwsltmt.text.escapes import unescape

_log = logging.getLogger(__name__)


def decode_file(config: PathLike, /, **flags: Any) -> None:
    """Translate `input_file` into `output_file`. Keywords are the flags of `decode`."""
    ini = read_ini(config)
    features, settings = configure(ini, flags)
    request = settings.n_best_list or NBestRequest("", 1, False)
    # As in Moses, a list on standard output takes the place of the best translations.
    best_path = None if request.path == settings.output_file == "-" else settings.output_file
    paths = (
        best_path,
        request.path or None,
        settings.alignment_output_file,
        settings.tree_output_file,
    )
    inputs = config, settings.input_file, settings.input_parses
    require_distinct([*inputs, *features.ini.files()], *paths)
    with all_or_nothing(), contextlib.ExitStack() as stack:
        files = [stack.enter_context(atomic_output(path)) if path else None for path in paths]
        if settings.show_weights and files[0]:
            files[0].write(_format_weights(features).encode())
            return
        lines = None
        if not is_stream(settings.input_file):  # Check it all before any work.
            lines = count_inputs(read_blocks(settings.input_file), features, settings)
        started = time.process_time()
        decoder = Decoder(ini, **flags)
        loaded = time.process_time()
        advance = stack.enter_context(progress("decoding", lines))
        for sentences, texts in decode_shards(
            functools.partial(_outputs, list(map(bool, files))), decoder,
            read_blocks(settings.input_file), request.size, request.distinct, features.weights,
        ):  # fmt: skip
            for file, text in zip(filter(None, files), texts, strict=True):
                file.write(text)
                file.flush()
            advance(sentences)
    if settings.verbose:
        seconds = loaded - started, time.process_time() - loaded
        _log.info("loading took %.3f and decoding %.3f CPU seconds", *seconds)


def _outputs(wanted: list[bool], result: Translations, decoder: Decoder) -> tuple[int, list[bytes]]:
    """Draw any pictures. Return the number of sentences, and the text for each wanted file."""
    if decoder.settings.picture_folder:
        _draw(result, decoder, Path(decoder.settings.picture_folder))
    formats = itertools.compress((_best_lines, _nbest_lines, _link_lines, _tree_lines), wanted)
    return result.lists.sentences, [format_part(result, decoder) for format_part in formats]


def _format_weights(features: FeatureSet) -> str:
    weights = features.by_name(features.weights)
    return "".join(
        f"{name}= {' '.join(f'{weight:f}' for weight in weights[name])}\n"
        if tuneable
        else f"{name} UNTUNEABLE\n"
        for name, _, tuneable in features.layout
    )


def _texts(result: Translations, decoder: Decoder) -> Sequence[bytes]:
    """Spell every candidate, with the marks that the settings ask for."""
    settings = decoder.settings
    if not (settings.report_segmentation or settings.mark_unknown):
        return spell(result.lists.words, decoder.vocabulary)
    chosen, segments = result.steps.values[:, 1], result.segments().values
    words = Ragged(result.lists.words.values, offsets(segments[:, 3] - segments[:, 2]))
    phrases = spell(words, decoder.vocabulary)
    penalty = decoder.features.columns_of_kind("UnknownWordPenalty")[0]
    marked = (result.options.features[chosen, penalty] < 0) & settings.mark_unknown
    for step, (begin, end, _, _) in enumerate(segments.tolist()):
        if phrases[step]:
            span = b"|%d-%d| " % (begin, end - 1) if settings.report_segmentation else b""
            phrases[step] = (b"UNK" if marked[step] else b"") + phrases[step] + span
    cuts = result.steps.starts
    return [b"".join(phrases[cuts[row] : cuts[row + 1]]) for row in range(result.steps.rows)]


def _best_lines(result: Translations, decoder: Decoder) -> bytes:
    texts, best = _texts(result, decoder), result.lists.starts[:-1]
    lines = [texts[row] for row in best]
    if decoder.settings.recover_input_path:
        sources = spell(result.source_words().take(best), decoder.vocabulary)
        lines = [b"%b||| %b" % pair for pair in zip(sources, lines, strict=True)]
    if decoder.settings.output_hypo_score:
        lines = [b"%g %b" % pair for pair in zip(result.lists.scores[best], lines, strict=True)]
    if decoder.settings.print_alignment_info:
        links = _link_lines(result, decoder).splitlines()
        lines = [b"%b||| %b" % pair for pair in zip(lines, links, strict=True)]
    return b"".join(line + b"\n" for line in lines)


def _link_lines(result: Translations, _: Decoder) -> bytes:
    return format_links(result.links().take(result.lists.starts[:-1]))


def _derivations(result: Translations, decoder: Decoder, rows: Array) -> list[Derivation]:
    assert isinstance(result, ChartTranslations)
    return result.derivations(rows, decoder.vocabulary)


def _tree_lines(result: Translations, decoder: Decoder) -> bytes:
    derivations = _derivations(result, decoder, result.lists.starts[:-1])
    return join_lines(derivation.brackets() for derivation in derivations)


def _draw(result: Translations, decoder: Decoder, folder: Path) -> None:
    derivations = _derivations(result, decoder, result.lists.starts[:-1])
    for line, derivation in enumerate(derivations, start=result.first_id + 1):
        source, target = (list(map(unescape, side)) for side in derivation[:2])
        with atomic_output(folder / f"{line}.svg") as file:
            file.write(derivation._replace(source=source, target=target).svg().encode())


def _nbest_lines(result: Translations, decoder: Decoder) -> bytes:
    fields = []
    if decoder.settings.include_segmentation_in_n_best:
        fields.append([b" ".join(map(_format_segment, row)) for row in result.segments().tolist()])
    if decoder.settings.print_alignment_info_in_n_best:
        fields.append(format_links(result.links()).splitlines())
    if decoder.settings.recover_input_path:
        fields.append([text[:-1] for text in spell(result.source_words(), decoder.vocabulary)])
    if decoder.settings.n_best_trees:
        derivations = _derivations(result, decoder, np.arange(len(result.lists.scores)))
        fields.append([derivation.brackets().encode() for derivation in derivations])
    texts = _texts(result, decoder)
    return format_nbest(result.lists, result.first_id, texts, decoder.features.layout, fields)


def _format_segment(segment: list[int]) -> bytes:
    spans = np.reshape(segment, (2, 2)).tolist()
    return b"=".join(b"%d" % a if b <= a + 1 else b"%d-%d" % (a, b - 1) for a, b in spans)
