"""What `--help` says of each command, as blocks of Markdown."""

import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

import click

import iwsltmt
from docs.generate.markdown import fenced, prose, table
from iwsltmt.cli.main import COMMANDS, TOOLS, group

HELPERS = [name for name in COMMANDS if name not in TOOLS]

#: The calls that a command's source does not name.
_CALLS = {
    "iwsltmt recipe": ["run_recipe"],
    **{
        f"iwsltmt lattice {name}": ["convert_lattices"]
        for name in ("best", "confusion", "convert", "posteriors")
    },
}
_NOTES = re.compile(r"\s*\[(default: [^][]*|[^][]*(?:required|x[<>])[^][]*)\](?=\.?$)")


class _OptionRows(click.HelpFormatter):
    """Keeps the rows that a help page would print, whichever way a command lists its options."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[str, str]] = []

    def write_dl(self, rows: Iterable[tuple[str, str]], *_: Any, **__: Any) -> None:
        self.rows += [row for row in rows if row[0].startswith("-") and "-help" not in row[0]]


def context_of(name: str) -> click.Context:
    """Return a command's context, under the name by which a user runs it."""
    command = group.get_command(click.Context(group), name)
    typed = name if name in TOOLS else f"iwsltmt {name}"
    return click.Context(command, info_name=typed, show_default=True)


def subcommands(context: click.Context) -> list[click.Context]:
    commands = getattr(context.command, "commands", {})
    return [click.Context(command, context, name) for name, command in commands.items()]


def calls(context: click.Context) -> list[str]:
    """Return the exported names that a command imports."""
    imports = " ".join(re.findall("import (.*)", inspect.getsource(context.command.callback)))
    named = [name for name in re.findall(r"\w+", imports) if name in iwsltmt.__all__]
    return _CALLS.get(context.command_path, named)


def tool_page(name: str) -> list[str]:
    return ["## Usage", *_describe(context_of(name), "##")]


def helpers_page() -> Iterator[str]:
    for name in HELPERS:
        yield f"## {name}"
        yield from _describe(context_of(name), "###")


def table_of_calls() -> str:
    """Return the part of the Python page that leads from commands to calls."""
    rows = [
        (f"`{context.command_path}`", _links(calls(context), ""))
        for top in map(context_of, [*TOOLS, *HELPERS])
        for context in (top, *subcommands(top))
        if calls(context)
    ]
    return f"## By command\n\n{table(['command', 'call'], rows)}"


def _describe(context: click.Context, heading: str) -> Iterator[str]:
    """Yield a command's help, and its subcommands' with the options that all share given once."""
    yield from _help(context, [])
    children = subcommands(context)
    options = [_options(child) for child in children] or [[]]
    shared = [row for row in options[0] if all(row in rows for rows in options)]
    if shared:
        yield from ["Each subcommand takes:", _option_table(shared)]
    for child in children:
        yield f"{heading} {child.command_path.removeprefix('iwsltmt ')}"
        yield from _help(child, shared)


def _help(context: click.Context, known: list[tuple[str, str]]) -> Iterator[str]:
    command = context.command
    yield from _paragraphs(command.help)
    if any(isinstance(parameter, click.Argument) for parameter in command.params):
        yield f"Arguments: `{' '.join(command.collect_usage_pieces(context)[1:])}`"
    if rows := [row for row in _options(context) if row not in known]:
        yield _option_table(rows)
    yield from _paragraphs(command.epilog)
    if names := calls(context):
        yield f"In Python: {_links(names, '../python.md')}."


def _paragraphs(text: str | None) -> Iterator[str]:
    """Yield prose as it is. A paragraph that click keeps unwrapped has a title and then code."""
    for paragraph in filter(None, inspect.cleandoc(text or "").split("\n\n")):
        if not paragraph.startswith("\b"):
            yield prose(paragraph)
            continue
        title, _, code = paragraph.removeprefix("\b\n").partition("\n")
        if title.startswith("Example"):
            yield fenced("sh", textwrap.dedent(code))
        else:
            yield from [prose(title), fenced("text", textwrap.dedent(code))]


def _options(context: click.Context) -> list[tuple[str, str]]:
    formatter = _OptionRows()
    context.command.format_options(context, formatter)
    return formatter.rows


def _option_table(rows: list[tuple[str, str]]) -> str:
    return table(["option", "default", "meaning"], (_option_row(*row) for row in rows))


def _option_row(spelling: str, summary: str) -> tuple[str, str, str]:
    """Move click's closing `[default: 3; x>=1; required]` to a column, without the range."""
    notes = found[1] if (found := _NOTES.search(summary)) else ""
    default = re.match(r"default: (?:\((.*)\)|([^;]*))", notes)
    column = "required" if notes.endswith("required") else default and (default[1] or default[2])
    spelling = re.sub("INTEGER( RANGE)?", "N", re.sub("FLOAT( RANGE)?", "X", spelling))
    shown = "`-`" if column == "-" else prose(column or "")
    return f"`{spelling.strip()}`", shown, prose(_NOTES.sub("", summary))


def _links(names: list[str], page: str) -> str:
    return ", ".join(f"[`{name}`]({page}#{name.lower()})" for name in names)
