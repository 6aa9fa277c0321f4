"""Time each stage of an epoch of the primal form, and count its arithmetic."""

import math
from time import process_time

import numba
import numpy as np
from numpy.typing import NDArray

from ensemble_lab.models.marquardt.cholesky import solve
from ensemble_lab.models.marquardt.forward import differentiate, judge_trial, propagate
from ensemble_lab.models.marquardt.primal import form_primal, prepare_primal
from ensemble_lab.models.marquardt.sample import import_weights, set_targets, take_sample
from ensemble_lab.models.marquardt.vectors import FLUSH_DENORMALS, swap_denormal_mode
from ensemble_lab.models.marquardt.workspace import Floats, Shape, Workspace, allocate, weight_count
from ensemble_lab.models.native import OPTIONS
from ensemble_lab.models.network_batch import nguyen_widrow

STAGES = ("Derivatives", "JᵀJ", "Cholesky", "Forward")
# μ falls with each accepted step and rises with each rejected one, so they come about equally.
STEPS_PER_EPOCH = 2
_REPEATS = 100


def stage_seconds(X: NDArray[np.float64], sides: NDArray[np.bool_], hidden: int) -> list[float]:
    """The seconds that each of ``STAGES`` takes in one epoch."""
    work = allocate(np.array([len(X)]), np.array([False]), X.shape[1], hidden)
    [start] = nguyen_widrow(1, X.shape[1], hidden, np.random.default_rng(0))
    shape = _prepare(np.ascontiguousarray(X), sides, np.ones(len(X), np.int32), start, hidden, work)
    seconds = []
    for stage, calls in enumerate((1, 1, STEPS_PER_EPOCH, STEPS_PER_EPOCH)):
        _repeat(stage, 1, shape, work)
        started = process_time()
        _repeat(stage, _REPEATS, shape, work)
        seconds.append((process_time() - started) / _REPEATS * calls)
    return seconds


def needed_flops(X: NDArray[np.float64], hidden: int) -> float:
    """An epoch's multiplications and additions in the kernel's algebra: no padding, no zeros."""
    inputs = 1 + np.count_nonzero(X.min(axis=0) < X, axis=1)
    pairs = math.comb(hidden + 1, 2) * inputs * (inputs + 1) / 2
    products = pairs + hidden * (hidden + 2) * inputs + math.comb(hidden + 3, 2)
    return 2 * products.sum() + _step_flops(X, hidden)


def textbook_flops(X: NDArray[np.float64], hidden: int) -> float:
    """The same, with JᵀJ as a symmetric product of the whole Jacobian."""
    return len(X) * _weights(X, hidden) ** 2 + _step_flops(X, hidden)


def _step_flops(X: NDArray[np.float64], hidden: int) -> float:
    weights = _weights(X, hidden)
    return STEPS_PER_EPOCH * (weights**3 / 3 + 2 * len(X) * weights)


def _weights(X: NDArray[np.float64], hidden: int) -> int:
    return (int(np.count_nonzero(np.ptp(X, axis=0))) + 2) * hidden + 1


@numba.njit(**OPTIONS)
def _prepare(
    X: NDArray[np.float64],
    sides: NDArray[np.bool_],
    counts: NDArray[np.int32],
    start: Floats,
    hidden: int,
    work: Workspace,
) -> Shape:
    sample, state = work.sample, work.state
    shape = take_sample(X, counts, hidden, sample)
    set_targets(sides, shape, sample)
    prepare_primal(shape, sample.inputs, work.primal)
    import_weights(start, shape, sample, state.weights)
    import_weights(start, shape, sample, state.trial)
    propagate(state.weights, shape, sample.inputs, state.activations, state.logits)
    return shape


@numba.njit(**OPTIONS)
def _repeat(stage: int, times: int, shape: Shape, work: Workspace) -> None:
    sample, state, system = work.sample, work.state, work.system
    mode = swap_denormal_mode(FLUSH_DENORMALS)
    for _ in range(times):
        if stage == 0:
            differentiate(shape, sample, state)
        elif stage == 1:
            form_primal(shape, sample.inputs, state.factors, work.primal, system.matrix)
        elif stage == 2:
            solve(system, weight_count(shape), 1.0)
        else:
            judge_trial(shape, sample, state)
    swap_denormal_mode(mode)
