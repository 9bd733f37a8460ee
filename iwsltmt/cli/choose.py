"""`iwsltmt choose`."""

from pathlib import Path
from typing import Any

import click

from iwsltmt.cli.options import INPUT_FILE, OUTPUT_FILE, output_option
from iwsltmt.rerank.choices import MARGIN


@click.command()
@click.argument("translations", type=INPUT_FILE, nargs=-1, required=True)
@click.option(
    "--reference", "references", type=INPUT_FILE, required=True, multiple=True,
    help="A tokenized reference. Repeat it for further ones.",
)  # fmt: skip
@click.option("--margin", type=float, default=MARGIN, help="The BLEU that a rival must gain.")
@output_option
@click.option("--record", type=OUTPUT_FILE, help="Gets each rival's BLEU and gain, in columns.")
@click.option("--step", default="choice", help="The first column of the record.")
def command(translations: tuple[str, ...], **arguments: Any) -> None:
    """Name the best of some tokenized TRANSLATIONS of dev: the first, unless a rival gains on it.

    A name is that of the file, without its folder and ending.

    \b
    Example:
      iwsltmt choose phrases.out hiero.out itg.out --reference dev.en --record decoder.tsv
    """
    from iwsltmt.rerank.choose import choose_system

    named = {Path(path).stem: path for path in translations}
    if len(named) < len(set(translations)):
        raise click.UsageError("two translations have one name; rename either")
    choose_system(named, **arguments)
