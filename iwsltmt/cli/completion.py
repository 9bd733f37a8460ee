"""`iwsltmt completion`."""

import click


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def command(shell: str) -> None:
    """Print the script that lets a shell complete `iwsltmt` and the tools with names of their own.

    \b
    Example:
      iwsltmt completion bash > ~/.iwsltmt.bash && echo '. ~/.iwsltmt.bash' >> ~/.bashrc
    """
    from iwsltmt.cli.main import TOOLS, complete

    for name in "iwsltmt", *TOOLS:
        complete(name, f"{shell}_source")
