"""The arrays that training works in: allocated once, and reused by network after network.

A network has ``inputs`` inputs, of which the first is the constant 1, and ``hidden`` units. Its
weights are one vector: inputs × hidden, then the output's bias, then the output's weights.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.models.marquardt.vectors import TILE, WIDTH
from ensemble_lab.models.native import inlined

Floats = NDArray[np.float32]
Indices = NDArray[np.uint32]

# The primal system is summed over blocks of rows that stay in the processor's caches.
BLOCK = 256
# Products of inputs are kept between epochs up to this size, and made again beyond it.
KEPT_PRODUCT_BYTES = 2**27


class Shape(NamedTuple):
    """One network's problem, without its unused rows and constant features."""

    rows: int
    inputs: int
    hidden: int


class Sample(NamedTuple):
    """One network's training rows, a row to a lane. Lanes past the last row have count 0."""

    rows: Indices  # Where each row is in X.
    features: Indices  # The feature behind each input but the first.
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    above_low: Indices
    inputs: Floats  # inputs × rows, in panels.
    targets: Floats
    counts: Floats
    root_counts: Floats


class State(NamedTuple):
    """One network while it trains."""

    weights: Floats
    step: Floats
    trial: Floats
    best: Floats
    activations: Floats  # hidden × rows, in panels.
    logits: Floats
    outputs: Floats
    complements: Floats
    factors: Floats  # D, G and e, (2 hidden + 2) × rows, in panels.


class System(NamedTuple):
    """A symmetric system's upper triangle, in panels; the next column is its right-hand side."""

    matrix: Floats  # Of the triangle's shape, so that their panels are equally far apart.
    triangle: Floats  # With a spare row: a rotated tile reads past the last.
    inverse_diagonal: Floats
    solution: Floats


class Primal(NamedTuple):
    """What JᵀJ is made from. A slot holds one panel of input pairs, for one block of rows."""

    input_pairs: Indices
    factor_pairs: Indices
    input_places: Indices
    factor_places: Indices
    slot_products: Floats
    slot_rows: NDArray[np.uint16]
    slot_depths: Indices
    factor_products: Floats
    sums: Floats


class Dual(NamedTuple):
    """What JJᵀ is made from."""

    gram: Floats  # XXᵀ, in panels.
    by_row: Floats  # rows × inputs, in panels.
    tile: Floats


class Workspace(NamedTuple):
    """Everything that one thread writes to while it trains."""

    sample: Sample
    state: State
    system: System
    primal: Primal
    dual: Dual


@inlined
def weight_count(shape: Shape) -> int:
    """The length of a network's weight vector."""
    return (shape.inputs + 1) * shape.hidden + 1


def allocate(
    rows: NDArray[np.integer], dual: NDArray[np.bool_], features: int, hidden: int
) -> Workspace:
    """Room for networks with these numbers of distinct rows, each solved in the given form."""
    inputs = features + 1
    weights = (inputs + 1) * hidden + 1
    primal_rows, dual_rows = int(rows[~dual].max(initial=0)), int(rows[dual].max(initial=0))
    panels = max(primal_rows, dual_rows) // WIDTH + 1
    size = _whole(max(dual_rows, weights if primal_rows else 0) + 1, WIDTH)
    dual_size = _whole(dual_rows + 1, WIDTH)
    return Workspace(
        Sample(
            rows=np.zeros(panels * WIDTH, np.uint32),
            features=np.zeros(inputs, np.uint32),
            low=np.zeros(features),
            high=np.zeros(features),
            above_low=np.zeros(features, np.uint32),
            inputs=zeros(panels, inputs, WIDTH),
            targets=zeros(panels * WIDTH),
            counts=zeros(panels * WIDTH),
            root_counts=zeros(panels * WIDTH),
        ),
        State(
            weights=zeros(weights + TILE),
            step=zeros(weights),
            trial=zeros(weights + TILE),
            best=zeros(weights),
            activations=zeros(panels, _whole(hidden, TILE), WIDTH),
            logits=zeros(panels * WIDTH),
            outputs=zeros(panels * WIDTH),
            complements=zeros(panels * WIDTH),
            factors=zeros(panels, 2 * hidden + 2 + TILE, WIDTH),
        ),
        System(
            matrix=zeros(size // WIDTH, size + 1, WIDTH),
            triangle=zeros(size // WIDTH, size + 1, WIDTH),
            inverse_diagonal=zeros(size),
            solution=zeros(size),
        ),
        _allocate_primal(primal_rows, inputs, hidden) if primal_rows else _allocate_primal(1, 1, 1),
        Dual(
            gram=zeros(dual_size // WIDTH, dual_size, WIDTH),
            by_row=zeros(_whole(inputs, WIDTH) // WIDTH, dual_size, WIDTH),
            tile=zeros(TILE, WIDTH),
        ),
    )


def _allocate_primal(rows: int, inputs: int, hidden: int) -> Primal:
    columns = _whole((inputs + 1) * hidden + 2, WIDTH)
    input_pairs = _whole(inputs, WIDTH) + _whole(math.comb(inputs, 2), WIDTH)
    factors = 2 * hidden + 2
    factor_pairs = math.comb(factors + 1, 2) + TILE
    room = max(WIDTH, KEPT_PRODUCT_BYTES // (4 * input_pairs) // WIDTH * WIDTH)
    block_rows = min(BLOCK, room)
    slots = min(math.ceil(rows / block_rows) + 1, room // block_rows), input_pairs // WIDTH
    return Primal(
        input_pairs=np.zeros((input_pairs, 2), np.uint32),
        factor_pairs=np.zeros((factor_pairs, 2), np.uint32),
        input_places=np.zeros((inputs, columns), np.uint32),
        factor_places=np.zeros((factors, columns), np.uint32),
        slot_products=zeros(*slots, block_rows, WIDTH),
        slot_rows=np.zeros((*slots, block_rows), np.uint16),
        slot_depths=np.zeros(slots, np.uint32),
        factor_products=zeros(TILE, BLOCK),
        sums=zeros(input_pairs // WIDTH, factor_pairs, WIDTH),
    )


def zeros(*shape: int) -> Floats:
    """A float32 array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    memory = np.zeros(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + size].reshape(shape)


def _whole(count: int, size: int) -> int:
    return math.ceil(count / size) * size
