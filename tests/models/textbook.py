"""Levenberg-Marquardt as a textbook gives it, in float64: the kernel's oracle and its baseline.

Weights are one vector: (1 + features) × hidden, biases first, then the output's bias and weights.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from scipy.special import expit

Array = NDArray[np.float64]


@dataclass(frozen=True)
class TextbookNetwork:
    """The kept weights, the scaling that they expect, and how many epochs were run."""

    weights: Array
    hidden: int
    low: Array
    scale: Array
    epochs: int

    def outputs(self, X: Array) -> Array:
        return forward(self.weights, with_ones((X - self.low) * self.scale), self.hidden)[1]


def with_ones(X: Array) -> Array:
    return np.column_stack([np.ones(len(X)), X])


def forward(weights: Array, inputs: Array, hidden: int) -> tuple[Array, Array]:
    """The hidden activations, rows × hidden, and the outputs."""
    z = expit(inputs @ weights[: -hidden - 1].reshape(-1, hidden))
    return z, expit(weights[-hidden - 1] + z @ weights[-hidden:])


def jacobian(weights: Array, inputs: Array, z: Array, s: Array) -> Array:
    """Rows × weights: the outputs' derivatives."""
    slope = (s * (1 - s))[:, None]
    deltas = slope * weights[-z.shape[1] :] * z * (1 - z)
    first_layer = (inputs[:, :, None] * deltas[:, None, :]).reshape(len(z), -1)
    return np.hstack([first_layer, slope, slope * z])


def train(
    X: Array,
    sides: NDArray[np.bool_],
    start: NDArray[np.floating],
    hidden: int,
    cap: int,
    to_cap: bool = False,
) -> TextbookNetwork:
    """One network under the protocol's rules. A bootstrap sample comes as repeated rows."""
    low, span = X.min(axis=0), np.ptp(X, axis=0)
    scale = np.divide(1, span, out=np.zeros_like(span), where=span > 0)
    inputs, targets = with_ones((X - low) * scale), np.where(sides, 0.9, 0.1)
    weights = best = start.astype(np.float64)
    z, s = forward(weights, inputs, hidden)
    mu, fewest_wrong, epoch, best_epoch = 1e-3, len(X) + 1, 0, 0
    while epoch < cap:
        if not to_cap and (fewest_wrong == 0 or (epoch >= 50 and epoch > 2 * best_epoch)):
            break
        J, e = jacobian(weights, inputs, z, s), targets - s
        curvature, gradient = J.T @ J, J.T @ e
        while mu <= 1e10:
            step = _solve(curvature, mu, gradient)
            if step is not None:
                z, s = forward(weights + step, inputs, hidden)
                if (targets - s) @ (targets - s) < e @ e:
                    weights = weights + step
                    break
            mu *= 10
        else:
            break
        mu, epoch = max(mu / 10, 1e-20), epoch + 1
        wrong = int(np.count_nonzero((s > 0.5) != sides))
        if wrong < fewest_wrong:
            best, fewest_wrong, best_epoch = weights, wrong, epoch
    return TextbookNetwork(weights if to_cap else best, hidden, low, scale, epoch)


def _solve(curvature: Array, mu: float, gradient: Array) -> Array | None:
    damped = curvature.copy()
    damped.flat[:: len(damped) + 1] += mu
    try:
        # Transposed into LAPACK's order, which saves a copy.
        factor = cho_factor(damped.T, lower=True, overwrite_a=True, check_finite=False)
    except LinAlgError:
        return None
    return cho_solve(factor, gradient, check_finite=False)
