"""A reranker's file. Like a moses.ini, it names the large files that its features need.

One in the model's own folder, or below, is named relative to it. Each has a fingerprint, since
weights mean nothing with another model in its place.
"""

import dataclasses
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike, copy_file
from iwsltmt.formats.archive import read_archive, write_archive
from iwsltmt.formats.text import BLOCK_BYTES, read_chunks
from iwsltmt.rerank.bayes import Bayes
from iwsltmt.rerank.linear import Linear
from iwsltmt.rerank.rankboost import RankBoost
from iwsltmt.rerank.ranker import Ranker
from iwsltmt.rerank.svm import Svm

_KIND, _VERSION = "reranker", 1
_RANKERS: dict[str, Any] = {kind.__name__: kind for kind in (Svm, RankBoost, Linear, Bayes)}


class Inputs(NamedTuple):
    """What a ranker's features are made from."""

    #: The first pass's features, with the number of values that each has.
    widths: dict[str, int]
    #: The added features that need no file of their own, and the files by their roles.
    added: list[str]
    files: dict[str, Path]
    #: How far a candidate's total usually is below the best, and each dense feature's deviation.
    gap: float
    spreads: list[float]


def save_reranker(
    inputs: Inputs, ranker: Any, path: PathLike, copies: dict[Path, Path] | None = None
) -> None:
    """Write the file. Given the `copies` made so far, it names those, and adds any others."""
    fields = {field.name: getattr(ranker, field.name) for field in dataclasses.fields(ranker)}
    arrays = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
    folder, files = Path(path).resolve().parent, {}
    for role, file in inputs.files.items():
        place = file.parent.resolve() / file.name
        if copies is not None:
            if place not in copies:
                copies[place] = folder / f"{Path(path).name}.{role}"
                copy_file(file, copies[place])
            place = copies[place]
        name = place.relative_to(folder) if place.is_relative_to(folder) else place
        files[role] = str(name), _fingerprint(file)
    settings = {
        "ranker": type(ranker).__name__,
        "fields": {name: value for name, value in fields.items() if name not in arrays},
        "inputs": inputs._asdict() | {"files": files},
    }
    write_archive(path, _KIND, _VERSION, settings, arrays)


def load_reranker(path: PathLike) -> tuple[Inputs, Ranker]:
    """Read the file. The checksum keeps damaged numbers from kernels, which trust them."""
    settings, arrays = read_archive(path, _KIND, _VERSION)
    files = {}
    for role, (name, fingerprint) in settings["inputs"]["files"].items():
        files[role] = file = Path(path).resolve().parent / name
        if not file.is_file() or _fingerprint(file) != fingerprint:
            problem = f"needs {file}, which is missing or has changed; put it back, or train again"
            raise FormatError(path, None, problem)
    ranker = _RANKERS[settings["ranker"]](**settings["fields"], **arrays)
    return Inputs(**settings["inputs"] | {"files": files}), ranker


def _fingerprint(path: Path) -> int:
    """The start is enough, because every kind of file begins with its sizes and a hash table."""
    return zlib.crc32(next(read_chunks(path, BLOCK_BYTES), b""))
