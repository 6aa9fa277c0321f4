"""The rows of the comparison study's tables, from each set's outcomes by method."""

from collections.abc import Callable, Iterator
from itertools import combinations, product
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from ensemble_lab.methods.method import built_in_methods
from ensemble_lab.metrics import Floats
from ensemble_lab.report.means import comparable
from ensemble_lab.report.wording import joined
from ensemble_lab.studies.comparison.analysis import Outcome
from ensemble_lab.studies.comparison.bias_variance import Decomposition, bias_variance, error_rate
from ensemble_lab.studies.comparison.intervals import interval
from ensemble_lab.studies.comparison.ranks import mean_ranks, rank_tests

Sets = list[dict[str, Outcome]]
Rows = Iterator[dict[str, Any]]

# Bias² is the rest of the error, so it is undefined where the variance is.
_MEAN_OF = {"error": "The mean error"} | dict.fromkeys(
    ("bias2", "variance"), "The mean of bias² and of variance"
)

# ECOC with and without each of the two things that ECOC-BW adds.
_VARIANTS = {
    "neither": ("ecoc", "crossed"),
    "bootstrap only": ("ecoc-bw", "other_crossed"),
    "weights only": ("ecoc", "other_crossed"),
    "both": ("ecoc-bw", "crossed"),
}


def errors(sets: Sets) -> Rows:
    for names, each in _outcomes(sets):
        parts, cross_fitted = bias_variance(each.chosen, each.y), error_rate(each.crossed, each.y)
        yield {
            **names,
            **parts._asdict(),
            "sd": pd.Series([error_rate(repeat, each.y) for repeat in each.chosen]).std(),
            "repeats": len(each.chosen),
            "setting": _describe(each.settings[each.best]),
            "cross_fitted": cross_fitted,
            "optimism": cross_fitted - parts.error,
        }


def table2(sets: Sets) -> Rows:
    return _mean_parts(sets, lambda each: bias_variance(each.chosen, each.y))


def table2_fair(sets: Sets) -> Rows:
    for row in _mean_parts(sets, lambda each: each.fair):
        yield row | {"repeats": sets[0][row["method"]].shared_repeats}


def scores(sets: Sets) -> Rows:
    for names, each in _outcomes(sets):
        yield from ({**names, "metric": name, "value": v} for name, v in each.scores.items())


def timings(sets: Sets) -> Rows:
    for names, each in _outcomes(sets):
        yield names | {"fit_seconds": each.fit_seconds, "predict_seconds": each.predict_seconds}


def sensitivity(sets: Sets) -> pd.DataFrame:
    rows = [
        # A user's grid may use the built-in methods' names of axes for something else.
        (setting if each.method in built_in_methods() else {})
        | {**names, "setting": _describe(setting), "error": error}
        for names, each in _outcomes(sets)
        for setting, error in zip(each.settings, each.setting_errors, strict=True)
    ]
    table = pd.DataFrame(rows)
    return table.astype({axis: "Int64" for axis in ("hidden", "epochs", "trees") if axis in table})


def ablation(sets: Sets) -> Rows:
    for outcomes in sets:
        for variant, (method, field) in _VARIANTS.items():
            if (each := outcomes.get(method)) and (predictions := getattr(each, field)) is not None:
                error = error_rate(predictions, each.y)
                yield {"dataset": each.dataset, "variant": variant, "error": error}


def differences(sets: Sets) -> Rows:
    """For each set, then for their mean. The sets themselves are not resampled."""
    pairs = list(combinations(_methods(sets), 2))
    by_name = {_name(outcomes): outcomes for outcomes in sets}
    for name, outcomes in by_name.items():
        for pair, measure in product(pairs, _MEAN_OF):
            row = _difference([outcomes], *pair, measure)
            yield row | {"dataset": name, "scope": "set", "note": ""}
    parts, notes = _comparable_parts(sets, lambda each: each.fair)
    for pair, measure in product(pairs, _MEAN_OF):
        row = _difference([by_name[name] for name in parts[measure].index], *pair, measure)
        yield row | {"dataset": "", "scope": "mean", "note": notes[measure]}


def ranks(sets: Sets) -> pd.DataFrame:
    return mean_ranks(_by_set(sets, lambda each: each.loss))


def tests_of_ranks(sets: Sets) -> pd.DataFrame:
    return rank_tests(_by_set(sets, lambda each: each.loss))


def _outcomes(sets: Sets) -> Iterator[tuple[dict[str, Any], Outcome]]:
    for outcomes in sets:
        for each in outcomes.values():
            yield {"dataset": each.dataset, "method": each.method}, each


def _methods(sets: Sets) -> list[str]:
    return list(sets[0]) if sets else []


def _name(outcomes: dict[str, Outcome]) -> str:
    return next(iter(outcomes.values())).dataset


def _by_set(sets: Sets, value: Callable[[Outcome], Any]) -> pd.DataFrame:
    """Sets × methods."""
    rows = [{method: value(each) for method, each in outcomes.items()} for outcomes in sets]
    return pd.DataFrame(rows, index=[_name(outcomes) for outcomes in sets])


def _comparable_parts(
    sets: Sets, decompose: Callable[[Outcome], Decomposition]
) -> tuple[dict[str, pd.DataFrame], dict[str, str]]:
    """By measure, the sets × methods that go into its mean, and the note on the other sets."""
    whole, parts, notes = _by_set(sets, decompose), {}, {}
    for measure, subject in _MEAN_OF.items():
        parts[measure], notes[measure] = comparable(whole.map(attrgetter(measure)), subject)
    return parts, notes


def _mean_parts(sets: Sets, decompose: Callable[[Outcome], Decomposition]) -> Rows:
    parts, notes = _comparable_parts(sets, decompose)
    note = joined(*notes.values())
    if len(parts["variance"]) < len(parts["error"]):
        note += " So they need not add up to the error, which is a mean over more sets."
    for method in _methods(sets):
        means = {measure: values[method].mean() for measure, values in parts.items()}
        yield {"method": method, **means, "note": note}


def _difference(pooled: Sets, baseline: str, method: str, measure: str) -> dict[str, Any]:
    row = {"method": method, "baseline": baseline, "measure": measure}
    if not pooled:
        return row
    part = Decomposition._fields.index(measure)
    gaps = [each[method].fair[part] - each[baseline].fair[part] for each in pooled]
    draws = [each[method].draws[part] - each[baseline].draws[part] for each in pooled]
    if len(pooled) > 1:
        draws = list(map(_refilled, draws, gaps))
    low, high = interval(np.mean(draws, axis=0))
    return row | {"difference": np.mean(gaps), "low": low, "high": high}


def _refilled(draws: Floats, estimate: float) -> Floats:
    """A set's defined draws, repeated to fill the gaps that would void the other sets' draws.

    Sets are resampled independently, so any of its draws may go with any of theirs.
    """
    defined = draws[~np.isnan(draws)]
    return np.resize(defined if len(defined) else estimate, len(draws))


def _describe(setting: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in setting.items())
