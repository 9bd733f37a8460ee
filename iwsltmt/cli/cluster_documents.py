"""`iwsltmt cluster-documents`."""

import click

from iwsltmt.cli.options import INPUT_FILE, output_option
from iwsltmt.lm.choices import MAX_GROUPS


@click.command()
@click.option("--source", type=INPUT_FILE, required=True, help="Tokenized source text.")
@click.option("--target", type=INPUT_FILE, required=True, help="Its tokenized translation.")
@click.option(
    "--docid",
    "docids",
    type=INPUT_FILE,
    multiple=True,
    show_default="each line is one",
    help="Each line's document. For texts that were joined, give one file for each.",
)
@click.option("-k", "--groups", type=click.IntRange(1, MAX_GROUPS), default=6, help="How many.")
@click.option(
    "--trials", type=click.IntRange(min=1), default=10, help="Runs, of which the best counts."
)
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Seeds the runs.")
@output_option
def command(
    source: str,
    target: str,
    docids: tuple[str, ...],
    groups: int,
    trials: int,
    seed: int,
    output: str,
) -> None:
    """Group dialogues or talks by their words, and write each line's group.

    \b
    Example:
      iwsltmt cluster-documents --source train.zh --target train.en --docid train.docid -o groups
    """
    from iwsltmt.lm.documents import cluster_documents

    cluster_documents(source, target, groups, output, docids=docids, trials=trials, seed=seed)
