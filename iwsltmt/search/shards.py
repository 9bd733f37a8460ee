"""Decoding in the shards of a job array. Outside a job, it is plain decoding."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from iwsltmt.cluster.shards import cut_blocks, map_shards, shard_count
from iwsltmt.core.arrays import Doubles, Ragged
from iwsltmt.formats.nbest import NBest
from iwsltmt.formats.text import Block
from iwsltmt.search.decoder import Decoder
from iwsltmt.search.source import count_inputs, whole_inputs
from iwsltmt.search.translations import Translations

Result = TypeVar("Result")
#: Takes from some translations what is wanted of them, where they were found.
Extract = Callable[[Translations, Decoder], Result]


def decode_shards(
    extract: Extract[Result],
    decoder: Decoder,
    blocks: Iterable[Block],
    n: int,
    distinct: bool,
    weights: Doubles,
) -> Iterator[Result]:
    """Yield `extract(result, decoder)` for each result of `decoder.decode_blocks`."""
    if not _is_sharded(decoder):
        return (extract(r, decoder) for r in decoder.decode_blocks(blocks, n, distinct, weights))
    shards, first_id = [], 0
    for block in whole_inputs(cut_blocks(blocks), decoder.settings):
        shards.append((block, first_id))
        first_id += count_inputs([block], decoder.features, decoder.settings)
    return map_shards(functools.partial(_decode, extract, decoder, n, distinct, weights), shards)


def decode_lists(
    decoder: Decoder, blocks: Iterable[Block], n: int, weights: Doubles
) -> Iterator[NBest]:
    """Yield lists of distinct translations, in the words of `decoder`'s own vocabulary."""
    if not _is_sharded(decoder):
        yield from (result.lists for result in decoder.decode_blocks(blocks, n, True, weights))
        return
    for lists, words in decode_shards(_with_own_words, decoder, blocks, n, True, weights):
        ids = decoder.vocabulary.add(words)[lists.words.values]
        yield lists._replace(words=Ragged(ids, lists.words.starts))


def _is_sharded(decoder: Decoder) -> bool:
    return shard_count() > 1 and not decoder.needs_whole_input


def _decode(
    extract: Extract[Result],
    decoder: Decoder,
    n: int,
    distinct: bool,
    weights: Doubles,
    shards: Iterable[tuple[Block, int]],
) -> Iterator[Result]:
    for block, first_id in shards:
        for result in decoder.decode_blocks([block], n, distinct, weights):
            yield extract(dataclasses.replace(result, first_id=first_id + result.first_id), decoder)


def _with_own_words(result: Translations, decoder: Decoder) -> tuple[NBest, list[str]]:
    """Return lists whose words are positions in a list, since each process has other ids."""
    values, starts = result.lists.words
    present, places = np.unique(values, return_inverse=True)
    lists = result.lists._replace(words=Ragged(places.astype(np.int32), starts))
    return lists, list(map(decoder.vocabulary.word, present.tolist()))
