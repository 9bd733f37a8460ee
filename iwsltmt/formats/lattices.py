"""Word lattices in flat arrays, and the rule that tells probabilities from logs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Bytes, Doubles, Offsets, WordIds
from iwsltmt.core.errors import FormatError
from iwsltmt.core.vocabulary import Vocabulary, hash_spans, hash_words
from iwsltmt.formats.table import LOG_ZERO

#: The word of an arc that has none, and its spelling.
EMPTY = -1
EMPTY_WORD = "*EPS*"
#: What a file's scores may be said to be.
SCORE_KINDS = ("auto", "probabilities", "logs")
#: No score, as written, is larger than this or smaller than minus this.
MAX_SCORE = 1e9
#: The most text that a lattice of many lines may have. It is held whole.
MAX_LATTICE_BYTES = 1 << 26
#: Recognisers write log 1 with rounding errors of up to this size.
_ROUNDING = 1e-3


class Lattices(NamedTuple):
    """Lattices whose nodes are numbered through all of them, in topological order.

    Lattice `l` leads from node `starts[l]` to node `starts[l + 1]`, so its final node is the first
    of the next, and an empty lattice has no node. The arcs `arc_starts[n]` up to
    `arc_starts[n + 1]`, of which there is at least one, leave node `n`. Arc `a` leads to the node
    `heads[a]`. It has the word `words[a]`, or EMPTY, and a row of `scores`, which are natural logs.
    """

    starts: Offsets
    arc_starts: Offsets
    heads: Offsets
    words: WordIds
    scores: Doubles

    @property
    def rows(self) -> int:
        return len(self.starts) - 1

    def tails(self) -> Offsets:
        """Return the node that each arc leaves."""
        return np.repeat(np.arange(len(self.arc_starts) - 1), np.diff(self.arc_starts))

    def slice(self, first: int, stop: int) -> "Lattices":
        """Return the lattices `first` up to `stop`."""
        starts = self.starts[first : stop + 1]
        arc_starts = self.arc_starts[starts[0] : starts[-1] + 1]
        arcs = slice(arc_starts[0], arc_starts[-1])
        return Lattices(
            starts - starts[0],
            arc_starts - arc_starts[0],
            self.heads[arcs] - starts[0],
            self.words[arcs],
            self.scores[arcs],
        )


def arc_words(vocabulary: Vocabulary, data: Bytes, begins: Offsets, ends: Offsets) -> WordIds:
    """Return the id of each word `data[begin:end]`, or EMPTY for `*EPS*` and the empty string.

    A byte-order mark alone is empty too, since it would vanish from the start of a written line.
    """
    hashes, (empty, mark) = hash_spans(data, begins, ends), hash_words([EMPTY_WORD, "\ufeff"])
    real = (hashes != empty) & (hashes != mark) & (ends > begins)
    words = np.full(len(begins), EMPTY, np.int32)
    words[real] = vocabulary.add_spans(data, begins[real], ends[real])
    return words


def with_log_scores(
    lattices: Lattices, kind: str, error: Callable[[int, str], FormatError]
) -> Lattices:
    """Turn scores as written into logs. `error` makes the error for an arc.

    Under `auto`, a lattice holds logs if it has a negative score, or none that is really positive.
    """
    scores = lattices.scores
    owners = np.repeat(np.arange(lattices.rows), np.diff(lattices.arc_starts[lattices.starts]))

    def in_lattice(found: Array) -> Array:
        return np.bincount(owners, found.any(axis=1), lattices.rows)[owners] > 0

    if kind == "auto":
        logs = in_lattice(scores < 0) | ~in_lattice(scores > _ROUNDING)
    else:
        logs = np.full(len(scores), kind == "logs")
    for arc in np.flatnonzero((scores < 0).any(axis=1) & ~logs)[:1]:
        raise error(arc, "expected probabilities, found a negative score; say that these are logs")
    with np.errstate(divide="ignore"):
        from_probabilities = np.maximum(np.log(np.abs(scores)), LOG_ZERO)
    return lattices._replace(scores=np.where(logs[:, None], scores, from_probabilities))
