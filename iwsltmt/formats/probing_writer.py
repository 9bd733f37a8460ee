"""Writing a probing binary from front to back, in bounded memory.

Entries are sorted by the bucket where the search for them starts. Each then lies in that bucket or
just after the entry before it, whichever is later, so no table is ever held whole.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from iwsltmt.core.arrays import Array, Hashes, Offsets
from iwsltmt.core.errors import UserError
from iwsltmt.core.progress import progress
from iwsltmt.core.radix import Rows
from iwsltmt.core.sorting import RowSorter
from iwsltmt.formats.arpa_writer import ListedModel
from iwsltmt.formats.probing import header_bytes, layout, ngram_keys, stored_spellings
from iwsltmt.formats.probing_file import seal

#: The keys of some entries, and for each further cell of their buckets an array of 32-bit values.
_Entries = tuple[Hashes, list[Array]]


def write_probing(model: ListedModel, file: BinaryIO, memory: int, scratch: Path) -> None:
    """Write a model whose weights already carry the format's flags."""
    vocabulary, top = model.vocabulary, len(model.counts)
    buckets = layout(model.counts)[1].tolist()
    if max(buckets) > 2**32:
        raise UserError("a binary model holds under 2.8 billion n-grams an order; use --prune")

    def write_table(section: int, width: int, entries: Iterable[_Entries]) -> None:
        with RowSorter(1 + width, 1, memory, scratch) as sorter:
            for keys, values in entries:
                sorter.add(_rows(keys, values[: width - 2], buckets[section]))
            _write_buckets(sorter, buckets[section], width, file)

    def entries_of(order: int) -> Iterator[_Entries]:
        for words, *weights in model.blocks(order):
            yield ngram_keys(words, 0, order), weights
            advance(len(words))

    file.write(header_bytes(model.counts))
    file.write(np.array([0, len(vocabulary)], np.uint32).tobytes())
    write_table(0, 3, [(vocabulary.hashes[1:], [np.arange(1, len(vocabulary), dtype=np.uint32)])])
    with progress("writing the binary", sum(model.counts), "n-grams") as advance:
        for _, weights in entries_of(1):
            file.write(np.stack(weights, axis=1).tobytes())
        file.write(bytes(8))  # The spare unigram, which KenLM uses if a model lacks <unk>.
        for order in range(2, top + 1):
            write_table(order, 4 if order < top else 3, entries_of(order))
    file.write(stored_spellings(vocabulary).data)
    seal(file)


def _rows(keys: Hashes, values: list[Array], buckets: int) -> Rows:
    """Return each entry's first bucket, followed by its cells."""
    homes = (keys - keys // buckets * buckets).astype(np.uint32)  # NumPy's % is far slower.
    halves = keys.view(np.uint32)
    columns = [homes, halves[0::2], halves[1::2], *(value.view(np.uint32) for value in values)]
    return np.stack(columns, axis=1)


def _write_buckets(sorter: RowSorter, buckets: int, width: int, file: BinaryIO) -> None:
    """Write one table. A first pass finds the entries that run off its end and so come first."""
    written = 0
    for places, cells in _placed(sorter, 0):
        wrapped = cells[np.searchsorted(places, buckets) :]
        file.write(wrapped.tobytes())
        written += len(wrapped)
    whole_bucket = f"V{4 * width}"
    for places, cells in _placed(sorter, written):
        inside = np.searchsorted(places, buckets)
        piece = np.zeros(min(places[-1] + 1, buckets) - written, whole_bucket)
        piece[places[:inside] - written] = cells[:inside].view(whole_bucket)[:, 0]
        file.write(piece.view(np.uint8).data)
        written += len(piece)
    file.write(bytes(4 * width * (buckets - written)))


def _placed(sorter: RowSorter, first_free: int) -> Iterator[tuple[Offsets, Rows]]:
    """Yield blocks of entries with the buckets that they take, as if the table had no end."""
    for rows in sorter.sorted_blocks():
        steps = np.arange(len(rows))
        places = np.maximum(np.maximum.accumulate(rows[:, 0] - steps), first_free) + steps
        first_free = places[-1] + 1
        yield places, rows[:, 1:]
