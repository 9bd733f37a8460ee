"""What the voters see of a word and its neighbours: spelling, tags, classes and name lists."""

import functools
import re
import unicodedata
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Flags, Hashes, Integers, Offsets, Ragged
from iwsltmt.core.vocabulary import Vocabulary, hash_spans, hash_words
from iwsltmt.formats.text import Block
from iwsltmt.formats.tokens import find_tokens
from iwsltmt.learn.templates import Spans, Templates
from iwsltmt.ner.labels import KINDS, name_spans
from iwsltmt.ner.lexicon import LONGEST, Lexicon, run_keys
from iwsltmt.tag.columns import tag_columns
from iwsltmt.tag.tagger import Tagger
from iwsltmt.text.escapes import unescape
from iwsltmt.text.memo import Memo

_WINDOW = ("-2", "-1", "", "+1", "+2")
_TEMPLATES = [
    *(column + at for column in ("word", "lemma", "tag", "usual") for at in _WINDOW),
    *(f"{affix}{size}" for affix in ("prefix", "suffix") for size in range(1, 5)),
    *(column + at for column in ("shape", "class", "seen", "listed") for at in _WINDOW[1:4]),
    *("second", "third", "last_but_one", "prefix1-1", "prefix1+1", "suffix1-1", "suffix1+1"),
    *("word-1 word", "word word+1", "word-1 word+1", "word-2 word-1", "word+1 word+2"),
    *("tag-1 word", "word tag+1", "word-1 tag", "tag word+1", "tag-1 tag", "tag tag+1"),
    *("shape-1 shape", "shape shape+1", "shape-1 shape shape+1", "shape listed"),
    *("usual-1 usual", "usual usual+1", "word-1 usual", "usual word+1", "usual shape"),
    *("usual length", "usual prefix1", "usual suffix1", "prefix1 length", "suffix1 length"),
    *("prefix1-1 length-1 length", "prefix1 length length+1", "usual suffix1+1"),
]
_PARTS = {
    **{f"prefix{size}": slice(size) for size in range(1, 5)},
    **{f"suffix{size}": slice(-size, None) for size in range(1, 5)},
    **{"second": slice(1, 2), "third": slice(2, 3), "last_but_one": slice(-2, -1)},
}
_SPELLINGS = ("word", "lemma", "shape", "length", "class", *_PARTS)
_FOLDS = 10
_SHORTENED = Memo(functools.partial(re.compile(r"(..)\1+").sub, r"\1+"))


def _shape(word: str) -> str:
    """Return the runs of capitals, small letters, digits and signs in a word."""
    return _SHORTENED["".join(map(unicodedata.category, word[:20]))]


class Text(NamedTuple):
    """Sentences, the columns that need no lexicon, and the keys of their runs of words."""

    starts: Offsets
    columns: dict[str, Hashes]
    runs: Hashes


class Memory(NamedTuple):
    """What training data showed: the types that each word was part of, and the whole names."""

    usual: Lexicon
    seen: Lexicon

    @classmethod
    def of(cls, text: Text, labels: Integers, shown: Flags) -> "Memory":
        """Remember the words that are `shown`."""
        begins, ends = name_spans(labels)
        kept = shown[begins] & (ends - begins <= LONGEST)
        names = text.runs[begins[kept], (ends - begins)[kept] - 1]
        usual = Lexicon.of(text.runs[shown, 0], KINDS[labels[shown]])
        return cls(usual, Lexicon.of(names, KINDS[labels[begins[kept]]]))

    def columns(self, runs: Hashes) -> dict[str, Hashes]:
        return {"usual": self.usual.types_of(runs[:, 0]), "seen": self.seen.matches(runs)}


def held_out_columns(text: Text, labels: Integers) -> dict[str, Hashes]:
    """Return `Memory`'s columns for training data: each tenth as the other nine remember it.

    So the voters learn how far memory can be trusted on new text.
    """
    lengths = np.diff(text.starts)
    folds = np.repeat(np.arange(len(lengths)) * _FOLDS // len(lengths), lengths)
    parts = [
        Memory.of(text, labels, folds != fold).columns(text.runs[folds == fold])
        for fold in range(_FOLDS)
    ]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


class Analyser:
    """Turns lines into features. With no `tagger`, word classes stand in for tags."""

    def __init__(self, classes: Tagger, tagger: Tagger | None, listed: Lexicon) -> None:
        self.classes, self.tagger, self.listed = classes, tagger, listed
        self._templates = Templates(_TEMPLATES)
        self._spelt = Memo(self._spell)

    def read(self, block: Block) -> Text:
        vocabulary, tokens = Vocabulary(), find_tokens(block)
        words = vocabulary.add_spans(tokens.data, tokens.begins, tokens.ends)
        distinct = vocabulary.words()
        spelt = np.frombuffer(b"".join(map(self._spelt.__getitem__, distinct)), np.uint8)
        ends = np.flatnonzero(spelt == ord(" "))
        hashes = hash_spans(spelt, np.append(0, ends + 1)[:-1], ends).reshape(-1, len(_SPELLINGS))
        columns = dict(zip(_SPELLINGS, hashes[words].T, strict=True))
        columns["tag"] = columns["class"]
        if self.tagger:
            tagged = tag_columns(self.tagger, block, parse=False)
            columns |= {name: hash_words(tagged[name]) for name in ("tag", "lemma")}
        runs = run_keys(distinct, Ragged(words, tokens.starts))
        columns["listed"] = self.listed.matches(runs)
        return Text(tokens.starts, columns, runs)

    def features(self, text: Text, remembered: dict[str, Hashes]) -> Ragged:
        """Return the keys of each word's features."""
        each = np.arange(text.starts[-1])
        words = self._templates.stack(text.columns | remembered)
        return self._templates.features(words, Spans.within(text.starts, each, each + 1))

    def _spell(self, token: str) -> bytes:
        """Return a word's `_SPELLINGS`, each followed by a space."""
        word = unescape(token)
        lower = word.lower()
        whole = word, lower, _shape(word), str(min(len(word), 6)), *self.classes.tags(token)
        return " ".join([*whole, *map(lower.__getitem__, _PARTS.values()), ""]).encode()
