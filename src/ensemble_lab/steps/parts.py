"""The scaled training and test parts of stored splits."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.data.scaling import Scaling
from ensemble_lab.steps.stored import load


@dataclass(frozen=True)
class Parts:
    """``train`` masks the table's rows."""

    repeat: int
    train: NDArray[np.bool_]
    X_train: NDArray[np.float64]
    y_train: NDArray[np.int64]
    X_test: NDArray[np.float64]
    y_test: NDArray[np.int64]


def load_parts(folder: Path, files: dict[str, Any], repeats: Collection[int]) -> Iterator[Parts]:
    table = load(folder / files["table"])
    X, y = table["X"], table["y"]
    for splits_file, scaling_file in zip(files["splits"], files["scaling"], strict=True):
        splits, scalings = load(folder / splits_file), load(folder / scaling_file)
        for index, repeat in enumerate(splits["repeats"].tolist()):
            if repeat in repeats:
                train = splits["train"][index]
                scale = Scaling(scalings["mean"][index], scalings["deviation"][index]).apply
                yield Parts(repeat, train, scale(X[train]), y[train], scale(X[~train]), y[~train])
