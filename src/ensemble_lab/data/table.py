"""A data set as both studies take it."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class LabelledRows:
    """``X`` is rows × features, NaN where missing; ``y`` holds indices into ``classes``.

    ``groups`` numbers each row's group from 0, and ``test`` marks the rows of a test file.
    ``in_time`` says that the groups are stretches of time, in their order.
    """

    X: NDArray[np.float64]
    y: NDArray[np.int64]
    features: tuple[str, ...]
    classes: tuple[str, ...]
    groups: NDArray[np.int64] | None = None
    test: NDArray[np.bool_] | None = None
    in_time: bool = False

    def partitions(self) -> dict[str, NDArray[Any]]:
        """Those of ``groups``, ``test`` and ``in_time`` that the table has."""
        in_time = np.array(True) if self.in_time else None
        found = {"groups": self.groups, "test": self.test, "in_time": in_time}
        return {name: rows for name, rows in found.items() if rows is not None}

    def fingerprint(self) -> str:
        """SHA-256 of all that can change a result: the values, the labels and their order."""
        # Adding 0 turns −0 into 0; NaN has many bit patterns, and tables hold no infinity.
        values = np.where(np.isnan(self.X), np.inf, self.X + 0.0)
        digest = hashlib.sha256(repr(self.X.shape).encode())
        digest.update(values.astype("<f8").tobytes())
        digest.update(self.y.astype("<i8").tobytes())
        for name, rows in self.partitions().items():
            digest.update(name.encode() + rows.astype("<i8").tobytes())
        return digest.hexdigest()
