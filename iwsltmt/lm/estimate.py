"""Estimating a model in bounded memory: the steps of training, and the sorts between them.

The text's positions are sorted by context. One scan counts all orders and one smooths them. Their
n-grams leave sorted by context, so a stable sort on the last word alone sorts them from the last
word back. That is the order of their backoffs, which then line up with them, and lmplz's order too.
"""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from iwsltmt.core.arrays import Doubles, Flags, Floats, WordIds
from iwsltmt.core.errors import UserError
from iwsltmt.core.jit import kernel
from iwsltmt.core.progress import progress
from iwsltmt.core.radix import Rows
from iwsltmt.core.sorting import RowSorter
from iwsltmt.core.spool import Spool
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.arpa import Ngrams
from iwsltmt.formats.probing import MAX_ORDER
from iwsltmt.formats.text import TextSource
from iwsltmt.lm.choices import KNESER_NEY, SMOOTHINGS
from iwsltmt.lm.classes import WordClasses
from iwsltmt.lm.counting import Pruning, Summary, count_ngrams
from iwsltmt.lm.smoothing import estimate_discounts, interpolate
from iwsltmt.lm.windows import BEGIN, SYMBOLS, UNKNOWN_WORD, read_windows, read_word_list

#: Two large stores live at a time, each with this share of the memory. Backoffs have the rest.
STORE_SHARE = 0.45


@dataclass(frozen=True)
class LmSettings:
    """What model to train. Where lmplz has a flag of the same name, it means the same."""

    order: int = 5
    #: Drop n-grams seen at most `prune[n - 1]` times. The last value holds for higher orders.
    prune: tuple[int, ...] = (0,)
    #: A list of exactly the words that the model shall have. Others are trained as `<unk>`.
    vocab: TextSource | None = None
    #: A list of words. N-grams with other words are pruned.
    limit_vocab_file: TextSource | None = None
    #: The discounts of counts 1, 2 and more, for orders whose own cannot be estimated.
    discount_fallback: tuple[float, ...] = (0.5, 1.0, 1.5)
    #: Drop `<s>`, `</s>` and `<unk>` from the text rather than refuse it.
    skip_symbols: bool = False
    #: If false, `<unk>` gets all that is discounted from unigrams, as in SRILM.
    interpolate_unigrams: bool = True
    #: Share what is discounted from unigrams among at least this many words.
    vocab_pad: int = 0
    #: Train on the classes that this file gives the words. A word with none counts as `<unk>`.
    classes: TextSource | None = None
    #: One of SMOOTHINGS. The first two are the modified kinds, with three discounts an order.
    smoothing: str = KNESER_NEY

    def __post_init__(self) -> None:
        if not 1 <= self.order <= MAX_ORDER:
            raise UserError(f"the order must be 1 to {MAX_ORDER}, not {self.order}")
        if self.smoothing not in SMOOTHINGS:
            raise UserError(f"expected the smoothing {', '.join(SMOOTHINGS)}, not {self.smoothing}")
        limits = [0, *self.prune, 2**62]
        if len(self.prune) > self.order or limits != sorted(limits):
            raise UserError(
                f"--prune takes up to {self.order} counts, one for each order, that never "
                f"decrease, such as 0 0 1; found {' '.join(map(str, self.prune))}"
            )
        fallback = self.discount_fallback
        if not 1 <= len(fallback) <= 3 or not all(0 < d <= c for c, d in enumerate(fallback, 1)):
            raise UserError(
                "--discount_fallback takes up to three discounts, above 0 and at most 1, 2 and 3"
            )
        if [self.vocab, self.limit_vocab_file, self.classes].count(None) < 2:
            raise UserError("give only one of --vocab, --limit_vocab_file and --classes")
        if self.vocab_pad and not self.interpolate_unigrams:
            raise UserError("--vocab_pad has no meaning with --interpolate_unigrams 0; drop one")


class Estimate:
    """A finished model, partly on disk, to be read order by order as often as needed."""

    def __init__(
        self, words: Vocabulary, summary: Summary, ngrams: list[RowSorter], backoffs: list[Spool]
    ) -> None:
        kept = words.spellings.take(np.flatnonzero(summary.is_kept))
        self.vocabulary = Vocabulary.from_spellings(kept)
        self.counts = summary.kept
        self._ids = (np.cumsum(summary.is_kept) - 1).astype(np.int32)
        self._is_context, self._ngrams, self._backoffs = summary.is_context, ngrams, backoffs

    def blocks(self, order: int) -> Iterator[Ngrams]:
        """Yield the n-grams of one order. Their weights carry a probing model's flags."""
        unread, waiting = iter(self._backoffs[order - 1]), np.empty(0, np.float32)
        for rows in self._ngrams[order - 1].sorted_blocks():
            parts, size = [waiting], len(waiting)
            while size < len(rows) and (part := next(unread, None)) is not None:
                parts.append(part)
                size += len(part)
            waiting = np.concatenate(parts)
            weights = np.empty((2, len(rows)), np.float32)
            ngrams = Ngrams(np.empty((len(rows), order), np.int32), *weights)
            waiting = waiting[_join(rows, waiting, self._is_context, self._ids, ngrams) :]
            yield ngrams


