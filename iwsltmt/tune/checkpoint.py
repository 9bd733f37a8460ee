"""What a tuning run has done so far, kept on disk so that a killed run resumes."""

import contextlib
import hashlib
from pathlib import Path
from typing import NamedTuple

from iwsltmt import __version__
from iwsltmt.core.arrays import Doubles
from iwsltmt.core.errors import FormatError
from iwsltmt.formats.archive import read_archive, write_archive
from iwsltmt.tune.pool import Pool

_KIND = "tuning-checkpoint"
_VERSION = 1


class Progress(NamedTuple):
    """The pool, and for each decoding so far a row of `weights` and its BLEU from 0 to 100."""

    pool: Pool
    weights: Doubles
    scores: Doubles


class Checkpoint:
    """A file that only a run with the same `inputs` believes. With no path, nothing is kept."""

    def __init__(self, path: Path | None, inputs: object) -> None:
        self._path = path
        self._settings = {
            "inputs": hashlib.sha256(repr((__version__, inputs)).encode()).hexdigest()
        }

    def load(self) -> Progress | None:
        if self._path and self._path.exists():
            with contextlib.suppress(FormatError):
                settings, arrays = read_archive(self._path, _KIND, _VERSION)
                if settings == self._settings:
                    *pool, weights, scores = arrays.values()
                    return Progress(Pool(*pool), weights, scores)
        return None

    def save(self, progress: Progress) -> None:
        if self._path:
            arrays = {
                **progress.pool._asdict(),
                "weights": progress.weights,
                "scores": progress.scores,
            }
            write_archive(self._path, _KIND, _VERSION, self._settings, arrays)

    def remove(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)
