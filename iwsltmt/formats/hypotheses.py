"""A recogniser's n-best lists as lattices. Each line is `utterance ||| words ||| score`."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Doubles, Offsets, Ragged, offsets
from iwsltmt.core.errors import FormatError
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.graphs import Arcs, assemble
from iwsltmt.formats.lattices import EMPTY, MAX_SCORE, Lattices, arc_words, with_log_scores
from iwsltmt.formats.text import Block
from iwsltmt.formats.tokens import find_tokens

#: Utterances that are numbered may leave out so many in a row, each of which is then empty.
MAX_MISSING = 1000
_BATCH_LINES = 10_000


class _Hypothesis(NamedTuple):
    utterance: str
    words: str
    score: float
    line: int


def read_hypotheses(
    blocks: Iterable[Block], name: str, vocabulary: Vocabulary, scores: str = "auto"
) -> Iterator[Lattices]:
    """Yield a lattice for each utterance, in batches. `scores` is one of SCORE_KINDS."""
    batch: list[list[_Hypothesis]] = []
    size = 0
    for hypotheses in _lists(blocks, name):
        batch.append(hypotheses)
        if (size := size + len(hypotheses)) >= _BATCH_LINES:
            yield _lattices(batch, name, vocabulary, scores)
            batch, size = [], 0
    if batch:
        yield _lattices(batch, name, vocabulary, scores)


def _lists(blocks: Iterable[Block], name: str) -> Iterator[list[_Hypothesis]]:
    """Yield each utterance's hypotheses. Numbers that follow on from 0 stand for line numbers."""
    lines = (
        _parse_line(line, name, number)
        for block in blocks
        for number, line in enumerate(block.lines(), start=block.first_line)
        if line.strip()
    )
    seen: set[str] = set()
    for utterance, group in itertools.groupby(lines, lambda hypothesis: hypothesis.utterance):
        hypotheses = list(group)
        if utterance in seen:
            problem = f"utterance {utterance} was ended earlier; keep its lines together"
            raise FormatError(name, hypotheses[0].line, problem)
        if utterance.isdecimal() and len(utterance) < 10 and str(len(seen) - 1) in seen:
            missing = range(len(seen), int(utterance))
            for number in missing if len(missing) <= MAX_MISSING else ():
                seen.add(str(number))
                yield [hypotheses[0]._replace(words="")]
        seen.add(utterance)
        yield hypotheses


def _parse_line(line: str, name: str, number: int) -> _Hypothesis:
    """In one of Moses's lists the score comes after the features."""
    try:
        utterance, words, *rest = line.split("|||")
        if abs(score := float(rest[:2][-1]) if rest else math.nan) <= MAX_SCORE:
            return _Hypothesis(utterance.strip(), words, score, number)
    except ValueError:
        pass
    raise FormatError(name, number, f"expected `0 ||| some words ||| -12.5`, found {line[:60]!r}")


def _lattices(
    lists: list[list[_Hypothesis]], name: str, vocabulary: Vocabulary, kind: str
) -> Lattices:
    _, texts, values, lines = zip(*itertools.chain.from_iterable(lists), strict=True)
    tokens = find_tokens(Block("\n".join([*texts, ""]).encode(), name, lines[0]))
    words = arc_words(vocabulary, tokens.data, tokens.begins, tokens.ends)
    counts = list(map(len, lists))
    owners = np.repeat(np.arange(len(lists)), counts)
    blank = np.full(len(texts), EMPTY, np.int32)
    choices = Lattices(
        np.arange(len(lists) + 1), offsets(counts), owners + 1, blank, np.array(values)[:, None]
    )
    logs = with_log_scores(choices, kind, lambda at, problem: FormatError(name, lines[at], problem))
    return _prefix_trees(Ragged(words, tokens.starts), owners, logs.scores)


def _prefix_trees(sentences: Ragged, owners: Offsets, scores: Doubles) -> Lattices:
    """Let an utterance's hypotheses share their first words. A last, empty arc has each score.

    Nodes are made depth by depth, and then renumbered by utterance.
    """
    utterances, lengths = owners[-1] + 1, sentences.lengths()
    nodes, node_owners, made, parts = owners.copy(), [np.arange(utterances)], utterances, []
    for depth in range(lengths.max()):
        going = np.flatnonzero(lengths > depth)
        words = sentences.values[sentences.starts[going] + depth]
        keys = nodes[going] << 32 | words.astype(np.uint32)
        _, firsts, branches = np.unique(keys, return_index=True, return_inverse=True)
        parts.append((nodes[going[firsts]], made + np.arange(len(firsts)), words[firsts]))
        node_owners.append(owners[going[firsts]])
        nodes[going], made = made + branches, made + len(firsts)
    numbers = np.concatenate(node_owners).argsort(kind="stable").argsort()
    numbers = np.append(numbers, made)
    finals = np.where(owners + 1 < utterances, owners + 1, made)
    parts.append((nodes, finals, np.full(len(nodes), EMPTY, np.int32)))
    tails, heads, words = map(np.concatenate, zip(*parts, strict=True))
    arcs = Arcs(
        numbers[tails], numbers[heads], words, np.pad(scores, ((made - utterances, 0), (0, 0)))
    )
    return assemble(np.append(numbers[:utterances], made), arcs)
