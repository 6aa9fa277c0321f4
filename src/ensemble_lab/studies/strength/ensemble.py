"""The ensemble that ``strength.ensemble`` names: how it is grown, and what that costs."""

import math
from typing import Any, NamedTuple

from ensemble_lab.costs import Cost, tree_seconds
from ensemble_lab.data.datasets import Dataset
from ensemble_lab.errors import InputError
from ensemble_lab.keys import Code
from ensemble_lab.methods.method import built_in_methods
from ensemble_lab.methods.own.build import grid_settings
from ensemble_lab.methods.own.method import code_of, forest_seconds
from ensemble_lab.settings import Settings

_FOREST = Code(f"{__package__}.members:forest_members")


class Ensemble(NamedTuple):
    """``grow(parts, seed=…, threads=…, progress=…, **options)`` gives its ``Members``."""

    grow: Code
    options: dict[str, Any]
    input: str = "filled"
    uses: tuple[Code, ...] = ()
    note: str = ""
    """Where it is not fitted as its entry says."""

    @property
    def is_forest(self) -> bool:
        return self.grow == _FOREST

    def cost(self, dataset: Dataset, rows: int) -> Cost:
        trees, advice = self.options["trees"], "the strength study's forests: lower strength.trees"
        megabytes = 50e-6 * dataset.cells + trees * (12e-6 * (dataset.rows - rows) + 1e-6 * rows)
        if self.is_forest:
            drawn, guided = math.sqrt(dataset.features), self.options["guided"]
            seconds = 1.2 * trees * tree_seconds(rows, dataset.classes, drawn, guided)
            return Cost(1 + seconds, megabytes, advice=advice)
        # scikit-learn's trees have about a node for each row, and a number there for each class.
        megabytes += 1e-6 * trees * rows * (80 + 8 * dataset.classes)
        seconds = trees / 1000 * forest_seconds(dataset, rows)
        return Cost(3 + seconds, megabytes, guesses=1, advice=advice)


def ensemble_of(settings: Settings) -> Ensemble:
    """Refuses a method whose members do not vote."""
    name, trees = settings["strength"]["ensemble"], settings["strength"]["trees"]
    entry = settings["methods"].get(name, {"method": name})
    if "method" in entry:
        method = built_in_methods()[entry["method"]]
        if method.section == "forest":
            return Ensemble(_FOREST, {"trees": trees, "guided": "guided" in method.fixed})
        if not (entry := method.described(settings["comparison"])):
            raise InputError(f'strength.ensemble: "{name}" has no members that vote.')
    from ensemble_lab.studies.strength.estimators import build_ensemble

    spec = {key: entry[key] for key in ("estimator", "params") if key in entry}
    # The study chooses no setting.
    [setting] = grid_settings({"grid": {key: v[:1] for key, v in entry.get("grid", {}).items()}})
    options = {"spec": spec, "key": f"methods.{name}", "setting": setting, "trees": trees}
    build_ensemble(**options)
    taken = {key: repr(value) for key, value in setting.items()}
    if (spec.get("params", {}) | setting).get("n_estimators", trees) != trees:
        taken["n_estimators"] = f"{trees}, from strength.trees"
    words = " and ".join(f"{key}={value}" for key, value in taken.items())
    return Ensemble(
        Code(f"{__package__}.estimators:estimator_members"),
        options,
        entry.get("input", "scaled"),
        code_of(spec | {"grid": setting}),
        words and f'Note: the strength study fits "{name}" with {words}.',
    )
