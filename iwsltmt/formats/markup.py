"""Moses's XML input: translations given for spans, walls and zones.

It is not real XML: attribute values are taken as they stand, and the text is already escaped.
"""

import math
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from iwsltmt.formats.text import split_tokens

MAX_NESTING = 100
MAX_TRANSLATIONS = 1000

_TAG = re.compile(r'<(/?)([^\s<>/"]+)((?:\s+[\w-]+\s*=\s*"[^"]*")*)\s*(/?)>')
_ATTRIBUTE = re.compile(r'([\w-]+)\s*=\s*"([^"]*)"')
_UNSUPPORTED = ("update", "weight-overwrite", "coord")


class Suggestion(NamedTuple):
    """Translations for the words `begin` up to `end`, each with its probability."""

    begin: int
    end: int
    translations: list[list[str]]
    probabilities: list[float]


@dataclass
class MarkedSentence:
    """Words and their markup. A wall stands before the word at its position."""

    words: list[str] = field(default_factory=list)
    suggestions: list[Suggestion] = field(default_factory=list)
    walls: list[int] = field(default_factory=list)
    zones: list[tuple[int, int]] = field(default_factory=list)


def parse_markup(line: str) -> MarkedSentence:
    """Parse one line. Raise ValueError, saying what is wrong, if it is malformed."""
    sentence = MarkedSentence()
    opened: list[tuple[str, dict[str, str], int]] = []
    position = 0
    while (start := line.find("<", position)) >= 0:
        sentence.words += split_tokens(line[position:start])
        if not (tag := _TAG.match(line, start)):
            raise ValueError(
                f'expected a tag such as <n translation="x">, found {line[start : start + 30]!r}; '
                "escape the text with `iwsltmt prepare`"
            )
        closes, name, attributes, is_empty = tag.groups()
        if not closes:
            opened.append((name, dict(_ATTRIBUTE.findall(attributes)), len(sentence.words)))
        if len(opened) > MAX_NESTING:
            raise ValueError(f"tags may be nested at most {MAX_NESTING} deep")
        if closes or is_empty:
            if not opened or opened[-1][0] != name:
                raise ValueError(f"</{name}> does not close the innermost open tag")
            _add_element(sentence, *opened.pop())
        position = tag.end()
    sentence.words += split_tokens(line[position:])
    if opened:
        raise ValueError(f"<{opened[-1][0]}> is never closed")
    if any(suggestion.end > len(sentence.words) for suggestion in sentence.suggestions):
        raise ValueError(f"a span lies outside the {len(sentence.words)} words; spans count from 0")
    return sentence


def _add_element(
    sentence: MarkedSentence, name: str, attributes: dict[str, str], begin: int
) -> None:
    end = len(sentence.words)
    if name in _UNSUPPORTED or (name in ("wall", "zone") and attributes):
        raise ValueError(f"<{name}> with attributes is not supported; remove them or the tag")
    if name == "wall":
        sentence.walls += range(begin, end + 1)
    elif name == "zone":
        if begin == end:
            raise ValueError("a <zone> must hold at least one word")
        sentence.zones.append((begin, end))
    elif (translations := attributes.get("translation", attributes.get("english"))) is not None:
        if "span" in attributes:
            begin, end = _parse_span(attributes["span"])
        if begin >= end:
            raise ValueError(f"<{name}> has a translation but covers no word")
        if translations.count("||") >= MAX_TRANSLATIONS:
            raise ValueError(f"<{name}> may have {MAX_TRANSLATIONS} translations; keep the best")
        choices = [split_tokens(choice) for choice in translations.split("||")]
        probabilities = _parse_probabilities(attributes.get("prob"), len(choices))
        sentence.suggestions.append(Suggestion(begin, end, choices, probabilities))


def _parse_span(text: str) -> tuple[int, int]:
    if not (span := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", text)):
        raise ValueError(f'expected span="3-4", found {text!r}')
    return int(span[1]), int(span[2] or span[1]) + 1


def _parse_probabilities(text: str | None, count: int) -> list[float]:
    try:
        values = [float(value) for value in text.split("||")] if text else [1.0] * count
    except ValueError:
        values = []
    if len(values) != count or not all(0 <= value < math.inf for value in values):
        raise ValueError(f"expected {count} probabilities joined by ||, found {text!r}")
    return values
