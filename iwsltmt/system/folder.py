"""A system folder: models, and a system.yaml that names each stage of translation."""

from pathlib import Path
from typing import Any, NamedTuple

import yaml

from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.core.files import PathLike, all_or_nothing, copy_file
from iwsltmt.formats.text import read_lines, write_lines
from iwsltmt.search.compile import compile_model
from iwsltmt.search.decoder import configure
from iwsltmt.search.settings import TEXT
from iwsltmt.text.placeholders.marker import Marker
from iwsltmt.text.prepare import Preparer
from iwsltmt.text.restore import Restorer

MANIFEST = "system.yaml"
VERSION = 1

_SCHEME = {"scheme": str, "scheme_model": Path}
#: The stages, and the type of each setting that they may have. A path is relative to the folder.
_STAGES: dict[str, dict[str, type]] = {
    "lattice": {"confidences": bool, "prune": float},
    "spoken": {"lang": str},
    "prepare": {
        "lang": str,
        "truecase_model": Path,
        "lowercase": bool,
        "reversible": bool,
        "placeholders": str,
        "strip_punctuation": bool,
        **_SCHEME,
    },
    "match-case": {"lang": str},
    "names": {"model": Path, "target_lang": str, "lowercase": bool, "target_scheme_model": Path},
    "decode": {"config": Path},
    "rerank": {"model": Path, "nbest": int},
    "also-decode": {"config": Path},
    "consensus": {"model": Path},
    "restore": {"lang": str, "recase_model": Path, "capitalize": bool, **_SCHEME},
}
#: The stages that work on the decoder's n-best lists.
SECOND_PASS = ("rerank", "also-decode", "consensus")
_WRITTEN_AS: dict[type, Any] = {Path: str, float: int | float}


class Stage(NamedTuple):
    name: str
    settings: dict[str, Any]


def import_model(
    config: PathLike,
    source_lang: str,
    target_lang: str,
    output: PathLike,
    truecase_model: PathLike | None = None,
    recase_model: PathLike | None = None,
    scheme: str | None = None,
    scheme_model: PathLike | None = None,
    target_scheme: str | None = None,
    target_scheme_model: PathLike | None = None,
    placeholders: str | None = None,
    strip_punctuation: bool = False,
    spoken: bool = False,
    prune: float | None = None,
    confidences: bool = False,
    names: PathLike | None = None,
) -> None:
    """Make a movable system folder from a moses.ini and the text models that go with it.

    `spoken` tells that the model learnt from the text of `Speaker`. If the ini's `[inputtype]` is 1
    or 2, the system decodes confusion networks or lattices; see `LatticeSet.for_decoding`.
    `names` is a folder from `ner-tag`; with a `recase_model`, its translations are in lower case.
    """
    if (placeholders or names) and configure(config, {})[1].inputtype != TEXT:
        extra = "placeholders" if placeholders else "names"
        raise UserError(f"a system for lattices cannot have {extra}; train it without them")
    preparer = Preparer(source_lang, truecase_model, scheme=scheme, scheme_model=scheme_model)
    restorer = Restorer(target_lang, recase_model, True, target_scheme, target_scheme_model)
    prepare: dict[str, Any] = {"lang": source_lang, "reversible": False}
    restore: dict[str, Any] = {"lang": target_lang, "capitalize": True}
    prepare["scheme"], restore["scheme"] = preparer.scheme.name, restorer.scheme.name
    if placeholders is not None:
        for lang in source_lang, target_lang:
            Marker(lang, placeholders)
        prepare["placeholders"] = placeholders
    if strip_punctuation:
        prepare["strip_punctuation"] = True
    naming = {"model": "names", "target_lang": target_lang, "lowercase": recase_model is not None}
    lattice = {"confidences": confidences} | ({} if prune is None else {"prune": float(prune)})
    stages: list[dict[str, Any]] = [
        *([{"lattice": lattice}] if confidences or prune is not None else []),
        *([{"spoken": {"lang": source_lang}}] if spoken else []),
        {"prepare": prepare},
        {"match-case": {"lang": source_lang}},
        *([] if names is None else [{"names": naming}]),
        {"decode": {"config": "model/moses.ini"}},
        {"restore": restore},
    ]
    with all_or_nothing():
        compile_model(config, Path(output, "model"))
        for settings, key, name, model in [
            (prepare, "truecase_model", "truecase-model", truecase_model),
            (prepare, "scheme_model", "source-scheme", scheme_model),
            (restore, "recase_model", "recase-model", recase_model),
            (restore, "scheme_model", "target-scheme", target_scheme_model),
        ]:
            if model is not None:
                settings[key] = name
                copy_file(model, Path(output, name))
        if names is not None:
            from iwsltmt.system.names import copy_names

            copy_names(names, Path(output, "names"))
            naming |= {"target_scheme_model": "target-scheme"} if target_scheme_model else {}
        write_stages(output, stages)


def write_stages(folder: PathLike, stages: list[dict[str, Any]]) -> None:
    """Write a system.yaml. Each stage is its name and settings, with paths as relative strings."""
    manifest = yaml.safe_dump({"format": VERSION, "stages": stages}, sort_keys=False)
    write_lines(Path(folder, MANIFEST), manifest.splitlines())


def read_stages(folder: PathLike) -> list[Stage]:
    """Return a system's checked stages, with their paths resolved."""
    path = Path(folder, MANIFEST)
    if not path.is_file():
        raise FormatError(
            folder, None, f"has no {MANIFEST}; give a recipe's system/, or use `iwsltmt import`"
        )
    try:
        manifest = yaml.safe_load("\n".join(read_lines(path)))
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise FormatError(
            path, mark and mark.line + 1, "expected YAML; correct this line"
        ) from None
    match manifest:
        case {"format": int(version)} if version != VERSION:
            problem = f"has format {version}, and this iwsltmt reads {VERSION}; upgrade it"
            raise FormatError(path, None, problem)
        case {"format": int(), "stages": list(entries)}:
            stages = [_read_stage(entry, path) for entry in entries]
            found = [stage.name for stage in stages]
            if "names" in found and not set(found).isdisjoint(SECOND_PASS):
                raise FormatError(path, None, "a second pass cannot follow names; remove either")
            if found.count("decode") == 1:
                return stages
    raise FormatError(path, None, f"expected `format: {VERSION}`, and `stages` with one `decode`")


def _read_stage(entry: Any, path: Path) -> Stage:
    ((name, settings),) = (
        entry.items() if isinstance(entry, dict) and len(entry) == 1 else [(entry, None)]
    )
    if not isinstance(settings, dict) or name not in _STAGES:
        raise FormatError(
            path, None, f"expected one of {', '.join(_STAGES)} with settings, found {name!r}"
        )
    types = _STAGES[name]
    if (required := next(iter(types))) not in settings:
        raise FormatError(path, None, f"the stage {name} needs `{required}`")
    for key, value in settings.items():
        if key not in types or not isinstance(value, _WRITTEN_AS.get(types[key], types[key])):
            known = ", ".join(f"{key} ({kind.__name__})" for key, kind in types.items())
            raise FormatError(path, None, f"{name} takes {known}; found {key}: {value!r}")
    return Stage(name, {k: path.parent / v if types[k] is Path else v for k, v in settings.items()})
