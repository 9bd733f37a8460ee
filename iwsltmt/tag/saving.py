"""A tagger's file: an archive with word lists as settings and UDPipe's models as arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from iwsltmt.core.arrays import Array
from iwsltmt.core.files import PathLike
from iwsltmt.formats.archive import read_archive, write_archive
from iwsltmt.tag.induced import InducedModel
from iwsltmt.tag.udpipe import UDPipeModel

Model = InducedModel | UDPipeModel

_KIND = "tagger"
_VERSION = 1


def model_parts(model: Model) -> tuple[dict[str, Any], dict[str, Array]]:
    """Return a model as an archive's settings and arrays."""
    if isinstance(model, InducedModel):
        return {"words": model.words, "endings": model.endings}, {}
    parts = {"tagger": model.tagger, "parser": model.parser}
    arrays = {name: np.frombuffer(data, np.uint8) for name, data in parts.items()}
    return {"capitals": model.capitals}, arrays


def model_of_parts(settings: Mapping[str, Any], arrays: Mapping[str, Array]) -> Model:
    if not arrays:
        return InducedModel(**settings)
    return UDPipeModel(arrays["tagger"].tobytes(), arrays["parser"].tobytes(), **settings)


def save_model(model: Model, path: PathLike) -> None:
    write_archive(path, _KIND, _VERSION, *model_parts(model))


def load_model(path: PathLike) -> Model:
    """Read a model. The checksum keeps damaged bytes from UDPipe, which trusts them."""
    return model_of_parts(*read_archive(path, _KIND, _VERSION))
