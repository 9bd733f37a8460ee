"""`rerank`."""

from typing import Any

import click

from iwsltmt.cli.options import (
    INPUT_FILE,
    INPUT_FOLDER,
    OUTPUT_FILE,
    OUTPUT_FOLDER,
    output_option,
    threads_option,
)
from iwsltmt.neural.choices import DIRECTIONS, EPOCHS
from iwsltmt.rerank import choices

_nbest_option = click.option(
    "--nbest", type=INPUT_FILE, required=True, help="From `decode -n-best-list`, or from Moses."
)
_source_option = click.option(
    "--source", type=INPUT_FILE, required=True, help="The tokenized text that was decoded."
)
_docid_option = click.option(
    "--docid", type=INPUT_FILE, help="Each line's document, for the `context` features."
)
_training_source_option = click.option(
    "--source", type=INPUT_FILE, required=True, help="Tokenized training text."
)
_training_target_option = click.option(
    "--target", type=INPUT_FILE, required=True, help="Its tokenized translation."
)
_alignment_option = click.option(
    "--alignment", type=INPUT_FILE, required=True, help="Their word links."
)
_seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, help="Seeds the sampling."
)
_model_option = click.option("--model", type=INPUT_FILE, required=True, help="From `rerank train`.")


def _setting(method: str, flag: str, kind: Any, summary: str, shown: str | None = None) -> Any:
    """Return the option for a method's setting. It is passed on only if it is given."""
    shown = shown or str(getattr(choices.SETTINGS[method], flag.replace("-", "_")))
    return click.option(f"--{flag}", type=kind, help=f"{method}: {summary}  [default: {shown}]")


def _split_groups(text: str) -> list[str]:
    return [] if text == "none" else text.split(",")


@click.group()
def command() -> None:
    """Choose better translations from a decoder's n-best lists.

    \b
    Example:
      rerank train --nbest dev.nbest --source dev.zh --reference dev.en --method svm --model svm
      rerank apply --nbest test.nbest --source test.zh --model svm > test.out
    """


@command.command()
@_nbest_option
@_source_option
@click.option(
    "--reference", "references", type=INPUT_FILE, required=True, multiple=True,
    help="Its tokenized translation. Repeat it for further references.",
)  # fmt: skip
@click.option(
    "--method", type=click.Choice(list(choices.SETTINGS)), required=True,
    help="A ranking SVM, RankBoost, new linear weights, or Bayesian adaptation of the old ones.",
)  # fmt: skip
@click.option("--model", type=OUTPUT_FILE, required=True, help="Where the model goes.")
@click.option("--lm", "lms", type=INPUT_FILE, multiple=True, help="A further language model.")
@click.option("--pos-lms", type=INPUT_FOLDER, help="From `rerank pos-lms`.")
@click.option("--joint-model", type=INPUT_FILE, help="From `rerank joint-model`.")
@click.option(
    "--add", type=click.Choice(choices.ADDED), multiple=True, help="A further dense feature."
)
@click.option(
    "--aligner", type=INPUT_FILE, help="From `align --save`, for `ibm1`, `links` and --joint-model."
)
@_docid_option
@click.option(
    "--sparse", type=_split_groups, metavar="GROUP,...",
    help=f"svm: Some of {','.join(choices.GROUPS)}, or none.  [default: all that have inputs]",
)  # fmt: skip
@_setting("svm", "pairs", click.Choice(choices.PAIRINGS), "Best against the rest, or all pairs.")
@_setting("svm", "soft-margin", float, "Pegasos's lambda.", "by cross-validation")
@_setting("svm", "folds", int, "Folds of the cross-validation.")
@_setting(
    "svm",
    "background",
    click.Choice(choices.BACKGROUNDS),
    "What the other sentences count as, in approximated BLEU.",
)
@_setting("rankboost", "rounds", int, "How many weak rankers to train.")
@_setting("rankboost", "unlabelled", float, "The weight of each test list's own pairs, or 0.")
@_setting("linear", "optimizer", click.Choice(choices.OPTIMIZERS), "As in `tune-mert`.")
@_setting("bayes", "samples", int, "Sampled weight vectors.")
@_setting("bayes", "delta", float, "A larger one gives the prior more say.")
@_setting("bayes", "variance", float, "The variance of the prior.")
@_setting(
    "bayes",
    "likelihood",
    click.Choice(choices.LIKELIHOODS),
    "Judge weights by BLEU, or as UPV did.",
)
@_seed_option
@threads_option
def train(**arguments: Any) -> None:
    """Learn from lists whose references are known, and that the first pass was not trained on.

    \b
    Example:
      rerank train --nbest dev.nbest --source dev.zh --reference dev.en --method linear \\
        --lm big.probing --add posteriors --model linear
    """
    from iwsltmt.rerank.files import train_reranker

    train_reranker(**{name: value for name, value in arguments.items() if value is not None})


