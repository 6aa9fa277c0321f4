"""Whether a run is the papers' protocol. Claims are judged, and figures published, only then."""

from collections.abc import Mapping
from typing import Any

from ensemble_lab.data.catalogue import catalogue
from ensemble_lab.errors import InputError
from ensemble_lab.plan.layout import STUDIES
from ensemble_lab.plan.settings import BUILT_IN_METHODS, Settings

# Stated here as well as in config.yaml, so that editing a preset cannot move the yardstick.
PAPER: dict[str, dict[str, Any]] = {
    "comparison": {
        "train_fraction": 0.2,
        "repeats": 10,
        "forest.repeats": 100,
        "forest.trees": list(range(25, 401, 25)),
        "ecoc.networks": 200,
        "ecoc.hidden": [2, 4, 8, 16],
        "ecoc.epochs": [2**power for power in range(1, 11)],
        "ecoc.decoding": "l1",
        "fair.resamples": 2000,
    },
    "strength": {
        "train_fraction": 0.6667,
        "trees": 500,
        "sizes": [50, 100, 150, 200],
        "search.generations": 300,
        "search.population": 50,
        "search.mutation": 0.01,
        "search.crossover": 0.6,
        "search.selection": 0.8,
        "fair.subforests": 2000,
        "fair.halvings": 5,
        "fair.baseline": 200,
    },
}


def departures(settings: Settings, study: str) -> list[str]:
    """The settings that keep a study from being the paper's. Additions to it do not."""
    given = _flatten(settings[study])
    found = [f"{study}.{key}" for key, value in PAPER[study].items() if given[key] != value]
    public = {name for name in _paper_sets(study) if catalogue()[name].public}
    if not public <= set(given["datasets"]) - set(settings["datasets"]):
        found.append(f"{study}.datasets")
    if study == "comparison" and not set(BUILT_IN_METHODS) <= set(given["methods"]):
        found.append("comparison.methods")
    return found


def describe_protocol(settings: Settings, preset: Mapping[str, Any]) -> dict[str, Any]:
    """What figures and claims need to know of the run: the fields of ``report.Context``."""
    own = [
        name
        for name in settings["datasets"]
        if any(name in settings[study]["datasets"] for study in STUDIES)
    ]
    return {
        "run": settings["run"],
        "preset": settings["preset"],
        "paper_protocol": [study for study in STUDIES if not departures(settings, study)],
        "custom_settings": [
            study
            for study in STUDIES
            if _flatten(settings[study]) != _flatten(preset[study])
            or set(own) & set(settings[study]["datasets"])
        ],
        "own_datasets": own,
    }


def require_full_paper_preset(settings: Settings) -> None:
    if settings["preset"] != "paper":
        raise InputError("publish takes only the full paper preset. Add --config preset=paper.")
    changed = [key for key in ("seed", "exclude", "datasets", "methods") if settings[key]]
    for study in STUDIES:
        changed += departures(settings, study)
        if set(settings[study]["datasets"]) != _paper_sets(study):
            changed.append(f"{study}.datasets")
    if changed:
        raise InputError(
            "publish takes only the full paper preset, and these settings differ from it: "
            f"{', '.join(dict.fromkeys(changed))}."
        )


def _paper_sets(study: str) -> set[str]:
    return {name for name, entry in catalogue().items() if study in entry.studies}


def _flatten(study: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in study.items():
        nested = isinstance(value, Mapping)
        flat |= {f"{key}.{k}": v for k, v in value.items()} if nested else {key: value}
    flat.pop("forest.splits_per_job", None)
    return flat
