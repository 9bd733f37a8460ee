"""A phrase or reordering table in arrays, and the memory-mapped file that holds them."""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Floats, Hashes, Ragged
from iwsltmt.core.files import PathLike
from iwsltmt.formats.archive import damaged, read_archive, write_archive

KIND = "table"
VERSION = 1
#: Positions within a phrase are stored as bytes.
MAX_PHRASE_WORDS = 255
#: Moses's lowest log score.
LOG_ZERO = -100.0


class Table(NamedTuple):
    """Entries in the text's order, and an index of the runs of entries that share a source.

    A phrase's key is `core.hashing.mix` over its words' hashes. Run `r` has the source
    `source_keys[r]`, which ascend, and the entries `runs[r, 0]` up to `runs[r, 1]`. An unsorted
    text has several runs for a source. `scores` are natural logs. A phrase table's targets are
    `words`, which index `spellings`, with their `links`; a reordering table's are `target_keys`.
    `source_words` are the ascending hashes of a phrase table's source words, and `prefixes` the
    ascending keys of the phrases that a longer source begins with. If it `has_rules`, a
    non-terminal is a word like any other, and the labels are left out.
    """

    longest_source: int
    source_words: Hashes
    prefixes: Hashes
    source_keys: Hashes
    runs: Array
    scores: Floats
    target_keys: Hashes
    words: Ragged
    links: Ragged
    spellings: Ragged
    has_rules: bool


#: The type and number of dimensions of each stored array.
_ARRAYS = {
    "source_words": (np.uint64, 1),
    "prefixes": (np.uint64, 1),
    "source_keys": (np.uint64, 1),
    "runs": (np.int64, 2),
    "scores": (np.float32, 2),
    "target_keys": (np.uint64, 1),
    "words": (np.int32, 1),
    "word_starts": (np.int64, 1),
    "links": (np.uint8, 2),
    "link_starts": (np.int64, 1),
    "spellings": (np.uint8, 1),
    "spelling_starts": (np.int64, 1),
}


def save_table(table: Table, path: PathLike) -> None:
    arrays = [*table[1:7], *table.words, *table.links, *table.spellings]
    settings = {"longest_source": table.longest_source, "has_rules": table.has_rules}
    write_archive(path, KIND, VERSION, settings, dict(zip(_ARRAYS, arrays, strict=True)))


def map_table(path: PathLike) -> Table:
    """Map a saved table. Here only its shapes are checked; a lookup checks its entries."""
    settings, arrays = read_archive(path, KIND, VERSION)
    if {name: (array.dtype, array.ndim) for name, array in arrays.items()} != _ARRAYS:
        raise damaged(path, "unexpected arrays")
    known, prefixes, keys, runs, scores, targets, *rest = (arrays[name] for name in _ARRAYS)
    words, links, spellings = Ragged(*rest[:2]), Ragged(*rest[2:4]), Ragged(*rest[4:])
    longest = settings.get("longest_source")
    if not (
        longest in range(MAX_PHRASE_WORDS + 1)
        and runs.shape == (len(keys), 2)
        and (len(targets), words.rows) in [(len(scores), 0), (0, len(scores))]
        and links.rows == words.rows
        and links.values.shape[1] == 2
        and spellings.starts[:1].tolist() == [0]
        and spellings.starts[-1] == len(spellings.values)
        and spellings.starts.min() >= 0  # Or a length could wrap round.
        and (spellings.lengths() > 1).all()
    ):
        raise damaged(path, "arrays that do not fit together")
    index, has_rules = (known, prefixes, keys, runs), bool(settings.get("has_rules"))
    return Table(int(longest), *index, scores, targets, words, links, spellings, has_rules)  # type: ignore[arg-type]
