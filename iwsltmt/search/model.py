"""A loaded translation model, which turns sentences into translation options."""

import functools
import math

import numpy as np

from iwsltmt.core.arrays import Doubles, Flags, Hashes, Ragged
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.archive import damaged, is_archive
from iwsltmt.formats.lattices import EMPTY, Lattices
from iwsltmt.formats.moses_ini import (
    APPROXIMATION,
    PHRASE_TABLE,
    REORDERING_TABLE,
    Feature,
)
from iwsltmt.formats.rules import GLUE_NON_TERMINAL, NON_TERMINAL
from iwsltmt.formats.table import KIND, Table, map_table
from iwsltmt.formats.table_reader import read_table
from iwsltmt.search.approximation import Approximator
from iwsltmt.search.extra_options import add_suggestions, add_unknown_words, silence
from iwsltmt.search.feature_lines import kind_of
from iwsltmt.search.features import FeatureSet
from iwsltmt.search.forest import GAP
from iwsltmt.search.language_models import MARKS
from iwsltmt.search.lattice_paths import Lexicon, SourcePaths, list_paths
from iwsltmt.search.lm_features import LmFeatures
from iwsltmt.search.lookup import (
    LoadedTable,
    Phrases,
    add_reordering,
    intersect,
    list_phrases,
    table_options,
)
from iwsltmt.search.options import Options, join_options
from iwsltmt.search.senses import sense_scorers
from iwsltmt.search.settings import Settings
from iwsltmt.search.source import Batch

DEFAULT_TABLE_LIMIT = 20


def load_table(features: FeatureSet, feature: Feature) -> Table:
    """Map a feature's compiled table, or read its text."""
    path, with_words = features.ini.file_of(feature), kind_of(feature) == PHRASE_TABLE
    count = len(features.weights[features.columns(feature)])
    if not is_archive(path, KIND):
        return read_table(path, count, with_words, features.has_rules)
    table = map_table(path)
    if table.scores.shape[1] != count or (table.words.rows > 0) != with_words:
        raise features.ini.error(
            feature, f"{path} is not such a table of {count} scores; correct path="
        )
    if table.has_rules != features.has_rules:
        kind = "rules, which need" if table.has_rules else "phrases, not the rules of"
        raise features.ini.error(feature, f"{path} holds {kind} [search-algorithm] 3")
    return table


