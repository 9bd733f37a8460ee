"""Searching the charts of a run of sentences, and what is known of each translation found."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Floats, Offsets, Ragged
from iwsltmt.core.jit import kernel
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.nbest import NBest
from iwsltmt.formats.rules import REORDERING_SIZE
from iwsltmt.formats.trees import Derivation, Tree
from iwsltmt.phrases.labels import CROSSING
from iwsltmt.search.chart.inversions import JOIN_FEATURES, Joins, join_features
from iwsltmt.search.chart.problem import ChartProblem
from iwsltmt.search.chart.search import search
from iwsltmt.search.chart.unfolding import Unfolded, source_ordered, unfold, word_links
from iwsltmt.search.chart.workspace import Workspace, make_workspace
from iwsltmt.search.features import FeatureSet
from iwsltmt.search.forest import GAP, NONE
from iwsltmt.search.kbest import Paths, draw_paths, make_paths, with_room
from iwsltmt.search.options import Options
from iwsltmt.search.translations import Translations, add_lm_features


class ChartTask(NamedTuple):
    """The sentences `first` up to `stop` of a batch. `labels` spell those of an ITG's `joins`."""

    problem: ChartProblem
    options: Options
    sentences: Ragged
    joins: Joins | None
    labels: list[str]
    first: int
    stop: int

    @property
    def starts(self) -> Offsets:
        return self.sentences.starts


@dataclass(frozen=True)
class ChartTranslations(Translations):
    """Here a phrase is a run of target words from one rule, and its source is all the rule's span.

    `steps` has the step of `unfolded` that each such phrase comes from, and its option.
    """

    task: ChartTask
    unfolded: Unfolded

    def segments(self) -> Ragged:
        unfolded, counts = self.unfolded, self.steps.lengths()
        source = self.task.problem.cells.edges(unfolded.uses["cell"][self.steps.values[:, 0]])
        cuts = _phrase_cuts(unfolded)
        origins = np.repeat([self.origins] * 2 + [unfolded.words.starts[:-1]] * 2, counts, axis=1)
        return Ragged((np.array([*source, cuts[:-1], cuts[1:]]) - origins).T, self.steps.starts)

    def links(self) -> Ragged:
        links = word_links(self.unfolded, self.task.problem, self.options)
        origins = np.column_stack([self.origins, self.lists.words.starts[:-1]])
        values = links.values - np.repeat(origins, links.lengths(), axis=0)
        return Ragged(values.astype(np.int32), links.starts)

    def derivations(self, rows: Array, vocabulary: Vocabulary) -> list[Derivation]:
        """Return the derivations of some candidates."""
        links, trees = self.links(), self._trees(rows)
        sentences = self.task.first + np.searchsorted(self.lists.starts, rows, "right") - 1
        return [
            Derivation(
                list(map(vocabulary.word, self.task.sentences.row(sentence))),
                list(map(vocabulary.word, self.lists.words.row(row))),
                tree,
                list(map(tuple, links.row(row).tolist())),
            )
            for row, sentence, tree in zip(rows, sentences, trees, strict=True)
        ]

    def _trees(self, rows: Array) -> list[Tree]:
        """Glue is shown as one root."""
        unfolded, cells = self.unfolded, self.task.problem.cells
        begins, ends = (edge.tolist() for edge in cells.edges(unfolded.uses["cell"]))
        glued, swapped = cells.is_glued(unfolded.uses["cell"]), source_ordered(unfolded)[0]
        trees: list[Tree] = []
        for row in rows:
            origin, first_word = int(self.origins[row]), self.lists.words.starts[row]
            built: dict[int, Tree] = {}
            for step in range(unfolded.starts[row], unfolded.starts[row + 1]):
                gaps = iter(unfolded.children[step])
                symbols = self.options.words.row(unfolded.options[step])
                children = [
                    built.pop(next(gaps)) if symbol == GAP else int(place - first_word)
                    for symbol, place in zip(symbols, unfolded.places.row(step), strict=True)
                ]
                if glued[step] and children and isinstance(children[0], Tree):
                    children[:1] = children[0].children
                label = "S" if glued[step] else self._label(begins[step], ends[step])
                span = begins[step] - origin, ends[step] - origin
                built[step] = Tree(label, *span, bool(swapped[step]), children)
            trees += built.values()
        return trees

    def _label(self, begin: int, end: int) -> str:
        joins = self.task.joins
        label = (
            joins.labels[begin, end - begin]
            if joins and end - begin < joins.labels.shape[1]
            else CROSSING
        )
        return "X" if label == CROSSING else self.task.labels[label]


