"""Forest-RI, for every number of trees."""

import math
from time import process_time

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.costs import Cost, tree_seconds
from ensemble_lab.data.datasets import Dataset
from ensemble_lab.keys import Code
from ensemble_lab.methods.method import COUNTS, REPEATS, Method, Options
from ensemble_lab.methods.training import SplitFit


def fit(
    X_train: NDArray[np.float64],
    y_train: NDArray[np.integer],
    X_test: NDArray[np.float64],
    *,
    trees: list[int],
    seed: int,
) -> SplitFit:
    """Grow the largest forest; its first trees are the smaller ones. All get its seconds."""
    from ensemble_lab.models.forest import ForestRIClassifier, count_votes

    started = process_time()
    forest = ForestRIClassifier(max(trees), random_state=seed).fit(X_train, y_train)
    fitted = process_time()
    votes, classes = forest.votes(X_test), len(forest.classes_)
    counts, counted = np.zeros((len(X_test), classes), np.int64), 0
    predictions = {}
    for size in sorted(trees):
        counts += count_votes(votes[counted:size], classes)
        predictions[size], counted = forest.classes_[counts.argmax(axis=1)], size
    return SplitFit(
        settings=[{"trees": size} for size in trees],
        predictions=np.array([predictions[size] for size in trees]),
        fit_seconds=np.full(len(trees), fitted - started),
        predict_seconds=np.full(len(trees), process_time() - fitted),
    )


def cost(dataset: Dataset, rows: int, options: Options) -> Cost:
    trees = max(options["trees"])
    seconds = trees * tree_seconds(rows, dataset.classes, math.log2(dataset.features) + 1)
    return Cost(seconds, 2e-6 * trees * dataset.rows)


METHODS = [
    Method(
        "forest",
        "Random forest",
        Code(f"{__name__}:fit"),
        cost,
        colour="#004488",
        marker="o",
        section="forest",
        settings={"repeats": REPEATS, "trees": COUNTS, "splits_per_job": REPEATS},
        axes=("trees",),
    )
]
