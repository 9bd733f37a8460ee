"""HTK's Standard Lattice Format: a header, then a line for each node (`I=`) and link (`J=`)."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Doubles, Flags, Offsets, WordIds
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.graphs import Arcs, arc_on_cycle, assemble, topological_ranks
from iwsltmt.formats.lattices import EMPTY, EMPTY_WORD, MAX_LATTICE_BYTES, MAX_SCORE, Lattices
from iwsltmt.formats.table import LOG_ZERO
from iwsltmt.formats.text import BLOCK_BYTES, Block
from iwsltmt.formats.tokens import Tokens, find_tokens, token_values

#: What recognisers write for no word, for the ends of a sentence, and for silence.
_NO_WORDS = {"", "\ufeff", EMPTY_WORD, "!NULL", "<eps>", "<sil>"}
_NO_WORDS |= {"!SENT_START", "!SENT_END", "!ENTER", "!EXIT", "<s>", "</s>"}
_NOT_IN_WORD = re.compile("[\0\t-\r \ufffd]")
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)")
#: A lattice's last node or link, and what comes between that and the next lattice's header.
_LAST_LINE = re.compile(
    rb"^[ \t]*[IJ]=.*\n(?:[ \t]*+(?:#.*|\.[ \t]*)?\n)*+(?=[ \t]*(?![IJ]=)\w+=)", re.MULTILINE
)
_NO_LATTICE = re.compile(rb"(?:\s|#.*)*+")


def whole_lattices(blocks: Iterable[Block]) -> Iterator[Block]:
    """Cut blocks anew, so that each holds one lattice. Files may have been joined."""
    rest = None
    for block in blocks:
        searched = max(rest.data.rfind(b"\nJ="), len(rest.data) - BLOCK_BYTES, 0) if rest else 0
        block = rest._replace(data=rest.data + block.data) if rest else block
        begin, line = 0, block.first_line
        for last in _LAST_LINE.finditer(block.data, searched):
            yield Block(data := block.data[begin : last.end()], block.name, line)
            begin, line = last.end(), line + data.count(b"\n")
        rest = Block(block.data[begin:], block.name, line)
        if len(rest.data) > MAX_LATTICE_BYTES:
            problem = f"this lattice has no end within {MAX_LATTICE_BYTES} bytes; prune it"
            raise rest.error(0, problem)
    if rest and not _NO_LATTICE.fullmatch(rest.data):
        yield rest


def parse_slf(block: Block, vocabulary: Vocabulary) -> Lattices:
    """Read one lattice, with one score for each link. A link's word may be on the node it enters.

    A node that no link enters is a start and one that none leaves is an end, unless the header
    names them.
    """
    header, nodes, links = _sections(block)
    size = _check_counts(header, nodes, links)
    tails, heads = links.nodes("S|START", size), links.nodes("E|END", size)
    node_words = np.full(size, EMPTY, np.int32)
    node_words[_node_numbers(nodes)] = nodes.words(vocabulary)
    words = np.where(links.has("W|WORD"), links.words(vocabulary), node_words[heads])
    ranks = topological_ranks(size, tails, heads)
    if (ranks < 0).any():
        raise links.error(arc_on_cycle(ranks, tails, heads), "this link closes a cycle; remove it")
    firsts, lasts = _ends(header, "start", heads, size), _ends(header, "end", tails, size)
    ranks += 1  # A new first and last node join all the starts and all the ends.
    arcs = Arcs(
        np.concatenate([ranks[tails], 0 * firsts, ranks[lasts]]),
        np.concatenate([ranks[heads], ranks[firsts], 0 * lasts + size + 1]),
        np.concatenate([words, node_words[firsts], np.full(len(lasts), EMPTY, np.int32)]),
        np.pad(_scores(header, links, tails, words), (0, len(firsts) + len(lasts)))[:, None],
    )
    lattice = assemble(np.array([0, size + 1]), arcs)
    if links.count and not len(lattice.words):
        raise header.error(
            0, "no path leads from start to end; correct the header's start= or end="
        )
    return lattice


class _Fields(NamedTuple):
    """A lattice's tokens `name=value`: their values, the ids of each `name=`, and their lines."""

    block: Block
    values: Tokens
    names: WordIds
    lines: Offsets
    ids: dict[str, int]

    def named(self, names: str) -> Flags:
        is_wanted = np.zeros(len(self.ids) + 1, np.bool_)
        is_wanted[[self.ids.get(f"{name}=", -1) for name in names.split("|")]] = True
        return is_wanted[self.names]


