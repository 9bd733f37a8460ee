"""The parts of the page that tell how a system came about: tuning, weights, choices and stages."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from iwsltmt.cluster.step import HEADER, LOGS, tool_of
from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike
from iwsltmt.formats.moses_ini import read_ini
from iwsltmt.formats.text import read_lines
from iwsltmt.formats.tsv import read_columns
from iwsltmt.formats.tuning_curve import read_curve
from iwsltmt.report.charts import bar, line_chart
from iwsltmt.report.markup import Html, join, panel, table, tag
from iwsltmt.report.results import tile

#: A step that takes less CPU time than this only copies or moves files.
_LEAST_SECONDS = 0.02


class Stage(NamedTuple):
    """The making of one target. Its seconds are summed, and its `memory` is one process's most."""

    start: float
    target: str
    commands: list[str]
    wall: float
    cpu: float
    memory: int


def read_stage_times(work: Path) -> list[Stage]:
    """Return how each target in a working folder, or in one within it, was last made."""
    stages = (_read_stage(path, work) for path in work.glob(f"**/{LOGS}/*.time"))
    return sorted(
        stage
        for stage in stages
        if stage and stage.cpu >= _LEAST_SECONDS and (work / stage.target).exists()
        if Path(stage.target).name != "report.html"
    )


def _read_stage(path: Path, work: Path) -> Stage | None:
    """Return None for a file that a kill cut short, or that is not ours."""
    try:
        (header, _, target), *rows = (line.split("\t", 4) for line in read_lines(path))
        starts, walls, cpus, peaks, commands = zip(*rows, strict=True)
        stage = Stage(
            min(map(float, starts)),
            str(path.parents[1].relative_to(work) / target),
            list(filter(None, commands)),
            sum(map(float, walls)),
            sum(map(float, cpus)),
            max(map(int, peaks)),
        )
    except (ValueError, FormatError):
        return None
    return stage if header == HEADER else None


def time_tile(stages: Sequence[Stage]) -> Html:
    most = _size(max(stage.memory for stage in stages))
    return tile(_duration(sum(stage.cpu for stage in stages)), f"of CPU time, in at most {most}")


def stages_panel(stages: Sequence[Stage]) -> Html:
    cpu, memory = max(stage.cpu for stage in stages), max(stage.memory for stage in stages)
    rows = (
        [
            tag("code", stage.target),
            ", ".join(dict.fromkeys(tool_of(command.split()) for command in stage.commands)),
            _duration(stage.wall),
            *(_duration(stage.cpu), bar(stage.cpu, cpu)),
            *(_size(stage.memory), bar(stage.memory, memory)),
        ]
        for stage in stages
    )
    note = "Each file as it was last made, in order. Memory is the peak of the largest process."
    heads = ["file", "made by", "elapsed", "CPU", "", "memory", ""]
    return panel("Time and memory", note, table(heads, rows, 2), kind="panel.wide")


def tuning_panel(inis: Mapping[str, PathLike]) -> Html | None:
    curves = {name: curve for name, ini in inis.items() if (curve := read_curve(ini))}
    if not curves:
        return None
    labels = list(map(str, range(max(map(len, curves.values())))))
    note = "BLEU on the tokens of the development set. The ringed iteration's weights were kept."
    return panel("Tuning", note, line_chart(curves, labels, "iteration", mark_best=True))


def weights_panel(inis: Mapping[str, PathLike]) -> Html:
    tables = (table([name, "weight", ""], _weight_rows(ini)) for name, ini in inis.items())
    note = "The decoder's features. The fixed penalty for unknown words is off the scale."
    return panel("Weights", note, tag("div.scroll", *tables), kind="panel.weights")


def _weight_rows(ini: PathLike) -> Iterator[list[object]]:
    features = read_ini(ini).features
    tuned = (feature for feature in features if feature.kind != "UnknownWordPenalty")
    most = max((abs(weight) for feature in tuned for weight in feature.weights), default=1)
    for feature in features:
        for number, weight in enumerate(feature.weights, start=1):
            place = tag("small", f" {number}") if len(feature.weights) > 1 else None
            figure = f"{weight:.4f}".replace("-", "−")
            yield [join([feature.name, place]), figure, bar(weight, most, signed=True)]


def choices_panel(path: PathLike) -> Html:
    """Show a table whose rows, after a header, are step, candidate, dev BLEU, gain and kept."""
    _, *choices = [row for row in read_columns(path, range(1, 6), False) if any(row)] or [[]]
    rows = ([tag("b" if row[4] == "yes" else "span.same", cell) for cell in row] for row in choices)
    note = "What the recipe tried, in order. It decided on the development set alone."
    heads = ["step", "candidate", "dev BLEU", "gain", "kept"]
    return panel("Choices", note, table(heads, rows, 2), kind="panel.wide")


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def _size(size: int) -> str:
    return f"{size / 1e6:.0f} MB" if size < 1e9 else f"{size / 1e9:.1f} GB"
