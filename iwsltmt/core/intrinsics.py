"""Machine instructions that Numba does not expose. Only kernels can call them.

None checks bounds, even when bounds checks are on.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numba.extending import intrinsic

__all__ = [
    "copy_record",
    "count_ones",
    "leading_zeros",
    "load_uint64",
    "prefetch",
    "store_uint64",
    "trailing_zeros",
]


def _address(context: Any, builder: Any, signature: Any, arguments: Any, pointee: Any) -> Any:
    """Return a pointer to `array[index]`, the first two arguments, for a contiguous array."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), pointee.as_pointer())


def _load_uint64(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(
            _address(context, builder, signature, arguments, ir.IntType(64)), align=1
        )

    return types.uint64(array, types.int64), generate


def _store_uint64(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(64))
        builder.store(arguments[2], address, align=1)

    return types.void(array, types.int64, types.uint64), generate


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, flag(0), flag(3), flag(1)])  # Read, keep, data.

    return types.void(array, types.int64), generate


def _copy_record(_: Any, source: Any, destination: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.raw_memmove(builder, arguments[1], arguments[0], ir.IntType(64)(1), source.size)

    return types.void(source, source), generate


def _count_ones(_: Any, bits: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, values: builder.ctpop(
        values[0]
    )


#: `load_uint64(array, index)`: the eight bytes that start at `array[index]`, aligned or not.
load_uint64: Callable[[Any, Any], Any] = intrinsic(_load_uint64)
#: `store_uint64(array, index, value)`: the reverse.
store_uint64: Callable[[Any, Any, Any], None] = intrinsic(_store_uint64)
#: `prefetch(array, index)`: start to bring `array[index]` into the cache.
prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)
#: `copy_record(source, destination)`: copy all fields at once. Both are of one type.
copy_record: Callable[[Any, Any], None] = intrinsic(_copy_record)
#: `count_ones(bits)`: the number of set bits in a 64-bit word.
count_ones: Callable[[Any], int] = intrinsic(_count_ones)
