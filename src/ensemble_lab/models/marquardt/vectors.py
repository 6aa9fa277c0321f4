"""The processor's vector registers as numba values.

A *vector* is ``WIDTH`` float32 lanes; ``+ - *`` work on it, and on it with a number. A *panel*
is a C-ordered array whose rows are vectors, and a matrix is stored as a stack of panels: entry
(i, j) is ``matrix[j // WIDTH, i, j % WIDTH]``. A *tile* is a tuple of ``TILE`` vectors, few enough
to stay in registers while ``add_outer`` sums a matrix product into them.

Nothing here checks bounds: ``workspace`` pads every array to whole vectors and tiles.
"""

import math
import operator
import platform
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from ensemble_lab.models.native import (
    AVX512,
    broadcast,
    call,
    inlined,
    instruction,
    keep_loop_plain,
)

WIDTH = 16 if AVX512 else 8
TILE = 8
# Three panels of so many rows fill three quarters of the registers, and their operands the rest.
BAND = 8 if AVX512 else 4

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTS = ir.VectorType(_INT, WIDTH)
_FUSE = ("contract",)


class Vector(types.Type):
    """numba's name for a register of floats."""


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_VECTOR = Vector("Vector")
_TILE = types.UniTuple(_VECTOR, TILE)


def _constant(number: float) -> Any:
    return _FLOATS([number] * WIDTH)


def _row(builder: Any, panel: Any, row: Any, below: int = 0) -> Any:
    first = builder.gep(builder.bitcast(panel, _FLOATS.as_pointer()), [row], inbounds=True)
    return builder.gep(first, [row.type(below)], inbounds=True)


@instruction(_VECTOR, types.float32)
def splat(builder: Any, number: Any) -> Any:
    """``splat(number)``: the number in every lane."""
    return broadcast(builder, number, WIDTH)


@instruction(_VECTOR, types.Array, types.intp)
def load(builder: Any, panel: Any, row: Any) -> Any:
    """``load(panel, row)``."""
    return builder.load(_row(builder, panel, row), align=4)


@instruction(types.float32, types.Array, types.intp)
def item(builder: Any, array: Any, index: Any) -> Any:
    """``item(array, index)``: the number so far past the array's first."""
    return builder.load(builder.gep(array, [index]))


@instruction(types.void, types.Array, types.intp, _VECTOR)
def store(builder: Any, panel: Any, row: Any, vector: Any) -> None:
    """``store(panel, row, vector)``."""
    builder.store(vector, _row(builder, panel, row), align=4)


@instruction(types.float32, _VECTOR)
def total(builder: Any, vector: Any) -> Any:
    """``total(vector)``: the sum of the lanes, by halves."""
    half = WIDTH
    while half := half // 2:
        partners = _INTS([lane ^ half for lane in range(WIDTH)])
        vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, partners))
    return builder.extract_element(vector, _INT(0))


@instruction(_VECTOR, _VECTOR, _VECTOR)
def disagree(builder: Any, first: Any, second: Any) -> Any:
    """``disagree(a, b)``: 1 in the lanes where just one of them is above a half, else 0."""
    sides = [builder.fcmp_ordered(">", vector, _constant(0.5)) for vector in (first, second)]
    return builder.select(builder.xor(*sides), _constant(1), _constant(0))


@instruction(_VECTOR, _VECTOR)
def sigmoid(builder: Any, x: Any) -> Any:
    """``sigmoid(x)``: 1 / (1 + 2^t) with t = −x / ln 2, to float32's precision.

    The whole part of t goes straight into a float's exponent; a series gives the rest.
    """
    t = builder.fmul(x, _constant(-1 / math.log(2)))
    for comparison, limit in (("<", _constant(60)), (">", _constant(-60))):
        t = builder.select(builder.fcmp_ordered(comparison, t, limit), t, limit)
    whole = call(builder, f"llvm.rint.v{WIDTH}f32", _FLOATS, t)
    rest = builder.fsub(t, whole)
    series, *terms = (_constant(math.log(2) ** n / math.factorial(n)) for n in range(6, -1, -1))
    for term in terms:
        series = builder.fadd(builder.fmul(series, rest, flags=_FUSE), term, flags=_FUSE)
    exponent = builder.add(builder.fptosi(whole, _INTS), _INTS([127] * WIDTH))
    power = builder.bitcast(builder.shl(exponent, _INTS([23] * WIDTH)), _FLOATS)
    denominator = builder.fadd(builder.fmul(series, power, flags=_FUSE), _constant(1), flags=_FUSE)
    return builder.fdiv(_constant(1), denominator)


@instruction(_TILE)
def zero_tile(builder: Any) -> Any:
    """``zero_tile()``."""
    return cgutils.pack_array(builder, [_constant(0)] * TILE)


@instruction(_TILE, types.Array, types.intp)
def load_tile(builder: Any, panel: Any, top: Any) -> Any:
    """``load_tile(panel, top)``: the rows from ``top`` down."""
    rows = [builder.load(_row(builder, panel, top, i), align=4) for i in range(TILE)]
    return cgutils.pack_array(builder, rows)


@instruction(types.void, types.Array, types.intp, _TILE)
def store_tile(builder: Any, panel: Any, top: Any, tile: Any) -> None:
    """``store_tile(panel, top, tile)``."""
    for i, row in enumerate(cgutils.unpack_tuple(builder, tile)):
        builder.store(row, _row(builder, panel, top, i), align=4)


