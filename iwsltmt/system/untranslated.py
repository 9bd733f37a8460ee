"""Turning the pieces that the decoder only copied back into text."""

from collections.abc import Callable

from iwsltmt.formats.text import Block, join_lines, split_tokens
from iwsltmt.text.escapes import escape, unescape


def with_plain_copies(
    translate: Callable[[Block], bytes], plain: Callable[[str], str], block: Block
) -> bytes:
    """Translate a block, and spell each copied piece by a scheme's `plain`: without tags, say."""
    output = block._replace(data=translate(block))
    lines = []
    for source, target in zip(block.lines(), output.lines(), strict=True):
        tokens = split_tokens(target)
        copies = {t: escape(plain(unescape(t))) for t in set(tokens) & set(split_tokens(source))}
        lines.append(" ".join(filter(None, map(copies.get, tokens, tokens))))
    return join_lines(lines)
