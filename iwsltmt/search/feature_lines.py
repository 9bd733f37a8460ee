"""What one line of `[feature]` may say, and what it means."""

import logging
import re
from collections.abc import Sequence

import numpy as np

from iwsltmt.formats.moses_ini import (
    APPROXIMATION,
    COMPILED,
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
from iwsltmt.formats.rules import REORDERING_SIZE
from iwsltmt.lm.choices import ADAPTATIONS

MONOTONE, SWAP, DISCONTINUOUS = range(3)
ORIENTATIONS = 3
MAX_WEIGHT = 1e9

_TEXT_KIND = {compiled: text for text, compiled in COMPILED.items()}
_FACTORS = {"input-factor": "0", "output-factor": "0"}
_COMMON = {"tuneable": "(?i:true|false|yes|no|1|0)", "verbosity": r"\d+", "num-features": "1"}
_COUNT = {"num-features": r"[1-9]\d{0,3}"}
_REORDERING_TYPE = (
    "(?:wbe-|phrase-)?(msd|monotonicity)-(backward|forward|bidirectional)-fe(?:-allff)?"
)
_NUMBER = r"\d(?:\.\d*)?"
_WEIGHT = r"(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?"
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
    MIXTURE: {"weights": rf"{'|'.join(ADAPTATIONS)}|{_WEIGHT}(?:,{_WEIGHT})*"},
}
_WAYS_ROUND = {
    "PhraseDictionary|ProbingPT": f"use the text table with {PHRASE_TABLE}, then `iwsltmt compile`",
    "SRILM|IRSTLM": f"use the model's ARPA file with {LANGUAGE_MODEL}",
    "": "remove the feature and its weights, and tune again",
}


def kind_of(feature: Feature) -> str:
    """Return a feature's kind, whether or not its table is compiled."""
    return _TEXT_KIND.get(feature.kind, feature.kind)


def check_feature(ini: MosesIni, feature: Feature) -> None:
    if kind_of(feature) not in _OPTIONS:
        way_round = next(way for kinds, way in _WAYS_ROUND.items() if re.match(kinds, feature.kind))
        raise ini.error(feature, f"{feature.kind} is not supported; {way_round}")
    allowed = _COMMON | _OPTIONS[kind_of(feature)]
    if feature.kind == MIXTURE:
        allowed |= {key: ".*" for key in feature.files if key != "classes"}
        if feature.path:
            raise ini.error(feature, "expected model1=FILE model2=FILE and so on, found path=")
    for key, value in {**feature.options, **feature.files}.items():
        if key not in allowed or not re.fullmatch(allowed[key], str(value)):
            way_round = "remove it"
            if "factor" in key:
                way_round = "train a model on surface words, without factors"
            elif key == "weights" and feature.kind == MIXTURE:
                way_round = f"give {', '.join(ADAPTATIONS)}, or numbers such as 0.3,0.7"
            elif key == "type":
                way_round = "use a table of the type wbe-msd-bidirectional-fe"
            raise ini.error(feature, f"{key}={value} is not supported; {way_round}")
    _check_sizes(ini, feature)


def _check_sizes(ini: MosesIni, feature: Feature) -> None:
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
        if orientations(feature).shape[2] != size or (defaults and defaults.count(",") + 1 != size):
            raise ini.error(feature, "type, num-features and default-scores must agree in size")


def input_sizes(feature: Feature) -> tuple[int, int]:
    """Return how many scores an InputFeature takes from each arc, and 1 if it counts words."""
    counts = int(feature.options.get("real-word-count", 0))
    return int(feature.options.get("num-input-features", max(_size(feature) - counts, 1))), counts


def _size(feature: Feature) -> int:
    return int(feature.options.get("num-features", 2 if feature.kind == REORDERING_SIZE else 1))


def is_tuneable(feature: Feature) -> bool:
    default = "false" if feature.kind == "UnknownWordPenalty" else "true"
    return feature.options.get("tuneable", default).lower() in ("true", "yes", "1")


def weights_of(ini: MosesIni, feature: Feature) -> Sequence[float]:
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


def orientations(feature: Feature) -> np.ndarray:
    """Return which of a reordering table's columns count for each direction and orientation."""
    ((classes, direction),) = re.findall(_REORDERING_TYPE, feature.options["type"])
    one_way = np.eye(3) if classes == "msd" else np.array([[1, 0], [0, 1], [0, 1]])
    directions = {"backward": [[1], [0]], "forward": [[0], [1]], "bidirectional": np.eye(2)}
    return np.kron(np.array(directions[direction]), one_way).reshape(2, ORIENTATIONS, -1)
