"""The report's charts, in SVG. Their colours are those of page.css."""

import math
from collections.abc import Iterator, Mapping, Sequence

from iwsltmt.report.markup import Html, join, tag

_WIDTH, _HEIGHT = 520, 240
_LEFT, _RIGHT, _TOP, _BOTTOM = 42, 10, 14, 44
_COLOURS = 8
_MOST_LABELS = 13


def line_chart(
    series: Mapping[str, Sequence[float]], labels: Sequence[str], axis: str, mark_best: bool = False
) -> Html:
    """Return named lines over labelled positions, with a legend. The last line stands out."""
    ticks = _ticks([value for values in series.values() for value in values])
    plot = _Plot(len(labels), ticks[0], ticks[-1])
    colours = [f"series{number % _COLOURS}" for number in range(len(series))][::-1]
    lines = (
        tag(f"g.{colour}", *plot.line(name, values, mark_best))
        for colour, (name, values) in zip(colours, series.items(), strict=True)
    )
    title = tag("text.axis", axis, x=(_LEFT + _WIDTH) // 2, y=_HEIGHT - 4)
    picture = tag(
        "svg.chart", *plot.grid(ticks, labels), title, *lines,
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label=f"BLEU by {axis}",
    )  # fmt: skip
    keys = (tag(f"span.{c}", tag("bdi", name)) for c, name in zip(colours, series, strict=True))
    return join([picture, tag("p.legend", *keys)])


def bar(value: float, most: float, signed: bool = False) -> Html:
    """Return a bar for a table's cell. A `signed` one grows either way from the middle."""
    width = min(abs(value) / (most or 1), 1) * (50 if signed else 100)
    left = 50 - width * (value < 0) if signed else 0
    style = f"margin-left:{left:.1f}%;width:{width:.1f}%"
    fill = tag("i.negative" if value < 0 else "i", style=style)
    return tag("span.bar.signed" if signed else "span.bar", fill)


def _ticks(values: Sequence[float]) -> list[float]:
    """Return about five round numbers that span the values."""
    low, high = min(values), max(values)
    rough = max(high - low, 0.4) / 5
    power = 10 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    first = math.floor(low / step)
    return [number * step for number in range(first, max(math.ceil(high / step), first + 1) + 1)]


class _Plot:
    def __init__(self, positions: int, low: float, high: float) -> None:
        self._positions, self._low, self._high = positions, low, high

    def grid(self, ticks: Sequence[float], labels: Sequence[str]) -> Iterator[Html]:
        for tick in ticks:
            y = self._y(tick)
            yield tag("path.rule", d=f"M{_LEFT} {y}H{_WIDTH - _RIGHT}")
            yield tag("text.tick", f"{tick:g}", x=_LEFT - 6, y=y + 4)
        for position in range(0, len(labels), math.ceil(len(labels) / _MOST_LABELS)):
            yield tag("text", labels[position], x=self._x(position), y=_HEIGHT - _BOTTOM + 18)

    def line(self, name: str, values: Sequence[float], mark_best: bool) -> Iterator[Html]:
        points = [(self._x(position), self._y(value)) for position, value in enumerate(values)]
        best = values.index(max(values)) if mark_best else None
        yield tag("polyline", points=" ".join(f"{x},{y}" for x, y in points))
        for position, (x, y) in enumerate(points):
            kind, radius = ("circle.best", 5) if position == best else ("circle", 3)
            yield tag(kind, tag("title", f"{name}: {values[position]:.2f}"), cx=x, cy=y, r=radius)

    def _x(self, position: int) -> float:
        return round(_LEFT + (position + 0.5) / self._positions * (_WIDTH - _LEFT - _RIGHT), 1)

    def _y(self, value: float) -> float:
        share = (self._high - value) / (self._high - self._low)
        return round(_TOP + share * (_HEIGHT - _TOP - _BOTTOM), 1)
