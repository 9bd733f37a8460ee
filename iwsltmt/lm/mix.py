"""Mixing existing language models: weights from a development text, and one static model."""

import contextlib
import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Ragged, concatenate
from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.core.files import PathLike, atomic_output
from iwsltmt.formats.arpa_writer import write_arpa
from iwsltmt.formats.text import TextSource, name_of
from iwsltmt.lm.merging import KeptArpa, MergedModel
from iwsltmt.lm.mixture import Mixture, checked_weights, mixed_perplexity, set_weights
from iwsltmt.lm.model import is_binary, load_model
from iwsltmt.lm.perplexity import hashed_blocks
from iwsltmt.lm.tables import build_model


class Mix(NamedTuple):
    """Each model's weight and, given a text, the perplexity of each and of the mixture.

    All are over the words of all the models, so they can be compared.
    """

    weights: list[float]
    perplexities: list[float] | None
    perplexity: float | None


def mix_lms(
    models: Sequence[PathLike],
    dev: TextSource | None = None,
    output: PathLike | None = None,
    *,
    weights: Sequence[float] | None = None,
    threads: int | None = None,
) -> Mix:
    """Find the weights under which the tokenized text `dev` is likeliest, unless they are given.

    The models are ARPA or probing files. With an `output`, they must all be ARPA, and the mixture
    is written as one ARPA model.
    """
    if isinstance(models, str | os.PathLike) or len(models) < 2:
        raise UserError("a mixture needs a list of two or more models; give --lm for each")
    if dev is None and weights is None:
        raise UserError("give a text to find the weights on (--dev), or a --weight for each model")
    given = None if weights is None else checked_weights(weights, len(models))
    require_distinct([*models, dev], output)
    for path in filter(is_binary, () if output is None else models):
        problem = (
            "a binary holds only hashes of its n-grams; for a static model, give the ARPA file"
        )
        raise FormatError(path, None, problem)
    text = None if dev is None else read_hashed(dev)
    with contextlib.nullcontext() if output is None else atomic_output(output) as file:
        arpas = list(map(KeptArpa, models if file else ()))
        mixture = Mixture(list(map(build_model, arpas) if file else map(load_model, models)))
        result = Mix([] if given is None else given.tolist(), None, None)
        if text is not None:
            probabilities = mixture.probabilities(text)
            found = set_weights(probabilities) if given is None else given
            alone = [mixed_perplexity(probabilities, only) for only in np.eye(len(models))]
            result = Mix(found.tolist(), alone, mixed_perplexity(probabilities, found))
        if file:
            mixture.models.clear()  # Merging needs their memory.
            merged = MergedModel(arpas, np.array(result.weights), mixture.unknown_scores)
            write_arpa(merged, file, threads)
    return result


def read_hashed(text: TextSource) -> Ragged:
    """Return the sentences of a text as `Mixture.probabilities` takes them."""
    sentences = concatenate([hashes for _, hashes in hashed_blocks(text)], np.uint64)
    if not len(sentences.values):
        raise FormatError(name_of(text), None, "expected text to score, found no words")
    return sentences
