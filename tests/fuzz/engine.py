"""The fuzzing loop: change a file, give it to its parser, and use whatever is accepted.

Only a UserError of one line may come back. Inputs that are accepted, or refused in a new way, are
kept to be changed further. The same seed gives the same inputs.
"""

import itertools
import random as randomness
import re
import time
import traceback
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from iwsltmt import UserError
from tests.fuzz.mutation import mutate_text

#: No input is above some 100 KB, so one that takes this many CPU seconds counts as a hang.
PATIENCE = 10

_KEPT_INPUTS = 60
_KEPT_BYTES = 6000
_QUOTED = re.compile(r"'.*'|\".*\"|\S*[0-9=/<]\S*")


class Case(NamedTuple):
    """A sound file, what reads and uses such a file, and words that its format knows."""

    name: str
    sample: bytes
    use: Callable[[Path], object]
    words: str = "|||"
    mutate: Callable[..., bytes] = mutate_text


@dataclass
class Report:
    """`faults` has the first input and traceback for each place that failed."""

    inputs: int = 0
    accepted: int = 0
    slowest: float = 0
    faults: dict[str, tuple[bytes, str]] = field(default_factory=dict)


def fuzz(cases: Sequence[Case], folder: Path, seed: int, go_on: Callable[[int], bool]) -> Report:
    """Try inputs while `go_on` their number. After a crash, `folder` holds the fatal one."""
    random, report, refusals = randomness.Random(seed), Report(), set()
    kept = {case: [case.sample] for case in cases}
    for case in itertools.cycle(cases):
        if not go_on(report.inputs):
            break
        parent = random.choice(random.choice(([case.sample], kept[case])))
        data = case.mutate(parent, random, case.words.encode().split())
        report.inputs += 1
        try:
            refusal = _timed(case, data, folder, report)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{case.name}-{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            report.faults.setdefault(fault, (data, traceback.format_exc(-6)))
            continue
        report.accepted += refusal is None
        kind = refusal and _QUOTED.sub("", refusal)[:60]
        if kind not in refusals and len(data) < _KEPT_BYTES:
            kept[case] = [*kept[case][-_KEPT_INPUTS:], data]
        refusals.update([kind] if kind else [])
    return report


def attempt(case: Case, data: bytes, folder: Path) -> str | None:
    """Return the refusal of an input, or None if it was used. Anything else is raised."""
    path = folder / f"input.{case.name}"
    path.unlink(missing_ok=True)  # It may still be mapped.
    path.write_bytes(data)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)  # An overflow, or a NaN.
            case.use(path)
    except UserError as error:
        assert len(str(error).splitlines()) == 1
        return str(error)
    return None


def _timed(case: Case, data: bytes, folder: Path, report: Report) -> str | None:
    """A slow input is tried again, since the first try may have compiled a kernel."""
    for _ in range(2):
        started = time.process_time()
        refusal = attempt(case, data, folder)
        if (seconds := time.process_time() - started) < 1:
            break
    report.slowest = max(report.slowest, seconds)
    if seconds > PATIENCE:
        raise TimeoutError(f"{seconds:.0f} CPU seconds")
    return refusal
