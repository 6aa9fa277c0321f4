"""Reduce each set's stored predictions to what the tables need, so that the rest can be let go."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ensemble_lab.base.seeds import derive_seed
from ensemble_lab.methods.method import YARDSTICK
from ensemble_lab.stats.bias_variance import Decomposition
from ensemble_lab.stats.choice import Choice, Grid, Picked, best
from ensemble_lab.stats.choosing import as_one_grid, best_blind_score
from ensemble_lab.stats.halves import Masks, draw_halves
from ensemble_lab.stats.influence import Influence, mean_measures
from ensemble_lab.stats.intervals import Design, Estimate
from ensemble_lab.stats.metrics import METRICS, Metric
from ensemble_lab.stats.single_scores import Score
from ensemble_lab.stats.tallies import Classes, Floats, Tally, confusion
from ensemble_lab.studies.comparison.ablation import VARIANTS, ablate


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


class Choosing(NamedTuple):
    """A metric when the method is chosen fairly too, and the best that guessing gets."""

    score: Score
    blind: float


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
    tuned: bool  # whether settings were chosen by inner tuning
    best: int  # the setting that does best on the test parts, or with inner tuning on the folds
    chosen: Classes  # its predictions, or with inner tuning the fair ones
    fit_seconds: float  # and its mean times
    predict_seconds: float
    fair_error: float
    variants: dict[str, tuple[float, Estimate]]  # its own of VARIANTS: error, less the first's
    metrics: list[str]
    scored: bool  # whether it has class scores
    shared_repeats: int  # that all methods have, and that the rest come from
    shared_setting_errors: Floats
    values: dict[str, float]  # of the metrics, and of error, bias2 and variance
    scores: dict[str, Score]  # of the metrics
    choosing: dict[str, Choosing]  # among all the set's methods: the first metric, and the error
    gaps: dict[str, dict[str, Estimate]]  # by earlier method and measure: this one less that
    guess: float  # the first metric of always guessing the commonest class
    over_guess: Estimate
    confusion: Classes

    @property
    def fair(self) -> Decomposition:
        """With the corrected variance."""
        return Decomposition(*(self.values[part] for part in Decomposition._fields))

    def describe(self, setting: int) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.settings[setting].items())


def analyse_dataset(
    name: str,
    rows: Rows,
    fits: dict[str, MethodFits],
    *,
    seed: int,
    metrics: Sequence[str] = ("error",),
    tuning: str = "test",
    control: str | None = None,
) -> dict[str, Outcome]:
    """Analyse every method on one set, in the order of ``fits``."""
    y, classes, first = rows.y, len(rows.classes), METRICS[metrics[0]]
    halves, tuned = cache(partial(_halves, name, rows, seed)), tuning == "inner"
    choose: Callable[..., Choice] = (
        Grid.tuned if tuned else partial(Grid.cross_fitted, halves=halves())
    )
    repeats = min(len(fit.predictions) for fit in fits.values())
    design = Design(rows.splits[:repeats], rows.groups)
    grids = {
        method: Grid(fit.predictions, y, rows.splits[: len(fit.predictions)], fit.scores, fit.inner)
        for method, fit in fits.items()
    }
    variants = ablate(_weightings(fits, grids), choose, first, rows.groups)
    guess = mean_measures([_guesses(rows, repeats, first)], y, classes, metrics[:1])[metrics[0]]
    compared = list(dict.fromkeys([*Decomposition._fields, metrics[0]]))
    earlier: dict[str, dict[str, Influence]] = {}

    def estimate(measure: str, linear: Influence) -> Estimate:
        return design.estimate(linear, of_pairs=measure in ("bias2", "variance"))

    def score(name: str, linear: Influence) -> Score:
        return design.score(linear, None if name == "error" else y)

    contenders = [grid for method, grid in grids.items() if method != YARDSTICK]
    whole = as_one_grid(contenders or [*grids.values()], repeats, first)
    # Older runs have no inner tallies for a method with one setting.
    if whole.inner is None:
        choice = whole.cross_fitted(halves(), first, any_repeats=True)
    else:
        choice = whole.tuned(first)
    chosen = mean_measures(whole.picks(choice), y, classes, metrics[:1])
    tested_classes = y[np.nonzero(whole.splits >= 0)[1]]
    choosing = {
        each: Choosing(
            score(each, chosen[each]), best_blind_score(tested_classes, classes, METRICS[each])
        )
        for each in (metrics[0], "error")
    }
    del whole, chosen

    outcomes = {}
    for method, fit in fits.items():
        grid, choice = grids[method], choose(grids[method], metric=first)
        measures = mean_measures(grid.picks(choice, repeats), y, classes, metrics)
        by_repeat, plain = grid.tallies(first), replace(grid, scores=None)
        tested = by_repeat.sum(axis=0)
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
            tuned,
            winner,
            next(plain.picks(choice)).predictions if tuned else fit.predictions[:, winner].copy(),
            fit_seconds=fit.fit_seconds[:, winner].mean(),
            predict_seconds=fit.predict_seconds[:, winner].mean(),
            fair_error=choice.error,
            variants={each: variants[each] for each in variants if VARIANTS[each][0] == method},
            metrics=list(metrics),
            scored=grid.has_scores,
            shared_repeats=repeats,
            shared_setting_errors=METRICS["error"].value(by_repeat[:repeats].sum(axis=0)),
            values={each: measures[each].value for each in measures},
            scores={each: score(each, measures[each]) for each in metrics},
            choosing=choosing,
            gaps={
                other: {each: estimate(each, measures[each].minus(its[each])) for each in compared}
                for other, its in earlier.items()
            },
            guess=guess.value,
            over_guess=design.estimate(measures[metrics[0]].minus(guess)),
            confusion=_mean_confusion(plain.picks(choice, repeats), y, classes),
        )
        earlier[method] = {each: measures[each] for each in compared}
    return outcomes


def _halves(name: str, rows: Rows, seed: int) -> Masks:
    tested = np.asarray((rows.splits >= 0).any(axis=0))
    return draw_halves(rows.y, tested, rows.groups, derive_seed(seed, name, "halves"))


def _guesses(rows: Rows, repeats: int, metric: Metric) -> Picked:
    """One class throughout. Each training part's commonest would be the test part's rarest."""
    learnt = (rows.splits < 0).any(axis=0) | (rows.splits.max() > 0)
    splits = rows.splits[:repeats]
    guesses = np.where(splits < 0, -1, np.bincount(rows.y[learnt]).argmax()).astype(np.int16)
    if not metric.needs_scores:
        return Picked(guesses)
    return Picked(guesses, np.broadcast_to(0.0, (*splits.shape, len(rows.classes))), splits)


def _mean_confusion(picks: Iterable[Picked], y: Classes, classes: int) -> Classes:
    """In whole numbers. Rounding the running sums keeps each class's total."""
    total, count = np.zeros((classes, classes)), 0
    for picked in picks:
        total, count = total + confusion(picked.predictions, y, classes), count + 1
    return np.diff(np.rint(total.cumsum(axis=1) / count).astype(np.int64), prepend=0)


def _weightings(
    fits: dict[str, MethodFits], grids: dict[str, Grid]
) -> dict[tuple[str, bool], Grid]:
    others = {
        (method, True): replace(grids[method], predictions=other, inner=fit.other_inner)
        for method, fit in fits.items()
        if (other := fit.other_weighting) is not None
    }
    return {(method, False): grid for method, grid in grids.items()} | others
