"""`select-data`."""

from typing import Any

import click

from iwsltmt.cli.options import INPUT_FILE, scratch_option, threads_option
from iwsltmt.select.choices import MAX_LENGTH, METHODS, SIDES, THRESHOLD

_PAIR: dict[str, Any] = {"type": INPUT_FILE, "nargs": 2, "metavar": "SOURCE TARGET"}


@click.command()
@click.option("--method", type=click.Choice(METHODS), default=METHODS[0], help="How to choose.")
@click.option("--pool", required=True, help="The pairs to choose from.", **_PAIR)
@click.option("--in-domain", help="Pairs of the domain. Only random needs none.", **_PAIR)
@click.option(
    "--test", type=INPUT_FILE, help="The source to be translated, for infrequent and feature-decay."
)
@click.option("--dev", type=INPUT_FILE, help="The source for tuning, to be covered like --test.")
@click.option(
    "--size",
    metavar="N",
    help="Pairs, source words as 950000w, or 10%. Without it, infrequent takes all that help.",
)
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="PREFIX",
    help="Writes PREFIX. and each pool file's ending, and lines and scores to PREFIX.scores.",
)
@click.option(
    "--after", help="Pairs chosen earlier: training text that is not chosen again.", **_PAIR
)
@click.option(
    "-t",
    "--threshold",
    type=int,
    show_default=str(THRESHOLD),
    help="For infrequent: an n-gram is rare until the training text has it this often.",
)
@click.option(
    "--sides", type=click.Choice(list(SIDES)), show_default="both", help="For moore-lewis."
)
@click.option("--order", type=int, show_default="the method's", help="The longest n-grams.")
@click.option("--max-length", default=MAX_LENGTH, help="Most words on a side of a chosen pair.")
@click.option(
    "--prepared/--raw",
    default=None,
    show_default="told from the punctuation",
    help="Take the texts' tokens as they are, or tokenize and lowercase them for scoring.",
)
@click.option("--source-lang", metavar="CODE", show_default="the ending", help="For raw text.")
@click.option("--target-lang", metavar="CODE", show_default="the ending", help="For raw text.")
@click.option("--seed", default=0, help="Seeds whatever is drawn at random.")
@scratch_option
@threads_option
def command(**arguments: Any) -> None:
    """Choose the pairs of a large pool that suit a domain, and write them unchanged, best first.

    \b
    Examples:
      select-data --pool europarl.en europarl.fr --in-domain ted.en ted.fr --size 10% -o chosen
      select-data --method infrequent --pool europarl.en europarl.fr --in-domain ted.en ted.fr \\
        --test talk.en --after chosen.en chosen.fr -o rare
    """
    from iwsltmt.select.selection import select_data

    chosen = select_data(**arguments)
    click.echo(f"chose {len(chosen.lines)} pairs, with {chosen.words.sum()} source words", err=True)
