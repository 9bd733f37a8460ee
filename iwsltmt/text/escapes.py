"""Moses's escapes, and the marks that record unusual spacing.

A mark is a token that spells the gap between its neighbours: `&glue;` for none, else a run of
`&sp;`, `&nbsp;` and `&#x202f;` or the like. Raw text cannot pass for one, since `&` is escaped.
"""

import re
import unicodedata

_ESCAPES = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
}
_ESCAPE_TABLE = str.maketrans(_ESCAPES)
_OLD_ESCAPES = {"&bar;": "|", "&bra;": "[", "&ket;": "]"}
_CHARACTERS = {escaped: character for character, escaped in _ESCAPES.items()} | _OLD_ESCAPES
_ESCAPED = re.compile("|".join(_CHARACTERS))

_GLUE = "&glue;"
_GAP_NAMES = {" ": "&sp;", "\xa0": "&nbsp;"}
_GAP_PART = re.compile(r"&(?:(sp)|(nbsp)|#x([0-9a-f]{1,5}));")
MARK = re.compile(f"{_GLUE}|(?:{_GAP_PART.pattern})+")


def escape(token: str) -> str:
    """Replace the characters that mean something in Moses's formats."""
    return token.translate(_ESCAPE_TABLE)


def unescape(token: str) -> str:
    return _ESCAPED.sub(lambda match: _CHARACTERS[match[0]], token) if "&" in token else token


def mark_of(gap: str) -> str:
    """Return the token that stands for a gap."""
    return "".join(_GAP_NAMES.get(part) or f"&#x{ord(part):x};" for part in gap) or _GLUE


def gap_of(token: str) -> str | None:
    """Return the gap that a token stands for, or None if it is not a mark."""
    if not MARK.fullmatch(token):
        return None
    gap = "".join(
        " " if space else "\xa0" if no_break else chr(int(code, 16))
        for space, no_break, code in _GAP_PART.findall(token)
    )
    breaks_line = any(part in "\0\n\r" or unicodedata.category(part) == "Cs" for part in gap)
    return None if breaks_line else gap
