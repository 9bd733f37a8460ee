"""Every reported metric in one shape: statistics for each line, and a value for their sums."""

import functools
import string
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import regex
from sacrebleu.metrics import BLEU, CHRF, TER

from iwsltmt import __version__
from iwsltmt.core.arrays import Doubles, Ragged, offsets
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.text import block_of
from iwsltmt.formats.tokens import find_tokens
from iwsltmt.metrics import bleu, rates
from iwsltmt.metrics.bleu import References, match_ngrams
from iwsltmt.metrics.chrf import characters, chrf_statistics
from iwsltmt.metrics.meteor import Meteor
from iwsltmt.metrics.nist import ORDER, nist, nist_statistics

Split = Callable[[tuple[str, ...]], Ragged]
Count = Callable[[Ragged, References], Doubles]
Value = Callable[[Sequence[float]], float]

_UNSPLIT_BY_TER = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]\p{M}*")
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_FOLDS: dict[str, Callable[[str], str]] = {
    "mixed": str,
    "lc": str.lower,
    "lc-ascii": lambda line: line.translate(_ASCII_LOWER),
}
_RATES = {
    "WER": rates.word_errors,
    "PER": rates.unordered_errors,
    "precision": rates.precision,
    "recall": rates.recall,
}


class Metric(NamedTuple):
    """`statistics` takes the raw lines of an output, and gives a row for each."""

    statistics: Callable[[Sequence[str]], Doubles]
    value: Value
    signature: str


class Settings(NamedTuple):
    """What the metrics share. With `uniform`, all treat case and punctuation as BLEU does."""

    lang: str
    tokenizer: str
    lowercase: bool
    uniform: bool
    threads: int | None = 1


class _TER(TER):
    """sacrebleu's TER, whose `asian_support` would leave a whole line of Thai as one word."""

    def _preprocess_segment(self, sent: str) -> str:
        spaced = _UNSPLIT_BY_TER.sub(r" \g<0> ", sent) if self.asian_support else sent
        return super()._preprocess_segment(spaced)


class Catalog:
    """The metrics of a test set, given each line's references. They share its split lines."""

    def __init__(self, references: list[list[str]], settings: Settings) -> None:
        counts = list(map(len, references))
        self._count = counts[0] if len(set(counts)) == 1 else "var"
        self._starts = offsets(counts)
        self._references = tuple(line for group in references for line in group)
        self._settings, self._vocabulary = settings, Vocabulary()
        self._case = "lc" if settings.lowercase else "mixed"
        self._keeps_case = settings.uniform and not settings.lowercase
        self._bleu = BLEU(lowercase=settings.lowercase, tokenize=settings.tokenizer, force=True)
        self._words = {case: self._splitter(self._bleu.tokenizer, case) for case in _FOLDS}

    def metric(self, name: str) -> Metric:
        """Return one of `choices.METRICS`."""
        if name in _RATES:
            return self._own(_RATES[name], rates.percentage, self._case)
        makers = {"chrF": self._chrf, "TER": self._ter, "NIST": self._nist, "METEOR": self._meteor}
        if name in makers:
            return makers[name]()
        return self._sacrebleu(self._bleu, self._words[self._case], _bleu_statistics)

    def _chrf(self) -> Metric:
        chrf, fold = CHRF(lowercase=self._settings.lowercase), _FOLDS[self._case]
        split = functools.cache(lambda lines: characters(list(map(fold, lines))))
        count = functools.partial(chrf_statistics, value=chrf._compute_f_score)
        return self._sacrebleu(chrf, split, count)

    def _ter(self) -> Metric:
        unspaced = self._settings.tokenizer != "13a"
        normalized = unspaced or self._settings.uniform
        ter = _TER(normalized=normalized, asian_support=unspaced, case_sensitive=self._keeps_case)
        split = self._splitter(ter._preprocess_segment, "mixed")
        # sacrebleu prepares TER's references twice, which can split them further.
        again = tuple(map(ter._preprocess_segment, self._references))
        count = functools.partial(rates.translation_edits, threads=self._settings.threads)
        return self._sacrebleu(ter, split, count, again)

    def _nist(self) -> Metric:
        case = "lc-ascii" if self._case == "lc" and not self._settings.uniform else self._case
        count = functools.partial(nist_statistics, zero=self._vocabulary.add(["0"])[0])
        return self._own(count, nist, case, f"|order:{ORDER}")

    def _meteor(self) -> Metric:
        meteor = Meteor(self._settings.lang, self._vocabulary)
        matching = f"exact+stem|stemmer:{meteor.stemmer}" if meteor.stemmer else "exact"
        case, details = "mixed" if self._keeps_case else "lc", f"|match:{matching}|mean:lines"
        return self._own(meteor.statistics, rates.percentage, case, details)

    def _splitter(self, tokenize: Callable[[str], str], case: str) -> Split:
        @functools.cache
        def split(lines: tuple[str, ...]) -> Ragged:
            spaced = (" ".join(tokenize(_FOLDS[case](line)).split()) for line in lines)
            data, begins, ends, starts = find_tokens(block_of(spaced))
            return Ragged(self._vocabulary.add_spans(data, begins, ends), starts)

        return split

    def _own(self, count: Count, value: Value, case: str, details: str = "") -> Metric:
        split, tokenizer = self._words[case], self._settings.tokenizer
        references = References(self._starts, split(self._references))
        return Metric(
            lambda lines: count(split(tuple(lines)), references),
            value,
            f"nrefs:{self._count}|case:{case}|tok:{tokenizer}{details}|iwsltmt:{__version__}",
        )

    def _sacrebleu(
        self, metric: Any, split: Split, count: Count, lines: tuple[str, ...] = ()
    ) -> Metric:
        """Take the formula and the signature from one of sacrebleu's metrics."""
        references = References(self._starts, split(lines or self._references))
        metric.num_refs = self._count
        return Metric(
            lambda output: count(split(tuple(output)), references),
            lambda sums: metric._compute_score_from_stats(sums).score,
            str(metric.get_signature()),
        )


def _bleu_statistics(output: Ragged, references: References) -> Doubles:
    """Return BLEU's statistics as sacrebleu has them, with the two lengths first."""
    found = match_ngrams(np.arange(output.rows + 1), output, references, bleu.ORDER).statistics
    columns = [bleu.LENGTH, bleu.REFERENCE_LENGTH, *range(bleu.REFERENCE_LENGTH)]
    return found[:, columns].astype(np.float64)
