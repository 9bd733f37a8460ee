"""What a moses.ini's features mean to the decoder: their columns, weights and options."""

import dataclasses
import logging
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.formats.moses_ini import (
    APPROXIMATION,
    COMPILED,
    EDGE_WORDS,
    INPUT_SCORES,
    INVERSION_GRAMMAR,
    LANGUAGE_MODEL,
    PHRASE_TABLE,
    REORDERING_TABLE,
    SENSES,
    SOURCE_PARSE,
    Feature,
    MosesIni,
)
from iwsltmt.formats.nbest import FeatureColumns
from iwsltmt.formats.rules import REORDERING_SIZE, has_rules, is_chart

MONOTONE, SWAP, DISCONTINUOUS = range(3)
ORIENTATIONS = 3
MAX_WEIGHT = 1e9

_TEXT_KIND = {compiled: text for text, compiled in COMPILED.items()}
_STATEFUL = (LANGUAGE_MODEL, REORDERING_TABLE, "Distortion")
_ITG = (INVERSION_GRAMMAR, EDGE_WORDS, SOURCE_PARSE)
_FACTORS = {"input-factor": "0", "output-factor": "0"}
_COMMON = {"tuneable": "(?i:true|false|yes|no|1|0)", "verbosity": r"\d+", "num-features": "1"}
_COUNT = {"num-features": r"[1-9]\d{0,3}"}
_REORDERING_TYPE = (
    "(?:wbe-|phrase-)?(msd|monotonicity)-(backward|forward|bidirectional)-fe(?:-allff)?"
)
_NUMBER = r"\d(?:\.\d*)?"
#: For each kind of feature, the options that it may have and a pattern for each one's value.
_OPTIONS = {
    "UnknownWordPenalty": {},
    "WordPenalty": {},
    "PhrasePenalty": {},
    "Distortion": {},
    INVERSION_GRAMMAR: {},
    EDGE_WORDS: {},
    SOURCE_PARSE: {},
    REORDERING_SIZE: {"num-features": "2"},
    INPUT_SCORES: {**_COUNT, "num-input-features": r"[1-9]\d{0,3}", "real-word-count": "0|1"},
    APPROXIMATION: {"limit": r"[1-9]\d?"},
    SENSES: {"num-features": "2"},
    PHRASE_TABLE: {**_FACTORS, **_COUNT, "table-limit": r"\d{1,9}", "cache-size": r"\d+"},
    REORDERING_TABLE: {
        **_FACTORS,
        **_COUNT,
        "type": _REORDERING_TYPE,
        "default-scores": f"{_NUMBER}(?:,{_NUMBER})*",
    },
    LANGUAGE_MODEL: {
        "factor": "0",
        "order": ".*",
        "load": ".*",
        "lazyken": ".*",
        "oov-feature": "0",
        "classes": ".*",
    },
}
_WAYS_ROUND = {
    "PhraseDictionary|ProbingPT": f"use the text table with {PHRASE_TABLE}, then `iwsltmt compile`",
    "SRILM|IRSTLM": f"use the model's ARPA file with {LANGUAGE_MODEL}",
    "": "remove the feature and its weights, and tune again",
}


def kind_of(feature: Feature) -> str:
    """Return a feature's kind, whether or not its table is compiled."""
    return _TEXT_KIND.get(feature.kind, feature.kind)


class FeatureSet:
    """A checked ini's features, with columns in the order of Moses's n-best lists.

    `weights` has one weight per column. `oriented[direction, orientation]` marks the columns that
    count when a phrase follows the one before (0), or precedes the next (1), in that orientation.
    `mapping` lists the decoding paths, each as the phrase tables that must all hold a pair.
    """

    def __init__(self, ini: MosesIni) -> None:
        for feature in ini.features:
            _check(ini, feature)
        self.ini, self.is_chart, self.has_rules = ini, is_chart(ini), has_rules(ini)
        self.features = sorted(ini.features, key=lambda feature: kind_of(feature) not in _STATEFUL)
        if not self.of_kind("UnknownWordPenalty"):
            self.features.append(Feature("UnknownWordPenalty", "UnknownWordPenalty0", {}, (1,)))
        self.layout: list[FeatureColumns] = []
        weights: list[float] = []
        for feature in self.features:
            first = len(weights)
            weights += _weights(ini, feature)
            self.layout.append(
                FeatureColumns(feature.name, range(first, len(weights)), _tuneable(feature))
            )
        self.weights = np.array(weights)
        self.oriented = np.zeros((2, ORIENTATIONS, len(weights)), np.float32)
        for feature in self.of_kind(REORDERING_TABLE):
            self.oriented[:, :, self.columns(feature)] = _orientations(feature)
        self.mapping = _mapping(ini, self.of_kind(PHRASE_TABLE))
        self._check_decoder()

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

    def input_columns(self) -> slice:
        """Return the columns of the InputFeature, if there is one."""
        return next(map(self.columns, self.of_kind(INPUT_SCORES)), slice(0))

    def by_name(self, values: np.ndarray) -> dict[str, list[float]]:
        """Split weights, or a row of features, by feature."""
        return {feature.name: values[feature.columns].tolist() for feature in self.layout}


