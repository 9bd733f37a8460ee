"""Searching the stacks of a run of sentences, and summing the features of what is found."""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Floats, Offsets, Ragged
from iwsltmt.core.jit import kernel
from iwsltmt.formats.nbest import NBest
from iwsltmt.search.features import FeatureSet
from iwsltmt.search.forest import NONE
from iwsltmt.search.kbest import Paths, draw_paths, make_paths, with_room
from iwsltmt.search.lattice_paths import SourcePaths
from iwsltmt.search.options import Options
from iwsltmt.search.problem import Problem, distance
from iwsltmt.search.stack import orientation_after, search
from iwsltmt.search.translations import Translations, add_lm_features
from iwsltmt.search.workspace import Room, Workspace, make_workspace


class Task(NamedTuple):
    """The sentences `first` up to `stop` of a batch."""

    problem: Problem
    options: Options
    paths: SourcePaths | None
    first: int
    stop: int

    @property
    def starts(self) -> Offsets:
        return self.problem.sentence_starts


def translate_task(task: Task, features: FeatureSet, size: int, distinct: bool) -> Translations:
    """Find the `size` best translations of each of a task's sentences."""
    problem, options = task.problem, task.options
    paths = _find_paths(task, size, distinct and size > 1)
    count = paths.starts[-1]
    steps = paths.steps.slice(0, count)
    words = options.words.take(steps.values[:, 1])
    words = Ragged(words.values, words.starts[steps.starts])
    origins = np.repeat(problem.sentence_starts[task.first : task.stop], np.diff(paths.starts))
    values = np.zeros((count, len(features.weights)), np.float32)
    jumps = np.zeros(count, np.float32)
    plain = 1 - features.oriented.max(axis=(0, 1))
    _sum_features(
        steps, origins, options.spans, problem.distances, options.features, plain,
        features.oriented, values, jumps,
    )  # fmt: skip
    if task.paths is not None:
        arcs = task.paths.features[options.spans["path"][steps.values[:, 0]]]
        owners = np.repeat(np.arange(count), steps.lengths())
        np.add.at(values[:, features.input_columns()], owners, arcs)
    values[:, features.columns_of_kind("Distortion")] = -jumps[:, None]
    lists = NBest(paths.starts, words, values, paths.scores[:count])
    add_lm_features(lists, task.first, problem.lms, features)
    values[steps.lengths() == 0] = 0  # As in Moses, an empty line is not scored.
    return Translations(0, lists, steps, options, origins, task.paths)


def _find_paths(task: Task, size: int, distinct: bool) -> Paths:
    """Search in ever larger workspaces, going on from the sentence that had too little room."""
    problem = task.problem
    lengths = np.diff(problem.sentence_starts[task.first : task.stop + 1])
    longest, positions = int(lengths.max()), len(problem.future)
    limit = min(problem.distortion_limit, longest)
    paths = make_paths(len(lengths), size, size * int(lengths.sum()))
    done, room, partial = 0, Room.guess(longest, problem.beam, limit), 2 * size * (longest + 2)
    while done < len(lengths):
        work = make_workspace(positions, longest, problem.lms, room)
        paths = with_room(paths, size, partial)
        done, searched = _search_each(problem, task.first, done, size, distinct, work, paths)
        if searched:
            partial *= 4
        else:
            room = room.after(work.status[0], longest, problem.beam)
    return paths


@kernel
def _search_each(
    problem: Problem, first: int, done: int, size: int, distinct: bool, work: Workspace,
    paths: Paths,
) -> tuple[int, bool]:  # fmt: skip
    """Go on after `done` sentences. Return how many are done, and if the last search had room."""
    for sentence in range(done, len(paths.starts) - 1):
        goal = search(problem, first + sentence, size > 1, work)
        if goal == NONE or not draw_paths(
            work.forest, work.status[0].arcs, goal, problem.words, size, distinct, sentence, paths
        ):
            return sentence, goal != NONE
    return len(paths.starts) - 1, True


@kernel
def _sum_features(
    steps: Ragged, origins: Array, spans: Array, distances: Array, features: Floats, plain: Floats,
    oriented: Floats, sums: Floats, jumps: Floats,
) -> None:  # fmt: skip
    """Add up each path's options, with the columns of their orientations, and its jumps."""
    for path in range(len(sums)):
        previous, previous_begin, previous_end = NONE, origins[path], origins[path]
        for step in range(steps.starts[path], steps.starts[path + 1]):
            span, option = spans[steps.values[step, 0]], steps.values[step, 1]
            orientation = orientation_after(previous_begin, previous_end, span.begin, span.end)
            jumps[path] += distance(distances, span.begin, previous_end)
            for column in range(len(plain)):
                sums[path, column] += features[option, column] * (
                    plain[column] + oriented[0, orientation, column]
                )
                if previous != NONE:
                    sums[path, column] += (
                        features[previous, column] * oriented[1, orientation, column]
                    )
            previous, previous_begin, previous_end = option, span.begin, span.end
