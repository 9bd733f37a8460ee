"""The options that the commands for raw text share."""

import click

from iwsltmt.cli.options import INPUT_FILE

SCHEME_NAMES = """\b
Schemes, with the one that `default` means first:
  zh, ja  words, characters, given
  ar      amira, d3, uw, d2, artok, buckwalter
  tr      ms11, words, oflazer
  any     none, bpe, unigram, whole
"""

lang_option = click.option(
    "-l", "--lang", required=True, metavar="CODE", help="The text's language, such as en or zh."
)
scheme_option = click.option("--scheme", metavar="NAME", help="How words are cut into tokens.")
scheme_model_option = click.option(
    "--scheme-model", type=INPUT_FILE, help="A scheme with what it learnt; from train-scheme."
)
placeholders_option = click.option(
    "--placeholders",
    type=click.Choice(["numbers", "dates"]),
    help="Numbers become &num;. With `dates`, dates also become &date;.",
)
strip_option = click.option(
    "--strip-punctuation", is_flag=True, help="Drop the tokens that are only punctuation."
)
tokenized_option = click.option(
    "--tokenized", is_flag=True, help="The text is cased tokens already, rather than raw."
)
