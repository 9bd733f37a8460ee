"""Training a tagger into a file, and tagging one text into another."""

import functools

from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import FormatError, UserError, require_choice
from iwsltmt.core.files import PathLike, atomic_output, is_stream, require_writable
from iwsltmt.core.processes import process_map
from iwsltmt.core.progress import progress
from iwsltmt.formats.conllu import format_sentence
from iwsltmt.formats.text import TextSource, read_blocks
from iwsltmt.tag.choices import CLASSES, FORMATS, PARSER_EPOCHS, TAGGER_EPOCHS
from iwsltmt.tag.tagger import Tagger

_LINES_PER_TASK = 200


def train_tagger(
    model: PathLike,
    treebank: TextSource | None = None,
    text: TextSource | None = None,
    classes: int = CLASSES,
    tagger_epochs: int = TAGGER_EPOCHS,
    parser_epochs: int = PARSER_EPOCHS,
    threads: int | None = None,
    lang: str | None = None,
) -> None:
    """Save a tagger trained on a CoNLL-U `treebank`, or one of word classes from `text`."""
    require_distinct([treebank, text], model)
    require_writable(model)
    if treebank is not None and text is None:
        Tagger.train(treebank, tagger_epochs, parser_epochs, threads, lang).save(model)
    elif text is not None and treebank is None:
        Tagger.induce(text, classes).save(model)
    else:
        raise UserError("give either --treebank, or --text to induce word classes from")


def tag_file(
    model: PathLike,
    source: TextSource,
    output: PathLike,
    output_format: str = "tags",
    threads: int | None = 1,
) -> None:
    """Write `tags` or `lemmas` for each tokenized line, or a sentence of `conllu`.

    Lines that come down a pipe are answered as they come. Several `threads` are forked processes.
    """
    require_choice("format", output_format, FORMATS)
    require_distinct([model, source], output)
    with atomic_output(output) as file, progress("tagging") as advance:
        render = functools.partial(_render, Tagger.load(model), output_format)
        for block in read_blocks(source):
            lines = list(enumerate(block.lines(), start=block.first_line))
            tasks = [
                lines[at : at + _LINES_PER_TASK] for at in range(0, len(lines), _LINES_PER_TASK)
            ]
            results = process_map(functools.partial(render, block.name), tasks, threads)
            for data, task in zip(results, tasks, strict=True):
                file.write(data)
                advance(len(task))
            if is_stream(output):
                file.flush()


def _render(tagger: Tagger, output_format: str, name: str, lines: list[tuple[int, str]]) -> bytes:
    results = []
    for number, line in lines:
        try:
            if output_format == "conllu":
                results.append(format_sentence(tagger.analyze(line), number))
            else:
                tokens = tagger.tags(line) if output_format == "tags" else tagger.lemmas(line)
                results.append(f"{' '.join(tokens)}\n")
        except UserError as error:
            raise FormatError(name, number, str(error)) from error
    return "".join(results).encode()
