"""The file of a trained aligner: an archive of two vocabularies, a lexicon and two models.

The settings name the model, and its fields are the arrays `forward.FIELD` and `reverse.FIELD`. So a
further model needs no new version of the format.
"""

from typing import NamedTuple

import numpy as np

from iwsltmt.align.lexicon import FLOOR, Lexicon, build_lexicon, word_pairs
from iwsltmt.align.model import Model
from iwsltmt.align.training import SCHEDULES, Models
from iwsltmt.core.arrays import Array, Floats, Ragged
from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.archive import damaged, read_archive, write_archive

_KIND, _VERSION = "aligner", 1
_DIRECTIONS = "forward", "reverse"


class Parameters(NamedTuple):
    """All that training finds."""

    source: Vocabulary
    target: Vocabulary
    lexicon: Lexicon
    models: Models


def save_parameters(parameters: Parameters, path: PathLike) -> None:
    """Write the file."""
    source, target, lexicon, models = parameters
    partners, probabilities = word_pairs(lexicon)
    arrays = {
        "source_words": source.spellings.values,
        "target_words": target.spellings.values,
        "partners": partners.values,
        "partner_starts": partners.starts,
        "probabilities": probabilities,
        "forward_null": lexicon.forward_null,
        "reverse_null": lexicon.reverse_null,
    }
    for direction, model in zip(_DIRECTIONS, models, strict=True):
        arrays |= {f"{direction}.{field}": array for field, array in vars(model).items()}
    write_archive(path, _KIND, _VERSION, {"model": models[0].name}, arrays)


def load_parameters(path: PathLike) -> Parameters:
    """Read the file, and check all that kernels rely on."""
    settings, arrays = read_archive(path, _KIND, _VERSION)
    kinds = {stages[-1].model.name: stages[-1].model for stages in SCHEDULES.values()}
    try:
        if (name := settings["model"]) not in kinds:
            raise FormatError(path, None, f"this iwsltmt lacks the model {name!r}; upgrade it")
        forward, reverse = (_model(kinds[name], arrays, side) for side in _DIRECTIONS)
        source, target = _vocabulary(arrays["source_words"]), _vocabulary(arrays["target_words"])
        lexicon = _lexicon(arrays, len(source), len(target))
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(path, str(error)) from error
    return Parameters(source, target, lexicon, (forward, reverse))


def _model(kind: type[Model], arrays: dict[str, Array], direction: str) -> Model:
    return kind(**{field: arrays[f"{direction}.{field}"] for field in vars(kind())})


def _vocabulary(text: Array) -> Vocabulary:
    _require(text.dtype == np.uint8 and text.ndim == 1, "words")
    return Vocabulary.from_text(text)


def _lexicon(arrays: dict[str, Array], sources: int, targets: int) -> Lexicon:
    words, starts = arrays["partners"], arrays["partner_starts"]
    _require(words.dtype == np.int32 and words.ndim == 1, "partners")
    _require(((words >= 0) & (words < targets)).all(), "partners")
    _require(starts.dtype == np.int64 and starts.shape == (sources + 1,), "partner_starts")
    ascending = (starts[:-1] <= starts[1:]).all()
    _require(starts[0] == 0 and starts[-1] == len(words) and ascending, "partner_starts")
    probabilities = _probabilities(arrays, "probabilities", len(words), 2)
    nulls = (
        _probabilities(arrays, "forward_null", targets),
        _probabilities(arrays, "reverse_null", sources),
    )
    return build_lexicon([(Ragged(words, starts), probabilities)], nulls, threads=1)


def _probabilities(arrays: dict[str, Array], name: str, *shape: int) -> Floats:
    array = arrays[name]
    _require(array.dtype == np.float32 and array.shape == shape, name)
    _require(((array >= FLOOR) & (array <= 1)).all(), name)
    return array


def _require(condition: bool | np.bool_, name: str) -> None:
    if not condition:
        raise ValueError(f"bad {name}")
