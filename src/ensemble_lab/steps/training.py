"""What the training steps share: fit each split of a batch, and store the predictions."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.comparison.fits import SplitFit
from ensemble_lab.seeds import derive_seed
from ensemble_lab.steps.parts import Parts, load_parts
from ensemble_lab.steps.stored import save
from ensemble_lab.steps.task import Task

log = logging.getLogger(__name__)


def train_batch(
    task: Task,
    fit_split: Callable[..., SplitFit],
    files: dict[str, Any],
    repeats: list[int],
    stream: list[Any],
    **settings: Any,
) -> None:
    """``fit_split`` gets the training part, the test part's features, a seed and ``settings``."""
    arrays: dict[str, list[NDArray[Any]]] = defaultdict(list)
    for parts in load_parts(task.folder, files, repeats):
        log.info("Repeat %d", parts.repeat)
        seed = derive_seed(*stream, parts.repeat)
        fit = fit_split(parts.X_train, parts.y_train, parts.X_test, seed=seed, **settings)
        arrays["predictions"].append(_over_all_rows(fit.predictions, parts))
        if fit.other_weighting is not None:
            arrays["other_weighting"].append(_over_all_rows(fit.other_weighting, parts))
        arrays["fit_seconds"].append(fit.fit_seconds)
        arrays["predict_seconds"].append(fit.predict_seconds)
    save(task.destination, repeats=repeats, settings=json.dumps(fit.settings), **arrays)


def _over_all_rows(predictions: NDArray[np.integer], parts: Parts) -> NDArray[np.integer]:
    narrowest = np.min_scalar_type(-int(parts.y_train.max()) - 1)
    spread = np.full((len(predictions), len(parts.train)), -1, dtype=narrowest)
    spread[:, ~parts.train] = predictions
    return spread
