"""Scoring text by the difference between two language models of one order and vocabulary."""

import math
import threading

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Ragged, WordIds
from iwsltmt.core.hashing import mix
from iwsltmt.core.jit import inline, kernel
from iwsltmt.formats.corpus import Corpus
from iwsltmt.formats.probing import ProbingModel
from iwsltmt.lm.query import STATE, clear_state, score_word, sentence_marks
from iwsltmt.select.language_models import model_sentences

#: The difference for an n-gram that was lately scored. Most recur, and cost one look-up then.
_MEMO = np.dtype([("key", np.uint64), ("gain", np.float64)])
_MEMO_SLOTS = 1 << 18

_Models = tuple[ProbingModel, ProbingModel]


class Contrast:
    """Threads may share one. Each has a memo of its own, which changes no result."""

    def __init__(self, domain: ProbingModel, general: ProbingModel) -> None:
        self._models, self._own = (domain, general), threading.local()

    def score(self, text: Corpus) -> Doubles:
        """Return by sentence ln p(domain) - ln p(general) per token, of which its end is one."""
        if not hasattr(self._own, "memo"):
            self._own.memo = np.zeros(_MEMO_SLOTS, _MEMO)
        sentences = model_sentences(self._models[0], text)
        words, gains = np.empty(sentences.lengths().max() + 2, np.int32), np.zeros(sentences.rows)
        marks, states = sentence_marks(self._models[0]), np.zeros((2, 2), STATE)
        _sum_gains(self._models, sentences, marks, self._own.memo, words, states, gains)
        return gains * math.log(10) / (sentences.lengths() + 1)


@inline
def _gain(models: _Models, words: WordIds, first: int, last: int, states: Array) -> float:
    """Score `words[first]` up to `words[last]`, and return the difference for the last.

    The models' states before word `w` are `states[w & 1]`.
    """
    gain = 0.0
    for position in range(first, last + 1):
        before, after = states[position & 1], states[~position & 1]
        gain = score_word(models[0], before[0], words[position], after[0])
        gain -= score_word(models[1], before[1], words[position], after[1])
    return gain


@kernel
def _sum_gains(
    models: _Models, sentences: Ragged, marks: tuple[int, int],
    memo: Array, words: WordIds, states: Array, gains: Doubles,
) -> None:  # fmt: skip
    """The models skip the words that the memo answers for, and catch up when it does not."""
    for sentence in range(len(gains)):
        begin, end = sentences.starts[sentence], sentences.starts[sentence + 1]
        words[0], words[end - begin + 1] = marks
        for position in range(begin, end):
            words[position - begin + 1] = sentences.values[position]
        reached = -1
        for last in range(1, end - begin + 2):
            first, key = max(last + 1 - models[0].order, 0), np.uint64(0)
            for position in range(first, last + 1):
                key = mix(key, words[np.uint64(position)])
            slot = memo[key & np.uint64(_MEMO_SLOTS - 1)]
            if slot.key != key:
                if reached < first:
                    reached = first
                    clear_state(states[first & 1, 0])
                    clear_state(states[first & 1, 1])
                slot.key, slot.gain = key, _gain(models, words, reached, last, states)
                reached = last + 1
            gains[sentence] += slot.gain
