"""Learning what a scheme needs from raw text."""

from collections import Counter
from collections.abc import Iterator

from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike, require_writable
from iwsltmt.formats.scheme import SchemeModel, write_scheme_model
from iwsltmt.formats.text import Block, TextSource, name_of
from iwsltmt.text.escapes import unescape
from iwsltmt.text.prepare import Preparer
from iwsltmt.text.schemes.registry import find_scheme
from iwsltmt.text.streams import count_in_shares
from iwsltmt.text.tokenizer import is_address


def train_scheme(
    source: TextSource,
    output: PathLike,
    lang: str,
    scheme: str | None = None,
    lowercase: bool = False,
    target: bool = False,
    threads: int | None = 1,
) -> None:
    """Write a model for the `scheme_model` of `Preparer` and `Restorer`, for any scheme.

    With no `scheme`, it is the language's default. A `target` has a default of its own, and takes
    only schemes that can be undone. More `threads` count a large file in forked processes.
    """
    name, kind = find_scheme(lang, scheme, target)
    require_writable(output)
    state = {}
    if hasattr(kind, "learn"):
        whole_tokens = getattr(kind, "whole_tokens", None)
        state = kind.learn(_count_tokens(source, lang, lowercase, whole_tokens, threads))
    kind(state)  # A language pack that is missing shows now.
    write_scheme_model(output, SchemeModel(lang, name, lowercase, state))


def _count_tokens(
    source: TextSource, lang: str, lowercase: bool, whole_tokens: str | None, threads: int | None
) -> dict[str, int]:
    """Count the tokens that a scheme's `split` would be given."""
    preparer = Preparer(
        lang, lowercase=lowercase, reversible=False, whole_runs=True, whole_tokens=whole_tokens
    )

    def count(blocks: Iterator[Block]) -> Counter[bytes]:
        counts: Counter[bytes] = Counter()
        for block in blocks:
            counts.update(preparer.prepare_block(block).split())
        return counts

    counts = sum(count_in_shares(count, source, threads), Counter[bytes]())
    if not counts:
        raise FormatError(name_of(source), None, "expected text to learn from, found none")
    tokens = ((unescape(token.decode()), count) for token, count in sorted(counts.items()))
    return {token: count for token, count in tokens if not is_address(token)}
