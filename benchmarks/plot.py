"""Line charts for the docs, as SVG."""

import html
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from iwsltmt.formats.svg import FONT, INK, opening
from iwsltmt.formats.text import write_lines

WIDTH, HEIGHT = 720, 420
LEFT, RIGHT, TOP, BOTTOM = 60, 550, 20, 365
#: Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"


class Axis(NamedTuple):
    """It runs from its first tick to its last."""

    title: str
    ticks: Sequence[float]

    def place(self, value: float, start: int, end: int) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(start + share * (end - start), 1)


def plot(
    path: Path,
    across: Axis,
    up: Axis,
    curves: Mapping[str, Sequence[tuple[float, float]]],
    levels: Mapping[str, float],
) -> None:
    """Draw named curves of (x, y) points, and named heights as dashed lines."""
    parts = [opening(WIDTH, HEIGHT), f'<g font-family="sans-serif" font-size="{FONT}">']
    for tick in across.ticks:
        parts.append(_text(across.place(tick, LEFT, RIGHT), BOTTOM + 20, f"{tick:g}", "middle"))
    for tick in up.ticks:
        y = up.place(tick, BOTTOM, TOP)
        parts += [
            _line([(LEFT, y), (RIGHT, y)], "#ddd"),
            _text(LEFT - 8, y + 5, f"{tick:g}", "end"),
        ]
    parts.append(_text((LEFT + RIGHT) / 2, HEIGHT - 12, across.title, "middle"))
    title = _text(-(TOP + BOTTOM) / 2, 18, up.title, "middle")
    parts.append(f'<g transform="rotate(-90)">{title}</g>')
    for name, level in levels.items():
        y = up.place(level, BOTTOM, TOP)
        parts += [_line([(LEFT, y), (RIGHT, y)], INK, "6 4"), _text(LEFT + 6, y - 6, name)]
    for row, (name, colour) in enumerate(zip(curves, itertools.cycle(COLOURS))):
        points = [(across.place(x, LEFT, RIGHT), up.place(y, BOTTOM, TOP)) for x, y in curves[name]]
        key = RIGHT + 25, TOP + 15 + 24 * row
        parts += [_line(points, colour), _text(key[0] + 12, key[1] + 5, name)]
        parts += [f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>' for x, y in [*points, key]]
    write_lines(path, [*parts, "</g></svg>"])


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    place = f'x="{x:g}" y="{y:g}" text-anchor="{anchor}"'
    return f'<text {place} fill="{INK}">{html.escape(text)}</text>'


def _line(points: Sequence[tuple[float, float]], colour: str, dashes: str = "none") -> str:
    course = " ".join(f"{x},{y}" for x, y in points)
    style = f'fill="none" stroke="{colour}" stroke-width="1.5" stroke-dasharray="{dashes}"'
    return f'<polyline points="{course}" {style}/>'