class Model:
    """The tables and language models of a feature set, over a vocabulary that input joins."""

    def __init__(self, features: FeatureSet) -> None:
        self.features = features
        self.vocabulary = Vocabulary(MARKS)
        tables = features.of_kind(PHRASE_TABLE) + features.of_kind(REORDERING_TABLE)
        for feature in tables:
            features.ini.file_of(feature)
        self.lms = LmFeatures(features, self.vocabulary)
        self.tables = {feature.name: self._load(feature) for feature in tables}
        self._approximators = [
            Approximator(features, feature, self.vocabulary, self.knows)
            for feature in features.of_kind(APPROXIMATION)
        ]
        self._senses = sense_scorers(features, self.vocabulary)

    def _load(self, feature: Feature) -> LoadedTable:
        table, path = load_table(self.features, feature), self.features.ini.file_of(feature)
        text, starts = table.spellings.values.tobytes(), table.spellings.starts
        if text.decode(errors="replace").encode() != text or b"\n" in text:
            raise damaged(path, "words that are not text")
        ids = self.vocabulary.add_spans(np.frombuffer(text, np.uint8), starts[:-1], starts[1:] - 1)
        if table.has_rules:
            ids[np.isin(ids, self.vocabulary.find([NON_TERMINAL, GLUE_NON_TERMINAL]))] = GAP
        return LoadedTable(table, path, self.features.columns(feature), ids)

    def knows(self, hashes: Hashes) -> Flags:
        known = np.zeros(len(hashes), np.bool_)
        for feature in self.features.of_kind(PHRASE_TABLE):
            words = self.tables[feature.name].table.source_words
            known |= np.searchsorted(words, hashes, side="right") > np.searchsorted(words, hashes)
        return known

    def options(self, batch: Batch, weights: Doubles, settings: Settings) -> Options:
        """Return a batch's options, with every feature that does not depend on their order."""
        return self.completed(self._text_options(batch, weights, settings))

    def paths(self, lattices: Lattices, weights: Doubles, settings: Settings) -> SourcePaths | None:
        """Return the paths that may have options, or None if there are too many."""
        tables = [self.tables[f.name].table for f in self.features.of_kind(PHRASE_TABLE)]
        lexicon = Lexicon(
            tuple(_read_only(table.source_keys) for table in tables),
            tuple(_read_only(table.prefixes) for table in tables),
            self.vocabulary.hashes,
            self._longest(settings),
        )
        own = weights[self.features.input_columns()]
        features = np.column_stack([lattices.scores, -1.0 * (lattices.words != EMPTY)])
        return list_paths(lattices, features[:, : len(own)].copy(), own, lexicon)

    def path_options(self, paths: SourcePaths, weights: Doubles, settings: Settings) -> Options:
        """Return the options of lattices' paths. One word gets all that it would get as text."""
        lengths = paths.words.lengths()
        words, rows = np.unique(
            paths.words.values[paths.words.starts[:-1][lengths == 1]], return_inverse=True
        )
        alone = Batch(Ragged(words, np.arange(len(words) + 1)), [])
        longer = paths.spans[lengths > 1]
        keys, longer["group"] = np.unique(paths.keys[lengths > 1], return_inverse=True)
        parts = [
            self._text_options(alone, weights, settings).spread(paths.spans[lengths == 1], rows),
            self._table_options(Phrases(longer, keys), weights),
            silence(paths.spans[lengths == 0], self.features),
        ]
        return self.completed(join_options(parts))

    def _longest(self, settings: Settings) -> int:
        longest = max(loaded.table.longest_source for loaded in self.tables.values())
        return min(longest, settings.max_phrase_length)

    def _text_options(self, batch: Batch, weights: Doubles, settings: Settings) -> Options:
        features, vocabulary, longest = self.features, self.vocabulary, self._longest(settings)

        def look_up(sentences: Ragged) -> Options:
            return self._table_options(list_phrases(sentences, vocabulary.hashes, longest), weights)

        options = look_up(batch.sentences)
        for approximator in self._approximators:
            options = approximator.add(options, batch.sentences, look_up, longest)
        for senses in self._senses:
            options = senses.add(options, batch.sentences)
        options = add_suggestions(options, batch, vocabulary, features, settings.xml_input)
        return add_unknown_words(options, batch, vocabulary, features, settings.drop_unknown)

    def completed(self, options: Options) -> Options:
        """Fill in the features that every option has, and sort the spans."""
        features, values, spans = self.features, options.features, options.spans
        lengths = options.words.lengths()
        if features.has_rules:
            lengths -= options.gaps()
        values[:, features.columns_of_kind("WordPenalty")] = -lengths[:, None]
        values[:, features.columns_of_kind("PhrasePenalty")] = 1
        for feature in features.of_kind(REORDERING_TABLE):
            if defaults := feature.options.get("default-scores"):
                values[:, features.columns(feature)] = _default_scores(defaults)
            add_reordering(self.tables[feature.name], options, self.vocabulary.hashes)
        return options._replace(spans=spans[np.lexsort((spans["end"], spans["begin"]))])

    def look_up(self, feature: Feature, phrases: Phrases, weights: Doubles) -> Options:
        """Return the best entries of one table for each phrase."""
        word_weight = -float(weights[self.features.columns_of_kind("WordPenalty")].sum())
        limit = int(feature.options.get("table-limit", DEFAULT_TABLE_LIMIT))
        lms = self.lms.for_estimates(weights)
        return table_options(self.tables[feature.name], phrases, limit, weights, word_weight, lms)

    def _table_options(self, phrases: Phrases, weights: Doubles) -> Options:
        look_up = functools.partial(self.look_up, phrases=phrases, weights=weights)
        in_both = functools.partial(intersect, hashes=self.vocabulary.hashes)
        return join_options(
            [functools.reduce(in_both, map(look_up, path)) for path in self.features.mapping]
        )


def _read_only(keys: Hashes) -> Hashes:
    """Numba needs the arrays of a tuple alike, and mapped ones cannot be written."""
    view = keys.view()
    view.flags.writeable = False
    return view


def _default_scores(text: str) -> list[float]:
    """Moses takes these as probabilities."""
    return [math.log(value) if (value := float(field)) > 0 else -100 for field in text.split(",")]
