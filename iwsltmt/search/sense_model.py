"""A model of word senses: what it sees of a sentence, its classifiers, and its file."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Hashes, Offsets, Ragged
from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike
from iwsltmt.core.vocabulary import Vocabulary, hash_words
from iwsltmt.formats.archive import read_archive, write_archive
from iwsltmt.formats.nbest import spell
from iwsltmt.formats.text import Block
from iwsltmt.learn.classifiers import Classifier, Classifiers
from iwsltmt.learn.templates import Spans, Templates
from iwsltmt.tag.columns import tag_columns
from iwsltmt.tag.tagger import Tagger
from iwsltmt.text.escapes import unescape
from iwsltmt.text.memo import Memo

#: The name of the model in a folder from `wsd-train`.
FILE_NAME = "senses"

_KIND = "senses"
_VERSION = 1
_STEM_LETTERS = 5
_OWN_COLUMNS = ("word", "stem", "ending", "class")


class Column(NamedTuple):
    """The word at position `p` has the value `values[rows[p]]`."""

    values: list[str]
    rows: Array


class Contexts:
    """Describes words by their spelling and `classes`, and by a `tagger` from a treebank."""

    def __init__(self, templates: Templates, classes: Tagger, tagger: Tagger | None) -> None:
        self.templates, self.classes, self.tagger = templates, classes, tagger
        self._described = Memo(self._describe)

    def columns(self, sentences: Ragged, vocabulary: Vocabulary) -> dict[str, Column]:
        return self.own_columns(sentences, vocabulary) | self.tag_columns(sentences, vocabulary)

    def own_columns(self, sentences: Ragged, vocabulary: Vocabulary) -> dict[str, Column]:
        """Return the columns that depend on a word alone."""
        distinct, rows = np.unique(sentences.values, return_inverse=True)
        words = vocabulary.spellings.take(distinct).values.tobytes().decode().split(" ")[:-1]
        described = list(map(self._described.__getitem__, words))
        return {
            name: Column([values[index] for values in described], rows)
            for index, name in enumerate(_OWN_COLUMNS)
        }

    def tag_columns(self, sentences: Ragged, vocabulary: Vocabulary) -> dict[str, Column]:
        if self.tagger is None:
            return {}
        text = b"".join(line + b"\n" for line in spell(sentences, vocabulary))
        found = tag_columns(self.tagger, Block(text, "<sentences>", 1), self.tagger.has_parser)
        return {name: Column(values, np.arange(len(values))) for name, values in found.items()}

    def stack(self, columns: Mapping[str, Column]) -> Hashes:
        """Return the words as `templates` take them."""
        used = {name: columns[name] for name in self.templates.columns}
        return self.templates.stack({n: hash_words(v)[rows] for n, (v, rows) in used.items()})

    def _describe(self, token: str) -> tuple[str, ...]:
        word = unescape(token).lower()
        ending = word[-2:] if len(word) > 3 else word[-1:]
        return word, word[:_STEM_LETTERS], ending, *self.classes.tags(token)


class SenseModel(NamedTuple):
    """Classifier `i` chooses among the senses of the item whose key is `items[i]`; these ascend.

    Senses are numbered through all items, as in `classifiers.priors()`. Each has a key, and a line
    of UTF-8 as its name. Items and senses are phrases, or else the labels of a Senseval task.
    """

    contexts: Contexts
    items: Hashes
    sense_keys: Hashes
    sense_names: Ragged
    classifiers: Classifiers
    for_phrases: bool

    def probabilities(self, words: Hashes, spans: Spans, items: Offsets) -> Ragged:
        """Return a row for each span of stacked words, over the senses of its item."""
        return self.classifiers.classify(items, self.contexts.templates.features(words, spans))

    def names(self, senses: Offsets) -> list[str]:
        return self.sense_names.take(senses).values.tobytes().decode().split("\n")[:-1]

    def save(self, path: PathLike) -> None:
        contexts, classifiers = self.contexts, self.classifiers
        settings = {
            "templates": contexts.templates.texts,
            "vote": [classifiers.neighbour_share, classifiers.sharpness],
            "for_phrases": self.for_phrases,
        }
        arrays: dict[str, Array] = classifiers.joined._asdict() | {
            "bounds": classifiers.bounds,
            "strengths": classifiers.strengths,
            "items": self.items,
            "sense_keys": self.sense_keys,
            "names": self.sense_names.values,
            "name_starts": self.sense_names.starts,
        }
        for role, tagger in ("classes", contexts.classes), ("tagger", contexts.tagger):
            if tagger:
                settings[role], parts = tagger.parts()
                arrays |= {f"{role}.{name}": array for name, array in parts.items()}
        write_archive(path, _KIND, _VERSION, settings, arrays)

    @classmethod
    def load(cls, path: PathLike) -> "SenseModel":
        """Map a model's file, or the one in a folder from `wsd-train`."""
        if Path(path).is_dir():
            if not Path(path, FILE_NAME).is_file():
                raise FormatError(path, None, "expected a folder made by `wsd-train`")
            path = Path(path, FILE_NAME)
        settings, arrays = read_archive(path, _KIND, _VERSION)
        tagger = functools.partial(_embedded_tagger, settings, arrays)
        contexts = Contexts(
            Templates(settings["templates"]),
            tagger("classes"),
            tagger("tagger") if "tagger" in settings else None,
        )
        joined = Classifier(*(arrays[name] for name in Classifier._fields))
        classifiers = Classifiers(joined, arrays["bounds"], arrays["strengths"], *settings["vote"])
        names = Ragged(arrays["names"], arrays["name_starts"])
        items, senses = arrays["items"], arrays["sense_keys"]
        return cls(contexts, items, senses, names, classifiers, settings["for_phrases"])


def _embedded_tagger(settings: Mapping, arrays: Mapping[str, Array], role: str) -> Tagger:
    own = {name.partition(".")[2]: a for name, a in arrays.items() if name.startswith(f"{role}.")}
    return Tagger.from_parts(settings[role], own)
