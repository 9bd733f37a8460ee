"""How each line was translated: after `HEADER`, a line of JSON with the fields of `Derived`."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from iwsltmt.core.errors import FormatError
from iwsltmt.formats.text import TextSource, join_lines, name_of, read_lines
from iwsltmt.formats.trees import Tree

HEADER = "iwsltmt derivations 1"


class Derived(NamedTuple):
    """A line's number, from 1, and the decoder's tokens. Positions count from 0.

    A phrase is its source's begin and end, and its target's. `unknown` are the source positions of
    words that no table has. A `tree` is a list of the fields of a `Tree`.
    """

    line: int
    source: list[str]
    target: list[str]
    links: list[list[int]]
    phrases: list[list[int]]
    unknown: list[int]
    tree: Tree | None


def format_derivations(derivations: Iterable[Derived]) -> bytes:
    return join_lines(
        json.dumps(one._asdict(), ensure_ascii=False, separators=(",", ":")) for one in derivations
    )


def read_derivations(source: TextSource, lines: int) -> list[Derived]:
    """Read the checked derivations of an output that has so many `lines`."""
    name, rows, found = name_of(source), read_lines(source), []
    remedy = "write the file with `iwsltmt translate --derivations`"
    if next(rows, "").strip() != HEADER:
        raise FormatError(name, 1, f"expected `{HEADER}`; {remedy}")
    for number, row in enumerate(rows, start=2):
        try:
            found += [_checked(Derived(**json.loads(row)))] if row.strip() else []
        except (ValueError, TypeError, RecursionError):
            raise FormatError(name, number, f"expected a derivation; {remedy}") from None
        if found and found[-1].line > lines:
            problem = f"is about line {found[-1].line}, but the output has {lines} lines"
            raise FormatError(name, number, f"{problem}; give the derivations of that output")
    return found


def _checked(one: Derived) -> Derived:
    sources, targets = len(one.source), len(one.target)
    is_sound = (
        isinstance(one.line, int) and one.line > 0
        and isinstance(one.source, list)
        and all(isinstance(word, str) for word in one.source + one.target)
        and all(_within(i, sources) and _within(j, targets) for i, j in one.links)
        and all(_spans(a, b, sources) and _spans(c, d, targets) for a, b, c, d in one.phrases)
        and all(_within(i, sources) for i in one.unknown)
        and (one.tree is None or _is_tree(one.tree, targets))
    )  # fmt: skip
    if not is_sound:
        raise ValueError(one)
    return one


def _within(position: object, size: int) -> bool:
    return isinstance(position, int) and 0 <= position < size


def _spans(begin: int, end: int, size: int) -> bool:
    return _within(end, size + 1) and _within(begin, end + 1)


def _is_tree(root: Any, targets: int) -> bool:
    nodes = [root]
    for node in nodes:
        nodes += [] if isinstance(node, int) else Tree(*node).children
    return all(_within(node, targets) for node in nodes if isinstance(node, int))
