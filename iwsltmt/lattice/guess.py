"""Telling the formats of lattices apart, and from text, by their first lines."""

import re

from iwsltmt.formats.text import Block

_NUMBER = rb"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_OPENINGS = {
    "plf": rb"(?:\([ ,]*\)\s*)*+(?:\( *\( *\( *(?:'[^ ]*'|\"[^ ]*\") *, *[-+.\d]|(?<=\)\n)\Z)",
    "slf": rb"(?:#.*\s*)*+(?:VERSION=1\.\d\s|(?:\w++=.*+\s*+(?:#.*\s*)*+)+?I=\d)",
    "nbest": rb"[^\s|]++ *\|\|\|.*\|\|\| *%b\s" % _NUMBER,
    "confusion": rb"(?:(?:[ \t]*\S++[ \t]++%b)++[ \t]*\n)++[ \t]*(?:\n|\Z)" % _NUMBER,
}


def guess_format(block: Block) -> str | None:
    """Return the format whose opening a text has, if any."""
    data = block.data.lstrip()
    return next((name for name, opening in _OPENINGS.items() if re.match(opening, data)), None)
