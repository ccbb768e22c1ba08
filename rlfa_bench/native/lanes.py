"""Sixty-four float64 values as one numba value, which LLVM maps to the CPU's vector registers.

Lanes support +, -, * and abs. Comparing them gives a uint64 mask with one bit a lane. numba's
loop vectoriser cannot produce such masks, and the neighbour search is built on them. Singles
are the same in float32, with the few operations that a scan needs.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_jitable, register_model, type_callable

from rlfa_bench.core.arrays import Floats
from rlfa_bench.native.compiled import FRAGMENT

WIDTH = 64
Lanes = Any
Mask = Any

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_SINGLES = ir.VectorType(ir.FloatType(), WIDTH)
_WORD = ir.IntType(64)
_INDEX = ir.IntType(32)


class _LanesType(types.Type):
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


class _SinglesType(types.Type):
    pass


@register_model(_SinglesType)
class _SinglesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _SINGLES)


_lanes, _singles = _LanesType("Lanes"), _SinglesType("Singles")


@register_jitable(**FRAGMENT)
def aligned_rows(rows: int, dtype: Any) -> Any:
    """An unfilled array of 64 columns that starts on a cache line, so no load straddles two."""
    buffer = np.empty(rows * WIDTH + 16, dtype)
    start = (64 - np.int64(buffer.ctypes.data) % 64) % 64 // buffer.itemsize
    return buffer[start : start + rows * WIDTH].reshape(rows, WIDTH)


def lane_rows(*shape: int, fill: float = 0.0) -> Floats:
    rows: Floats = aligned_rows(math.prod(shape), np.float64)
    rows.fill(fill)
    return rows.reshape(*shape, WIDTH)


def _operation(result: Any, *kinds: Any, extends: Any = None) -> Callable[..., Any]:
    """Make a function that emits LLVM callable in kernels, under its name or as `extends`."""

    def register(emit: Callable[..., Any]) -> Any:
        def fits(*given: Any) -> Any:
            matches = all(isinstance(one, kind) for one, kind in zip(given, kinds, strict=True))
            return result if matches else None

        # numba reads the arity from the typing function's signature.
        typers = [lambda a: fits(a), lambda a, b: fits(a, b), lambda a, b, c: fits(a, b, c)]
        type_callable(extends or emit)(lambda _: typers[len(kinds) - 1])

        @lower_builtin(extends or emit, *kinds)
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(signature.args, values, strict=True)
            ]
            return emit(builder, *operands)

        return emit

    return register


def _call(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), operands)


def _row(builder: Any, data: Any, row: Any, vector: Any = _VECTOR) -> Any:
    start = builder.gep(data, [builder.mul(row, _WORD(WIDTH))])
    return builder.bitcast(start, vector.as_pointer())


def _fold(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    """Reduce by halves, in an order that is the same on every CPU."""
    while (half := vector.type.count // 2) > 0:
        picks = [ir.VectorType(_INDEX, half)(list(range(at, at + half))) for at in (0, half)]
        vector = combine(*(builder.shuffle_vector(vector, vector, pick) for pick in picks))
    return builder.extract_element(vector, _INDEX(0))


def _masked(builder: Any, lanes: Any, mask: Any, elsewhere: float) -> Any:
    # Not a cast to a vector of bits, which LLVM would lift out of a loop as 64 separate numbers
    words = ir.VectorType(_WORD, WIDTH)
    bits = builder.and_(splat(builder, mask), own := words([1 << lane for lane in range(WIDTH)]))
    chosen = builder.icmp_unsigned("==", bits, own)
    return builder.select(chosen, lanes, _VECTOR([elsewhere] * WIDTH))


def _pick(builder: Any, comparison: str) -> Callable[[Any, Any], Any]:
    return lambda a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


@_operation(_lanes, types.Array, types.Integer)
def load(builder: Any, array: Any, row: Any) -> Any:
    """load(array, row): a row of a C-ordered array whose last axis is 64, counting all rows."""
    return builder.load(_row(builder, array, row), align=8)


@_operation(_lanes, types.Array, types.Integer)
def load_whole(builder: Any, array: Any, row: Any) -> Any:
    """As `load`, from int64."""
    whole = builder.load(_row(builder, array, row, ir.VectorType(_WORD, WIDTH)), align=8)
    return builder.sitofp(whole, _VECTOR)


@_operation(_lanes, types.Array, types.Integer)
def load_from(builder: Any, array: Any, start: Any) -> Any:
    """load_from(array, start): 64 entries of a C-ordered array, counting as if it were flat."""
    return builder.load(builder.bitcast(builder.gep(array, [start]), _VECTOR.as_pointer()), align=8)


@_operation(types.none, types.Array, types.Integer, _LanesType)
def store(builder: Any, array: Any, row: Any, lanes: Any) -> Any:
    builder.store(lanes, _row(builder, array, row), align=8)
    return cgutils.get_null_value(cgutils.voidptr_t)


@_operation(_lanes, types.Float)
def splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, WIDTH)(ir.Undefined), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)(None))


@_operation(_lanes, _LanesType, _LanesType)
def larger(builder: Any, left: Any, right: Any) -> Any:
    return _pick(builder, ">")(left, right)


@_operation(types.float64, _LanesType, types.Integer)
def masked_sum(builder: Any, lanes: Any, mask: Any) -> Any:
    return _fold(builder, _masked(builder, lanes, mask, 0.0), builder.fadd)


@_operation(types.float64, _LanesType, types.Integer)
def masked_min(builder: Any, lanes: Any, mask: Any) -> Any:
    return _fold(builder, _masked(builder, lanes, mask, np.inf), _pick(builder, "<"))


@_operation(types.float64, _LanesType, types.Integer)
def masked_max(builder: Any, lanes: Any, mask: Any) -> Any:
    return _fold(builder, _masked(builder, lanes, mask, -np.inf), _pick(builder, ">"))


@_operation(types.int64, types.Integer)
def bit_count(builder: Any, mask: Any) -> Any:
    return _call(builder, "llvm.ctpop.i64", _WORD, mask)


@_operation(types.int64, types.Integer)
def first_lane(builder: Any, mask: Any) -> Any:
    return _call(builder, "llvm.cttz.i64", _WORD, mask, ir.IntType(1)(0))


@_operation(types.uint64, types.Integer)
def without_first(builder: Any, mask: Any) -> Any:
    return builder.and_(mask, builder.sub(mask, _WORD(1)))


@_operation(types.uint64, types.Integer)
def lane_bit(builder: Any, lane: Any) -> Any:
    return builder.shl(_WORD(1), lane)


@_operation(types.uint64, types.Integer)
def lanes_below(builder: Any, lane: Any) -> Any:
    """lanes_below(lane), for a lane under 64."""
    return builder.sub(lane_bit(builder, lane), _WORD(1))


@_operation(_singles, types.Array, types.Integer)
def load_singles(builder: Any, array: Any, row: Any) -> Any:
    return builder.load(_row(builder, array, row, _SINGLES), align=4)


@_operation(types.none, types.Array, types.Integer, _SinglesType)
def store_singles(builder: Any, array: Any, row: Any, singles: Any) -> Any:
    builder.store(singles, _row(builder, array, row, _SINGLES), align=4)
    return cgutils.get_null_value(cgutils.voidptr_t)


@_operation(_singles, _SinglesType, _SinglesType, types.Float)
def plus_product(builder: Any, total: Any, singles: Any, factor: Any) -> Any:
    """plus_product(total, singles, factor), rounded once or twice as the CPU prefers."""
    operands = singles, splat(builder, factor), total
    return _call(builder, f"llvm.fmuladd.v{WIDTH}f32", _SINGLES, *operands)


@_operation(types.uint64, _SinglesType, types.Float)
def singles_below(builder: Any, singles: Any, limit: Any) -> Any:
    return builder.bitcast(builder.fcmp_ordered("<", singles, splat(builder, limit)), _WORD)


_operation(_lanes, _LanesType, extends=abs)(
    lambda builder, lanes: _call(builder, f"llvm.fabs.v{WIDTH}f64", _VECTOR, lanes)
)
_operation(_lanes, _LanesType, _LanesType, extends=operator.add)(ir.IRBuilder.fadd)
_operation(_lanes, _LanesType, _LanesType, extends=operator.sub)(ir.IRBuilder.fsub)
_operation(_lanes, _LanesType, _LanesType, extends=operator.mul)(ir.IRBuilder.fmul)
_operation(types.uint64, _LanesType, _LanesType, extends=operator.le)(
    lambda builder, left, right: builder.bitcast(builder.fcmp_ordered("<=", left, right), _WORD)
)
