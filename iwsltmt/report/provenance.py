"""The part of the page that says what is needed to repeat a run."""

import contextlib
import hashlib
import importlib.metadata
import os
import platform
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from iwsltmt import __version__
from iwsltmt.formats.text import TextSource, join_lines
from iwsltmt.report.markup import Html, panel, table, tag

#: The libraries on which a result can depend, where they are installed.
_LIBRARIES = (
    "numba", "numpy", "sacrebleu", "regex", "rapidfuzz", "snowballstemmer", "kenlm",
    "sentencepiece", "unicode-rbnf", "fugashi", "unidic-lite", "rjieba", "opencc", "pypinyin",
    "simplemma", "ufal.udpipe",
)  # fmt: skip
_PACKAGE = Path(__file__).parents[1]


def provenance_panel(
    command: str | None,
    steps: Sequence[str],
    settings: Mapping[str, str],
    inputs: Mapping[str, TextSource],
) -> Html:
    """`steps` are the commands that `command` ran, in which a recipe's defaults can be seen."""
    listed = tag(
        "details", tag("summary", "The command of each step"), tag("pre", "\n".join(steps))
    )
    files = ([tag("bdi", name), *_checksum(source)] for name, source in inputs.items())
    return panel(
        "To repeat this",
        "The same command, inputs and versions give the same outputs.",
        command and tag("pre", command),
        listed if steps else None,
        tag("h3", "Settings"),
        table([], ([name, tag("code", value)] for name, value in settings.items()), 2),
        tag("h3", "Inputs"),
        table(["file", "SHA-256", "bytes"], files, 2),
        tag("h3", "Versions"),
        tag("p", " · ".join(_versions())),
        kind="panel.wide",
    )


def _checksum(source: TextSource) -> tuple[Html, str]:
    """Return what `sha256sum` prints for a file as it is stored, and its size."""
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as file:
            digest, size = hashlib.file_digest(file, "sha256"), file.tell()
    else:
        data = join_lines(source)
        digest, size = hashlib.sha256(data), len(data)
    return tag("code", digest.hexdigest()), f"{size:,}"


def _versions() -> Iterator[str]:
    yield f"iwsltmt {__version__} (source {_digest(sorted(_PACKAGE.rglob('*.py')))})"
    yield f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    for name in _LIBRARIES:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            yield f"{name} {importlib.metadata.version(name)}"


def _digest(paths: Iterable[Path]) -> str:
    """Tell apart checkouts that have the same version number."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]
