"""Plain text as Markdown."""

import re
from collections.abc import Iterable, Sequence


def prose(text: str) -> str:
    """Escape what Markdown would take for markup, outside the text's own `code`."""
    return re.sub(r"`[^`]*`|([<&*$\\]|\b_)", lambda m: f"\\{m[1]}" if m[1] else m[0], text)


def fenced(language: str, code: str) -> str:
    return f"```{language}\n{code}\n```"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table whose cells are Markdown, and may have `|` and line breaks."""

    def line(cells: Sequence[str]) -> str:
        flat = (" ".join(cell.split()).replace("|", r"\|") for cell in cells)
        return f"| {' | '.join(flat)} |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])
