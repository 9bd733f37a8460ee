"""Clustering the documents of a corpus by the cosine of their bags of words.

This is CLUTO's direct clustering with its criterion I2 (Zhao and Karypis 2004). Documents are unit
vectors of counts weighted by inverse document frequency. The summed cosine between each and its
group's centre is the summed length of the groups' sums, and documents move while that grows.
"""

import math
import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Integers, Offsets
from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import UserError
from iwsltmt.core.files import PathLike
from iwsltmt.core.jit import inline, kernel
from iwsltmt.core.progress import progress
from iwsltmt.formats.corpus import Corpus, read_parallel
from iwsltmt.formats.text import TextSource, name_of, read_lines, require_equal_lengths, write_lines
from iwsltmt.lm.choices import MAX_GROUPS

_MAX_PASSES = 30
_LEAST_GAIN = 1e-9


class Bags(NamedTuple):
    """Document `d` has the `words` from `starts[d]` up to `starts[d + 1]`, with these `values`."""

    starts: Offsets
    words: Offsets
    values: Doubles


def cluster_documents(
    source: TextSource,
    target: TextSource,
    groups: int,
    output: PathLike | None = None,
    *,
    docids: Sequence[TextSource] = (),
    trials: int = 10,
    seed: int = 0,
) -> list[int]:
    """Return each line's group, from 1 for the one with most lines, and write them to `output`.

    The `docids` in turn name the document of each line of the tokenized texts, and share none.
    Without them, each line is one. Of `trials` random starts, the best is kept.
    """
    if not 1 <= groups <= MAX_GROUPS or trials < 1:
        raise UserError(f"expected 1 to {MAX_GROUPS} groups, and at least one trial")
    if isinstance(docids, str | os.PathLike):
        raise UserError("expected a list of docids, each a path or a list of lines")
    require_distinct([source, target, *docids], output)
    sides = read_parallel(source, target)
    documents, name = np.arange(sides[0].sentences.rows), sides[0].name
    if docids:
        numbers: dict[tuple[int, str], int] = {}
        named = [
            numbers.setdefault((file, line.strip()), len(numbers))
            for file, docid in enumerate(docids)
            for line in read_lines(docid)
        ]
        name = " with ".join(map(name_of, docids))
        require_equal_lengths((sides[0].name, len(documents)), (name, len(named)))
        documents = np.array(named, np.int64)
    if (count := int(documents.max(initial=-1)) + 1) < groups:
        raise UserError(f"{name} has {count} documents, too few for {groups} groups; ask for fewer")
    of_lines = _best_grouping(bags_of_words(sides, documents), groups, trials, seed)[documents]
    by_size = np.argsort(-np.bincount(of_lines), kind="stable")
    result: list[int] = (np.argsort(by_size)[of_lines] + 1).tolist()
    if output is not None:
        write_lines(output, map(str, result))
    return result


def bags_of_words(sides: tuple[Corpus, Corpus], documents: Array) -> Bags:
    """Return each document's unit vector. A spelling is another word on each side."""
    source, target = sides
    size, count = max(len(source.vocabulary) + len(target.vocabulary), 1), documents.max() + 1
    keys = [
        np.repeat(documents * size + shift, side.sentences.lengths()) + side.sentences.values
        for side, shift in ((source, 0), (target, len(source.vocabulary)))
    ]
    distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
    owners, words = np.divmod(distinct, size)
    values = counts * np.log(count / np.bincount(words)[words])
    values /= np.maximum(np.sqrt(np.bincount(owners, values**2))[owners], 1e-30)
    return Bags(np.searchsorted(owners, np.arange(count + 1)), words.copy(), values)


def _best_grouping(bags: Bags, groups: int, trials: int, seed: int) -> Integers:
    random, count = np.random.default_rng(seed), len(bags.starts) - 1
    best, highest = np.zeros(count, np.int32), -math.inf
    with progress("clustering", trials, "trials") as advance:
        for _ in range(trials):
            members = (random.permutation(count) % groups).astype(np.int32)
            sums = np.zeros((bags.words.max(initial=0) + 1, groups))
            np.add.at(sums, (bags.words, np.repeat(members, np.diff(bags.starts))), bags.values)
            squares, sizes = (sums**2).sum(axis=0), np.bincount(members)
            for _ in range(_MAX_PASSES):
                visits = random.permutation(count)
                if not _move_documents(
                    bags, visits, members, sums, squares, sizes, np.empty(groups)
                ):
                    break
            if (total := np.linalg.norm(sums, axis=0).sum()) > highest:
                best, highest = members, total
            advance(1)
    return best


@kernel
def _move_documents(
    bags: Bags, visits: Offsets, members: Integers, sums: Doubles, squares: Doubles,
    sizes: Offsets, products: Doubles,
) -> int:  # fmt: skip
    """Move each document to where it gains most, leaving no group empty. Return how many moved.

    `sums[word, group]` adds up the members, and `squares` are those sums' squared lengths.
    """
    moved = 0
    for document in visits:
        old, first, stop = members[document], bags.starts[document], bags.starts[document + 1]
        own = _multiply(bags, first, stop, sums, products)
        without = max(squares[old] - 2 * products[old] + own, 0.0)
        new, most = old, math.sqrt(squares[old]) - math.sqrt(without) + _LEAST_GAIN
        for group in range(len(squares) if sizes[old] > 1 else 0):
            joined = max(squares[group] + 2 * products[group] + own, 0.0)
            gain = math.sqrt(joined) - math.sqrt(squares[group])
            if group != old and gain > most:
                new, most = group, gain
        if new != old:
            for entry in range(first, stop):
                sums[bags.words[entry], old] -= bags.values[entry]
                sums[bags.words[entry], new] += bags.values[entry]
            squares[old], squares[new] = without, max(squares[new] + 2 * products[new] + own, 0.0)
            sizes[old], sizes[new], members[document] = sizes[old] - 1, sizes[new] + 1, new
            moved += 1
    return moved


@inline
def _multiply(bags: Bags, first: int, stop: int, sums: Doubles, products: Doubles) -> float:
    """Fill in a document's product with each group's sum, and return that with itself."""
    own = 0.0
    for group in range(len(products)):
        products[group] = 0
    for entry in range(first, stop):
        value, of_word = bags.values[np.uint64(entry)], sums[np.uint64(bags.words[entry])]
        own += value * value
        for group in range(len(products)):
            products[group] += value * of_word[group]
    return own
