"""Whole words in any language, with relatives that differ only in their endings."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

_MIN_STEM, _LONGEST_ENDING = 4, 4
#: What each letter costs, to take off and to put on, and what rarity costs.
_TAKEN, _ADDED, _FREQUENCY = 0.5, 0.3, 0.05


class Whole:
    """Tokens stay as they are. The model holds the training text's words, with their counts."""

    @classmethod
    def learn(cls, counts: Mapping[str, int]) -> dict[str, Any]:
        return {"counts": {word: count for word, count in counts.items() if any(_stems(word))}}

    def __init__(self, state: dict[str, Any]) -> None:
        self._counts = {word: max(int(n), 1) for word, n in state.get("counts", {}).items()}

    def relatives(self, piece: str) -> dict[str, float]:
        costs: dict[str, float] = {}
        for stem in _stems(piece):
            for word in self._by_stem.get(stem, ()):
                cost = _TAKEN * (len(piece) - len(stem)) + _ADDED * (len(word) - len(stem))
                costs.setdefault(word, cost + _FREQUENCY * max(0, 5 - math.log(self._counts[word])))
        return costs

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        words = defaultdict(list)
        for word in self._counts:
            for stem in _stems(word):
                words[stem].append(word)
        return words


def _stems(word: str) -> Iterator[str]:
    """Yield a word's beginnings, the longest first. Numbers and addresses have none."""
    if not any(character.isdigit() or character in "@/." for character in word):
        for length in range(len(word), max(len(word) - _LONGEST_ENDING, _MIN_STEM) - 1, -1):
            yield word[:length]
