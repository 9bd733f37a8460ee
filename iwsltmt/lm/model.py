"""Loading and saving language models."""

from typing import BinaryIO

from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike, atomic_output, is_stream
from iwsltmt.formats.arpa import ArpaReader
from iwsltmt.formats.probing import ProbingModel
from iwsltmt.formats.probing_file import map_model, seal
from iwsltmt.formats.text import read_chunks
from iwsltmt.lm.tables import build_model


def load_model(path: PathLike) -> ProbingModel:
    """Map a KenLM probing binary, or read an ARPA file into the same layout."""
    if is_binary(path):
        return map_model(path)
    if _start_of(path).lstrip(b"Qq").startswith((b"blmt", b"SRILM_BINARY")):
        problem = (
            "expected an ARPA or probing model, found a binary of IRSTLM or SRILM; "
            "convert it with `compile-lm --text=yes` or `ngram -write-lm`"
        )
        raise FormatError(path, None, problem)
    return build_model(ArpaReader(path))


def is_binary(path: PathLike) -> bool:
    """Tell whether a file is one of KenLM's binaries."""
    return _start_of(path).startswith(b"mmap lm http")


def _start_of(path: PathLike) -> bytes:
    return b"" if is_stream(path) else next(read_chunks(path, 16), b"")


def word_count(model: ProbingModel) -> int:
    """Return how many words a model has, with `<unk>` and the sentence marks."""
    return int(model.cells[model.first[0] - 1])


def save_model(model: ProbingModel, path: PathLike) -> None:
    """Write a model as a probing binary, which KenLM and Moses load too."""
    with atomic_output(path) as file:
        _write(model, file)


def binarize_model(arpa: PathLike, binary: PathLike) -> None:
    """Turn an ARPA file into a probing binary. The model must fit in memory."""
    require_distinct([arpa], binary)
    with atomic_output(binary) as file:
        _write(load_model(arpa), file)


def _write(model: ProbingModel, file: BinaryIO) -> None:
    file.write(model.cells.view("u1").data)
    file.write(model.spellings.data)
    seal(file)
