"""Levenberg-Marquardt's epochs, and when they stop."""

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.models.marquardt.cholesky import solve
from ensemble_lab.models.marquardt.dual import dual_step, form_dual
from ensemble_lab.models.marquardt.forward import differentiate, judge_trial, propagate
from ensemble_lab.models.marquardt.primal import form_primal
from ensemble_lab.models.marquardt.sample import export_weights
from ensemble_lab.models.marquardt.workspace import Floats, Shape, Workspace, weight_count
from ensemble_lab.models.native import inlined

FIRST_DAMPING, LEAST_DAMPING, MOST_DAMPING = 1e-3, 1e-20, 1e10
DAMPING_FACTOR = 10
# From this epoch on, training stops once its latter half has brought no fewer errors.
PATIENT_EPOCHS = 50


@inlined
def train(
    shape: Shape,
    dual: bool,
    caps: NDArray[np.int64],
    to_cap: bool,
    work: Workspace,
    snapshots: Floats,
) -> int:
    """Train from ``work.state.weights``, and return the number of epochs.

    Each snapshot is the earliest epoch with the fewest rows wrong, up to its cap. With ``to_cap``
    the rows wrong play no part, and it is the last epoch.
    """
    sample, state = work.sample, work.state
    propagate(state.weights, shape, sample.inputs, state.activations, state.logits)
    _copy(state.weights, state.best, shape)
    damping, fewest_wrong = FIRST_DAMPING, np.inf
    epoch = best_epoch = 0
    stopped = False
    for i in range(len(caps)):
        while epoch < caps[i] and not stopped:
            wrong, damping = _descend(damping, shape, dual, work)
            if damping > MOST_DAMPING:
                stopped = True
                break
            epoch += 1
            if to_cap or wrong < fewest_wrong:
                fewest_wrong, best_epoch = wrong, epoch
                _copy(state.weights, state.best, shape)
            stalled = epoch >= PATIENT_EPOCHS and epoch > 2 * best_epoch
            stopped = not to_cap and (wrong == 0 or stalled)
        export_weights(state.best, shape, sample, snapshots[i])
    return epoch


@inlined
def _descend(damping: float, shape: Shape, dual: bool, work: Workspace) -> tuple[float, float]:
    """One epoch: damp the step until it lowers the loss. Gives rows wrong and damping."""
    sample, state, system = work.sample, work.state, work.system
    differentiate(shape, sample, state)
    if dual:
        form_dual(shape, state.factors, work.dual, system.matrix)
    else:
        form_primal(shape, sample.inputs, state.factors, work.primal, system.matrix)
    while damping <= MOST_DAMPING:
        if solve(system, shape.rows if dual else weight_count(shape), damping):
            if dual:
                dual_step(shape, state.factors, system.solution, work.dual, state.step)
            step = state.step if dual else system.solution
            for i in range(weight_count(shape)):
                state.trial[i] = state.weights[i] + step[i]
            gain, wrong = judge_trial(shape, sample, state)
            if gain > 0:
                _copy(state.trial, state.weights, shape)
                return wrong, max(damping / DAMPING_FACTOR, LEAST_DAMPING)
        damping *= DAMPING_FACTOR
    return np.inf, damping


@inlined
def _copy(source: Floats, target: Floats, shape: Shape) -> None:
    for i in range(weight_count(shape)):
        target[i] = source[i]
