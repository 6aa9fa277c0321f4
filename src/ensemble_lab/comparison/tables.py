"""The comparison study's tables, from stored predictions."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ensemble_lab.comparison.ablation import ablation_errors
from ensemble_lab.comparison.bias_variance import Decomposition, bias_variance, error_rate
from ensemble_lab.comparison.choice import Classes, cross_fit, setting_errors
from ensemble_lab.comparison.fits import MethodFits
from ensemble_lab.comparison.intervals import Floats, interval, paired_bootstrap
from ensemble_lab.comparison.ranks import mean_ranks, rank_tests
from ensemble_lab.data.splits import stratified_split
from ensemble_lab.seeds import derive_seed

_COLUMNS = {
    "errors": "dataset method error sd repeats setting cross_fitted optimism bias2 variance",
    "table2": "method bias2 variance error",
    "table2_fair": "method bias2 variance error repeats",
    "timings": "dataset method fit_seconds predict_seconds",
    "sensitivity": "dataset method setting hidden epochs trees error",
    "ablation": "dataset variant error",
    "differences": "dataset method baseline measure difference low high scope",
}

# A user's grid may use these names for something else.
_BUILT_IN = {"forest", "ecoc", "ecoc-bw"}
_AXES = ["hidden", "epochs", "trees"]

Row = dict[str, Any]


@dataclass(frozen=True)
class DatasetAnalysis:
    """All that the tables need of one set, so that its predictions can be let go."""

    name: str
    errors: list[Row]
    timings: list[Row]
    sensitivity: list[Row]
    ablation: list[Row]
    shared_repeats: int
    fair: dict[str, Decomposition]  # by method: corrected, cross-fitted, on the shared repeats
    draws: dict[str, Floats]  # the same for each resample, 3 × resamples


def analyse_dataset(
    name: str, y: Classes, fits: dict[str, MethodFits], *, resamples: int, seed: int
) -> DatasetAnalysis:
    """Analyse every method on one set, in the order of ``fits``; ``y`` holds class indices."""
    half = stratified_split(y, 0.5, derive_seed(seed, name, "halves"))
    crossed = {method: cross_fit(fit.predictions, y, half) for method, fit in fits.items()}
    errors, timings, sensitivity = [], [], []
    for method, fit in fits.items():
        names = {"dataset": name, "method": method}
        by_setting = setting_errors(fit.predictions, y)
        best = int(by_setting.argmin())
        errors.append(names | _errors(fit, best, crossed[method], y))
        timings.append(names | _timings(fit, best))
        for setting, error in zip(fit.settings, by_setting, strict=True):
            axes = {axis: setting.get(axis) for axis in _AXES if method in _BUILT_IN}
            sensitivity.append(names | axes | {"setting": _describe(setting), "error": error})

    repeats = min(len(predictions) for predictions in crossed.values())
    shared = {method: predictions[:repeats] for method, predictions in crossed.items()}
    return DatasetAnalysis(
        name=name,
        errors=errors,
        timings=timings,
        sensitivity=sensitivity,
        ablation=[
            {"dataset": name, "variant": variant, "error": error}
            for variant, error in ablation_errors(fits, y, half).items()
        ],
        shared_repeats=repeats,
        fair={method: bias_variance(shared[method], y, corrected=True) for method in fits},
        draws=paired_bootstrap(shared, y, resamples, derive_seed(seed, name, "bootstrap")),
    )


def comparison_tables(analyses: list[DatasetAnalysis]) -> dict[str, pd.DataFrame]:
    """Every table of the study by name, from sets that all have the same methods."""
    methods = list(analyses[0].fair) if analyses else []
    errors = [row for analysis in analyses for row in analysis.errors]
    rows = {
        "errors": errors,
        "table2": [_table2(errors, method) for method in methods],
        "table2_fair": [_table2_fair(analyses, method) for method in methods],
        "timings": [row for analysis in analyses for row in analysis.timings],
        "sensitivity": [row for analysis in analyses for row in analysis.sensitivity],
        "ablation": [row for analysis in analyses for row in analysis.ablation],
        "differences": list(_differences(analyses, methods)),
    }
    tables = {name: pd.DataFrame(rows[name], columns=_COLUMNS[name].split()) for name in rows}
    tables["sensitivity"] = tables["sensitivity"].astype(dict.fromkeys(_AXES, "Int64"))
    cross_fitted = pd.DataFrame(
        [{row["method"]: row["cross_fitted"] for row in analysis.errors} for analysis in analyses]
    )
    return tables | {"ranks": mean_ranks(cross_fitted), "rank_tests": rank_tests(cross_fitted)}


def _describe(setting: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in setting.items())


def _errors(fit: MethodFits, best: int, crossed: Classes, y: Classes) -> Row:
    chosen = fit.predictions[:, best]
    parts, cross_fitted = bias_variance(chosen, y), error_rate(crossed, y)
    return parts._asdict() | {
        "sd": pd.Series([error_rate(repeat, y) for repeat in chosen]).std(),
        "repeats": len(chosen),
        "setting": _describe(fit.settings[best]),
        "cross_fitted": cross_fitted,
        "optimism": cross_fitted - parts.error,
    }


def _timings(fit: MethodFits, best: int) -> Row:
    return {
        "fit_seconds": fit.fit_seconds[:, best].mean(),
        "predict_seconds": fit.predict_seconds[:, best].mean(),
    }


def _table2(errors: list[Row], method: str) -> Row:
    rows = [row for row in errors if row["method"] == method]
    means = {part: np.mean([row[part] for row in rows]) for part in Decomposition._fields}
    return {"method": method, **means}


def _table2_fair(analyses: list[DatasetAnalysis], method: str) -> Row:
    means = Decomposition(*np.mean([analysis.fair[method] for analysis in analyses], axis=0))
    repeats = min(analysis.shared_repeats for analysis in analyses)
    return {"method": method, **means._asdict(), "repeats": repeats}


def _differences(analyses: list[DatasetAnalysis], methods: list[str]) -> Iterator[Row]:
    """For each set, then for their mean. The sets themselves are not resampled."""
    scopes = [("set", analysis.name, [analysis]) for analysis in analyses]
    for scope, name, sets in [*scopes, ("mean", "", analyses)]:
        for baseline, method in combinations(methods, 2):
            gaps = np.mean([np.subtract(s.fair[method], s.fair[baseline]) for s in sets], axis=0)
            draws = np.mean([s.draws[method] - s.draws[baseline] for s in sets], axis=0)
            for measure in ("error", "bias2", "variance"):
                part = Decomposition._fields.index(measure)
                low, high = interval(draws[part])
                yield {
                    "dataset": name,
                    "method": method,
                    "baseline": baseline,
                    "measure": measure,
                    "difference": gaps[part],
                    "low": low,
                    "high": high,
                    "scope": scope,
                }
