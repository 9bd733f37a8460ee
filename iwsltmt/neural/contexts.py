"""What a network sees and predicts at each word of a linked sentence pair.

One side is given, and the other is generated. As in Devlin et al. (2014), each generated word is
affiliated with the middle of its links, or else with the next linked word's. The network sees the
given words around that place and the words generated before. Ours also sees which given words are
translated by then, and predicts where the next word is affiliated (Devlin et al. 2015).
"""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Integers, Offsets, Ragged, WordIds, offsets
from iwsltmt.core.jit import inline, kernel

_WINDOW, _HISTORY, _REACH, _LONGEST_JUMP = 3, 3, 12, 6

#: An input is a word in a slot: a place in the window or history, a bag, or the slot for a mark.
_TRANSLATED, _UNTRANSLATED, _MARK = range(2 * _WINDOW + 1 + _HISTORY, 2 * _WINDOW + 4 + _HISTORY)
SLOTS = _MARK + 1
#: The first word ids are marks. One stands beyond a sentence's edges. The others have a bit for
#: whether the word is linked, and for whether each of the three nearest given words is translated.
EDGE, MARKS = 16, 17
#: A jump's class is its clipped length and whether it leads to a linked word, or else the end.
_END = 2 * (2 * _LONGEST_JUMP + 1)
JUMPS = _END + 1

_MOST_INPUTS = _MARK - 1 + 2 * _REACH + 1


class Linked(NamedTuple):
    """Sentence pairs, with links as (given position, generated position)."""

    given: Ragged
    generated: Ragged
    links: Ragged

    def take(self, rows: Offsets) -> "Linked":
        return Linked(*(part.take(rows) for part in self))

    def mirrored(self) -> "Linked":
        """Return the pairs with both sides read from right to left."""
        lasts = np.column_stack([self.given.lengths(), self.generated.lengths()]) - 1
        links = np.repeat(lasts, self.links.lengths(), axis=0) - self.links.values
        return Linked(
            _mirrored(self.given),
            _mirrored(self.generated),
            self.links._replace(values=links.astype(np.int32)),
        )


class Contexts(NamedTuple):
    """A row of `inputs`, each `word * SLOTS + slot`, for every word and jump to predict.

    Pair `p` has the rows from `starts[p]`. Its first is for the edge, and the jump from there.
    """

    inputs: Ragged
    words: WordIds
    jumps: Integers
    starts: Offsets


class _Places(NamedTuple):
    """One pair's links. Generated words count from 1 here, after the edge."""

    #: For each generated word: the sum and the number of its links, and its affiliation.
    sums: Offsets
    counts: Offsets
    affiliations: Offsets
    #: For each given word, the first generated word that is linked to it.
    firsts: Offsets


def find_contexts(pairs: Linked) -> Contexts:
    lengths = pairs.generated.lengths() + 1
    starts = offsets(lengths)
    room = (lengths * np.minimum(_MARK - 1 + pairs.given.lengths(), _MOST_INPUTS)).sum()
    inputs = Ragged(np.empty(room, np.int32), np.zeros(starts[-1] + 1, np.int64))
    words, jumps = np.empty((2, starts[-1]), np.int32)
    contexts = Contexts(inputs, words, jumps, starts)
    longest = max(lengths.max(initial=0), pairs.given.lengths().max(initial=0)) + 1
    _find(pairs, _Places(*np.empty((4, longest), np.int64)), contexts)
    return contexts


def _mirrored(sentences: Ragged) -> Ragged:
    lasts = np.repeat(sentences.starts[:-1] + sentences.starts[1:] - 1, sentences.lengths())
    return sentences._replace(values=sentences.values[lasts - np.arange(len(lasts))])


@kernel
def _find(pairs: Linked, places: _Places, contexts: Contexts) -> None:
    inputs = contexts.inputs
    for pair in range(len(contexts.starts) - 1):
        given = pairs.given.values[pairs.given.starts[pair] : pairs.given.starts[pair + 1]]
        first, stop = pairs.generated.starts[pair], pairs.generated.starts[pair + 1]
        generated = pairs.generated.values[first:stop]
        links = pairs.links.values[pairs.links.starts[pair] : pairs.links.starts[pair + 1]]
        _affiliate(links, len(given), len(generated), places)
        for step in range(len(generated) + 1):
            row = contexts.starts[pair] + step
            count = _list_inputs(
                given, generated, places, step, inputs.values[inputs.starts[row] :]
            )
            inputs.starts[row + 1] = inputs.starts[row] + count
            contexts.words[row] = _word_at(generated, step - 1)
            contexts.jumps[row] = _END if step == len(generated) else _jump(places, step)


@inline
def _affiliate(links: Array, given: int, generated: int, places: _Places) -> None:
    for step in range(generated + 1):
        places.sums[step] = places.counts[step] = 0
    for position in range(given):
        places.firsts[position] = generated + 1
    for link in range(len(links)):
        position, step = links[link, 0], links[link, 1] + 1
        places.sums[step] += position
        places.counts[step] += 1
        places.firsts[position] = min(places.firsts[position], step)
    following = given
    for step in range(generated, 0, -1):
        if places.counts[step]:
            following = places.sums[step] // places.counts[step]
        places.affiliations[step] = following
    places.affiliations[0] = -1


@inline
def _word_at(words: WordIds, position: int) -> int:
    return words[position] if 0 <= position < len(words) else EDGE


@inline
def _jump(places: _Places, step: int) -> int:
    length = places.affiliations[step + 1] - places.affiliations[step]
    clipped = min(max(length, -_LONGEST_JUMP), _LONGEST_JUMP)
    return 2 * (clipped + _LONGEST_JUMP) + (places.counts[step + 1] > 0)


@inline
def _list_inputs(
    given: WordIds, generated: WordIds, places: _Places, step: int, out: Integers
) -> int:
    """Fill in the inputs for a step, and return how many there are."""
    centre = places.affiliations[step]
    for slot in range(2 * _WINDOW + 1):
        out[slot] = _word_at(given, centre + slot - _WINDOW) * SLOTS + slot
    for slot in range(2 * _WINDOW + 1, _TRANSLATED):
        out[slot] = _word_at(generated, step - 1 - _TRANSLATED + slot) * SLOTS + slot
    count, mark = _TRANSLATED, 8 * (places.counts[step] > 0)
    for position in range(max(centre - _REACH, 0), min(centre + _REACH + 1, len(given))):
        is_translated = places.firsts[position] < step
        out[count] = given[position] * SLOTS + (_TRANSLATED if is_translated else _UNTRANSLATED)
        count += 1
        if is_translated and abs(position - centre) <= 1:
            mark += 1 << position - centre + 1
    out[count] = mark * SLOTS + _MARK
    return count + 1
