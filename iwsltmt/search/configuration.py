"""An ini and the flags that go with it, checked together before any file is loaded."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from iwsltmt.core.errors import UserError
from iwsltmt.core.files import PathLike
from iwsltmt.formats.moses_ini import (
    INPUT_SCORES,
    MIXTURE,
    SENSES,
    SOURCE_PARSE,
    MosesIni,
    read_ini,
)
from iwsltmt.formats.rules import CHART
from iwsltmt.search.features import FeatureSet
from iwsltmt.search.mixtures import weighting
from iwsltmt.search.settings import (
    TEXT,
    Settings,
    parse_settings,
    spell_value,
)

NEEDS_CHART = "needs a model from `extract-phrases --hierarchical` or `--itg`"


def configure(
    ini: PathLike | MosesIni, keywords: Mapping[str, object]
) -> tuple[FeatureSet, Settings]:
    """Check an ini, without loading its files. `keywords` take the place of its settings."""
    flags = {
        name.replace("_", "-"): spell_value(value)
        for name, value in keywords.items()
        if value is not None
    }
    ini = ini if isinstance(ini, MosesIni) else read_ini(ini)
    sections = {name: lines for name, lines in ini.sections.items() if name != "mapping"}
    settings = parse_settings(flags, "-{}", parse_settings(sections, f"{ini.name}: [{{}}]"))
    is_chart = settings.search_algorithm == CHART
    if is_chart and settings.inputtype != TEXT:
        raise UserError(
            f"-inputtype {settings.inputtype} is not supported in a chart ([search-algorithm] 3); "
            "translate lattices and confusion networks with the phrase decoder and a phrase model"
        )
    ini = _overwritten(ini, settings.weight_overwrite, settings.feature_overwrite)
    features = FeatureSet(ini, is_chart)
    _check_input_type(features, settings)
    _check_chart_flags(features, settings)
    for mixture in features.of_kind(MIXTURE):
        weighting(ini, mixture)
    return features, settings


def _check_input_type(features: FeatureSet, settings: Settings) -> None:
    if settings.inputtype == TEXT:
        if settings.recover_input_path:
            raise UserError("-recover-input-path is for lattices; remove it, or give -inputtype")
    elif senses := features.of_kind(SENSES):
        raise features.ini.error(senses[0], "senses need sentences, not lattices; remove it")
    elif not features.of_kind(INPUT_SCORES):
        raise UserError(
            f"-inputtype {settings.inputtype} needs an {INPUT_SCORES} in {features.ini.name}; "
            "add one with `iwsltmt compile --input`"
        )
    elif settings.xml_input != "pass-through" or settings.monotone_at_punctuation:
        raise UserError("-xml-input and -monotone-at-punctuation are for text, not for lattices")


def _check_chart_flags(features: FeatureSet, settings: Settings) -> None:
    for name in "tree_output_file", "picture_folder", "n_best_trees":
        if getattr(settings, name) and not features.is_chart:
            raise UserError(f"-{name.replace('_', '-')} {NEEDS_CHART}")
    if settings.input_parses and not features.of_kind(SOURCE_PARSE):
        raise UserError("-input-parses needs a model from `extract-phrases --itg --parses`")


def _overwritten(ini: MosesIni, weights: str, options: Sequence[str]) -> MosesIni:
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
