"""The senses of a text's phrases: as options in XML for Moses, or with the reasons for them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Offsets, Ragged, offsets, run_positions
from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.markup import Suggestion
from iwsltmt.formats.markup_writer import format_markup
from iwsltmt.formats.text import Block, TextSource, join_lines, read_blocks, split_tokens
from iwsltmt.formats.tokens import find_tokens
from iwsltmt.learn.examples import find_sorted
from iwsltmt.learn.templates import Spans
from iwsltmt.search.lookup import list_phrases
from iwsltmt.search.sense_model import Column, SenseModel
from iwsltmt.search.senses import RARE
from iwsltmt.text.streams import convert_file, convert_lines
from iwsltmt.wsd.corpus import LONGEST_PHRASE
from iwsltmt.wsd.explain import Choice, choose

#: Translations that are less likely than this in their context are not offered.
_LEAST_OFFERED = 0.05


class PhraseChoice(NamedTuple):
    """The choice for the words `begin` up to `end` of a line, which is counted from 1."""

    line: int
    begin: int
    end: int
    phrase: str
    choice: Choice


class _Found(NamedTuple):
    """The spans of a block that have an item. `places` has each one's line, begin and end there."""

    columns: dict[str, Column]
    spans: Spans
    items: Offsets
    places: list[list[int]]


class SenseChooser:
    """A model from `train_senses`, for tokenized lines."""

    def __init__(self, model: PathLike) -> None:
        self._model = SenseModel.load(model)
        if not self._model.for_phrases:
            raise FormatError(model, None, "is a model for Senseval; use `wsd-train answer`")

    def markup(self, lines: TextSource) -> list[str]:
        """Return each line with its phrases' likely translations, for `-xml-input inclusive`."""
        return convert_lines(self._mark_block, lines)

    def markup_file(self, source: TextSource, output: PathLike) -> None:
        """Write what `markup` returns."""
        require_distinct([source], output)
        convert_file(self._mark_block, source, output, "marking", threads=1)

    def explain(self, lines: TextSource, reasons: int = 5) -> Iterator[PhraseChoice]:
        """Yield each modelled phrase's likeliest sense, with the features that decided it."""
        for block in read_blocks(lines, 1 << 14):
            found, words = self._find(block), list(map(split_tokens, block.lines()))
            choices = choose(self._model, found.columns, found.spans, found.items, reasons)
            for (line, begin, end), choice in zip(found.places, choices, strict=True):
                phrase = " ".join(words[line][begin:end])
                yield PhraseChoice(block.first_line + line, begin, end, phrase, choice)

    def _find(self, block: Block) -> _Found:
        vocabulary, tokens = Vocabulary(), find_tokens(block)
        sentences = Ragged(vocabulary.add_spans(*tokens[:3]), tokens.starts)
        phrases = list_phrases(sentences, vocabulary.hashes, LONGEST_PHRASE)
        items, is_modelled = find_sorted(self._model.items, phrases.keys)
        kept = phrases.spans[is_modelled[phrases.spans["group"]]]
        spans = Spans.within(sentences.starts, kept["begin"], kept["end"])
        lines = np.searchsorted(sentences.starts, spans.begins, side="right") - 1
        places = np.column_stack([lines, spans.begins - spans.firsts, spans.ends - spans.firsts])
        columns = self._model.contexts.columns(sentences, vocabulary)
        return _Found(columns, spans, items[kept["group"]], places.tolist())

    def _mark_block(self, block: Block) -> bytes:
        model, found, lines = self._model, self._find(block), block.lines()
        rows = model.probabilities(model.contexts.stack(found.columns), found.spans, found.items)
        senses = run_positions(model.classifiers.priors().starts[found.items], rows.lengths())
        offered = (rows.values >= _LEAST_OFFERED) & (model.sense_keys[senses] > RARE)
        starts = offsets(offered)[rows.starts].tolist()
        names = [split_tokens(name) for name in model.names(senses[offered])]
        probabilities = rows.values[offered].tolist()
        suggestions: list[list[Suggestion]] = [[] for _ in lines]
        for (line, begin, end), first, stop in zip(found.places, starts, starts[1:], strict=False):
            if first < stop:
                own = Suggestion(begin, end, names[first:stop], probabilities[first:stop])
                suggestions[line].append(own)
        marked = (
            format_markup(split_tokens(line), [("sense", one) for one in own])
            for line, own in zip(lines, suggestions, strict=True)
        )
        return join_lines(marked)
