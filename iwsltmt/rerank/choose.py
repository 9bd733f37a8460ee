"""Choosing among systems by their translations of a development set."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import UserError
from iwsltmt.core.files import PathLike, all_or_nothing
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.corpus import read_corpus
from iwsltmt.formats.text import TextSource, require_equal_lengths, write_lines
from iwsltmt.metrics.bleu import ORDER, bleu, match_ngrams
from iwsltmt.rerank.choices import MARGIN, require_range
from iwsltmt.rerank.quality import read_references


class Trial(NamedTuple):
    """A candidate's BLEU on tokens, its gain over the first candidate, and whether it won."""

    name: str
    bleu: float
    gain: float
    kept: bool


def choose_system(
    candidates: Mapping[str, TextSource],
    references: Sequence[TextSource],
    margin: float = MARGIN,
    *,
    output: PathLike | None = None,
    record: PathLike | None = None,
    step: str = "choice",
) -> list[Trial]:
    """Compare named translations. The first stays, unless the best gains `margin` BLEU over it.

    The winner's name goes to `output`. `record` gets a tab-separated line for each rival: `step`,
    its name, its BLEU, its gain, and `yes` or `no`.
    """
    if not candidates:
        raise UserError("expected a candidate or more to choose from")
    if not all(name.isprintable() for name in [step, *candidates]):
        raise UserError("expected names with no tab or line end in them")
    require_range("--margin", margin, 0, 100)
    require_distinct([*candidates.values(), *references], output, record)
    vocabulary, scores = Vocabulary(), []
    texts = [read_corpus(text, vocabulary) for text in candidates.values()]
    grouped = read_references(references, vocabulary, texts[0].name, texts[0].sentences.rows)
    require_equal_lengths(*((text.name, text.sentences.rows) for text in texts))
    for sentences, _, _ in texts:
        matches = match_ngrams(np.arange(sentences.rows + 1), sentences, grouped, ORDER)
        scores.append(100 * bleu(matches.statistics.sum(axis=0, dtype=np.float64)))
    best = int(np.argmax(scores)) if max(scores) - scores[0] >= margin else 0
    trials = [
        Trial(name, score, score - scores[0], index == best)
        for index, (name, score) in enumerate(zip(candidates, scores, strict=True))
    ]
    with all_or_nothing():
        if record is not None:
            write_lines(record, (_format(step, trial) for trial in trials[1:]))
        if output is not None:
            write_lines(output, [trials[best].name])
    return trials


def _format(step: str, trial: Trial) -> str:
    kept = "yes" if trial.kept else "no"
    return f"{step}\t{trial.name}\t{trial.bleu:.2f}\t{trial.gain:+.2f}\t{kept}"
