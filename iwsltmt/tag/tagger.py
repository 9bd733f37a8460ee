"""The one source of tags, lemmas and parses for every model that needs them."""

from collections.abc import Mapping
from typing import Any

from iwsltmt.core.arrays import Array
from iwsltmt.core.errors import UserError
from iwsltmt.core.files import PathLike
from iwsltmt.core.progress import progress
from iwsltmt.formats.conllu import Word
from iwsltmt.formats.text import TextSource, split_tokens
from iwsltmt.tag.choices import CLASSES, PARSER_EPOCHS, TAGGER_EPOCHS
from iwsltmt.tag.induced import induce_model
from iwsltmt.tag.saving import Model, load_model, model_of_parts, model_parts, save_model
from iwsltmt.tag.treebank import read_treebank, respell
from iwsltmt.tag.udpipe import train_model
from iwsltmt.text.escapes import MARK, escape, unescape
from iwsltmt.text.memo import Memo

MAX_LINE_TOKENS = 10_000

_MARK_TAG = "X"


class Tagger:
    """Analyses lines as `iwsltmt prepare` writes them, with one result for each token.

    Make one with `train`, `induce` or `load`. A line may be lowercased. Its spacing marks, such as
    `&glue;`, are hidden from the model and tagged `X`.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._forms = Memo(unescape)
        self._tokens = Memo(lambda text: escape("\xa0".join(split_tokens(text))) or "_")

    @classmethod
    def train(
        cls,
        treebank: TextSource,
        tagger_epochs: int = TAGGER_EPOCHS,
        parser_epochs: int = PARSER_EPOCHS,
        threads: int | None = None,
        lang: str | None = None,
    ) -> "Tagger":
        """Learn from CoNLL-U. No parser is trained without heads, or with no `parser_epochs`.

        With `lang`, words are first spelt as `prepare` spells that language.
        """
        if tagger_epochs < 1 or parser_epochs < 0:
            raise UserError(
                "expected 1 or more epochs for the tagger, and 0 or more for the parser"
            )
        sentences = respell(read_treebank(treebank), lang) if lang else read_treebank(treebank)
        return cls(train_model(sentences, tagger_epochs, parser_epochs, threads))

    @classmethod
    def induce(cls, text: TextSource, classes: int = CLASSES) -> "Tagger":
        """Learn word classes from tokenized text. They serve as tags; a word is its own lemma."""
        return cls(induce_model(text, classes))

    @classmethod
    def load(cls, path: PathLike) -> "Tagger":
        """Read a file from `save` or `iwsltmt tag train`."""
        return cls(load_model(path))

    def save(self, path: PathLike) -> None:
        """Write the tagger to one file."""
        save_model(self._model, path)

    def parts(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """Return the settings and arrays by which another model's archive holds this one."""
        return model_parts(self._model)

    @classmethod
    def from_parts(cls, settings: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Tagger":
        return cls(model_of_parts(settings, arrays))

    @property
    def has_parser(self) -> bool:
        return self._model.has_parser

    def tags(self, line: str) -> list[str]:
        """Return each token's tag, itself an escaped token."""
        if MARK.search(line):
            tags = [word.tag for word in self.analyze(line, parse=False)]
        else:
            tags = self._model.tag(list(map(self._forms.__getitem__, _split(line))))
        return list(map(self._tokens.__getitem__, tags))

    def lemmas(self, line: str) -> list[str]:
        """Return each token's lemma, itself an escaped token. A spacing mark stays as it is."""
        pairs = zip(split_tokens(line), self.analyze(line, parse=False), strict=True)
        return [token if MARK.fullmatch(token) else self._tokens[w.lemma] for token, w in pairs]

    def analyze(self, line: str, parse: bool = True) -> list[Word]:
        """Return each token's form, lemma and tag, and its head and relation given a parser."""
        tokens, parse = _split(line), parse and self.has_parser
        shown = [index for index, token in enumerate(tokens) if not MARK.fullmatch(token)]
        shown = shown or list(range(len(tokens)))
        words = self._model.analyze([self._forms[tokens[index]] for index in shown], parse)
        return words if len(words) == len(tokens) else _with_marks(tokens, shown, words, parse)

    def evaluate(self, treebank: TextSource) -> dict[str, float]:
        """Return the percentages of right `tags` and `lemmas` in CoNLL-U, given its words.

        With a parser there are also the attachment scores `UAS` and `LAS`, from our own tags.
        Punctuation and subtypes of relations count.
        """
        sentences, pairs = read_treebank(treebank), list[tuple[Word, Word]]()
        with progress("evaluating", len(sentences), "sentences") as advance:
            for gold in sentences:
                found = self._model.analyze([word.form for word in gold], parse=True)
                pairs += zip(gold, found, strict=True)
                advance(1)
        right = {
            "tags": [gold.tag == word.tag for gold, word in pairs],
            "lemmas": [gold.lemma == word.lemma for gold, word in pairs],
        }
        if self.has_parser and (arcs := [pair for pair in pairs if pair[0].head is not None]):
            right["UAS"] = [gold.head == word.head for gold, word in arcs]
            right["LAS"] = [(g.head, g.relation) == (w.head, w.relation) for g, w in arcs]
        return {name: 100 * sum(hits) / len(hits) for name, hits in right.items()}


def _split(line: str) -> list[str]:
    if len(tokens := split_tokens(line)) > MAX_LINE_TOKENS:
        problem = f"expected at most {MAX_LINE_TOKENS} tokens"
        raise UserError(f"{problem}; put each sentence on a line of its own")
    return tokens


def _with_marks(tokens: list[str], shown: list[int], words: list[Word], parse: bool) -> list[Word]:
    """Put the marks back. Each depends on the word before it, or else on the first word."""
    by_index = dict(zip(shown, words, strict=True))
    result, neighbour = [], shown[0]
    for index, token in enumerate(tokens):
        if word := by_index.get(index):
            result.append(word._replace(head=shown[word.head - 1] + 1) if word.head else word)
            neighbour = index
        else:
            mark = Word(token, token, _MARK_TAG)
            result.append(mark._replace(head=neighbour + 1, relation="dep") if parse else mark)
    return result