@contextlib.contextmanager
def estimate(
    text: TextSource, settings: LmSettings, memory: int, scratch: Path
) -> Iterator[Estimate]:
    """Estimate a model in about `memory` bytes, and hold it for the length of a `with` block."""
    order, share = settings.order, int(memory * STORE_SHARE)
    with contextlib.ExitStack() as stores:
        with Spool(share, scratch) as counts:
            words, summary = _count_text(text, settings, counts, share, scratch)
            discounts = estimate_discounts(
                summary.frequencies, settings.smoothing, _extended(settings.discount_fallback, 3)
            )
            portions = np.array(summary.kept) / sum(summary.kept)
            ngrams = [
                stores.enter_context(RowSorter(n + 1, 1, int(share * portion), scratch))
                for n, portion in enumerate(portions, start=1)
            ]
            backoffs = [
                stores.enter_context(Spool(int((memory - 2 * share) * portion), scratch))
                for portion in portions
            ]
            base = _base_distribution(settings, summary)
            with progress(f"smoothing {order}-grams", sum(summary.kept), "n-grams") as advance:
                for smoothed in interpolate(counts, discounts, base):
                    ngrams[smoothed.order - 1].add(smoothed.rows)
                    backoffs[smoothed.order - 1].append(smoothed.backoffs)
                    advance(len(smoothed.rows))
        yield Estimate(words, summary, ngrams, backoffs)


def _count_text(
    text: TextSource, settings: LmSettings, counts: Spool, memory: int, scratch: Path
) -> tuple[Vocabulary, Summary]:
    order, vocab, limit = settings.order, settings.vocab, settings.limit_vocab_file
    classes = None if settings.classes is None else WordClasses(settings.classes)
    listed = classes.names if classes else [] if vocab is None else read_word_list(vocab)
    words = Vocabulary([*SYMBOLS, *listed])
    permitted = None if limit is None else Vocabulary([*SYMBOLS, *read_word_list(limit)])
    protected = len(words)
    with RowSorter(order, max(order - 1, 1), memory, scratch) as windows:
        for rows in read_windows(
            text, order, words, vocab is not None, settings.skip_symbols, classes
        ):
            windows.add(rows)
        allowed = (permitted or words).find_hashes(words.hashes) >= 0
        pruning = Pruning(np.array(_extended(settings.prune or (0,), order)), allowed, protected)
        return words, count_ngrams(_reported(windows), pruning, settings.smoothing, counts)


def _reported(windows: RowSorter) -> Iterator[Rows]:
    with progress("counting", len(windows), "words") as advance:
        for rows in windows.sorted_blocks():
            yield rows
            advance(len(rows))


def _extended(values: Iterable[float], length: int) -> list[float]:
    """Repeat the last value up to the given length."""
    *first, last = values
    return [*first, *itertools.repeat(last, length - len(first))]


def _base_distribution(settings: LmSettings, summary: Summary) -> Doubles:
    """Return how the mass that is discounted from unigrams is shared among the words."""
    base = np.zeros(len(summary.is_kept))
    if settings.interpolate_unigrams:
        base[:] = 1 / max(summary.kept[0] - 1, settings.vocab_pad)
        base[BEGIN] = 0
    else:
        base[UNKNOWN_WORD] = 1
    return base


@kernel
def _join(rows: Rows, backoffs: Floats, is_context: Flags, ids: WordIds, ngrams: Ngrams) -> int:
    """Unpack smoothed rows, and give the next backoff to each that has one. Return those used."""
    order, used = ngrams.words.shape[1], 0
    for row in range(len(rows)):
        for column in range(order):
            ngrams.words[row, np.uint64(order - 1 - column)] = ids[rows[row, column]]
        ngrams.probabilities[row] = np.uint32(rows[row, order]).view(np.float32)
        ngrams.backoffs[row] = -0.0
        if used < len(backoffs) and is_context[rows[row, 0]]:
            ngrams.backoffs[row] = backoffs[np.uint64(used)]
            used += 1
    return used
