"""What the tree kernel needs of the processor, and numba does not offer.

*Lanes* are ``LANES`` 32-bit integers in one value. Arithmetic and comparisons work on lanes, and on
lanes with a number. A comparison gives a *mask*, which is good for ``& |`` and for what takes one.

Arrays are reached by their bare addresses, which spares a test for a negative index at each use.
Nothing checks bounds: ``workspace`` pads every array by two sets of lanes.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from ensemble_lab.models.native import AVX512, FEATURES, broadcast, call, instruction
from ensemble_lab.models.native import keep_loop_plain as keep_loop_plain

_AVX2 = "+avx2" in FEATURES
# On processors from before this extension, gathering is slow, or was made so by a microcode fix.
_GATHERS = "+avxvnni" in FEATURES

LANES = 16 if AVX512 else 8
# The numbers that ``permute`` chooses from, and the longest table for which it beats ``gather``.
WINDOW = 32 if AVX512 else 8
MOST_PERMUTED = 4 * WINDOW if _AVX2 else 0

_BYTE, _INT, _LONG = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_INTS = ir.VectorType(_INT, LANES)


class Lanes(types.Type):
    """numba's name for a set of lanes."""


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _INTS)


_LANES = Lanes("Lanes")
_ADDRESS = types.CPointer(types.int32)


def _addresses(_context: Any, given: Any) -> Any:
    """``addresses(arrays)``: the same kind of tuple, with each C-ordered array as its address."""
    kinds = [types.CPointer(k.dtype) if isinstance(k, types.Array) else k for k in given]
    result = types.BaseTuple.from_types(kinds, getattr(given, "instance_class", None))

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        parts = [
            context.make_array(kind)(context, builder, part).data
            if isinstance(kind, types.Array)
            else part
            for kind, part in zip(given, cgutils.unpack_tuple(builder, values[0]), strict=True)
        ]
        return context.make_tuple(builder, result, parts)

    return result(given), generate


addresses: Any = intrinsic(_addresses)


def _from(_context: Any, address: Any, _start: Any) -> Any:
    """``onward(address, start)``: the address of that element."""
    return address(address, types.int64), lambda _, builder, __, v: builder.gep(v[0], [v[1]])


onward: Any = intrinsic(_from)


@instruction(types.int64, types.int64)
def bit_length(builder: Any, number: Any) -> Any:
    """``bit_length(number)``, as Python's."""
    return builder.sub(_LONG(64), builder.ctlz(number, ir.IntType(1)(0)))


@instruction(_LANES, types.int32)
def spread(builder: Any, number: Any) -> Any:
    """``spread(number)``: the number in every lane."""
    return broadcast(builder, number, LANES)


@instruction(_LANES)
def lane_numbers(_builder: Any) -> Any:
    """``lane_numbers()``: 0, 1, 2 and so on."""
    return _INTS(list(range(LANES)))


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


def _reduced(builder: Any, name: str, lanes: Any) -> Any:
    return builder.sext(call(builder, f"llvm.vector.reduce.{name}.v{LANES}i32", _INT, lanes), _LONG)


@instruction(types.int64, _LANES)
def smallest(builder: Any, lanes: Any) -> Any:
    """``smallest(lanes)``."""
    return _reduced(builder, "smin", lanes)


@instruction(types.int64, _LANES)
def largest(builder: Any, lanes: Any) -> Any:
    """``largest(lanes)``."""
    return _reduced(builder, "smax", lanes)


@instruction(types.int64, _LANES)
def total(builder: Any, lanes: Any) -> Any:
    """``total(lanes)``."""
    return _reduced(builder, "add", lanes)


@instruction(_LANES, _LANES, _LANES)
def running_sum(builder: Any, lanes: Any, before: Any) -> Any:
    """``running_sum(lanes, before)``, going on from the last lane of ``before``."""
    for step in (1 << bit for bit in range(LANES.bit_length() - 1)):
        moved = _INTS(list(range(LANES - step, 2 * LANES - step)))
        lanes = builder.add(lanes, builder.shuffle_vector(_INTS(None), lanes, moved))
    return builder.add(lanes, builder.shuffle_vector(before, before, _INTS([LANES - 1] * LANES)))


def _bits(builder: Any, mask: Any) -> Any:
    return builder.icmp_signed("<", mask, _INTS(None))


def _word(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(_bits(builder, mask), ir.IntType(LANES)), _LONG)


@instruction(types.int64, _LANES)
def count(builder: Any, mask: Any) -> Any:
    """``count(mask)``: in how many lanes it holds."""
    return builder.ctpop(_word(builder, mask))


@instruction(_LANES, _LANES, _LANES, _LANES)
def where(builder: Any, mask: Any, then: Any, otherwise: Any) -> Any:
    """``where(mask, then, otherwise)``, lane by lane."""
    return builder.select(_bits(builder, mask), then, otherwise)


