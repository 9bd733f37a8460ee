"""The benchmark `interfaces` must have a row for whatever a user can choose."""

import re
import shlex

import click

from benchmarks.interface_rows import ROWS, SCHEMES, UNSIZED
from iwsltmt.cli.main import group
from iwsltmt.text.schemes.registry import NONE, schemes_of

METHODS = ("--method", "--model", "--optimizer", "--smoothing")


def commands(command, name=""):
    if not isinstance(command, click.Group) or command.invoke_without_command:
        yield name.strip(), command
    if isinstance(command, click.Group):
        for other in command.list_commands(None):
            yield from commands(command.get_command(None, other), f"{name} {other}")


def test_every_command_and_method_has_a_row():
    missing, known = [], dict(commands(group))
    for name, command in known.items():
        own = [
            re.split("[ =]", shlex.join(words))
            for words in (shlex.split(row.shell) for row in ROWS.values())
            if name == max((" ".join(words[:n]) for n in (1, 2)), key=lambda x: (x in known, x))
        ]
        missing += [name] * (not own and name not in UNSIZED)
        for option in (one for one in command.params if set(one.opts) & set(METHODS)):
            for choice in getattr(option.type, "choices", ()):
                if choice != option.default and not any(choice in words for words in own):
                    missing.append(f"{name} {option.opts[-1]} {choice}")
    assert missing == []
    assert set(UNSIZED) <= set(known)


def test_every_scheme_has_a_row():
    general = set(schemes_of("fr")) - {NONE}
    assert set(SCHEMES["fr"]) == general
    for lang in "ar", "ja", "tr", "zh":
        assert set(SCHEMES[lang]) == set(schemes_of(lang)) - general - {NONE}