def translate_charts(
    task: ChartTask, features: FeatureSet, size: int, distinct: bool
) -> ChartTranslations:
    """Find the `size` best translations of each of a task's sentences."""
    paths = _find_paths(task, size, distinct and size > 1)
    count, sizes = paths.starts[-1], np.diff(paths.starts)
    unfolded = unfold(paths.steps.slice(0, count), task.problem)
    values = np.add.reduceat(_step_features(task, unfolded, features), unfolded.starts[:-1])
    lists = NBest(paths.starts, unfolded.words, values, paths.scores[:count])
    add_lm_features(lists, task.first, task.problem.lms, features)
    empty = np.repeat(task.sentences.lengths()[task.first : task.stop] == 0, sizes)
    values[empty] = lists.scores[empty] = 0  # As in Moses, an empty line is not scored.
    cuts = _phrase_cuts(unfolded)
    owners = unfolded.owners[cuts[:-1]]
    steps = Ragged(
        np.column_stack([owners, unfolded.options[owners]]),
        np.searchsorted(cuts, unfolded.words.starts),
    )
    origins = np.repeat(task.starts[task.first : task.stop], sizes)
    return ChartTranslations(0, lists, steps, task.options, origins, None, task, unfolded)


def _phrase_cuts(unfolded: Unfolded) -> Offsets:
    return np.flatnonzero(np.diff(unfolded.owners, prepend=NONE, append=NONE - 1))


def _step_features(task: ChartTask, unfolded: Unfolded, features: FeatureSet) -> Floats:
    values = task.options.features[unfolded.options]
    swapped, children = source_ordered(unfolded)
    for column in features.columns_of_kind(REORDERING_SIZE):
        begins, ends = task.problem.cells.edges(unfolded.uses["left"][swapped])
        values[swapped, column] = -unfolded.heights[children[swapped, 0]]
        values[swapped, column + 1] = begins - ends
    if task.joins:
        hashes = np.append(task.problem.hashes[unfolded.words.values], np.uint64(0))
        begins, lengths = unfolded.begins, unfolded.lengths
        edges = hashes[np.where(lengths > 0, [begins, begins + lengths - 1], -1).T[children]]
        found = join_features(task.joins, task.problem.cells, unfolded.uses, edges.reshape(-1, 4))
        for kind, column in zip(JOIN_FEATURES, found.T, strict=True):
            values[:, features.columns_of_kind(kind)] = column[:, None]
    return values


def _find_paths(task: ChartTask, size: int, distinct: bool) -> Paths:
    """Search in ever larger workspaces, going on from the sentence that had too little room."""
    problem, lengths = task.problem, task.sentences.lengths()[task.first : task.stop]
    rows = problem.cells.first_rows()[[task.first, task.stop]] * problem.cells.slots
    most_uses = int(np.diff(problem.use_starts[rows[0] : rows[1] + 1]).max())
    longest = int(lengths.max())
    paths = make_paths(len(lengths), size, size * int((2 * lengths + 3).sum()))
    cells = (longest + 1) * problem.cells.slots
    done, scale, partial = 0, 1, 4 * size * (longest + 2)
    while done < len(lengths):
        work = make_workspace(cells, most_uses, problem.beam, partial, problem.lms, scale)
        paths = with_room(paths, size, partial)
        done, searched = _search_each(problem, task.first, done, size, distinct, work, paths)
        scale, partial = (scale, 4 * partial) if searched else (4 * scale, partial)
    return paths


@kernel
def _search_each(
    problem: ChartProblem, first: int, done: int, size: int, distinct: bool, work: Workspace,
    paths: Paths,
) -> tuple[int, bool]:  # fmt: skip
    """Go on after `done` sentences. Return how many are done, and if the last search had room."""
    for sentence in range(done, len(paths.starts) - 1):
        goal = search(problem, first + sentence, size > 1, work)
        arcs = work.status[0].arcs
        if goal == NONE or not draw_paths(
            work.forest, arcs, goal, problem.words, size, distinct, sentence, paths
        ):
            return sentence, goal != NONE
    return len(paths.starts) - 1, True
