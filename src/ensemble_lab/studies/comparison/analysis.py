"""Reduce each set's stored predictions to what the tables need, so that the rest can be let go."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.data.grouping import deal_groups
from ensemble_lab.data.splits import stratified_split
from ensemble_lab.metrics import METRICS, Metric
from ensemble_lab.seeds import derive_seed
from ensemble_lab.studies.comparison.bias_variance import Decomposition, bias_variance
from ensemble_lab.studies.comparison.choice import Grid, Picked, best
from ensemble_lab.studies.comparison.intervals import (
    Statistic,
    WeightedDecomposition,
    WeightedMetrics,
    paired_bootstrap,
)
from ensemble_lab.tallies import Classes, Floats, Tally, confusion


class Rows(NamedTuple):
    """A set's rows. ``splits`` is repeats × rows: the split that tests the row, or −1."""

    y: Classes
    classes: list[str]
    splits: Classes
    groups: Classes | None = None


@dataclass(frozen=True)
class MethodFits:
    """One method on every repeat of a set; repeat r is the same split for all methods.

    ``predictions`` and ``other_weighting`` are repeats × settings × all rows, −1 where a row
    was not tested. The seconds are repeats × settings. The rest are as a ``Grid`` has them.
    """

    settings: list[dict[str, Any]]
    predictions: Classes
    fit_seconds: Floats
    predict_seconds: Floats
    other_weighting: Classes | None = None
    scores: Floats | None = None
    inner: Tally | None = None
    other_inner: Tally | None = None
    variant_of: str = ""


class Estimate(NamedTuple):
    """A fair number on the repeats that all methods share, and its value in each resample."""

    value: float
    draws: Floats


@dataclass(frozen=True)
class Outcome:
    """One method on one set. Predictions are repeats × rows."""

    dataset: str
    method: str
    variant_of: str  # the built-in method that a user's entry names, if it does
    is_control: bool
    y: Classes
    classes: list[str]
    settings: list[dict[str, Any]]
    setting_errors: Floats  # on the test parts
    setting_values: Floats  # the same for the first metric
    best: int  # the setting that does best on the test parts, or with inner tuning on the folds
    chosen: Classes  # its predictions, or with inner tuning the fair ones
    fit_seconds: float  # and its mean times
    predict_seconds: float
    crossed: Classes  # the fair predictions
    weightings: tuple[Classes, Classes | None]  # those, and those of ECOC's other weighting
    metrics: list[str]
    scored: bool  # whether it has class scores
    shared_repeats: int  # that all methods have, and that the rest come from
    estimates: dict[str, Estimate]  # of the metrics, and of error, bias2 and variance
    guess: Estimate  # the first metric of always guessing the commonest class
    confusion: Classes

    @property
    def fair(self) -> Decomposition:
        """With the corrected variance."""
        return Decomposition(*(self.estimates[part].value for part in Decomposition._fields))


def analyse_dataset(
    name: str,
    rows: Rows,
    fits: dict[str, MethodFits],
    *,
    resamples: int,
    seed: int,
    metrics: Sequence[str] = ("error",),
    tuning: str = "test",
    control: str | None = None,
) -> dict[str, Outcome]:
    """Analyse every method on one set, in the order of ``fits``."""
    y, first, tuned = rows.y, METRICS[metrics[0]], tuning == "inner"
    choose: Callable[..., Picked] = Grid.tuned
    if not tuned:
        choose = partial(Grid.cross_fitted, half=_half(rows, derive_seed(seed, name, "halves")))
    grids = {m: Grid(f.predictions, y, rows.splits, f.scores, f.inner) for m, f in fits.items()}
    fair = {method: choose(grid, metric=first) for method, grid in grids.items()}
    repeats = min(len(each.predictions) for each in fair.values())
    shared = [*(each.first(repeats) for each in fair.values()), _guesses(rows, repeats, first)]
    *estimates, guess = _estimates(
        shared, rows, metrics, resamples, derive_seed(seed, name, "bootstrap")
    )
    outcomes = {}
    for (method, fit), found in zip(fits.items(), estimates, strict=True):
        grid, crossed = grids[method], fair[method].predictions
        tested = grid.tallies(first).sum(axis=0)
        winner = int(best(first, tested if fit.inner is None else fit.inner.sum(axis=(0, 1))))
        outcomes[method] = Outcome(
            name,
            method,
            fit.variant_of,
            method == control,
            y,
            rows.classes,
            fit.settings,
            METRICS["error"].value(tested),
            first.value(tested),
            winner,
            chosen=crossed if tuned else fit.predictions[:, winner].copy(),
            fit_seconds=fit.fit_seconds[:, winner].mean(),
            predict_seconds=fit.predict_seconds[:, winner].mean(),
            crossed=crossed,
            weightings=_weightings(fit, grid, crossed, choose, first),
            metrics=list(metrics),
            scored=fit.scores is not None and not np.isnan(fit.scores[0]).any(axis=(1, 2)).all(),
            shared_repeats=repeats,
            estimates=found,
            guess=guess[metrics[0]],
            confusion=confusion(crossed[:repeats], y, len(rows.classes)),
        )
    return outcomes


