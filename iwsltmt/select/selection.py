"""The `select-data` command as one call."""

import contextlib
import logging
import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Doubles, Flags, Integers, Offsets
from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.core.files import PathLike, all_or_nothing, atomic_output, scratch_folder
from iwsltmt.formats.text import Block, TextSource, name_of, read_blocks, require_equal_lengths
from iwsltmt.select.choices import MAX_LENGTH, Settings, parse_size
from iwsltmt.select.greedy import rank_by_feature_decay, rank_by_infrequent_ngrams
from iwsltmt.select.moore_lewis import rank_by_cross_entropy
from iwsltmt.select.pool import Blocks, Pool, pair_hashes
from iwsltmt.select.probabilistic import rank_by_probability
from iwsltmt.select.sides import Side, file_endings, is_prepared, language_of
from iwsltmt.select.task import Ranking, Task, rank_at_random, reaching

#: A source side and a target side.
Parallel = Sequence[TextSource]

_METHODS: dict[str, Callable[[Task], Ranking]] = {
    "moore-lewis": rank_by_cross_entropy,
    "probabilistic": rank_by_probability,
    "infrequent": rank_by_infrequent_ngrams,
    "feature-decay": rank_by_feature_decay,
    "random": rank_at_random,
}

_log = logging.getLogger(__name__)


class Selection(NamedTuple):
    """By chosen pair, in the order of choice: its line in the pool from 1, score, source words."""

    lines: Offsets
    scores: Doubles
    words: Integers


def select_data(
    method: str,
    pool: Parallel,
    in_domain: Parallel | None = None,
    size: int | str | None = None,
    output: PathLike | None = None,
    *,
    test: TextSource | None = None,
    dev: TextSource | None = None,
    after: Parallel | None = None,
    order: int | None = None,
    threshold: int | None = None,
    sides: str | None = None,
    max_length: int = MAX_LENGTH,
    prepared: bool | None = None,
    source_lang: str | None = None,
    target_lang: str | None = None,
    seed: int = 0,
    scratch: PathLike | None = None,
    threads: int | None = None,
) -> Selection:
    """Choose pairs of a pool that suit an in-domain corpus, or the source texts `test` and `dev`.

    `size` is pairs, source words as "950000w", or "10%". The pairs of `after` were chosen earlier:
    they count as training text, and are not chosen again. With an `output` prefix, the pairs go to
    a file for each side, and their lines and scores to `OUTPUT.scores`.

    Unless given, the languages are the pool's file endings, and whether the texts are `prepared`
    is told from their punctuation.
    """
    settings = Settings(method, order, threshold, sides, seed)
    _require_inputs(method, [pool, in_domain, after], [test, dev], size, max_length)
    wanted = parse_size("100%" if size is None else size)
    given = source_lang, target_lang
    endings = _endings(pool, given)
    languages = [lang or language_of(end) for lang, end in zip(given, endings, strict=True)]
    paths = [] if output is None else [f"{os.fspath(output)}.{end}" for end in (*endings, "scores")]
    require_distinct([*pool, *(in_domain or ()), *(after or ()), test, dev], *paths)
    folder = scratch_folder(paths[0], scratch) if paths else Path(scratch or tempfile.gettempdir())
    with all_or_nothing(), contextlib.ExitStack() as stack:
        files = [stack.enter_context(atomic_output(path)) for path in paths]
        domain, earlier = _read_pairs(in_domain or ([], [])), _read_pairs(after or ([], []))
        tests = [_read_whole(text) for text in (test, dev) if text is not None]
        candidates = stack.enter_context(Pool(pool, folder, threads))
        starts = candidates.beginning()
        texts = [starts[0], domain[0], *tests], [starts[1], domain[1]]
        readers = [
            Side(lang, is_prepared(seen, lang) if prepared is None else prepared)
            for lang, seen in zip(languages, texts, strict=True)
        ]
        known = [_prepare(*side) for side in zip(readers, domain, strict=True) if in_domain]
        tested = Block(b"".join(_prepare(readers[0], text).data for text in tests), "<test>", 1)
        words, eligible = _survey(candidates, readers, earlier, max_length)
        costs = words if wanted.unit == "w" else np.ones_like(words)
        task = Task(
            settings, candidates, readers, known, readers[0].prepare(earlier[0]), tested,
            words, eligible, costs, wanted.limit(len(words)),
        )  # fmt: skip
        numbers, scores = _choose(task)
        if files:
            for source, target in candidates.fetch(numbers):
                files[0].write(source)
                files[1].write(target)
            rows = zip(numbers + 1, scores, strict=True)
            files[2].writelines(b"%d\t%.7g\n" % row for row in rows)
    return Selection(numbers + 1, scores, words[numbers])


