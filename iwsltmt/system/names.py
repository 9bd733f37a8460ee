"""The stage `names` of a system: the decoder is offered translations of each line's names."""

import dataclasses
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from iwsltmt.core.arrays import Doubles
from iwsltmt.core.files import PathLike, copy_file
from iwsltmt.formats.markup import parse_markup
from iwsltmt.formats.moses_ini import MosesIni
from iwsltmt.formats.text import Block
from iwsltmt.ner import transliteration
from iwsltmt.ner.markup import NameMarker, Offers
from iwsltmt.search.decoder import Decoder
from iwsltmt.search.translations import Translations


class NamingDecoder(Decoder):
    """Takes lines of tokens, which may have walls, and marks their names before it decodes them."""

    def __init__(self, marker: NameMarker, ini: MosesIni, /, **settings: object) -> None:
        super().__init__(ini, **settings | {"xml_input": "inclusive"})
        self._marker = marker

    def decode_blocks(
        self, blocks: Iterable[Block], n: int, distinct: bool, weights: Doubles
    ) -> Iterator[Translations]:
        done = 0
        for block in blocks:
            sentences = list(map(parse_markup, block.lines()))
            lines = [" ".join(sentence.words) for sentence in sentences]
            offers = self._marker.offers(block.with_lines(lines))
            marked = map(self._marker.format, lines, offers, (one.walls for one in sentences))
            for result in super().decode_blocks([block.with_lines(marked)], n, distinct, weights):
                first = result.first_id
                self._capitalize(result, offers[first : first + result.lists.sentences])
                yield dataclasses.replace(result, first_id=done + first)
            done += len(lines)

    def _capitalize(self, result: Translations, offers: Sequence[Offers]) -> None:
        """Give the offers that were taken their capitals back, since no recaser has seen them."""
        lists, segments = result.lists, result.segments()
        for sentence, own in enumerate(offers):
            by_span = {(offer.begin, offer.end): offer.translations for _, offer in own}
            for row in range(*lists.starts[sentence : sentence + 2]) if own else ():
                for begin, end, first, stop in segments.row(row).tolist():
                    words = lists.words.row(row)[first:stop]
                    for cased in by_span.get((begin, end), ()):
                        if self._marker.in_model_case(cased) == [*map(self.vocabulary.word, words)]:
                            with self._adding_words:
                                words[:] = self.vocabulary.add(cased)
                            break


def copy_names(model: PathLike, destination: Path) -> None:
    """Copy a folder from `ner-tag`, which is first checked by loading it."""
    NameMarker(model)
    own = ("recognizer", "classes", "tagger", f"{transliteration.FOLDER}/*")
    for path in [path for pattern in own for path in Path(model).glob(pattern)]:
        copy_file(path, destination / path.relative_to(model))
    if not Path(model, transliteration.FOLDER).exists():
        shutil.rmtree(destination / transliteration.FOLDER, ignore_errors=True)
