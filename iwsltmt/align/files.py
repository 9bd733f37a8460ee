"""The `align` command as one call: from files of text to files of links, scores and a model."""

import contextlib

from iwsltmt.align.aligner import Aligner
from iwsltmt.align.choices import DEFAULT_MODEL, POSTERIOR, SYMMETRIZATIONS
from iwsltmt.align.shards import align_shards
from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import UserError, require_choice
from iwsltmt.core.files import PathLike, atomic_output, is_stream
from iwsltmt.formats.corpus import read_parallel
from iwsltmt.formats.link_scores import format_pair_scores, format_posteriors
from iwsltmt.formats.links import format_links
from iwsltmt.formats.pairs import read_pairs
from iwsltmt.formats.text import TextSource


def align_files(
    source: TextSource,
    target: TextSource | None,
    output: PathLike,
    *,
    model: str | None = None,
    source_classes: TextSource | None = None,
    target_classes: TextSource | None = None,
    symmetrize: str = POSTERIOR,
    save: PathLike | None = None,
    load: PathLike | None = None,
    scores: PathLike | None = None,
    posteriors: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> None:
    """Write one line of links per pair, with a model that is loaded or trained on these pairs.

    Without a `target`, the lines of `source` are `source ||| target`. `scores` and `posteriors`
    name further outputs, each with one line per pair.
    """
    require_choice("symmetrisation", symmetrize, SYMMETRIZATIONS)
    classes = source_classes, target_classes
    if load is not None and any(option is not None for option in (model, save, *classes)):
        raise UserError("--load uses a saved model as it is; leave out --model, --save and classes")
    inputs = [source, target, load, *classes]
    if inputs.count("-") > 1:
        raise UserError("only one input can be standard input; -i takes both sides in one stream")
    require_distinct(inputs, output, scores, posteriors, save)
    with contextlib.ExitStack() as stack:
        links_file = stack.enter_context(atomic_output(output))
        scores_file, posteriors_file = (
            None if path is None else stack.enter_context(atomic_output(path))
            for path in (scores, posteriors)
        )
        if save is not None:
            _require_writable(save)
        loaded = None if load is None else Aligner.load(load)
        sides = read_pairs(source) if target is None else read_parallel(source, target)
        aligner = loaded or Aligner.train_corpus(
            *sides, model or DEFAULT_MODEL, classes=classes, seed=seed, threads=threads
        )
        for part in align_shards(aligner, load, sides, symmetrize, threads):
            links_file.write(format_links(part.links))
            if scores_file:
                scores_file.write(format_pair_scores(part.scores))
            if posteriors_file:
                posteriors_file.write(format_posteriors(part.links, part.posteriors))
        if save is not None:  # Last, and once the rest is on disk: all outputs appear, or none.
            for file in filter(None, (links_file, scores_file, posteriors_file)):
                file.flush()
            aligner.save(save)


class _Probed(Exception):
    """Abandons an output that was opened only to see whether it can be."""


def _require_writable(path: PathLike) -> None:
    if not is_stream(path):
        with contextlib.suppress(_Probed), atomic_output(path):
            raise _Probed
