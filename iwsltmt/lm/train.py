"""Training a language model, from text to files."""

import contextlib

from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import UserError
from iwsltmt.core.files import (
    PathLike,
    all_or_nothing,
    atomic_output,
    is_stream,
    scratch_file,
    scratch_folder,
)
from iwsltmt.core.threads import thread_count
from iwsltmt.formats.arpa_writer import write_arpa
from iwsltmt.formats.probing_writer import write_probing
from iwsltmt.formats.text import TextSource
from iwsltmt.lm.estimate import STORE_SHARE, LmSettings, estimate


def train_lm(
    text: TextSource,
    settings: LmSettings | None = None,
    *,
    arpa: PathLike | None = None,
    binary: PathLike | None = None,
    memory: int = 1 << 30,
    scratch: PathLike | None = None,
    threads: int | None = None,
) -> None:
    """Train an interpolated n-gram model on tokenized text, a sentence a line.

    It is written as ARPA text, as a probing binary, or both. Beyond about `memory` bytes, work goes
    to nameless files in `scratch`, or else beside the output. Neither that nor the number of
    threads changes the result.
    """
    settings, threads = settings or LmSettings(), thread_count(threads)
    if arpa is None and binary is None:
        raise UserError("name an output for the language model: arpa, binary or both")
    require_distinct(
        [text, settings.vocab, settings.limit_vocab_file, settings.classes], arpa, binary
    )
    folder = scratch_folder(binary if arpa is None or is_stream(arpa) else arpa, scratch)
    if scratch is not None:
        scratch_file(folder).close()
    with all_or_nothing(), contextlib.ExitStack() as stack:
        arpa_file, binary_file = (
            None if path is None else stack.enter_context(atomic_output(path))
            for path in (arpa, binary)
        )
        with estimate(text, settings, memory, folder) as model:
            if arpa_file:
                write_arpa(model, arpa_file, threads)
            if binary_file:
                write_probing(model, binary_file, int(memory * STORE_SHARE), folder)
