"""Lexical approximation: an unknown word is translated as its known relatives would be.

Bisazza and Federico (2009) put the one best relative in the word's place. Here several compete,
each with its cost as a feature, in every phrase that the table has for the words around it.
"""

import dataclasses
from collections.abc import Callable
from pathlib import Path

import numpy as np

from iwsltmt.core.arrays import Array, Flags, Hashes, Ragged, gather
from iwsltmt.core.files import PathLike
from iwsltmt.core.vocabulary import Vocabulary, hash_words
from iwsltmt.formats.moses_ini import APPROXIMATION, Feature, MosesIni
from iwsltmt.formats.scheme import read_scheme_model
from iwsltmt.search.features import FeatureSet
from iwsltmt.search.options import Options, copied_groups, join_options
from iwsltmt.text.escapes import escape, unescape
from iwsltmt.text.memo import Memo
from iwsltmt.text.schemes.registry import Scheme, load_scheme

DEFAULT_LIMIT = 4
_INITIAL_WEIGHT = 1.0
#: For each relative that is wanted, so many are tried. Some are known only within longer phrases.
_TRIED = 4

#: Gives the tables' options for some rows of words.
LookUp = Callable[[Ragged], Options]


def with_approximation(ini: MosesIni, scheme_model: PathLike) -> MosesIni:
    """Return an ini that approximates with a scheme's model, in place of any other."""
    path = Path(scheme_model).absolute()
    added = Feature(APPROXIMATION, f"{APPROXIMATION}0", {}, (_INITIAL_WEIGHT,), path)
    others = [feature for feature in ini.features if feature.kind != APPROXIMATION]
    return dataclasses.replace(ini, features=[*others, added])


def load_relatives(features: FeatureSet, feature: Feature) -> Scheme:
    """Return the scheme of a feature's model, which must be one that finds relatives."""
    path = features.ini.file_of(feature)
    scheme = load_scheme(read_scheme_model(path).lang, None, path)
    if not hasattr(scheme.rules, "relatives"):
        remedy = "use one for Arabic or Turkish, or whole"
        raise features.ini.error(feature, f"the scheme {scheme.name} finds no relatives; {remedy}")
    return scheme


class Approximator:
    """Adds the options of one `LexicalApproximation` feature."""

    def __init__(
        self,
        features: FeatureSet,
        feature: Feature,
        vocabulary: Vocabulary,
        knows: Callable[[Hashes], Flags],
    ) -> None:
        self._rules = load_relatives(features, feature).rules
        self._column = features.columns(feature).start
        self._limit = int(feature.options.get("limit", DEFAULT_LIMIT))
        self._vocabulary = vocabulary
        self._knows = knows
        self._known_relatives = Memo(self._find_relatives)

    def add(self, options: Options, sentences: Ragged, look_up: LookUp, longest: int) -> Options:
        """Add options for the words that have none of their own, in phrases of up to `longest`."""
        covered = options.spans["begin"][options.spans["end"] - options.spans["begin"] == 1]
        positions = np.flatnonzero(np.bincount(covered, minlength=len(sentences.values)) == 0)
        places, relatives, costs = self._replacements(sentences.values, positions, look_up)
        if not len(places):
            return options
        sentence = np.searchsorted(sentences.starts, places, side="right") - 1
        firsts = np.maximum(places - longest + 1, sentences.starts[sentence])
        stops = np.minimum(places + longest, sentences.starts[sentence + 1])
        windows = gather(sentences.values, firsts, stops - firsts)
        shifts = firsts - windows.starts[:-1]  # From a place among the windows to one in the batch.
        windows.values[places - shifts] = relatives

        found = look_up(windows)
        window = np.searchsorted(windows.starts, found.spans["begin"], side="right") - 1
        begins, ends = (found.spans[edge] + shifts[window] for edge in ("begin", "end"))
        replaced = (begins <= places[window]) & (places[window] < ends)
        added = copied_groups(found, begins[replaced], ends[replaced], found.spans[replaced])
        added.features[:, self._column] = -costs[window[replaced]][added.group_of_each()]
        return join_options([options, added])

    def _replacements(
        self, words: Array, positions: Array, look_up: LookUp
    ) -> tuple[Array, Array, Array]:
        """Return a position, a word and a cost for each of the best relatives that have options."""
        rows = [self._known_relatives[self._vocabulary.word(word)] for word in words[positions]]
        relatives = self._vocabulary.add(word for row in rows for _, word in row)
        costs = np.array([cost for row in rows for cost, _ in row])
        places = np.repeat(positions, [len(row) for row in rows])
        usable = np.zeros(len(relatives), np.bool_)
        if len(relatives):
            usable[look_up(Ragged(relatives, np.arange(len(relatives) + 1))).spans["begin"]] = True
        places, relatives, costs = places[usable], relatives[usable], costs[usable]
        best = np.arange(len(places)) - np.searchsorted(places, places) < self._limit
        return places[best], relatives[best], costs[best]

    def _find_relatives(self, word: str) -> list[tuple[float, str]]:
        """Return the cheapest relatives that the tables have seen, each after its cost."""
        costs = self._rules.relatives(unescape(word))
        ranked = sorted((cost, escape(other)) for other, cost in costs.items())
        known = self._knows(hash_words(other for _, other in ranked))
        kept = [pair for pair, is_known in zip(ranked, known, strict=True) if is_known]
        return kept[: _TRIED * self._limit]
