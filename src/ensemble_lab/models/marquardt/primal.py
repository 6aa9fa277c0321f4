"""The system with one unknown per weight: (JᵀJ + μI)δ = Jᵀe.

Each column of [J e] is a factor times an input: Dⱼ xₐ, or one of G and e times the constant
input x₀. So each entry of [J e]ᵀ[J e] is a sum over rows of

    (a pair of factors) × (a pair of inputs)

and neither pair has an order. One product of the two lists of unordered pairs gives every entry,
in half the work of a symmetric product of J, and J is never formed. Only some pairs meet:

    two of D              with every pair of inputs
    D, and G or e         with the pairs x₀xₐ, which are listed first
    two of G and e        with x₀x₀

The input pairs are the same in every epoch. Each panel of them is stored without the rows in
which it is all zero, so sparse inputs cost little. (No input is negative: a zero sum shows it.)
"""

import numpy as np

from ensemble_lab.models.marquardt.vectors import (
    TILE,
    WIDTH,
    add_outer,
    groups,
    load,
    load_tile,
    matrix_product,
    panels_at_once,
    splat,
    store,
    store_tile,
    total,
)
from ensemble_lab.models.marquardt.workspace import (
    BLOCK,
    Floats,
    Indices,
    Primal,
    Shape,
    weight_count,
)
from ensemble_lab.models.native import compiled, inlined, keep_apart, keep_loop_plain

# With a larger share of its rows in use, a slot is faster with its zeros left in.
_FULLEST_SPARSE_SLOT = 0.6

_add_full_slots = matrix_product(stride=BLOCK, step=1, sign=1)