class _Lines:
    """Some lines of a lattice, read a field at a time. A field's names are joined by `|`."""

    def __init__(self, fields: _Fields, chosen: Flags, as_one: bool = False) -> None:
        self._fields = fields
        self._chosen = chosen[fields.lines]
        self._lines = np.flatnonzero(chosen) if not as_one else np.array([chosen.argmax()])
        self._rows = (np.cumsum(chosen) - 1)[fields.lines] * (not as_one)
        self.count = len(self._lines)

    def error(self, index: int, problem: str) -> Exception:
        return self._fields.block.error(self._lines[index], problem)

    def has(self, names: str) -> Flags:
        return self._tokens(names) >= 0

    def numbers(self, names: str, default: float = math.nan) -> Doubles:
        tokens, values = self._tokens(names), self._fields.values
        numbers = np.full(self.count, float(default))
        numbers[tokens >= 0] = token_values(values, tokens[tokens >= 0])
        for index in np.flatnonzero(~(np.abs(numbers) <= MAX_SCORE))[:1]:
            found = values.text(tokens[index])[:40] if tokens[index] >= 0 else "none"
            raise self.error(index, f"expected a number for {names.split('|')[0]}=, found {found}")
        return numbers

    def nodes(self, names: str, size: int) -> Offsets:
        values = self.numbers(names)
        for index in np.flatnonzero((values < 0) | (values >= size) | (values % 1 != 0))[:1]:
            field = f"{names.split('|')[0]}={values[index]:g}"
            raise self.error(index, f"{field} is past the end: nodes go from 0 to {size - 1}")
        return values.astype(np.int64)

    def words(self, vocabulary: Vocabulary) -> WordIds:
        tokens, values, written = self._tokens("W|WORD"), self._fields.values, Vocabulary()
        ids, given = np.full(self.count, -1), tokens[tokens >= 0]
        signs = values.begins[given] - 1  # With its `=`, since a vocabulary holds no empty word.
        ids[tokens >= 0] = written.add_spans(values.data, signs, values.ends[given])
        words = [_unquoted(word[1:]) for word in written.words()]
        for word in (word for word, text in enumerate(words) if _NOT_IN_WORD.search(text)):
            raise self.error(int((ids == word).argmax()), "expected one word in UTF-8 for W=")
        real = np.array([word not in _NO_WORDS for word in words] + [False])
        known = np.full(len(real), EMPTY, np.int32)
        known[real] = vocabulary.add(itertools.compress(words, real))
        return known[ids]

    def _tokens(self, names: str) -> Offsets:
        """Return each line's token for a field, or -1."""
        tokens = np.full(self.count, -1)
        found = np.flatnonzero(self._fields.named(names) & self._chosen)
        tokens[self._rows[found]] = found
        return tokens


