"""The records and arenas of the chart search, and its queue of candidates."""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Hashes, Integers
from iwsltmt.core.hashing import table_size
from iwsltmt.core.jit import inline
from iwsltmt.lm.query import STATE
from iwsltmt.search.chart.lm_edges import LEFT_EDGE, SEAM
from iwsltmt.search.contexts import Contexts, make_contexts
from iwsltmt.search.forest import ARC, NODE, Forest
from iwsltmt.search.language_models import LanguageModels
from iwsltmt.search.workspace import Record

#: The first pass misjudges most the cells that open a sentence, so they get so many beams.
OPENING_EFFORT = 4
#: A longer sentence gets a narrower beam, so that it takes about as much time and memory as this.
FULL_BEAM_WORDS = 100
_SEAMS = 1 << 14

#: A translation of a cell. `first` and `last` are its words at the edges, or NONE if it has none.
#: `slot` is its place in the hash table while its cell is being filled.
ITEM = np.dtype(
    [("score", "f8"), ("height", "i4"), ("first", "i4"), ("last", "i4"), ("slot", "i4")]
)
#: A cell's items are `order[first:stop]`, best first. `inside` and `outside` are the best scores
#: of it and of the rest of the sentence when the language model sees nothing across gaps.
CELL = np.dtype([("inside", "f8"), ("outside", "f8"), ("first", "i4"), ("stop", "i4")])
#: A use of a rule, with places in `ranked` and in `order` for its option and its gaps' items.
CANDIDATE = np.dtype(
    [("priority", "f8"), ("use", "i4"), ("rank", "i4"), ("left", "i4"), ("right", "i4")]
)
#: How much of each arena is used, and the sentence's first cell.
STATUS = np.dtype([("items", "i8"), ("arcs", "i8"), ("queued", "i8"), ("base", "i8")])


class Workspace(NamedTuple):
    """One thread's memory. An item has the same index as its node in `forest`.

    `lefts` and `rights` have an item's edges for each language model in turn, but for a mixture's
    right edges, which are the `contexts` that items own. `keys` and `holders` are a hash table of
    one cell's items, `queue` is a heap, and `seams` are those lately scored.
    """

    status: Array
    forest: Forest
    cells: Array
    items: Array
    order: Integers
    lefts: Array
    rights: Array
    contexts: Contexts
    scratch: Array
    queue: Array
    keys: Hashes
    holders: Integers
    seams: Array


def make_workspace(
    cells: int, uses: int, beam: int, paths: int, lms: LanguageModels, scale: int
) -> Workspace:
    """Make room for `cells` cells of up to `uses` uses, and `paths` partial paths through them.

    `scale` multiplies the guesses.
    """
    items = scale * (min(cells, 4000) * min(beam // 2 + 2, 256) + 32 * min(beam, 4096))
    pops, models = min(OPENING_EFFORT * beam, items), len(lms.weights)
    return Workspace(
        np.zeros(1, STATUS),
        Forest(np.empty(items, NODE), np.empty(2 * (items + paths), ARC)),
        np.empty(cells, CELL),
        np.empty(items, ITEM),
        np.empty(items, np.int32),
        np.empty(items * models, LEFT_EDGE),
        np.empty(items * models, STATE),
        make_contexts(lms, items, items) if len(lms.models) > models else make_contexts(lms, 0),
        np.zeros(1, STATE),
        np.empty(uses + 4 * pops + 4, CANDIDATE),
        np.zeros(table_size(pops), np.uint64),
        np.empty(table_size(pops), np.int32),
        np.zeros(_SEAMS, SEAM),
    )


@inline
def push(work: Workspace, priority: float, use: int, rank: int, left: int, right: int) -> None:
    queue, place = work.queue, np.uint64(work.status[0].queued)
    work.status[0].queued += 1
    while place and queue[(place - np.uint64(1)) >> np.uint64(1)].priority < priority:
        parent = (place - np.uint64(1)) >> np.uint64(1)
        queue[place], place = queue[parent], parent
    _write(queue[place], priority, use, rank, left, right)


@inline
def replace_best(
    work: Workspace, priority: float, use: int, rank: int, left: int, right: int
) -> None:
    """Do what `drop_best` and `push` would, in one pass that is short for a good candidate."""
    _write(work.queue[np.uint64(work.status[0].queued)], priority, use, rank, left, right)
    work.status[0].queued += 1
    drop_best(work)


@inline
def _write(entry: Record, priority: float, use: int, rank: int, left: int, right: int) -> None:
    entry.priority, entry.use, entry.rank = priority, use, rank
    entry.left, entry.right = left, right


@inline
def drop_best(work: Workspace) -> None:
    """Remove the first candidate of the queue."""
    work.status[0].queued -= 1
    queue, last = work.queue, np.uint64(work.status[0].queued)
    place, child, one = np.uint64(0), np.uint64(1), np.uint64(1)
    while child < last:
        child += np.uint64(queue[child + one].priority > queue[child].priority)
        if child == last or queue[child].priority <= queue[last].priority:
            break
        queue[place], place, child = queue[child], child, child + child + one
    queue[place] = queue[last]
