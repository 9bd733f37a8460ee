"""The statistics of chrF (Popović 2015), laid out for sacrebleu's formula."""

from collections.abc import Callable

import numpy as np

from iwsltmt.core.arrays import Doubles, Ragged, offsets
from iwsltmt.metrics.bleu import References
from iwsltmt.metrics.pairs import pair_up

ORDER = 6


def characters(lines: list[str]) -> Ragged:
    """Return each line's code points, without its white space."""
    lines = ["".join(line.split()) for line in lines]
    values = np.frombuffer(bytearray("".join(lines), "utf-32-le"), np.int32)
    return Ragged(values, offsets(list(map(len, lines))))


def chrf_statistics(
    output: Ragged, references: References, value: Callable[[list[int]], float]
) -> Doubles:
    """Return by order the n-grams of the output, of its best reference by `value`, and of both."""
    pairs = pair_up(output, references)
    found, wanted = (
        np.maximum(side.lengths()[:, None] - np.arange(ORDER), 0)
        for side in (pairs.outputs, pairs.references)
    )
    table = np.dstack([found * (wanted > 0), wanted, pairs.matches(ORDER)]).reshape(-1, 3 * ORDER)
    return pairs.least([table], -np.array(list(map(value, table.tolist()))))
