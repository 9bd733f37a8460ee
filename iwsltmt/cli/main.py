"""The `iwsltmt` command, the tools that have names of their own, and how they end on an error."""

import atexit
import functools
import gc
import importlib
import io
import logging
import os
import signal
import sys
from pathlib import Path
from typing import Any, NoReturn

import click

from iwsltmt import __version__
from iwsltmt.core.errors import UserError
from iwsltmt.core.progress import show_progress

#: Each other module here holds the `command` of its name, spelt with hyphens.
_SUPPORT = ("__init__", "main", "options", "text_options", "tour", "voter_options")
COMMANDS = sorted(
    path.stem.replace("_", "-")
    for path in Path(__file__).parent.glob("*.py")
    if path.stem not in _SUPPORT
)
#: The commands that also have names of their own.
TOOLS = (
    "align", "decode", "extract-phrases", "ner-tag", "rerank", "select-data", "train-lm",
    "tune-mert", "wsd-train",
)  # fmt: skip

_SETTINGS: dict[str, Any] = {
    "help_option_names": ["-h", "--help"],
    "show_default": True,
    "max_content_width": 100,
}


def _load(name: str) -> click.Command:
    if name == "iwsltmt":
        return group
    return importlib.import_module(f"iwsltmt.cli.{name.replace('-', '_')}").command


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in COMMANDS else None


@click.group(cls=_LazyGroup)
@click.version_option(__version__)
def group() -> None:
    """Statistical machine translation, with Moses's file formats.

    \b
    Example:
      iwsltmt recipe baseline DATA=corpus SRC=it TGT=en WORK=work
      echo 'Dove si trova la stazione?' | iwsltmt translate --system work/system
    """


def run(name: str = "iwsltmt", arguments: list[str] | None = None) -> NoReturn:
    """Run a command and exit. A user's mistake or a failing machine ends in one line."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Or it starts threads that we never use.
    gc.set_threshold(200_000)  # Importing Numba makes many objects and no garbage.
    atexit.register(gc.freeze)
    logging.basicConfig(format=f"{name}: %(message)s")
    logging.getLogger("iwsltmt").setLevel(logging.INFO)
    show_progress(sys.stderr.isatty())
    _make_failed_writes_show()
    signal.signal(signal.SIGTERM, lambda number, _: _fail(name, "terminated", 128 + number))
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if instruction := os.environ.get(_completion_variable(name)):
            sys.exit(complete(name, instruction))
        invoke(name, arguments)
        sys.stdout.flush()
    except click.exceptions.Exit as request:
        sys.exit(request.exit_code)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (Exception, KeyboardInterrupt) as error:
        if not (isinstance(error, UserError | OSError | KeyboardInterrupt) or _lacks_memory(error)):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or the exit would try a failed write again.
        _fail(name, *_explain(error))
    sys.exit(0)


def _make_failed_writes_show() -> None:
    """An unbuffered standard output would ignore a short write, and a closed one is None."""
    if sys.stdout is None:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 1)
    if sys.stdout is None or isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        sys.stdout = open(1, "w", encoding="utf-8", closefd=False)  # noqa: SIM115


def invoke(name: str, arguments: list[str]) -> None:
    """Run a command in this process, and let its exceptions through."""
    command = _load(name)
    with command.make_context(name, arguments, **_SETTINGS) as context:
        command.invoke(context)


def complete(name: str, instruction: str) -> int:
    """Print a shell's completion script, or answer its question, by click's protocol."""
    from click.shell_completion import shell_complete

    variable = _completion_variable(name)
    return shell_complete(_load(name), dict(_SETTINGS), name, variable, instruction)


def _completion_variable(name: str) -> str:
    return f"_{name}_COMPLETE".upper().replace("-", "_")


def _lacks_memory(error: BaseException | None) -> bool:
    """Under a cap on memory, what fails first may be loading a library or starting a thread."""
    signs = "failed to map segment", "can't start new thread"
    if error is None or isinstance(error, UserError):
        return False
    is_named = isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)
    return is_named or _lacks_memory(error.__context__)


def _explain(error: BaseException) -> tuple[str, int]:
    """Return the message and exit status for an error."""
    if isinstance(error, KeyboardInterrupt):
        return "interrupted", 128 + signal.SIGINT
    if isinstance(error, BrokenPipeError):
        return "the output pipe was closed by its reader", 128 + signal.SIGPIPE
    if _lacks_memory(error):
        return "out of memory; use fewer threads, a lower --memory if offered, or less data", 1
    if isinstance(error, OSError) and error.strerror:
        return (f"{error.filename}: {error.strerror}" if error.filename else error.strerror), 1
    return str(error), 1


def _fail(name: str, message: str, status: int) -> NoReturn:
    click.echo(f"{name}: error: {message}", err=True)
    sys.exit(status)


main = run
align = functools.partial(run, "align")
decode = functools.partial(run, "decode")
extract_phrases = functools.partial(run, "extract-phrases")
ner_tag = functools.partial(run, "ner-tag")
rerank = functools.partial(run, "rerank")
train_lm = functools.partial(run, "train-lm")
tune_mert = functools.partial(run, "tune-mert")
select_data = functools.partial(run, "select-data")
wsd_train = functools.partial(run, "wsd-train")