def _half(rows: Rows, seed: int) -> NDArray[np.bool_]:
    if rows.groups is None:
        return stratified_split(rows.y, 0.5, seed)
    tested, half = (rows.splits >= 0).any(axis=0), np.zeros(len(rows.y), bool)
    half[tested] = deal_groups(rows.y[tested], rows.groups[tested], [0.5, 0.5], seed) == 0
    return half


def _guesses(rows: Rows, repeats: int, metric: Metric) -> Picked:
    """One class throughout. Each training part's commonest would be the test part's rarest."""
    learnt = (rows.splits < 0).any(axis=0) | (rows.splits.max() > 0)
    splits = rows.splits[:repeats]
    guesses = np.where(splits < 0, -1, np.bincount(rows.y[learnt]).argmax()).astype(np.int16)
    if not metric.needs_scores:
        return Picked(guesses)
    return Picked(guesses, np.broadcast_to(0.0, (*splits.shape, len(rows.classes))), splits)


def _estimates(
    shared: list[Picked], rows: Rows, metrics: Sequence[str], resamples: int, seed: int
) -> list[dict[str, Estimate]]:
    y, classes, repeats = rows.y, len(rows.classes), len(shared[0].predictions)
    # The decomposition has the error already.
    others = {name: METRICS[name] for name in metrics if name != "error"}
    statistics: dict[tuple[int, tuple[str, ...]], Statistic] = {}
    values = []
    for index, picked in enumerate(shared):
        statistics[index, Decomposition._fields] = WeightedDecomposition(picked.predictions, y)
        values.append(bias_variance(picked.predictions, y, corrected=True)._asdict())
        if others:
            statistics[index, tuple(others)] = WeightedMetrics(
                picked, y, classes, [*others.values()]
            )
            whole = picked.tallies(y, classes).sum(axis=0)
            values[index] |= {name: float(metric.value(whole)) for name, metric in others.items()}
    estimates: list[dict[str, Estimate]] = [{} for _ in shared]
    resampled = paired_bootstrap(statistics, repeats, _units(rows, repeats), resamples, seed)
    for (index, names), draws in resampled.items():
        for name, each in zip(names, draws, strict=True):
            estimates[index][name] = Estimate(values[index][name], each)
    return estimates


def _units(rows: Rows, repeats: int) -> Classes:
    """What the bootstrap draws: the rows, or else the groups that were tested."""
    if rows.groups is None:
        return np.arange(len(rows.y))
    tested, units = (rows.splits[:repeats] >= 0).any(axis=0), np.full(len(rows.y), -1)
    units[tested] = np.unique(rows.groups[tested], return_inverse=True)[1]
    return units


def _weightings(
    fit: MethodFits, grid: Grid, fair: Classes, choose: Callable[..., Picked], metric: Metric
) -> tuple[Classes, Classes | None]:
    if fit.other_weighting is None:
        return fair, None
    if metric.needs_scores:
        # The other weighting has no scores, and both must choose in the same way.
        metric = METRICS["error"]
        fair = choose(grid, metric=metric).predictions
    other = replace(grid, predictions=fit.other_weighting, scores=None, inner=fit.other_inner)
    return fair, choose(other, metric=metric).predictions
