"""Spreading work over a job array, with the results that one process would give, in its order.

As with `multiprocessing`, work and results are pickled. They lie in a folder that only the user can
write, for as long as the array runs. A model is not sent: it pickles as the way to load it again.
"""

import os
import pickle
import resource
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from iwsltmt.cluster.jobs import current_request
from iwsltmt.cluster.slurm import POLL_SECONDS, JobError, Submission
from iwsltmt.cluster.step import record
from iwsltmt.core.errors import UserError
from iwsltmt.formats.text import Block

Item = TypeVar("Item")
Result = TypeVar("Result")

#: After so long, the job that waits for an array does the shards that have not started. Or jobs
#: that hold all of a cluster's cores would wait for ever.
PATIENCE_SECONDS = 20


def python_running(statement: str) -> list[str]:
    """Return a command that runs Python with this very copy of iwsltmt."""
    root = str(Path(__file__).parents[2])
    return [sys.executable, "-P", "-c", f"import sys; sys.path.append({root!r}); {statement}"]


def shard_count() -> int:
    """Return into how many shards work is cut. Outside a job, that is one."""
    return request.shards if (request := current_request()) else 1


def cut_blocks(blocks: Iterable[Block]) -> Iterable[Block]:
    """Return text as a block for each shard, about equal in size. One shard takes it as it is."""
    if (count := shard_count()) == 1 or not (blocks := list(blocks)):
        return blocks
    data, parts, begin, line = b"".join(b.data for b in blocks), [], 0, blocks[0].first_line
    for number in range(1, count + 1):
        end = data.index(b"\n", max(len(data) * number // count - 1, 0)) + 1
        if end > begin:
            parts.append(Block(data[begin:end], blocks[0].name, line))
            begin, line = end, line + parts[-1].data.count(b"\n")
    return parts


def map_shards(
    work: Callable[[Iterable[Item]], Iterable[Result]], items: Iterable[Item]
) -> Iterator[Result]:
    """Yield what `work(items)` does. In a job, `work` is given runs of items in a job array.

    So its results for an item must not depend on the items before.
    """
    if (count := shard_count()) > 1:
        items = list(items)
        if (count := min(count, len(items))) > 1:
            cuts = [len(items) * number // count for number in range(count + 1)]
            yield from _map_array(work, [items[cuts[n] : cuts[n + 1]] for n in range(count)])
            return
    yield from work(items)


def _map_array(work: Callable[[Any], Iterable[Result]], shards: Sequence[Any]) -> Iterator[Result]:
    request = current_request()
    assert request is not None
    folder = Path(tempfile.mkdtemp(dir=request.folder))
    try:
        for number, shard in enumerate(shards):
            (folder / f"{number}.work").write_bytes(pickle.dumps((work, shard)))
        task = python_running(f"import {__name__} as shards; shards.run_task(sys.argv[1])")
        with Submission(request, shlex.join([*task, str(folder)]), folder, len(shards)) as array:
            _wait(array, folder, work, shards)
        for number in range(len(shards)):
            yield from _read_results(folder / f"{number}.results")
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _wait(array: Submission, folder: Path, work: Callable, shards: Sequence[Any]) -> None:
    waiting, deadline = list(range(len(shards))), time.monotonic() + PATIENCE_SECONDS
    try:
        while waiting := array.unfinished(waiting):
            late = reversed(waiting) if time.monotonic() > deadline else ()
            if (number := next((n for n in late if _claim(folder, n)), None)) is None:
                time.sleep(POLL_SECONDS)
            else:
                _write_results(folder / f"{number}.results", work(shards[number]))
                waiting.remove(number)
    except JobError as failure:
        for path in sorted(folder.glob("*.error")):
            raise JobError(f"{path.read_text(encoding='utf-8')}\n{failure}") from None
        raise
    for path in folder.glob("*.usage"):
        cpu, max_rss = path.read_text().split()
        record(time.time(), 0, float(cpu), int(max_rss))


def run_task(folder_name: str) -> None:
    """Do the shard of this task of an array, unless the job that waits for it has."""
    folder, number = Path(folder_name), int(os.environ["SLURM_ARRAY_TASK_ID"])
    if not _claim(folder, number):
        return
    try:
        work, shard = pickle.loads((folder / f"{number}.work").read_bytes())
        _write_results(folder / f"{number}.results", work(shard))
    except (UserError, OSError) as error:
        (folder / f"{number}.error").write_text(str(error), encoding="utf-8")
        sys.exit(f"error: {error}")
    usage = resource.getrusage(resource.RUSAGE_SELF)
    (folder / f"{number}.usage").write_text(f"{usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}")


def _claim(folder: Path, number: int) -> bool:
    """Tell whether this process is the first to take a shard. `mkdir` is atomic on NFS too."""
    try:
        (folder / f"{number}.taken").mkdir()
    except (FileExistsError, FileNotFoundError):
        return False
    return True


def _write_results(path: Path, results: Iterable[object]) -> None:
    with path.open("wb") as file:
        for result in results:
            pickle.dump(result, file)


def _read_results(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        while file.peek(1):
            yield pickle.load(file)
