"""Aligning with a saved model, in the shards of a job array. Outside a job, it aligns plainly."""

import functools
from collections.abc import Iterable, Iterator

from iwsltmt.align.aligner import Aligner, Alignments
from iwsltmt.align.bitext import alignable, even_ranges, report_overlong
from iwsltmt.cluster.shards import map_shards, shard_count
from iwsltmt.core.files import PathLike, is_stream
from iwsltmt.formats.corpus import Corpus

Sides = tuple[Corpus, Corpus]


def align_shards(
    aligner: Aligner, saved: PathLike | None, sides: Sides, symmetrize: str, threads: int | None
) -> Iterator[Alignments]:
    """Yield what `aligner.align_corpus` does. If it is `saved` in a file, shards load it there."""
    if saved is None or is_stream(saved) or shard_count() == 1:
        return aligner.align_corpus(*sides, symmetrize, threads=threads)
    report_overlong(sides[0].sentences, sides[1].sentences)
    source, target = alignable(sides[0].sentences, sides[1].sentences)
    cells = (source.lengths() + 1) * (target.lengths() + 1)
    shards = [
        (
            sides[0]._replace(sentences=source.slice(*rows)),
            sides[1]._replace(sentences=target.slice(*rows)),
        )
        for rows in even_ranges(cells, int(cells.sum()) // shard_count() + 1)
    ]
    return map_shards(functools.partial(_align, saved, symmetrize, threads), shards)


def _align(
    saved: PathLike, symmetrize: str, threads: int | None, shards: Iterable[Sides]
) -> Iterator[Alignments]:
    aligner = Aligner.load(saved)
    for sides in shards:
        yield from aligner.align_corpus(*sides, symmetrize, threads=threads)
