"""The work of `rerank train` and `rerank apply`: files in, and files out."""

from collections.abc import Sequence
from typing import Any

from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.files import PathLike, atomic_output, require_writable
from iwsltmt.formats.nbest import format_nbest, spell
from iwsltmt.formats.text import TextSource
from iwsltmt.rerank.dense import name_files
from iwsltmt.rerank.lists import best_first, chunks_of, slice_lists, take
from iwsltmt.rerank.reranker import Reranker


def train_reranker(
    nbest: TextSource,
    source: TextSource,
    references: Sequence[TextSource],
    method: str,
    model: PathLike,
    **options: Any,
) -> None:
    """Train a reranker into the file `model`. The options are those of `Reranker.train`."""
    files = name_files(
        options.get("lms", ()), *map(options.get, ("aligner", "pos_lms", "joint_model"))
    )
    require_distinct([nbest, source, *references, options.get("docid"), *files.values()], model)
    require_writable(model)
    Reranker.train(nbest, source, references, method, **options).save(model)


def rerank_file(
    nbest: TextSource,
    source: TextSource,
    model: PathLike,
    output: PathLike = "-",
    *,
    as_lists: bool = False,
    docid: TextSource | None = None,
    threads: int | None = None,
) -> None:
    """Write each line's best candidate, or `as_lists` all of them, best first, with new totals."""
    reranker = Reranker.load(model)
    require_distinct([nbest, source, model, docid, *reranker.inputs.files.values()], output)
    with atomic_output(output) as file:
        if not as_lists:
            lines = reranker.choose(nbest, source, docid, threads)
            file.writelines(f"{line}\n".encode() for line in lines)
            return
        candidates, scores = reranker.read_and_score(nbest, source, docid, threads)
        for first, stop in chunks_of(candidates.lists):
            lists = slice_lists(candidates.lists._replace(scores=scores), first, stop)
            lists = take(lists, best_first(lists))
            texts = spell(lists.words, candidates.vocabulary)
            file.write(format_nbest(lists, first, texts, candidates.layout))
