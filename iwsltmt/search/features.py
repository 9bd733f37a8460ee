"""A moses.ini's features taken together: their columns, weights and decoding paths."""

import re

import numpy as np

from iwsltmt.core.errors import FormatError
from iwsltmt.formats.moses_ini import (
    EDGE_WORDS,
    INPUT_SCORES,
    INVERSION_GRAMMAR,
    LANGUAGE_MODEL,
    MIXTURE,
    PHRASE_TABLE,
    REORDERING_TABLE,
    SENSES,
    SOURCE_PARSE,
    Feature,
    MosesIni,
)
from iwsltmt.formats.nbest import FeatureColumns
from iwsltmt.formats.rules import REORDERING_SIZE
from iwsltmt.lm.choices import MAX_MODELS
from iwsltmt.search.feature_lines import (
    ORIENTATIONS,
    check_feature,
    is_tuneable,
    kind_of,
    orientations,
    weights_of,
)

_STATEFUL = (LANGUAGE_MODEL, MIXTURE, REORDERING_TABLE, "Distortion")
_ITG = (INVERSION_GRAMMAR, EDGE_WORDS, SOURCE_PARSE)


class FeatureSet:
    """A checked ini's features, with columns in the order of Moses's n-best lists.

    `weights` has one weight per column. `oriented[direction, orientation]` marks the columns that
    count when a phrase follows the one before (0), or precedes the next (1), in that orientation.
    `mapping` lists the decoding paths, each as the phrase tables that must all hold a pair.
    """

    def __init__(self, ini: MosesIni, is_chart: bool) -> None:
        for feature in ini.features:
            check_feature(ini, feature)
        self.ini, self.is_chart = ini, is_chart
        self.features = sorted(ini.features, key=lambda feature: kind_of(feature) not in _STATEFUL)
        self.has_rules = is_chart and not self.of_kind(INVERSION_GRAMMAR)
        if not self.of_kind("UnknownWordPenalty"):
            self.features.append(Feature("UnknownWordPenalty", "UnknownWordPenalty0", {}, (1,)))
        self.layout: list[FeatureColumns] = []
        weights: list[float] = []
        for feature in self.features:
            first = len(weights)
            weights += weights_of(ini, feature)
            self.layout.append(
                FeatureColumns(feature.name, range(first, len(weights)), is_tuneable(feature))
            )
        self.weights = np.array(weights)
        self.oriented = np.zeros((2, ORIENTATIONS, len(weights)), np.float32)
        for feature in self.of_kind(REORDERING_TABLE):
            self.oriented[:, :, self.columns(feature)] = orientations(feature)
        self.mapping = _mapping(ini, self.of_kind(PHRASE_TABLE))
        self._check_decoder()
        lms = self.language_models()
        if sum(max(sum("model" in key for key in lm.files), 1) for lm in lms) > MAX_MODELS:
            raise ini.error(lms[-1], f"the limit is {MAX_MODELS} language models; merge some")

    def _check_decoder(self) -> None:
        """Refuse the features that belong to another decoder."""
        for feature in self.features:
            kind, problem = kind_of(feature), None
            if self.is_chart and kind in (REORDERING_TABLE, "Distortion", INPUT_SCORES, SENSES):
                problem = "is for the phrase decoder, not [search-algorithm] 3; remove one of them"
            elif not self.is_chart and kind in (*_ITG, REORDERING_SIZE):
                problem = "is for the chart decoder; add [search-algorithm] 3"
            elif kind in _ITG and (self.has_rules or len(self.of_kind(kind)) > 1):
                problem = f"may be given once, in a model with an {INVERSION_GRAMMAR}"
            elif self.has_rules and any(feature in path[1:] for path in self.mapping):
                problem = "with rules needs a path of its own under [mapping]"
            if problem:
                raise self.ini.error(feature, f"{kind} {problem}")

    def of_kind(self, kind: str) -> list[Feature]:
        return [feature for feature in self.features if kind_of(feature) == kind]

    def columns(self, feature: Feature) -> slice:
        columns = self.layout[self.features.index(feature)].columns
        return slice(columns.start, columns.stop)

    def columns_of_kind(self, kind: str) -> list[int]:
        """Return the first column of each feature of a kind."""
        return [self.columns(feature).start for feature in self.of_kind(kind)]

    def language_models(self) -> list[Feature]:
        return [feature for feature in self.features if feature.kind in (LANGUAGE_MODEL, MIXTURE)]

    def lm_columns(self) -> list[int]:
        return [self.columns(feature).start for feature in self.language_models()]

    def input_columns(self) -> slice:
        """Return the columns of the InputFeature, if there is one."""
        return next(map(self.columns, self.of_kind(INPUT_SCORES)), slice(0))

    def by_name(self, values: np.ndarray) -> dict[str, list[float]]:
        """Split weights, or a row of features, by feature."""
        return {feature.name: values[feature.columns].tolist() for feature in self.layout}


def _mapping(ini: MosesIni, tables: list[Feature]) -> list[list[Feature]]:
    if not tables:
        raise FormatError(ini.name, None, f"expected a {PHRASE_TABLE} under [feature]")
    paths: dict[int, list[Feature]] = {}
    for line in ini.sections.get("mapping") or ["0 T 0"]:
        step = re.fullmatch(r"(?:(\d{1,9})\s+)?T\s+(\d{1,9})", line)
        if not step or int(step[2]) >= len(tables):
            problem = f"expected `PATH T TABLE` for one of the {len(tables)} tables, found {line!r}"
            raise FormatError(ini.name, None, f"[mapping]: {problem}; generation is not supported")
        paths.setdefault(int(step[1] or 0), []).append(tables[int(step[2])])
    for number, table in enumerate(tables):
        if not any(table in path for path in paths.values()):
            raise ini.error(table, f"no path uses it; add `{number} T {number}` under [mapping]")
    return list(paths.values())
