"""The rules of a hierarchical model (Chiang 2007) that are not plain phrases."""

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Hashes
from iwsltmt.core.errors import FormatError
from iwsltmt.formats.archive import damaged
from iwsltmt.formats.moses_ini import Feature
from iwsltmt.formats.table_rules import glue_keys
from iwsltmt.search.chart.cells import Cells
from iwsltmt.search.chart.glue import GLUE_GAPS, glue_uses, wordless_options
from iwsltmt.search.chart.matching import match_rules
from iwsltmt.search.forest import NONE
from iwsltmt.search.lookup import Phrases
from iwsltmt.search.model import Model
from iwsltmt.search.options import Options, make_spans

#: Options, and their uses.
Part = tuple[Options, Array]


class Hiero:
    """The tables of a model, each with the most words that its rules may cover."""

    def __init__(self, model: Model, limits: list[int]) -> None:
        self._model, self._keys = model, glue_keys()
        self._limits: list[tuple[Feature, int]] = []
        self._glue: list[tuple[Feature, int]] = []
        for (feature,), limit in zip(model.features.mapping, limits, strict=True):
            keys = model.tables[feature.name].table.source_keys
            runs = np.searchsorted(keys, self._keys, "right") - np.searchsorted(keys, self._keys)
            self._glue += [(feature, rule) for rule in np.flatnonzero(runs).tolist()]
            if runs.sum() < len(keys):
                self._limits.append((feature, limit))
        if len({rule for _, rule in self._glue}) < len(GLUE_GAPS):
            problem = "expected a table with the three rules of `glue-grammar` under [feature]"
            raise FormatError(model.features.ini.name, None, problem)
        self.limit = max((limit for _, limit in self._limits), default=1)

    def parts(self, words: Hashes, cells: Cells, weights: Doubles) -> list[Part]:
        """Return what applies to words, given by their hashes. No rule holds one given as 0."""
        return [
            *(
                self._rules(feature, limit, words, cells, weights)
                for feature, limit in self._limits
            ),
            *(self._glue_rule(feature, rule, cells, weights) for feature, rule in self._glue),
        ]

    def check_phrases(self, phrases: Options) -> None:
        """Refuse a gap in the translation of plain words, which only a damaged table has."""
        if phrases.gaps().any():
            paths = (str(self._model.tables[feature.name].path) for feature, _ in self._limits)
            raise damaged(" or ".join(paths), "a rule whose sides do not fit together")

    def _look_up(self, feature: Feature, keys: Hashes, weights: Doubles) -> Options:
        phrases = Phrases(make_spans(*np.zeros((3, 0))), keys)
        return self._model.completed(self._model.look_up(feature, phrases, weights))

    def _rules(
        self, feature: Feature, limit: int, words: Hashes, cells: Cells, weights: Doubles
    ) -> Part:
        loaded = self._model.tables[feature.name]
        uses, keys = match_rules(loaded.table, words, cells, min(limit, cells.widest))
        options = self._look_up(feature, keys, weights)
        gaps = np.zeros(len(keys), np.int64)
        gaps[uses["group"]] = 1 + (uses["right"] != NONE)
        if (
            len(options.sources) < len(keys)
            or (options.gaps() != gaps[options.group_of_each()]).any()
        ):
            raise damaged(loaded.path, "a rule whose sides do not fit together")
        return options, uses

    def _glue_rule(self, feature: Feature, rule: int, cells: Cells, weights: Doubles) -> Part:
        """As in Moses, `<s>` and `</s>` count as words but are not printed."""
        found = self._look_up(feature, self._keys[rule : rule + 1], weights)
        if not len(found.sources):
            raise damaged(self._model.tables[feature.name].path, "an empty glue rule")
        gaps = np.array(GLUE_GAPS[rule : rule + 1])
        return wordless_options(found.groups, gaps, found.features), glue_uses(cells, rule, 0)
