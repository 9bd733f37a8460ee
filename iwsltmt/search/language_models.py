"""The language models as kernels see them: a list of features, each a model or a mixture.

Models are listed by their addresses, so the search is compiled once for any number of them.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from iwsltmt.core.arrays import Array, Doubles, Offsets, WordIds
from iwsltmt.core.hashing import Hash, mix
from iwsltmt.core.jit import inline
from iwsltmt.formats.probing import ProbingModel
from iwsltmt.lm.query import UNKNOWN_ID, score_word

#: The first words of the decoder's vocabulary, and their ids.
MARKS = "<s>", "</s>"
BEGIN, END = range(2)

_LN_10 = math.log(10)
#: The addresses of a `ProbingModel`'s arrays, and what a mixture adds to an unknown word's score.
_MODEL = np.dtype(
    [("order", "i8"), ("cells", "u8"), ("first", "u8"), ("buckets", "u8"), ("unknown_score", "f8")]
)


class LanguageModels(NamedTuple):
    """Feature `f` mixes the models `starts[f]` up to `starts[f + 1]`, with `weights[f]` for log10.

    Model `m` knows the decoder's word `w` as `ids[w, m]`. In sentence `s` of a batch, its weight
    in its mixture is `shares[s, m]`. The last row of `shares` is for estimates out of context.
    """

    models: Array
    starts: Offsets
    ids: WordIds
    weights: Doubles
    shares: Doubles


def list_models(models: Sequence[ProbingModel], unknown_scores: Sequence[float]) -> Array:
    """Return the `models` of `LanguageModels`. They are valid only while the given ones live."""
    records = [
        (lm.order, lm.cells.ctypes.data, lm.first.ctypes.data, lm.buckets.ctypes.data, score)
        for lm, score in zip(models, unknown_scores, strict=True)
    ]
    return np.array(records, _MODEL)


def _make_array(_: Any, address: Any, size: Any, dtype: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.return_type)(context, builder)
        data = builder.inttoptr(arguments[0], array.data.type)
        width = context.get_constant(types.intp, dtype.dtype.bitwidth // 8)
        context.populate_array(
            array, data=data, shape=[arguments[1]], strides=[width], itemsize=width, meminfo=None
        )
        return array._getvalue()

    return dtype.dtype[::1](types.uint64, types.intp, dtype), generate


#: `_array_at(address, size, dtype)` is `numba.carray`, which inline functions cannot call.
_array_at: Callable[[Any, Any, Any], Any] = intrinsic(_make_array)


@inline
def model_at(lms: LanguageModels, index: Any) -> ProbingModel:
    record = lms.models[np.uint64(index)]
    first = _array_at(record.first, record.order + 2, np.int64)
    size = first[np.uint64(record.order + 1)]
    return ProbingModel(
        record.order,
        _array_at(record.cells, size, np.uint32),
        _array_at(record.cells, size, np.float32),
        first,
        _array_at(record.buckets, record.order + 1, np.uint64),
        _array_at(record.cells, 0, np.uint8),
    )


@inline
def score_next(
    lms: LanguageModels, feature: int, shares: Doubles, word: int, before: Array, after: Array
) -> tuple[float, Hash]:
    """Return a feature's log10 score for a word, and a key of its models' states `after` it."""
    first, stop = lms.starts[np.uint64(feature)], lms.starts[np.uint64(feature + 1)]
    score, total, key = 0.0, 0.0, np.uint64(feature)
    for index in range(first, stop):
        known_as, place = lms.ids[np.uint64(word), np.uint64(index)], np.uint64(index - first)
        score = score_word(model_at(lms, index), before[place], known_as, after[place])
        key = mix(key, after[place].key)
        if stop - first > 1:
            score += lms.models[index].unknown_score * (known_as == UNKNOWN_ID)
            total += shares[index] * math.exp(_LN_10 * min(max(score, -300.0), 0.0))
    return (math.log(total) / _LN_10 if stop - first > 1 else score), key