@instruction(types.void, _ADDRESS, types.int64, _LANES, _LANES)
def compress(builder: Any, numbers: Any, start: Any, mask: Any, lanes: Any) -> None:
    """``compress(numbers, start, mask, lanes)``: store the mask's lanes side by side.

    The rest of a set of lanes may be overwritten, with zeros or with others of the lanes.
    """
    if AVX512:
        name = "llvm.x86.avx512.mask.compress.v16i32"
        store(
            builder, numbers, start, call(builder, name, _INTS, lanes, lanes, _bits(builder, mask))
        )
    elif _AVX2:
        orders = [sorted(range(8), key=lambda lane: ~word >> lane & 1) for word in range(256)]
        table = builder.module.globals.get("orders") or cgutils.global_constant(
            builder, "orders", cgutils.make_bytearray(b"".join(map(bytes, orders)))
        )
        rows = builder.bitcast(table, ir.VectorType(_BYTE, 8).as_pointer())
        order = builder.zext(
            builder.load(builder.gep(rows, [_word(builder, mask)]), align=1), _INTS
        )
        store(builder, numbers, start, call(builder, "llvm.x86.avx2.permd", _INTS, lanes, order))
    else:
        for lane in map(_INT, range(LANES)):
            builder.store(builder.extract_element(lanes, lane), builder.gep(numbers, [start]))
            start = builder.sub(start, builder.sext(builder.extract_element(mask, lane), _LONG))


def _gathered(builder: Any, numbers: Any, start: Any, places: Any, kind: Any) -> Any:
    first, found = builder.gep(numbers, [start]), ir.VectorType(kind, LANES)(ir.Undefined)
    if _GATHERS and kind == _INT:
        return _gather_register(builder, first, places, _INTS)
    if _GATHERS:
        half = LANES // 2
        indices = (ir.VectorType(_INT, half)(list(range(k, k + half))) for k in (0, half))
        parts = (builder.shuffle_vector(places, places, each) for each in indices)
        halves = (_gather_register(builder, first, at, ir.VectorType(kind, half)) for at in parts)
        return builder.shuffle_vector(*halves, lane_numbers(builder))
    for lane in map(_INT, range(LANES)):
        place = builder.zext(builder.extract_element(places, lane), _LONG)
        found = builder.insert_element(found, builder.load(builder.gep(first, [place])), lane)
    return found


def _gather_register(builder: Any, first: Any, places: Any, kind: Any) -> Any:
    base, size = builder.bitcast(first, _BYTE.as_pointer()), 4 * LANES // kind.count
    if AVX512:
        name = f"avx512.mask.gather.{'dpi' if kind == _INTS else 'dpd'}.512"
        mask, scale = ir.VectorType(ir.IntType(1), kind.count)([1] * kind.count), _INT(size)
    else:
        name = f"avx2.gather.d.{'d' if kind == _INTS else 'pd'}.256"
        mask, scale = builder.bitcast(_INTS([-1] * LANES), kind), _BYTE(size)
    return call(builder, f"llvm.x86.{name}", kind, kind(None), base, places, mask, scale)


@instruction(_LANES, _ADDRESS, types.int64, _LANES)
def gather(builder: Any, numbers: Any, start: Any, places: Any) -> Any:
    """``gather(numbers, start, places)``: the numbers at these places from the start."""
    return _gathered(builder, numbers, start, places, _INT)


@instruction(_LANES, types.CPointer(types.float64), types.int64, _LANES, types.float64, types.bool_)
def at_most(builder: Any, values: Any, start: Any, places: Any, limit: Any, nan_too: Any) -> Any:
    """``at_most(values, start, places, limit, nan_too)``: a mask, from gathered floats."""
    found = _gathered(builder, values, start, places, ir.DoubleType())
    limits = broadcast(builder, limit, LANES)
    either = builder.fcmp_unordered("<=", found, limits), builder.fcmp_ordered("<=", found, limits)
    return builder.sext(builder.select(nan_too, *either), _INTS)


@instruction(_LANES, _ADDRESS, types.int64, _LANES)
def permute(builder: Any, numbers: Any, start: Any, places: Any) -> Any:
    """``permute(numbers, start, places)``: as ``gather``, with each place modulo ``WINDOW``."""
    if not _AVX2:
        return gather(builder, numbers, start, builder.and_(places, _INTS([WINDOW - 1] * LANES)))
    low = load(builder, numbers, start)
    if not AVX512:
        return call(builder, "llvm.x86.avx2.permd", _INTS, low, places)
    high = load(builder, numbers, builder.add(start, _LONG(LANES)))
    return call(builder, "llvm.x86.avx512.vpermi2var.d.512", _INTS, low, places, high)


def _define_operator(function: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    @type_callable(function)
    def infer(_context: Any) -> Any:
        return lambda left, _right: _LANES if left == _LANES else None

    @lower_builtin(function, Lanes, Lanes)
    @lower_builtin(function, Lanes, types.Integer)
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = values
        if signature.args[1] != _LANES:
            right = spread(builder, context.cast(builder, right, signature.args[1], types.int32))
        return emit(builder, left, right)


def _comparison(sign: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, left, right: builder.sext(builder.icmp_signed(sign, left, right), _INTS)


for _name in "add", "sub", "mul", "and_", "or_", "xor":
    _define_operator(getattr(operator, _name), getattr(ir.IRBuilder, _name))
_define_operator(operator.lshift, ir.IRBuilder.shl)
_define_operator(operator.rshift, ir.IRBuilder.ashr)
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define_operator(getattr(operator, _name), _comparison(_sign))
