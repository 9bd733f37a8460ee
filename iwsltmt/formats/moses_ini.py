"""moses.ini: a model's features, their files and weights, and decoder settings.

This module reads and writes any such file. What the decoder supports is its own affair. Beyond
Moses, a relative path is first looked up beside the ini, and a path may be put in double quotes.
"""

import dataclasses
import math
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike, is_stream
from iwsltmt.formats.text import SEPARATORS, name_of, read_lines, split_tokens, write_lines

PHRASE_TABLE = "PhraseDictionaryMemory"
REORDERING_TABLE = "LexicalReordering"
LANGUAGE_MODEL = "KENLM"
#: Our own: a linear mixture of the language models `model1`, `model2` and so on.
MIXTURE = "LanguageModelMixture"
INPUT_SCORES = "InputFeature"
#: Our own: unknown words are translated as their relatives, by the scheme model at its path.
APPROXIMATION = "LexicalApproximation"
#: Our own: options are scored by their context, with the model from `wsd-train` at its path.
SENSES = "WordSenses"
#: Our own: an ITG's rules, its model of edge words, and the parser of its input.
INVERSION_GRAMMAR, EDGE_WORDS, SOURCE_PARSE = "InversionGrammar", "EdgeWords", "SourceParse"
#: The kinds of feature whose tables `iwsltmt compile` has made. Moses refuses them by name.
COMPILED = {PHRASE_TABLE: "PhraseDictionaryCompiled", REORDERING_TABLE: "LexicalReorderingCompiled"}

_BEFORE_COMMENT = re.compile(r'(?:="[^"]*"|[^#])*')
_FIELD = re.compile(rf'(?:="[^"]*"|[^{SEPARATORS}])+')
_FILE_KEY = re.compile(r"classes|(?:model|source)[1-9][0-9]{0,2}")
_OLD_SECTIONS = ("ttable-file", "lmodel-file", "distortion-file", "weight-t", "weight-l")


@dataclass(frozen=True)
class Feature:
    """A line of `[feature]`, with its `[weight]`s if it has any.

    `path` is its file, and `files` has those of other keys, such as `classes`. All are absolute.
    """

    kind: str
    name: str
    options: Mapping[str, str] = field(default_factory=dict)
    weights: tuple[float, ...] = ()
    path: Path | None = None
    line: int | None = None
    files: Mapping[str, Path] = field(default_factory=dict)

    def all_files(self) -> dict[str, Path]:
        """Return every file that the line names, by its key."""
        return {**({} if self.path is None else {"path": self.path}), **self.files}

    def with_options(self, options: Mapping[str, str], folder: Path) -> "Feature":
        """Return a copy with further or other options. Files are looked up from `folder`."""
        plain, files = dict(self.options), self.all_files()
        for key, value in options.items():
            if key == "path" or _FILE_KEY.fullmatch(key):
                files[key] = _locate(value, folder)
            else:
                plain[key] = value
        return dataclasses.replace(self, options=plain).with_files(files)

    def with_files(self, files: Mapping[str, Path]) -> "Feature":
        """Return a copy for which `all_files` gives these."""
        others = {key: path for key, path in files.items() if key != "path"}
        return dataclasses.replace(self, path=files.get("path"), files=others)


@dataclass(frozen=True)
class MosesIni:
    """The features, and every other section's lines. `name` is what messages call the file."""

    features: Sequence[Feature]
    sections: Mapping[str, Sequence[str]]
    name: str = "moses.ini"

    def error(self, feature: Feature, problem: str) -> FormatError:
        return FormatError(self.name, feature.line, f"{feature.name}: {problem}")

    def file_of(self, feature: Feature, key: str = "path") -> Path:
        """Return a feature's file, which must exist."""
        if (path := feature.all_files().get(key)) is None:
            raise self.error(feature, f"expected {key}=FILE")
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file fails on an overlong name)
            raise self.error(feature, f"there is no file {path}; correct {key}=")
        return path

    def files(self) -> list[Path]:
        """Return every file that the features name."""
        return [path for feature in self.features for path in feature.all_files().values()]

    def with_paths(self, paths: Mapping[str, PathLike]) -> "MosesIni":
        """Return a copy in which the named features have other files."""
        return self._changed("path", {name: Path(path).absolute() for name, path in paths.items()})

    def with_weights(self, weights: Mapping[str, Sequence[float]]) -> "MosesIni":
        """Return a copy in which the named features have other weights."""
        return self._changed("weights", {name: tuple(values) for name, values in weights.items()})

    def _changed(self, attribute: str, values: Mapping[str, object]) -> "MosesIni":
        features = [
            dataclasses.replace(feature, **{attribute: values[feature.name]})  # type: ignore[arg-type]
            if feature.name in values
            else feature
            for feature in self.features
        ]
        return dataclasses.replace(self, features=features)


