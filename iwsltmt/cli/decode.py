"""`decode`, whose flags follow Moses's rules rather than click's: any number of values each."""

from typing import Any

import click
from click.shell_completion import CompletionItem

from iwsltmt.search.settings import FIELDS, parse_settings, split_flags


class _MosesCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        flags = {} if ctx.resilient_parsing else split_flags(args)
        super().parse_args(ctx, ["--help"] if {"h", "help"} & flags.keys() else [])
        ctx.params["flags"] = flags
        return []

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        if not incomplete.startswith("-"):
            return [CompletionItem(incomplete, type="file")]
        dashes = "--" if incomplete.startswith("--") else "-"
        flags = [dashes + name for name, field in FIELDS.items() if field.metadata["summary"]]
        return [CompletionItem(flag) for flag in flags if flag.startswith(incomplete)]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = []
        for name, field in FIELDS.items():
            details = field.metadata
            spellings = ", ".join(f"-{spelling}" for spelling in (*details["aliases"], name))
            if details["summary"]:
                rows.append((f"{spellings} {details['usage']}", details["summary"]))
        with formatter.section("Options, with one dash or two"):
            formatter.write_dl([*rows, ("-h, -help", "Show this message and exit.")], col_max=36)


@click.command(cls=_MosesCommand)
def command(flags: dict[str, Any]) -> None:
    """Translate tokenized text with the model of a moses.ini.

    Flags are spelt as in Moses, and replace the ini's sections of the same name.

    \b
    Example:
      decode -f model/moses.ini -i test.tok.fr -n-best-list test.nbest 100 distinct > test.tok.en
    """
    config = parse_settings(flags, "-{}").config
    if config is None:
        raise click.UsageError("name the model with -f moses.ini", click.get_current_context())
    from iwsltmt.search.output import decode_file

    decode_file(config, **flags)
