"""The two decorators that compile functions, with the project's Numba settings."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

from iwsltmt.core.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, may allocate, and is cached."""
    dispatcher = _compile(function, _nrt=True, forceinline=False)
    dispatcher._cache = KernelCache(dispatcher)
    return dispatcher


def inline(function: Function) -> Function:
    """Compile a function that only kernels call, and that melts into them.

    It keeps no reference counts, which is what makes small functions free. So it can slice arrays,
    but neither allocate nor return one. Calling it from Python crashes.
    """
    return _compile(function, _nrt=False, forceinline=True, no_cpython_wrapper=True)


def _compile(function: Function, **options: bool) -> Any:
    settings = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    dispatcher = numba.njit(**settings)(function)
    resolve = dispatcher.get_call_template
    # Numba would compile a function again for each constant that a kernel passes to it.
    dispatcher.get_call_template = lambda arguments, keywords: resolve(
        tuple(map(numba.types.unliteral, arguments)), keywords
    )
    return dispatcher
