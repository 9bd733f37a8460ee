"""`iwsltmt second-pass`."""

from typing import Any

import click

from iwsltmt.cli.options import INPUT_FILE, INPUT_FOLDER, OUTPUT_FOLDER
from iwsltmt.rerank.choices import NBEST


@click.command()
@click.option("--system", type=INPUT_FOLDER, required=True, help="The first pass.")
@click.option(
    "--rerank", "rerankers", type=INPUT_FILE, multiple=True,
    help="From `rerank train`. Several apply in turn.",
)  # fmt: skip
@click.option("--nbest", type=int, default=NBEST, help="Candidates to rerank.")
@click.option(
    "--config", "configs", type=INPUT_FILE, multiple=True,
    help="A further model over the same tokens, for the consensus.",
)  # fmt: skip
@click.option(
    "--reranked-config", "reranked_configs", type=INPUT_FILE, nargs=2, multiple=True,
    metavar="INI RERANKER", help="The same, with its lists reranked. These follow all --config.",
)  # fmt: skip
@click.option("--consensus", type=INPUT_FILE, help="From `iwsltmt consensus --save`.")
@click.option(
    "--copy/--no-copy", default=True, help="Copy the models, so that the folder can be moved."
)
@click.option("-o", "--output", type=OUTPUT_FOLDER, required=True, help="The folder to write.")
def command(**arguments: Any) -> None:
    """Make a system, for `translate`, that reranks another's lists or finds a consensus.

    \b
    Example:
      iwsltmt second-pass --system work/system --rerank svm --output reranked
    """
    from iwsltmt.system.extend import add_second_pass

    add_second_pass(**arguments)
