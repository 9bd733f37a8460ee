"""`iwsltmt recipe`."""

import os
import re

import click
from click.shell_completion import CompletionItem

from iwsltmt.system.variables import VARIABLES, recipe_names

_NAMES = f"Recipes: {', '.join(recipe_names())}."
_ROWS = (f"  {f'{name}={v.usage}':22}{v.summary}" for name, v in VARIABLES.items())


def _recipes(_: click.Context, __: click.Parameter, incomplete: str) -> list[CompletionItem]:
    found = [CompletionItem(name) for name in recipe_names() if name.startswith(incomplete)]
    return found or [CompletionItem(incomplete, type="dir")]


@click.command(
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
    epilog="\n".join(
        [_NAMES, "", "\b", "Variables, of which the first four are required:", *_ROWS]
    ),
)
@click.argument("name", shell_complete=_recipes)
@click.argument("arguments", nargs=-1, type=click.Path(readable=False))
def command(name: str, arguments: tuple[str, ...]) -> None:
    """Train, tune and test a system from raw text, with Make.

    NAME is one of the recipes below, or a folder with one of your own. ARGUMENTS are variables, and
    Make's options and targets. The run leaves WORK/test.out, WORK/report.html and WORK/system. If
    it is stopped, the same command finishes it.

    \b
    Example:
      iwsltmt recipe baseline DATA=corpus SRC=it TGT=en WORK=work -j 2
    """
    if {"-h", "--help", "help"} & set(arguments):
        click.echo(click.get_current_context().get_help())
        return
    from iwsltmt.system.recipe import recipe_command

    assignments = [argument for argument in arguments if re.match(r"\w+=", argument)]
    variables = dict(assignment.split("=", 1) for assignment in assignments)
    others = [argument for argument in arguments if argument not in assignments]
    with recipe_command(name, variables, others) as make:
        os.execvp(make[0], make)  # Make then gets the signals, and its status is ours.
