"""`iwsltmt job`."""

import signal
from typing import Any

import click

from iwsltmt.cli.options import OUTPUT_FOLDER
from iwsltmt.cluster.step import LOGS, MEMORY, SHARDS


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--cores", type=click.IntRange(min=1), default=1, help="Cores for each job.")
@click.option("--memory", metavar="SIZE", default=MEMORY, help="Memory for each job.")
@click.option(
    "--shards",
    type=click.IntRange(1, 1000),
    default=SHARDS,
    help="Tasks that share any decoding, or aligning with a saved model.",
)
@click.option("--name", show_default="the program's", help="Names the jobs and their logs.")
@click.option("--logs", type=OUTPUT_FOLDER, default=LOGS, help="A folder that all nodes see.")
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def command(**arguments: Any) -> None:
    """Run a command as a Slurm job, as recipes do with CLUSTER=slurm.

    It waits for the job, and Ctrl-C cancels it. The job has no standard input. sbatch takes further
    settings from its own variables, such as SBATCH_PARTITION.

    \b
    Example:
      iwsltmt job --shards 20 --memory 8G decode -f moses.ini -i news.tok.fr -o news.tok.en
    """
    from iwsltmt.cluster.jobs import run_job

    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it would be under nohup.
        signal.signal(signal.SIGHUP, signal.getsignal(signal.SIGTERM))
    run_job(**arguments)
