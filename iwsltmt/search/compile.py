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
    SENSES,
    SOURCE_PARSE,
    Feature,
    MosesIni,
    read_ini,
    write_ini,
)
from iwsltmt.formats.table import save_table
from iwsltmt.lm.model import load_model, save_model
from iwsltmt.search.approximation import load_relatives, with_approximation
from iwsltmt.search.decoder import configure
from iwsltmt.search.features import kind_of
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
    kinds = (*COMPILED, LANGUAGE_MODEL, *_COPIED)
    with_files = [
        feature
        for feature in features.features
        if kind_of(feature) in kinds and (feature.path or feature.kind != SOURCE_PARSE)
    ]
    for feature in with_files:
        for key in "path", *feature.files:
            features.ini.file_of(feature, key)
    for feature in features.of_kind(APPROXIMATION):
        load_relatives(features, feature)
    changed = {}
    with all_or_nothing():
        for number, feature in enumerate(with_files):
            stem = feature.name if re.fullmatch(r"[A-Za-z]\w*", feature.name) else str(number)
            files = {key: Path(output, f"{stem}.{key}").absolute() for key in feature.files}
            for key, path in files.items():
                copy_file(feature.files[key], path)
            if kind_of(feature) == LANGUAGE_MODEL:
                path = Path(output, f"{stem}.probing").absolute()
                save_model(load_model(features.ini.file_of(feature)), path)
            elif feature.kind in _COPIED:
                path = Path(output, f"{stem}.{_COPIED[feature.kind]}").absolute()
                copy_file(features.ini.file_of(feature), path)
            else:
                path = Path(output, f"{stem}.table").absolute()
                save_table(load_table(features, feature), path)
            kind = COMPILED.get(feature.kind, feature.kind)
            changed[feature.name] = dataclasses.replace(feature, kind=kind, path=path, files=files)
        compiled = [changed.get(feature.name, feature) for feature in features.ini.features]
        write_ini(MosesIni(compiled, features.ini.sections), result, relative=True)
    return result


def _taking(ini: MosesIni, kind: str) -> MosesIni:
    if kind not in _INPUT_TYPES:
        raise UserError(f"expected the input {' or '.join(_INPUT_TYPES)}, found {kind!r}")
    features = list(ini.features)
    if not any(feature.kind == INPUT_SCORES for feature in features):
        options = {"num-features": "2", "num-input-features": "1", "real-word-count": "1"}
        features.append(Feature(INPUT_SCORES, f"{INPUT_SCORES}0", options, (1.0, 0.0)))
    return MosesIni(features, {**ini.sections, "inputtype": [_INPUT_TYPES[kind]]}, ini.name)
