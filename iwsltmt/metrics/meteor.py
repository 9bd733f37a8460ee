"""METEOR (Banerjee and Lavie 2005) with exact and stem matching, aligned as NLTK aligns."""

import numpy as np
import snowballstemmer

from iwsltmt.core.arrays import Doubles, Flags, Offsets, Ragged, WordIds
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.metrics.bleu import References
from iwsltmt.metrics.pairs import pair_up
from iwsltmt.text.languages import primary_code
from iwsltmt.text.memo import Memo

_PRECISION_SHARE = 0.1
_MAX_PENALTY = 0.5
_PENALTY_POWER = 3

_STEMMERS = {
    "arabic": "ar ara",
    "armenian": "hy hye",
    "basque": "eu eus",
    "catalan": "ca cat",
    "czech": "cs ces",
    "danish": "da dan",
    "dutch": "nl nld",
    "esperanto": "eo epo",
    "estonian": "et est",
    "finnish": "fi fin",
    "french": "fr fra fre",
    "german": "de deu ger",
    "greek": "el ell",
    "hindi": "hi hin",
    "hungarian": "hu hun",
    "indonesian": "id ind",
    "irish": "ga gle",
    "italian": "it ita",
    "lithuanian": "lt lit",
    "nepali": "ne nep",
    "norwegian": "no nb nor nob",
    "persian": "fa fas",
    "polish": "pl pol",
    "porter": "en eng",
    "portuguese": "pt por",
    "romanian": "ro ron",
    "russian": "ru rus",
    "serbian": "sr srp",
    "spanish": "es spa",
    "swedish": "sv swe",
    "tamil": "ta tam",
    "turkish": "tr tur",
    "ukrainian": "uk ukr",
    "yiddish": "yi yid",
}


class Meteor:
    """Scores lines of one language. `stemmer` names its Snowball algorithm, if there is one."""

    def __init__(self, lang: str, vocabulary: Vocabulary) -> None:
        code = primary_code(lang)
        self.stemmer = next((name for name in _STEMMERS if code in _STEMMERS[name].split()), None)
        self._stems = Memo(snowballstemmer.stemmer(self.stemmer).stemWord if self.stemmer else str)
        self._vocabulary = vocabulary

    def statistics(self, output: Ragged, references: References) -> Doubles:
        """Return each line's score against its best reference, and 1 to count the line."""
        pairs = pair_up(output, references)
        stems = Vocabulary().add(map(self._stems.__getitem__, self._vocabulary.words()))
        links = np.full(len(pairs.outputs.values), -1)
        taken = np.zeros(len(pairs.references.values), np.bool_)
        for forms in (np.arange(len(stems), dtype=np.int32), stems):
            _link_equal_forms(pairs.outputs, pairs.references, forms, links, taken)
        scores = _scores(pairs.outputs.starts, pairs.references.starts, links)
        return pairs.least([scores, np.ones(len(scores))], -scores)


@kernel
def _link_equal_forms(
    outputs: Ragged, references: Ragged, forms: WordIds, links: Offsets, taken: Flags
) -> None:
    """Link each free output word, last first, to the last free reference word of its form."""
    for pair in range(len(outputs.starts) - 1):
        for word in range(outputs.starts[pair + 1] - 1, outputs.starts[pair] - 1, -1):
            other, form = references.starts[pair + 1] - 1, forms[outputs.values[word]]
            while links[word] < 0 and other >= references.starts[pair]:
                if not taken[other] and forms[references.values[other]] == form:
                    links[word], taken[other] = other, True
                other -= 1


@kernel
def _scores(output_starts: Offsets, reference_starts: Offsets, links: Offsets) -> Doubles:
    scores = np.empty(len(output_starts) - 1)
    for pair in range(len(scores)):
        own = links[output_starts[pair] : output_starts[pair + 1]]
        scores[pair] = _score(own, reference_starts[pair + 1] - reference_starts[pair])
    return scores


@inline
def _score(links: Offsets, reference_length: int) -> float:
    linked = chunks = 0
    for word in range(len(links)):
        if links[word] >= 0:
            linked += 1
            chunks += word == 0 or links[word - 1] < 0 or links[word - 1] != links[word] - 1
    if not linked:
        return 0.0
    length = _PRECISION_SHARE * len(links) + (1 - _PRECISION_SHARE) * reference_length
    return linked / length * (1 - _MAX_PENALTY * (chunks / linked) ** _PENALTY_POWER)
