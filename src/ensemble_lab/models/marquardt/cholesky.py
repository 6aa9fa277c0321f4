"""Solve (A + μI)x = b by Cholesky's factorisation RᵀR, a tile of rows at a time.

b is stored as one more column of A, so factorising also solves Rᵀy = b; Rx = y is left.
Lanes below the diagonal hold leftovers, which never reach a result.
"""

from typing import Any

import numpy as np
from numba import types

from ensemble_lab.models.marquardt.vectors import (
    TILE,
    WIDTH,
    add_outer,
    add_scaled,
    groups,
    item,
    load,
    load_tile,
    matrix_product,
    panels_at_once,
    store,
    total,
    zero_tile,
)
from ensemble_lab.models.marquardt.workspace import Floats, System
from ensemble_lab.models.native import compiled, inlined, instruction, keep_apart, keep_loop_plain

_subtract_rows_above = matrix_product(stride=1, step=WIDTH, sign=-1)


@inlined
def solve(system: System, size: int, damping: float) -> bool:
    """Fill ``system.solution``. False if rounding has left the matrix not positive definite."""
    return _factorise(system, size, np.float32(damping)) and _substitute(system, size)


@compiled
def _factorise(system: System, size: int, damping: np.float32) -> bool:
    keep_apart()
    matrix, triangle, inverse_diagonal, _ = system
    panels, gap = size // WIDTH + 1, triangle.shape[1]
    for top in range(0, size, TILE):
        p = first = top // WIDTH
        diagonal, inverses = triangle[first], inverse_diagonal[top:]
        above, rows = diagonal[0, top % WIDTH :], min(TILE, size - top)
        # The tile's first pivot. The others follow at steps of ``WIDTH + 1``.
        corner = diagonal[top, top % WIDTH :]
        while p < panels:
            count, panel = panels_at_once(panels - p), triangle[p]
            _subtract_rows_above(matrix[p], panel, gap, top, rows, count, above, panel, gap, top)
            if p == first and not _finish_diagonal(diagonal[top], corner, rows, damping, inverses):
                return False
            for q in range(max(p, first + 1), p + count):
                _finish_beside(triangle[q, top], corner, inverses)
            p += count
    return True


@inlined
def _finish_diagonal(
    place: Floats, corner: Floats, rows: int, damping: np.float32, inverses: Floats
) -> bool:
    """Turn the tile that holds the pivots into rows of R. The next pivot waits for no root."""
    tile = load_tile(place, 0)
    for i in range(TILE):
        if i == rows:
            break
        row = tile[0]
        store(place, i, row)
        pivot = item(corner, i * (WIDTH + 1)) + damping
        if not pivot > 0:
            return False
        reciprocal = np.float32(1) / pivot
        tile = add_outer(_rotate(tile), corner, i * (WIDTH + 1) + 1, 1, row * -reciprocal)
        inverses[i] = inverse = np.sqrt(reciprocal)
        store(place, i, row * inverse)
    return True


@inlined
def _finish_beside(place: Floats, corner: Floats, inverses: Floats) -> None:
    """Turn a tile to the right of the pivots into rows of R."""
    tile = load_tile(place, 0)
    for i in range(TILE):
        row = tile[0] * inverses[i]
        store(place, i, row)
        tile = add_outer(_rotate(tile), corner, i * (WIDTH + 1) + 1, 1, row * -1)


@inlined
def _rotate(tile: Any) -> Any:
    """Bring the next row to the front: registers cannot be indexed by a variable."""
    return tile[1:] + tile[:1]


@compiled
def _substitute(system: System, size: int) -> bool:
    keep_apart()
    _, triangle, inverse_diagonal, x = system
    panels = groups(size, WIDTH)
    x[size:] = 0
    right = triangle[size // WIDTH, :, size % WIDTH]
    for p in range(panels - 1, -1, -1):
        for top in range(p * WIDTH, (p + 1) * WIDTH, TILE):
            known = zero_tile()
            for later in range(p + 1, panels):
                known = add_scaled(known, load_tile(triangle[later], top), load(x, later))
                keep_loop_plain()
            for i in range(TILE):
                row = np.uintp(top + i)
                x[row] = right[row] - total(known[i])
        _solve_block(triangle[p], inverse_diagonal, x, p * WIDTH, size)
    # The first unknown depends on all the others.
    return np.isfinite(x[0])


@instruction(types.void, types.Array, types.Array, types.Array, types.intp, types.intp)
def _solve_block(builder: Any, panel: Any, inverses: Any, x: Any, top: Any, size: Any) -> None:
    """Substitute within a panel's own rows, in registers. Unknowns past ``size`` become zero."""
    whole = top.type
    block = builder.gep(panel, [builder.mul(top, whole(WIDTH))])
    inverses, x = builder.gep(inverses, [top]), builder.gep(x, [top])
    solved: dict[int, Any] = {}
    for i in reversed(range(WIDTH)):
        place = builder.gep(x, [whole(i)])
        value = builder.load(place)
        for j, unknown in solved.items():
            entry = builder.load(builder.gep(block, [whole(i * WIDTH + j)]))
            value = builder.fsub(value, builder.fmul(entry, unknown))
        value = builder.fmul(value, builder.load(builder.gep(inverses, [whole(i)])))
        inside = builder.icmp_signed("<", whole(i), builder.sub(size, top))
        solved[i] = builder.select(inside, value, value.type(0))
        builder.store(solved[i], place)
