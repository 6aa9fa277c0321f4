"""The table as it was read, for methods that take gaps and categories themselves."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ensemble_lab.data.datasets import Columns
from ensemble_lab.data.scaling import Scaling


def as_read(scaling: Scaling, X: NDArray[np.float64], *, columns: Columns) -> pd.DataFrame:
    """Undo the one-hot encoding, and scale nothing. An unseen category becomes a gap."""
    frame: dict[str, Any] = {}
    start = 0
    for name, categories in columns:
        block = X[:, start : start + max(1, len(categories))]
        start += block.shape[1]
        if categories:
            codes = np.where((block == 1).any(axis=1), block.argmax(axis=1), -1)
            frame[name] = pd.Categorical.from_codes(codes, pd.Index(categories))
        else:
            frame[name] = block[:, 0]
    return pd.DataFrame(frame)
