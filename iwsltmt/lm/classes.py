"""Word classes for a language model, which knows each class by its number in the class file."""

import numpy as np

from iwsltmt.core.arrays import Hashes
from iwsltmt.core.vocabulary import Vocabulary, hash_words
from iwsltmt.formats.text import TextSource
from iwsltmt.formats.word_classes import read_class_numbers


class WordClasses:
    """The classes of a file from `iwsltmt cluster-words` or mkcls. `names` are their numbers."""

    def __init__(self, source: TextSource) -> None:
        listed = read_class_numbers(source)
        numbers, classes = np.unique(list(listed.values()), return_inverse=True)
        self.names = list(map(str, numbers.tolist()))
        self._words = Vocabulary([*listed, "<s>", "</s>"])
        self._hashes = np.full(len(self._words) + 1, hash_words(["<unk>"])[0])
        self._hashes[: len(listed)] = hash_words(self.names)[classes]
        self._hashes[self._words.find(["<s>", "</s>"])] = hash_words(["<s>", "</s>"])

    def of(self, words: Hashes) -> Hashes:
        """Return the hash of each word's class, or that of `<unk>` for none. Marks are kept."""
        return self._hashes[self._words.find_hashes(words)]