def _sections(block: Block) -> tuple[_Lines, _Lines, _Lines]:
    """Return the header, as one line, the nodes and the links."""
    tokens, names = find_tokens(block), Vocabulary()
    signs = np.append(np.flatnonzero(tokens.data == ord("=")), len(tokens.data))
    signs = np.minimum(signs[signs.searchsorted(tokens.begins)], tokens.ends)
    values = tokens._replace(begins=np.minimum(signs + 1, tokens.ends))
    lines = np.repeat(np.arange(len(tokens.starts) - 1), np.diff(tokens.starts))
    named = names.add_spans(tokens.data, tokens.begins, values.begins)
    ids = {name: number for number, name in enumerate(names.words())}
    fields = _Fields(block, values, named, lines, ids)
    is_field, opens = signs < tokens.ends, np.diff(lines, prepend=-1) > 0

    def opened_by(kind: Flags) -> Flags:
        return np.bincount(lines[opens & kind], minlength=len(tokens.starts)) > 0

    nodes, links = opened_by(fields.named("I")), opened_by(fields.named("J"))
    is_comment = (tokens.data[tokens.begins] == ord("#")) | (named == ids.get(".", -1))
    header = opened_by(~is_comment) & ~nodes & ~links
    for token in np.flatnonzero(~is_field & ((nodes | links)[lines] | (opens & header[lines])))[:1]:
        problem = f"expected fields such as J=0 S=0 E=1 W=word, found {tokens.text(token)[:40]!r}"
        raise block.error(lines[token], problem)
    return _Lines(fields, header, as_one=True), _Lines(fields, nodes), _Lines(fields, links)


def _unquoted(field: str) -> str:
    """Undo HTK's quotes and backslashes. A quote that is never closed is a letter."""
    if len(field) > 1 and field[0] == field[-1] and field[0] in "\"'" and field[-2] != "\\":
        field = field[1:-1]
    if "\\" not in field:
        return field
    word = _ESCAPE.sub(lambda m: bytes([int(m[1], 8)]) if m[1][1:] else m[1], field.encode())
    return word.decode(errors="replace")


def _check_counts(header: _Lines, nodes: _Lines, links: _Lines) -> int:
    """Return the number of nodes."""
    if header.has("S|SUBLAT").any():
        raise header.error(0, "sub-lattices are not supported; expand them first")
    for lines, names, kind in (nodes, "N|NODES", "nodes"), (links, "L|LINKS", "links"):
        if (stated := header.numbers(names, lines.count)[0]) != lines.count:
            problem = f"the header has {names[0]}={stated:g}, but {lines.count} {kind} follow"
            raise header.error(0, f"{problem}; if the file is cut short, make it again")
    return nodes.count


def _node_numbers(nodes: _Lines) -> Offsets:
    numbers = nodes.nodes("I", nodes.count)
    for index in np.delete(np.arange(nodes.count), np.unique(numbers, return_index=True)[1])[:1]:
        raise nodes.error(index, f"I={numbers[index]} is on an earlier line; number each node once")
    return numbers


def _ends(header: _Lines, name: str, touched: Offsets, size: int) -> Offsets:
    if header.has(name).any():
        return header.nodes(name, size)
    return np.flatnonzero(np.bincount(touched, minlength=size) == 0) if len(touched) else touched


def _scores(header: _Lines, links: _Lines, tails: Offsets, words: WordIds) -> Doubles:
    """Use posteriors if all links have them. Else weigh the scores as the header says.

    The sum is divided by the language model's weight, which gives usable posteriors (Mangu et al.).
    """
    if links.has("p|posterior").all():
        posteriors = np.maximum(links.numbers("p|posterior"), math.exp(LOG_ZERO))
        return np.log(posteriors / np.bincount(tails, posteriors)[tails])
    base = header.numbers("base", math.e)[0]
    if base < 0 or base == 1:
        raise header.error(0, f"expected the base of a logarithm or 0, found base={base:g}")

    def logs(lines: _Lines, names: str) -> Doubles:
        values = lines.numbers(names, 0 if base else 1)
        return values * math.log(base) if base else np.log(np.maximum(values, math.exp(LOG_ZERO)))

    total = logs(header, "wdpenalty") * (words != EMPTY)
    for names, scale in ("a|acoustic", "acscale"), ("l|language", "lmscale"), ("r", "prscale"):
        total += logs(links, names) * header.numbers(scale, 1)
    return total / max(header.numbers("lmscale", 1)[0], 1)
