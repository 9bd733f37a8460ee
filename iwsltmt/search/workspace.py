"""The records and arenas of the stack search. Kernels report a full arena to Python."""

from typing import Any, NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Flags, Hashes, Integers
from iwsltmt.core.hashing import table_size
from iwsltmt.search.contexts import Contexts, make_contexts
from iwsltmt.search.feature_lines import ORIENTATIONS
from iwsltmt.search.forest import ARC, NODE, Forest
from iwsltmt.search.language_models import LanguageModels

Record = Any  # One element of a record array.

#: Scores are pruned in bins, counted down from a stack's ceiling, and searched in bands of bins.
BINS = 1024
BINS_PER_BAND = 4
BANDS = BINS // BINS_PER_BAND
_MOST_PENDING = 64

#: A partial translation. All words before `gap` are translated, and none from `frontier` on;
#: `coverage` hashes the set, and `future` estimates the rest. Its last phrase is `begin` up to
#: `end`, after the hypothesis `previous`. `sibling` is the next in its stack with the same
#: coverage. `forward` is what it adds if the next phrase follows in each orientation. Twins differ
#: only in that and in their score, and share `key`.
HYPOTHESIS = np.dtype(
    [
        ("score", "f8"), ("future", "f8"), ("coverage", "u8"), ("key", "u8"),
        ("forward", "f4", ORIENTATIONS), ("gap", "i4"), ("frontier", "i4"), ("begin", "i4"),
        ("end", "i4"), ("previous", "i4"), ("sibling", "i4"), ("leaders", "i4", ORIENTATIONS),
    ],
    align=True,
)  # fmt: skip
#: A span that may follow the hypothesis `siblings` and its siblings, and the coverage it leads to.
#: `outlook` is `future` with the distortion that is by then unavoidable.
MOVE = np.dtype(
    [
        ("future", "f8"), ("outlook", "f8"), ("coverage", "u8"), ("key", "u8"), ("gap", "i4"),
        ("frontier", "i4"), ("span", "i4"), ("siblings", "i4"), ("next", "i4"),
    ],
    align=True,
)  # fmt: skip
#: A hypothesis and a move, with its ranked options `cursor` up to `stop` still to try. `gain` is
#: the score for the jump. An option's estimated total is `base` plus its own estimate.
ROW = np.dtype(
    [
        ("base", "f8"), ("gain", "f8"), ("hypothesis", "i4"), ("move", "i4"), ("cursor", "i4"),
        ("stop", "i4"), ("next", "i4"),
    ],
    align=True,
)  # fmt: skip
#: A row's option on its way to the beam, with its `gain` in score and the `key` of its state. One
#: language model has given its words before `place` a `score`, and reached the row `context`, whose
#: key is `known`. The words end at `stop`, and `last` is the key there.
PENDING = np.dtype(
    [
        ("gain", "f8"), ("score", "f8"), ("key", "u8"), ("known", "u8"), ("last", "u8"),
        ("row", "i4"), ("hypothesis", "i4"), ("option", "i4"), ("context", "i4"), ("place", "i4"),
        ("stop", "i4"),
    ],
    align=True,
)  # fmt: skip
#: The best way so far to one state of the stack being filled, and all `arcs` that lead there.
CANDIDATE = np.dtype(
    [
        ("score", "f8"), ("total", "f8"), ("row", "i4"), ("option", "i4"), ("bin", "i4"),
        ("arcs", "i4"), ("slot", "i4"),
    ],
    align=True,
)  # fmt: skip
#: How much of each arena is used. Candidates in bins after `cutoff` are out of the beam, and `kept`
#: counts the others. Freed moves are listed from `free_move`.
STATUS = np.dtype(
    [
        ("ceiling", "f8"), ("hypotheses", "i8"), ("arcs", "i8"), ("moves", "i8"), ("rows", "i8"),
        ("candidates", "i8"), ("free_move", "i8"), ("cutoff", "i8"), ("kept", "i8"), ("full", "?"),
    ],
    align=True,
)  # fmt: skip


class Workspace(NamedTuple):
    """One thread's memory. A hypothesis has the same index as its node in `forest`.

    Hypotheses own `contexts`. `moves_into[n]` lists the moves that lead to `n` translated words,
    and `bands` the rows by their next estimate. `waiting` are the `pending` with words to go.
    `keys` and `holders` are a hash table of candidates, and later of coverages.
    """

    status: Array
    forest: Forest
    hypotheses: Array
    contexts: Contexts
    moves: Array
    moves_into: Integers
    covered: Flags
    rows: Array
    bands: Integers
    pending: Array
    waiting: Integers
    candidates: Array
    histogram: Integers
    keys: Hashes
    holders: Integers


class Room(NamedTuple):
    """The sizes of the arenas that can run out, by their names in STATUS."""

    hypotheses: int
    arcs: int
    moves: int
    rows: int
    candidates: int

    @classmethod
    def guess(cls, words: int, beam: int, limit: int) -> "Room":
        """Return what is usually enough for sentences of up to `words` words."""
        width = min(beam, 1024)
        hypotheses, candidates = _most_hypotheses(words, width), 8 * width + 256
        rows = candidates * (limit + 1)
        return cls(hypotheses, 8 * hypotheses + candidates, 4 * rows, rows, candidates)

    def after(self, status: Record, words: int, beam: int) -> "Room":
        """Enlarge just the arenas that a failed search more than half filled."""
        used = {name: int(status[name]) for name in self._fields}
        used["hypotheses"] += min(int(status["kept"]), beam)
        sizes = self._asdict().items()
        room = Room(*(4 * size if 2 * used[name] > size else size for name, size in sizes))
        return room._replace(hypotheses=min(room.hypotheses, _most_hypotheses(words, beam)))


def _most_hypotheses(words: int, beam: int) -> int:
    return (words + 1) * beam + 2


def make_workspace(positions: int, words: int, lms: LanguageModels, room: Room) -> Workspace:
    """Make room for sentences of up to `words` words, in a batch with so many `positions`."""
    return Workspace(
        np.zeros(1, STATUS),
        Forest(np.empty(room.hypotheses, NODE), np.empty(room.arcs, ARC)),
        np.empty(room.hypotheses, HYPOTHESIS),
        make_contexts(lms, room.hypotheses * 8, room.hypotheses),
        np.empty(room.moves, MOVE),
        np.empty(words + 1, np.int32),
        np.zeros(positions + 1, np.bool_),
        np.empty(room.rows, ROW),
        np.empty(BANDS, np.int32),
        np.empty(_MOST_PENDING, PENDING),
        np.empty(_MOST_PENDING, np.int32),
        np.empty(room.candidates, CANDIDATE),
        np.empty(BINS, np.int32),
        np.zeros(table_size(room.candidates), np.uint64),
        np.empty(table_size(room.candidates), np.int32),
    )
