"""Raw text to tokens: normalise, tokenize, escape, case and apply a scheme."""

import functools
import re
from collections.abc import Mapping
from typing import Any

from iwsltmt.core.errors import UserError
from iwsltmt.core.files import PathLike, all_or_nothing
from iwsltmt.formats.text import Block, TextSource, name_of, read_blocks, require_equal_lengths
from iwsltmt.text.casing import lower
from iwsltmt.text.escapes import escape, mark_of
from iwsltmt.text.languages import find_language
from iwsltmt.text.memo import Memo
from iwsltmt.text.placeholders.marker import Found, Marker, mark, shared
from iwsltmt.text.schemes.registry import NONE, load_scheme
from iwsltmt.text.spacing import Spacing, is_self_contained
from iwsltmt.text.splitter import Splitter
from iwsltmt.text.streams import convert_file, convert_lines
from iwsltmt.text.tokenizer import Tokenizer, fold
from iwsltmt.text.truecaser import Truecaser

_TO_SPACES = bytes.maketrans(b"\t\v\f\r", b"    ")
_SPACES = re.compile(rb"  +")
#: Stands for a chunk whose tokens depend on the rest of its line. No text holds a NUL.
_NEEDS_LINE = "\0"
#: In an unspaced script these are the plain forms.
_WIDE_SIGNS = frozenset(["“", "”", "‘", "’", "……", "——"])


class Preparer:
    """Turns raw lines into lines of escaped tokens.

    If `reversible`, marks record unusual spacing, so that `Restorer` gives the lines back. If not,
    there are no marks, and variants such as ’ and ' are folded, which suits text to be translated.

    A scheme, given by name or by a model from `train_scheme`, cuts the words further. Letters of
    unspaced scripts are each a token, unless a scheme or `whole_runs` is given. What matches
    the pattern `whole_tokens`, or the scheme's, is one token.

    `placeholders` is `numbers` or `dates` (which includes numbers). `with_values` keeps each value
    on its placeholder, for `Translator`. Neither that nor `strip_punctuation` can be reversed.

    Most chunks of text between spaces come out the same wherever they stand, so each is prepared
    once and then looked up. Only a line with some other chunk is prepared as a whole.
    """

    def __init__(
        self,
        lang: str,
        truecase_model: PathLike | None = None,
        lowercase: bool = False,
        reversible: bool = True,
        scheme: str | None = None,
        scheme_model: PathLike | None = None,
        placeholders: str | None = None,
        strip_punctuation: bool = False,
        *,
        whole_runs: bool = False,
        whole_tokens: str | None = None,
        with_values: bool = False,
    ) -> None:
        if lowercase and truecase_model is not None:
            raise UserError("text is either lowercased or truecased; ask for only one of the two")
        self._language = language = find_language(lang)
        self._lowercase = lowercase
        self.scheme = load_scheme(lang, scheme, scheme_model)
        self._segment = getattr(self.scheme.rules, "segment", None)
        splits = strip_punctuation or hasattr(self.scheme.rules, "split")
        self._splitter = Splitter(self.scheme, language, strip_punctuation) if splits else None
        self._marker = None if placeholders is None else Marker(lang, placeholders)
        self._with_values = with_values
        self._folds = not reversible
        is_lossy = self._segment or self._marker or strip_punctuation
        self._marks = reversible and hasattr(self.scheme.rules, "join") and not is_lossy
        self._truecaser = None if truecase_model is None else Truecaser(truecase_model, language)
        whole_tokens = getattr(self.scheme.rules, "whole_tokens", whole_tokens)
        self._tokenizer = Tokenizer(language, whole_runs or self.scheme.name != NONE, whole_tokens)
        self._spacing = Spacing(language)
        self._spellings = Memo(self._spell)
        self._chunks = Memo(self._prepare_chunk)

    def __call__(self, lines: TextSource) -> list[str]:
        """Return one line of tokens for each raw line."""
        return convert_lines(self.prepare_block, lines)

    def prepare_block(
        self, block: Block, parallel: Mapping[int, list[Found]] | None = None
    ) -> bytes:
        """Return the prepared lines of a block, each with its line end.

        `parallel` has the numbers and dates in a translation, by line. Only shared ones are marked.
        """
        if self._segment:
            text = self._segment(block.data.decode(), lambda rest: self._tokenize(rest.encode()))
        else:
            text = self._tokenize(block.data)
        if self._truecaser:
            text = self._truecaser.recase_starts(text)
        if self._marker:
            lines = text.split("\n")
            for index, found in enumerate(map(self._marker.find, lines)):
                if found and parallel is not None:
                    found = shared(found, parallel.get(block.first_line + index, []))
                if found:
                    lines[index] = mark(lines[index], found, self._with_values)
            text = "\n".join(lines)
        return (self._splitter.split_lines(text) if self._splitter else text).encode()

    def _tokenize(self, data: bytes) -> str:
        text = squeeze_spaces(data).decode()
        if self._language.unspaced and not self._segment:
            return "\n".join(map(self._prepare_line, text.split("\n")))
        tokens = "".join(map(self._chunks.__getitem__, text.replace("\n", "\n ").split(" ")))
        if _NEEDS_LINE not in tokens:
            return tokens
        return "\n".join(
            self._prepare_line(raw) if _NEEDS_LINE in line else line
            for raw, line in zip(text.split("\n"), tokens.split("\n"), strict=True)
        )

    def _prepare_line(self, line: str) -> str:
        tokens, gaps = self._tokenizer.split(line)
        return self._join(tokens, gaps, self._spacing.kinds(tokens))

    def _prepare_chunk(self, chunk: str) -> str:
        """Prepare a chunk, which includes the line end if it is last, and add what follows it."""
        text = chunk.removesuffix("\n")
        end = chunk[len(text) :] or " "
        if not text:
            return chunk
        if text.isascii() and text.isalpha():
            return self._spell(text) + end
        if chunk.endswith(".") and self._tokenizer.depends_on_next_word(text):
            return _NEEDS_LINE + end
        tokens, gaps = self._tokenizer.split(text, ends_line=end == "\n")
        kinds = self._spacing.kinds(tokens)
        if self._marks and (gaps[0] or gaps[-1] or not is_self_contained(kinds)):
            return _NEEDS_LINE + end
        return (self._join(tokens, gaps, kinds) or _NEEDS_LINE) + end

    def _join(self, tokens: list[str], gaps: list[str], kinds: str) -> str:
        """Spell the tokens, with a mark for each unusual gap."""
        spelt = list(map(self._spellings.__getitem__, tokens))
        if self._marks and gaps != (usual := self._spacing.gaps(self._spacing.settle(kinds))):
            parts = [""] * (len(gaps) + len(spelt))
            parts[0::2] = [mark_of(a) if a != b else "" for a, b in zip(gaps, usual, strict=True)]
            parts[1::2] = spelt
            spelt = parts
        return " ".join(filter(None, spelt))

    def _spell(self, token: str) -> str:
        if self._folds and not (self._language.unspaced and token in _WIDE_SIGNS):
            token = fold(token)
        if self._lowercase:
            token = lower(token, self._language)
        elif self._truecaser:
            token = self._truecaser.recase(token)
        return escape(token)


