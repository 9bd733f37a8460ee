"""The language model features of an ini, loaded: models of words or of classes, and mixtures."""

import math
from collections.abc import Sequence

import numpy as np

from iwsltmt.core.arrays import Doubles, Ragged, grown, offsets
from iwsltmt.core.vocabulary import Vocabulary, hash_words
from iwsltmt.formats.moses_ini import MIXTURE, Feature, MosesIni
from iwsltmt.formats.probing import ProbingModel
from iwsltmt.lm.classes import WordClasses
from iwsltmt.lm.mixture import Mixture
from iwsltmt.lm.model import load_model, word_count
from iwsltmt.lm.query import word_ids
from iwsltmt.lm.tables import spread
from iwsltmt.search.features import FeatureSet
from iwsltmt.search.language_models import MARKS, LanguageModels, list_models
from iwsltmt.search.mixtures import Weigher, model_keys

_COPIED_BYTES, _MULTIPLIER = 64 << 20, 6

#: What each mixture has learnt of a whole input. It is empty if there is none to learn from.
Adaptation = Sequence[Doubles | None]


class LmFeatures:
    """Keeps the models alive, and their ids up with a vocabulary that starts with MARKS."""

    def __init__(self, features: FeatureSet, vocabulary: Vocabulary) -> None:
        ini, self._vocabulary = features.ini, vocabulary
        self._columns = features.lm_columns()
        self._models: list[tuple[ProbingModel, WordClasses | None]] = []
        self._weighers: list[tuple[slice, Weigher]] = []
        starts, unknown_scores = [0], []
        for feature in features.language_models():
            keys = model_keys(feature) if feature.kind == MIXTURE else ["path"]
            mixture = Mixture([load_model(ini.file_of(feature, key)) for key in keys])
            self._models += [(lm, _load_classes(ini, feature, lm)) for lm in _quickest(mixture)]
            starts.append(len(self._models))
            unknown_scores += mixture.unknown_scores.tolist()
            if feature.kind == MIXTURE:
                self._weighers.append((slice(*starts[-2:]), Weigher(ini, feature)))
        self._listed = list_models([lm for lm, _ in self._models], unknown_scores)
        self._starts, self._prior = offsets(np.diff(starts)), np.ones((1, len(self._models)))
        for columns, weigher in self._weighers:
            self._prior[0, columns] = weigher.prior
        self._ids, self._words_with_ids = np.zeros((0, len(self._models)), np.int32), 0
        self.needs_whole_input = any(weigher.needs_whole_input for _, weigher in self._weighers)

    def for_estimates(self, weights: Doubles) -> LanguageModels:
        """Return the language models, with ids for every word so far."""
        done, size = self._words_with_ids, len(self._vocabulary)
        self._ids, self._words_with_ids = grown(self._ids, size), size
        hashes = self._vocabulary.hashes[done:]
        for index, (lm, classes) in enumerate(self._models):
            self._ids[done:size, index] = word_ids(lm, classes.of(hashes) if classes else hashes)
        own = weights[self._columns] * math.log(10)
        return LanguageModels(self._listed, self._starts, self._ids, own, self._prior)

    def adapt(self, sentences: Ragged) -> Adaptation:
        """Learn from all the sentences of an input."""
        return [weigher.learn(self._hashed(sentences)) for _, weigher in self._weighers]

    def shares(self, sentences: Ragged, adaptation: Adaptation) -> Doubles:
        """Return the `shares` of `LanguageModels` for a batch."""
        shares = np.tile(self._prior, (sentences.rows + 1, 1))
        for index, (columns, weigher) in enumerate(self._weighers):
            learnt = adaptation[index] if adaptation else None
            shares[:-1, columns] = weigher.weights(self._hashed(sentences), learnt)
        return shares

    def _hashed(self, sentences: Ragged) -> Ragged:
        return sentences._replace(values=self._vocabulary.hashes[sentences.values])


def _quickest(mixture: Mixture) -> list[ProbingModel]:
    """A mixture searches each of its models for every word, so emptier tables pay at once."""
    is_small = sum(lm.cells.nbytes for lm in mixture.models) <= _COPIED_BYTES
    if is_small and len(mixture.models) > 1:
        return [spread(lm, _MULTIPLIER) for lm in mixture.models]
    return mixture.models


def _load_classes(ini: MosesIni, feature: Feature, lm: ProbingModel) -> WordClasses | None:
    """Read a model's word classes if it has any. They must be the words that it knows."""
    if "classes" not in feature.files:
        return None
    classes = WordClasses(ini.file_of(feature, "classes"))
    if np.count_nonzero(word_ids(lm, hash_words([*MARKS, *classes.names]))) + 1 < word_count(lm):
        problem = "has words that are not classes of this file; make it with `train-lm --classes`"
        raise ini.error(feature, f"classes={feature.files['classes']}: the model {problem}")
    return classes
