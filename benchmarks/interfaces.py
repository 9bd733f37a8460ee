"""Every command, method and scheme, through the shell and through Python, at three sizes.

Each row is kept once it is measured, so a stopped run resumes. To measure some rows anew, give the
beginnings of their names: `python -m benchmarks.interfaces prepare 'ner-tag tag'`.
"""

import gc
import json
import os
import re
import shlex
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import iwsltmt
from benchmarks.harness import IWSLTMT, ROOT, measure, print_table
from benchmarks.interface_inputs import make_inputs
from benchmarks.interface_rows import ROWS, Row
from benchmarks.resuming import kept
from iwsltmt.formats.text import read_lines

_WORKER = "import sys; from benchmarks.interfaces import time_calls; time_calls(*sys.argv[1:])"
_TINY = 30
#: A shorter time above the tiny input's says nothing about growth.
_LEAST_SECONDS = 0.01
#: A child's peak starts from this process's own, so a lower one cannot be seen.
_LEAST_MB = 60


def run(folder: Path, anew: Sequence[str] = ()) -> None:
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])  # So every default is one thread.
    measure(IWSLTMT, "warm-up")
    table = []
    for row in ROWS.values():
        result = folder / "results" / re.sub(r"\W+", "-", row.name)
        if row.name.startswith(tuple(anew)):
            result.unlink(missing_ok=True)
        elif anew:
            continue
        table.append(_cells(row, kept(result, lambda row=row: _measure(row, folder))))
        print(*table[-1], sep=" | ", file=sys.stderr, flush=True)
    header = "usual lines", "shell, CPU s", "peak MB", "Python, CPU s", "growth"
    print_table(["", *header], table)


def _sizes(row: Row) -> list[int]:
    return [min(row.usual // 10, _TINY), row.usual, 10 * row.usual]


def _measure(row: Row, folder: Path) -> dict[str, list[float]]:
    places = [folder / str(size) for size in _sizes(row)]
    result: dict[str, list[float]] = {"shell": [], "peak": [], "python": []}
    for place in places:
        make_inputs(f"{row.shell} {row.inputs}", place)
    if row.call:
        timed = measure(sys.executable, "-c", _WORKER, row.call, *places, cwd=ROOT)
        result["python"] = json.loads(timed.stdout)
    for place in places if row.shell else ():
        printed = _empty_output(place).with_name("printed")
        usage = measure(IWSLTMT, *shlex.split(row.shell), stdout=printed, cwd=place)
        result["shell"].append(usage.cpu_seconds)
        result["peak"].append(usage.peak_mb)
    return result


def _empty_output(place: Path) -> Path:
    shutil.rmtree(place / "out", ignore_errors=True)
    (place / "out").mkdir(parents=True)
    return place / "out"


def time_calls(call: str, *places: str) -> None:
    """Print the CPU seconds of a call in each folder, once a first call has done the imports."""
    names = {name: getattr(iwsltmt, name) for name in iwsltmt.__all__ if name in call}
    names["text"], seconds = lambda name: list(read_lines(name)), []
    for place in (places[0], *places):
        os.chdir(_empty_output(Path(place)).parent)
        gc.collect()
        start = _cpu_seconds()
        eval(call, names)
        seconds.append(_cpu_seconds() - start)
    print(json.dumps(seconds[1:]))


def _cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _cells(row: Row, result: dict[str, list[float]]) -> list[Any]:
    """Growth is the cost of one more line at the largest size, over that at the usual one."""
    (tiny, usual, large), (least, middle, most) = _sizes(row), result["python"] or result["shell"]
    growth = "-"
    if middle - least > _LEAST_SECONDS:
        growth = f"{(most - middle) / (large - usual) / ((middle - least) / (usual - tiny)):.1f}"
    shell, python = ([f"{value:.2f}" for value in result[kind]] for kind in ("shell", "python"))
    peaks = [f"{mb:.0f}" if mb > _LEAST_MB else f"<{_LEAST_MB}" for mb in result["peak"]]
    triples = (" / ".join(values) or "-" for values in (shell, peaks, python))
    return [row.name, f"{row.usual:,}", *triples, growth]


if __name__ == "__main__":
    run(ROOT / "work" / "bench" / "interfaces", sys.argv[1:])
