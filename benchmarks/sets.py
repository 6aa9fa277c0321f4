"""The sets that the benchmarks run on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ensemble_lab import load_dataset
from ensemble_lab.base.seeds import derive_seed
from ensemble_lab.data.scaling import Scaling
from ensemble_lab.data.splits import stratified_split

COMPARISON_SETS = (
    *("dermatology", "ecoli", "glass", "iris", "segment", "soybean"),
    *("thyroid", "vehicle", "vowel", "waveform", "yeast"),
)
LARGE_SETS = ("gamma", "isolet", "letter", "madelon", "mnist", "spambase", "pendigits")

Classes = NDArray[np.integer]


@dataclass(frozen=True)
class Split:
    """A set's standardised training part, and the rest."""

    X_train: NDArray[np.float64]
    y_train: Classes
    X_test: NDArray[np.float64]
    y_test: Classes
    weights: NDArray[np.float64] | None = None

    @classmethod
    def of(cls, name: str, share: float = 0.2) -> Self:
        features, labels = load_dataset(name)
        X, y = features.to_numpy(np.float64), np.unique(labels, return_inverse=True)[1]
        train = stratified_split(y, share, derive_seed(0, "benchmark", name))
        scaling = Scaling.of(X[train])
        return cls(scaling.apply(X[train]), y[train], scaling.apply(X[~train]), y[~train])
