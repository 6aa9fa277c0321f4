"""What a model loses in a metric when one column's values are shuffled among held-out rows.

A column is all the features that encode it. The interval allows for the luck of the rows and
their groups, and not only for that of the shuffles.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ensemble_lab.stats.choice import Picked
from ensemble_lab.stats.influence import Influence, mean_measures
from ensemble_lab.stats.intervals import Design
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.stats.tallies import Classes, Floats, losses_of

# From a number of rows and a function that makes any stretch of them: their labels, scores and
# probabilities.
Predict = Callable[[int, Callable[[slice], Floats]], tuple[Classes, Floats, Floats]]

MOST_COLUMNS = 100
_MOST_ROWS = 20_000
# More shuffles steady a small table. They end at so many predictions for one column.
_MOST_SHUFFLES, _ENOUGH_PREDICTIONS = 5, 2_000
# For all the columns of a wide table, to find those that are worth measuring.
_SCREENING_PREDICTIONS = 40_000


@dataclass(frozen=True)
class HeldOut:
    """``folds`` has each row's place in ``models``, of the one that has not seen it, or else −1."""

    X: Floats
    y: Classes
    groups: Classes | None
    folds: Classes
    models: Sequence[Predict]

    def probabilities(self, rows: Classes) -> Floats:
        """For these rows as they are."""
        return self._shuffled(rows, slice(0), rows[None])[2][0, rows]

    def picks(self, rows: Classes, column: slice, donors: Classes) -> Iterator[Picked]:
        """For each line of ``donors``: as if these rows had their values in the column."""
        for labels, scores, probabilities in zip(
            *self._shuffled(rows, column, donors), strict=True
        ):
            models, losses = np.where(labels < 0, -1, self.folds), losses_of(probabilities, self.y)
            yield Picked(labels[None], scores[None], models[None], losses[None])

    def most_used(self, columns: Sequence[slice], rng: np.random.Generator) -> list[int]:
        """The places of those that move one model's probabilities most. No class is looked at."""
        if len(columns) <= MOST_COLUMNS:
            return list(range(len(columns)))
        own = np.flatnonzero(self.folds == 0)
        each = min(len(own), _SCREENING_PREDICTIONS // len(columns))
        rows, donors = rng.choice(own, each, replace=False), rng.choice(len(self.y), each)
        shuffled = [column for column in (slice(0), *columns) for _ in rows]
        takers, givers = (np.resize(these, len(shuffled)) for these in (rows, donors))
        *_, found = self._said(self.models[0], takers, givers, shuffled)
        plain, *others = found.reshape(1 + len(columns), -1)
        moved = np.abs(np.array(others) - plain).sum(axis=1)
        return sorted(np.argsort(-moved, kind="stable")[:MOST_COLUMNS].tolist())

    def _shuffled(
        self, rows: Classes, column: slice, donors: Classes
    ) -> tuple[Classes, Floats, Floats]:
        """Each is lines of ``donors`` × all rows. The other rows have the label −1."""
        classes, times = int(self.y.max()) + 1, len(donors)
        labels = np.full((times, len(self.y)), -1)
        scores, probabilities = np.zeros((2, times, len(self.y), classes))
        for fold in np.unique(self.folds[rows]):
            own = self.folds[rows] == fold
            takers, givers = np.tile(rows[own], times), donors[:, own].ravel()
            said = self._said(self.models[fold], takers, givers, [column] * len(takers))
            for kept, found in zip((labels, scores, probabilities), said, strict=True):
                kept[:, rows[own]] = found.reshape(times, -1, *found.shape[1:])
        return labels, scores, probabilities

    def _said(
        self, model: Predict, takers: Classes, givers: Classes, columns: Sequence[slice]
    ) -> tuple[Classes, Floats, Floats]:
        starts, stops = np.array([(each.start or 0, each.stop) for each in columns]).T
        features = np.arange(self.X.shape[1])

        def mixed(some: slice) -> Floats:
            given = (starts[some, None] <= features) & (features < stops[some, None])
            return np.where(given, self.X[givers[some]], self.X[takers[some]])

        return model(len(takers), mixed)


def importances(
    held: HeldOut, columns: Sequence[slice], metric: str, seed: int
) -> dict[int, tuple[float, float, float]]:
    """The loss and its 95% interval, by the place of each column that is measured."""
    rng, classes = np.random.default_rng(seed), int(held.y.max()) + 1
    rows = np.sort(rng.permutation(np.flatnonzero(held.folds >= 0))[:_MOST_ROWS])
    shuffles = int(np.clip(_ENOUGH_PREDICTIONS // len(rows), 1, _MOST_SHUFFLES))
    design = Design(np.where(np.isin(range(len(held.y)), rows), held.folds, -1)[None], held.groups)

    def loss(column: slice, donors: Classes) -> Influence:
        found = mean_measures(held.picks(rows, column, donors), held.y, classes, [metric])[metric]
        return Influence(METRICS[metric].sign * found.value, METRICS[metric].sign * found.cells)

    plain, found = loss(slice(0), rows[None]), {}
    for place in held.most_used(columns, rng):
        # Across the folds, since a column may be the same throughout one group or period.
        donors = np.array([rng.permutation(rows) for _ in range(shuffles)])
        lost = loss(columns[place], donors).minus(plain)
        # Labels flip mostly by chance, which hides what rows that train for each other share.
        found[place] = lost.value, *design.of_these_fits(lost, mutual=METRICS[metric].needs_scores)
    return found
