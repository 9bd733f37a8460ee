"""`iwsltmt train-mixture`."""

from typing import Any

import click

from iwsltmt.cli.options import INPUT_FILE, OUTPUT_FOLDER
from iwsltmt.lm.choices import ADAPTATIONS, SMOOTHINGS


@click.command()
@click.option("-f", "--config", type=INPUT_FILE, required=True, help="The model's moses.ini.")
@click.option("--source", type=INPUT_FILE, required=True, help="Tokenized source text.")
@click.option("--target", type=INPUT_FILE, required=True, help="Its tokenized translation.")
@click.option(
    "--groups", type=INPUT_FILE, required=True, help="Each line's group, as from cluster-documents."
)
@click.option("-o", "--output", type=OUTPUT_FOLDER, required=True, help="The folder to write.")
@click.option(
    "--weights",
    type=click.Choice(ADAPTATIONS),
    default=ADAPTATIONS[0],
    help="How the decoder finds the mixture's weights from its input.",
)
@click.option(
    "--order",
    type=click.IntRange(1, 10),
    show_default="that of the ini's model",
    help="Of n-grams.",
)
@click.option(
    "--smoothing", type=click.Choice(SMOOTHINGS), default=SMOOTHINGS[0], help="As in train-lm."
)
def command(**options: Any) -> None:
    """Train language models for groups of lines, and mix them with a model's own.

    \b
    Example:
      iwsltmt train-mixture -f tuned.ini --source train.zh --target train.en --groups groups -o mix
      decode -f mix/moses.ini -i test.zh
    """
    from iwsltmt.lm.group_models import train_mixture

    train_mixture(**options)
