"""Keeping NumPy's BLAS to one thread: it rounds according to how it shares out a product."""

from collections.abc import Callable
from typing import TypeVar, cast

from threadpoolctl import threadpool_limits

Function = TypeVar("Function", bound=Callable[..., object])


def one_blas_thread(function: Function) -> Function:
    """Decorate a function that multiplies or factors matrices of floats.

    If it runs on threads, decorate the function that starts them too. Some libraries keep a limit
    for each thread, and others one for the process, which the first thread to finish would lift.
    """
    return cast(Function, threadpool_limits.wrap(limits=1, user_api="blas")(function))
