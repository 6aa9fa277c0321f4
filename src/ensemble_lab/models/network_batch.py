"""Train and run many networks at once, each on its own two-class view of one table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.models.threads import in_threads

STOPPING_RULES = ("errors", "cap")
# Networks per call of the kernel, which cannot be interrupted. A small table gets more, up to so
# many rows in all: a call's setting up would otherwise rival its training.
_BATCH, _BATCH_ROWS = 25, 10_000
# Far enough out to saturate any unit, and still finite in float32.
_FARTHEST_INPUT = 1e20


@dataclass(frozen=True)
class Centring:
    """Brings features near zero, where float32 keeps the differences between their values."""

    unit: NDArray[np.float64]
    centre: NDArray[np.float64]

    @classmethod
    def of(cls, X: NDArray[np.float64]) -> Self:
        """Centre on the median, which an outlier cannot drag away from the other rows."""
        largest = np.abs(X).max(axis=0)
        unit = np.where(largest > 0, largest, 1.0)
        return cls(unit, np.median(X / unit, axis=0))

    def apply(self, X: NDArray[np.float64]) -> NDArray[np.float64]:
        """The centred rows, in C order."""
        with np.errstate(over="ignore"):
            centred = np.ascontiguousarray(X / self.unit - self.centre)
        return centred.clip(-_FARTHEST_INPUT, _FARTHEST_INPUT, out=centred)


@dataclass(frozen=True)
class Networks:
    """Trained networks: ``weights`` has a row for each, and ``epochs`` says how long each ran."""

    centring: Centring
    hidden: int
    weights: NDArray[np.float32]
    epochs: NDArray[np.int64]

    def outputs(self, X: NDArray[np.float64]) -> NDArray[np.floating]:
        """Rows × networks, in [0, 1]."""
        from ensemble_lab.models import kernel

        centred = self.centring.apply(X).astype(np.float32)
        return kernel.predict(centred, self.weights, self.hidden).T


def train_networks(
    X: NDArray[np.float64],
    sides: NDArray[np.bool_],
    counts: NDArray[np.int32],
    *,
    hidden: int,
    caps: Sequence[int],
    rng: np.random.Generator,
    stopping: str,
    threads: int = 1,
) -> list[Networks]:
    """The networks as they stand at each cap on the epochs, from one training run.

    ``sides`` is networks × rows; ``counts``, of the same shape, says how often each row is used.
    """
    from ensemble_lab.models import kernel

    centring = Centring.of(X)
    centred = centring.apply(X)
    sides, counts = np.ascontiguousarray(sides, bool), np.ascontiguousarray(counts, np.int32)
    starts = nguyen_widrow(len(sides), X.shape[1], hidden, rng)
    ascending, places = np.unique(np.array(caps, np.int64), return_inverse=True)
    size = min(max(_BATCH, _BATCH_ROWS // len(X)), math.ceil(len(sides) / threads))
    batches = [slice(start, start + size) for start in range(0, len(sides), size)]

    def fit(batch: slice) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        given = sides[batch], counts[batch], starts[batch]
        return kernel.fit(centred, *given, hidden, ascending, to_cap=stopping == "cap")

    results = in_threads(fit, batches, threads)
    snapshots, epochs = (np.concatenate(parts) for parts in zip(*results, strict=True))
    return [
        Networks(centring, hidden, snapshots[:, place], np.minimum(epochs, cap))
        for cap, place in zip(caps, places, strict=True)
    ]


def nguyen_widrow(
    networks: int, features: int, hidden: int, rng: np.random.Generator
) -> NDArray[np.float32]:
    """First weights that spread the units' steep regions over inputs in [0, 1].

    A row per network: the hidden biases, features × hidden weights, the output's bias and weights.
    """
    u = rng.standard_normal((networks, features, hidden))
    u /= np.linalg.norm(u, axis=1, keepdims=True)
    v = rng.standard_normal((networks, hidden))
    v /= np.linalg.norm(v, axis=1, keepdims=True)
    gain = 0.7 * hidden ** (1 / features)
    biases = 4 * gain * (np.linspace(-1, 1, hidden) * np.sign(u[:, 0]) - u.sum(axis=1))
    parts = biases, 8 * gain * u.reshape(networks, -1), -2.8 * v.sum(axis=1, keepdims=True), 5.6 * v
    return np.concatenate(parts, axis=1, dtype=np.float32)
