"""The ensemble that ``strength.ensemble`` names: how it is grown, and what that costs."""

import math
from typing import Any, NamedTuple

from ensemble_lab.base.costs import Cost, tree_seconds
from ensemble_lab.base.errors import InputError
from ensemble_lab.base.keys import Code, Content
from ensemble_lab.data.datasets import Dataset
from ensemble_lab.methods.method import Options, built_in_methods
from ensemble_lab.methods.own.method import code_of, files_of, forest_seconds

_FOREST = Code(f"{__package__}.members:forest_members")


class Ensemble(NamedTuple):
    """``grow`` gives its ``Members``. It is called as ``forest_members`` is, with ``options``."""

    grow: Code
    options: dict[str, Any]
    input: str = "filled"
    uses: tuple[Code | Content, ...] = ()
    note: str = ""
    """What it is fitted with, beyond its entry's ``params``."""
    is_guess: bool = False

    @property
    def is_forest(self) -> bool:
        return self.grow == _FOREST

    def cost(self, dataset: Dataset, rows: int, trees: int) -> Cost:
        advice = "the strength study's forests: lower strength.trees"
        megabytes = 50e-6 * dataset.cells + trees * (12e-6 * (dataset.rows - rows) + 1e-6 * rows)
        if self.is_forest:
            drawn, guided = math.sqrt(dataset.features), self.options["guided"]
            seconds = 1.2 * trees * tree_seconds(rows, dataset.classes, drawn, guided)
            return Cost(1 + seconds, megabytes, advice=advice)
        # scikit-learn's trees have about a node for each row, and a number there for each class.
        megabytes += 1e-6 * trees * rows * (80 + 8 * dataset.classes)
        seconds = trees / 1000 * forest_seconds(dataset, rows)
        return Cost(3 + seconds, megabytes, guesses=self.is_guess, advice=advice)


def ensemble_of(settings: Options) -> Ensemble:
    """Refuses a method whose members do not vote."""
    strength, entry = settings["strength"], _entry(settings)
    name, trees = strength["ensemble"], strength["trees"]
    if "guided" in entry:
        return Ensemble(_FOREST, {"guided": entry["guided"]})
    if not entry:
        raise InputError(f'strength.ensemble: "{name}" has no members that vote.')
    from ensemble_lab.studies.strength.estimators import size_parameter

    spec = {key: entry[key] for key in ("estimator", "params") if key in entry}
    key, setting, fewest = f"methods.{name}", _first_values(entry), strength["sizes"][-1]
    sized = size_parameter(spec, key, setting, fewest)
    options = {"spec": spec, "key": key, "setting": setting}
    whole = setting | ({sized: trees} if sized else {})
    return Ensemble(
        Code(f"{__package__}.estimators:estimator_members"),
        options | ({"sized": sized} if sized else {"fewest": fewest}),
        entry.get("input", "scaled"),
        (*code_of(spec | {"grid": setting}), *files_of({**entry, "grid": setting}, key)),
        f'Note: the strength study fits "{name}"{_with(whole)}.' if whole else "",
        is_guess=name in settings["methods"],
    )


def remark(settings: Options) -> str:
    """For the report, where the ensemble is not the paper's."""
    if (name := settings["strength"]["ensemble"]) == "forest":
        return ""
    setting = _first_values(_entry(settings))
    shown = {key: value for key, value in setting.items() if not key.endswith("n_estimators")}
    return (
        f'The trees are the members of "{name}"{_with(shown)}, and the majority of their votes wins'
    )


def _entry(settings: Options) -> Options:
    """As under ``methods:``. Of the forests, it says only whether they are ``guided``."""
    name = settings["strength"]["ensemble"]
    entry = settings["methods"].get(name, {"method": name})
    if "estimator" in entry:
        return entry
    method = built_in_methods()[entry["method"]]
    if method.section == "forest":
        return {"guided": "guided" in method.fixed}
    described = method.described(settings["comparison"])
    return described and {**described, **entry}


def _first_values(entry: Options) -> dict[str, Any]:
    """The study chooses no setting."""
    return {key: values[0] for key, values in sorted(entry.get("grid", {}).items())}


def _with(setting: Options) -> str:
    words = " and ".join(f"{key}={value!r}" for key, value in setting.items())
    return words and f" with {words}"
