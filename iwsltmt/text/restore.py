"""Tokens to finished text: recase, unescape and join."""

import itertools
import operator

from iwsltmt.core.files import PathLike
from iwsltmt.formats.text import Block, TextSource, join_lines, split_tokens
from iwsltmt.text.casing import capitalized, sentence_starts
from iwsltmt.text.escapes import gap_of, mark_of, unescape
from iwsltmt.text.languages import find_language
from iwsltmt.text.memo import Memo
from iwsltmt.text.schemes.registry import load_scheme
from iwsltmt.text.schemes.sentencepiece import join_pieces
from iwsltmt.text.spacing import WORD_KINDS, Spacing
from iwsltmt.text.streams import convert_file, convert_lines

#: What Moses's tokenizer leaves of a hyphen inside a word, under its option -a.
_SPLIT_HYPHEN = " @-@ "
_GLUED_HYPHEN = f" {mark_of('')} - {mark_of('')} "


class Restorer:
    """Turns lines of tokens, from `Preparer`, Moses's tokenizer or a decoder, into ordinary text.

    `capitalize` gives each sentence a capital first letter. A recasing model does that too.
    A scheme, given by name or by its model, is undone first.
    """

    def __init__(
        self,
        lang: str,
        recase_model: PathLike | None = None,
        capitalize: bool = False,
        scheme: str | None = None,
        scheme_model: PathLike | None = None,
    ) -> None:
        self.scheme = load_scheme(lang, scheme, scheme_model, target=True)
        self._language = find_language(lang)
        self._spacing = Spacing(self._language)
        self._capitalize = capitalize or recase_model is not None
        self._recaser = None
        if recase_model is not None:
            from iwsltmt.text.recaser import Recaser  # NumPy is slow to import.

            self._recaser = Recaser(recase_model, self._language)
        self._unescaped = Memo(unescape)
        self._marks = Memo(gap_of)

    def __call__(self, lines: TextSource) -> list[str]:
        """Return one finished line for each line of tokens."""
        return convert_lines(self.restore_block, lines)

    def restore_block(self, block: Block) -> bytes:
        """Return the finished lines of a block, each with its line end."""
        lines = list(map(self._read_line, block.lines()))
        if self._recaser:
            self._recaser.recase([tokens for tokens, _, _ in lines])
        return join_lines(itertools.starmap(self._finish_line, lines))

    def _read_line(self, line: str) -> tuple[list[str], str, list[str]]:
        """Return a line's unescaped words, their kinds, and the gaps around them."""
        line = line.replace(_SPLIT_HYPHEN, _GLUED_HYPHEN)
        tokens = split_tokens(line)
        marked: dict[int, str] = {}
        if "&" in line:
            tokens, marked = self._take_marks(tokens)
        elif tokens:
            tokens = self._join(tokens)
        kinds = self._spacing.settle(self._spacing.kinds(tokens))
        gaps = self._spacing.gaps(kinds)
        for position, gap in marked.items():
            if gap or not _would_fuse(tokens, kinds, position):
                gaps[position] = gap
        return tokens, kinds, gaps

    def _finish_line(self, tokens: list[str], kinds: str, gaps: list[str]) -> str:
        if self._capitalize:
            for position in sentence_starts(kinds):
                tokens[position] = capitalized(tokens[position], self._language)
        return ("".join(map(operator.add, gaps, tokens)) + gaps[-1]).strip(" ")

    def _join(self, tokens: list[str]) -> list[str]:
        return self.scheme.rules.join(join_pieces(tokens))

    def _take_marks(self, tokens: list[str]) -> tuple[list[str], dict[int, str]]:
        """Return the other tokens unescaped and joined, and each marked gap by what follows it."""
        kept: list[str] = []
        marked = {}
        for gap, run in itertools.groupby(tokens, self._marks.__getitem__):
            if gap is None:
                kept += self._join(list(map(self._unescaped.__getitem__, run)))
            else:
                marked[len(kept)] = gap
        return kept, marked


def _would_fuse(tokens: list[str], kinds: str, position: int) -> bool:
    """Tell whether a gap is between two words. Only a decoder puts glue there, by mistake."""
    return (
        0 < position < len(tokens)
        and kinds[position - 1] in WORD_KINDS
        and kinds[position] in WORD_KINDS
        and (tokens[position - 1][-1] + tokens[position][0]).isalnum()
    )


def restore_file(
    source: TextSource,
    output: PathLike,
    lang: str,
    recase_model: PathLike | None = None,
    capitalize: bool = False,
    threads: int | None = 1,
    scheme: str | None = None,
    scheme_model: PathLike | None = None,
) -> None:
    """Write the finished text for lines of tokens. See `Restorer` and `prepare_file`."""
    restorer = Restorer(lang, recase_model, capitalize, scheme, scheme_model)
    convert_file(restorer.restore_block, source, output, "restoring", threads)
