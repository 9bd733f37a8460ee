"""Reading Moses's text tables: `source ||| target ||| scores`, then perhaps `||| links ||| ...`."""

import math

import numpy as np

from iwsltmt.core.arrays import (
    Array,
    Floats,
    Hashes,
    Offsets,
    Ragged,
    offsets,
    run_positions,
)
from iwsltmt.core.errors import FormatError
from iwsltmt.core.hashing import Hash, hash_bytes, mix
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.progress import progress
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.numbers import parse_natural
from iwsltmt.formats.table import LOG_ZERO, MAX_PHRASE_WORDS, Table
from iwsltmt.formats.table_rules import Entries, check_rules
from iwsltmt.formats.text import Block, TextSource, name_of, read_blocks
from iwsltmt.formats.tokens import Tokens, find_tokens, is_bars, is_bracketed, token_value

_FIELDS, _COUNT, _SCORE, _LINK, _WORD, _LENGTH = range(1, 7)
_PROBLEMS = {
    _FIELDS: "expected `source ||| target ||| scores`",
    _COUNT: "expected {count} scores, as num-features says in the ini",
    _SCORE: "expected a probability, found {token!r}",
    _LINK: "expected a link such as 0-1 inside the phrase pair, found {token!r}",
    _WORD: "{token!r} has factors, has no spaces around its |||, or is a non-terminal, which "
    "needs [search-algorithm] 3",
    _LENGTH: f"a phrase may have at most {MAX_PHRASE_WORDS} words",
}


def read_table(
    source: TextSource, score_count: int, with_words: bool, rules: bool = False
) -> Table:
    """Read a table of phrases or `rules`, or without words a reordering table, in any order."""
    source_words, vocabulary = Vocabulary(), Vocabulary()
    keys, prefixes, targets, scores, lengths, words, links = (bytearray() for _ in range(7))
    with progress(f"reading {name_of(source)}", unit="entries") as advance:
        for block in read_blocks(source):
            tokens = find_tokens(block)
            entries = _parse_block(block, tokens, score_count, with_words, rules)
            keys += entries.source_keys.tobytes()
            scores += entries.scores.tobytes()
            lengths += entries.lengths.tobytes()
            if with_words:
                sources, translations = _phrase_tokens(entries, rules)
                spans = tokens.begins[sources.values], tokens.ends[sources.values]
                ids = source_words.add_spans(tokens.data, *spans)
                prefixes += _prefix_keys(source_words.hashes[ids], sources.starts).tobytes()
                spans = tokens.begins[translations], tokens.ends[translations]
                words += vocabulary.add_spans(tokens.data, *spans).tobytes()
                links += entries.links.tobytes()
            else:
                targets += entries.target_keys.tobytes()
            advance(len(entries.scores))
    if not keys:
        raise FormatError(name_of(source), None, "the table is empty; extract it again")
    counts = np.frombuffer(lengths, np.uint16).reshape(-1, 3)
    target_counts = counts if with_words else counts[:0]
    return Table(
        int(counts[:, 0].max()),
        np.sort(source_words.hashes),
        _distinct(np.sort(np.frombuffer(prefixes, np.uint64))),
        *_index_runs(np.frombuffer(keys, np.uint64)),
        np.frombuffer(scores, np.float32).reshape(-1, score_count),
        np.frombuffer(targets, np.uint64),
        Ragged(np.frombuffer(words, np.int32), offsets(target_counts[:, 1])),
        Ragged(np.frombuffer(links, np.uint8).reshape(-1, 2), offsets(target_counts[:, 2])),
        vocabulary.spellings,
        rules,
    )


def _phrase_tokens(entries: Entries, rules: bool) -> tuple[Ragged, Offsets]:
    """Return the source tokens of the entries that start a run, and the target tokens of all."""
    first, (sources, targets, _) = entries.first_tokens, entries.lengths.T
    new = np.ones(len(first), np.bool_)
    new[1:] = entries.source_keys[1:] != entries.source_keys[:-1]
    phrases = Ragged(run_positions(first[new], sources[new]), offsets(sources[new]))
    return phrases, run_positions(first + sources + 1 + rules, targets)


@kernel
def _prefix_keys(hashes: Hashes, starts: Offsets) -> Hashes:
    """Return the keys of the phrases' proper prefixes, less those that the phrase before had."""
    keys, last = np.empty(len(hashes), np.uint64), np.zeros(MAX_PHRASE_WORDS, np.uint64)
    count = 0
    for phrase in range(len(starts) - 1):
        key = np.uint64(0)
        for place in range(starts[phrase + 1] - starts[phrase] - 1):
            key = keys[count] = mix(key, hashes[starts[phrase] + place])
            count += key != last[place]
            last[place] = key
    return keys[:count]


def _distinct(ascending: Hashes) -> Hashes:
    return np.delete(ascending, np.flatnonzero(ascending[1:] == ascending[:-1]))


