"""Turn a config into the complete, checked settings of a run."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from ensemble_lab.data.catalogue import catalogue
from ensemble_lab.errors import InputError, did_you_mean
from ensemble_lab.plan.layout import STUDIES, folder_name
from ensemble_lab.plan.schema import coerce, load_schema, validate

Settings = dict[str, Any]

BUILT_IN_METHODS = ("forest", "ecoc", "ecoc-bw")


def resolve_settings(
    config: Mapping[str, Any], schema_path: Path, config_files: Sequence[Path] = ()
) -> Settings:
    """``config`` is ``config.yaml`` with the user's settings on top."""
    schema = load_schema(schema_path)
    given = {key: value for key, value in config.items() if key != "presets"}
    given["exclude"] = given["exclude"] or []
    given = coerce(given, schema)
    validate(given, schema)
    settings = coerce(_merge(config["presets"][given["preset"]], given), schema)
    validate(settings, schema)

    settings["run"] = _run_name(settings, config_files)
    _choose_methods(settings, listed="methods" in given["comparison"])
    _check_names("exclude", settings["exclude"], [*catalogue(), *settings["datasets"]], "datasets")
    for study in STUDIES:
        _choose_datasets(settings, study, listed="datasets" in given[study])
    _order_grids(settings)
    return settings


def _merge(base: Mapping[str, Any], overlay: Mapping[str, Any]) -> Settings:
    merged = dict(base)
    for key, value in overlay.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _merge(merged[key], value) if nested else value
    return merged


def _run_name(settings: Settings, config_files: Sequence[Path]) -> str:
    name = settings["run"]
    if name is None:
        return folder_name(config_files[-1].stem) if config_files else settings["preset"]
    if name != folder_name(name):
        raise InputError(f'run: "{name}" cannot name a folder. Try "{folder_name(name)}".')
    return name


def _choose_methods(settings: Settings, *, listed: bool) -> None:
    own, comparison = settings["methods"], settings["comparison"]
    for name in own:
        # Figures show the forest under a longer name, and the others in capitals.
        if name.casefold() in (*BUILT_IN_METHODS, "random forest"):
            raise InputError(f'methods.{name}: "{name}" is built in. Give yours another name.')
    if not listed:
        comparison["methods"] = list(dict.fromkeys([*comparison["methods"], *own]))
    _check_names("comparison.methods", comparison["methods"], [*BUILT_IN_METHODS, *own], "methods")


def _choose_datasets(settings: Settings, study: str, *, listed: bool) -> None:
    own, names = settings["datasets"], settings[study]["datasets"]
    if not listed:
        # Supplying a set that is not public fills its place in its own study, and no other.
        elsewhere = [n for n, e in catalogue().items() if not e.public and study not in e.studies]
        names = list(dict.fromkeys([*names, *(name for name in own if name not in elsewhere)]))
    _check_names(f"{study}.datasets", names, [*catalogue(), *own], "datasets")
    settings[study]["datasets"] = [name for name in names if name not in settings["exclude"]]


def _check_names(key: str, names: Sequence[str], known: Collection[str], section: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(
                f'{key}: "{name}" is not known.{did_you_mean(name, known)}'
                f" Define your own under `{section}:`."
            )


def _order_grids(settings: Settings) -> None:
    comparison, strength = settings["comparison"], settings["strength"]
    comparison["forest"]["trees"].sort()
    comparison["ecoc"]["hidden"].sort()
    comparison["ecoc"]["epochs"].sort()
    strength["sizes"].sort()
    if strength["datasets"] and strength["sizes"][-1] > strength["trees"]:
        raise InputError(
            f"strength.sizes: a sub-forest of {strength['sizes'][-1]} trees does not fit in a"
            f" forest of {strength['trees']}. Lower the sizes or raise strength.trees."
        )
