"""Each command and call that a page shows is parsed by the real thing, though not run."""

import ast
import inspect
import itertools
import re
import shlex

import click
import pytest

import iwsltmt
from iwsltmt.cli.main import TOOLS, group
from iwsltmt.core.errors import UserError
from iwsltmt.search.settings import parse_settings, split_flags
from iwsltmt.system.recipe import RECIPES
from iwsltmt.system.variables import VARIABLES

#: Stands for a value, as in `--lm FILE`, `$lang` or `...`.
PLACEHOLDER = re.compile(r"[A-Z][A-Z.,]*|\$.*|\.\.\.")
#: The first line of a file in a format of ours.
HEADER = re.compile(r"iwsltmt [a-z-]+ \d")


@pytest.fixture(autouse=True)
def any_file_exists(monkeypatch):
    monkeypatch.setattr(click.Path, "convert", lambda self, value, *_: value)


def shell_lines(token):
    text = token.content.replace("\\\n", " ")
    if token.type == "code_inline" or token.type == "code_block" or token.info == "sh":
        return [line.removeprefix("$ ") for line in text.splitlines()]
    return re.findall(r"(?m)^\$ (.*)", text) if token.info == "console" else []


def our_commands(line):
    """Yield the arguments of `iwsltmt` for each of our commands in a line of shell."""
    if not re.search(rf"\b(iwsltmt|{'|'.join(TOOLS)}) ", line) or HEADER.fullmatch(line):
        return
    lexer = shlex.shlex(re.sub(r" [<>]+ ?[^ ]+", "", line), posix=True, punctuation_chars="|&;")
    lexer.whitespace_split = True
    for is_operator, run in itertools.groupby(lexer, lambda word: word in ("|", "&&", ";", "do")):
        name, *arguments = [word for word in run if not re.match(r"IWSLTMT_\w+=", word)] or [""]
        if not is_operator and name in (*TOOLS, "iwsltmt"):
            yield [name, *arguments] if name in TOOLS else arguments


def parse(arguments, is_whole):
    """Raise the error that a command would. A mention in a sentence may lack what is required."""
    command, context = group, None
    while True:
        try:
            context = command.make_context("", list(arguments), context, help_option_names=[])
        except (click.MissingParameter, click.BadOptionUsage, click.exceptions.NoArgsIsHelpError):
            if is_whole:
                raise
            return
        except click.BadParameter as error:
            if not any(PLACEHOLDER.fullmatch(word) and word in error.message for word in arguments):
                raise
            return
        if not isinstance(command, click.Group) or not arguments or arguments[0].startswith("-"):
            break
        _, command, arguments = command.resolve_command(context, arguments)
    if "flags" in context.params:
        parse_decoder_flags(arguments, is_whole)
    elif command is group.get_command(context, "recipe"):
        parse_recipe(*arguments)


def parse_decoder_flags(arguments, is_whole):
    for flag, values in split_flags(arguments).items():
        try:
            parse_settings({flag: values}, "-{}")
        except UserError as error:
            is_sketch = any(map(PLACEHOLDER.fullmatch, values)) or not (values or is_whole)
            if "is not supported" in str(error) or not is_sketch:
                raise


def parse_recipe(name, *arguments):
    assert PLACEHOLDER.fullmatch(name) or (RECIPES / name).is_dir(), f"no recipe {name}"
    for variable, value in (word.split("=", 1) for word in arguments if re.match(r"\w+=", word)):
        assert variable in VARIABLES, f"no variable {variable}"
        assert PLACEHOLDER.fullmatch(value) or re.fullmatch(VARIABLES[variable].pattern, value)


def fault(arguments, is_whole):
    given = [word for word in arguments if word not in ("...", "--help")]
    try:
        if given and not PLACEHOLDER.fullmatch(given[0]):
            parse(given, is_whole and given == arguments)
    except (click.UsageError, UserError, AssertionError) as error:
        return f"{shlex.join(arguments)}: {error}"
    return None


def test_every_documented_command_parses(pages):
    found = [
        (path.name, fault(arguments, token.type != "code_inline" or path.name == "from-moses.md"))
        for path, tokens in pages.items()
        for token in tokens
        for line in shell_lines(token)
        for arguments in our_commands(line)
    ]
    problems = [f"{page}: {problem}" for page, problem in found if problem]
    assert not problems, "\n".join(problems)
    assert len(found) > 300


@pytest.mark.parametrize(
    "line",
    [
        "align --sauce a",
        "align --model ibm9",
        "iwsltmt tokenize",
        "iwsltmt clean --source a",
        "cat a | rerank apply --nbest a --source b --model c --top 3 > d",
        "decode -f moses.ini -mbr",
        "decode -f moses.ini -xml-input all",
        "iwsltmt recipe baseline LANG=it",
        "iwsltmt recipe baseline DECODER=neural",
    ],
)
def test_a_wrong_command_is_caught(line):
    assert [bool(fault(arguments, True)) for arguments in our_commands(line)] == [True]


def test_every_documented_call_fits_its_signature(pages):
    calls = 0
    for token in (t for tokens in pages.values() for t in tokens if t.info == "python"):
        names = {"iwsltmt": iwsltmt}
        for node in ast.walk(ast.parse(token.content)):
            if isinstance(node, ast.ImportFrom):
                exec(ast.unparse(node), names)
            elif isinstance(node, ast.Call):
                callee = ast.unparse(node.func)
                if re.fullmatch(r"[\w.]+", callee) and callee.split(".")[0] in names:
                    keywords = {keyword.arg: None for keyword in node.keywords}
                    inspect.signature(eval(callee, names)).bind(*node.args, **keywords)
                    calls += 1
    assert calls > 30