@instruction(_TILE, _TILE, types.Array, types.intp, types.intp, _VECTOR)
def add_outer(builder: Any, tile: Any, array: Any, start: Any, stride: Any, vector: Any) -> Any:
    """``add_outer(tile, array, start, stride, vector)``: the tile plus an outer product.

    Row i gains ``array.flat[start + i * stride] * vector``.
    """
    first = builder.gep(array, [start])
    rows = []
    for i, row in enumerate(cgutils.unpack_tuple(builder, tile)):
        number = builder.load(builder.gep(first, [builder.mul(stride, stride.type(i))]))
        product = builder.fmul(splat(builder, number), vector, flags=_FUSE)
        rows.append(builder.fadd(row, product, flags=_FUSE))
    return cgutils.pack_array(builder, rows)


@instruction(_TILE, _TILE, _TILE, _VECTOR)
def add_scaled(builder: Any, tile: Any, other: Any, vector: Any) -> Any:
    """``add_scaled(tile, other, vector)``: row i gains ``other[i] * vector``."""
    pairs = zip(*(cgutils.unpack_tuple(builder, rows) for rows in (tile, other)), strict=True)
    rows = [builder.fadd(a, builder.fmul(b, vector, flags=_FUSE), flags=_FUSE) for a, b in pairs]
    return cgutils.pack_array(builder, rows)


def matrix_product(stride: int, step: int, sign: int) -> Any:
    """Make an instruction that adds ``sign`` times a product to rows of one to three panels.

    ``add(source, target, gap, top, rows, panels, left, right, right_gap, depth)`` writes
    ``source[top + i]`` plus the sum over k of ``left.flat[i * stride + k * step] * right[k]`` to
    ``target[top + i]``, and likewise in the next panels, which are a gap of rows further each.
    It may go on past ``rows`` to the end of the tile.

    The sums are those of ``add_outer``, to the bit. But one panel alone loads a number for every
    multiplication, which is more than a processor can keep up with. Several panels share it.
    """
    array, index = types.Array, types.intp

    @instruction(types.void, array, array, index, index, index, index, array, array, index, index)
    def add(builder: Any, *values: Any) -> None:
        source, target, gap, top, rows, panels, left, right, right_gap, depth = values
        whole = top.type

        def across(panel: Any, gap: Any, row: Any, count: int, below: int = 0) -> list[Any]:
            starts = [builder.add(row, builder.mul(gap, whole(p))) for p in range(count)]
            return [_row(builder, panel, start, below) for start in starts]

        def add_band(first: Any, height: int, count: int) -> None:
            row = builder.add(top, first)
            sums = [
                [
                    cgutils.alloca_once_value(builder, builder.load(place, align=4))
                    for place in across(source, gap, row, count, i)
                ]
                for i in range(height)
            ]
            numbers = builder.gep(left, [builder.mul(first, whole(stride))])
            with cgutils.for_range(builder, depth) as loop:
                places = across(right, right_gap, loop.index, count)
                vectors = [builder.load(place, align=4) for place in places]
                column = builder.gep(numbers, [builder.mul(loop.index, whole(step))])
                for i in range(height):
                    number = splat(builder, builder.load(builder.gep(column, [whole(i * stride)])))
                    for held, vector in zip(sums[i], vectors, strict=True):
                        product = builder.fmul(number, vector, flags=_FUSE)
                        combine = builder.fadd if sign > 0 else builder.fsub
                        builder.store(combine(builder.load(held), product, flags=_FUSE), held)
                keep_loop_plain(builder)
            for i in range(height):
                for held, place in zip(sums[i], across(target, gap, row, count, i), strict=True):
                    builder.store(builder.load(held), place, align=4)

        for count, height in (1, TILE), (2, BAND), (3, BAND):
            with (
                builder.if_then(builder.icmp_signed("==", panels, whole(count))),
                cgutils.for_range_slice(builder, whole(0), rows, whole(height)) as (first, _),
            ):
                add_band(first, height, count)

    return add


@inlined
def panels_at_once(left: int) -> int:
    """How many of the panels that are left to give a ``matrix_product``, so that none is alone."""
    return 2 if left == 4 else min(left, 3)


# The bits of x86's control register that treat denormal inputs and results as zero.
FLUSH_DENORMALS = 0x8040


@instruction(types.int32, types.int32)
def swap_denormal_mode(builder: Any, mode: Any) -> Any:
    """``swap_denormal_mode(mode)``: set this thread's mode, and return the one before.

    Saturated units give numbers so small that many x86 processors slow to a crawl on them.
    """
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return mode
    register = cgutils.alloca_once(builder, _INT)
    address = builder.bitcast(register, cgutils.voidptr_t)
    call(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), address)
    before = builder.load(register)
    builder.store(builder.or_(builder.and_(before, _INT(~FLUSH_DENORMALS)), mode), register)
    call(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), address)
    return builder.and_(before, _INT(FLUSH_DENORMALS))


def _define_operator(function: Any, name: str) -> None:
    @type_callable(function)
    def infer(_context: Any) -> Any:
        return lambda left, right: _VECTOR if _VECTOR in (left, right) else None

    @lower_builtin(function, Vector, Vector)
    @lower_builtin(function, Vector, types.Number)
    @lower_builtin(function, types.Number, Vector)
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = [
            value
            if kind == _VECTOR
            else splat(builder, context.cast(builder, value, kind, types.float32))
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return getattr(builder, name)(*operands, flags=_FUSE)


_define_operator(operator.add, "fadd")
_define_operator(operator.iadd, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")


@inlined
def groups(count: int, size: int) -> int:
    """How many groups of ``size`` hold ``count`` things."""
    return (count + size - 1) // size
