"""Scores of finished text by every IWSLT metric, and paired significance between outputs."""

import logging
import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from iwsltmt.core.arrays import Doubles
from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.core.progress import progress
from iwsltmt.formats.text import TextSource, composed, name_of, read_lines, require_equal_lengths
from iwsltmt.metrics import bootstrap
from iwsltmt.metrics.catalog import Catalog, Metric, Settings
from iwsltmt.metrics.choices import (
    CASE_AND_PUNCTUATION,
    CONDITIONS,
    METRICS,
    NO_CASE_OR_PUNCTUATION,
)
from iwsltmt.text.casing import lower
from iwsltmt.text.languages import find_language, primary_code
from iwsltmt.text.tokenizer import UNSPACED

#: The time that TER and METEOR take grows with the square of a line's length.
MAX_LINE_WORDS = 1000

_UNSPACED_LETTER = regex.compile(UNSPACED, regex.V1)
_SPACED_WORD = regex.compile(rf"[\p{{L}}--{UNSPACED}]+", regex.V1)
#: Not the signs that are read as words, nor those inside `don't`, `3.5` and `10:30`.
_PUNCTUATION = regex.compile(
    r"(?!(?<=[\p{L}\p{M}])['’]\p{L}|(?<=\d)[.,:]\d)[\p{P}--[%‰&#@§]]", regex.V1
)
_CHINESE = ("zh", "zho", "chi", "cmn", "yue")
_logger = logging.getLogger(__name__)


class Score(NamedTuple):
    """One metric's value, a percentage for all but NIST, and the signature of its settings.

    When outputs are compared, `interval` is half the width of the 95% confidence interval, and
    `p_value` that of the difference from the first output, by paired bootstrap (Koehn 2004).
    """

    score: float
    signature: str
    interval: float | None = None
    p_value: float | None = None


class Measured(NamedTuple):
    """Metrics by name, and each one's statistics for each output.

    These have a row for each of the `lines` that have a reference, which count from 0.
    """

    metrics: dict[str, Metric]
    statistics: dict[str, list[Doubles]]
    lines: list[int]

    def scores(self, with_intervals: bool) -> list[dict[str, Score]]:
        """Return what `compare` does."""
        by_metric = [
            _evaluate(metric, self.statistics[name], with_intervals)
            for name, metric in self.metrics.items()
        ]
        return [dict(zip(self.metrics, row, strict=True)) for row in zip(*by_metric, strict=True)]


def score(
    hypothesis: TextSource,
    references: Sequence[TextSource],
    lang: str | None = None,
    lowercase: bool = False,
    metrics: Sequence[str] = METRICS,
    condition: str | None = None,
    threads: int | None = 1,
) -> dict[str, Score]:
    """Return an output's scores by metric. Each reference is a whole text, like the output."""
    return compare([hypothesis], references, lang, lowercase, metrics, condition, threads)[0]


def compare(
    hypotheses: Sequence[TextSource],
    references: Sequence[TextSource],
    lang: str | None = None,
    lowercase: bool = False,
    metrics: Sequence[str] = METRICS,
    condition: str | None = None,
    threads: int | None = 1,
) -> list[dict[str, Score]]:
    """Return each output's scores by metric, and test each later output against the first.

    `lang` picks the tokenizer and the stemmer; without it the references' script picks the first,
    and stems are English. `condition` is `case+punc` or `no_case+no_punc`. An empty reference is
    ignored for its line, and a line with no reference at all is left out.
    """
    measured = measure(hypotheses, references, lang, lowercase, metrics, condition, threads)
    return measured.scores(with_intervals=len(hypotheses) > 1)


def measure(
    hypotheses: Sequence[TextSource],
    references: Sequence[TextSource],
    lang: str | None = None,
    lowercase: bool = False,
    metrics: Sequence[str] = METRICS,
    condition: str | None = None,
    threads: int | None = 1,
) -> Measured:
    """Return the statistics of each line that the scores of `compare` come from."""
    _check_choices(metrics, condition, lowercase)
    bare = condition == NO_CASE_OR_PUNCTUATION
    texts = _read(hypotheses, references)
    if bare:
        language = find_language(lang or "en")
        texts = [[lower(_PUNCTUATION.sub(" ", line), language) for line in text] for text in texts]
    outputs, groups, lines = _group_references(texts, len(references), name_of(references[0]))
    tokenizer = _choose_tokenizer(lang, groups)
    lang = lang or ("en" if tokenizer == "13a" else "und")
    settings = Settings(lang, tokenizer, lowercase or bare, condition is not None, threads)
    chosen = dict(zip(metrics, map(Catalog(groups, settings).metric, metrics), strict=True))
    statistics = _count(list(chosen.values()), outputs)
    notes = f"|condition:{condition}" if condition else ""
    noted = {name: one._replace(signature=one.signature + notes) for name, one in chosen.items()}
    return Measured(noted, dict(zip(chosen, statistics, strict=True)), lines)