def squeeze_spaces(data: bytes) -> bytes:
    """Turn each run of ASCII white space into one space, or into none at the ends of a line."""
    data = _SPACES.sub(b" ", data.translate(_TO_SPACES))
    return data.replace(b" \n", b"\n").replace(b"\n ", b"\n").removeprefix(b" ")


def prepare_file(
    source: TextSource,
    output: PathLike,
    lang: str,
    truecase_model: PathLike | None = None,
    lowercase: bool = False,
    reversible: bool = True,
    threads: int | None = 1,
    parallel: TextSource | None = None,
    parallel_lang: str | None = None,
    **settings: Any,
) -> None:
    """Write the tokens of a raw text. The settings are those of `Preparer`.

    Training text with placeholders should be given its raw translation, as `parallel`.
    With more `threads`, a large file is shared among forked processes.
    """
    preparer = Preparer(lang, truecase_model, lowercase, reversible, **settings)
    if parallel is None and parallel_lang is None:
        convert_file(preparer.prepare_block, source, output, "preparing", threads)
        return
    if parallel is None or parallel_lang is None or not settings.get("placeholders"):
        raise UserError("a parallel text goes with its language and placeholders; give all three")
    found, expected = _find_in_file(parallel, parallel_lang, settings["placeholders"])
    convert = functools.partial(preparer.prepare_block, parallel=found)
    with all_or_nothing():
        lines = convert_file(convert, source, output, "preparing", threads)
        require_equal_lengths((name_of(source), lines), (name_of(parallel), expected))


def _find_in_file(source: TextSource, lang: str, kinds: str) -> tuple[dict[int, list[Found]], int]:
    """Return the numbers and dates of a raw text by line, and how many lines it has."""
    preparer, marker = Preparer(lang, reversible=False), Marker(lang, kinds)
    blocks = (block._replace(data=preparer.prepare_block(block)) for block in read_blocks(source))
    found, number = {}, 0
    for number, line in enumerate((line for block in blocks for line in block.lines()), start=1):
        if in_line := marker.find(line):
            found[number] = in_line
    return found, number
