"""Eight 32-bit floats in one register, and an atomic addition. Only kernels can use them.

A sentence is too short for the compiler's own vectoriser, which leaves most of such a loop scalar.
Lanes add and multiply with `+` and `*`. Arrays must be flat and contiguous.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)


class _Lanes(types.Type):
    """Numba's name for the register."""


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, count: int) -> Any:
    """Return a pointer to `count` items at `array[index]`, the first two arguments."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = arguments[1]
    if context.enable_boundscheck:
        for end in (index, builder.add(index, index.type(count - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.gep(array.data, [index])


def _load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, LANES)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return _LANES(array, types.int64), generate


def _store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, LANES)
        builder.store(arguments[2], builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return types.void(array, types.int64, _LANES), generate


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, LANES)(order))


def _spread(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], _INDEX(0))
        return _shuffled(builder, first, [0] * LANES)

    return _LANES(types.float32), generate


def _total(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for step in (4, 2, 1):
            sums = builder.fadd(sums, _shuffled(builder, sums, [i ^ step for i in range(LANES)]))
        return builder.extract_element(sums, _INDEX(0))

    return types.float32(_LANES), generate


def _lanewise(emit: Callable[[Any, Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def operation(_: Any, left: Any, right: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda context, builder, signature, pair: emit(
            builder, *pair
        )

    return intrinsic(operation)


def _define(symbol: Any, operation: Callable[[Any, Any], Any]) -> None:
    @overload(symbol, jit_options={"forceinline": True})
    def _(left, right):  # type: ignore[no-untyped-def]  # Numba compares the two signatures.
        return (lambda left, right: operation(left, right)) if left == right == _LANES else None


def _atomic_add(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, 1)
        builder.atomic_rmw("add", address, arguments[2], "monotonic")

    return types.void(array, types.int64, array.dtype), generate


#: `load(array, index)`: the floats that start at `array[index]`.
load: Callable[[Any, Any], Any] = intrinsic(_load)
#: `store(array, index, lanes)`: the way back.
store: Callable[[Any, Any, Any], None] = intrinsic(_store)
#: `spread(value)`: one number in every lane.
spread: Callable[[Any], Any] = intrinsic(_spread)
#: `total(lanes)`: their sum.
total: Callable[[Any], float] = intrinsic(_total)
#: `minimum(left, right)`: the smaller of each two lanes.
minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
#: `maximum(left, right)`: the larger.
maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
#: `atomic_add(array, index, value)`: add to an integer that other threads add to as well.
atomic_add: Callable[[Any, Any, Any], None] = intrinsic(_atomic_add)

_define(operator.add, _lanewise(ir.IRBuilder.fadd))
_define(operator.mul, _lanewise(ir.IRBuilder.fmul))
