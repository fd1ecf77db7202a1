"""Sixteen float32 numbers as one value in numba code. Its own vectoriser gives up on loops as short as a sentence."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
_FLOATS, _WORDS, _HALVES = (ir.VectorType(kind, LANES) for kind in (ir.FloatType(), ir.IntType(32), ir.IntType(16)))


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, _FLOATS)


_lanes = _Lanes("lanes")


def _define(function: Callable[..., Any], build: Callable[..., Any]) -> None:
    type_callable(function)(lambda _: lambda first, second: _lanes if first == second == _lanes else None)
    lower_builtin(function, _lanes, _lanes)(lambda _, builder, __, values: build(builder, *values))


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), b, a))


@intrinsic
def spread(_: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, __: Any, values: Any) -> Any:
        first = builder.insert_element(_FLOATS(None), context.cast(builder, values[0], number, types.float32), _at(0))
        return builder.shuffle_vector(first, first, _WORDS(0))

    return _lanes(number), build


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """From a flat array of float32, or of bfloat16 seen as int16."""

    def build(context: Any, builder: Any, __: Any, values: Any) -> Any:
        stored = builder.load(_address(context, builder, array, values), align=2)
        if array.dtype == types.float32:
            return stored
        return builder.bitcast(builder.shl(builder.zext(stored, _WORDS), _WORDS(16)), _FLOATS)

    return _lanes(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, start: Any, numbers: Any) -> Any:
    def build(context: Any, builder: Any, __: Any, values: Any) -> None:
        stored = values[2]
        if array.dtype != types.float32:  # to the nearest bfloat16
            rounded = builder.add(builder.bitcast(stored, _WORDS), _WORDS(0x8000))
            stored = builder.trunc(builder.lshr(rounded, _WORDS(16)), _HALVES)
        builder.store(stored, _address(context, builder, array, values), align=2)

    return types.void(array, types.intp, numbers), build


@intrinsic
def _whole_power_of_two(_: Any, exponent: Any) -> Any:
    """2 ** floor(exponent), and what is left of the exponent."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        floor = get_or_insert_function(builder.module, ir.FunctionType(_FLOATS, [_FLOATS]), f"llvm.floor.v{LANES}f32")
        whole = builder.call(floor, values)
        bits = builder.shl(builder.add(builder.fptosi(whole, _WORDS), _WORDS(127)), _WORDS(23))
        parts = builder.bitcast(bits, _FLOATS), builder.fsub(values[0], whole)
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(_lanes, 2)(exponent), build


@njit(inline="always")
def exp2(exponent: Any) -> Any:
    """Within two parts in ten million, for exponents up to zero. It stops at 2 ** -60: subnormal numbers are slow."""
    whole, rest = _whole_power_of_two(max(exponent, spread(-60.0)))
    series = spread(1.8775767e-3)
    for coefficient in (8.9893397e-3, 5.5826318e-2, 2.4015361e-1, 6.9315308e-1, 9.9999994e-1):
        series = series * rest + spread(coefficient)
    return whole * series


def _at(lane: int) -> Any:
    return ir.IntType(32)(lane)


def _address(context: Any, builder: Any, array: Any, values: Any) -> Any:
    first = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
    return builder.bitcast(first, (_FLOATS if array.dtype == types.float32 else _HALVES).as_pointer())