def _index_runs(keys: Hashes) -> tuple[Hashes, Array]:
    edges = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))
    order = np.argsort(keys[edges[:-1]], kind="stable")
    runs = np.column_stack([edges[order], edges[1:][order]])
    return keys[runs[:, 0]], runs


def _parse_block(
    block: Block, tokens: Tokens, score_count: int, with_links: bool, rules: bool
) -> Entries:
    lines = len(tokens.starts) - 1
    entries = Entries(
        np.empty(lines, np.uint64),
        np.empty(lines, np.uint64),
        np.empty((lines, score_count), np.float32),
        np.empty((lines, 3), np.uint16),
        np.empty(lines, np.int64),
        np.empty((len(tokens.begins), 2), np.uint8),
    )
    sizes = np.zeros(2, np.int64)
    problem, token = _parse_lines(tokens, with_links, rules, entries, sizes)
    if problem:
        message = _PROBLEMS[problem].format(count=score_count, token=tokens.text(token)[:40])
        raise block.error_at(tokens.begins[token], message)
    rows, links = sizes
    entries = Entries._make([*(array[:rows] for array in entries[:-1]), entries.links[:links]])
    if rules:
        check_rules(block, tokens, entries)
    return entries


@kernel
def _parse_lines(
    tokens: Tokens, with_links: bool, rules: bool, out: Entries, sizes: Offsets
) -> tuple[int, int]:
    """Fill `out`, counting entries and links in `sizes`. Return a problem and its token."""
    for line in range(len(tokens.starts) - 1):
        first, stop = tokens.starts[line], tokens.starts[line + 1]
        if first == stop:
            continue
        entry = sizes[0]
        source_end, out.source_keys[entry] = _read_phrase(tokens, first, stop, rules)
        target_end, out.target_keys[entry] = _read_phrase(tokens, source_end + 1, stop, rules)
        for end in (source_end, target_end):
            if end < stop and not is_bars(tokens, end):
                return _WORD, end
        source_length, target_length = (
            source_end - first - rules,
            target_end - source_end - 1 - rules,
        )
        if target_end >= stop or source_end == first or target_length < 0:
            return _FIELDS, first
        if max(source_length, target_length) > MAX_PHRASE_WORDS:
            return _LENGTH, first
        problem, token = _read_scores(tokens, target_end + 1, stop, out.scores[entry])
        out.lengths[entry, 0], out.lengths[entry, 1] = source_length, target_length
        if with_links and not problem:
            problem, token = _read_links(tokens, token + 1, stop, out, sizes)
        if problem:
            return problem, token
        out.first_tokens[entry] = first
        sizes[0] += 1
    return 0, 0


@inline
def _read_phrase(tokens: Tokens, token: int, stop: int, rules: bool) -> tuple[int, Hash]:
    """Return the first token that is no plain word, such as `|||`, and the key of those before.

    In `rules`, non-terminals and labels are plain words, and the key leaves out the last word.
    """
    key = shorter = np.uint64(0)
    while token < stop:
        begin, end = tokens.begins[token], tokens.ends[token]
        plain = rules or not is_bracketed(tokens.data, begin, end)
        for position in range(begin, end):
            plain &= tokens.data[np.uint64(position)] != ord("|")
        if not plain:
            break
        key, shorter = mix(key, hash_bytes(tokens.data, begin, end)), key
        token += 1
    return token, shorter if rules else key


@inline
def _read_scores(tokens: Tokens, first: int, stop: int, scores: Floats) -> tuple[int, int]:
    """Fill `scores` with logs. Return a problem and its token, or 0 and the token after them."""
    end = first + len(scores)
    if end > stop or (end < stop and not is_bars(tokens, end)):
        return _COUNT, first - 1
    for token in range(first, end):
        value = token_value(tokens, token)
        if not 0 <= value < math.inf:
            return _SCORE, token
        scores[token - first] = max(math.log(value), LOG_ZERO)
    return 0, end


@inline
def _read_links(
    tokens: Tokens, first: int, stop: int, out: Entries, sizes: Offsets
) -> tuple[int, int]:
    """Append the links of the entry being read. Return a problem and its token, or zeros."""
    lengths = out.lengths[sizes[0]]
    token = first
    while token < stop and not is_bars(tokens, token):
        begin, end = tokens.begins[token], tokens.ends[token]
        dash = begin
        while dash < end and tokens.data[dash] != ord("-"):
            dash += 1
        source = parse_natural(tokens.data, begin, dash)
        target = parse_natural(tokens.data, dash + 1, end)
        too_many = token - first == MAX_PHRASE_WORDS**2
        if too_many or not (0 <= source < lengths[0] and 0 <= target < lengths[1]):
            return _LINK, token
        out.links[sizes[1], 0], out.links[sizes[1], 1] = source, target
        sizes[1] += 1
        token += 1
    lengths[2] = token - first
    return 0, 0
