"""Scoring words with a probing model, as KenLM does (Heafield 2011). Scores are log10."""

from typing import Any

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Hashes, Ragged, WordIds
from iwsltmt.core.intrinsics import prefetch
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.vocabulary import hash_words
from iwsltmt.formats.probing import (
    MAX_ORDER,
    NO_EXTENSION,
    ProbingModel,
    extend_key,
    home_cell,
    probe,
)

UNKNOWN_ID = 0
_NEXT_BUCKETS = 12  # A search often goes on so many cells, which may be in another cache line.

#: What a model remembers: the last `length` words, newest first, cut to those that can still
#: matter; the backoff of each such context; and a key that equal states share.
STATE = np.dtype(
    [
        ("key", np.uint64),
        ("length", np.int32),
        ("words", np.int32, MAX_ORDER - 1),
        ("backoffs", np.float32, MAX_ORDER - 1),
    ],
    align=True,
)
State = Any  # One record of the type STATE. A zeroed one is the empty context.


def sentence_marks(model: ProbingModel) -> tuple[int, int]:
    """Return the ids of `<s>` and `</s>`."""
    begin, end = word_ids(model, hash_words(["<s>", "</s>"])).tolist()
    return begin, end


def score_sentences(model: ProbingModel, sentences: Ragged) -> Doubles:
    """Return the score of every word and every sentence end, for sentences of the model's ids.

    Sentence `s` with its end is at `starts[s] + s` up to `starts[s + 1] + s + 1`.
    """
    scores = np.empty(len(sentences.values) + sentences.rows)
    _score_sentences(model, sentences, *sentence_marks(model), np.zeros(2, STATE), scores)
    return scores


@kernel
def word_ids(model: ProbingModel, hashes: Hashes) -> WordIds:
    """Return the model's id for each word's hash, with UNKNOWN_ID for words that it lacks."""
    ids = np.empty(len(hashes), np.int32)
    for index in range(len(hashes)):
        cell = probe(model, 0, hashes[index])
        known = cell >= 0 and model.cells[cell + 2] < np.int64(model.buckets[1])
        ids[index] = model.cells[cell + 2] if known else UNKNOWN_ID
    return ids


@inline
def clear_state(state: State) -> None:
    state.key = state.length = 0


@inline
def score_word(model: ProbingModel, before: State, word: int, after: State) -> float:
    """Return the score of `word` in the state `before`, and fill in another record, `after`."""
    key = np.uint64(word)
    cell = model.first[1] + 2 * word
    matched, newest = 1, word
    clear_state(after)
    while True:
        stored = model.values[np.uint64(cell)]
        if matched == model.order:
            break
        after.words[matched - 1] = newest
        after.backoffs[matched - 1] = model.values[np.uint64(cell + 1)]
        if model.cells[np.uint64(cell + 1)] != NO_EXTENSION:
            after.key, after.length = key + np.uint64(1), matched
        if matched > before.length or model.cells[np.uint64(cell)] >> 31:
            break
        newest = before.words[matched - 1]
        key = extend_key(key, newest)
        cell = probe(model, matched + 1, key) + 2
        if cell < 2:
            break
        matched += 1
    score = -abs(stored)
    for length in range(matched, before.length + 1):
        score += before.backoffs[np.uint64(length - 1)]
    return score


@inline
def prefetch_key(model: ProbingModel, section: int, key: Any) -> None:
    cell = home_cell(model, section, key)
    prefetch(model.cells, cell)
    prefetch(model.cells, cell + _NEXT_BUCKETS)


@inline
def prefetch_word(model: ProbingModel, before: State, word: int) -> None:
    """Start to bring into the cache every n-gram that `score_word` may look for."""
    key = np.uint64(word)
    prefetch(model.cells, model.first[1] + 2 * word)
    for length in range(min(before.length, model.order - 1)):
        key = extend_key(key, before.words[np.uint64(length)])
        prefetch_key(model, length + 2, key)


@inline
def begin_sentence(model: ProbingModel, begin_id: int, state: State, scratch: State) -> None:
    """Make `state` the one after `<s>`."""
    clear_state(scratch)
    score_word(model, scratch, begin_id, state)


@kernel
def _score_sentences(
    model: ProbingModel,
    sentences: Ragged,
    begin_id: int,
    end_id: int,
    states: Array,
    scores: Doubles,
) -> None:
    for sentence in range(len(sentences.starts) - 1):
        begin_sentence(model, begin_id, states[0], states[1])
        current, stop = 0, sentences.starts[sentence + 1]
        for position in range(sentences.starts[sentence], stop + 1):
            word = sentences.values[position] if position < stop else end_id
            scores[position + sentence] = score_word(
                model, states[current], word, states[1 - current]
            )
            current = 1 - current
