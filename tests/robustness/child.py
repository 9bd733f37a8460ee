"""Running a command under limits, in a fork of this process, whose kernels are already loaded."""

import io
import os
import resource
import shlex
import signal
import sys
import traceback
from pathlib import Path
from typing import NamedTuple

from iwsltmt.cli import main


class Ending(NamedTuple):
    """The exit status, or minus the fatal signal, and what went to standard error."""

    status: int
    errors: str

    def names(self, cause):
        """Tell whether the command failed, with a last line that has `cause` and no traceback."""
        last = self.errors.rstrip().rpartition("\n")[2]
        return self.status > 0 and cause in last and "Traceback" not in self.errors


def run_limited(command, folder, stdout, *, file_size=None, memory=None, fatal=False, seconds=30):
    """Run `iwsltmt COMMAND` in `folder`, with the open file `stdout` and so many CPU `seconds`.

    No file may grow beyond `file_size`, which acts as a full disk does or, if `fatal`, kills the
    process in the middle of that write. The address space may grow by `memory` bytes.
    """
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            os.chdir(folder)
            _redirect(stdout.fileno(), writer)
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fatal else signal.SIG_IGN)
            _limit(file_size, memory, seconds)
            main.run("iwsltmt", shlex.split(command))
        except SystemExit as request:
            os._exit(request.code or 0)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    os.close(writer)
    with os.fdopen(reader) as errors:
        text = errors.read()
    return Ending(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), text)


def _redirect(stdout, stderr):
    """The streams are unbuffered, as under PYTHONUNBUFFERED, where a write can stop short."""
    os.dup2(stdout, 1)
    os.dup2(stderr, 2)
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(io.FileIO(number, "w", closefd=False), write_through=True)
        for number in (1, 2)
    )


def _limit(file_size, memory, seconds):
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: seconds,
        resource.RLIMIT_FSIZE: file_size,
        resource.RLIMIT_AS: None if memory is None else used + memory,
    }
    signal.alarm(4 * seconds)
    if memory == 0:  # Python waits for ever for a thread that starts and then finds no memory.
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    for kind, limit in limits.items():
        if limit is not None:
            resource.setrlimit(kind, (limit, limit))
