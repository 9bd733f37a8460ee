"""`iwsltmt report`."""

from typing import Any

import click

from iwsltmt.cli.options import INPUT_FILE, INPUT_FOLDER, OUTPUT_FILE, threads_option
from iwsltmt.metrics.choices import CONDITIONS


@click.command()
@click.option(
    "--hypothesis", "hypotheses", type=INPUT_FILE, multiple=True,
    help="Finished output. Repeat it: the first is the baseline, and the last is shown first.",
)  # fmt: skip
@click.option(
    "--reference", "references", type=INPUT_FILE, multiple=True,
    help="Raw reference text. Repeat it for further references.",
)  # fmt: skip
@click.option("--source", type=INPUT_FILE, help="The text that was translated.")
@click.option("--derivations", type=INPUT_FILE, help="From `translate`, for the last output.")
@click.option(
    "--tuning", "tunings", type=click.Path(exists=True, dir_okay=False), multiple=True,
    help="An ini from `tune-mert`, for its curve and weights. Repeat it for more.",
)  # fmt: skip
@click.option("-l", "--lang", metavar="CODE", help="The target language, as for `score`.")
@click.option("--lowercase", is_flag=True, help="Ignore case.")
@click.option("--condition", type=click.Choice(CONDITIONS), help="One of IWSLT's conditions.")
@click.option("--work", type=INPUT_FOLDER, help="A recipe's folder, in place of the files above.")
@click.option(
    "-o", "--output", type=OUTPUT_FILE, show_default="standard output, or WORK/report.html",
    help="Where the page goes.",
)  # fmt: skip
@threads_option
def command(
    work: str | None,
    output: str | None,
    tunings: tuple[str, ...],
    threads: int | None,
    **files: Any,
) -> None:
    """Write one self-contained page with scores, significance and a browser of the sentences.

    \b
    Examples:
      iwsltmt report --hypothesis old.out --hypothesis new.out --reference test.en -o report.html
      iwsltmt report --work work
    """
    if any(files.values()) if work else not (files["hypotheses"] and files["references"]):
        raise click.UsageError("give --hypothesis and --reference, or else --work without them")
    if work:
        from iwsltmt.system.report import report_work

        report_work(work, output, tunings, threads)
    else:
        from iwsltmt.report.page import write_report

        write_report(output=output or "-", tunings=tunings, threads=threads, **files)
