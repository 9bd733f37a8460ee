"""A word's vector is the sum of three: its own, its beginning's and its ending's.

So rare and unknown words share in what is learnt of their like (Botha and Blunsom 2014).
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from iwsltmt.core.arrays import Array, Integers
from iwsltmt.core.vocabulary import UNKNOWN, Vocabulary

PIECES = 3

#: Words from here on are in scripts, such as Chinese, whose single characters mean much.
_WIDE = "\u2e80"
_KINDS = "w", "b", "e"


def common_pieces(words: Sequence[str], counts: Array) -> Vocabulary:
    """Return the pieces that occur twice or more. The first three stand for all the others."""
    seen: Counter[str] = Counter()
    for word, count in zip(words, counts.tolist(), strict=True):
        for piece in _pieces_of(word):
            seen[piece] += count
    return Vocabulary([*_KINDS, *(piece for piece, count in seen.items() if count > 1)])


def piece_ids(pieces: Vocabulary, words: Sequence[str]) -> Integers:
    """Return a row of PIECES ids for each word."""
    ids = pieces.find(piece for word in words for piece in _pieces_of(word)).reshape(-1, PIECES)
    return np.where(ids == UNKNOWN, np.arange(PIECES, dtype=np.int32), ids)


def _pieces_of(word: str) -> tuple[str, str, str]:
    beginning, ending = (1, 1) if word >= _WIDE else (4, 2)
    return f"w{word}", f"b{word[:beginning]}", f"e{word[-ending:]}"
