"""`extract-phrases`: tables of phrases or rules from a word-aligned corpus."""

import logging
from typing import Any

import click

from iwsltmt.cli.options import INPUT_FILE, OUTPUT_FOLDER, SIZE, scratch_option, threads_option


@click.command()
@click.option("--source", type=INPUT_FILE, required=True, help="Tokenized source text.")
@click.option("--target", type=INPUT_FILE, required=True, help="Its tokenized translation.")
@click.option("--alignment", type=INPUT_FILE, required=True, help="Word links, such as 0-0 2-1.")
@click.option("-o", "--output", type=OUTPUT_FOLDER, required=True, help="Folder for the tables.")
@click.option(
    "--lm",
    type=click.Path(exists=True, dir_okay=False),
    help="A language model. With it, a moses.ini is written too.",
)
@click.option(
    "--smoothing",
    type=click.Choice(["none", "good-turing", "kneser-ney"]),
    default="none",
    help="How the counts of rare phrase pairs are discounted.",
)
@click.option(
    "--max-length",
    type=int,
    show_default="7, or 10 for rules",
    help="Most words on each side of a phrase pair, up to 32.",
)
@click.option(
    "--max-entries",
    type=int,
    show_default="no limit",
    help="Leave out pairs seen once, from the longest source down, until so many entries remain.",
)
@click.option("--hierarchical", is_flag=True, help="Extract Hiero rules, for chart decoding.")
@click.option("--max-symbols", type=int, show_default="5", help="Most symbols in a rule's source.")
@click.option("--min-gap", type=int, show_default="2", help="Fewest source words in a rule's gap.")
@click.option("--pop-limit", type=int, show_default="1000", help="The pop limit in a Hiero ini.")
@click.option("--itg", is_flag=True, help="Make a phrasal ITG, for chart decoding.")
@click.option(
    "--edge-words/--no-edge-words",
    default=None,
    show_default="on",
    help="Give the ITG a maximum-entropy model of straight and inverted.",
)
@click.option(
    "--parses", type=INPUT_FILE, help="The source's parses, in CoNLL-U or brackets, for the ITG."
)
@click.option(
    "--parser",
    type=click.Path(exists=True, dir_okay=False),
    help="The `iwsltmt tag` model that made those parses. `decode` will parse with it.",
)
@click.option(
    "--ntt-features",
    is_flag=True,
    help="Add insertion and deletion and, for a chart, the height and width of reordering.",
)
@click.option(
    "--memory", type=SIZE, default="200M", help="Memory for phrases. More are sorted on disk."
)
@scratch_option
@threads_option
def command(**options: Any) -> None:
    """Extract and score the phrase pairs of a word-aligned corpus.

    Writes lex.f2e, lex.e2f, phrase-table.gz and reordering-table.gz, in Moses's formats. In place
    of the last two, --hierarchical writes rule-table.gz and glue-grammar, and --itg writes
    phrase-table.gz, inversion-grammar and edge-words.

    \b
    Example:
      extract-phrases --source train.it --target train.en --alignment train.links \\
          --lm lm.arpa --output model
    """
    from iwsltmt.phrases.extract import extract_phrases

    done = extract_phrases(**options)
    entries = "rules" if options["hierarchical"] else "phrase pairs"
    logging.getLogger(__name__).info(
        "wrote %d %s from %d sentence pairs", done.phrase_pairs, entries, done.sentence_pairs
    )
