"""What is known of each translation that a search has found."""

import math
from dataclasses import dataclass

import numpy as np

from iwsltmt.core.arrays import Array, Ragged, offsets
from iwsltmt.formats.nbest import NBest
from iwsltmt.search.contexts import score_translations
from iwsltmt.search.features import FeatureSet
from iwsltmt.search.language_models import LanguageModels
from iwsltmt.search.lattice_paths import SourcePaths
from iwsltmt.search.options import Options


@dataclass(frozen=True)
class Translations:
    """N-best lists for the sentences from line `first_id` on, counted from 0, with derivations.

    A candidate's row of `steps` lists its phrases in target order: their indices in `options.spans`
    and among the options. `origins` is the position at which each candidate's sentence starts.
    `paths` are those of lattices.
    """

    first_id: int
    lists: NBest
    steps: Ragged
    options: Options
    origins: Array
    paths: SourcePaths | None

    def segments(self) -> Ragged:
        """Return each candidate's phrases as source begin and end, and target begin and end."""
        (spans, chosen), counts = self.steps.values.T, self.steps.lengths()
        source, target = self.options.spans[spans], offsets(self.options.words.lengths()[chosen])
        origins = np.repeat(self.origins, counts), np.repeat(self.lists.words.starts[:-1], counts)
        columns = source["begin"], source["end"], target[:-1], target[1:]
        return Ragged(np.column_stack(columns) - np.repeat(origins, 2, axis=0).T, self.steps.starts)

    def links(self) -> Ragged:
        """Return each candidate's word links. A lattice's words count along the path taken."""
        local = self.options.links.take(self.steps.values[:, 1])
        begins = self.segments().values[:, [0, 2]]
        if self.paths is not None:
            order, phrases = self._source_phrases()
            firsts = np.repeat(phrases.starts[self.steps.starts[:-1]], self.steps.lengths())
            begins[order, 0] = phrases.starts[:-1] - firsts
        shifts = np.repeat(begins, local.lengths(), axis=0)
        return Ragged((local.values + shifts).astype(np.int32), local.starts[self.steps.starts])

    def source_words(self) -> Ragged:
        """Return the words of each candidate's path through its lattice."""
        _, phrases = self._source_phrases()
        return Ragged(phrases.values, phrases.starts[self.steps.starts])

    def _source_phrases(self) -> tuple[Array, Ragged]:
        """Return the steps in each candidate's source order, and their words."""
        assert self.paths is not None
        spans = self.options.spans[self.steps.values[:, 0]]
        candidates = np.repeat(np.arange(self.steps.rows), self.steps.lengths())
        order = np.lexsort((spans["begin"], candidates))
        return order, self.paths.words.take(spans["path"][order])


def add_lm_features(lists: NBest, first: int, lms: LanguageModels, features: FeatureSet) -> None:
    """Fill in the language models' columns, in the lists of a batch's sentences from `first` on."""
    scores = score_translations(lms, lists.words, lists.starts, first)
    lists.features[:, features.lm_columns()] = scores * math.log(10)
