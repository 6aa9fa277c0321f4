"""Build a user's classifier from its entry under ``methods:``."""

import re
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir, contextmanager, redirect_stdout
from importlib import import_module
from inspect import signature
from itertools import product
from pathlib import Path
from types import ModuleType
from typing import Any

from ensemble_lab.base.errors import InputError, did_you_mean

Spec = Mapping[str, Any]

# YAML reads these as text, which is never what their writer meant.
_EXPONENT_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")


def grid_settings(method: Spec) -> list[dict[str, Any]]:
    """Every combination of the grid's values; one empty setting if there is no grid."""
    grid = dict(sorted(method.get("grid", {}).items()))
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def build_estimator(spec: Spec, key: str, setting: Spec | None = None) -> Any:
    """The estimator of ``spec``, with a grid ``setting`` on top. ``key`` names it in errors."""
    unknown = set(spec) - {"estimator", "params", *(["grid"] if setting is not None else [])}
    if unknown or not isinstance(spec.get("params", {}), Mapping):
        raise InputError(f"{key}: a nested estimator has `estimator` and a map of `params`, only.")
    factory = import_object(spec["estimator"], f"{key}.estimator")
    given = {name: ("params", value) for name, value in spec.get("params", {}).items()}
    given |= {name: ("grid", value) for name, value in (setting or {}).items()}
    if isinstance(inner := given.get("estimator", ("", None))[1], str):
        raise InputError(f"{key}.params.estimator: write it as {{estimator: {inner}}}.")
    keys = {name: f"{key}.{section}.{name}" for name, (section, _) in given.items()}
    values = {name: _build_value(value, keys[name]) for name, (_, value) in given.items()}
    with contained(key), blaming(key, keys):
        direct = {name: value for name, value in values.items() if "__" not in name}
        # A signature is slow to read, beside a fit on a few rows.
        if any(isinstance(value, list) for value in direct.values()):
            defaults = {name: p.default for name, p in signature(factory).parameters.items()}
            direct = _with_tuples(direct, defaults)
        estimator = factory(**direct)
        if nested := {name: value for name, value in values.items() if "__" in name}:
            estimator.set_params(**_with_tuples(nested, parameters_of(estimator)))
        for part in (estimator, *parameters_of(estimator).values()):
            _check_values(part)
    return estimator


def seed_estimator(estimator: Any, seed: int) -> None:
    """Set every ``random_state``, nested ones too, that the user left open."""
    unset = {
        name: (seed + position) % 2**32
        for position, (name, value) in enumerate(sorted(parameters_of(estimator).items()))
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    if unset:
        estimator.set_params(**unset)


def parts_of(value: Any) -> Iterator[Any]:
    """A value of the config, and all that it holds at any depth."""
    yield value
    if isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from parts_of(item)


def import_paths(value: Any) -> Iterator[str]:
    """The import path of every estimator in a method's entry."""
    return (part["estimator"] for part in parts_of(value) if is_spec(part))


def tuple_parameters(spec: Spec, key: str) -> list[str]:
    """The parameters, of any estimator in the entry, whose lists are passed as tuples."""
    signatures = [signature(import_object(path, key)) for path in import_paths(spec)]
    parameters = [parameter for each in signatures for parameter in each.parameters.values()]
    return sorted({each.name for each in parameters if isinstance(each.default, tuple)})


@contextmanager
def blaming(key: str, parameter_keys: Mapping[str, str]) -> Iterator[None]:
    """Put an estimator's complaint under the key of the parameter that it names, else ``key``."""
    try:
        yield
    except Exception as error:
        blamed = re.findall(r"^\w+(?= must )|(?<=')\w+(?=')", str(error))[:1]
        named = [k for name, k in parameter_keys.items() if set(blamed) & set(name.split("__"))]
        raise InputError(f"{named[-1] if named else key}: {error}") from error


@contextmanager
def contained(key: str) -> Iterator[None]:
    """Run a user's code, which may change the working folder or try to end the program."""
    try:
        with chdir(Path.cwd()):
            yield
    except SystemExit as stop:
        raise InputError(f"{key} called sys.exit({stop.code!r}) before it had finished.") from None


def import_object(path: str, key: str) -> Any:
    module_name, _, name = path.rpartition(".")
    if not module_name or module_name.endswith(".py") or name == "py" or "/" in path:
        raise InputError(
            f'{key}: "{path}" is not an import path. Write module.Class, as in sklearn.svm.SVC,'
            " or my_method.MyClassifier for a file my_method.py beside the config."
        )
    module = _import(module_name, key)
    if not callable(getattr(module, name, None)):
        where = f" It was loaded from {getattr(module, '__file__', None)}."
        hint = did_you_mean(name, dir(module)) or where
        raise InputError(f'{key}: {module_name} has no class "{name}".{hint}')
    return getattr(module, name)


def _import(name: str, key: str) -> ModuleType:
    """The file may double as a script, which prints, changes folder or exits as it loads."""
    # Bytecode is checked by size and second, which a quick edit can leave unchanged.
    sys.dont_write_bytecode = True
    try:
        with chdir(Path.cwd()), redirect_stdout(sys.stderr):
            return import_module(name)
    except SystemExit:
        raise InputError(
            f'{key}: "{name}" exits as it is imported. Put its script part under'
            ' `if __name__ == "__main__":`.'
        ) from None
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.name == "<module>"]
        where = f" ({frames[0].filename}, line {frames[0].lineno})" if frames else ""
        raise InputError(
            f'{key}: "{name}" cannot be imported. {type(error).__name__}: {error}{where}'
        ) from error


def _with_tuples(values: Spec, defaults: Spec) -> dict[str, Any]:
    """YAML has only lists, and some parameters take only tuples."""
    return {
        name: tuple(value)
        if isinstance(value, list) and isinstance(defaults.get(name), tuple)
        else value
        for name, value in values.items()
    }


def _check_values(part: Any) -> None:
    """Estimators, scikit-learn's and ours, would check their values only once training starts."""
    if hasattr(type(part), "_parameter_constraints"):
        part._validate_params()
    elif type(part).__module__.startswith("ensemble_lab."):
        part._check_parameters()


def parameters_of(estimator: Any) -> dict[str, Any]:
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


def is_spec(value: Any) -> bool:
    return isinstance(value, Mapping) and isinstance(value.get("estimator"), str)


def _build_value(value: Any, key: str) -> Any:
    return with_estimators(value, lambda spec: build_estimator(spec, key))


def with_estimators(value: Any, build: Callable[[Spec], Any]) -> Any:
    """A value of the config as Python has it, with what ``build`` gives for each estimator."""
    if is_spec(value):
        return build(value)
    if isinstance(value, list):
        return [with_estimators(item, build) for item in value]
    if isinstance(value, str) and _EXPONENT_NUMBER.fullmatch(value):
        return float(value)
    if isinstance(value, Mapping):
        # Cluster jobs and --config give keys as text, and class_weight's are class indices.
        return {
            int(name) if str(name).isdecimal() else name: with_estimators(item, build)
            for name, item in value.items()
        }
    return None if value == "None" else value
