"""Building HTML in which text stays text: whatever is not `Html` already is escaped."""

import html
from collections.abc import Iterable, Sequence


class Html(str):
    """Markup that is safe to put in a page as it is."""


def join(parts: Iterable[object]) -> Html:
    """Return parts one after another. None is nothing."""
    given = (part for part in parts if part is not None)
    return Html("".join(p if isinstance(p, Html) else html.escape(str(p)) for p in given))


def tag(name: str, /, *children: object, **attributes: object) -> Html:
    """Return an element. `name` may have classes, as in `td.number`; `_` in an attribute is `-`."""
    name, *classes = name.split(".")
    pairs = {"class": " ".join(classes) or None, **attributes}.items()
    spelt = "".join(
        f' {key.replace("_", "-")}="{html.escape(str(value))}"'
        for key, value in pairs
        if value is not None
    )
    closing = "" if name in ("input", "meta") else f"</{name}>"
    return Html(f"<{name}{spelt}>{join(children)}{closing}")


def table(heads: Sequence[object], rows: Iterable[Sequence[object]], texts: int = 1) -> Html:
    """Return a table that scrolls if it must. Columns after the first `texts` hold numbers."""

    def line(kind: str, cells: Sequence[object]) -> Html:
        kinds = (kind if column < texts else f"{kind}.number" for column in range(len(cells)))
        return tag("tr", *map(tag, kinds, cells))

    head = tag("thead", line("th", heads)) if heads else None
    return tag("div.scroll", tag("table", head, tag("tbody", *(line("td", row) for row in rows))))


def panel(title: str, note: str, *body: object, kind: str = "panel") -> Html:
    """Return a part of the page, under a heading and a line that says how to read it."""
    return tag(f"section.{kind}", tag("h2", title), tag("p.note", note), *body)


def signed(value: float, digits: int = 2) -> str:
    return f"{value:+.{digits}f}".replace("-", "−")
