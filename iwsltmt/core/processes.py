"""Running work that holds the interpreter's lock in other processes, with results in order."""

import contextlib
import itertools
import multiprocessing
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from multiprocessing.connection import Connection
from typing import TypeVar

from iwsltmt.core.threads import thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")


def process_map(
    function: Callable[[Item], Result], items: Sequence[Item], processes: int | None
) -> Iterator[Result]:
    """Yield `function(item)` for each item in order. One worker is this process itself."""
    if min(thread_count(processes), len(items)) <= 1:
        return map(function, items)
    return forked_map(function, items, processes)


def forked_map(
    function: Callable[[Item], Result], items: Sequence[Item], processes: int | None
) -> Iterator[Result]:
    """Yield `function(item)` for each item in order, computed in forked processes."""
    count = min(thread_count(processes), len(items))
    return take_turns(lambda number: map(function, items[number::count]), count)


def take_turns(produce: Callable[[int], Iterable[Result]], count: int) -> Iterator[Result]:
    """Run `produce(number)` in `count` forked processes. Yield from each in turn, until one ends.

    They inherit the function and its data, so only results are pickled. Unlike a pool's workers,
    they are killed on an error or Ctrl-C, and end at their next result if this process is killed.
    """
    context = multiprocessing.get_context("fork")
    readers, workers = [], []
    with contextlib.ExitStack() as cleanup:
        for number in range(count):
            reader, writer = context.Pipe(duplex=False)
            readers.append(cleanup.enter_context(reader))
            arguments = produce, number, writer, readers
            workers.append(context.Process(target=_work, args=arguments, daemon=True))
            with writer:
                workers[-1].start()
            cleanup.callback(workers[-1].join)
            cleanup.callback(workers[-1].kill)
        for reader, worker in itertools.cycle(zip(readers, workers, strict=True)):
            try:
                result = reader.recv()
            except EOFError:
                worker.join()
                raise _died(worker.exitcode) from None
            if isinstance(result, StopIteration):
                return
            if isinstance(result, Exception):
                raise result
            yield result


def _work(
    produce: Callable[[int], Iterable[object]],
    number: int,
    writer: Connection,
    readers: list[Connection],
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for reader in readers:
        reader.close()
    try:
        for result in produce(number):
            writer.send(result)
        writer.send(StopIteration())
    except Exception as error:
        writer.send(error)


def _died(status: int | None) -> ChildProcessError:
    if status == -signal.SIGKILL:
        return ChildProcessError("a worker was killed, perhaps for want of memory")
    return ChildProcessError(f"a worker ended early, with status {status}")
