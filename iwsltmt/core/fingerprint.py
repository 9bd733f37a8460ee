"""Digests of everything that a kernel's machine code depends on, and of nothing else.

Numba compiles a function's bytecode, and freezes the globals that it names. So the digest follows
those names, through the functions that it calls. Editing other code, or a comment, changes nothing.
"""

import enum
import functools
import hashlib
import inspect
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np


def fingerprint(function: Any, signature: Any) -> str:
    """Return a digest of a Python function, all that it reaches, and its arguments' types."""
    digest = hashlib.sha256(_describe(tuple(signature), []).encode())
    for one in reached_from(function):
        digest.update(_describe_function(one)[0].encode())
    return digest.hexdigest()


def reached_from(function: FunctionType) -> list[FunctionType]:
    """Return a function, and the compiled ones that it calls, directly or not."""
    reached = [function]
    for caller in reached:
        callees = _describe_function(caller)[1]
        reached += [callee for callee in dict.fromkeys(callees) if callee not in reached]
    return reached


@functools.cache
def _describe_function(function: FunctionType) -> tuple[str, list[FunctionType]]:
    """Return a function's code and the values that it names as text, and the functions it calls."""
    codes = list(_nested(function.__code__))
    names = [name for code in codes for name in code.co_names]
    parts: list[Any] = [function.__defaults__]
    parts += [cell.cell_contents for cell in function.__closure__ or ()]
    for code in codes:
        constants = [value for value in code.co_consts if not isinstance(value, CodeType)]
        parts += [code.co_code, code.co_names, code.co_varnames, *constants]
    for name in dict.fromkeys(names):
        parts.append(value := function.__globals__.get(name))
        if isinstance(value, ModuleType) and value.__name__.startswith("iwsltmt"):
            parts += [getattr(value, attribute, None) for attribute in names]
    callees: list[FunctionType] = []
    kept = tuple(None if part is function.__doc__ else part for part in parts)
    return _describe(kept, callees), callees


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _describe(value: Any, callees: list[FunctionType]) -> str:
    """Return a value as text that is the same in every run. Add compiled functions to `callees`."""
    if isinstance(value, tuple | numba.types.BaseTuple):
        kind = getattr(value, "instance_class", type(value))
        return _describe_class(kind) + repr([_describe(item, callees) for item in value])
    if isinstance(value, type):
        return _describe_class(value)
    if isinstance(value, np.ndarray):
        return repr((value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()))
    if isinstance(value, ModuleType):
        return value.__name__
    if numba.extending.is_jitted(value):
        callees.append(value.py_func)
        return repr((value.__module__, value.__qualname__, sorted(value.targetoptions.items())))
    if inspect.isfunction(definition := getattr(value, "_defn", value)):  # Such as an intrinsic.
        return definition.__qualname__ + _file_digest(definition.__code__.co_filename)
    return repr(value)


def _describe_class(kind: type) -> str:
    members = list(kind) if issubclass(kind, enum.Enum) else None
    fields = getattr(kind, "_fields", None), getattr(kind, "_field_defaults", None)
    return repr((kind.__module__, kind.__qualname__, fields, members))


@functools.cache
def _file_digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
