"""Turning a model's text files into ones that are mapped, so that it starts at once."""

import dataclasses
import re
from pathlib import Path

from iwsltmt.core.errors import UserError
from iwsltmt.core.files import PathLike, all_or_nothing, copy_file
from iwsltmt.formats.moses_ini import (
    APPROXIMATION,
    COMPILED,
    EDGE_WORDS,
    INPUT_SCORES,
    INVERSION_GRAMMAR,
    LANGUAGE_MODEL,
    MIXTURE,
    SENSES,
    SOURCE_PARSE,
    Feature,
    MosesIni,
    read_ini,
    write_ini,
)
from iwsltmt.formats.probing import SMALL_BYTES
from iwsltmt.formats.table import save_table
from iwsltmt.lm.model import load_model, save_model
from iwsltmt.lm.tables import spread
from iwsltmt.search.approximation import load_relatives, with_approximation
from iwsltmt.search.configuration import configure
from iwsltmt.search.feature_lines import kind_of
from iwsltmt.search.features import FeatureSet
from iwsltmt.search.mixtures import model_keys, weighting
from iwsltmt.search.model import load_table
from iwsltmt.search.settings import CONFUSION, LATTICE

#: The kinds of feature whose files are taken as they are, and those files' endings.
_COPIED = {
    APPROXIMATION: "scheme",
    INVERSION_GRAMMAR: "grammar",
    EDGE_WORDS: "weights",
    SENSES: "senses",
    SOURCE_PARSE: "tagger",
}
#: A small language model's buckets for each n-gram. KenLM's default is 1.5.
_MULTIPLIER = 2.0
_INPUT_TYPES = {"confusion": CONFUSION, "lattice": LATTICE}


def compile_model(
    config: PathLike,
    output: PathLike,
    approximate: PathLike | None = None,
    input_kind: str | None = None,
) -> Path:
    """Write a movable folder with a moses.ini and all its models. Return the ini.

    `approximate` is a scheme's model, with which lexical approximation is added. An `input_kind`
    of `lattice` or `confusion` makes the model take that input, with its scores as features.
    """
    ini = _taking(read_ini(config), input_kind) if input_kind else read_ini(config)
    features, _ = configure(with_approximation(ini, approximate) if approximate else ini, {})
    result = Path(output, "moses.ini")
    if result.exists() and result.samefile(config):
        raise UserError(f"{result} would be overwritten; give another output folder")
    kinds = (*COMPILED, LANGUAGE_MODEL, MIXTURE, *_COPIED)
    with_files = [feature for feature in features.features if kind_of(feature) in kinds]
    for feature in with_files:
        for key in _needed_keys(features.ini, feature):
            features.ini.file_of(feature, key)
    for feature in features.of_kind(APPROXIMATION):
        load_relatives(features, feature)
    changed = {}
    with all_or_nothing():
        for number, feature in enumerate(with_files):
            name = feature.name if re.fullmatch(r"[A-Za-z]\w*", feature.name) else str(number)
            stem = Path(output, name).absolute()
            files = {
                key: _compile_file(features, feature, key, stem) for key in feature.all_files()
            }
            kind = COMPILED.get(feature.kind, feature.kind)
            changed[feature.name] = dataclasses.replace(feature.with_files(files), kind=kind)
        compiled = [changed.get(feature.name, feature) for feature in features.ini.features]
        write_ini(MosesIni(compiled, features.ini.sections), result, relative=True)
    return result


def _needed_keys(ini: MosesIni, feature: Feature) -> list[str]:
    if feature.kind == MIXTURE:
        sources = model_keys(feature, "source") if isinstance(weighting(ini, feature), str) else []
        return [*model_keys(feature), *sources, *feature.files]
    return [*([] if feature.kind == SOURCE_PARSE else ["path"]), *feature.all_files()]


def _compile_file(features: FeatureSet, feature: Feature, key: str, stem: Path) -> Path:
    """Write one of a feature's files in its fastest form, and return where."""
    given = feature.all_files()[key]
    if key == "classes" or feature.kind in _COPIED:
        copy_file(given, path := Path(f"{stem}.{_COPIED.get(feature.kind, key)}"))
    elif feature.kind in (LANGUAGE_MODEL, MIXTURE):
        path = Path(f"{stem}.probing" if key == "path" else f"{stem}.{key}.probing")
        model = load_model(given)
        save_model(spread(model, _MULTIPLIER) if model.cells.nbytes <= SMALL_BYTES else model, path)
    else:
        save_table(load_table(features, feature), path := Path(f"{stem}.table"))
    return path


def _taking(ini: MosesIni, kind: str) -> MosesIni:
    if kind not in _INPUT_TYPES:
        raise UserError(f"expected the input {' or '.join(_INPUT_TYPES)}, found {kind!r}")
    features = list(ini.features)
    if not any(feature.kind == INPUT_SCORES for feature in features):
        options = {"num-features": "2", "num-input-features": "1", "real-word-count": "1"}
        features.append(Feature(INPUT_SCORES, f"{INPUT_SCORES}0", options, (1.0, 0.0)))
    return MosesIni(features, {**ini.sections, "inputtype": [_INPUT_TYPES[kind]]}, ini.name)
