"""The files of a model that is rewritten into a new folder."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.core.files import PathLike
from iwsltmt.formats.moses_ini import PHRASE_TABLE, REORDERING_TABLE, Feature, MosesIni
from iwsltmt.formats.rules import has_rules

_STEMS = {PHRASE_TABLE: "phrase-table", REORDERING_TABLE: "reordering-table"}
_ANY_TABLE = "PhraseDictionary", "LexicalReordering", "ProbingPT"


class TextTable(NamedTuple):
    """A table's feature and its file."""

    feature: Feature
    path: Path


def text_tables(ini: MosesIni, verb: str) -> dict[str, TextTable]:
    """Return a model's tables by the names of their new files. `verb` is for messages."""
    tables = {}
    seen: Counter[str] = Counter()
    for feature in ini.features:
        if stem := _STEMS.get(feature.kind):
            stem = "rule-table" if has_rules(ini) else stem
            seen[stem] += 1
            name = f"{stem}.gz" if seen[stem] == 1 else f"{stem}.{seen[stem]}.gz"
            tables[name] = TextTable(feature, ini.file_of(feature))
        elif feature.kind.startswith(_ANY_TABLE):
            raise ini.error(feature, f"{feature.kind} is no text table; {verb} the text model")
    if not tables:
        raise FormatError(ini.name, None, f"expected a {PHRASE_TABLE} feature to {verb}")
    return tables


def files_of(ini: MosesIni) -> list[PathLike]:
    """Return an ini's own file and those that it names."""
    return [ini.name, *ini.files()]


def refuse_overwriting(inputs: list[PathLike], folder: Path, tables: Iterable[str]) -> None:
    """Refuse a folder in which the new ini or one of the named tables would replace an input."""
    for new in filter(Path.exists, (folder / name for name in ("moses.ini", *tables))):
        if any(Path(old).exists() and new.samefile(old) for old in inputs):
            raise UserError(f"{new} is an input and would be overwritten; choose another --output")
