"""A mixture of language models as a feature, with weights that follow the text to translate.

Each target model has a source model of the same sentences. The weights that make the source
likeliest are used for the target (Sanchis-Trilles, Cettolo, Bertoldi and Federico 2009).
"""

import re

import numpy as np

from iwsltmt.core.arrays import Doubles, Ragged
from iwsltmt.core.errors import UserError
from iwsltmt.formats.moses_ini import Feature, MosesIni
from iwsltmt.lm import mixture
from iwsltmt.lm.choices import ADAPTATIONS, SET, TWO_STEP
from iwsltmt.lm.model import load_model


def model_keys(feature: Feature, side: str = "model") -> list[str]:
    """Return the keys that must name a mixture's files, for the side `model` or `source`."""
    last = max((int(re.sub(r"\D", "", key)) for key in feature.files), default=1)
    return [f"{side}{number}" for number in range(1, last + 1)]


def weighting(ini: MosesIni, feature: Feature) -> str | Doubles:
    """Return a mixture's fixed weights, or the way to estimate them."""
    models = len(model_keys(feature))
    default = TWO_STEP if "source1" in feature.files else ",".join("1" * models)
    if (given := feature.options.get("weights", default)) in ADAPTATIONS:
        return given
    try:
        return mixture.checked_weights(list(map(float, given.split(","))), models)
    except UserError as error:
        raise ini.error(feature, f"weights={given}: {error}") from None


class Weigher:
    """Gives one mixture's weights for each sentence. `prior` serves where there is no sentence."""

    def __init__(self, ini: MosesIni, feature: Feature) -> None:
        found, keys = weighting(ini, feature), model_keys(feature, "source")
        self._method = found if isinstance(found, str) else None
        self.prior = np.full(len(keys), 1 / len(keys)) if isinstance(found, str) else found
        self.needs_whole_input = self._method in (SET, TWO_STEP)
        if self._method:
            self._sources = mixture.Mixture([load_model(ini.file_of(feature, key)) for key in keys])

    def learn(self, sentences: Ragged) -> Doubles | None:
        """Return what `weights` needs of a whole input, whose words are hashes."""
        if not self.needs_whole_input:
            return None
        probabilities = self._sources.probabilities(sentences)
        estimate = mixture.set_weights if self._method == SET else mixture.group_weights
        return estimate(probabilities)

    def weights(self, sentences: Ragged, learnt: Doubles | None) -> Doubles:
        """Return a row for each sentence. With nothing `learnt`, each is weighed on its own."""
        if self._method is None or (self._method == SET and learnt is not None):
            return np.tile(self.prior if learnt is None else learnt, (sentences.rows, 1))
        probabilities = self._sources.probabilities(sentences)
        if learnt is None:
            return mixture.sentence_weights(probabilities)
        return learnt[mixture.heaviest_models(probabilities)]
