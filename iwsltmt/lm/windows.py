"""The first step of training: from text to one row for each word that the model must predict.

A row is the `order - 1` words before it, newest first and padded with `<s>`, and then the word.
The context's ids are inverted bit by bit, so that sorted rows run from high ids to low.
"""

from collections.abc import Iterator

import numpy as np

from iwsltmt.core.arrays import Flags, Ragged, WordIds, offsets
from iwsltmt.core.errors import FormatError
from iwsltmt.core.jit import kernel
from iwsltmt.core.progress import progress
from iwsltmt.core.radix import Rows
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.corpus import encode_blocks, unescaped
from iwsltmt.formats.text import Block, TextSource, name_of, read_lines, split_tokens
from iwsltmt.lm.classes import WordClasses

#: The words that every model has, with their ids in training.
SYMBOLS = ("<unk>", "<s>", "</s>")
UNKNOWN_WORD, BEGIN, END = range(3)

_BLOCK_ROWS = 1 << 16


def read_word_list(source: TextSource) -> list[str]:
    """Return the words of a vocabulary file, which are separated by any white space."""
    words = [word for line in read_lines(source) for word in split_tokens(line)]
    if not words:
        raise FormatError(name_of(source), None, "expected a list of words, found none")
    return [word for word in words if word != "<UNK>"]


def read_windows(
    text: TextSource,
    order: int,
    vocabulary: Vocabulary,
    is_fixed: bool,
    skip_symbols: bool,
    classes: WordClasses | None,
) -> Iterator[Rows]:
    """Yield the rows of a text, and add its words to `vocabulary`, which starts with SYMBOLS.

    If the vocabulary `is_fixed`, words that it did not hold at the start count as `<unk>`.
    With `classes`, it holds their names, and each word counts as its class.
    """
    listed, has_words = len(vocabulary), False
    seen = Vocabulary(SYMBOLS) if classes else vocabulary
    with progress("reading") as advance:
        for block, sentences in encode_blocks(text, seen):
            words = sentences.values
            is_symbol = (words == BEGIN) | (words == END)
            if is_fixed:
                words[words >= listed] = UNKNOWN_WORD
            else:
                is_symbol |= (words == UNKNOWN_WORD) | (words == seen.find(["<UNK>"])[0])
            if is_symbol.any():
                if not skip_symbols:
                    raise _symbol_error(block, sentences, is_symbol, seen)
                sentences = Ragged(words[~is_symbol], offsets(~is_symbol)[sentences.starts])
            if classes:
                sentences.values[:] = vocabulary.find_hashes(classes.of(seen.hashes))[
                    sentences.values
                ]
            has_words |= len(sentences.values) > 0
            stream = np.insert(sentences.values, sentences.starts[1:], END)
            for first in range(0, len(stream), _BLOCK_ROWS):
                rows = np.empty((min(_BLOCK_ROWS, len(stream) - first), order), np.uint32)
                _fill_rows(stream, first, rows)
                yield rows
            advance(sentences.rows)
    if not has_words:
        raise FormatError(name_of(text), None, "expected text to train on, found no words")


def _symbol_error(
    block: Block, sentences: Ragged, is_symbol: Flags, vocabulary: Vocabulary
) -> FormatError:
    position = int(is_symbol.argmax())
    token = vocabulary.word(sentences.values[position])
    problem = unescaped(token, "the model's own symbol") + ", or drop such tokens: --skip_symbols"
    if token.lower() == "<unk>":
        problem += ", or train it as the unknown word of a fixed --vocab"
    return block.error(sentences.row_of(position), problem)


@kernel
def _fill_rows(stream: WordIds, first: int, rows: Rows) -> None:
    """Write the rows of the words from `stream[first]` on. Each sentence in it ends in `</s>`."""
    width = rows.shape[1] - 1
    for row in range(len(rows)):
        position = first + row
        rows[row, width] = stream[np.uint64(position)]
        for column in range(width):
            if position > 0 and stream[np.uint64(position - 1)] != END:
                position -= 1
                rows[row, column] = ~stream[np.uint64(position)]
            else:
                rows[row, column] = ~BEGIN
