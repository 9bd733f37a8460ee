"""Training a sense model from the uses of its items, whether phrases or Senseval's words."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Hashes, Ragged, offsets
from iwsltmt.core.blas import one_blas_thread
from iwsltmt.core.progress import progress
from iwsltmt.core.threads import ordered_map
from iwsltmt.formats.text import TextSource
from iwsltmt.learn.classifiers import Classifier, Classifiers, join_classifiers
from iwsltmt.learn.ensemble import Settings, train_classifier
from iwsltmt.learn.templates import Spans, Templates
from iwsltmt.search.sense_model import Contexts
from iwsltmt.tag.tagger import Tagger


class Design(NamedTuple):
    """Templates with their strengths, the weights of the voters, and what these are trained with.

    `tagged` templates need a tagger, and `parsed` ones a parser.
    """

    plain: Mapping[str, float]
    tagged: Mapping[str, float]
    parsed: Mapping[str, float]
    classes: int
    voters: Mapping[str, float]
    settings: Settings
    sharpness: float

    def contexts(self, text: TextSource, tagger: Tagger | None) -> Contexts:
        """Choose the templates that a tagger allows, and learn word classes from a text."""
        tagged = self.tagged if tagger else {}
        parsed = self.parsed if tagger and tagger.has_parser else {}
        templates = Templates([*self.plain, *tagged, *parsed])
        return Contexts(templates, Tagger.induce(text, self.classes), tagger)


class Uses(NamedTuple):
    """Where an item stands, and for each place a row of shares over its senses."""

    spans: Spans
    shares: Array


def with_strength(strength: float, templates: str) -> dict[str, float]:
    """Give a strength to templates that are listed with commas between them."""
    return dict.fromkeys(templates.split(", "), strength)


@one_blas_thread
def train_classifiers(
    design: Design,
    voters: Mapping[str, float],
    templates: Templates,
    words: Hashes,
    uses: Iterable[Uses],
    count: int,
    threads: int | None,
) -> Classifiers:
    """Train a classifier for each of `count` items, over stacked `words`."""
    by_template = {**design.plain, **design.tagged, **design.parsed}
    strengths = np.array([by_template[text] for text in templates.texts], np.float32)

    def train(own: Uses) -> Classifier:
        keys = templates.features(words, own.spans)
        return train_classifier(keys, own.shares, strengths, voters, design.settings)

    parts = []
    with progress("training", count, "items") as advance:
        for part in ordered_map(train, uses, threads, ahead=16):
            parts.append(part)
            advance(1)
    return Classifiers(
        *join_classifiers(parts), strengths, voters.get("kpca", 0.0), design.sharpness
    )


def pack_names(names: Sequence[str]) -> Ragged:
    encoded = [f"{name}\n".encode() for name in names]
    return Ragged(np.frombuffer(b"".join(encoded), np.uint8), offsets(list(map(len, encoded))))
