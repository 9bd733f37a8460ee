"""What the chart search is given: every use of a rule, and each group's options in rank."""

from typing import NamedTuple

import numpy as np

from iwsltmt.core.arrays import Array, Doubles, Floats, Hashes, Offsets, Ragged
from iwsltmt.core.jit import inline, kernel
from iwsltmt.search.chart.cells import Cells
from iwsltmt.search.contexts import estimate_phrases
from iwsltmt.search.forest import GAP
from iwsltmt.search.language_models import LanguageModels
from iwsltmt.search.options import Options
from iwsltmt.search.problem import weigh

#: `score` leaves out the language models, and `estimate` has them with no context at the gaps. An
#: option `swaps` if its target has the source's second gap first.
RANKED = np.dtype(
    [("estimate", "f4"), ("score", "f4"), ("option", "i4"), ("swaps", "?")], align=True
)
#: Estimates are kept within this, even for NaN, so that the first pass always reaches the goal.
_HUGE = 1e30


class ChartProblem(NamedTuple):
    """Cell `c` has the uses `use_starts[c]` up to `use_starts[c + 1]`, and group `g` the options
    `ranked[groups[g]:groups[g + 1]]`, best first. `words` are theirs, and `hashes` each word's.

    The edge-word model scores the groups `first_join` and the next, with `edge_weight`. A swap
    costs `height_weight` and `width_weight` for each level and word of the gap that it puts off.
    `reach` is by how much a candidate falls short when the search gives it 1/e of its effort.
    """

    cells: Cells
    uses: Array
    use_starts: Offsets
    groups: Offsets
    ranked: Array
    words: Ragged
    hashes: Hashes
    lms: LanguageModels
    first_join: int
    edge_weights: Floats
    edge_weight: float
    height_weight: float
    width_weight: float
    beam: int
    reach: float


def rank_options(options: Options, weights: Doubles, lms: LanguageModels) -> Array:
    scores = np.empty((len(options.features), 1), np.float32)
    weigh(options.features, weights[None], scores)
    ranked = np.empty(len(scores), RANKED)
    alone = estimate_phrases(lms, options.words)
    _rank(options.groups, options.words, options.links, scores, alone, ranked)
    return ranked


@kernel
def _rank(
    groups: Offsets, words: Ragged, links: Ragged, scores: Floats, alone: Doubles, ranked: Array
) -> None:
    for group in range(len(groups) - 1):
        for option in range(groups[group], groups[group + 1]):
            estimate, place = scores[option, 0] + alone[option], option
            estimate = min(estimate, _HUGE) if estimate > -_HUGE else -_HUGE
            while place > groups[group] and ranked[place - 1].estimate < estimate:
                ranked[place] = ranked[place - 1]
                place -= 1
            entry = ranked[place]
            entry.estimate, entry.score, entry.option = estimate, scores[option, 0], option
            entry.swaps = swaps(words, links, option)


@inline
def swaps(words: Ragged, links: Ragged, option: int) -> bool:
    """Tell whether the links between an option's gaps cross."""
    first, stop = words.starts[option], words.starts[option + 1]
    seen = -1
    for link in range(links.starts[option], links.starts[option + 1]):
        target = first + links.values[link, 1]
        if target < stop and words.values[target] == GAP:
            if seen >= 0 and links.values[seen, 1] != links.values[link, 1]:  # Equal if damaged.
                earlier = links.values[seen, 0] < links.values[link, 0]
                return earlier != (links.values[seen, 1] < links.values[link, 1])
            seen = link
    return False
