"""Reading n-best lists, Moses's or ours, in bulk. `formats.nbest` has the type and the writer."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import (
    Array,
    Doubles,
    Floats,
    Hashes,
    Offsets,
    Ragged,
    concatenate,
    offsets,
    ragged,
    run_positions,
)
from iwsltmt.core.errors import FormatError
from iwsltmt.core.hashing import hash_bytes
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.progress import progress
from iwsltmt.core.vocabulary import Vocabulary, hash_words
from iwsltmt.formats.corpus import Corpus
from iwsltmt.formats.nbest import FeatureColumns, NBest
from iwsltmt.formats.numbers import parse_natural
from iwsltmt.formats.text import Block, TextSource, name_of, read_blocks, split_tokens
from iwsltmt.formats.tokens import Tokens, find_tokens, next_bars, token_value

#: Rerankers square features in single precision, which larger ones would overflow.
MAX_VALUE = 1e15

_SEPARATOR = "|||"
_SPAN_MARK = re.compile(r"\|\d+-\d+\|")
_BLANK = -1


class Candidates(NamedTuple):
    """N-best lists with the names of their features and words, and what messages call them."""

    lists: NBest
    layout: Sequence[FeatureColumns]
    vocabulary: Vocabulary
    name: str


class _Lines(NamedTuple):
    """A row for each line. A blank one has the id _BLANK."""

    ids: Offsets
    words: Ragged
    features: Floats
    scores: Doubles


def read_nbest(
    source: TextSource,
    vocabulary: Vocabulary | None = None,
    sentences: Corpus | None = None,
    with_features: bool = True,
) -> Candidates:
    """Read a whole file, in order of sentence and then of falling total.

    Sentences may come in any order, but none may be missing. Given the `sentences` that were
    translated, the lists must be theirs, and an empty one with no list gets an empty candidate.
    """
    vocabulary, name = Vocabulary() if vocabulary is None else vocabulary, name_of(source)
    template: list[str] | None = None
    parts = []
    with progress("reading lists") as advance:
        for block in read_blocks(source):
            if template is None and with_features and block.data.strip():
                template = _feature_field(next(filter(split_tokens, block.lines())))
            parts.append(_parse_block(block, template, vocabulary))
            advance(len(parts[-1].ids))
    layout = _layout(template or [], name)
    lines = _joined(parts, sum(len(feature.columns) for feature in layout))
    lines = _joined([lines, _missing_lists(lines, name, sentences)], lines.features.shape[1])
    order = np.lexsort((-lines.scores, lines.ids))[np.count_nonzero(lines.ids == _BLANK) :]
    lists = NBest(
        offsets(np.bincount(lines.ids[order])),
        _without_span_marks(lines.words.take(order), vocabulary),
        lines.features[order],
        lines.scores[order],
    )
    return Candidates(lists, layout, vocabulary, name)


def _feature_field(line: str) -> list[str]:
    tokens = split_tokens(line)
    cuts = [at for at, token in enumerate(tokens) if token == _SEPARATOR]
    return tokens[cuts[1] + 1 : cuts[2]] if len(cuts) > 2 else []


def _is_label(token: str) -> bool:
    return token.endswith("=")


def _layout(template: list[str], name: str) -> list[FeatureColumns]:
    if template and not _is_label(template[0]):
        raise FormatError(name, 1, "expected a name before a feature's values, as in `LM0= -3`")
    labels = [at for at, token in enumerate(template) if _is_label(token)]
    layout = [
        FeatureColumns(template[at][:-1], range(at - index, stop - index - 1))
        for index, (at, stop) in enumerate(itertools.pairwise([*labels, len(template)]))
    ]
    if len({feature.name for feature in layout if feature.columns}) < len(layout):
        raise FormatError(name, 1, "expected each feature to be named once, and to have a value")
    return layout


def _parse_block(block: Block, template: list[str] | None, vocabulary: Vocabulary) -> _Lines:
    """With no `template`, the features are passed over."""
    tokens, fields = find_tokens(block), template or []
    labels = hash_words(fields) * np.array(list(map(_is_label, fields)), np.bool_)
    count = len(tokens.starts) - 1
    ids, lengths, scores = np.full(count, _BLANK), np.zeros(count, np.int64), np.zeros(count)
    features = np.zeros((count, np.count_nonzero(labels == 0)), np.float32)
    bad = _parse(tokens, labels, template is not None, ids, lengths, features, scores)
    if bad >= 0:
        raise block.error(bad, _complaint(block.lines()[bad], template))
    chosen = run_positions(tokens.starts[:-1] + 2, lengths)
    words = vocabulary.add_spans(tokens.data, tokens.begins[chosen], tokens.ends[chosen])
    return _Lines(ids, Ragged(words, offsets(lengths)), features, scores)


def _complaint(line: str, template: list[str] | None) -> str:
    tokens, field = split_tokens(line), _feature_field(line)
    if tokens.count(_SEPARATOR) < 3 or tokens[1] != _SEPARATOR or not tokens[0].isdecimal():
        return "expected `id ||| words ||| features ||| total`, as `decode -n-best-list` writes"
    if template is not None:
        unshared = set(field) ^ set(template)
        for label in filter(_is_label, [*field, *template]):
            if label in unshared:
                return (
                    f"the feature {label[:-1]} is on only one of this line and the first; "
                    "every candidate needs the same features"
                )
        if [t * _is_label(t) for t in field] != [t * _is_label(t) for t in template]:
            return "expected the first line's features, in its order and with as many values"
    return f"expected finite numbers for the features, and one for the total, within ±{MAX_VALUE:g}"


def _joined(parts: list[_Lines], width: int) -> _Lines:
    """Parts that came before the first candidate are blank, and have no columns yet."""
    return _Lines(
        np.concatenate([np.empty(0, np.int64), *(part.ids for part in parts)]),
        concatenate([part.words for part in parts]),
        np.concatenate(
            [np.empty((0, width), np.float32)]
            + [np.resize(part.features, (len(part.ids), width)) for part in parts]
        ),
        np.concatenate([np.empty(0), *(part.scores for part in parts)]),
    )


def _missing_lists(lines: _Lines, name: str, sentences: Corpus | None) -> _Lines:
    """Check the ids, and return empty candidates for the empty sentences that have none."""
    rows = np.flatnonzero(lines.ids != _BLANK)
    heads = rows[np.diff(lines.ids[rows], prepend=_BLANK) != 0]
    present, firsts = np.unique(lines.ids[heads], return_index=True)
    if len(again := np.delete(heads, firsts)):
        problem = (
            f"the id {lines.ids[again[0]]} is out of order, apart from its earlier lines; "
            "renumber lists that were joined, or else sort them with `sort -s -n -k1,1`"
        )
        raise FormatError(name, int(again[0]) + 1, problem)
    count = len(present) if sentences is None else sentences.sentences.rows
    absent = np.setdiff1d(np.arange(count), present)
    if sentences is not None and len(beyond := heads[lines.ids[heads] >= count]):
        problem = (
            f"found the id {lines.ids[beyond[0]]}, but {sentences.name} has {count} lines "
            "and ids start at 0; give the text that was decoded"
        )
        raise FormatError(name, int(beyond[0]) + 1, problem)
    needed = absent if sentences is None else absent[sentences.sentences.lengths()[absent] > 0]
    if len(needed):
        problem = (
            f"has no list with the id {needed[0]}, for line {needed[0] + 1} of "
            f"{sentences.name if sentences else 'the source'}; decode the whole text again"
        )
        raise FormatError(name, None, problem)
    features = np.zeros((len(absent), lines.features.shape[1]), np.float32)
    return _Lines(absent, ragged([[]] * len(absent)), features, np.zeros(len(absent)))


def _without_span_marks(words: Ragged, vocabulary: Vocabulary) -> Ragged:
    """Remove what `-report-segmentation` adds."""
    is_mark = np.array([bool(_SPAN_MARK.fullmatch(word)) for word in vocabulary.words()], np.bool_)
    if not is_mark.any():
        return words
    kept = ~is_mark[words.values]
    return Ragged(words.values[kept], offsets(kept)[words.starts])


@inline
def _number(tokens: Tokens, token: int) -> float:
    value = token_value(tokens, token)
    return value if abs(value) <= MAX_VALUE else math.nan


@inline
def _parse_features(tokens: Tokens, first: int, labels: Hashes, row: Array) -> bool:
    """Fill `row`, and tell whether the tokens fit `labels`: the hashes of names, 0 for values."""
    column = 0
    for token in range(first, first + len(labels)):
        label = labels[token - first]
        if label:
            if hash_bytes(tokens.data, tokens.begins[token], tokens.ends[token]) != label:
                return False
        else:
            row[column] = _number(tokens, token)
            if math.isnan(row[column]):
                return False
            column += 1
    return True


@kernel
def _parse(
    tokens: Tokens, labels: Hashes, with_features: bool,
    ids: Offsets, lengths: Offsets, features: Floats, scores: Doubles,
) -> int:  # fmt: skip
    """Fill a row of each array for every line. Return the first bad line, or -1."""
    for line in range(len(ids)):
        first, stop = tokens.starts[line], tokens.starts[line + 1]
        if first == stop:
            continue
        second = next_bars(tokens, first + 2, stop)
        third = next_bars(tokens, second + 1, stop)
        if next_bars(tokens, first, stop) != first + 1:
            return line
        if next_bars(tokens, third + 1, stop) != third + 2:
            return line
        ids[line] = parse_natural(tokens.data, tokens.begins[first], tokens.ends[first])
        lengths[line], scores[line] = second - first - 2, _number(tokens, third + 1)
        if ids[line] < 0 or math.isnan(scores[line]):
            return line
        if with_features and not (
            third - second - 1 == len(labels)
            and _parse_features(tokens, second + 1, labels, features[line])
        ):
            return line
    return -1
