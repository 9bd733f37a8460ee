"""One language's texts: what their files are called, and how their lines become words."""

import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path

from iwsltmt.core.arrays import Offsets, Ragged
from iwsltmt.core.files import is_stream
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.corpus import Corpus
from iwsltmt.formats.text import Block, TextSource
from iwsltmt.formats.tokens import find_tokens
from iwsltmt.text.languages import find_language
from iwsltmt.text.prepare import Preparer

_COMPRESSION = re.compile(r"\.(gz|bz2|xz|zst)$")
_CODE = re.compile(r"[a-z]{2,3}(?:[-_][A-Za-z]+)?(?=\.|$)")
_ATTACHED = re.compile(r"[^\W\d](?:[.,](?!\S)|[。，])")
_DETACHED = re.compile(r" [.,。，](?!\S)|&apos;")
_EVIDENCE_BYTES = 1 << 16

_log = logging.getLogger(__name__)


def file_endings(pool: Sequence[TextSource]) -> list[str] | None:
    """Return the shortest endings that tell two files apart, such as `en` and `fr`, if any do."""
    paths = [path for path in pool if isinstance(path, str | os.PathLike) and not is_stream(path)]
    names = [_COMPRESSION.sub("", Path(path).name).split(".") for path in paths]
    for count in range(1, min(map(len, names)) + 1) if len(names) == 2 else ():
        if len(set(endings := [".".join(parts[-count:]) for parts in names])) == 2:
            return endings
    return None


def language_of(ending: str) -> str:
    """Return the language code that an ending starts with, or that of an unknown language."""
    return match[0] if (match := _CODE.match(ending)) else "und"


def is_prepared(texts: Sequence[Block], lang: str) -> bool:
    """Tell from their beginnings whether texts are tokens, with stops and commas set apart.

    With no such signs to go by, they are, if the language is written with spaces.
    """
    raw, prepared = list[str](), list[str]()
    for text in texts:
        start = text.data[:_EVIDENCE_BYTES].decode(errors="ignore")
        if balance := len(_DETACHED.findall(start)) - len(_ATTACHED.findall(start)):
            (prepared if balance > 0 else raw).append(text.name)
    if raw and prepared:
        notice = (
            "%s looks prepared but %s raw, so both are read as raw; they match best in one form"
        )
        _log.warning(notice, prepared[0], raw[0])
    return not raw and bool(prepared or not find_language(lang).unspaced)


class Side:
    """Finds the words of lines. Raw text is prepared as the recipes do it, in lower case."""

    def __init__(self, lang: str, prepared: bool) -> None:
        self._unspaced = find_language(lang).unspaced
        scheme = "default" if self._unspaced else None
        self._preparer = (
            None if prepared else Preparer(lang, lowercase=True, reversible=False, scheme=scheme)
        )

    def prepare(self, block: Block) -> Block:
        return block._replace(data=self._preparer.prepare_block(block)) if self._preparer else block

    def encode(self, block: Block) -> Corpus:
        """Return the sentences of a block, with a vocabulary of their own."""
        return encode_tokens(self.prepare(block))

    def count_words(self, block: Block) -> Offsets:
        """Count each line's words as `wc -w` does, or in an unspaced script its tokens."""
        starts = find_tokens(self.prepare(block) if self._unspaced else block).starts
        return starts[1:] - starts[:-1]


def encode_tokens(block: Block) -> Corpus:
    """Return the sentences of a prepared block."""
    tokens, vocabulary = find_tokens(block), Vocabulary()
    words = vocabulary.add_spans(tokens.data, tokens.begins, tokens.ends)
    return Corpus(Ragged(words, tokens.starts), vocabulary, block.name)
