"""Restoring case from context, by naive Bayes over a word's left and right neighbours."""

import itertools

import numpy as np

from iwsltmt.core.arrays import Array, Offsets, offsets
from iwsltmt.core.files import PathLike
from iwsltmt.formats.recase import CAPITALIZED, LOWER, read_recase_model
from iwsltmt.text.casing import capitalized, lower, respelt
from iwsltmt.text.languages import Language
from iwsltmt.text.memo import Memo
from iwsltmt.text.tokenizer import fold

#: The first two words of every model: any unknown word, and the edge of a line.
UNKNOWN, EDGE = range(2)
LEFT, RIGHT = range(2)


def context_keys(words: Array, neighbours: Array, side: int) -> Offsets:
    """Return one number for each word with its neighbour on the given side."""
    return words.astype(np.int64) << 32 | neighbours.astype(np.int64) << 1 | side


class Recaser:
    """Gives the tokens of lines the case that they would have in the middle of a sentence."""

    def __init__(self, path: PathLike, language: Language) -> None:
        self._language = language
        self._model = read_recase_model(path)
        ids = {lower(form, language): word for word, form in enumerate(self._model.forms)}
        self._ids = Memo(lambda token: ids.get(lower(fold(token), language), UNKNOWN))
        self._may_change = np.delete(self._model.priors, LOWER, axis=1).sum(axis=1) > 0

    def recase(self, lines: list[list[str]]) -> None:
        """Recase lines of unescaped tokens in place. One that has a capital stays as it is."""
        model, starts = self._model, offsets(list(map(len, lines)))
        tokens = itertools.chain.from_iterable(lines)
        words = np.fromiter(map(self._ids.__getitem__, tokens), np.int64, starts[-1])
        before, after = np.r_[EDGE, words], np.r_[words, EDGE]  # Those beside each gap.
        before[starts] = after[starts] = EDGE
        places = np.flatnonzero(self._may_change[words])
        scores = model.priors[words[places]]
        for side, neighbours in (LEFT, before[places]), (RIGHT, after[places + 1]):
            keys = context_keys(words[places], neighbours, side)
            rows = model.contexts.searchsorted(keys) % len(model.contexts)
            seen = model.contexts[rows] == keys
            scores[seen] *= model.ratios[rows[seen]]
        shapes = scores.argmax(axis=1)
        numbers = starts.searchsorted(places, "right") - 1
        changes = np.column_stack([numbers, places - starts[numbers], words[places], shapes])
        for number, position, word, shape in changes[shapes != LOWER].tolist():
            token = lines[number][position]
            if shape == CAPITALIZED:
                lines[number][position] = capitalized(token, self._language)
            elif token.islower():
                lines[number][position] = respelt(token, model.forms[word])
