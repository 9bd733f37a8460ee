"""Giving each source word the case in which a model knows it."""

from collections.abc import Callable, Sequence

from iwsltmt.core.arrays import Flags
from iwsltmt.formats.text import Block, join_lines, split_tokens
from iwsltmt.text.casing import capitalized, lower
from iwsltmt.text.escapes import escape, unescape
from iwsltmt.text.languages import find_language


class CaseMatcher:
    """Respells a word that is unknown as it stands, but known in lower case or with a capital.

    So one system serves for lowercased, truecased and cased models, and a name that is unknown in
    any case reaches the output as it was written. Of a scheme's piece, only the part that is
    `plain` text changes: a tag keeps its case.
    """

    def __init__(
        self, knows: Callable[[Sequence[str]], Flags], lang: str, plain: Callable[[str], str] = str
    ) -> None:
        self._plain = plain
        self._knows = knows
        self._language = find_language(lang)

    def match_block(self, block: Block) -> bytes:
        lines = [split_tokens(line) for line in block.lines()]
        words = list({word: None for line in lines for word in line})
        unknown = [word for word, known in zip(words, self._knows(words), strict=True) if not known]
        respelt: dict[str, str] = {}
        for spell in (self._capitalized, self._lowercased):  # The later one wins.
            forms = list(map(spell, unknown))
            respelt |= {
                w: f
                for w, f, known in zip(unknown, forms, self._knows(forms), strict=True)
                if known
            }
        return join_lines(" ".join(map(respelt.get, line, line)) for line in lines)

    def _lowercased(self, word: str) -> str:
        piece = unescape(word)
        text = self._plain(piece)
        return escape(piece.replace(text, lower(text, self._language), 1))

    def _capitalized(self, word: str) -> str:
        piece = unescape(self._lowercased(word))
        text = self._plain(piece)
        return escape(piece.replace(text, capitalized(text, self._language), 1))
