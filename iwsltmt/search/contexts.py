"""Scoring words in their contexts, with a memo.

A context is what a language model feature remembers: a state for each of its models. The search
asks for the same word in the same context again and again, so most answers come from a table that
fits in the processor's cache. That is also why a mixture costs far less than its models would.
"""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Offsets, Ragged
from iwsltmt.core.casts import int64
from iwsltmt.core.hashing import Hash, mix, table_size
from iwsltmt.core.intrinsics import prefetch
from iwsltmt.core.jit import inline, kernel
from iwsltmt.lm.query import STATE, clear_state, prefetch_word
from iwsltmt.search.forest import GAP, NONE
from iwsltmt.search.language_models import BEGIN, END, LanguageModels, model_at, score_next

#: `key` is shared by equal contexts. `asked` hashes the context before and the word that led here,
#: which got the `score`.
_ENTRY = np.dtype([("asked", "u8"), ("key", "u8"), ("score", "f8")])
_MEMO_ROWS = 1 << 12


class Contexts(NamedTuple):
    """A context is a row of `entries` and of `states`, which has a column for each model.

    The first `memo` rows are a hash table, in which a new context replaces an old one. The others
    belong to owners, such as hypotheses, which have one for each feature. `shares` are the
    mixtures' weights in the sentence at hand.
    """

    entries: Array
    states: Array
    shares: Doubles
    memo: int


def make_contexts(lms: LanguageModels, questions: int, owners: int = 1) -> Contexts:
    """Make room for about so many questions, and for the contexts of some owners."""
    memo = min(table_size(questions), _MEMO_ROWS)
    rows = memo + owners * len(lms.weights)
    entries, widest = np.empty(rows, _ENTRY), np.diff(lms.starts).max(initial=0)
    entries["asked"][:memo] = 0
    return Contexts(entries, np.empty((rows, widest), STATE), np.zeros(len(lms.models)), memo)


@inline
def own_row(lms: LanguageModels, contexts: Contexts, owner: int, feature: int) -> int:
    return contexts.memo + owner * len(lms.weights) + feature


@inline
def open_sentence(lms: LanguageModels, contexts: Contexts, sentence: int) -> None:
    """Give owner 0 the empty contexts. If the sentence has other mixtures, forget all answers."""
    differs = False
    for index in range(len(lms.models)):
        differs |= contexts.shares[index] != lms.shares[sentence, index]
        contexts.shares[index] = lms.shares[sentence, index]
    for row in range(contexts.memo if differs else 0):
        contexts.entries[row].asked = 0
    for feature in range(len(lms.weights)):
        row = own_row(lms, contexts, 0, feature)
        contexts.entries[row].key = mix(np.uint64(feature), 0)
        for column in range(contexts.states.shape[1]):
            clear_state(contexts.states[row, column])


@inline
def recall(contexts: Contexts, key: Hash, word: int) -> int:
    """Return the row of the context after a word, or NONE if the memo lacks it."""
    asked = mix(key, word)
    row = asked & np.uint64(contexts.memo - 1)
    return int64(row) if contexts.entries[row].asked == asked else NONE


@inline
def fetch_ahead(lms: LanguageModels, contexts: Contexts, feature: int, row: int, word: int) -> None:
    """Start to bring into the cache what `follow` will read and write."""
    after = mix(contexts.entries[np.uint64(row)].key, word) & np.uint64(contexts.memo - 1)
    prefetch(contexts.states, int64(after) * contexts.states.shape[1])
    first = lms.starts[np.uint64(feature)]
    for index in range(first, lms.starts[np.uint64(feature + 1)]):
        state = contexts.states[np.uint64(row), np.uint64(index - first)]
        prefetch_word(model_at(lms, index), state, lms.ids[np.uint64(word), np.uint64(index)])


@inline
def follow(lms: LanguageModels, contexts: Contexts, feature: int, row: int, word: int) -> int:
    """Return the context after a word, whose entry has its score. The next call may replace it."""
    asked = mix(contexts.entries[np.uint64(row)].key, word)
    after = int64(asked & np.uint64(contexts.memo - 1))
    if contexts.entries[np.uint64(after)].asked != asked:
        after ^= after == row
        entry, states = contexts.entries[np.uint64(after)], contexts.states
        entry.score, entry.key = score_next(
            lms, feature, contexts.shares, word, states[np.uint64(row)], states[np.uint64(after)]
        )
        entry.asked = asked
    return after


@inline
def keep(lms: LanguageModels, contexts: Contexts, feature: int, row: int, owner: int) -> None:
    """Make a context an owner's."""
    own = np.uint64(own_row(lms, contexts, owner, feature))
    contexts.entries[own].key = contexts.entries[np.uint64(row)].key
    for column in range(lms.starts[feature + 1] - lms.starts[feature]):
        contexts.states[own, column] = contexts.states[np.uint64(row), column]


def estimate_phrases(lms: LanguageModels, phrases: Ragged) -> Doubles:
    """Return the weighted score of each phrase, with no context before it or after a gap."""
    scores = _scored(lms, phrases, np.array([0, phrases.rows]), len(lms.shares) - 1, False)
    return (scores * lms.weights).sum(axis=1)


def score_translations(lms: LanguageModels, words: Ragged, starts: Offsets, first: int) -> Doubles:
    """Return each feature's score for whole translations, of the sentences from `first` on.

    `starts` cuts the rows of `words` by sentence.
    """
    return _scored(lms, words, starts, first, True)


def _scored(
    lms: LanguageModels, texts: Ragged, starts: Offsets, first: int, whole: bool
) -> Doubles:
    scores = np.zeros((texts.rows, len(lms.weights)))
    contexts = make_contexts(lms, len(texts.values) // 4)
    _score_texts(lms, contexts, texts, starts, first, whole, scores)
    return scores


@kernel
def _score_texts(
    lms: LanguageModels, contexts: Contexts, texts: Ragged, starts: Offsets, first: int,
    whole: bool, scores: Doubles,
) -> None:  # fmt: skip
    for sentence in range(len(starts) - 1):
        open_sentence(lms, contexts, first + sentence)
        for text in range(starts[sentence], starts[sentence + 1]):
            begin, end = texts.starts[text], texts.starts[text + 1]
            for feature in range(len(lms.weights)):
                row = empty = own_row(lms, contexts, 0, feature)
                for place in range(begin - whole, end + whole):
                    word = BEGIN if place < begin else END if place == end else texts.values[place]
                    row = empty if word == GAP else follow(lms, contexts, feature, row, word)
                    if word != GAP and place >= begin:
                        scores[text, feature] += contexts.entries[row].score
