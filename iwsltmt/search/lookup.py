"""Finding a batch's phrases in the tables."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Floats, Hashes, Offsets, Ragged, WordIds, offsets
from iwsltmt.core.hashing import Hash
from iwsltmt.core.jit import inline, kernel
from iwsltmt.formats.archive import damaged
from iwsltmt.formats.table import Table
from iwsltmt.search.contexts import make_contexts
from iwsltmt.search.language_models import LanguageModels
from iwsltmt.search.options import Options, make_spans, phrase_keys, target_keys
from iwsltmt.search.table_limit import Ranking, choose_entries


class LoadedTable(NamedTuple):
    """A table, its columns among the features, and the decoder's id for each word, or GAP."""

    table: Table
    path: Path
    columns: slice
    word_ids: WordIds


class Phrases(NamedTuple):
    """Every span up to some length, whose `group` is its phrase's place in the distinct `keys`."""

    spans: Array
    keys: Hashes


def list_phrases(sentences: Ragged, hashes: Hashes, longest: int) -> Phrases:
    words_left = np.repeat(sentences.starts[1:], sentences.lengths()) - np.arange(
        len(sentences.values)
    )
    begins, extra = np.divmod(np.flatnonzero(np.arange(longest) < words_left[:, None]), longest)
    ends = begins + extra + 1
    keys, groups = np.unique(
        phrase_keys(sentences.values, begins, ends, hashes), return_inverse=True
    )
    return Phrases(make_spans(begins, ends, groups), keys)


def table_options(
    loaded: LoadedTable,
    phrases: Phrases,
    limit: int,
    weights: Doubles,
    word_weight: float,
    lms: LanguageModels,
) -> Options:
    """Return each phrase's `limit` best entries, or all for 0, with the table's features filled in.

    As in Moses, entries are ranked by all that is known without a context, except reordering.
    """
    table = loaded.table
    runs, counts = _checked_runs(loaded, phrases.keys)
    found = np.flatnonzero(counts)
    groups = offsets(np.minimum(counts[found], limit or len(table.scores)))
    entries = np.empty(groups[-1], np.int64)
    contexts = make_contexts(lms, counts.sum() // 8)
    ranking = Ranking(weights[loaded.columns], word_weight, lms, loaded.word_ids, contexts)
    choose_entries(table, runs[found], groups, ranking, entries, np.empty(len(entries)))
    features = np.zeros((len(entries), len(weights)), np.float32)
    features[:, loaded.columns] = _checked_scores(loaded, table.scores[entries])
    spans = phrases.spans[counts[phrases.spans["group"]] > 0]
    spans["group"] = np.searchsorted(found, spans["group"])
    words = table.words.take(entries)
    words = words._replace(values=loaded.word_ids[words.values])
    return Options(spans, phrases.keys[found], groups, words, table.links.take(entries), features)


def intersect(first: Options, second: Options, hashes: Hashes) -> Options:
    """Return the options that both hold, with the features of both."""
    keys, others = (
        options.sources[options.group_of_each()] * np.uint64(3) + target_keys(options, hashes)
        for options in (first, second)
    )
    _, rows, other_rows = np.intersect1d(keys, others, return_indices=True)
    first.features[rows] += second.features[other_rows]
    return first.keep(np.isin(np.arange(len(keys)), rows))


def add_reordering(loaded: LoadedTable, options: Options, hashes: Hashes) -> None:
    """Fill in a reordering table's columns, for the options that it holds."""
    runs, _ = _checked_runs(loaded, options.sources)
    targets = target_keys(options, hashes)
    _copy_scores(
        loaded.table, runs, options.groups, targets, options.features, loaded.columns.start
    )
    _checked_scores(loaded, options.features[:, loaded.columns])


def _checked_scores(loaded: LoadedTable, scores: Floats) -> Floats:
    """No number has a logarithm beyond ±1000. With a NaN, a sentence would get no line at all."""
    if not np.abs(scores).max(initial=0) < 1000:
        raise damaged(loaded.path, "an impossible score")
    return scores


def _checked_runs(loaded: LoadedTable, keys: Hashes) -> tuple[Array, Offsets]:
    """Return each key's first and stop run, and its number of entries."""
    runs, counts = np.empty((len(keys), 2), np.int64), np.zeros(len(keys), np.int64)
    if not _find_runs(loaded.table, keys, runs, counts):
        raise damaged(loaded.path, "an entry that points outside the table")
    return runs, counts


@inline
def _lower_bound(keys: Hashes, key: Hash) -> int:
    """Return the first place in ascending keys that is not below `key`.

    Hashes are spread evenly, so interpolation gets close while touching few pages.
    """
    place, below, density = 0, 0.0, len(keys) / 2.0**64
    for _ in range(4 if len(keys) else 0):
        place = max(0, min(place + int((float(key) - below) * density), len(keys) - 1))
        below = float(keys[place])
    while place > 0 and keys[place - 1] >= key:
        place -= 1
    while place < len(keys) and keys[place] < key:
        place += 1
    return place


@inline
def holds(keys: Hashes, key: Hash) -> bool:
    place = _lower_bound(keys, key)
    return place < len(keys) and keys[place] == key


@inline
def _rows_are_sound(rows: Ragged, first: int, stop: int) -> bool:
    sound = (rows.starts[first] >= 0) & (rows.starts[stop] <= len(rows.values))
    for row in range(np.uint64(first), np.uint64(stop)):
        sound &= rows.starts[row] <= rows.starts[row + np.uint64(1)]
    return sound


@inline
def _entries_are_sound(table: Table, first: int, stop: int) -> bool:
    """Tell whether every index that some entries hold is in range."""
    if not 0 <= first <= stop <= len(table.scores):
        return False
    if len(table.target_keys):
        return True
    if not (
        _rows_are_sound(table.words, first, stop) and _rows_are_sound(table.links, first, stop)
    ):
        return False
    words, sound = table.words.values[table.words.starts[first] : table.words.starts[stop]], True
    for index in range(len(words)):
        sound &= (words[index] >= 0) & (words[index] < len(table.spellings.starts) - 1)
    return sound


@kernel
def _find_runs(table: Table, keys: Hashes, runs: Array, counts: Offsets) -> bool:
    for phrase in range(len(keys)):
        run = runs[phrase, 0] = _lower_bound(table.source_keys, keys[phrase])
        while run < len(table.runs) and table.source_keys[run] == keys[phrase]:
            if not _entries_are_sound(table, table.runs[run, 0], table.runs[run, 1]):
                return False
            counts[phrase] += table.runs[run, 1] - table.runs[run, 0]
            run += 1
        runs[phrase, 1] = run
    return True


@kernel
def _copy_scores(
    table: Table, runs: Array, groups: Offsets, targets: Hashes, features: Floats, first_column: int
) -> None:
    for group in range(len(runs)):
        wanted = np.uint64(0)  # A bit for each target, so that most entries are passed at a glance.
        for option in range(groups[group], groups[group + 1]):
            wanted |= np.uint64(1) << (targets[option] >> np.uint64(58))
        for run in range(runs[group, 0], runs[group, 1]):
            for entry in range(table.runs[run, 0], table.runs[run, 1]):
                key = table.target_keys[entry]
                if wanted >> (key >> np.uint64(58)) & np.uint64(1):
                    for option in range(groups[group], groups[group + 1]):
                        if targets[option] == key:
                            for column in range(table.scores.shape[1]):
                                features[option, first_column + column] = table.scores[
                                    entry, column
                                ]
