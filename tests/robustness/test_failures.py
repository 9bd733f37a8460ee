"""Each tool that writes meets a full disk, a kill, a closed pipe and too little memory."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from iwsltmt.cli.main import COMMANDS
from tests.robustness.child import run_limited
from tests.robustness.tools import JOBS

pytestmark = pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="needs Linux")

WRITING = [name for name, command in JOBS.items() if "OUT" in command]
PRINTING = [name for name in JOBS if name not in WRITING]


class Job:
    """A job that is run again, over a copy of its earlier output."""

    def __init__(self, workshop, name):
        workshop.run(name)
        self.folder, self.output = workshop.folder, workshop.folder / f"{name}.again"
        self.printed = (self.folder / f"{name}.stdout").read_bytes()
        self._command = JOBS[name].replace("OUT", self.output.name)
        shutil.rmtree(self.output, ignore_errors=True)
        if name in WRITING:
            shutil.copytree(self.folder / name, self.output)
        self.earlier = self.files()

    def files(self, hidden=True):
        paths = [path for path in self.output.rglob("*") if path.is_file()]
        paths = [path for path in paths if hidden or "/." not in str(path.relative_to(self.folder))]
        return {path: (path.stat().st_ino, path.read_bytes()) for path in paths}

    def sizes(self):
        """Return room for nothing, and for all but the last byte of the largest file."""
        return 0, max(len(data) for _, data in self.earlier.values()) - 1

    def run(self, stdout=os.devnull, **limits):
        with open(stdout, "wb") as file:  # noqa: PTH123
            return run_limited(self._command, self.folder, file, **limits)


def test_every_command_has_a_job():
    """Make and the shell write for `recipe` and `job`, and the other two write no data."""
    assert set(COMMANDS) - {command.split()[0] for command in JOBS.values()} <= {
        *("recipe", "job", "completion", "warm-up")
    }


@pytest.mark.parametrize("name", WRITING)
def test_a_full_disk_is_named_and_leaves_the_earlier_output(workshop, name):
    job = Job(workshop, name)
    for size in job.sizes():
        ending = job.run(file_size=size)
        assert ending.names(": File too large"), ending
        assert job.files() == job.earlier


@pytest.mark.parametrize("name", WRITING)
def test_a_kill_leaves_the_earlier_output_and_the_next_run_clears_up(workshop, name):
    job = Job(workshop, name)
    assert job.run(file_size=job.sizes()[1], fatal=True).status == -signal.SIGXFSZ
    assert job.files(hidden=False) == job.earlier
    assert job.run().status == 0
    assert job.files().keys() == job.earlier.keys()


@pytest.mark.parametrize("name", PRINTING)
def test_standard_output_that_is_full_or_closed_is_named(workshop, name, tmp_path):
    job, (reader, writer) = Job(workshop, name), os.pipe()
    os.close(reader)
    assert (ending := job.run(writer)).names("pipe was closed"), ending
    assert ending.status == 128 + signal.SIGPIPE
    assert (ending := job.run("/dev/full")).names("No space left"), ending
    ending = job.run(tmp_path / "printed", file_size=len(job.printed) - 1)
    assert ending.names("File too large"), ending


@pytest.mark.parametrize("name", JOBS)
def test_with_no_more_memory_a_tool_says_so_or_is_right(workshop, name, tmp_path):
    job = Job(workshop, name)
    ending = job.run(tmp_path / "printed", memory=0)
    if ending.status:
        assert ending.names("memory"), ending
        assert job.files() == job.earlier
    else:
        assert job.files().keys() == job.earlier.keys()
        assert name in WRITING or (tmp_path / "printed").read_bytes() == job.printed


@pytest.mark.parametrize("megabytes", [40, 180])
def test_too_little_memory_to_start_is_named(launcher, workshop, megabytes):
    workshop.run("compile")
    script = f'ulimit -v {megabytes << 10}; exec "$0" {JOBS["decode-stdout"]}'
    command = ["sh", "-c", script, launcher]
    result = subprocess.run(command, cwd=workshop.folder, capture_output=True, text=True)
    assert result.returncode == 1
    assert "memory" in result.stderr and "Traceback" not in result.stderr, result.stderr
