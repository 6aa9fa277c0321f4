"""The rows of the strength study's tables, from its stored files."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ensemble_lab.base.store import leaves, load
from ensemble_lab.stats.means import left_out
from ensemble_lab.stats.signed_rank import signed_rank_test
from ensemble_lab.studies.strength.gains import guidance_gains
from ensemble_lab.studies.strength.measures import (
    Floats,
    Measures,
    error_bound,
    ratio,
    strength_correlation,
)
from ensemble_lab.studies.strength.regression import fit_line

# A cloud's points are rounded to a grid with at least this many steps along each side.
_GRID_STEPS = 1000

Record = dict[str, Any]
Rows = Iterator[dict[str, Any]]


@dataclass(frozen=True)
class StrengthResults:
    """What the study stores for one set."""

    forest: dict[str, float]  # error, strength and correlation of the whole forest
    trees: int
    # By size: generation, error, strength and correlation, or their file. A search can be large.
    clouds: dict[int, pd.DataFrame | Path]
    relation: dict[str, float]  # of check_relation, at the smallest size
    selection: pd.DataFrame  # of check_selection, at the smallest size
    forests: pd.DataFrame | None = None  # of compare_forests, for each repeat
    null_cloud: pd.DataFrame | Path | None = None  # of the search on shuffled votes


class Results(NamedTuple):
    sets: dict[str, StrengthResults]
    not_public: list[str]
    sizes: list[int]


def read(folder: Path, record: Record) -> Results:
    sets = {}
    for dataset in record["datasets"]:
        forest, searches = load(folder / dataset["votes"]), dataset["subforests"]
        grown = [pd.DataFrame(load(folder / file)) for file in dataset["forests"]]
        sets[dataset["name"]] = StrengthResults(
            forest=strength_correlation(forest["votes"], forest["y"])._asdict(),
            trees=len(forest["votes"]),
            clouds={int(size): folder / searches[size] for size in searches},
            relation={name: float(r) for name, r in load(folder / dataset["relation"]).items()},
            selection=pd.DataFrame(load(folder / dataset["selection"])),
            forests=pd.concat(grown) if grown else None,
            null_cloud=folder / file if (file := dataset.get("search_null")) else None,
        )
    return Results(sets, record["not_public"], record["sizes"])


def finished_part(record: Record, exists: Callable[[str], bool]) -> tuple[Record, list[str]]:
    sets = record["datasets"]
    whole = [each for each in sets if all(map(exists, leaves(each | {"name": []})))]
    left_out = [f"the data set {each['name']}" for each in sets if each not in whole]
    return record | {"datasets": whole}, left_out


def _cloud(stored: pd.DataFrame | Path) -> dict[str, Floats]:
    cloud = load(stored) if isinstance(stored, Path) else stored
    found = {name: np.asarray(cloud[name]) for name in ("generation", *Measures._fields)}
    return found | {"ratio": ratio(found["strength"], found["correlation"])}


def _null_clouds(results: Results) -> Iterator[tuple[str, int, dict[str, Floats]]]:
    for name, result in results.sets.items():
        if result.null_cloud is not None:
            yield name, min(results.sizes), _cloud(result.null_cloud)


def regressions(results: Results) -> Rows:
    """Sets that are not public get empty rows, last."""
    nulls = {(row["dataset"], row["size"]): row["r"] for row in null_regressions(results)}
    for name, result in results.sets.items():
        for size in results.sizes:
            cloud = _cloud(result.clouds[size])
            yield {
                **_regression(name, size, cloud),
                **(result.relation if size == min(results.sizes) else {}),
                "forest_error": result.forest["error"],
                "r_search_null": nulls.get((name, size), np.nan),
                "r_strength": fit_line(cloud["strength"], cloud["error"]).r,
                "r_correlation": fit_line(cloud["correlation"], cloud["error"]).r,
            }
    for name in results.not_public:
        for size in results.sizes:
            yield {"dataset": name, "size": size, "n": 0, "undefined": 0, "note": "not public"}


def null_regressions(results: Results) -> Rows:
    return (_regression(*each) for each in _null_clouds(results))


def _regression(name: str, size: int, cloud: dict[str, Floats]) -> dict[str, Any]:
    return {
        "dataset": name,
        "size": size,
        **fit_line(cloud["ratio"], cloud["error"])._asdict(),
        "best_error": cloud["error"].min(),
        "undefined": np.isnan(cloud["ratio"]).sum(),
    }


def points(results: Results) -> pd.DataFrame:
    return _points(
        (name, size, _cloud(result.clouds[size]))
        for name, result in results.sets.items()
        for size in results.sizes
    )


def null_points(results: Results) -> pd.DataFrame:
    return _points(_null_clouds(results))


def _points(clouds: Iterator[tuple[str, int, dict[str, Floats]]]) -> pd.DataFrame:
    """Each distinct point, with the generation that first reached it."""
    parts = []
    for name, size, cloud in clouds:
        defined = ~np.isnan(cloud["ratio"])
        frame = pd.DataFrame({axis: _to_grid(cloud[axis][defined]) for axis in ("error", "ratio")})
        frame["generation"] = cloud["generation"][defined]
        frame = frame.groupby(["error", "ratio"], as_index=False).min()
        parts.append(frame.assign(dataset=name, size=size))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _to_grid(values: Floats) -> Floats:
    if len(values) == 0 or np.ptp(values) == 0:
        return values
    # Multiples of a power of two end in zero bytes, which compress well.
    step = 2.0 ** np.floor(np.log2(np.ptp(values) / _GRID_STEPS))
    return np.round(values / step) * step


def held_out(results: Results) -> Rows:
    for name, result in results.sets.items():
        errors = result.selection.pivot(index="halving", columns="selection", values="error")
        for selection in result.selection["selection"].unique():
            yield {
                "dataset": name,
                "selection": selection,
                "error": errors[selection].mean(),
                "sd": errors[selection].std(),
                "sd_from_forest": (errors[selection] - errors["forest"]).std(),
            }


def bounds(results: Results) -> Rows:
    for name, result in results.sets.items():
        bound = float(error_bound(result.forest["strength"], result.forest["correlation"]))
        gap = bound - result.forest["error"]
        yield {"dataset": name, "trees": result.trees, **result.forest, "bound": bound, "gap": gap}


def forests(results: Results) -> Rows:
    """Means over the splits; one that is undefined on any split stays so."""
    for name, result in results.sets.items():
        if result.forests is not None:
            for (forest, trees), rows in result.forests.groupby(["forest", "trees"]):
                means = rows[list(Measures._fields)].mean(skipna=False)
                yield {"dataset": name, "forest": forest, "trees": trees, **means}


def tests(results: Results) -> Rows:
    # One value per set: the halvings of one forest are not independent.
    means = [
        result.selection.groupby("selection")["error"].mean() for result in results.sets.values()
    ]
    samples = {
        "held_out_correlation": [result.relation["r_held_out"] for result in results.sets.values()],
        "gain_over_forest": [error["forest"] - error["error"] for error in means],
        "ratio_gain_over_random": [error["random"] - error["ratio"] for error in means],
        "error_gain_over_random": [error["random"] - error["error"] for error in means],
    }
    if any("pruned" in error for error in means):
        gains = [error["random"] - error.get("pruned", np.nan) for error in means]
        samples["pruned_gain_over_random"] = gains
    if grown := list(forests(results)):
        guided = guidance_gains(pd.DataFrame(grown))
        samples |= {f"guided_{name}_gain": list(guided[name]) for name in ("error", "ratio")}
    for test, values in samples.items():
        result = signed_rank_test(values)
        undefined = left_out(compress(results.sets, np.isnan(values)), "The test")
        note = "; ".join(filter(None, [result.note, undefined]))
        yield {"test": test, **result._asdict(), "note": note}
