"""`iwsltmt convert`."""

import click

from iwsltmt.cli.options import INPUT_FILE, input_option, output_option

_COLUMN = click.IntRange(min=1)
_source_lang_option = click.option(
    "--source-lang", metavar="CODE", required=True, help="The source file's ending, such as fr."
)
_target_lang_option = click.option(
    "--target-lang", metavar="CODE", required=True, help="The target file's ending, such as en."
)
_stem_option = click.option(
    "-o",
    "--output",
    "stem",
    metavar="STEM",
    required=True,
    help="The files' common start, such as DATA/dev.",
)


@click.group()
def command() -> None:
    """Make a recipe's DATA files from IWSLT's sets or from pairs, and XML from its output.

    \b
    Example:
      iwsltmt convert from-tsv -i pairs.tsv --source-lang it --target-lang en -o data/train
    """


@command.command("from-xml")
@click.option("--source", type=INPUT_FILE, required=True, help="The source side.")
@click.option(
    "--target",
    "targets",
    type=INPUT_FILE,
    multiple=True,
    help="The target side, with one or more references. Repeat it for more, or omit it.",
)
@_source_lang_option
@_target_lang_option
@_stem_option
@click.option("--skip-unmatched", is_flag=True, help="Leave out documents whose segments differ.")
def from_xml(
    source: str,
    targets: tuple[str, ...],
    source_lang: str,
    target_lang: str,
    stem: str,
    skip_unmatched: bool,
) -> None:
    """Convert XML, SGML or train.tags files.

    \b
    Example:
      iwsltmt convert from-xml --source dev2010.fr.xml --target dev2010.en.xml \\
        --source-lang fr --target-lang en -o data/dev
    """
    from iwsltmt.text.convert import convert_sets

    convert_sets(source, targets, stem, source_lang, target_lang, skip_unmatched)


@command.command("from-tsv")
@input_option
@_source_lang_option
@_target_lang_option
@_stem_option
@click.option(
    "--columns",
    type=_COLUMN,
    nargs=2,
    default=(1, 2),
    help="The columns of source and target, from 1.",
)
@click.option(
    "--docid-column",
    type=_COLUMN,
    show_default="each pair is a document",
    help="The column that names the dialogue or talk.",
)
@click.option("--header", is_flag=True, help="Skip the first row.")
@click.option(
    "--quoted/--no-quoted",
    default=None,
    help="Whether cells are quoted as a spreadsheet does it. Needed only if they look so.",
)
def from_tsv(
    source: str,
    source_lang: str,
    target_lang: str,
    stem: str,
    columns: tuple[int, int],
    docid_column: int | None,
    header: bool,
    quoted: bool | None,
) -> None:
    """Convert tab-separated pairs.

    \b
    Example:
      iwsltmt convert from-tsv -i ita.txt --columns 2 1 \\
        --source-lang it --target-lang en -o data/all
    """
    from iwsltmt.text.convert import convert_pairs

    convert_pairs(source, stem, source_lang, target_lang, columns, docid_column, header, quoted)


@command.command("to-xml")
@click.option("--hypothesis", type=INPUT_FILE, default="-", help="Finished output.")
@click.option("--source", type=INPUT_FILE, required=True, help="The set that was translated.")
@click.option(
    "--target-lang", metavar="NAME", required=True, help="As the campaign spells it: english."
)
@click.option("--system", metavar="NAME", default="iwsltmt", help="The submission's sysid.")
@output_option
def to_xml(hypothesis: str, source: str, target_lang: str, system: str, output: str) -> None:
    """Write a submission in XML, or in SGML if its name ends in .sgm.

    \b
    Example:
      iwsltmt convert to-xml --hypothesis test.out --source tst2010.fr.xml \\
        --target-lang english -o primary.xml
    """
    from iwsltmt.text.convert import write_submission

    write_submission(hypothesis, source, output, target_lang, system)
