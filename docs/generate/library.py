"""The exported names, with their signatures and docstrings, as blocks of Markdown."""

import ast
import dataclasses
import inspect
import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

import iwsltmt
from docs.generate.markdown import fenced, prose, table

#: A method whose signature has one of these types is meant for the package's own use.
_INTERNAL = re.compile(
    r"\b(Analyser|Array|Block|Corpus|FeatureColumns|Inputs|Lattices|Model|NBest|Offers"
    r"|Parameters|Translations)\b"
)
_WIDTH = 100


def reference() -> Iterator[str]:
    """Yield an entry for each exported name, and then the records that they return."""
    records: dict[str, type] = {}
    yield "## By name"
    for name in sorted(iwsltmt.__all__, key=str.lower):
        thing = getattr(iwsltmt, name)
        yield f"### {name}"
        if inspect.isclass(thing):
            yield from _class(thing)
        else:
            yield from [_code(_signature(name, thing)), *_docstring(thing)]
        for function in _methods(thing).values() if inspect.isclass(thing) else [thing]:
            records |= _records(function)
    yield "## Results"
    yield table(["type", "fields", "meaning"], (_record(records[name]) for name in sorted(records)))


def _class(cls: type) -> Iterator[str]:
    if (call := _constructor(cls)) and not _INTERNAL.search(call):
        yield _code(call)
    yield from _docstring(cls)
    for name, method in _methods(cls).items():
        is_bound = inspect.ismethod(getattr(cls, name))
        owner = cls.__name__ if is_bound else re.sub(r"\B([A-Z])", r"_\1", cls.__name__).lower()
        yield _code(_signature(f"{owner}.{name}".removesuffix(".__call__"), method))
        yield from _docstring(method)


def _constructor(cls: type) -> str | None:
    if _is_record(cls):
        return _wrapped(cls.__name__, [_spell(field) for field in _fields(cls)], "")
    if "__init__" in vars(cls):
        return _signature(cls.__name__, cls.__init__).removesuffix(" -> None")
    return None


def _is_record(thing: Any) -> bool:
    return hasattr(thing, "_fields") or dataclasses.is_dataclass(thing)


def _methods(cls: type) -> dict[str, Callable[..., Any]]:
    """Return the methods that users call: those with a docstring, and those that handle files."""
    functions = {name: getattr(value, "__func__", value) for name, value in vars(cls).items()}
    return {
        name: function
        for name, function in functions.items()
        if inspect.isfunction(function)
        and (not name.startswith("_") or name == "__call__")
        and (function.__doc__ or "PathLike" in _signature(name, function))
        and not _INTERNAL.search(_signature(name, function))
    }


def _definition(thing: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def _signature(name: str, function: Callable[..., Any]) -> str:
    """Return a call's form, with types as the source spells them and defaults as values."""
    definition = _definition(function)
    types = {
        node.arg: ast.unparse(node.annotation)
        for node in ast.walk(definition.args)
        if isinstance(node, ast.arg) and node.annotation
    }
    parameters = [
        parameter.replace(annotation=types[parameter.name])
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name in types
    ]
    spelt = [_spell(parameter) for parameter in parameters]
    kinds = [parameter.kind for parameter in parameters]
    if inspect.Parameter.KEYWORD_ONLY in kinds:
        spelt.insert(kinds.index(inspect.Parameter.KEYWORD_ONLY), "*")
    return _wrapped(name, spelt, " -> " + ast.unparse(definition.returns).strip("'"))


def _fields(cls: type) -> list[inspect.Parameter]:
    """Return the fields of a dataclass or named tuple, with types as the source spells them."""
    parameters = inspect.signature(cls).parameters
    return [
        parameters[node.target.id].replace(annotation=ast.unparse(node.annotation))
        for node in _definition(cls).body
        if isinstance(node, ast.AnnAssign) and node.target.id in parameters
    ]


def _spell(parameter: inspect.Parameter) -> str:
    stars = "**" if parameter.kind is parameter.VAR_KEYWORD else ""
    spelt, default = f"{stars}{parameter.name}: {parameter.annotation}", parameter.default
    if default is parameter.empty:
        return spelt
    value = f"{type(default).__name__}()" if dataclasses.is_dataclass(default) else repr(default)
    return f"{spelt} = {value}".replace("'", '"')


def _wrapped(name: str, parameters: list[str], result: str) -> str:
    """Return a signature on one line, or else filled into lines that split no parameter."""
    if len(line := f"{name}({', '.join(parameters)}){result}") <= _WIDTH:
        return line
    unbroken = " ".join(f"{parameter},".replace(" ", "\0") for parameter in parameters)
    lines = textwrap.wrap(unbroken, _WIDTH - 4, break_on_hyphens=False, break_long_words=False)
    body = textwrap.indent("\n".join(lines), "    ").replace("\0", " ")
    return f"{name}(\n{body}\n){result}"


def _code(signature: str) -> str:
    return fenced("text", signature)


def _docstring(thing: Any) -> Iterator[str]:
    for paragraph in filter(None, inspect.cleandoc(thing.__doc__ or "").split("\n\n")):
        yield fenced("pycon", paragraph) if paragraph.startswith(">>>") else prose(paragraph)


def _records(function: Callable[..., Any]) -> dict[str, type]:
    """Return the named tuples and dataclasses in a function's result, unless they are exported."""
    names = set(re.findall(r"\w+", ast.unparse(_definition(function).returns)))
    known = vars(sys.modules[function.__module__])
    return {
        name: known[name] for name in names - set(iwsltmt.__all__) if _is_record(known.get(name))
    }


def _record(cls: type) -> tuple[str, str, str]:
    properties = [name for name, value in vars(cls).items() if isinstance(value, property)]
    names = [*inspect.signature(cls).parameters, *properties]
    meaning = ast.get_docstring(_definition(cls)) or ""
    return f"`{cls.__name__}`", ", ".join(f"`{name}`" for name in names), prose(meaning)
