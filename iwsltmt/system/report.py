"""The report on a recipe's working folder."""

import json
import logging
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike
from iwsltmt.formats.moses_ini import read_ini
from iwsltmt.formats.text import read_lines
from iwsltmt.report.page import Run, write_report
from iwsltmt.report.training import read_stage_times
from iwsltmt.system.folder import Stage, read_stages
from iwsltmt.system.recipe import COMMAND

_log = logging.getLogger(__name__)


def report_work(
    work: PathLike,
    output: PathLike | None = None,
    tunings: Sequence[PathLike] = (),
    threads: int | None = 1,
) -> None:
    """Write the report on a finished run of a recipe, by default as its report.html.

    `tunings` are the inis whose curves are shown, by default the run's tuned.ini if it has one.
    """
    work = Path(work)
    recipe, variables = _read_command(work)
    source, target = variables["SRC"], variables["TGT"]
    inputs = {path.name: path for path in sorted((work / "inputs").iterdir())}
    references = [path for name, path in inputs.items() if f"{name}.".startswith(f"test.{target}.")]
    stages = read_stages(work / "system")
    models = [stage.settings["config"] for stage in stages if "config" in stage.settings]
    assignments = (f"{name}={value}" for name, value in variables.items())
    run = Run(
        title=f"{Path(recipe).name}: {source} → {target}",
        command=shlex.join(["iwsltmt", "recipe", recipe, *assignments]),
        settings={f"{n}. {s.name}": _settings(s, work) for n, s in enumerate(stages, start=1)},
        inputs=inputs,
        tunings=_named(tunings or list(work.glob("tuned.ini")), work),
        models=_named(models, work),
        stages=read_stage_times(work),
        choices=next(work.glob("choices.tsv"), None),
    )
    write_report(
        _outputs(work), references, output or work / "report.html", source=inputs[f"test.{source}"],
        derivations=next(work.glob("test.derivations"), None), lang=target, lowercase=True,
        threads=threads, run=run,
    )  # fmt: skip


def _read_command(work: Path) -> tuple[str, dict[str, str]]:
    for name in COMMAND, "test.out":
        if not (work / name).is_file():
            raise FormatError(work, None, f"has no {name}; give the WORK of a finished recipe")
    try:
        command = json.loads("".join(read_lines(work / COMMAND)))
        return command["recipe"], command["variables"]
    except (ValueError, KeyError, TypeError):
        raise FormatError(work / COMMAND, None, "is damaged; run the recipe again") from None


def _outputs(work: Path) -> dict[str, Path]:
    """Return the baseline, the other variants and test.out, which may itself be the baseline."""
    outputs, test_set = {}, (work / "settings" / "test").stat().st_mtime_ns
    for path in sorted(work.glob("variants/*.out"), key=lambda p: (p.stem != "baseline", p.stem)):
        if path.stat().st_mtime_ns < test_set:
            _log.info("%s is older than the test set, and is left out", path)
        else:
            outputs[path.stem] = path
    primary = work / "test.out"
    if list(outputs) == ["baseline"] and outputs["baseline"].read_bytes() == primary.read_bytes():
        outputs = {}
    return outputs | {primary.name: primary}


def _named(paths: Sequence[PathLike], work: Path) -> dict[str, PathLike]:
    return {os.path.relpath(path, work): path for path in paths}


def _settings(stage: Stage, work: Path) -> str:
    """Spell a stage's settings, with those of its ini if it has one."""
    settings = {
        key: os.path.relpath(value, work) if isinstance(value, Path) else value
        for key, value in stage.settings.items()
    }
    if "config" in settings:
        sections = read_ini(stage.settings["config"]).sections
        shown = (name for name in sections if name not in ("input-factors", "mapping"))
        settings |= {name: ",".join(sections[name]) for name in shown}
    return " ".join(f"{key}={value}" for key, value in settings.items())
