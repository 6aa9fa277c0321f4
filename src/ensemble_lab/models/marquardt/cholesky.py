"""Solve (A + μI)x = b by Cholesky's factorisation RᵀR, a tile of rows at a time.

b is stored as one more column of A, so factorising also solves Rᵀy = b; Rx = y is left.
Lanes below the diagonal hold leftovers, which never reach a result.
"""

from typing import Any

import numpy as np

from ensemble_lab.models.marquardt.vectors import (
    TILE,
    WIDTH,
    add_outer,
    groups,
    load,
    load_tile,
    splat,
    store,
    total,
)
from ensemble_lab.models.marquardt.workspace import Floats, System
from ensemble_lab.models.native import compiled, inlined


@inlined
def solve(system: System, size: int, damping: float) -> bool:
    """Fill ``system.solution``. False if rounding has left the matrix not positive definite."""
    return _factorise(system, size, np.float32(damping)) and _substitute(system, size)


@compiled
def _factorise(system: System, size: int, damping: np.float32) -> bool:
    matrix, triangle, inverse_diagonal, _ = system
    for top in range(0, size, TILE):
        first = top // WIDTH
        diagonal = triangle[first]
        tile = _less_rows_above(matrix[first], top, diagonal, diagonal)
        if not _finish_diagonal(tile, top, size, damping, diagonal, inverse_diagonal[top:]):
            return False
        for p in range(first + 1, size // WIDTH + 1):
            tile = _less_rows_above(matrix[p], top, diagonal, triangle[p])
            _finish_beside(tile, top, diagonal, triangle[p], inverse_diagonal[top:])
    return True


@inlined
def _less_rows_above(source: Floats, top: int, diagonal: Floats, panel: Floats) -> Any:
    """A tile of A, less what the rows of R above it account for."""
    tile = load_tile(source, top)
    for k in range(top):
        tile = add_outer(tile, diagonal, k * WIDTH + top % WIDTH, 1, load(panel, k) * -1)
    return tile


@inlined
def _finish_diagonal(
    tile: Any, top: int, size: int, damping: np.float32, panel: Floats, inverses: Floats
) -> bool:
    """Turn the tile that holds the pivots into rows of R. The next pivot waits for no root."""
    lane, pivots = top % WIDTH, panel[top:, top % WIDTH :]
    for i in range(min(TILE, size - top)):
        row = tile[0]
        store(panel, top + i, row)
        pivot = pivots[i, i] + damping
        if not pivot > 0:
            return False
        reciprocal = np.float32(1) / pivot
        tile = add_outer(
            _rotate(tile), panel, (top + i) * WIDTH + lane + i + 1, 1, row * -reciprocal
        )
        inverses[i] = np.sqrt(reciprocal)
        store(panel, top + i, row * inverses[i])
    return True


@inlined
def _finish_beside(tile: Any, top: int, diagonal: Floats, panel: Floats, inverses: Floats) -> None:
    """Turn a tile to the right of the pivots into rows of R."""
    for i in range(TILE):
        row = tile[0] * inverses[i]
        store(panel, top + i, row)
        start = (top + i) * WIDTH + top % WIDTH + i + 1
        tile = add_outer(_rotate(tile), diagonal, start, 1, row * -1)


@inlined
def _rotate(tile: Any) -> Any:
    """Bring the next row to the front: registers cannot be indexed by a variable."""
    return tile[1:] + tile[:1]


@compiled
def _substitute(system: System, size: int) -> bool:
    _, triangle, inverse_diagonal, x = system
    panels = groups(size, WIDTH)
    x[size:] = 0
    for p in range(panels - 1, -1, -1):
        top, bottom = p * WIDTH, min(size, (p + 1) * WIDTH)
        for i in range(top, bottom):
            known = splat(0)
            for later in range(p + 1, panels):
                known += load(triangle[later], i) * load(x, later)
            x[i] = triangle[size // WIDTH, i, size % WIDTH] - total(known)
        block, unknowns = triangle[p, top:], x[top:bottom]
        for i in range(len(unknowns) - 1, -1, -1):
            value = unknowns[i] = unknowns[i] * inverse_diagonal[top + i]
            if not np.isfinite(value):
                return False
            for above in range(i):
                unknowns[above] -= block[above, i] * value
    return True
