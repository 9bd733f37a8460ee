"""Submitting a job or a job array with `sbatch`, following it, and cancelling it.

Each task leaves its exit status in a file, which is seen at once and costs the controller nothing.
A task that is killed outright or never starts leaves none. `sbatch --wait` tells of those: it asks
the controller at Slurm's own pace, and ends when the job has. Its exit status is not relied on.
"""

import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from iwsltmt.cluster.step import file_name
from iwsltmt.core.errors import UserError

POLL_SECONDS = 0.1
#: How long a shared folder may take to show what another node wrote.
_LATENCY_SECONDS = 5
_TERMINATED = 128 + 15


class JobError(UserError):
    """A job did not end well. The message names its log."""


class Request(NamedTuple):
    """What a step asks of the cluster. `folder`, among the logs, names all the step's jobs."""

    step: str
    folder: str
    cores: int
    memory: str
    shards: int


def require_slurm(logs: Path) -> None:
    """Refuse to go on without Slurm's commands, or with logs where it cannot write them."""
    if "\\" in str(logs.resolve()):  # It would turn off the patterns that number the logs.
        raise UserError(f"Slurm takes no backslash in a log's path; move {logs.resolve()}")
    if missing := [name for name in ("sbatch", "scancel") if shutil.which(name) is None]:
        raise UserError(f"Slurm's {missing[0]} is not on the PATH; start this on a submit host")


def cancel_jobs(folder: Path) -> None:
    """Cancel what is left of the jobs of a request's folder, by their name."""
    _scancel(f"--user={os.getuid()}", f"--name={folder.name}")


def _scancel(*arguments: str) -> None:
    subprocess.run(["scancel", "--quiet", *arguments], start_new_session=True, check=False)


class Submission:
    """A shell command as a job, or as an array of `tasks`, whose statuses go to `scratch`.

    Leaving the context cancels the tasks that have not ended.
    """

    def __init__(
        self, request: Request, command: str, scratch: Path, tasks: int | None = None
    ) -> None:
        self._request, self._scratch, self._tasks = request, scratch, tasks
        self._ended: float | None = None
        task = "0" if tasks is None else "$SLURM_ARRAY_TASK_ID"
        status = f"{shlex.quote(str(scratch))}/{task}.status"
        # Slurm signals all of a job's processes. The shell stays, to tell how the command ended.
        script = f"trap : TERM\n{command}\necho $? > {status}.new\nmv {status}.new {status}\n"
        (scratch / "script").write_text(f"#!/bin/sh\n{script}", encoding="utf-8")

    def __enter__(self) -> Self:
        # In a session of its own, Ctrl-C cannot stop it between submitting a job and naming it.
        self._sbatch = subprocess.Popen(
            ["sbatch", *self._options(), self._scratch / "script"],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, start_new_session=True,
        )  # fmt: skip
        assert self._sbatch.stdout is not None
        try:
            answer = self._sbatch.stdout.readline()
        except BaseException:
            self.id = self._sbatch.stdout.readline().partition(";")[0].strip()
            self.__exit__()
            raise
        self.id = answer.partition(";")[0].strip()  # The cluster's name may follow.
        if not self.id:
            self.__exit__()
            raise JobError(f"sbatch refused the job for {self._request.step}; it says why above")
        return self

    def __exit__(self, *_: object) -> None:
        with self._sbatch:
            self._sbatch.kill()
        if self.id and None in map(self._status, range(self._tasks or 1)):
            _scancel(self.id)

    def log(self, task: int = 0) -> Path:
        return self._log(self.id if self._tasks is None else f"{self.id}_{task}")

    def unfinished(self, tasks: Sequence[int] = (0,)) -> list[int]:
        """Return those of some tasks that are still to end. Raise the error of one that failed."""
        if self._ended is None and self._sbatch.poll() is not None:
            self._ended = time.monotonic()
        is_over = self._ended is not None and time.monotonic() > self._ended + _LATENCY_SECONDS
        present = {path.name for path in self._scratch.iterdir()}  # This renews NFS's cache.
        waiting = [task for task in tasks if f"{task}.status" not in present]
        for task in tasks:
            if is_over if task in waiting else self._status(task):
                raise self._failure(task)
        return waiting

    def _options(self) -> list[str]:
        request, is_array = self._request, self._tasks is not None
        # Slurm fills in its patterns in the working directory too, so the path must be absolute.
        log = str(self._log("\0")).replace("%", "%%")
        log = log.replace("\0", "%A_%a" if is_array else "%j")
        return [
            "--parsable", "--wait", "--no-requeue", "--export=ALL", "--nodes=1", "--ntasks=1",
            f"--job-name={Path(request.folder).name}", f"--output={log}", f"--error={log}",
            f"--cpus-per-task={request.cores}", f"--mem={request.memory}",
            *([] if self._tasks is None else [f"--array=0-{self._tasks - 1}"]),
        ]  # fmt: skip

    def _log(self, job: str) -> Path:
        return Path(self._request.folder).with_name(f"{file_name(self._request.step)}.{job}.log")

    def _status(self, task: int) -> int | None:
        path = self._scratch / f"{task}.status"
        return int(path.read_text()) if path.exists() else None

    def _failure(self, task: int) -> JobError:
        status, log = self._status(task), self.log(task)
        job = f"job {log.suffixes[-2][1:]} for {self._request.step}"
        if status is None and not log.exists():
            return JobError(
                f"{job} left no log at {log}; it was cancelled in the queue, "
                "or its node cannot see that folder"
            )
        stopped = "was cancelled, pre-empted or past a limit"
        cause = stopped if status in (None, _TERMINATED) else f"failed with status {status}"
        return JobError(f"{job} {cause}; its log is {log}")
