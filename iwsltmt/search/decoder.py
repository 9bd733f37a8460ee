"""The decoder as a Python object: a model loaded once, and any amount of text translated."""

import dataclasses
import functools
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Doubles, Flags
from iwsltmt.core.errors import UserError
from iwsltmt.core.files import PathLike
from iwsltmt.core.threads import ordered_map
from iwsltmt.core.vocabulary import hash_words
from iwsltmt.formats.lattices import Lattices
from iwsltmt.formats.moses_ini import MosesIni
from iwsltmt.formats.nbest import spell
from iwsltmt.formats.text import Block, TextSource, join_lines, read_blocks
from iwsltmt.formats.trees import Derivation
from iwsltmt.search.chart.model import ChartModel
from iwsltmt.search.chart.translations import ChartTask, ChartTranslations, translate_charts
from iwsltmt.search.configuration import NEEDS_CHART, configure
from iwsltmt.search.constraints import find_constraints, no_constraints
from iwsltmt.search.features import FeatureSet
from iwsltmt.search.lattice_paths import MAX_PATHS, MAX_SPANNED, most_spanned, node_distances
from iwsltmt.search.lm_features import Adaptation
from iwsltmt.search.model import Model
from iwsltmt.search.observer import observed
from iwsltmt.search.problem import Graph, pose_problem, text_graph
from iwsltmt.search.settings import (
    CONFUSION,
    MAX_NBEST,
)
from iwsltmt.search.source import (
    Batch,
    cut,
    in_one_block,
    is_open_pipe,
    lattice_error,
    read_batch,
    sentences_of,
    whole_inputs,
)
from iwsltmt.search.stack_task import Task, translate_task
from iwsltmt.search.translations import Translations

#: A batch shares its table lookups. While threads search its tasks, the next one is looked up.
_BATCH_WORDS = 16_000
_BATCH_NODES = 4000
_TASK_WORDS = 250
_PIPE_NOTICE = (
    "%s is a pipe, so each sentence gets mixture weights of its own; "
    "give a file for the weights of the whole input"
)
_TOO_DENSE = (
    f"it holds over {MAX_PATHS} phrases, or those within one jump span over {MAX_SPANNED} nodes; "
    "prune it with `iwsltmt lattice`"
)

_log = logging.getLogger(__name__)


class Candidate(NamedTuple):
    """A translation, its total score, its unweighted features by name, and its word links."""

    text: str
    score: float
    features: dict[str, list[float]]
    links: list[tuple[int, int]]


