"""`iwsltmt warm-up`."""

import click


@click.command()
def command() -> None:
    """Compile every kernel now, so that no later command waits for the compiler.

    This takes a few minutes, once. The code goes to $IWSLTMT_CACHE, or else ~/.cache/iwsltmt, and
    suits processors of this machine's kind.

    \b
    Example:
      IWSLTMT_CACHE=/opt/iwsltmt-cache iwsltmt warm-up
    """
    from iwsltmt.cli.tour import take_tour

    click.echo(f"the kernels are compiled, in {take_tour()}", err=True)
