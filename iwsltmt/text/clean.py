"""Dropping the pairs of a tokenized corpus that would only mislead an aligner."""

import contextlib
import functools
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Flags, Ragged
from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import UserError
from iwsltmt.core.files import PathLike, all_or_nothing, atomic_output
from iwsltmt.core.progress import progress
from iwsltmt.core.threads import ordered_map
from iwsltmt.formats.parallel import Pairs, read_in_step
from iwsltmt.formats.text import SEPARATORS, TextSource

_IS_IN_TOKEN = bytes(chr(byte) not in SEPARATORS for byte in range(256))
_KEPT, _EMPTY, _OVERLONG, _LOPSIDED = range(4)


class CleaningCounts(NamedTuple):
    """How many pairs were kept, and how many dropped for each reason, the first that applies."""

    kept: int = 0
    empty: int = 0
    overlong: int = 0
    lopsided: int = 0


def clean_corpus(
    source: TextSource,
    target: TextSource,
    output_source: PathLike,
    output_target: PathLike,
    max_length: int = 80,
    max_ratio: float = 9,
    kept_lines: PathLike | None = None,
    threads: int | None = None,
) -> CleaningCounts:
    """Write the pairs whose sides have 1 to `max_length` tokens, in a ratio of at most `max_ratio`.

    `kept_lines` gets their line numbers, counted from 1.
    """
    if max_length < 1 or not max_ratio >= 1:
        raise UserError("the greatest length and the greatest ratio must each be at least 1")
    paths = [output_source, output_target, *([] if kept_lines is None else [kept_lines])]
    require_distinct([], *paths)
    counts = np.zeros(len(CleaningCounts._fields), np.int64)
    sift = functools.partial(_sift, max_length, max_ratio)
    with all_or_nothing(), contextlib.ExitStack() as stack:
        files = [stack.enter_context(atomic_output(path)) for path in paths]
        advance = stack.enter_context(progress("cleaning", unit="pairs"))
        for verdicts, texts in ordered_map(sift, read_in_step(source, target), threads):
            if kept_lines is not None:
                numbers = np.flatnonzero(verdicts == _KEPT) + counts.sum() + 1
                texts.append(b"%d\n" * len(numbers) % tuple(numbers.tolist()))
            for file, text in zip(files, texts, strict=True):
                file.write(text)
            counts += np.bincount(verdicts, minlength=len(counts))
            advance(len(verdicts))
    return CleaningCounts(*counts.tolist())


def _sift(max_length: int, max_ratio: float, pairs: Pairs) -> tuple[Array, list[bytes]]:
    """Return the verdict on each pair, and each side's kept lines."""
    shorter, longer = np.sort([_count_tokens(side) for side in pairs], axis=0)
    faults = [shorter == 0, longer > max_length, longer > max_ratio * shorter.clip(1)]
    verdicts = np.select(faults, [_EMPTY, _OVERLONG, _LOPSIDED], _KEPT)
    return verdicts, [_join(side, verdicts == _KEPT) for side in pairs]


def _count_tokens(lines: Ragged) -> Array:
    """NumPy counts a large corpus in less time than Numba takes to import."""
    in_token = np.frombuffer(lines.values.tobytes().translate(_IS_IN_TOKEN), np.bool_)
    return np.diff(np.searchsorted(np.flatnonzero(in_token[:-1] > in_token[1:]), lines.starts))


def _join(lines: Ragged, chosen: Flags) -> bytes:
    return lines.values[np.repeat(chosen, lines.lengths())].tobytes()