def overwritten(ini: MosesIni, weights: str, options: Sequence[str]) -> MosesIni:
    """Apply Moses's `-weight-overwrite` and `-feature-overwrite`."""
    features = {feature.name: feature for feature in ini.features}
    try:
        for name, *fields in map(str.split, options):
            changes = dict(field.split("=") for field in fields)
            features[name] = features[name].with_options(changes, Path.cwd())
        before, *parts = re.split(r"(\S+)=", weights)
        if before.strip():
            raise ValueError(before)
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            old = features[name].weights
            values = [
                old[i] if value == "x" else float(value) for i, value in enumerate(text.split())
            ]
            features[name] = dataclasses.replace(features[name], weights=tuple(values))
    except (KeyError, ValueError, IndexError) as error:
        raise UserError(
            "expected -weight-overwrite 'NAME= 0.5 ...' or -feature-overwrite 'NAME key=value', "
            f"with NAME among {', '.join(features)}; failed on {error}"
        ) from None
    sections = {
        name: lines for name, lines in ini.sections.items() if not name.endswith("-overwrite")
    }
    return MosesIni(list(features.values()), sections, ini.name)


def _check(ini: MosesIni, feature: Feature) -> None:
    if kind_of(feature) not in _OPTIONS:
        way_round = next(way for kinds, way in _WAYS_ROUND.items() if re.match(kinds, feature.kind))
        raise ini.error(feature, f"{feature.kind} is not supported; {way_round}")
    allowed = _COMMON | _OPTIONS[kind_of(feature)]
    for key, value in {**feature.options, **feature.files}.items():
        if key not in allowed or not re.fullmatch(allowed[key], str(value)):
            way_round = "remove it"
            if "factor" in key:
                way_round = "train a model on surface words, without factors"
            elif key == "type":
                way_round = "use a table of the type wbe-msd-bidirectional-fe"
            raise ini.error(feature, f"{key}={value} is not supported; {way_round}")
    if feature.kind == INPUT_SCORES:
        if sum(input_sizes(feature)) != _size(feature):
            raise ini.error(feature, "num-features must be num-input-features + real-word-count")
        if sum(other.kind == INPUT_SCORES for other in ini.features) > 1:
            raise ini.error(feature, f"expected one {INPUT_SCORES}; remove the others")
    if kind_of(feature) == REORDERING_TABLE:
        if "type" not in feature.options:
            raise ini.error(feature, "expected type=wbe-msd-bidirectional-fe")
        size = _size(feature)
        defaults = feature.options.get("default-scores")
        if _orientations(feature).shape[2] != size or (
            defaults and defaults.count(",") + 1 != size
        ):
            raise ini.error(feature, "type, num-features and default-scores must agree in size")


def input_sizes(feature: Feature) -> tuple[int, int]:
    """Return how many scores an InputFeature takes from each arc, and 1 if it counts words."""
    counts = int(feature.options.get("real-word-count", 0))
    return int(feature.options.get("num-input-features", max(_size(feature) - counts, 1))), counts


def _size(feature: Feature) -> int:
    return int(feature.options.get("num-features", 2 if feature.kind == REORDERING_SIZE else 1))


def _tuneable(feature: Feature) -> bool:
    default = "false" if feature.kind == "UnknownWordPenalty" else "true"
    return feature.options.get("tuneable", default).lower() in ("true", "yes", "1")


def _weights(ini: MosesIni, feature: Feature) -> Sequence[float]:
    if not feature.weights:
        logging.getLogger(__name__).warning(
            "%s: %s has no weights; using 1", ini.name, feature.name
        )
        return [1.0] * _size(feature)
    if len(feature.weights) != _size(feature):
        problem = f"expected {_size(feature)} weights (num-features), found {len(feature.weights)}"
        raise ini.error(feature, problem)
    if not all(abs(weight) <= MAX_WEIGHT for weight in feature.weights):
        raise ini.error(feature, f"expected weights within ±{MAX_WEIGHT:g}; scale them all down")
    return feature.weights


def _orientations(feature: Feature) -> np.ndarray:
    """Return which of a reordering table's columns count for each direction and orientation."""
    ((classes, direction),) = re.findall(_REORDERING_TYPE, feature.options["type"])
    one_way = np.eye(3) if classes == "msd" else np.array([[1, 0], [0, 1], [0, 1]])
    directions = {"backward": [[1], [0]], "forward": [[0], [1]], "bidirectional": np.eye(2)}
    return np.kron(np.array(directions[direction]), one_way).reshape(2, ORIENTATIONS, -1)


def _mapping(ini: MosesIni, tables: list[Feature]) -> list[list[Feature]]:
    if not tables:
        raise FormatError(ini.name, None, f"expected a {PHRASE_TABLE} under [feature]")
    paths: dict[int, list[Feature]] = {}
    for line in ini.sections.get("mapping") or ["0 T 0"]:
        step = re.fullmatch(r"(?:(\d+)\s+)?T\s+(\d+)", line)
        if not step or int(step[2]) >= len(tables):
            problem = f"expected `PATH T TABLE` for one of the {len(tables)} tables, found {line!r}"
            raise FormatError(ini.name, None, f"[mapping]: {problem}; generation is not supported")
        paths.setdefault(int(step[1] or 0), []).append(tables[int(step[2])])
    for number, table in enumerate(tables):
        if not any(table in path for path in paths.values()):
            raise ini.error(table, f"no path uses it; add `{number} T {number}` under [mapping]")
    return list(paths.values())
