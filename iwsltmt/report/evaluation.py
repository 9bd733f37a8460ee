"""Some outputs of one test set, read and scored: as a whole, by length, and line by line."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import regex

from iwsltmt.formats.text import TextSource, name_of, read_lines, require_equal_lengths
from iwsltmt.metrics.score import measure
from iwsltmt.text.tokenizer import UNSPACED

_WORD = regex.compile(rf"{UNSPACED}|[\S--{UNSPACED}]+", regex.V1)
_LENGTH_GROUPS = 6


class LengthGroup(NamedTuple):
    """The lines whose reference has from `shortest` to `longest` words, and each output's BLEU."""

    shortest: int
    longest: int
    lines: int
    scores: list[float]


class Evaluation:
    """The first output is the baseline, and the last is the one that the report is about.

    Each text is read twice, so none may be a stream.
    """

    def __init__(
        self,
        outputs: Mapping[str, TextSource],
        references: Sequence[TextSource],
        source: TextSource | None,
        lang: str | None,
        lowercase: bool,
        condition: str | None,
        threads: int | None,
    ) -> None:
        self.source = None if source is None else list(read_lines(source))
        self._measured = measure(
            list(outputs.values()),
            references,
            lang,
            lowercase,
            condition=condition,
            threads=threads,
        )
        self.names = list(outputs)
        self.outputs = [list(read_lines(output)) for output in outputs.values()]
        self.references = [list(read_lines(reference)) for reference in references]
        self.lines = len(self.references[0])
        if source is not None and self.source is not None:
            counts = (name_of(references[0]), self.lines), (name_of(source), len(self.source))
            require_equal_lengths(*counts)
        self.scores = self._measured.scores(with_intervals=True)
        self.ignores_case = "case:lc" in self.scores[0]["BLEU"].signature

    def lengths(self) -> list[int]:
        """Return the words in each line's first reference. A Chinese character is a word."""
        groups = zip(*self.references, strict=True)
        return [len(_WORD.findall(next(filter(str.strip, group), ""))) for group in groups]

    def by_length(self) -> list[LengthGroup]:
        """Return groups of about as many lines each, from the shortest up."""
        lengths = np.array(self.lengths())[self._measured.lines]
        shares = np.linspace(0, 1, _LENGTH_GROUPS + 1)[1:]
        edges = np.unique(np.quantile(lengths, shares, method="lower")).tolist()
        value, groups = self._measured.metrics["BLEU"].value, []
        for below, longest in itertools.pairwise([-1, *edges]):
            within = (below < lengths) & (lengths <= longest)
            sums = (lines[within].sum(axis=0) for lines in self._measured.statistics["BLEU"])
            scores = [value(row.tolist()) for row in sums]
            groups.append(LengthGroup(lengths[within].min(), longest, within.sum(), scores))
        return groups

    def by_line(self) -> list[list[float | None]]:
        """Return each output's chrF on each line that has a reference.

        On one sentence, it is far steadier than BLEU, which is 0 without a match of four words.
        """
        value, found = self._measured.metrics["chrF"].value, []
        for rows in self._measured.statistics["chrF"]:
            scores = dict(zip(self._measured.lines, map(value, rows.tolist()), strict=True))
            found.append([round(scores[n], 1) if n in scores else None for n in range(self.lines)])
        return found
