"""The rows of the comparison study's tables, from each set's outcomes by method."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ensemble_lab.methods.method import built_in_methods
from ensemble_lab.studies.comparison.analysis import Outcome
from ensemble_lab.studies.comparison.bias_variance import Decomposition, bias_variance, error_rate
from ensemble_lab.studies.comparison.intervals import interval
from ensemble_lab.studies.comparison.ranks import mean_ranks, rank_tests

Sets = list[dict[str, Outcome]]
Rows = Iterator[dict[str, Any]]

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
    for method in _methods(sets):
        parts = [bias_variance(each[method].chosen, each[method].y) for each in sets]
        means = map(np.mean, zip(*parts, strict=True))
        yield {"method": method, **dict(zip(Decomposition._fields, means, strict=True))}


def table2_fair(sets: Sets) -> Rows:
    for method in _methods(sets):
        means = Decomposition(*np.mean([each[method].fair for each in sets], axis=0))
        yield {"method": method, **means._asdict(), "repeats": sets[0][method].shared_repeats}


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
    for scope, pooled in [*(("set", [each]) for each in sets), ("mean", sets)]:
        for baseline, method in combinations(_methods(sets), 2):
            gaps = np.mean([np.subtract(s[method].fair, s[baseline].fair) for s in pooled], axis=0)
            draws = np.mean([s[method].draws - s[baseline].draws for s in pooled], axis=0)
            for measure in ("error", "bias2", "variance"):
                part = Decomposition._fields.index(measure)
                low, high = interval(draws[part])
                yield {
                    "dataset": pooled[0][method].dataset if scope == "set" else "",
                    "method": method,
                    "baseline": baseline,
                    "measure": measure,
                    "difference": gaps[part],
                    "low": low,
                    "high": high,
                    "scope": scope,
                }


def ranks(sets: Sets) -> pd.DataFrame:
    return mean_ranks(_losses(sets))


def tests_of_ranks(sets: Sets) -> pd.DataFrame:
    return rank_tests(_losses(sets))


def _outcomes(sets: Sets) -> Iterator[tuple[dict[str, Any], Outcome]]:
    for outcomes in sets:
        for each in outcomes.values():
            yield {"dataset": each.dataset, "method": each.method}, each


def _methods(sets: Sets) -> list[str]:
    return list(sets[0]) if sets else []


def _losses(sets: Sets) -> pd.DataFrame:
    return pd.DataFrame([{name: each[name].loss for name in each} for each in sets])


def _describe(setting: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in setting.items())
