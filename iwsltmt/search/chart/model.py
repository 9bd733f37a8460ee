"""A loaded model of the chart decoder, which turns a batch of sentences into a search problem."""

import dataclasses

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Hashes, Integers, Offsets, offsets
from iwsltmt.formats import inversion
from iwsltmt.formats.moses_ini import EDGE_WORDS, INVERSION_GRAMMAR, SOURCE_PARSE
from iwsltmt.formats.rules import DEFAULT_SPAN, REORDERING_SIZE
from iwsltmt.formats.text import Block
from iwsltmt.phrases.labels import label_spans
from iwsltmt.search.chart import inversions
from iwsltmt.search.chart.cells import Cells, make_uses, sort_uses
from iwsltmt.search.chart.hiero import Hiero
from iwsltmt.search.chart.inversions import Joins
from iwsltmt.search.chart.parsing import GivenParses, Parser
from iwsltmt.search.chart.problem import ChartProblem, rank_options
from iwsltmt.search.chart.translations import ChartTask
from iwsltmt.search.chart.zones import allowed_uses
from iwsltmt.search.constraints import find_constraints
from iwsltmt.search.language_models import LanguageModels
from iwsltmt.search.model import Model
from iwsltmt.search.options import Options, join_options
from iwsltmt.search.problem import score_unit
from iwsltmt.search.settings import DEFAULT_POPS, Settings
from iwsltmt.search.source import Batch

#: Uses grow with the words times the square of the widest span. That is at most this for a
#: sentence, and about the next for a batch.
MAX_CHART_SIZE = 2_500_000
_BATCH_SIZE = 800_000
_MAX_BATCH_WORDS = 4000
#: The search's `reach` up to the default beam, in weighted units of log10 language model score.
_REACH = 4.0
#: No group has this number or the next.
_NO_JOINS = -2


class ChartModel:
    """Hierarchical rules or an ITG, over the tables and language models of a `Model`."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self._model, features, ini = model, model.features, model.features.ini
        limits = settings.span_limits(len(features.mapping))
        self._hiero = Hiero(model, limits) if features.has_rules else None
        self._limit = self._hiero.limit if self._hiero else limits[0]
        longest = min(settings.max_phrase_length, self._limit)
        self._settings = dataclasses.replace(settings, max_phrase_length=longest)
        self._edge_weights = np.zeros(0, np.float32)
        self._parser: GivenParses | Parser | None = None
        for feature in features.of_kind(INVERSION_GRAMMAR):
            grammar = inversion.read_grammar(ini.file_of(feature))
            self._rules, self._label_ids = inversions.number_rules(grammar)
        for feature in features.of_kind(EDGE_WORDS):
            self._edge_weights = inversion.map_edge_weights(ini.file_of(feature))
        for feature in features.of_kind(SOURCE_PARSE):
            given = settings.input_parses
            self._parser = GivenParses(given) if given else Parser(ini, feature)

    def batch_words(self, block: Block, lengths: Offsets) -> int:
        """Return how many words of a block's lines to pose at a time. Refuse too large a chart."""
        spans = np.minimum(lengths, self._limit)
        for line in np.flatnonzero(lengths * spans**2 > MAX_CHART_SIZE)[:1]:
            problem = f"the line has {lengths[line]} words, too many to reorder so freely"
            raise block.error(line, f"{problem}; split it, or use -max-chart-span {DEFAULT_SPAN}")
        return max(min(_BATCH_SIZE // int(spans.max(initial=1)) ** 2, _MAX_BATCH_WORDS), 1)

    def pose(self, batch: Batch, weights: Doubles, shares: Doubles, first_line: int) -> ChartTask:
        """Return the task of a whole batch, which starts at `first_line` of the input."""
        limit = min(self._limit, int(batch.sentences.lengths().max(initial=1)))
        phrases = self._model.options(batch, weights, self._settings)
        begins, widths = phrases.spans["begin"], phrases.spans["end"] - phrases.spans["begin"]
        cells = Cells.of(batch.starts, int(widths.max(initial=limit)))
        parts = [(phrases, make_uses(cells.span(begins, widths), phrases.spans["group"]))]
        words, joins = self._model.vocabulary.hashes[batch.sentences.values], None
        if self._hiero:
            self._hiero.check_phrases(phrases)
            parts += self._hiero.parts(self._unmarked(words, batch), cells, weights)
        else:
            parts.append(inversions.join_part(cells, limit, len(weights)))
            first_join = len(phrases.sources) + inversions.STRAIGHT
            labels = self._labels(batch, limit, first_line)
            joins = Joins(first_join, self._rules, labels, words, self._edge_weights)
        first_groups = offsets([len(options.sources) for options, _ in parts])
        for (_, uses), first_group in zip(parts, first_groups, strict=False):
            uses["group"] += first_group
        options = join_options([options for options, _ in parts])
        lms = self._model.lms.for_estimates(weights)._replace(shares=shares)
        all_uses = [uses for _, uses in parts]
        problem = self._problem(batch, cells, options, all_uses, joins, weights, lms)
        names = list(self._label_ids) if joins else []
        return ChartTask(problem, options, batch.sentences, joins, names, 0, batch.sentences.rows)

    def _unmarked(self, words: Hashes, batch: Batch) -> Hashes:
        """Hide from the rules with gaps the words whose translation the markup dictates."""
        if self._settings.xml_input in ("exclusive", "constraint"):
            for start, sentence in zip(batch.starts.tolist(), batch.markup, strict=False):
                for suggestion in sentence.suggestions:
                    words[start + suggestion.begin : start + suggestion.end] = 0
        return words

    def _labels(self, batch: Batch, limit: int, first_line: int) -> Integers:
        if not self._parser:
            return np.zeros((0, 0), np.int32)
        parses = self._parser.parse(batch.sentences, self._model.vocabulary, first_line)
        shape = len(batch.sentences.values), limit + 1
        return label_spans(parses, batch.starts[:-1], shape, self._label_ids)

    def _problem(
        self, batch: Batch, cells: Cells, options: Options, parts: list[Array], joins: Joins | None,
        weights: Doubles, lms: LanguageModels,
    ) -> ChartProblem:  # fmt: skip
        model, features, settings = self._model, self._model.features, self._settings

        def weight(kind: str, place: int = 0) -> float:
            return float(sum(weights[column + place] for column in features.columns_of_kind(kind)))

        first_join = joins.first_group if joins else _NO_JOINS
        constraints = find_constraints(batch, model.vocabulary, settings.monotone_at_punctuation)
        if constraints.active:
            parts = [allowed_uses(uses, cells, constraints, first_join) for uses in parts]
        uses, use_starts = sort_uses(parts, cells)
        if joins:
            own = np.array([weight(kind) for kind in inversions.JOIN_FEATURES])
            inversions.score_joins(joins, cells, own, uses)
        reach = _REACH * score_unit(lms, weights) * max(settings.pops / DEFAULT_POPS, 1) ** (1 / 6)
        return ChartProblem(
            cells, uses, use_starts, options.groups, rank_options(options, weights, lms),
            options.words, model.vocabulary.hashes, lms, first_join, self._edge_weights,
            weight(EDGE_WORDS), weight(REORDERING_SIZE), weight(REORDERING_SIZE, 1), settings.pops,
            reach,
        )  # fmt: skip
