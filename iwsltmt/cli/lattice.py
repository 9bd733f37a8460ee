"""`iwsltmt lattice`."""

import functools
from collections.abc import Callable
from typing import Any

import click

from iwsltmt.cli.options import INPUT_FILE, OUTPUT_FILE, output_option
from iwsltmt.cli.text_options import scheme_model_option, scheme_option
from iwsltmt.lattice.choices import FORMATS

_READING = (
    click.argument("files", type=INPUT_FILE, nargs=-1),
    click.option(
        "-i", "--input", "inputs", type=INPUT_FILE, multiple=True, show_default="standard input",
        help="A file of lattices, as an option in place of FILES.",
    ),
    click.option(
        "--format", "form", type=click.Choice(FORMATS), show_default="as the input looks",
        help="PLF, HTK's SLF, a recogniser's n-best lists, or Moses's confusion networks.",
    ),
    click.option(
        "--scores", type=click.Choice(["auto", "probabilities", "logs"]), default="auto",
        help="What the input's scores are.",
    ),
    click.option(
        "--scale", type=click.FloatRange(min=0), default=1.0,
        help="Multiplies log scores. Below 1 it flattens the posteriors.",
    ),
    click.option(
        "--prune", type=click.FloatRange(min=0), metavar="BEAM",
        help="Keep the paths whose natural log score is within BEAM of the best.",
    ),
    click.option(
        "--confidences", is_flag=True, help="Score each path as its confusion network does."
    ),
    click.option("-l", "--lang", metavar="CODE", help="Prepare the words as `prepare` does."),
    click.option("--spoken", is_flag=True, help="First treat them as `iwsltmt spoken` does."),
    click.option("--lowercase", is_flag=True, help="Lowercase them."),
    click.option("--truecase-model", type=INPUT_FILE, help="Truecase them."),
    scheme_option,
    scheme_model_option,
)  # fmt: skip


def _reading(function: Callable[..., None]) -> Callable[..., None]:
    """Add the options that every command here has. They arrive as `sources` and `settings`."""

    @functools.wraps(function)
    def run(files: tuple[str, ...], inputs: tuple[str, ...], **given: Any) -> None:
        from iwsltmt.lattice.files import LatticeSettings

        settings = {name: given.pop(name) for name in LatticeSettings.__annotations__}
        function([*inputs, *files] or ["-"], settings=LatticeSettings(**settings), **given)

    return functools.reduce(lambda decorated, option: option(decorated), _READING[::-1], run)


def _convert(sources: list[str], **arguments: Any) -> None:
    from iwsltmt.lattice.files import convert_lattices

    convert_lattices(sources, **arguments)


@click.group()
def command() -> None:
    """Convert, prune, score and draw a recogniser's lattices and n-best lists.

    \b
    Example:
      iwsltmt lattice convert --lang es --lowercase --prune 5 talk/*.slf -o talk.plf
      iwsltmt lattice oracle talk.plf --reference talk.es
    """


@command.command()
@_reading
@output_option
@click.option("--logs", is_flag=True, help="Write natural logs, which Moses does not read.")
def convert(sources: list[str], logs: bool, **arguments: Any) -> None:
    """Write lattices in PLF, for `decode -inputtype 2`.

    \b
    Example:
      iwsltmt lattice convert --prune 5 talk.nbest -o talk.plf
    """
    _convert(sources, to="plf-logs" if logs else "plf", **arguments)


@command.command()
@_reading
@output_option
def posteriors(sources: list[str], **arguments: Any) -> None:
    """Write PLF in which each arc has the probability that the true path passes through it.

    \b
    Example:
      iwsltmt lattice posteriors --scale 0.5 test.plf
    """
    _convert(sources, to="posteriors", **arguments)


@command.command()
@_reading
@output_option
@click.option("--plf", is_flag=True, help="Write PLF, with a network on each line.")
def confusion(sources: list[str], plf: bool, **arguments: Any) -> None:
    """Write confusion networks, for `decode -inputtype 1`.

    \b
    Example:
      iwsltmt lattice confusion --prune 5 test.plf -o test.cn
    """
    _convert(sources, to="confusion-plf" if plf else "confusion", **arguments)


@command.command()
@_reading
@output_option
@click.option("--consensus", is_flag=True, help="Take the best words of the confusion network.")
def best(sources: list[str], consensus: bool, **arguments: Any) -> None:
    """Write the words of each lattice's best path.

    \b
    Example:
      iwsltmt lattice best test.plf
    """
    _convert(sources, to="consensus" if consensus else "best", **arguments)


@command.command()
@_reading
@click.option("--reference", type=INPUT_FILE, required=True, help="A transcript for each lattice.")
@click.option("-o", "--output", type=OUTPUT_FILE, help="Also write the paths.")
def oracle(sources: list[str], reference: str, output: str | None, settings: Any) -> None:
    """Print the word error rate of the paths that are nearest to the transcripts.

    \b
    Example:
      iwsltmt lattice oracle test.plf --reference test.transcript.es
    """
    from iwsltmt.core.distinct import require_distinct
    from iwsltmt.formats.text import write_lines
    from iwsltmt.lattice.files import lattice_oracle

    require_distinct([*sources, reference], output)
    found = lattice_oracle(sources, reference, settings)
    if output:
        write_lines(output, found.paths)
    counts = f"{found.errors} errors in {found.words} words"
    click.echo(f"oracle WER {found.error_rate:.2f} ({counts})", err=output == "-")


@command.command()
@_reading
@output_option
@click.option("-n", "--number", type=click.IntRange(min=1), default=1, help="Which one, from 1.")
@click.option("--confusion", "as_network", is_flag=True, help="Draw its confusion network.")
def draw(sources: list[str], output: str, **arguments: Any) -> None:
    """Draw a lattice in SVG, with each arc's word and posterior.

    \b
    Example:
      iwsltmt lattice draw test.plf -n 4 -o lattice.svg
    """
    from iwsltmt.core.distinct import require_distinct
    from iwsltmt.formats.text import write_lines
    from iwsltmt.lattice.files import draw_lattice

    require_distinct(sources, output)
    write_lines(output, draw_lattice(sources, **arguments).splitlines())