def _require_inputs(
    method: str, corpora: list[Parallel | None], tests: list, size: object, max_length: int
) -> None:
    for corpus in corpora:
        if corpus is not None and (isinstance(corpus, str | os.PathLike) or len(corpus) != 2):
            raise UserError("expected a source and a target, each a path or a list of lines")
    inputs = [*tests, *(side for corpus in corpora for side in corpus or ())]
    if inputs.count("-") > 1:
        raise UserError("only one input can be standard input; give files for the others")
    if method == "infrequent" and tests == [None, None]:
        raise UserError("infrequent needs the source text that is to be translated; give --test")
    if method != "infrequent" and size is None:
        raise UserError(f"{method} needs to know how much to take; give --size")
    if method != "random" and corpora[1] is None:
        raise UserError(f"{method} needs pairs of the domain; give --in-domain")
    if not 1 <= max_length <= MAX_LENGTH:
        raise UserError(f"expected --max-length from 1 to {MAX_LENGTH}, found {max_length}")


def _endings(pool: Parallel, languages: tuple[str | None, str | None]) -> list[str]:
    """Return the endings of the outputs: the pool's, or else the languages."""
    named = [lang for lang in dict.fromkeys(languages) if lang]
    return file_endings(pool) or (named if len(named) == 2 else ["source", "target"])


def _read_whole(text: TextSource) -> Block:
    return Block(b"".join(block.data for block in read_blocks(text)), name_of(text), 1)


def _read_pairs(corpus: Parallel) -> Blocks:
    source, target = map(_read_whole, corpus)
    require_equal_lengths(*((side.name, side.data.count(b"\n")) for side in (source, target)))
    return source, target


def _prepare(side: Side, text: Block) -> Block:
    if not (text := side.prepare(text)).data.strip():
        raise FormatError(text.name, None, "has no words; it needs one sentence a line")
    return text


def _survey(
    pool: Pool, sides: list[Side], earlier: Blocks, max_length: int
) -> tuple[Integers, Flags]:
    """Return each pair's source words, and whether it may be chosen."""
    taken = np.sort(pair_hashes(earlier))

    def survey(blocks: Blocks) -> tuple[Integers, Flags, Flags]:
        words = np.array(list(map(Side.count_words, sides, blocks)), np.int32)
        is_usable = (words.min(axis=0) > 0) & (words.max(axis=0) <= max_length)
        if not len(taken):
            return words[0], is_usable, is_usable
        hashes = pair_hashes(blocks)
        is_new = taken.take(np.searchsorted(taken, hashes), mode="clip") != hashes
        return words[0], is_usable, is_usable & is_new

    words, is_usable, eligible = map(np.concatenate, zip(*pool.map("reading", survey), strict=True))
    if skipped := len(words) - int(is_usable.sum()):
        notice = "pairs skipped for a side with no words or over %d: %d, the first on line %d"
        _log.info(notice, max_length, skipped, is_usable.argmin() + 1)
    return words, eligible


def _choose(task: Task) -> Ranking:
    if not task.eligible.any():
        return Ranking(np.empty(0, np.int64), np.empty(0))
    numbers, scores = _METHODS[task.settings.method](task)
    count = reaching(task.costs[numbers], task.limit)
    return Ranking(numbers[:count], scores[:count])
