"""Moses's confusion networks: a column a line, as `word score ...`, and a blank line after each."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from iwsltmt.core.arrays import Ragged, offsets
from iwsltmt.core.errors import UserError
from iwsltmt.core.jit import kernel
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.lattices import (
    EMPTY,
    EMPTY_WORD,
    MAX_LATTICE_BYTES,
    MAX_SCORE,
    Lattices,
    arc_words,
    with_log_scores,
)
from iwsltmt.formats.numbers import (
    MAX_NUMBER_BYTES,
    write_byte,
    write_float,
    write_word,
)
from iwsltmt.formats.text import Block
from iwsltmt.formats.tokens import find_tokens, token_values

_UP_TO_LAST_BLANK = re.compile(rb"(?s:.*\n)?[^\S\n]*\n")


def whole_networks(blocks: Iterable[Block]) -> Iterator[Block]:
    """Cut blocks anew, so that each ends with a network's blank line. The last may lack its own."""
    rest = None
    for block in blocks:
        end = found.end() if (found := _UP_TO_LAST_BLANK.match(block.data)) else 0
        if rest:
            block, end = rest._replace(data=rest.data + block.data), end and end + len(rest.data)
        if end:
            yield block._replace(data=block.data[:end])
        rest = block.after(end) if end < len(block.data) else None
        if rest and len(rest.data) > MAX_LATTICE_BYTES:
            problem = f"this network has no end within {MAX_LATTICE_BYTES} bytes"
            raise rest.error(0, f"{problem}; put a blank line after each sentence")
    if rest:
        yield rest._replace(data=rest.data + b"\n")


def parse_confusion(
    block: Block, vocabulary: Vocabulary, scores: str = "auto", width: int = 1
) -> Lattices:
    """Read a block from `whole_networks`, whose words have `width` scores each."""
    tokens = find_tokens(block)
    counts, extra = np.divmod(np.diff(tokens.starts), width + 1)
    expected = f"expected words, each followed by {width} score{'s' * (width > 1)}"
    for line in np.flatnonzero(extra)[:1]:
        raise block.error(line, f"{expected}, as in `le 0.8 les 0.2`")
    fields = np.arange(len(tokens.begins)).reshape(-1, width + 1)
    values = token_values(tokens, fields[:, 1:].ravel()).reshape(-1, width)
    for token in fields[:, 1:][~(np.abs(values) <= MAX_SCORE)][:1]:
        raise block.error_at(tokens.begins[token], f"{expected}, found {tokens.text(token)[:40]!r}")
    begins, ends = tokens.begins[fields[:, 0]], tokens.ends[fields[:, 0]]
    columns = counts[counts > 0]
    lattices = Lattices(
        np.append(0, np.cumsum(counts > 0)[counts == 0]),
        offsets(columns),
        np.repeat(np.arange(len(columns)) + 1, columns),
        arc_words(vocabulary, tokens.data, begins, ends),
        values,
    )
    return with_log_scores(
        lattices, scores, lambda arc, problem: block.error_at(begins[arc], problem)
    )


def format_confusion(networks: Lattices, vocabulary: Vocabulary) -> bytes:
    """Return lattices whose arcs all lead to the next node, with probabilities."""
    if (networks.heads != networks.tails() + 1).any():
        raise UserError("an arc passes over a node, so this is no confusion network")
    words = np.where(networks.words == EMPTY, vocabulary.add([EMPTY_WORD]), networks.words)
    spellings, scores = vocabulary.spellings, np.exp(networks.scores)
    size = spellings.lengths()[words].sum() + scores.size * MAX_NUMBER_BYTES + networks.rows
    out = np.empty(size, np.uint8)
    end = _write_networks(networks._replace(words=words, scores=scores), spellings, out)
    return out[:end].tobytes()


@kernel
def _write_networks(networks: Lattices, spellings: Ragged, out: np.ndarray) -> int:
    at = 0
    for network in range(len(networks.starts) - 1):
        for node in range(networks.starts[network], networks.starts[network + 1]):
            for arc in range(networks.arc_starts[node], networks.arc_starts[node + 1]):
                at = write_word(out, at, spellings, networks.words[arc])
                for score in networks.scores[arc]:
                    at = write_byte(out, write_float(out, at, score, 7), ord(" "))
            out[at - 1] = ord("\n")
        at = write_byte(out, at, ord("\n"))
    return at
