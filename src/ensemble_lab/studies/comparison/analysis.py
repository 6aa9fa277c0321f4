"""Reduce each set's stored predictions to a few long frames, from which the tables select."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from ensemble_lab.base.deferred import pd
from ensemble_lab.base.seeds import derive_seed
from ensemble_lab.methods.method import YARDSTICK, built_in_methods
from ensemble_lab.stats.agreement import error_rate
from ensemble_lab.stats.choice import Choice, Grid, Picked, best
from ensemble_lab.stats.choosing import as_one_grid, best_blind_score
from ensemble_lab.stats.halves import Masks, draw_halves
from ensemble_lab.stats.influence import Influence, mean_measures
from ensemble_lab.stats.intervals import Design
from ensemble_lab.stats.means import by_set
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.stats.single_scores import Score
from ensemble_lab.stats.tallies import Classes, Floats, Tally, confusion, losses_of
from ensemble_lab.studies.comparison.ablation import ablate
from ensemble_lab.studies.comparison.bias_variance import bias_variance

Row = dict[str, Any]

# As a baseline: always guessing the commonest class. No method has this name.
GUESSING = ""
# The parts of the error, each with the name of its mean. Bias² is undefined where the variance is.
PARTS = {"error": "The mean error"} | dict.fromkeys(
    ("bias2", "variance"), "The mean of bias² and of variance"
)


class Samples(NamedTuple):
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
    losses: Floats | None = None
    variant_of: str = ""


@dataclass(frozen=True)
class Analysis:
    """Every frame has the column ``dataset``.

    *Fair* numbers are at settings that were chosen without their rows, and *shared* ones are on
    the repeats that all methods have.
    """

    metrics: Sequence[str]
    tuning: str
    control: str | None
    methods: pd.DataFrame
    """By ``method``: the columns of errors.csv and timings.csv, ``shared_repeats``, ``scored``."""
    settings: pd.DataFrame
    """By ``method`` and ``setting``: ``error``, ``shared_error``, the first metric's ``value``."""
    measures: pd.DataFrame
    """By ``method`` and ``measure``, fair and shared: ``value``, and a metric's ``score``."""
    gaps: pd.DataFrame
    """By ``method``, ``baseline`` and ``measure``: the ``estimate`` of their fair difference."""
    variants: pd.DataFrame
    """By ``variant`` of ECOC: its fair ``error``, and the ``estimate`` of that less the first's."""
    choosing: pd.DataFrame
    """By ``metric``: the ``score`` when the method is chosen fairly too, and the best ``guess``."""
    confusion: pd.DataFrame
    """By ``method``, ``true`` and ``predicted`` class: the ``count``."""
    kept: Mapping[str, list[Row]]
    """The rows of each table about the winners' models."""

    @property
    def scores(self) -> pd.DataFrame:
        """The measures that are metrics."""
        return self.measures.dropna(subset="score").rename(columns={"measure": "metric"})

    def values(self, measure: str) -> pd.DataFrame:
        """Sets × methods."""
        return by_set(self.measures[self.measures["measure"] == measure], "method", "value")


def analyse(
    sets: Iterable[tuple[str, Samples, dict[str, MethodFits]]],
    *,
    seed: int,
    metrics: Sequence[str],
    tuning: str,
    control: str | None,
) -> Analysis:
    """Each set comes with its name and its methods, and is let go before the next is read."""
    frames: dict[str, list[Row]] = {}
    for name, samples, fits in sets:
        for frame, rows in _OneSet(name, samples, fits, seed, metrics, tuning).frames().items():
            frames.setdefault(frame, []).extend({"dataset": name, **row} for row in rows)
        del fits
    found = {frame: pd.DataFrame(rows) for frame, rows in frames.items()}
    return Analysis(metrics, tuning, control, kept={}, **found)


