"""`iwsltmt mix-lm`."""

import click

from iwsltmt.cli.options import INPUT_FILE, OUTPUT_FILE, threads_option


@click.command()
@click.option(
    "--lm",
    "models",
    type=INPUT_FILE,
    multiple=True,
    required=True,
    help="An ARPA or probing model. Give two or more; their words may differ.",
)
@click.option("--dev", type=INPUT_FILE, help="Tokenized text on which to find the weights.")
@click.option(
    "--weight", "weights", type=float, multiple=True, help="A fixed weight, once for each model."
)
@click.option(
    "-o", "--output", type=OUTPUT_FILE, help="Write the mixture of ARPA models as one ARPA model."
)
@threads_option
def command(
    models: tuple[str, ...],
    dev: str | None,
    weights: tuple[float, ...],
    output: str | None,
    threads: int | None,
) -> None:
    """Mix language models linearly, with the weights that suit a text best.

    It prints each model's weight and perplexity, and then the mixture's.

    \b
    Examples:
      iwsltmt mix-lm --lm talks.bin --lm news.bin --dev dev.en
      iwsltmt mix-lm --lm talks.arpa --lm news.arpa.gz --dev dev.en -o mixed.arpa.gz
    """
    from iwsltmt.lm.mix import mix_lms

    mix = mix_lms(models, dev, output, weights=weights or None, threads=threads)
    perplexities = [f"{value:.4f}" for value in mix.perplexities or ()] or ["-"] * len(models)
    rows = ["weight\tperplexity\tmodel"]
    rows += map("{:.6f}\t{}\t{}".format, mix.weights, perplexities, models)
    if mix.perplexity is not None:
        rows.append(f"{1:.6f}\t{mix.perplexity:.4f}\tthe mixture")
    click.echo("\n".join(rows), err=output == "-")