def _check_choices(metrics: Sequence[str], condition: str | None, lowercase: bool) -> None:
    if not metrics or not set(metrics) <= set(METRICS):
        raise UserError(f"expected a list of metrics from {', '.join(METRICS)}, found {metrics!r}")
    if condition not in (None, *CONDITIONS):
        raise UserError(f"expected the condition {' or '.join(CONDITIONS)}, found {condition!r}")
    if lowercase and condition == CASE_AND_PUNCTUATION:
        raise UserError(f"the condition {condition} keeps case; leave it or --lowercase out")


def _read(hypotheses: Sequence[TextSource], references: Sequence[TextSource]) -> list[list[str]]:
    """Return the lines of each reference, and then of each output."""
    if not hypotheses or not references or isinstance(references, str | os.PathLike):
        raise UserError("expected an output, and a list of one or more references")
    sources = [*references, *hypotheses]
    if sum(name_of(source) == "<stdin>" for source in sources) > 1:
        raise UserError("only one text can come from standard input; give files for the others")
    texts = [_read_sentences(source) for source in sources]
    require_equal_lengths(*zip(map(name_of, sources), map(len, texts), strict=True))
    return texts


def _group_references(
    texts: list[list[str]], references: int, name: str
) -> tuple[list[list[str]], list[list[str]], list[int]]:
    """Return each output's lines and each line's references where there are any, and where."""
    rows = zip(*texts[:references], strict=True)
    groups = [list(filter(None, map(str.strip, lines))) for lines in rows]
    kept = [index for index, group in enumerate(groups) if group]
    if not kept:
        raise FormatError(name, None, "expected references, found no text")
    if len(kept) < len(groups):
        _logger.warning("lines left out for want of a reference: %d", len(groups) - len(kept))
    outputs = [[text[index] for index in kept] for text in texts[references:]]
    return outputs, [groups[index] for index in kept], kept


def _read_sentences(source: TextSource) -> list[str]:
    lines = list(map(composed, read_lines(source)))
    for number, line in enumerate(lines, start=1):
        if len(_UNSPACED_LETTER.sub(" x ", line).split()) > MAX_LINE_WORDS:
            problem = f"expected at most {MAX_LINE_WORDS} words; put each sentence"
            raise FormatError(name_of(source), number, f"{problem} on a line of its own")
    if sum(line.endswith(" .") for line in lines) > len(lines) / 2:
        _logger.warning("%s looks tokenized; finish it with `iwsltmt restore`", name_of(source))
    return lines


def _choose_tokenizer(lang: str | None, references: list[list[str]]) -> str:
    if lang is not None and find_language(lang).unspaced:
        return "zh" if primary_code(lang) in _CHINESE else "char"
    text = " ".join(line for group in references for line in group)
    unspaced = len(_UNSPACED_LETTER.findall(text))
    if unspaced <= len(_SPACED_WORD.findall(text)):
        return "13a"
    if lang is not None:
        raise UserError(
            f"the references are in a script without spaces, unlike {lang!r}; "
            "give the language that was translated into"
        )
    tokenizer = "zh" if len(regex.findall(r"\p{Han}", text)) > 0.9 * unspaced else "char"
    _logger.info("the references are in a script without spaces; using the tokenizer %s", tokenizer)
    return tokenizer


def _count(metrics: list[Metric], outputs: list[list[str]]) -> list[list[Doubles]]:
    """Return the statistics of each line, by metric and output."""
    statistics = []
    with progress("scoring", len(metrics), "metrics") as advance:
        for metric in metrics:
            statistics.append(list(map(metric.statistics, outputs)))
            advance(1)
    return statistics


def _evaluate(metric: Metric, statistics: list[Doubles], with_intervals: bool) -> list[Score]:
    values = [metric.value(lines.sum(axis=0).tolist()) for lines in statistics]
    if not with_intervals:
        return [Score(value, metric.signature) for value in values]
    samples = bootstrap.resample(np.array(statistics), metric.value)
    return [
        Score(
            value,
            f"{metric.signature}|bs:{bootstrap.SAMPLES}|seed:{bootstrap.SEED}",
            bootstrap.interval(drawn),
            bootstrap.p_value(samples[0], drawn, value - values[0]) if number else None,
        )
        for number, (value, drawn) in enumerate(zip(values, samples, strict=True))
    ]