@inlined
def _input_panels(inputs: int) -> tuple[int, int]:
    """How many panels hold the pairs x₀xₐ, and how many hold all pairs."""
    single = groups(inputs, WIDTH)
    return single, single + groups(inputs * (inputs - 1) // 2, WIDTH)


@inlined
def _input_pair(a: int, b: int, inputs: int) -> int:
    """A pair's position in the list."""
    low, high = min(a, b), max(a, b)
    return high if low == 0 else groups(inputs, WIDTH) * WIDTH + high * (high - 1) // 2 + low - 1


@inlined
def _factor_pair(f: int, g: int, hidden: int) -> int:
    """A pair's position in the list, which has the three kinds in the order above."""
    low, high = min(f, g), max(f, g)
    if high < hidden:
        return high * (high + 1) // 2 + low
    start = hidden * (hidden + 1) // 2
    if low < hidden:
        return start + (high - hidden) * hidden + low
    return start + (hidden + 2) * hidden + (high - hidden) * (high - hidden + 1) // 2 + low - hidden


@inlined
def _factor_and_input(column: int, shape: Shape) -> tuple[int, int]:
    """What a column of [J e] is the product of."""
    output = column - shape.inputs * shape.hidden
    if output < 0:
        return column % shape.hidden, column // shape.hidden
    return shape.hidden + output, 0


@compiled
def prepare_primal(shape: Shape, inputs: Floats, primal: Primal) -> None:
    """Compute what depends on the inputs alone."""
    _list_pairs(shape, primal)
    kept_blocks, _, block_rows = primal.slot_rows.shape
    for block in range(min(groups(shape.rows, block_rows), kept_blocks - 1)):
        _fill_slots(block, block * block_rows, shape, inputs, primal)


@compiled
def _list_pairs(shape: Shape, primal: Primal) -> None:
    """List the pairs, and where in ``sums`` each column meets each input and each factor."""
    _, inputs, hidden = shape
    # Spare lanes repeat the sparsest pair, so that they keep few rows in a slot.
    primal.input_pairs[:] = inputs - 1
    for a in range(inputs):
        for b in range(a + 1):
            pair = primal.input_pairs[_input_pair(a, b, inputs)]
            pair[0], pair[1] = a, b
    for f in range(2 * hidden + 2):
        for g in range(f + 1):
            pair = primal.factor_pairs[_factor_pair(f, g, hidden)]
            pair[0], pair[1] = f, g
    for column in range(weight_count(shape) + 1):
        g, b = _factor_and_input(column, shape)
        for a in range(inputs):
            position = _input_pair(a, b, inputs)
            panel_start = position // WIDTH * primal.sums[0].size
            primal.input_places[a, column] = panel_start + position % WIDTH
        for f in range(2 * hidden + 2):
            primal.factor_places[f, column] = _factor_pair(f, g, hidden) * WIDTH


@compiled
def _fill_slots(block: int, start: int, shape: Shape, inputs: Floats, primal: Primal) -> None:
    """Store the input pairs of the rows from ``start``, a panel to a slot."""
    keep_apart()
    rows = min(shape.rows - start, primal.slot_rows.shape[2])
    for q in range(_input_panels(shape.inputs)[1]):
        pairs = primal.input_pairs[q * WIDTH :]
        products, places = primal.slot_products[block, q], primal.slot_rows[block, q]
        used = 0
        for k in range(rows):
            values, lane = inputs[(start + k) // WIDTH], (start + k) % WIDTH
            for i in range(WIDTH):
                products[k, i] = values[pairs[i, 0], lane] * values[pairs[i, 1], lane]
            places[used] = k
            used += total(load(products, k)) > 0
        if used > _FULLEST_SPARSE_SLOT * rows:
            used = rows
            for k in range(rows):
                places[k] = k
        for k in range(used):
            store(products, k, load(products, places[k]))
        primal.slot_depths[block, q] = used


@compiled
def form_primal(
    shape: Shape, inputs: Floats, factors: Floats, primal: Primal, matrix: Floats
) -> None:
    """Fill ``matrix`` with JᵀJ and Jᵀe."""
    keep_apart()
    hidden = shape.hidden
    single_panels, panels = _input_panels(shape.inputs)
    two_deltas, any_delta = _factor_pair(0, hidden, hidden), _factor_pair(hidden, hidden, hidden)
    for q in range(panels):
        for pair in range((any_delta if q < single_panels else two_deltas) + TILE):
            store(primal.sums[q], pair, splat(0))
    kept_blocks, _, block_rows = primal.slot_rows.shape
    for start in range(0, shape.rows, block_rows):
        rows = min(block_rows, shape.rows - start)
        # The last block of slots serves all the rows that there was no room for.
        block = min(start // block_rows, kept_blocks - 1)
        if block == kept_blocks - 1:
            _fill_slots(block, start, shape, inputs, primal)
        for top in range(0, any_delta, TILE):
            _multiply_factors(top, factors[start // WIDTH : groups(start + rows, WIDTH)], primal)
            _add_block(block, rows, top, any_delta - top, 0, single_panels, primal)
            if top < two_deltas:
                _add_block(block, rows, top, two_deltas - top, single_panels, panels, primal)
    for pair in range(any_delta, _factor_pair(2 * hidden + 1, 2 * hidden + 1, hidden) + 1):
        primal.sums[0, pair, 0] = _dot(primal.factor_pairs[pair], shape.rows, factors)
    _spread_sums(shape, primal, matrix)


@inlined
def _multiply_factors(top: int, factors: Floats, primal: Primal) -> None:
    """A tile of factor pairs from ``top``, for one block's factors."""
    for i in range(TILE):
        f, g = primal.factor_pairs[top + i, 0], primal.factor_pairs[top + i, 1]
        for p in range(len(factors)):
            store(primal.factor_products[i], p, load(factors[p], f) * load(factors[p], g))
            keep_loop_plain()


@inlined
def _add_block(
    block: int, rows: int, top: int, pairs: int, q: int, stop: int, primal: Primal
) -> None:
    """Add a block's share to the sums of that tile's first pairs with a range of panels."""
    depths, slots = primal.slot_depths[block], primal.slot_products[block]
    left = primal.factor_products
    height, gap, slot_gap = min(pairs, TILE), primal.sums.shape[1], slots.shape[1]
    while q < stop:
        # ``panels_at_once`` takes three from any run of five or more.
        full = 0
        while full < min(5, stop - q) and depths[q + full] == rows:
            full += 1
        count, sums = panels_at_once(full), primal.sums[q]
        if count:
            _add_full_slots(sums, sums, gap, top, height, count, left, slots[q], slot_gap, rows)
        else:
            _add_slot(block, q, top, primal)
        q += max(count, 1)


@inlined
def _add_slot(block: int, q: int, top: int, primal: Primal) -> None:
    products, places = primal.slot_products[block, q], primal.slot_rows[block, q]
    tile = load_tile(primal.sums[q], top)
    for k in range(primal.slot_depths[block, q]):
        tile = add_outer(tile, primal.factor_products, places[k], BLOCK, load(products, k))
        keep_loop_plain()
    store_tile(primal.sums[q], top, tile)


@inlined
def _dot(pair: Indices, rows: int, factors: Floats) -> float:
    products = splat(0)
    for p in range(groups(rows, WIDTH)):
        products += load(factors[p], pair[0]) * load(factors[p], pair[1])
        keep_loop_plain()
    return total(products)


@compiled
def _spread_sums(shape: Shape, primal: Primal, matrix: Floats) -> None:
    """Copy each sum to the entries of the upper triangle that equal it."""
    keep_apart()
    size, sums = weight_count(shape), primal.sums.flat
    last = size // WIDTH
    for row in range(size):
        f, a = _factor_and_input(row, shape)
        by_factor, by_input = primal.factor_places[f], primal.input_places[a]
        for p in range(row // WIDTH, last + 1):
            # numba checks a signed index for counting from the end.
            entries = matrix[np.uintp(p), row]
            for lane in range(WIDTH):
                column = np.uintp(p * WIDTH + lane)
                entries[lane] = sums[by_factor[column] + by_input[column]]
        matrix[last, row, size % WIDTH + 1 :] = 0
