"""What the tree kernel needs of the processor, and numba does not offer.

*Lanes* are ``LANES`` 32-bit integers in one value, which LLVM fits to whatever registers the
processor has. ``+ - * & >>`` work on lanes, and on lanes with a number.

Arrays are reached by their bare addresses, which spares a test for a negative index at each use.
Nothing checks bounds: ``workspace`` pads every array by a set of lanes.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from ensemble_lab.models.native import AVX512, broadcast, call, instruction

LANES = 16
SHORT_TABLE = 128

_INT, _LONG = ir.IntType(32), ir.IntType(64)
_INTS = ir.VectorType(_INT, LANES)


class Lanes(types.Type):
    """numba's name for a set of lanes."""


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _INTS)


_LANES = Lanes("Lanes")
_ADDRESS = types.CPointer(types.int32)


def _addresses(_context: Any, arrays: Any) -> Any:
    """``addresses(arrays)``: the same kind of tuple, with each C-ordered array as its address."""
    pointers = [types.CPointer(array.dtype) for array in arrays]
    result = types.BaseTuple.from_types(pointers, getattr(arrays, "instance_class", None))

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        parts = [
            context.make_array(array)(context, builder, builder.extract_value(values[0], i)).data
            for i, array in enumerate(arrays)
        ]
        return context.make_tuple(builder, result, parts)

    return result(arrays), generate


addresses: Any = intrinsic(_addresses)


@instruction(types.void)
def keep_loop_plain(builder: Any) -> None:
    """``keep_loop_plain()``: stop LLVM from unrolling or vectorising a loop of a few turns."""
    builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)


@instruction(types.int64, types.int64)
def bit_length(builder: Any, number: Any) -> Any:
    """``bit_length(number)``, as Python's."""
    return builder.sub(_LONG(64), builder.ctlz(number, ir.IntType(1)(0)))


@instruction(_LANES, types.int32)
def spread(builder: Any, number: Any) -> Any:
    """``spread(number)``: the number in every lane."""
    return broadcast(builder, number, LANES)


def _at(builder: Any, numbers: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(numbers, [start]), _INTS.as_pointer())


@instruction(_LANES, _ADDRESS, types.int64)
def load(builder: Any, numbers: Any, start: Any) -> Any:
    """``load(numbers, start)``."""
    return builder.load(_at(builder, numbers, start), align=4)


@instruction(types.void, _ADDRESS, types.int64, _LANES)
def store(builder: Any, numbers: Any, start: Any, lanes: Any) -> None:
    """``store(numbers, start, lanes)``."""
    builder.store(lanes, _at(builder, numbers, start), align=4)


@instruction(_LANES, _LANES, _LANES)
def minimum(builder: Any, first: Any, second: Any) -> Any:
    """``minimum(a, b)``, lane by lane."""
    return call(builder, f"llvm.smin.v{LANES}i32", _INTS, first, second)


@instruction(_LANES, _LANES, _LANES)
def maximum(builder: Any, first: Any, second: Any) -> Any:
    """``maximum(a, b)``, lane by lane."""
    return call(builder, f"llvm.smax.v{LANES}i32", _INTS, first, second)


@instruction(types.int64, _LANES)
def smallest(builder: Any, lanes: Any) -> Any:
    """``smallest(lanes)``."""
    return builder.sext(call(builder, f"llvm.vector.reduce.smin.v{LANES}i32", _INT, lanes), _LONG)


@instruction(types.int64, _LANES)
def largest(builder: Any, lanes: Any) -> Any:
    """``largest(lanes)``."""
    return builder.sext(call(builder, f"llvm.vector.reduce.smax.v{LANES}i32", _INT, lanes), _LONG)


@instruction(types.int64, _LANES, types.int32)
def count_below(builder: Any, lanes: Any, number: Any) -> Any:
    """``count_below(lanes, number)``: how many lanes are less than the number."""
    below = builder.icmp_signed("<", lanes, spread(builder, number))
    return builder.zext(builder.ctpop(builder.bitcast(below, ir.IntType(LANES))), _LONG)


@instruction(_LANES)
def lane_numbers(_builder: Any) -> Any:
    """``lane_numbers()``: 0, 1, 2 and so on."""
    return _INTS(list(range(LANES)))


@instruction(_LANES, _LANES, types.int32, _LANES, _LANES)
def where_below(builder: Any, lanes: Any, number: Any, then: Any, otherwise: Any) -> Any:
    """``where_below(lanes, number, then, otherwise)``, lane by lane."""
    return builder.select(builder.icmp_signed("<", lanes, spread(builder, number)), then, otherwise)


@instruction(_LANES, _ADDRESS, _LANES)
def look_up(builder: Any, table: Any, places: Any) -> Any:
    """``look_up(table, places)``, in a table of ``SHORT_TABLE`` numbers."""
    if not AVX512:
        found = _INTS(ir.Undefined)
        for lane in map(_INT, range(LANES)):
            number = builder.load(builder.gep(table, [builder.extract_element(places, lane)]))
            found = builder.insert_element(found, number, lane)
        return found
    # The table stays in registers, and one permutation reads two of them.
    found = None
    for start in range(0, SHORT_TABLE, 2 * LANES):
        low, high = (load(builder, table, _LONG(at)) for at in (start, start + LANES))
        part = call(builder, "llvm.x86.avx512.vpermi2var.d.512", _INTS, low, places, high)
        found = where_below(builder, places, _INT(start), found, part) if start else part
    return found


def _define_operator(function: Any, name: str) -> None:
    @type_callable(function)
    def infer(_context: Any) -> Any:
        return lambda left, _right: _LANES if left == _LANES else None

    @lower_builtin(function, Lanes, Lanes)
    @lower_builtin(function, Lanes, types.Integer)
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = values
        if signature.args[1] != _LANES:
            right = spread(builder, context.cast(builder, right, signature.args[1], types.int32))
        return getattr(builder, name)(left, right)


_define_operator(operator.add, "add")
_define_operator(operator.and_, "and_")
_define_operator(operator.sub, "sub")
_define_operator(operator.mul, "mul")
_define_operator(operator.rshift, "ashr")
