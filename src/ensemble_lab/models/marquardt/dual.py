"""The step from a system with one unknown per row: δ = Jᵀα, where (JJᵀ + μI)α = e.

The Jacobian is never formed. With a row of X, D and G for each training row,

    JJᵀ = (XXᵀ) ∘ (DDᵀ) + GGᵀ

and XXᵀ is the same in every epoch.
"""

from typing import Any

from ensemble_lab.models.marquardt.vectors import (
    TILE,
    WIDTH,
    add_outer,
    groups,
    load,
    splat,
    store,
    store_tile,
    total,
    zero_tile,
)
from ensemble_lab.models.marquardt.workspace import Dual, Floats, Shape
from ensemble_lab.models.native import compiled, inlined, keep_apart, keep_loop_plain


@compiled
def prepare_dual(shape: Shape, inputs: Floats, dual: Dual) -> None:
    """Compute what depends on the inputs alone."""
    keep_apart()
    for p in range(shape.rows // WIDTH + 1):
        for top in range(0, min(shape.rows, (p + 1) * WIDTH), TILE):
            store_tile(dual.gram[p], top, _inner_products(inputs, 0, shape.inputs, top, p))
    for a in range(shape.inputs):
        for row in range(shape.rows):
            dual.by_row[a // WIDTH, row, a % WIDTH] = inputs[row // WIDTH, a, row % WIDTH]


@compiled
def form_dual(shape: Shape, factors: Floats, dual: Dual, matrix: Floats) -> None:
    """Fill ``matrix`` with JJᵀ and e."""
    keep_apart()
    rows, _, hidden = shape
    residual = 2 * hidden + 1
    for p in range(rows // WIDTH + 1):
        for top in range(0, min(rows, (p + 1) * WIDTH), TILE):
            dd = _inner_products(factors, 0, hidden, top, p)
            gg = _inner_products(factors, hidden, residual, top, p)
            for i in range(TILE):
                store(matrix[p], top + i, load(dual.gram[p], top + i) * dd[i] + gg[i])
    for row in range(rows):
        matrix[rows // WIDTH, row, rows % WIDTH] = factors[row // WIDTH, residual, row % WIDTH]


@inlined
def _inner_products(values: Floats, start: int, stop: int, top: int, p: int) -> Any:
    """A tile of rows from ``top`` against the rows of panel ``p``, over some of their values."""
    left, right, lane = values[top // WIDTH], values[p], top % WIDTH
    tile = zero_tile()
    for k in range(start, stop):
        tile = add_outer(tile, left, k * WIDTH + lane, 1, load(right, k))
        keep_loop_plain()
    return tile


@compiled
def dual_step(shape: Shape, factors: Floats, alpha: Floats, dual: Dual, step: Floats) -> None:
    """Fill ``step`` with Jᵀα."""
    keep_apart()
    rows, inputs, hidden = shape
    for q in range(groups(inputs, WIDTH)):
        for top in range(0, hidden, TILE):
            tile = zero_tile()
            for p in range(groups(rows, WIDTH)):
                for lane in range(WIDTH):
                    row = p * WIDTH + lane
                    scaled = load(dual.by_row[q], row) * alpha[row]
                    tile = add_outer(tile, factors[p], top * WIDTH + lane, WIDTH, scaled)
            store_tile(dual.tile, 0, tile)
            for lane in range(min(WIDTH, inputs - q * WIDTH)):
                for i in range(min(TILE, hidden - top)):
                    step[(q * WIDTH + lane) * hidden + top + i] = dual.tile[i, lane]
    for j in range(hidden + 1):
        products = splat(0)
        for p in range(groups(rows, WIDTH)):
            products += load(factors[p], hidden + j) * load(alpha, p)
        step[inputs * hidden + j] = total(products)
