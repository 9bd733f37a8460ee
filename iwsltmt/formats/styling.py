"""The tags inside a cue, taken apart into a style for each letter and put together again."""

import html
import itertools
import re
from collections.abc import Iterable
from typing import NamedTuple

#: SRT has no escapes, so only the tags that players know are tags there.
_SRT_TAG = re.compile(r"(</?(?:[ibus]|font(?:\s[^<>]*)?)>|\{(?:\\|[yY]:)[^{}]*\})", re.IGNORECASE)
_WEBVTT_TAG = re.compile(r"(</?[A-Za-z0-9][^<>]*>)")
_PAIRED = re.compile(r"<(/?)([a-z]+)|\{(\\[ibus])([01])\}", re.IGNORECASE)
#: Ruby says how the source's letters are read, and means nothing beside a translation.
_RUBY = re.compile(r"<rt\b[^<>]*>[^<]*(?:</rt>)?|</?ruby\b[^<>]*>")
#: A number that names no letter, and that Python may refuse to read.
_NO_LETTER = re.compile("&(?=#[0-9]{20})")
_VOICE = re.compile(r"<v[ .][^<>]*>")

#: The opening and closing tag of each element round a letter, outermost first.
Style = tuple[tuple[str, str], ...]


class Letter(NamedTuple):
    """A character and its style. `marks` are the tags before it that have no partner."""

    character: str
    style: Style = ()
    marks: str = ""


def parse_styling(text: str, is_webvtt: bool) -> list[Letter]:
    """Return a cue's letters, and a last line end. Of white space, only that one has marks."""
    parts = _WEBVTT_TAG.split(_RUBY.sub("", text)) if is_webvtt else _SRT_TAG.split(text)
    closers = _pair_tags(parts)
    letters: list[Letter] = []
    opened: dict[int, tuple[str, str]] = {}  # By where each closes.
    marks = ""
    for index, part in enumerate(parts):
        if index in closers:
            opened[closers[index]] = part, parts[closers[index]]
        elif index in opened:
            del opened[index]
        elif index % 2:
            marks += part
        else:
            style = tuple(opened.values())
            for character in html.unescape(_NO_LETTER.sub("&amp;", part)) if is_webvtt else part:
                is_marked = bool(marks) and not character.isspace()
                letters.append(Letter(character, style, marks * is_marked))
                marks *= not is_marked
    return [*letters, Letter("\n", (), marks)]


def format_styling(letters: Iterable[Letter], is_webvtt: bool) -> str:
    """Return the text of a cue, whose letters end in a line end with no style."""
    parts: list[str] = []
    before: Style = ()
    for character, style, marks in letters:
        if style != before or marks:
            depth = len(shared_style([before, style]))
            parts += (closing for _, closing in reversed(before[depth:]))
            parts += marks, *(opening for opening, _ in style[depth:])
            before = style
        parts.append(html.escape(character, quote=False) if is_webvtt else character)
    return "".join(parts[:-1])


def text_of(letters: Iterable[Letter]) -> str:
    return "".join([letter.character for letter in letters])


def shared_style(styles: Iterable[Style]) -> Style:
    """Return the outer elements that all the styles have."""
    levels = itertools.takewhile(lambda tags: len(set(tags)) == 1, zip(*set(styles), strict=False))
    return tuple(tags[0] for tags in levels)


def voice_of(letter: Letter) -> str:
    """Return the tag that names a letter's speaker, if it stands before or round the letter."""
    voices = _VOICE.findall(letter.marks + "".join(opening for opening, _ in letter.style))
    return voices[-1] if voices else ""


def _pair_tags(parts: list[str]) -> dict[int, int]:
    """Return the index of each opening tag's closing tag. Every second part is a tag."""
    closers: dict[int, int] = {}
    waiting: dict[str, list[int]] = {}
    for index in range(1, len(parts), 2):
        if tag := _PAIRED.match(parts[index]):
            openers = waiting.setdefault((tag[2] or tag[3]).lower(), [])
            if not (tag[1] or tag[4] == "0"):
                openers.append(index)
            elif openers:
                closers[openers.pop()] = index
    return closers
