"""A data set as both studies take it."""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Table:
    """``X`` is rows × features, NaN where missing; ``y`` holds indices into ``classes``."""

    X: NDArray[np.float64]
    y: NDArray[np.int64]
    features: tuple[str, ...]
    classes: tuple[str, ...]

    def fingerprint(self) -> str:
        """SHA-256 of all that can change a result: the values, the labels and their order."""
        # Adding 0 turns −0 into 0; NaN has many bit patterns, and tables hold no infinity.
        values = np.where(np.isnan(self.X), np.inf, self.X + 0.0)
        digest = hashlib.sha256(repr(self.X.shape).encode())
        digest.update(values.astype("<f8").tobytes())
        digest.update(self.y.astype("<i8").tobytes())
        return digest.hexdigest()
