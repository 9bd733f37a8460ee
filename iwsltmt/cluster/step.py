"""The shell that Make runs a recipe's commands with. It times them, or hands them to the cluster.

It starts before every command, so it is run as a script and imports next to nothing. running.mk
tells it the target and the cluster's settings through the environment.

A step's times are in logs/NAME.time. The first line is `HEADER`, the run and the target. Each
further line is one process: its start, its wall and CPU seconds, its peak bytes, and its
command, which a shard leaves empty.
"""

import os
import signal
import sys
import time

LOGS = "logs"
MEMORY = "4G"
SHARDS = 4
HEADER = "iwsltmt times 1"

#: A command whose tool is one of these is not worth a job.
_CHORES = ("awk", "cat", "cp", "echo", "ln", "mkdir", "mv", "printf", "rm", "sed", "test", "touch")
_STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def file_name(step: str) -> str:
    """Return a target's name as it is spelt in the names of logs and jobs."""
    return "".join(c if c.isalnum() or c in "._-" else "+" for c in step)


def record(start: float, wall: float, cpu: float, max_rss: int, command: str = "") -> None:
    """Add a process to the times of the step that is running, if any, in place of older runs'."""
    if path := os.environ.get("IWSLTMT_TIMES"):
        header = f"{HEADER}\t{os.environ['IWSLTMT_RUN']}\t{os.environ['IWSLTMT_STEP']}\n"
        with open(path, "a+", encoding="utf-8") as file:  # noqa: PTH123
            file.seek(0)
            if file.readline() != header:
                file.truncate(0)
                file.write(header)
            file.write(f"{start:.2f}\t{wall:.3f}\t{cpu:.3f}\t{max_rss * _RSS_UNIT}\t{command}\n")


def tool_of(words: list[str]) -> str:
    """Return the first of our tools that a command runs, or else its first word."""
    return (_following(words, "iwsltmt") or words)[0]


def _following(words: list[str], word: str) -> list[str]:
    return [words[at + 1] for at in range(len(words) - 1) if words[at] == word]


def _is_recursive(words: list[str]) -> bool:
    programs = {word.rpartition("/")[2] for word in words[:1] + _following(words, "&&")}
    return "recipe" in _following(words, "iwsltmt") or not programs.isdisjoint(("make", "gmake"))


def _job_command(step: str, words: list[str], arguments: list[str]) -> list[str]:
    """Return the command that runs this script again in a job, with the cores that are asked."""
    threads = [int(count) for count in _following(words, "--threads") if count.isdecimal()]
    memory, shards = os.environ["IWSLTMT_MEMORY"] or MEMORY, os.environ["IWSLTMT_SHARDS"] or SHARDS
    return [
        "iwsltmt", "job", f"--name={step}", f"--cores={max(threads, default=1)}",
        f"--memory={memory}", f"--shards={shards}",
        "--", sys.executable, "-I", "-S", __file__, *arguments,
    ]  # fmt: skip


def _pass_on(number: int, child: int) -> None:
    try:  # noqa: SIM105
        os.kill(child, number)
    except ProcessLookupError:  # Slurm signals the child too, and it may be the quicker.
        pass


def _run_timed(command: list[str]) -> int:
    """Run a command, pass on the signals that would stop it, and return its status."""
    start, words = time.time(), command[-1].replace("\\\n", "").split()
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPPING)
    child = os.posix_spawn(command[0], command, os.environ, setsigmask=blocked)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # A terminal sends these two to the child as well.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda number, _: _pass_on(number, child))
    signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
    _, status, usage = os.wait4(child, 0)
    if code := os.waitstatus_to_exitcode(status):
        if code == -signal.SIGKILL:
            print(f"{tool_of(words)} was killed, perhaps for want of memory", file=sys.stderr)
        return code if code > 0 else 128 - code
    cpu = usage.ru_utime + usage.ru_stime
    record(start, time.time() - start, cpu, usage.ru_maxrss, " ".join(words))
    return 0


def main(arguments: list[str]) -> int:
    """Do as `sh` does with `arguments`, of which the last is the command."""
    for number in signal.SIGPIPE, signal.SIGXFSZ:  # Python ignores them, and so would a child.
        signal.signal(number, signal.SIG_DFL)
    shell, words = ["/bin/sh", *arguments], arguments[-1].replace("(", " ").split()
    step, cluster = os.environ.get("IWSLTMT_STEP"), os.environ.pop("IWSLTMT_CLUSTER", "")
    if not step or not words or _is_recursive(words):
        os.environ.pop("IWSLTMT_STEP", None)
        os.execv(shell[0], shell)
    if cluster and tool_of(words) not in _CHORES:
        os.execvp("iwsltmt", _job_command(step, words, arguments))
    os.environ["IWSLTMT_TIMES"] = f"{os.getcwd()}/{LOGS}/{file_name(step)}.time"  # noqa: PTH109
    return _run_timed(shell)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
