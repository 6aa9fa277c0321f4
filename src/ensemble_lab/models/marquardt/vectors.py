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

from ensemble_lab.models.native import AVX512, broadcast, call, inlined, instruction

WIDTH = 16 if AVX512 else 8
TILE = 8
# AVX-512 has 32 registers. Elsewhere a second tile would spill to memory.
TWO_TILES_FIT = WIDTH == 16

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
    start = builder.mul(builder.add(row, row.type(below)), row.type(WIDTH))
    return builder.bitcast(builder.gep(panel, [start]), _FLOATS.as_pointer())


@instruction(_VECTOR, types.float32)
def splat(builder: Any, number: Any) -> Any:
    """``splat(number)``: the number in every lane."""
    return broadcast(builder, number, WIDTH)


@instruction(_VECTOR, types.Array, types.intp)
def load(builder: Any, panel: Any, row: Any) -> Any:
    """``load(panel, row)``."""
    return builder.load(_row(builder, panel, row), align=4)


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