class _OneSet:
    def __init__(
        self,
        name: str,
        samples: Samples,
        fits: dict[str, MethodFits],
        seed: int,
        metrics: Sequence[str],
        tuning: str,
    ) -> None:
        self.samples, self.y, self.classes = samples, samples.y, len(samples.classes)
        self.fits, self.metrics, self.first = fits, metrics, METRICS[metrics[0]]
        self.halves, self.tuned = cache(partial(_halves, name, samples, seed)), tuning == "inner"
        self.choose: Callable[..., Choice] = (
            Grid.tuned if self.tuned else partial(Grid.cross_fitted, halves=self.halves())
        )
        self.shared = min(len(fit.predictions) for fit in fits.values())
        self.design = Design(samples.splits[: self.shared], samples.groups)
        self.grids = {
            method: Grid(
                fit.predictions,
                self.y,
                samples.splits[: len(fit.predictions)],
                fit.scores,
                fit.inner,
                fit.losses,
            )
            for method, fit in fits.items()
        }

    def frames(self) -> dict[str, list[Row]]:
        variants = ablate(self._weightings(), self.choose, self.first, self.samples.groups)
        frames, measures = {"variants": variants, "choosing": self._choosing()}, {}
        compared = dict.fromkeys([*PARTS, self.metrics[0]])
        for method, grid in self.grids.items():
            choice = self.choose(grid, metric=self.first)
            fair = self._measured(grid.picks(choice, self.shared), self.metrics)
            for frame, rows in self._of_method(method, choice, fair).items():
                frames.setdefault(frame, []).extend({"method": method, **row} for row in rows)
            measures[method] = {name: fair[name] for name in compared}
        return frames | {"gaps": self._between(measures) + self._over_guessing(measures)}

    def _of_method(
        self, method: str, choice: Choice, fair: dict[str, Influence]
    ) -> dict[str, list[Row]]:
        fit, grid = self.fits[method], self.grids[method]
        by_repeat, unscored = grid.tallies(self.first), replace(grid, scores=None)
        tested, names = by_repeat.sum(axis=0), [*map(_described, fit.settings)]
        place = int(best(self.first, tested if fit.inner is None else fit.inner.sum(axis=(0, 1))))
        said = next(unscored.picks(choice)).predictions if self.tuned else fit.predictions[:, place]
        parts = bias_variance(said, self.y)
        summary = {
            **parts._asdict(),
            "sd": pd.Series([error_rate(repeat, self.y) for repeat in said]).std(),
            "repeats": len(said),
            "setting": names[place],
            "cross_fitted": choice.error,
            "optimism": choice.error - parts.error,
            "cross_fitted_shared": fair["error"].value,
            "fit_seconds": fit.fit_seconds[:, place].mean(),
            "predict_seconds": fit.predict_seconds[:, place].mean(),
            "shared_repeats": self.shared,
            "scored": grid.has_scores,
        }
        by_setting: dict[str, Any] = {
            "setting": names,
            "error": METRICS["error"].value(tested),
            "shared_error": METRICS["error"].value(by_repeat[: self.shared].sum(axis=0)),
            "value": self.first.value(tested),
        }
        return {
            "methods": [summary],
            "settings": [
                _on_axes(fit.variant_of or method, setting)
                | {column: values[index] for column, values in by_setting.items()}
                for index, setting in enumerate(fit.settings)
            ],
            "measures": [
                {"measure": name, "value": fair[name].value}
                | ({"score": self._score(name, fair[name])} if name in self.metrics else {})
                for name in dict.fromkeys([*self.metrics, *PARTS])
            ],
            "confusion": self._confusion(unscored.picks(choice, self.shared)),
        }

    def _between(self, measures: dict[str, dict[str, Influence]]) -> list[Row]:
        """Each method less each earlier one."""
        return [
            {"method": method, "baseline": baseline, "measure": name}
            | {"estimate": self.design.estimate(gap, of_pairs=name in ("bias2", "variance"))}
            for baseline, method in combinations(measures, 2)
            for name in measures[method]
            for gap in [measures[method][name].minus(measures[baseline][name])]
        ]

    def _over_guessing(self, measures: dict[str, dict[str, Influence]]) -> list[Row]:
        """One class throughout. Each training part's commonest would be the test part's rarest."""
        splits, name = self.samples.splits[: self.shared], self.metrics[0]
        learnt = (self.samples.splits < 0).any(axis=0) | (self.samples.splits.max() > 0)
        said = Picked(
            np.where(splits < 0, -1, np.bincount(self.y[learnt]).argmax()).astype(np.int16)
        )
        if self.first.needs_scores:
            shares = np.bincount(self.y[learnt], minlength=self.classes) / learnt.sum()
            scores = np.broadcast_to(shares, (*splits.shape, self.classes))
            losses = np.broadcast_to(losses_of(scores[0], self.y), (*splits.shape, 2))
            said = Picked(said.predictions, scores, splits, losses)
        guess = self._measured([said], [name])[name]
        return [
            {"method": method, "baseline": GUESSING, "measure": name, "guess": guess.value}
            | {"estimate": self.design.estimate(own[name].minus(guess))}
            for method, own in measures.items()
        ]

    def _choosing(self) -> list[Row]:
        contenders = [grid for method, grid in self.grids.items() if method != YARDSTICK]
        whole = as_one_grid(contenders or [*self.grids.values()], self.shared, self.first)
        if whole.inner is None:
            choice = whole.cross_fitted(self.halves(), self.first, any_repeats=True)
        else:
            choice = whole.tuned(self.first)
        chosen = self._measured(whole.picks(choice), self.metrics[:1])
        tested = self.y[np.nonzero(whole.splits >= 0)[1]]
        return [
            {"metric": name, "score": self._score(name, chosen[name])}
            | {"guess": best_blind_score(tested, self.classes, METRICS[name])}
            for name in dict.fromkeys([self.metrics[0], "error"])
        ]

    def _confusion(self, picks: Iterable[Picked]) -> list[Row]:
        """The mean over the picks, in whole numbers. Rounding running sums keeps each total."""
        total, count = np.zeros((self.classes, self.classes)), 0
        for picked in picks:
            total, count = total + confusion(picked.predictions, self.y, self.classes), count + 1
        counts = np.diff(np.rint(total.cumsum(axis=1) / count).astype(np.int64), prepend=0)
        cells = zip(product(self.samples.classes, repeat=2), counts.ravel(), strict=True)
        return [{"true": true, "predicted": said, "count": n} for (true, said), n in cells]

    def _weightings(self) -> dict[tuple[str, bool], Grid]:
        others = {
            (method, True): replace(self.grids[method], predictions=other, inner=fit.other_inner)
            for method, fit in self.fits.items()
            if (other := fit.other_weighting) is not None
        }
        return {(method, False): grid for method, grid in self.grids.items()} | others

    def _measured(self, picks: Iterable[Picked], metrics: Sequence[str]) -> dict[str, Influence]:
        return mean_measures(picks, self.y, self.classes, metrics)

    def _score(self, metric: str, measure: Influence) -> Score:
        by_row = metric == "error" or METRICS[metric].needs_probabilities
        return self.design.score(measure, None if by_row else self.y)


def _halves(name: str, samples: Samples, seed: int) -> Masks:
    tested = np.asarray((samples.splits >= 0).any(axis=0))
    return draw_halves(samples.y, tested, samples.groups, derive_seed(seed, name, "halves"))


def _described(setting: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in setting.items())


def _on_axes(method: str, setting: dict[str, Any]) -> Row:
    """A user's grid may use the built-in methods' names of axes for something else."""
    axes = built_in_methods()[method].axes if method in built_in_methods() else ()
    return {axis: setting[axis] for axis in axes if isinstance(setting.get(axis), int)}
