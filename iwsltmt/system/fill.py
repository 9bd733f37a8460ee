"""Decoding text with placeholders, so that each number and date comes out once, in its place."""

import itertools
import re
from collections.abc import Sequence

from iwsltmt.formats.nbest import spell
from iwsltmt.formats.text import Block, join_lines, split_tokens
from iwsltmt.search.decoder import Decoder
from iwsltmt.text.placeholders.marker import PLACEHOLDERS, Marker

_VALUE = re.compile(f"({'|'.join(PLACEHOLDERS)})([^ \n]*)")
#: How far down the n-best list a translation with the source's placeholders is looked for.
_CANDIDATES = 100

Links = Sequence[Sequence[int]]


class FillingDecoder:
    """Translates tokens whose placeholders carry values, and writes those in the target's form."""

    def __init__(self, decoder: Decoder, target_lang: str, kinds: str) -> None:
        self._decoder = decoder
        self._marker = Marker(target_lang, kinds)

    def translate_block(self, block: Block) -> bytes:
        decoder = self._decoder
        bare = without_values(block)
        best = (
            (text.decode(), links)
            for result in decoder.best_of(bare)
            for text, links in zip(
                spell(result.lists.words, decoder.vocabulary), result.links().tolist(), strict=True
            )
        )
        lines = zip(block.lines(), bare.lines(), best, strict=True)
        return join_lines(self.finish(a, b, *c) for a, b, c in lines)

    def finish(self, valued: str, source: str, target: str, links: Links) -> str:
        """Return a line's translation with its values. `source` is `valued` without them."""
        if _placeholders(target) != (wanted := _placeholders(source)):
            for candidate in self._decoder.nbest(source, _CANDIDATES):
                if _placeholders(candidate.text) == wanted:
                    target, links = candidate.text, candidate.links
                    break
        values = [self._marker.write(*found) for found in _VALUE.findall(valued)]
        return " ".join(fill(split_tokens(source), values, split_tokens(target), links))


def without_values(block: Block) -> Block:
    """Return a block with bare placeholders, as the decoder's models know them."""
    return block._replace(data=_VALUE.sub(r"\1", block.data.decode()).encode())


def fill(source: list[str], values: list[str], target: list[str], links: Links) -> list[str]:
    """Return the target with each value of the source's placeholders once, and no placeholder.

    A value goes to a placeholder of its kind: a linked one, or else the first that is free. If none
    is left, it goes where the links put its source word. Spare placeholders are dropped.
    """
    positions = (i for i, token in enumerate(source) if token in PLACEHOLDERS)
    waiting = dict(zip(positions, values, strict=True))
    free = {j: token for j, token in enumerate(target) if token in PLACEHOLDERS}
    slots = [[] if j in free else [token] for j, token in enumerate(target)] + [[]]
    for i, j in sorted(map(tuple, links)):
        if i in waiting and free.get(j) == source[i]:
            slots[j] = [waiting.pop(i)]
            del free[j]
    for kind in PLACEHOLDERS:
        unlinked = [i for i in waiting if source[i] == kind]
        for i, j in zip(unlinked, (j for j in free if free[j] == kind), strict=False):
            slots[j] = [waiting.pop(i)]
    for i, value in waiting.items():
        _, nearest, j = min(((abs(i - k), k, j) for k, j in links), default=(0, i, len(target)))
        slots[j].insert(len(slots[j]) - (nearest > i), value)
    return list(itertools.chain.from_iterable(slots))


def _placeholders(line: str) -> list[str]:
    return sorted(placeholder for placeholder, _ in _VALUE.findall(line))
