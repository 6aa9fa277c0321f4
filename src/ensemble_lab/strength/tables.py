"""The strength study's tables, from stored results."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ensemble_lab.strength.measures import Floats, error_bound, ratio
from ensemble_lab.strength.regression import fit_line
from ensemble_lab.strength.signed_rank import signed_rank_test

_COLUMNS = {
    "regressions": "dataset size slope intercept r n r_random r_null r_held_out "
    "best_error forest_error undefined note",
    "points": "dataset size ratio error",
    "held_out": "dataset selection error sd",
    "bound": "dataset trees error strength correlation bound gap",
    "strength_tests": "test sets median mean positive p direction note",
}

# A cloud's points are rounded to a grid with at least this many steps along each side.
_GRID_STEPS = 1000

Results = dict[str, "StrengthResults"]
Rows = Iterator[dict[str, Any]]


@dataclass(frozen=True)
class StrengthResults:
    """What the study stores for one set."""

    forest: dict[str, float]  # error, strength and correlation of the whole forest
    trees: int
    clouds: dict[int, pd.DataFrame]  # by size: generation, error, strength, correlation
    relation: dict[str, float]  # of check_relation, at the smallest size
    selection: pd.DataFrame  # of check_selection, at the smallest size


def strength_tables(
    results: dict[str, StrengthResults], not_public: list[str], sizes: list[int]
) -> dict[str, pd.DataFrame]:
    """Every table of the study by name. Sets in ``not_public`` get empty regressions, last."""
    rows = {
        "regressions": _regressions(results, not_public, sizes),
        "held_out": _held_out(results),
        "bound": _bounds(results),
        "strength_tests": _tests(results),
    }
    tables = {name: pd.DataFrame(rows[name], columns=_COLUMNS[name].split()) for name in rows}
    return tables | {"points": _points(results, sizes)}


def _cloud(result: StrengthResults, size: int) -> tuple[Floats, Floats]:
    cloud = result.clouds[size]
    return ratio(cloud["strength"], cloud["correlation"]), cloud["error"].to_numpy(np.float64)


def _regressions(results: Results, not_public: list[str], sizes: list[int]) -> Rows:
    for name, result in results.items():
        for size in sizes:
            ratios, errors = _cloud(result, size)
            yield {
                "dataset": name,
                "size": size,
                **fit_line(ratios, errors)._asdict(),
                **(result.relation if size == min(sizes) else {}),
                "best_error": errors.min(),
                "forest_error": result.forest["error"],
                "undefined": np.isnan(ratios).sum(),
            }
    for name in not_public:
        for size in sizes:
            yield {"dataset": name, "size": size, "n": 0, "undefined": 0, "note": "not public"}


def _points(results: Results, sizes: list[int]) -> pd.DataFrame:
    parts = []
    for name, result in results.items():
        for size in sizes:
            ratios, errors = _cloud(result, size)
            defined = ~np.isnan(ratios)
            points = pd.DataFrame(
                {"ratio": _to_grid(ratios[defined]), "error": _to_grid(errors[defined])}
            )
            points = points.drop_duplicates().sort_values(["error", "ratio"])
            parts.append(points.assign(dataset=name, size=size))
    columns = _COLUMNS["points"].split()
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)


def _to_grid(values: Floats) -> Floats:
    if len(values) == 0 or np.ptp(values) == 0:
        return values
    # Multiples of a power of two end in zero bytes, which compress well.
    step = 2.0 ** np.floor(np.log2(np.ptp(values) / _GRID_STEPS))
    return np.round(values / step) * step


def _held_out(results: Results) -> Rows:
    for name, result in results.items():
        for selection, errors in result.selection.groupby("selection", sort=False)["error"]:
            yield {
                "dataset": name,
                "selection": selection,
                "error": errors.mean(),
                "sd": errors.std(),
            }


def _bounds(results: Results) -> Rows:
    for name, result in results.items():
        bound = float(error_bound(result.forest["strength"], result.forest["correlation"]))
        gap = bound - result.forest["error"]
        yield {"dataset": name, "trees": result.trees, **result.forest, "bound": bound, "gap": gap}


def _tests(results: Results) -> Rows:
    # One value per set: the halvings of one forest are not independent.
    means = [result.selection.groupby("selection")["error"].mean() for result in results.values()]
    samples = {
        "held_out_correlation": [result.relation["r_held_out"] for result in results.values()],
        "gain_over_forest": [error["forest"] - error["error"] for error in means],
        "ratio_gain_over_random": [error["random"] - error["ratio"] for error in means],
        "error_gain_over_random": [error["random"] - error["error"] for error in means],
    }
    for test, values in samples.items():
        yield {"test": test, **signed_rank_test(values)._asdict()}
