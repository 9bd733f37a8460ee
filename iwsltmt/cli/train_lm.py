"""The `train-lm` command, with lmplz's flags."""

import os
import re
from typing import Any

import click
from click.core import ParameterSource

from iwsltmt.cli.options import INPUT_FILE, OUTPUT_FILE, OUTPUT_FOLDER, SIZE, threads_option
from iwsltmt.lm.choices import SMOOTHINGS

_NUMBER = re.compile(r"-?[\d.]+")
_LISTS = ("--prune", "--discount_fallback")
_SIZED_BY_MEMORY = "drop it, since --memory alone sizes the buffers"
_LACKING = {
    "--block_count": _SIZED_BY_MEMORY,
    "--collapse_values": "drop it, since sentences score the same without it",
    "--intermediate": "write the model with --arpa or --binary",
    "--minimum_block": _SIZED_BY_MEMORY,
    "--renumber": "drop it, since it changes only the order of the lines",
    "--sort_block": _SIZED_BY_MEMORY,
    "--verbose_header": "drop it, since it adds only comments",
    "--vocab_estimate": _SIZED_BY_MEMORY,
}


class _LmplzCommand(click.Command):
    """Lets `--prune 0 0 1` be one option, and names the flags of lmplz that we lack."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        joined: list[str] = []
        for argument in args:
            if (flag := argument.partition("=")[0]) in _LACKING:
                raise click.UsageError(f"lmplz's {flag} is not supported; {_LACKING[flag]}", ctx)
            if joined and joined[-1].partition("=")[0] in _LISTS and _NUMBER.fullmatch(argument):
                joined[-1] += f" {argument}" if "=" in joined[-1] else f"={argument}"
            else:
                joined.append(argument)
        return super().parse_args(ctx, joined)


class _Numbers(click.ParamType):
    def __init__(self, name: str, item: click.ParamType) -> None:
        self.name, self._item = name, item

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return tuple(self._item.convert(word, param, ctx) for word in value.split())


def _memory(context: click.Context, parameter: click.Parameter, size: str) -> int:
    if match := re.fullmatch(r"(\d{1,2}|100)%", size):
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") * int(match[1]) // 100
    return SIZE.convert(f"{size}K" if size.isdecimal() else size, parameter, context)


@click.command(cls=_LmplzCommand)
@click.option("-o", "--order", type=int, help="The length of the longest n-grams, 1 to 10.")
@click.option("--text", type=INPUT_FILE, default="-", help="Tokenized text, a sentence a line.")
@click.option(
    "--arpa",
    type=OUTPUT_FILE,
    show_default="standard output, unless --binary is given",
    help="Write the model as ARPA text.",
)
@click.option("--binary", type=OUTPUT_FILE, help="Write the model as a KenLM probing binary.")
@click.option(
    "--from-arpa", type=INPUT_FILE, help="Do not train, but turn this model into the --binary."
)
@click.option(
    "--smoothing",
    type=click.Choice(SMOOTHINGS),
    default=SMOOTHINGS[0],
    help="Modified Kneser-Ney, modified shift-beta as in IRSTLM, or Witten-Bell.",
)
@click.option(
    "--prune",
    type=_Numbers("counts", click.INT),
    default="0",
    help="Drop n-grams seen at most this often: a count for each order, of which the last repeats.",
)
@click.option(
    "--vocab", type=INPUT_FILE, help="The model has exactly these words; others count as <unk>."
)
@click.option(
    "--classes", type=INPUT_FILE, help="Train on the words' classes, from `iwsltmt cluster-words`."
)
@click.option("--limit_vocab_file", type=INPUT_FILE, help="Prune n-grams with words not listed.")
@click.option(
    "--vocab_pad",
    type=click.IntRange(0, 2**62),
    default=0,
    help="Give <unk> the probability that it would have among at least this many words.",
)
@click.option(
    "--interpolate_unigrams",
    type=bool,
    default="1",
    is_flag=False,
    flag_value="1",
    help="With 0, <unk> gets all that is discounted from unigrams, as in SRILM.",
)
@click.option(
    "--discount_fallback",
    type=_Numbers("discounts", click.FLOAT),
    default="0.5 1 1.5",
    is_flag=False,
    flag_value="0.5 1 1.5",
    help="The discounts for an order whose own cannot be estimated.",
)
@click.option("--skip_symbols", is_flag=True, help="Drop <s>, </s> and <unk> from the text.")
@click.option(
    "-S",
    "--memory",
    metavar="SIZE",
    default="1G",
    callback=_memory,
    help="Memory for n-grams, such as 500M or 50%. The rest go to scratch files.",
)
@click.option(
    "-T",
    "--temp-dir",
    "--temp_prefix",
    "scratch",
    type=OUTPUT_FOLDER,
    show_default="beside the output",
    help="Folder for scratch files.",
)
@threads_option
def command(
    text: str,
    arpa: str | None,
    binary: str | None,
    from_arpa: str | None,
    memory: int,
    scratch: str | None,
    threads: int | None,
    **settings: Any,
) -> None:
    """Train an n-gram language model with interpolated smoothing.

    \b
    Examples:
      train-lm -o 5 --prune 0 0 1 < corpus.en > lm.arpa
      train-lm -o 5 --text corpus.en.gz --binary lm.bin
      train-lm --from-arpa lm.arpa.gz --binary lm.bin
    """
    if from_arpa is not None:
        source_of = click.get_current_context().get_parameter_source
        given = {source_of(name) for name in ("text", "arpa", "memory", *settings)}
        if binary is None or given != {ParameterSource.DEFAULT}:
            raise click.UsageError("--from-arpa takes --binary, and no option of training")
        from iwsltmt.lm.model import binarize_model

        binarize_model(from_arpa, binary)
        return
    if settings["order"] is None:
        raise click.UsageError("give the order of the model, such as -o 5")
    from iwsltmt.lm.train import LmSettings, train_lm

    train_lm(
        text,
        LmSettings(**settings),
        arpa="-" if arpa is None and binary is None else arpa,
        binary=binary,
        memory=memory,
        scratch=scratch,
        threads=threads,
    )
