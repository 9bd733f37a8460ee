"""Names with their translations: CC-CEDICT, or tab-separated text."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from iwsltmt.core.errors import FormatError
from iwsltmt.formats.entities import TYPE_OF, TYPES
from iwsltmt.formats.text import TextSource, composed, name_of, read_lines

_CEDICT = re.compile(r"(\S+) (\S+) \[([^]]*)\] /(.*)/")
_ASIDE = re.compile(r"\([^)]{0,1000}\)|\[[^]]{0,1000}\]")
_CAPITALISED = r"[A-ZÀ-Þ][\w.'’-]*"
_LINK = "(?:of|the|and|for|de|da|del|van|von|la|el|al|bin|&)"
_ENGLISH_NAME = re.compile(rf"(?:surname |the )?({_CAPITALISED}(?: (?:{_LINK} )*{_CAPITALISED})*)")
_PLACE_AFTER = re.compile(
    r"(?i)( (?:county|district|city|town|township|province|prefecture)) of .*"
)
_MAX_GLOSSES = 3
#: What a CC-CEDICT definition of each type tends to hold. The first to match decides.
_CLUES = {
    "PER": re.compile(r"\((?:c\. )?\d{2,4}(?: BC)?-|\(name\)|\bsurname\b|given name"),
    "ORG": re.compile(
        r"(?i)\b(?:universit|compan|corporation|organization|party|bank|agency|association"
        r"|ministry|institute|committee|council|union|airlines|college|brand)"
    ),
    "LOC": re.compile(
        r"(?i)\b(?:county|city|district|province|capital|town|river|island|mountain|lake|state"
        r"|prefecture|region|country|republic|sea)s?\b"
    ),
}


class Name(NamedTuple):
    """A name, its translations with the best first, and its type or else an empty string."""

    source: str
    translations: list[str]
    kind: str


def read_names(source: TextSource) -> Iterator[Name]:
    """Yield a list's names. A tab-separated line has a name, its translation and maybe its type."""
    numbered = enumerate(read_lines(source), start=1)
    lines = ((n, line.rstrip()) for n, line in numbered if line.strip() and line[0] != "#")
    if (first := next(lines, None)) is None:
        raise FormatError(name_of(source), None, "expected names, found none")
    parse = _parse_cedict if _CEDICT.fullmatch(first[1]) else _parse_cells
    for number, line in itertools.chain([first], lines):
        try:
            yield from parse(line)
        except ValueError as error:
            raise FormatError(name_of(source), number, f"{error}, found {line[:40]!r}") from None


def _cells(line: str) -> list[str]:
    """No name is wholly in quotation marks, so those are a spreadsheet's."""
    cells = (cell.strip() for cell in composed(line).split("\t"))
    return [c[1:-1].replace('""', '"') if c[:1] == c[-1:] == '"' else c for c in cells]


def _parse_cells(line: str) -> Iterator[Name]:
    source, translation, kind, *rest = *_cells(line), "", ""
    if not (source and translation) or any(rest) or (kind and kind.upper() not in TYPE_OF):
        raise ValueError(
            f"expected a name, a tab, its translation, and maybe a tab and {' or '.join(TYPES)}"
        )
    yield Name(source, [translation], TYPE_OF.get(kind.upper(), ""))


def _parse_cedict(line: str) -> Iterator[Name]:
    """A name has a capital in its pinyin. Each gloss gives the name that it begins with."""
    if not (entry := _CEDICT.fullmatch(line)):
        raise ValueError("expected CC-CEDICT's `TRADITIONAL SIMPLIFIED [pinyin] /gloss/`")
    traditional, simplified, pinyin, definition = entry.groups()
    if pinyin[:1].isupper():
        glosses = re.split("/|; ", _ASIDE.sub("", definition))[:_MAX_GLOSSES]
        found = (_ENGLISH_NAME.match(_PLACE_AFTER.sub(r"\1", gloss.strip())) for gloss in glosses)
        names = list(dict.fromkeys(name[1] for name in found if name and name[1] != "CL"))
        kind = next((kind for kind, clue in _CLUES.items() if clue.search(definition)), "")
        for spelling in dict.fromkeys([simplified, traditional] if names else []):
            yield Name(spelling, names, kind)


def read_name_pairs(source: TextSource) -> list[tuple[str, str]]:
    """Read the first two cells of each tab-separated line."""
    pairs = []
    for number, line in enumerate(read_lines(source), start=1):
        cells = _cells(line)
        if len(cells) >= 2 and all(cells[:2]):
            pairs.append((cells[0], cells[1]))
        elif line.strip():
            problem = f"expected a name, a tab and the name in another script, found {line[:40]!r}"
            raise FormatError(name_of(source), number, problem)
    if not pairs:
        raise FormatError(name_of(source), None, "expected pairs of names, found none")
    return pairs
