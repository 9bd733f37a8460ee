"""Watching how a system's best translations come about, without decoding them again."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

from iwsltmt.formats.text import Block

#: Takes a decoder, its input, and its results, which it yields as they are.
Observer = Callable[[Any, Block, Iterator[Any]], Iterator[Any]]

_observer: ContextVar[Observer | None] = ContextVar("observer", default=None)


@contextlib.contextmanager
def observing(observer: Observer) -> Iterator[None]:
    """Pass the results of this thread's calls of `Decoder.best_of` through an observer."""
    token = _observer.set(observer)
    try:
        yield
    finally:
        _observer.reset(token)


def observed(decoder: object, block: Block, results: Iterator[Any]) -> Iterator[Any]:
    """Return a decoder's results, by way of the observer if there is one."""
    observer = _observer.get()
    return results if observer is None else observer(decoder, block, results)