@command.command()
@_nbest_option
@_source_option
@_model_option
@_docid_option
@output_option
@click.option("--as-lists", is_flag=True, help="Write whole lists, best first, with new totals.")
@threads_option
def apply(**arguments: Any) -> None:
    """Write the best candidate for each line of the source.

    \b
    Example:
      rerank apply --nbest test.nbest --source test.zh --model svm | iwsltmt restore --lang en
    """
    from iwsltmt.rerank.files import rerank_file

    rerank_file(**arguments)


@command.command()
@_model_option
@click.option("-n", "--count", type=click.IntRange(min=1), default=40, help="How many to list.")
def explain(model: str, count: int) -> None:
    """List the strongest features, with how far each moves a candidate's score.

    \b
    Example:
      rerank explain --model svm -n 2000 | grep skip-bigram
    """
    from iwsltmt.rerank.reranker import Reranker

    for name, strength in Reranker.load(model).explain(count):
        click.echo(f"{strength:+.4f}\t{name}")


@command.command()
@click.option("--source", type=INPUT_FILE, required=True, help="Tokenized, with its punctuation.")
@_training_target_option
@click.option("--output", type=OUTPUT_FOLDER, required=True, help="The folder for `--pos-lms`.")
@click.option(
    "--tagger", type=INPUT_FILE, show_default="induced word classes",
    help="For the target, from `iwsltmt tag train`.",
)  # fmt: skip
@click.option("--order", type=click.IntRange(1, 10), default=5, help="The order of both models.")
@threads_option
def pos_lms(**arguments: Any) -> None:
    """Train language models over parts of speech, for questions and for statements.

    \b
    Example:
      rerank pos-lms --source train.zh --target train.en --tagger en.tagger --output pos
    """
    from iwsltmt.rerank.pos import train_pos_lms

    train_pos_lms(**arguments)


@command.command()
@_training_source_option
@_training_target_option
@_alignment_option
@click.option("--output", type=OUTPUT_FILE, required=True, help="The file for `--joint-model`.")
@click.option(
    "--direction", "directions", type=click.Choice(DIRECTIONS), multiple=True, default=DIRECTIONS,
    show_default="all", help="A network's generated side, and its order. Repeat it for several.",
)  # fmt: skip
@click.option("--epochs", type=float, default=EPOCHS, help="Passes over the text.")
@_seed_option
@threads_option
def joint_model(**arguments: Any) -> None:
    """Train small neural networks that score a translation word by word.

    \b
    Example:
      align --source train.zh --target train.en --symmetrize grow-diag-final-and \\
        --output links --save aligner
      rerank joint-model --source train.zh --target train.en --alignment links --output joint
    """
    from iwsltmt.neural.model import train_joint_model

    train_joint_model(**arguments)


@command.command()
@_training_source_option
@_training_target_option
@_alignment_option
@click.option("--output", type=OUTPUT_FOLDER, required=True, help="Gets a folder for each fold.")
@click.option("--folds", type=int, default=5, help="How many folds to make.")
@click.option(
    "--words", type=click.IntRange(min=1), default=choices.HELD_OUT_WORDS,
    help="The most source words to translate, in all folds together.",
)  # fmt: skip
def folds(**arguments: Any) -> None:
    """Cut a corpus into folds, to make training lists with models that have not seen them.

    \b
    Example:
      rerank folds --source train.zh --target train.en --alignment links --output folds
    """
    from iwsltmt.rerank.folds import split_folds

    split_folds(**arguments)
