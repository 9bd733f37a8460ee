"""The long run: `python -m tests.fuzz [PARSER...] --seconds 600`, from the checkout."""

import faulthandler
import os
import resource
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

os.environ["NUMBA_BOUNDSCHECK"] = "1"  # Before Numba is imported.

import click

from tests.fuzz.cases import PARSERS
from tests.fuzz.engine import attempt, fuzz
from tests.fuzz.models import Models

_MEMORY = 4 << 30
_STUCK_SECONDS = 120  # Of CPU time on one input: enough to compile any kernel.


@click.command()
@click.argument("parsers", nargs=-1, type=click.Choice(list(PARSERS)))
@click.option("--seconds", default=600.0, help="How long to fuzz each parser, in CPU time.")
@click.option("--inputs", default=sys.maxsize, help="Stop sooner, after so many inputs.")
@click.option("--seed", default=1)
def main(parsers: tuple[str, ...], seconds: float, inputs: int, seed: int) -> None:
    """Fuzz some PARSERS in turn, or all. Inputs that show a fault are kept in a folder."""
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    faulthandler.enable()
    faulthandler.register(signal.SIGVTALRM, chain=True)  # Show where, and die, in a kernel too.
    failed = [parser for parser in parsers or PARSERS if not _run(parser, seconds, inputs, seed)]
    sys.exit(bool(failed))


def _run(parser: str, seconds: float, inputs: int, seed: int) -> bool:
    folder = Path(tempfile.mkdtemp(prefix=f"fuzz-{parser}-"))
    click.echo(f"{parser}: working in {folder}", err=True)
    cases = PARSERS[parser](Models(folder))
    for case in cases:
        assert (refusal := attempt(case, case.sample, folder)) is None, refusal
    started = time.process_time()

    def go_on(done: int) -> bool:
        signal.setitimer(signal.ITIMER_VIRTUAL, _STUCK_SECONDS)
        return done < inputs and time.process_time() - started < seconds

    report = fuzz(cases, folder, seed, go_on)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    for fault, (data, trace) in report.faults.items():
        (folder / fault).write_bytes(data)
        click.echo(f"{folder / fault}\n{trace[-3000:]}", err=True)
    click.echo(
        f"{parser}: {report.inputs} inputs, {report.accepted} accepted, {len(report.faults)} faults"
        f", {time.process_time() - started:.0f} CPU seconds, slowest input {report.slowest:.2f}"
    )
    if not report.faults:
        shutil.rmtree(folder)
    return not report.faults


main()
