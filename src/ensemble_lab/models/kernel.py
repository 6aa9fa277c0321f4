"""The compiled entry points for networks. Importing this module compiles or loads them.

An epoch of Levenberg-Marquardt solves (JᵀJ + μI)δ = Jᵀe. The parts are in ``marquardt``:
``forward`` gives the factors of J, ``primal`` or ``dual`` makes a linear system of them,
``cholesky`` solves it, and ``training`` holds the rules. All arithmetic is float32, on the
register tiles of ``vectors``; no BLAS is called, so its threads and settings change nothing.

Each stage of an epoch is a function of its own in the machine code, by ``keep_apart``, so an edit
to the rules cannot change its speed.
"""

import math

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

from ensemble_lab.models.kernel_cache import cached_kernel
from ensemble_lab.models.marquardt import workspace
from ensemble_lab.models.marquardt.dual import prepare_dual
from ensemble_lab.models.marquardt.forward import propagate
from ensemble_lab.models.marquardt.primal import prepare_primal
from ensemble_lab.models.marquardt.sample import (
    HIGH_TARGET,
    LOW_TARGET,
    import_weights,
    set_targets,
    take_sample,
)
from ensemble_lab.models.marquardt.training import train
from ensemble_lab.models.marquardt.vectors import (
    FLUSH_DENORMALS,
    TILE,
    WIDTH,
    groups,
    load,
    sigmoid,
    store,
    swap_denormal_mode,
)
from ensemble_lab.models.marquardt.workspace import Floats, Shape, Workspace
from ensemble_lab.models.native import OPTIONS, inlined

# Rows predicted at a time: their inputs stay in cache while every network reads them.
_PREDICTED_ROWS = 512


def fit(
    X: NDArray[np.float64],
    sides: NDArray[np.bool_],
    counts: NDArray[np.int32],
    starts: Floats,
    hidden: int,
    caps: NDArray[np.int64],
    dual: NDArray[np.bool_] | None = None,
    to_cap: bool = False,
) -> tuple[Floats, NDArray[np.int64]]:
    """Train networks: their weights at each of the ascending ``caps``, and their epochs.

    ``sides`` and ``counts`` are networks × rows. ``starts`` is networks × weights, for inputs
    scaled to [0, 1]; the result is networks × caps × weights, for ``X`` as it is. ``dual`` says
    which networks solve the dual system: by default, those for which it is less work.
    """
    rows = np.count_nonzero(counts, axis=1)
    if dual is None:
        dual = dual_is_cheaper(rows, X.shape[1], hidden)
    snapshots = np.zeros((len(starts), len(caps), starts.shape[1]), np.float32)
    epochs = np.zeros(len(starts), np.int64)
    work = workspace.allocate(rows, dual, X.shape[1], hidden)
    _fit(X, sides, counts, starts, hidden, caps, to_cap, dual, work, snapshots, epochs)
    return snapshots, epochs


def dual_is_cheaper(rows: NDArray[np.integer], features: int, hidden: int) -> NDArray[np.bool_]:
    """Compare the multiplications in an epoch, which factorises twice on average."""
    n, inputs = rows.astype(np.float64), features + 1
    weights = (inputs + 1) * hidden + 1
    pairs = math.comb(hidden + 1, 2) * math.comb(inputs + 1, 2) + hidden * (hidden + 2) * inputs
    return n**3 / 3 + n**2 * (hidden + 1) < weights**3 / 3 + 16 * weights**2 + n * pairs


def predict(X: Floats, weights: Floats, hidden: int) -> Floats:
    """The outputs, networks × rows, of networks × weights."""
    rows, inputs = len(X), X.shape[1] + 1
    # Whole tiles of weights are read, and whole vectors of outputs written.
    padded = np.zeros((len(weights), weights.shape[1] + TILE), np.float32)
    padded[:, :-TILE] = weights
    outputs = np.empty((len(weights), rows + WIDTH), np.float32)
    panels = workspace.zeros(_PREDICTED_ROWS // WIDTH, inputs, WIDTH)
    activations = workspace.zeros(len(panels), hidden + TILE, WIDTH)
    _predict(np.ascontiguousarray(X), padded, hidden, panels, activations, outputs)
    return outputs[:, :rows]


def _read_only(dtype: types.Type, dimensions: int) -> types.Array:
    return types.Array(dtype, dimensions, "C", readonly=True)


@inlined
def _differ(first: NDArray[np.int32], second: NDArray[np.int32]) -> bool:
    differences = 0
    for i in range(len(first)):
        differences += first[i] != second[i]
    return differences > 0


@cached_kernel(
    types.void(
        _read_only(types.float64, 2),
        _read_only(types.boolean, 2),
        _read_only(types.int32, 2),
        _read_only(types.float32, 2),
        types.intp,
        _read_only(types.int64, 1),
        types.boolean,
        _read_only(types.boolean, 1),
        numba.typeof(workspace.allocate(np.array([1]), np.array([True]), 1, 1)),
        types.float32[:, :, ::1],
        types.int64[::1],
    ),
    **OPTIONS,
)
def _fit(
    X: NDArray[np.float64],
    sides: NDArray[np.bool_],
    counts: NDArray[np.int32],
    starts: Floats,
    hidden: int,
    caps: NDArray[np.int64],
    to_cap: bool,
    dual: NDArray[np.bool_],
    work: Workspace,
    snapshots: Floats,
    epochs: NDArray[np.int64],
) -> None:
    mode = swap_denormal_mode(FLUSH_DENORMALS)
    shape = Shape(len(X), X.shape[1] + 1, hidden)
    for i in range(len(starts)):
        if i == 0 or dual[i] != dual[i - 1] or _differ(counts[i], counts[i - 1]):
            shape = take_sample(X, counts[i], hidden, work.sample)
            if dual[i]:
                prepare_dual(shape, work.sample.inputs, work.dual)
            else:
                prepare_primal(shape, work.sample.inputs, work.primal)
        high = set_targets(sides[i], shape, work.sample)
        if 0 < high < shape.rows:
            import_weights(starts[i], shape, work.sample, work.state.weights)
            epochs[i] = train(shape, dual[i], caps, to_cap, work, snapshots[i])
        else:
            # With one side only, the output's bias alone gives that side's target.
            target = HIGH_TARGET if high else LOW_TARGET
            snapshots[i, :, -hidden - 1] = math.log(target / (1 - target))
    swap_denormal_mode(mode)


@cached_kernel(
    types.void(
        _read_only(types.float32, 2),
        types.float32[:, ::1],
        types.intp,
        types.float32[:, :, ::1],
        types.float32[:, :, ::1],
        types.float32[:, ::1],
    ),
    **OPTIONS,
)
def _predict(
    X: Floats, weights: Floats, hidden: int, panels: Floats, activations: Floats, outputs: Floats
) -> None:
    panels[:, 0, :] = 1
    for start in range(0, len(X), _PREDICTED_ROWS):
        shape = Shape(min(_PREDICTED_ROWS, len(X) - start), X.shape[1] + 1, hidden)
        for row in range(shape.rows):
            for feature in range(X.shape[1]):
                panels[row // WIDTH, 1 + feature, row % WIDTH] = X[start + row, feature]
        for i in range(len(weights)):
            block = outputs[i, start:]
            propagate(weights[i], shape, panels, activations, block)
            for p in range(groups(shape.rows, WIDTH)):
                store(block, p, sigmoid(load(block, p)))
