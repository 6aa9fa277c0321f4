"""The score of choosing the best method: it is picked without the rows that it is scored on.

The best of many scores is too good, if only by luck. So all methods' settings are taken as one
grid, on which the choice is made as it is for a single method.
"""

from collections.abc import Sequence

import numpy as np

from ensemble_lab.stats.choice import Grid
from ensemble_lab.stats.metrics import Metric
from ensemble_lab.stats.tallies import Classes, Tally, count_lines, losses_of


def as_one_grid(grids: Sequence[Grid], repeats: int, metric: Metric) -> Grid:
    """It has inner tallies only if all of them do."""
    y, splits = grids[0].y, grids[0].splits[:repeats]
    predictions = np.concatenate([grid.predictions[:repeats] for grid in grids], axis=1)
    scores, inner, losses = None, None, None
    # One without scores cannot win by a metric that needs them.
    if metric.needs_scores and (scored := [grid for grid in grids if grid.has_scores]):
        if len(scored) < len(grids):
            return as_one_grid(scored, repeats, metric)
        scores = np.concatenate([np.asarray(grid.scores)[:repeats] for grid in grids], axis=1)
        if metric.needs_probabilities:
            losses = np.concatenate([np.asarray(grid.losses)[:repeats] for grid in grids], axis=1)
    if all(grid.inner is not None for grid in grids):
        lines = count_lines(scores, losses)
        tallies = [np.asarray(grid.inner)[:repeats, ..., :lines, :] for grid in grids]
        inner = np.concatenate(tallies, axis=2)
    return Grid(predictions, y, splits, scores, inner, losses)


def best_blind_score(y: Classes, classes: int, metric: Metric) -> float:
    """What can be had without the features, on rows of these classes.

    That is by always naming the commonest class or, for macro F1, by naming each at its own rate.
    Those rates are also the best probabilities.
    """
    actual = np.bincount(y, minlength=classes).astype(float)

    def expected(rates: Tally) -> float:
        areas = [0.5 * (actual > 0), actual > 0]
        losses = actual * losses_of(np.tile(rates, (classes, 1)), np.arange(classes)).T
        lines = [actual * rates, actual, len(y) * rates, *areas, *losses]
        return float(metric.value(np.array(lines)))

    values = expected(np.eye(classes)[actual.argmax()]), expected(actual / len(y))
    return max(values) if metric.higher_is_better else min(values)
