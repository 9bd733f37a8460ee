"""`iwsltmt translate`."""

from typing import Any

import click

from iwsltmt.cli.options import (
    INPUT_FOLDER,
    OUTPUT_FILE,
    input_option,
    output_option,
    threads_option,
)
from iwsltmt.system.choices import CUTS, FORMATS, WIDTH


@click.command()
@click.option("--system", type=INPUT_FOLDER, required=True, help="From a recipe, or from `import`.")
@input_option
@output_option
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS),
    show_default="by the input's ending or first lines",
    help="One sentence a line; SRT or WebVTT; one cue a line; or a recogniser's output.",
)
@click.option(
    "--cut",
    type=click.Choice(CUTS),
    default=CUTS[0],
    help="Keep words within their cues, or reorder freely and then cut by word links.",
)
@click.option(
    "--width", type=click.IntRange(min=1), default=WIDTH, help="Columns in a line of subtitles."
)
@click.option(
    "--derivations", type=OUTPUT_FILE, help="Also write each line's links or tree, for `report`."
)
@threads_option
def command(system: str, threads: int | None, **arguments: Any) -> None:
    """Translate raw text, subtitles or a recogniser's lattices with a trained system.

    \b
    Example:
      echo 'Dove si trova la stazione?' | iwsltmt translate --system work/system
      iwsltmt translate --system work/system -i talk.srt -o talk.en.srt
    """
    from iwsltmt.system.translator import Translator

    Translator(system, threads).translate_file(**arguments)
