"""From a word-aligned corpus to lexical tables, and tables of phrases or rules.

Occurrences are sorted by target phrase and summed into pairs, which gives the target counts. The
pairs are then sorted by source phrase, which gives the source counts and the order of the tables.
"""

import contextlib
import logging
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from iwsltmt.core.arrays import Bytes, Offsets
from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.core.files import PathLike, all_or_nothing, atomic_output, scratch_file, scratch_folder
from iwsltmt.core.progress import progress
from iwsltmt.core.radix import Rows
from iwsltmt.core.sorting import RowSorter
from iwsltmt.core.threads import ordered_map, thread_count
from iwsltmt.formats import table_writer
from iwsltmt.formats.moses_ini import write_ini
from iwsltmt.formats.text import TextSource, name_of
from iwsltmt.phrases.bitext import MAX_SENTENCE_WORDS, Bitext
from iwsltmt.phrases.grammars import GrammarSettings, Inversions, Phrases, Rules
from iwsltmt.phrases.groups import tally, whole_groups
from iwsltmt.phrases.lexicon import Lexicon, estimate_lexicon
from iwsltmt.phrases.smoothing import COUNT_CLASSES, METHODS, Smoothing

_LEXICAL_TABLES = "lex.e2f", "lex.f2e"  # In the order of `Lexicon.probabilities`.
_LEXICAL_LINES = 1 << 14
_MAX_THREADS = 4  # More would only hold blocks in memory, waiting for them to be compressed.

_log = logging.getLogger(__name__)


class Extraction(NamedTuple):
    """How many sentence pairs were used, how many were skipped, and the phrase pairs written."""

    sentence_pairs: int
    empty: int
    overlong: int
    phrase_pairs: int