def initial_ini(phrase_table: PathLike, reordering_table: PathLike, lm: PathLike) -> MosesIni:
    """Return the configuration that Moses's training script writes, with its untuned weights."""
    factors = {"input-factor": "0", "output-factor": "0"}
    reordering = {"num-features": "6", "type": "wbe-msd-bidirectional-fe-allff", **factors}
    features = [
        Feature("UnknownWordPenalty", "UnknownWordPenalty0", {}, (1,)),
        Feature("WordPenalty", "WordPenalty0", {}, (-1,)),
        Feature("PhrasePenalty", "PhrasePenalty0", {}, (0.2,)),
        Feature(PHRASE_TABLE, "TranslationModel0", {"num-features": "4", **factors}, (0.2,) * 4),
        Feature(REORDERING_TABLE, "LexicalReordering0", reordering, (0.3,) * 6),
        Feature("Distortion", "Distortion0", {}, (0.3,)),
        Feature(LANGUAGE_MODEL, "LM0", {"factor": "0"}, (0.5,)),
    ]
    sections = {"input-factors": ["0"], "mapping": ["0 T 0"], "distortion-limit": ["6"]}
    paths = {"TranslationModel0": phrase_table, "LexicalReordering0": reordering_table, "LM0": lm}
    return MosesIni(features, sections).with_paths(paths)


def read_ini(path: PathLike) -> MosesIni:
    """Read a moses.ini. Its features' files need not exist."""
    name = name_of(path)
    sections = _read_sections(path)
    if old := [section for section in _OLD_SECTIONS if section in sections]:
        problem = f"[{old[0]}] is from before Moses 2; convert it with convert-moses-ini-to-v2.perl"
        raise FormatError(name, None, problem)
    if "feature" not in sections:
        raise FormatError(name, None, "expected a moses.ini, found no [feature] section")
    folder = Path.cwd() if is_stream(path) else Path(path).absolute().parent
    features: dict[str, Feature] = {}
    kinds: Counter[str] = Counter()
    for number, line in sections.pop("feature"):
        feature = _parse_feature(line, name, number, kinds, folder)
        if features.setdefault(feature.name, feature) is not feature:
            raise FormatError(name, number, f"two features are called {feature.name}; rename one")
    weights = {}
    for number, line in sections.pop("weight", []):
        feature_name, values = _parse_weights(line, name, number)
        if feature_name not in features or feature_name in weights:
            known = ", ".join(other for other in features if other not in weights) or "none"
            problem = f"unexpected weights for {feature_name}; features still without are: {known}"
            raise FormatError(name, number, problem)
        weights[feature_name] = values
    others = {section: [line for _, line in lines] for section, lines in sections.items()}
    return MosesIni(list(features.values()), others, name).with_weights(weights)


def write_ini(ini: MosesIni, path: PathLike, relative: bool = False, comment: str = "") -> None:
    """Write a moses.ini. Moses needs absolute paths; `relative` ones let the folder be moved."""
    folder = Path(path).absolute().parent if relative else None
    sections = {
        **ini.sections,
        "feature": [_format_feature(feature, folder) for feature in ini.features],
        "weight": [
            f"{feature.name}= {' '.join(f'{weight:.9g}' for weight in feature.weights)}"
            for feature in ini.features
            if feature.weights
        ],
    }
    body = (line for name, lines in sections.items() for line in (f"[{name}]", *lines, ""))
    write_lines(path, [*([f"# {comment}"] if comment else []), *body])


def _read_sections(path: PathLike) -> dict[str, list[tuple[int, str]]]:
    sections: dict[str, list[tuple[int, str]]] = {}
    current = None
    for number, whole_line in enumerate(read_lines(path), start=1):
        line = _BEFORE_COMMENT.findall(whole_line)[0].strip(SEPARATORS)
        if line.startswith("[") and line.endswith("]"):
            current = sections.setdefault(line[1:-1].strip(), [])
        elif line and current is None:
            problem = f"expected a moses.ini section such as [feature], found {line[:40]!r}"
            raise FormatError(name_of(path), number, problem)
        elif line and current is not None:
            current.append((number, line))
    return sections


def _parse_feature(line: str, name: str, number: int, kinds: Counter[str], folder: Path) -> Feature:
    kind, *fields = _FIELD.findall(line)
    options: dict[str, str] = {}
    for text in fields:
        key, equals, value = text.partition("=")
        if not equals or key in options:
            problem = f"expected key=value with a new key, found {text!r}; quote a path with spaces"
            raise FormatError(name, number, problem)
        options[key] = value.removeprefix('"').removesuffix('"')
    if "name" not in options:
        options["name"] = f"{kind}{kinds[kind]}"
        kinds[kind] += 1
    return Feature(kind, options.pop("name"), line=number).with_options(options, folder)


def _locate(path: str, folder: Path) -> Path:
    """Find a file beside the ini or in the working directory, with `.gz` added if need be."""
    places = [base / f"{path}{ending}" for base in (folder, Path.cwd()) for ending in ("", ".gz")]
    return next(filter(os.path.isfile, places), places[0])


def _parse_weights(line: str, name: str, number: int) -> tuple[str, list[float]]:
    feature, equals, text = line.partition("=")
    try:
        values = [float(value) for value in split_tokens(text)]
    except ValueError:
        values = []
    if not (equals and values and all(map(math.isfinite, values))):
        raise FormatError(name, number, f"expected weights such as `LM0= 0.5`, found {line!r}")
    return feature.strip(), values


def _format_feature(feature: Feature, folder: Path | None) -> str:
    options = {"name": feature.name, **feature.options}
    for key, file in feature.all_files().items():
        path = str(file) if folder is None else os.path.relpath(file, folder)
        options[key] = f'"{path}"' if re.search(f"[#{SEPARATORS}]", path) else path
    return " ".join([feature.kind, *(f"{key}={value}" for key, value in options.items())])