class Decoder:
    """Translates tokenized text with the model of a moses.ini.

    Keywords are the flags of `decode`, with underscores: `Decoder(ini, distortion_limit=0)`.
    """

    def __init__(self, ini: PathLike | MosesIni, /, **settings: object) -> None:
        self._load_again = functools.partial(Decoder, ini, **settings)
        self.features, self.settings = configure(ini, settings)
        self._model = Model(self.features)
        self._chart = ChartModel(self._model, self.settings) if self.features.is_chart else None
        self.vocabulary = self._model.vocabulary
        #: Whether a line's translation depends on other lines, as under a mixture's set weights.
        self.needs_whole_input = self._model.lms.needs_whole_input
        self._adding_words, self._has_warned = threading.Lock(), False

    def __reduce__(self) -> tuple[Callable[[], "Decoder"], tuple[()]]:
        """Another process, such as a shard, loads the model for itself."""
        return self._load_again, ()

    def translate(self, lines: TextSource) -> list[str]:
        """Return the best translation of each line."""
        return [text for result in self.decode(lines) for text in self._texts(result)]

    def translate_block(self, block: Block) -> bytes:
        """Return the best translations of a block's lines, each with its line end."""
        return join_lines(text for result in self.best_of(block) for text in self._texts(result))

    def best_of(self, block: Block) -> Iterator[Translations]:
        """Yield lists of one candidate for a block's lines."""
        return observed(self, block, self.decode_blocks([block], 1, False, self.features.weights))

    def knows(self, words: Sequence[str]) -> Flags:
        """Tell which words occur on the source side of a phrase table."""
        return self._model.knows(hash_words(words))

    def nbest(self, sentence: str, n: int, distinct: bool = True) -> list[Candidate]:
        """Return up to `n` translations of a sentence, best first."""
        (result,) = self.decode(self._lines_of(sentence), n, distinct)
        features = map(self.features.by_name, result.lists.features)
        links = ([tuple(link) for link in row] for row in result.links().tolist())
        return list(
            map(Candidate, self._texts(result), result.lists.scores.tolist(), features, links)
        )

    def derivation(self, sentence: str) -> Derivation:
        """Return the best derivation in a chart, which has `brackets()` and `svg()`."""
        (result,) = self.decode([sentence])
        if not isinstance(result, ChartTranslations):
            raise UserError(f"a derivation {NEEDS_CHART}")
        return result.derivations(np.arange(1), self.vocabulary)[0]

    def decode(
        self, source: TextSource, n: int = 1, distinct: bool = False
    ) -> Iterator[Translations]:
        """Yield n-best lists in bulk, for runs of lines in order."""
        return self.decode_blocks(read_blocks(source), n, distinct, self.features.weights)

    def decode_blocks(
        self, blocks: Iterable[Block], n: int, distinct: bool, weights: Doubles
    ) -> Iterator[Translations]:
        """Decode under any weights. To answer a pipe, a block is done before the next is read."""
        if not 1 <= n <= MAX_NBEST:
            raise UserError(f"an n-best list must have from 1 to {MAX_NBEST} entries, not {n}")
        work = functools.partial(_translate, features=self.features, size=n, distinct=distinct)
        blocks, done = whole_inputs(blocks, self.settings), 0
        for block in in_one_block(blocks) if self.needs_whole_input else blocks:
            tasks = self._tasks(block, weights, n)
            threads = self.settings.threads if len(block.data) > _TASK_WORDS else 1
            for result in ordered_map(work, tasks, threads, ahead=_BATCH_WORDS // _TASK_WORDS):
                yield dataclasses.replace(result, first_id=done)
                done += result.lists.sentences

    def _lines_of(self, sentence: str) -> list[str]:
        return sentence.strip().split("\n") if self.settings.inputtype == CONFUSION else [sentence]

    def _texts(self, result: Translations) -> list[str]:
        return [text[:-1].decode() for text in spell(result.lists.words, self.vocabulary)]

    def _adapt(self, block: Block, inputs: Batch | Lattices) -> Adaptation:
        """Let the mixtures learn from a block that is the whole input, if they need to."""
        if not self.needs_whole_input:
            return ()
        if not is_open_pipe(block):
            return self._model.lms.adapt(sentences_of(inputs))
        if not self._has_warned:
            _log.info(_PIPE_NOTICE, block.name)
        self._has_warned = True
        return ()

    def _tasks(self, block: Block, weights: Doubles, n: int) -> Iterator[Task | ChartTask]:
        with self._adding_words:
            inputs = read_batch(block, self.features, self.settings, self.vocabulary)
            adaptation = self._adapt(block, inputs)
        lengths = np.diff(inputs.starts)
        words = _BATCH_NODES if isinstance(inputs, Lattices) else _BATCH_WORDS
        words = self._chart.batch_words(block, lengths) if self._chart else words
        waiting = list(cut(inputs.starts, words))[::-1]
        while waiting:
            first, stop = waiting.pop()
            with self._adding_words:
                batch = inputs.slice(first, stop)
                shares = self._model.lms.shares(sentences_of(batch), adaptation)
                whole = self._pose(batch, weights, shares, block.first_line + first)
            if whole is not None:
                for run in cut(whole.starts, min(_TASK_WORDS, MAX_NBEST // n)):
                    yield whole._replace(first=run[0], stop=run[1])
            elif stop - first > 1:
                waiting += [((first + stop) // 2, stop), (first, (first + stop) // 2)]
            elif isinstance(inputs, Lattices):
                raise lattice_error(block, inputs, first, self.settings, _TOO_DENSE)

    def _pose(
        self, batch: Batch | Lattices, weights: Doubles, shares: Doubles, line: int
    ) -> Task | ChartTask | None:
        """Return a batch's task, or None if its lattices are too dense."""
        model, settings = self._model, self.settings
        if isinstance(batch, Batch) and self._chart:
            return self._chart.pose(batch, weights, shares, line)
        if isinstance(batch, Batch):
            options = model.options(batch, weights, settings)
            graph = text_graph(batch.starts, settings.distortion_limit)
            constraints = find_constraints(batch, self.vocabulary, settings.monotone_at_punctuation)
        elif paths := model.paths(batch, weights, settings):
            graph = Graph(batch.starts, *node_distances(batch, settings.distortion_limit), paths)
            if most_spanned(paths.spans, graph.reach) > MAX_SPANNED:
                return None
            options = model.path_options(paths, weights, settings)
            constraints = no_constraints()
        else:
            return None
        lms = model.lms.for_estimates(weights)._replace(shares=shares)
        problem = pose_problem(graph, options, constraints, self.features, weights, lms, settings)
        return Task(problem, options, graph.paths, 0, len(batch.starts) - 1)


def _translate(
    task: Task | ChartTask, features: FeatureSet, size: int, distinct: bool
) -> Translations:
    if isinstance(task, ChartTask):
        return translate_charts(task, features, size, distinct)
    return translate_task(task, features, size, distinct)
