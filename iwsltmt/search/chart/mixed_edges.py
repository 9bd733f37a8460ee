"""The edges of a piece under a mixture of language models.

The backoffs of several models do not add to a mixed score, as `lm_edges` needs. So here a left edge
goes on to the last word that a context can change at all, and its words are scored again through
the memo. They are the decoder's words, and the right edge is a row of `Contexts`.
"""

import numpy as np

from iwsltmt.core.hashing import mix
from iwsltmt.core.jit import inline
from iwsltmt.search.contexts import Contexts, follow
from iwsltmt.search.language_models import LanguageModels
from iwsltmt.search.workspace import Record


@inline
def add_mixed_word(
    lms: LanguageModels, contexts: Contexts, feature: int, left: Record, row: int, word: int
) -> int:
    """Append a word to the piece with the edges `left` and `row`, and return its new row."""
    row = follow(lms, contexts, feature, row, word)
    if not left.closed:
        left.words[left.length] = word
        left.scores[left.length] = contexts.entries[np.uint64(row)].score
        left.key, left.length = mix(left.key, word), left.length + 1
        left.closed = not _sees_beyond(lms, contexts, feature, row, left.length)
    return row


@inline
def _sees_beyond(
    lms: LanguageModels, contexts: Contexts, feature: int, row: int, words: int
) -> bool:
    """Tell whether any model remembers all of a piece's words, and has room for one more."""
    first = lms.starts[feature]
    for index in range(first, lms.starts[feature + 1]):
        if contexts.states[row, index - first].length == words < lms.models[index].order - 1:
            return True
    return False
