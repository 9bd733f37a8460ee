"""The library calls behind `ner-tag train`, `tag` and `score`."""

from pathlib import Path
from typing import Any

from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.files import PathLike, require_writable
from iwsltmt.formats.entities import read_entities
from iwsltmt.formats.text import TextSource, name_of
from iwsltmt.ner.recognizer import FILE_NAME, NameRecognizer, as_block
from iwsltmt.ner.respelling import Respeller
from iwsltmt.ner.score import NameScore, compare_names
from iwsltmt.text.prepare import Preparer
from iwsltmt.text.streams import convert_file


def train_recognizer(data: TextSource, model: PathLike, **options: Any) -> None:
    """Save in the folder `model` what `NameRecognizer.train` learns with these options."""
    require_writable(Path(model, FILE_NAME))
    NameRecognizer.train(data, **options).save(model)


def tag_names(
    model: PathLike, source: TextSource, output: PathLike, threads: int | None = 1
) -> None:
    """Write a line of IOB2 tags for each tokenized line. A pipe is answered line by line."""
    require_distinct([source], output)
    convert_file(NameRecognizer.load(model).tag_block, source, output, "tagging", threads)


def score_recognizer(
    data: TextSource, model: PathLike, preparer: Preparer | None = None
) -> dict[str, NameScore]:
    """Return the scores on a CoNLL or IOB2 file, for each type and for `all`."""
    recognizer = NameRecognizer.load(model)
    sentences = Respeller(preparer).sentences(read_entities(data))
    found = recognizer.find_in(as_block(sentences, name_of(data)))
    return compare_names([sentence.entities for sentence in sentences], found)