def extract_phrases(
    source: TextSource,
    target: TextSource,
    alignment: TextSource,
    output: PathLike,
    *,
    lm: PathLike | None = None,
    smoothing: str = "none",
    memory: int = 200 << 20,
    scratch: PathLike | None = None,
    threads: int | None = None,
    **grammar: Any,
) -> Extraction:
    """Write `lex.f2e`, `lex.e2f`, `phrase-table.gz` and `reordering-table.gz` into `output`.

    With `lm`, a language model's file, also write an untuned `moses.ini`. `smoothing` is `none`,
    `good-turing` or `kneser-ney`. Phrases take about `memory` bytes, and beyond that go to the
    folder `scratch`, by default `output`. The files are the same for any `memory` and `threads`.

    Other keywords are the fields of `GrammarSettings`, such as `max_length`. `hierarchical=True`
    and `itg=True` make the files of a chart model in place of the two tables.
    """
    settings = GrammarSettings(**grammar)
    _check_settings(lm, smoothing)
    threads = min(thread_count(threads), _MAX_THREADS)
    folder = Path(output).resolve()
    scratch = scratch_folder(folder / "moses.ini", scratch)
    bitext = Bitext(source, target, alignment, for_rules=settings.hierarchical)
    _check_pairs(bitext, name_of(alignment))
    scratch_file(scratch).close()
    model = (Rules if settings.hierarchical else Inversions if settings.itg else Phrases)(
        bitext, settings
    )
    layout = model.layout
    with all_or_nothing(), contextlib.ExitStack() as stack:
        files = {
            name: stack.enter_context(atomic_output(folder / name))
            for name in (*_LEXICAL_TABLES, *model.tables)
        }
        model.write_others(folder)
        lexicon = estimate_lexicon(bitext, memory // 2, scratch)
        _write_lexical_tables(lexicon, bitext, files)
        with RowSorter(layout.pair_width, layout.source_length, memory // 2, scratch) as pairs:
            counts_of_counts = _collect_pairs(model, pairs, memory // 2, scratch)
            if not len(pairs):
                problem = (
                    f"the links allow no phrase pair of up to {layout.source_length} words; "
                    "check that they belong to this corpus, or raise --max-length"
                )
                raise FormatError(name_of(alignment), None, problem)
            discounting = METHODS[smoothing](counts_of_counts)
            _write_tables(pairs, model, lexicon, discounting, files, threads)
        stack.close()  # So that the tables appear before the ini that names them.
        if lm is not None:
            write_ini(model.ini(folder, lm), folder / "moses.ini")
    if dropped := model.pruning.dropped:
        notice = "--max-entries left out %d pairs that were seen once and have over %d source words"
        _log.info(notice, dropped, model.pruning.longest)
    skipped = int(bitext.empty.sum()), int(bitext.overlong.sum())
    return Extraction(len(bitext.usable), *skipped, int(counts_of_counts.sum()) - dropped)


def _check_settings(lm: PathLike | None, smoothing: str) -> None:
    if smoothing not in METHODS:
        raise UserError(f"the smoothing must be one of {', '.join(METHODS)}, not {smoothing!r}")
    if lm is not None and not Path(lm).is_file():
        raise UserError(f"there is no language model file {lm}; make one with `train-lm`")


def _check_pairs(bitext: Bitext, alignment: str) -> None:
    """Report the pairs that are skipped, and refuse a corpus that has no links without them."""
    reasons = {
        "an empty side": bitext.empty,
        f"more than {MAX_SENTENCE_WORDS} words on a side": bitext.overlong,
    }
    for reason, skipped in reasons.items():
        if skipped.any():
            _log.warning(
                "skipped %d of %d pairs for %s, the first on line %d",
                *(skipped.sum(), len(skipped), reason, skipped.argmax() + 1),
            )
    if not bitext.has_links():
        problem = (
            "no usable sentence pair has a link, so there is no phrase; make links with `align`"
        )
        raise FormatError(alignment, None, problem)


def _write_lexical_tables(lexicon: Lexicon, bitext: Bitext, files: dict[str, BinaryIO]) -> None:
    sides = list(map(table_writer.lexical_spellings, (bitext.source_words, bitext.target_words)))
    for first in range(0, len(lexicon.words), _LEXICAL_LINES):
        lines = slice(first, first + _LEXICAL_LINES)
        words = [side.take(ids) for side, ids in zip(sides, lexicon.words[lines].T, strict=True)]
        for side, name in enumerate(_LEXICAL_TABLES):
            probabilities = lexicon.probabilities[lines, side]
            text = table_writer.format_lexical_table(words[side], words[1 - side], probabilities)
            files[name].write(text.data)


def _collect_pairs(model: Phrases, pairs: RowSorter, memory: int, scratch: Path) -> Offsets:
    """Add every distinct phrase pair to `pairs`, and return how many there are with each count."""
    width, target_length = model.layout.occurrence_width, model.layout.target_length
    counts_of_counts = np.zeros(COUNT_CLASSES, np.int64)
    with RowSorter(width, width - 1, memory, scratch) as occurrences:
        with progress("extracting", len(model.bitext.usable), "pairs") as advance:
            for lines, batch in model.bitext.batches():
                for rows in model.find(batch):
                    occurrences.add(rows)
                advance(len(lines))
        with progress("counting", len(occurrences), "phrases") as advance:
            for rows in whole_groups(map(tally, occurrences.sorted_blocks()), target_length):
                pairs.add(model.count(rows, counts_of_counts))
                advance(int(rows[:, -1].sum()))
    return counts_of_counts


def _write_tables(
    pairs: RowSorter,
    model: Phrases,
    lexicon: Lexicon,
    smoothing: Smoothing,
    files: dict[str, BinaryIO],
    threads: int,
) -> None:
    def format_lines(rows: Rows) -> tuple[int, list[Bytes]]:
        return len(rows), model.format(rows, lexicon, smoothing)

    blocks = whole_groups(pairs.sorted_blocks(), model.layout.source_length)
    with progress("scoring", len(pairs), "phrases") as advance:
        for size, texts in ordered_map(format_lines, blocks, threads):
            for name, text in zip(model.tables, texts, strict=True):
                files[name].write(text.data)
            advance(size)
