"""Whether a run is the papers' protocol. Only then are claims judged. And what may be published."""

from collections.abc import Mapping
from typing import Any

from ensemble_lab.base.errors import InputError
from ensemble_lab.data.catalogue import catalogue
from ensemble_lab.methods.method import built_in_methods
from ensemble_lab.run.context import Context
from ensemble_lab.run.settings import Settings
from ensemble_lab.studies.study import studies

# With another value for one of these, a study is no rerun.
_DEFINING = {"folds", "tuning", "ensemble"}
# The paper preset is published whole, and each of these in a folder of its own, with a few files.
BRIEF_PRESETS = ("replication", "robustness")


def departures(settings: Settings, study: str, *, additions: bool = True) -> list[str]:
    """The settings that keep a study from being the paper's.

    ``additions`` of sets, methods and further metrics do not, nor does leaving out our guided
    forest, unless that is false.
    """
    given = _flatten(settings[study])
    sets = [name for name, entry in catalogue().items() if study in entry.studies]
    paper = {**studies()[study].protocol, "datasets": sets}
    for key in {"datasets", "methods"} & paper.keys():
        given[key], paper[key] = set(given[key]), set(paper[key])
    if additions:
        paper["datasets"] = {name for name in sets if catalogue()[name].public}
        given["datasets"] -= set(settings["datasets"])
        given |= {key: given[key] & paper[key] for key in {"datasets", "methods"} & paper.keys()}
        given |= {"metrics": given.get("metrics", [])[:1], "control": None}
        if given.get("scaling") == "standard":
            given["scaling"] = None
        if given.get("forests.repeats") == 0:
            given |= {key: paper[key] for key in paper if key.startswith("forests.")}
    return [f"{study}.{key}" for key, value in paper.items() if given.get(key) != value]


def describe_protocol(settings: Settings, preset: Mapping[str, Any], *names: str) -> dict[str, Any]:
    """What figures and claims need to know of these studies: the fields of ``Context``."""
    own = {name: settings["datasets"].keys() & settings[name]["datasets"] for name in names}
    return {
        "run": settings["run"],
        "preset": settings["preset"],
        "paper_protocol": [name for name in names if not departures(settings, name)],
        "custom_settings": [
            name
            for name in names
            if own[name] or _flatten(settings[name]) != _flatten(preset[name])
        ],
        "own_datasets": sorted(set().union(*own.values())),
        **own_parts(settings, *names),
        **settings["style"],
        **({"tuning": settings["comparison"]["tuning"]} if "comparison" in names else {}),
        "remarks": {n: code.load()(settings) for n in names if (code := studies()[n].remark)},
    }


def own_parts(settings: Settings, *names: str) -> dict[str, list[str]]:
    """The user's methods, and the studies that are the user's own and no rerun of their paper."""
    methods = settings["comparison"]["methods"] if "comparison" in names else []
    own = {name: settings["methods"][name] for name in methods if name in settings["methods"]}
    return {
        "own_methods": list(own),
        "adjusted_methods": [name for name, entry in own.items() if _is_built_in(name, entry)],
        "own_studies": [name for name in names if not _is_rerun(settings, name)],
    }


def _is_built_in(name: str, entry: Mapping[str, Any]) -> bool:
    if name not in built_in_methods() or "method" in entry:
        return entry.get("method") == name
    return entry["estimator"] == built_in_methods()[name].fixed.get("method", {}).get("estimator")


def _is_rerun(settings: Settings, name: str) -> bool:
    """Whether it has some of the paper's sets and methods, and splits and chooses in its way."""
    given, paper = settings[name], studies()[name].protocol
    sets = [catalogue()[each] for each in given["datasets"] if each not in settings["datasets"]]
    return (
        any(name in entry.studies and entry.public for entry in sets)
        and ("methods" not in paper or bool({*given["methods"]} & {*paper["methods"]}))
        and all(given.get(key, paper[key]) == paper[key] for key in _DEFINING & {*paper})
    )


def require_unchanged_preset(settings: Settings, preset: Mapping[str, Any]) -> None:
    if (name := settings["preset"]) not in ("paper", *BRIEF_PRESETS):
        raise InputError(
            f"publish takes only the full paper preset, or {' or '.join(BRIEF_PRESETS)}."
            " Add --config preset=paper."
        )
    changed = [key for key in ("seed", "exclude", "datasets") if settings[key]]
    changed += ["methods"] * (settings["methods"] != preset.get("methods", {}))
    changed += ["style"] * (settings["style"] != {"width": Context.width, "notes": Context.notes})
    for study in studies():
        given, wanted = _flatten(settings[study]), _flatten(preset[study])
        if name == "paper":
            changed += departures(settings, study, additions=False)
        else:
            changed += [f"{study}.{key}" for key in wanted if given[key] != wanted[key]]
    if changed:
        raise InputError(
            f"publish takes only the full {name} preset, and these settings differ from it: "
            f"{', '.join(changed)}."
        )


def _flatten(study: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in study.items():
        nested = isinstance(value, Mapping)
        flat |= {f"{key}.{k}": v for k, v in value.items()} if nested else {key: value}
    return {key: value for key, value in flat.items() if not key.endswith("splits_per_job")}
