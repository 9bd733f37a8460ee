"""The cache that keeps compiled kernels between runs.

Numba's own notices neither an edited callee in another file nor a change of bounds checking, and
two processes that fill it at once can mix up its entries. Ours keeps one file per kernel and
signature, named by a digest of everything that the machine code depends on.
"""

import contextlib
import functools
import hashlib
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core import caching, compiler, runtime, serialize

from iwsltmt.core.cache_folders import cache_folders, writable_folder
from iwsltmt.core.files import atomic_output
from iwsltmt.core.fingerprint import fingerprint

_FORMAT = 1  # Raise it when the files' layout changes, or the way in which `jit` compiles.


class KernelCache(caching.NullCache):
    """Stores one kernel's machine code. A cache that cannot be used only costs time."""

    def __init__(self, dispatcher: Any) -> None:
        self._function: Callable[..., Any] = dispatcher.py_func
        self._options = sorted(dispatcher.targetoptions.items())

    def _name(self, signature: Any, codegen: Any) -> Path:
        key = (
            fingerprint(self._function, signature),
            self._options,
            codegen.magic_tuple(),
            (_FORMAT, sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK),
        )
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
        return Path(self._function.__module__, f"{self._function.__qualname__}-{digest}")

    def load_overload(self, signature: Any, context: Any) -> Any:
        name = self._name(signature, context.codegen())
        for folder in cache_folders():
            try:
                symbols, stored = pickle.loads((folder / name).read_bytes())
            except (OSError, EOFError, pickle.UnpicklingError):
                continue
            return _rebuild(context, symbols, *stored)
        writable_folder()  # Any notice comes before the wait.
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        folder = writable_folder()
        if folder is None or result.library.has_dynamic_globals:  # Addresses of this process.
            return
        module = result.library._get_module_for_linking()
        values = *module.functions, *module.global_variables
        symbols = {value.name for value in values if not value.is_declaration}
        stored = result._replace(type_annotation=None)._reduce()
        path = folder / self._name(signature, result.codegen)
        with contextlib.suppress(OSError), atomic_output(path, at_once=True) as file:
            file.write(serialize.dumps((symbols, stored)))


def _rebuild(context: Any, symbols: set[str], library: Any, *details: Any) -> Any:
    """Load machine code. Its bitcode, slow to read, waits until a new kernel is to call it."""
    name, kind, (machine_code, bitcode) = library
    runtime.rtsys.initialize(context)
    context.codegen()._engine._defined_symbols |= symbols
    bare = name, kind, (machine_code, llvm.parse_assembly("").as_bitcode())
    result = compiler.CompileResult._rebuild(context, bare, *details)
    result.library._get_module_for_linking = functools.cache(lambda: llvm.parse_bitcode(bitcode))
    return result
