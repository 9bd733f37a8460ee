"""mkcls's word classes: one line per word, with the word, a tab and the number of its class."""

import numpy as np

from iwsltmt.core.arrays import Integers
from iwsltmt.core.errors import FormatError
from iwsltmt.core.vocabulary import UNKNOWN, Vocabulary
from iwsltmt.formats.text import TextSource, name_of, read_lines, split_tokens

_FIRST_CLASS = 2  # mkcls keeps 0 and 1 for the sentence boundary and for rare words.
_MAX_DIGITS = 18


def format_word_classes(vocabulary: Vocabulary, classes: Integers) -> bytes:
    """Return the file for the class of each word id, in the words' byte order."""
    entries = sorted(zip(vocabulary.words(), (classes + _FIRST_CLASS).tolist(), strict=True))
    return "".join(f"{word}\t{number}\n" for word, number in entries).encode()


def read_word_classes(source: TextSource, vocabulary: Vocabulary) -> Integers:
    """Return the class of each word of `vocabulary`, by id.

    The file's classes are numbered from 0 without gaps, in their order. The words that it lacks
    share one further class.
    """
    listed = read_class_numbers(source)
    numbers, renumbered = np.unique(list(listed.values()), return_inverse=True)
    ids = vocabulary.find(listed)
    classes = np.full(len(vocabulary), len(numbers), np.int32)
    classes[ids[ids != UNKNOWN]] = renumbered[ids != UNKNOWN]
    return classes


def read_class_numbers(source: TextSource) -> dict[str, int]:
    """Return each word's class, as the file numbers it."""
    name, listed = name_of(source), dict[str, int]()
    for line_number, line in enumerate(read_lines(source), start=1):
        if not (fields := split_tokens(line)):
            continue
        word, number = fields[0], fields[-1]
        if len(fields) != 2 or not number.isdecimal() or len(number) > _MAX_DIGITS:
            problem = (
                f"expected a word and the number of its class, found {line[:40]!r}; "
                "make the file with `iwsltmt cluster-words`"
            )
            raise FormatError(name, line_number, problem)
        if listed.setdefault(word, int(number)) != int(number):
            problem = f"{word!r} is already in class {listed[word]}; give each word one class"
            raise FormatError(name, line_number, problem)
    if not listed:
        raise FormatError(name, None, "expected words and their classes, found an empty file")
    return listed
