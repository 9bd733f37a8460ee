"""Learning truecasing and recasing models from cased text.

Neither counts the first word of a sentence, whose capital says nothing about the word. With
more than one of `threads`, a large file is counted in forked processes.
"""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from iwsltmt.core.arrays import Array, Offsets
from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike, require_writable
from iwsltmt.formats.recase import CAPITALIZED, LOWER, OWN, SHAPES, RecaseModel, write_recase_model
from iwsltmt.formats.text import Block, TextSource, name_of
from iwsltmt.formats.truecase import write_truecase_model
from iwsltmt.text.casing import capitalized, lower
from iwsltmt.text.escapes import MARK, escape, unescape
from iwsltmt.text.languages import Language, find_language
from iwsltmt.text.prepare import Preparer, squeeze_spaces
from iwsltmt.text.recaser import LEFT, RIGHT, UNKNOWN, context_keys
from iwsltmt.text.streams import count_in_shares
from iwsltmt.text.tokenizer import fold, is_address
from iwsltmt.text.truecaser import FIRST_WORD

#: Put before a sentence's first word. No text holds a NUL.
_FIRST = "\0"
_LINE_END = "\n"
#: A word's own counts weigh as much as this many sightings of a context.
_PRIOR_WEIGHT = 3.0
_NO_SHAPE = -1

#: The distinct tokens, each distinct pair of them as `left << 32 | right`, and each pair's count.
PairCounts = tuple[list[str], Offsets, Array]


def train_truecaser(
    source: TextSource,
    output: PathLike,
    lang: str,
    tokenized: bool = False,
    threads: int | None = 1,
) -> None:
    """Write a truecasing model in Moses's format. The text is raw unless `tokenized`."""
    language = find_language(lang)
    require_writable(output)
    count_share = functools.partial(_count_tokens, lang, tokenized)
    counts = sum(count_in_shares(count_share, source, threads), Counter[str]())
    _require_words(source, counts)
    words: dict[str, Counter[str]] = defaultdict(Counter)
    for token, count in sorted(counts.items(), reverse=True):  # Lower case wins a tie.
        form = unescape(token)
        if _shape(form, language) != _NO_SHAPE:
            words[lower(form, language)][escape(form)] += count
    write_truecase_model(output, (words[word].most_common() for word in sorted(words)))


def train_recaser(
    source: TextSource,
    output: PathLike,
    lang: str,
    tokenized: bool = False,
    threads: int | None = 1,
) -> None:
    """Write a model for `Restorer`'s `recase_model`. The text is raw unless `tokenized`."""
    language = find_language(lang)
    require_writable(output)
    count_share = functools.partial(_count_pairs, lang, tokenized)
    tokens, pairs, pair_counts = _join_shares(list(count_in_shares(count_share, source, threads)))
    _require_words(source, tokens)
    left, right = pairs >> 32, pairs & 0xFFFFFFFF
    tokens = [fold(unescape(token)) for token in tokens]
    token_counts = np.bincount(right, pair_counts, len(tokens))
    shapes = np.array([_shape(token, language) for token in tokens])
    forms, words = _group_words(tokens, token_counts, shapes, language)

    # Words seen once stand in for unknown ones, which have no shape of their own to take.
    counts = _count_shapes(words, shapes, token_counts, len(forms))
    is_rare = counts.sum(axis=1) <= 1
    counts[UNKNOWN, :OWN] = counts[is_rare, :OWN].sum(axis=0)
    priors = counts / counts.sum(axis=1, keepdims=True).clip(1)
    centres = np.where(is_rare[words], UNKNOWN, words)
    shapes[(np.count_nonzero(counts, axis=1) < 2)[centres]] = _NO_SHAPE  # No context can matter.

    keys, rows = np.unique(
        np.concatenate(
            [
                context_keys(centres[right], words[left], LEFT),
                context_keys(centres[left], words[right], RIGHT),
            ]
        ),
        return_inverse=True,
    )
    seen = _count_shapes(rows, shapes[np.r_[right, left]], np.tile(pair_counts, 2), len(keys))
    kept = seen.sum(axis=1) > 0
    kept[0] = True  # A search needs one row.
    ratios = _likelihood_ratios(seen[kept], priors[keys[kept] >> 32])
    model = RecaseModel(forms, priors.astype(np.float32), keys[kept], ratios.astype(np.float32))
    write_recase_model(output, model)


