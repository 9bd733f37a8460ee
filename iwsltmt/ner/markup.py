"""Offering the decoder translations of a text's names, as Moses's XML."""

from collections.abc import Sequence
from pathlib import Path

from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.files import PathLike
from iwsltmt.formats.markup import Suggestion
from iwsltmt.formats.markup_writer import format_markup
from iwsltmt.formats.name_lists import read_names
from iwsltmt.formats.text import Block, TextSource, join_lines, split_tokens
from iwsltmt.ner.recognizer import NameRecognizer
from iwsltmt.ner.rules import NameRules
from iwsltmt.ner.transliteration import FOLDER, Transliterator
from iwsltmt.text.casing import lower
from iwsltmt.text.languages import find_language, primary_code
from iwsltmt.text.memo import Memo
from iwsltmt.text.prepare import Preparer
from iwsltmt.text.streams import convert_file, convert_lines

_SPELLINGS = 3

#: A line's names: the element's name, and the translations.
Offers = list[tuple[str, Suggestion]]


class NameMarker:
    """Finds and translates names with a folder from `ner-tag`, and any further lists of `names`.

    Translations are tokens of `target_lang`, with `lowercase` for a model that has no capitals.
    """

    def __init__(
        self,
        model: PathLike,
        names: Sequence[TextSource] = (),
        target_lang: str = "en",
        lowercase: bool = False,
        target_scheme_model: PathLike | None = None,
    ) -> None:
        self._recognizer = NameRecognizer.load(model)
        self._transliterator = Transliterator(model) if Path(model, FOLDER).exists() else None
        listed = [name for source in names for name in read_names(source)]
        is_english = primary_code(target_lang) in ("en", "eng")
        spell = Memo(self._spell).__getitem__
        self._rules = NameRules(listed + self._recognizer.names(), spell, is_english)
        self._preparer = Preparer(target_lang, reversible=False, scheme_model=target_scheme_model)
        self._language, self._lowercase = find_language(target_lang), lowercase
        self._translated = Memo(self._translate)

    def markup(self, lines: TextSource) -> list[str]:
        """Return each tokenized line with its names marked, for `-xml-input inclusive`."""
        return convert_lines(self._mark_block, lines)

    def markup_file(self, source: TextSource, output: PathLike) -> None:
        """Write what `markup` returns."""
        require_distinct([source], output)
        convert_file(self._mark_block, source, output, "marking", threads=1)

    def offers(self, block: Block) -> list[Offers]:
        """Return the translations of each line's names, with their capitals."""
        found = zip(map(split_tokens, block.lines()), self._recognizer.find_in(block), strict=True)
        return [
            [
                (kind.lower(), Suggestion(begin, end, *translated))
                for begin, end, kind in entities
                if (translated := self._translated[" ".join([kind, *words[begin:end]])])[0]
            ]
            for words, entities in found
        ]

    def in_model_case(self, words: list[str]) -> list[str]:
        return [lower(word, self._language) for word in words] if self._lowercase else words

    def format(self, line: str, offers: Offers, walls: Sequence[int] = ()) -> str:
        cased = [
            (name, one._replace(translations=list(map(self.in_model_case, one.translations))))
            for name, one in offers
        ]
        return format_markup(split_tokens(line), cased, walls)

    def _mark_block(self, block: Block) -> bytes:
        lines = map(self.format, block.lines(), self.offers(block))
        return join_lines(lines)

    def _translate(self, typed_name: str) -> tuple[list[list[str]], list[float]]:
        kind, _, tokens = typed_name.partition(" ")
        found = self._rules.translate(tokens, kind)
        return list(map(split_tokens, self._preparer(list(found)))), list(found.values())

    def _spell(self, word: str) -> list[str]:
        if self._transliterator is None:
            return []
        return [text.title() for text in self._transliterator.spellings([word], _SPELLINGS)[0]]
