"""Running one command as a Slurm job, as if it ran here."""

import contextlib
import json
import os
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from iwsltmt.cluster.slurm import POLL_SECONDS, Request, Submission, cancel_jobs, require_slurm
from iwsltmt.cluster.step import LOGS, MEMORY, SHARDS, file_name
from iwsltmt.core.files import PathLike

_REQUEST = "IWSLTMT_JOB"
_ENDING = ".job"


def run_job(
    command: Sequence[str],
    name: str | None = None,
    logs: PathLike = LOGS,
    cores: int = 1,
    memory: str = MEMORY,
    shards: int = SHARDS,
) -> None:
    """Run a command as a Slurm job, and then pass on its output and messages.

    Our tools in it decode and align in job arrays of `shards` tasks, each with the same `cores` and
    `memory`. All nodes must see the folder `logs`. An error or a signal cancels all these jobs.
    """
    require_slurm(Path(logs))
    name = name or Path(command[0]).name
    Path(logs).mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(_ENDING, f"{file_name(name)}.", Path(logs).resolve()))
    request, output = Request(name, str(folder), cores, memory, shards), folder / "output"
    words = ["env", f"{_REQUEST}={json.dumps(request)}", *command]
    line = f"{shlex.join(words)} > {shlex.quote(str(output))}"
    try:
        with Submission(request, line, folder) as job:
            try:
                while job.unfinished():
                    time.sleep(POLL_SECONDS)
            finally:
                _pass_on(job.log(), sys.stderr.buffer)
        _look_again(Path(name))
        _pass_on(output, sys.stdout.buffer)
    except BaseException:
        cancel_jobs(folder)  # The job may have died before it could cancel its arrays.
        raise
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def current_request() -> Request | None:
    """Return what `run_job` was asked for, if this process is in its job."""
    return Request(*json.loads(os.environ[_REQUEST])) if _REQUEST in os.environ else None


def cancel_leftovers(logs: Path) -> None:
    """Cancel the jobs of a run that was killed before it could. No run may be using `logs`."""
    for folder in logs.glob(f"*{_ENDING}"):
        if shutil.which("scancel"):
            cancel_jobs(folder)
            shutil.rmtree(folder, ignore_errors=True)


def _look_again(target: Path) -> None:
    """Open the folders above a step's target, or NFS may go on saying that it is missing."""
    for folder in reversed(target.parents):
        with contextlib.suppress(OSError):
            os.scandir(folder).close()


def _pass_on(path: Path, stream: BinaryIO) -> None:
    with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
        shutil.copyfileobj(file, stream)
        stream.flush()