def _read_tokens(lang: str, tokenized: bool, blocks: Iterator[Block]) -> Iterator[list[str]]:
    """Yield runs of escaped tokens, with line ends among them and first words flagged."""
    preparer = Preparer(lang, reversible=False)
    for block in blocks:
        data = block.data if tokenized else preparer.prepare_block(block)
        text = squeeze_spaces(MARK.sub(" ", data.decode()).encode()).decode()
        flagged = FIRST_WORD.sub(lambda match: match[1] + _FIRST + match[2], text[:-1])
        yield f"{flagged}\n".replace(_LINE_END, f" {_LINE_END} ").split(" ")[:-1]


def _require_words(source: TextSource, tokens: Iterable[str]) -> None:
    if not any(token.strip(_FIRST + _LINE_END) for token in tokens):
        raise FormatError(name_of(source), None, "expected cased text to learn from, found none")


def _count_tokens(lang: str, tokenized: bool, blocks: Iterator[Block]) -> Counter[str]:
    return Counter(itertools.chain.from_iterable(_read_tokens(lang, tokenized, blocks)))


def _shape(token: str, language: Language) -> int:
    """Return how an unescaped token is cased, or _NO_SHAPE if that is nothing to learn from."""
    if token.startswith(_FIRST) or token.lower() == token.upper() or is_address(token):
        return _NO_SHAPE
    word = lower(token, language)
    return LOWER if token == word else CAPITALIZED if token == capitalized(word, language) else OWN


def _count_pairs(lang: str, tokenized: bool, blocks: Iterator[Block]) -> PairCounts:
    ids: dict[str, int] = defaultdict(itertools.count(1).__next__, {_LINE_END: 0})
    parts: list[tuple[Array, Array]] = [(np.empty(0, np.int64), np.empty(0))]
    for tokens in _read_tokens(lang, tokenized, blocks):
        run = np.fromiter(map(ids.__getitem__, [_LINE_END, *tokens]), np.int64)
        parts.append(np.unique(run[:-1] << 32 | run[1:], return_counts=True))
        if sum(len(pairs) for pairs, _ in parts) > 2 * len(parts[0][0]):
            parts = [_merge(parts)]
    return list(ids), *_merge(parts)


def _join_shares(shares: list[PairCounts]) -> PairCounts:
    """Add up counts. Tokens are sorted, after the line end, so that shares leave no trace."""
    tokens = sorted(set().union(*(share[0] for share in shares)) - {_LINE_END})
    ids = {token: index for index, token in enumerate([_LINE_END, *tokens])}
    parts = []
    for own_tokens, pairs, counts in shares:
        renamed = np.fromiter(map(ids.__getitem__, own_tokens), np.int64)
        parts.append((renamed[pairs >> 32] << 32 | renamed[pairs & 0xFFFFFFFF], counts))
    return list(ids), *_merge(parts)


def _merge(parts: list[tuple[Array, Array]]) -> tuple[Offsets, Array]:
    pairs, counts = (np.concatenate(column) for column in zip(*parts, strict=True))
    distinct, rows = np.unique(pairs, return_inverse=True)
    return distinct, np.bincount(rows, counts)


def _group_words(
    tokens: list[str], counts: Array, shapes: Array, language: Language
) -> tuple[list[str], Offsets]:
    """Return the model's `forms`, and the word of each token."""
    ids = {"": UNKNOWN}  # The first token is the line end, so it becomes EDGE.
    lowered = (lower(token.removeprefix(_FIRST), language) for token in tokens)
    words = np.array([ids.setdefault(word, len(ids)) for word in lowered])
    forms = list(ids)
    for token in sorted(np.flatnonzero(shapes == OWN), key=counts.__getitem__):
        forms[words[token]] = tokens[token]
    return forms, words


def _count_shapes(rows: Array, shapes: Array, counts: Array, size: int) -> Array:
    """Return a table of `size` rows, with the counts summed by row and shape."""
    return np.stack([np.bincount(rows, counts * (shapes == shape), size) for shape in SHAPES], 1)


def _likelihood_ratios(counts: Array, priors: Array) -> Array:
    """Return P(shape | word, neighbour) / P(shape | word), the former smoothed by the latter."""
    totals = counts.sum(axis=1, keepdims=True)
    smoothed = (counts + _PRIOR_WEIGHT * priors) / (totals + _PRIOR_WEIGHT)
    return np.divide(smoothed, priors, out=np.zeros_like(priors), where=priors > 0)
