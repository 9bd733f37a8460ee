"""The BLEU of each iteration of tuning. It is a comment in the tuned ini, beside the weights."""

import re
from collections.abc import Iterable

from iwsltmt.core.files import PathLike
from iwsltmt.formats.text import read_lines

_OPENING = "BLEU in each iteration of tuning:"
_COMMENT = re.compile(rf"#\s*{_OPENING}((?:\s+[0-9]{{1,3}}\.[0-9]+)+)\s*")


def format_curve(scores: Iterable[float]) -> str:
    """Return the comment, without its mark."""
    return " ".join([_OPENING, *(f"{score:.3f}" for score in scores)])


def read_curve(ini: PathLike) -> list[float]:
    """Return the scores, of which an ini that `tune-mert` did not write has none."""
    found = next(filter(None, map(_COMMENT.fullmatch, read_lines(ini))), None)
    return list(map(float, found[1].split())) if found else []
