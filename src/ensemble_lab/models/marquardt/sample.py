"""A network's own view of the data: its distinct rows, scaled to [0, 1] by their own range."""

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.models.marquardt.vectors import WIDTH
from ensemble_lab.models.marquardt.workspace import Floats, Sample, Shape
from ensemble_lab.models.native import compiled

LOW_TARGET, HIGH_TARGET = 0.1, 0.9
# Dividing by a narrower range would overflow float32.
_NARROWEST_RANGE = 1e-30


@compiled
def take_sample(
    X: NDArray[np.float64], counts: NDArray[np.int32], hidden: int, sample: Sample
) -> Shape:
    """Fill ``sample``, but for its targets, with the rows that have a count."""
    rows = 0
    sample.counts[:] = 0
    for row in range(len(X)):
        if counts[row]:
            sample.rows[rows] = row
            sample.counts[rows] = counts[row]
            rows += 1
    for row in range(len(sample.counts)):
        sample.root_counts[row] = np.sqrt(sample.counts[row])
    _measure_features(X, rows, sample)
    inputs = _choose_inputs(sample)
    sample.inputs[rows // WIDTH, :, :] = 0
    for row in range(rows):
        values, panel, lane = X[sample.rows[row]], sample.inputs[row // WIDTH], row % WIDTH
        panel[0, lane] = 1
        for a in range(1, inputs):
            feature = sample.features[a]
            low, high = sample.low[feature], sample.high[feature]
            panel[a, lane] = (values[feature] - low) / (high - low)
    return Shape(rows, inputs, hidden)


@compiled
def _measure_features(X: NDArray[np.float64], rows: int, sample: Sample) -> None:
    sample.low[:] = np.inf
    sample.high[:] = -np.inf
    sample.above_low[:] = 0
    for row in sample.rows[:rows]:
        for feature in range(X.shape[1]):
            sample.low[feature] = min(sample.low[feature], X[row, feature])
            sample.high[feature] = max(sample.high[feature], X[row, feature])
    for row in sample.rows[:rows]:
        for feature in range(X.shape[1]):
            sample.above_low[feature] += X[row, feature] > sample.low[feature]


@compiled
def _choose_inputs(sample: Sample) -> int:
    """List the features that vary. Those that are mostly zero go last, to be skipped together."""
    inputs = 1
    for feature in range(len(sample.low)):
        if sample.high[feature] - sample.low[feature] > _NARROWEST_RANGE:
            a = inputs
            while a > 1 and sample.above_low[sample.features[a - 1]] < sample.above_low[feature]:
                sample.features[a] = sample.features[a - 1]
                a -= 1
            sample.features[a] = feature
            inputs += 1
    return inputs


@compiled
def set_targets(sides: NDArray[np.bool_], shape: Shape, sample: Sample) -> int:
    """Give each row its side's target; return how many rows are on the high side."""
    high = 0
    for row in range(shape.rows):
        side = sides[sample.rows[row]]
        sample.targets[row] = HIGH_TARGET if side else LOW_TARGET
        high += side
    return high


@compiled
def import_weights(start: Floats, shape: Shape, sample: Sample, weights: Floats) -> None:
    """Pick the sample's inputs out of weights for every feature."""
    _, inputs, hidden = shape
    for j in range(hidden):
        weights[j] = start[j]
        for a in range(1, inputs):
            weights[a * hidden + j] = start[(1 + sample.features[a]) * hidden + j]
    for j in range(hidden + 1):
        weights[inputs * hidden + j] = start[(1 + len(sample.low)) * hidden + j]


@compiled
def export_weights(weights: Floats, shape: Shape, sample: Sample, result: Floats) -> None:
    """Fold the sample's scaling into weights for every feature, so that they apply to X itself."""
    _, inputs, hidden = shape
    for j in range(hidden):
        bias = np.float64(weights[j])
        for a in range(1, inputs):
            feature = sample.features[a]
            weight = weights[a * hidden + j] / (sample.high[feature] - sample.low[feature])
            result[(1 + feature) * hidden + j] = weight
            bias -= weight * sample.low[feature]
        result[j] = bias
    for j in range(hidden + 1):
        result[(1 + len(sample.low)) * hidden + j] = weights[inputs * hidden + j]
