"""A method at one setting, as Python that builds it. No estimator is imported for this."""

from collections.abc import Collection
from typing import Any

from ensemble_lab.methods.own.build import Spec, import_paths, is_spec, with_estimators


class _Source(str):
    """Stands as it is in the ``repr`` of a list or a map."""

    def __repr__(self) -> str:
        return str(self)


def python_of(entry: Spec, setting: Spec) -> str:
    """The imports, and then the unfitted estimator as ``model``."""
    spec = {"estimator": entry["estimator"], "params": {**entry.get("params", {}), **setting}}
    modules = sorted({path.rpartition(".")[0] for path in import_paths(spec)})
    model = _call(spec, entry.get("tuples", ()))
    lines = [*(f"import {module}" for module in modules), "", f"model = {model}"]
    if divisor := entry.get("divisor"):
        lines += [
            "# For balanced accuracy, once it is fitted on X and y, it labels new rows by",
            f"# (model.predict_proba(new) / ({divisor})).argmax(axis=1)",
        ]
    return "\n".join(lines)


def _call(spec: Spec, tuples: Collection[str]) -> _Source:
    def arguments(params: Spec) -> str:
        written = []
        for name, given in params.items():
            value = with_estimators(given, lambda inner: _call(inner, tuples))
            if isinstance(value, list) and name.rpartition("__")[2] in tuples:
                value = tuple(value)
            written.append(f"{name}={value!r}" if name.isidentifier() else f"**{ {name: value}!r}")
        return ", ".join(written)

    direct = {name: value for name, value in spec.get("params", {}).items() if "__" not in name}
    later: dict[str, Any] = {}
    for name in spec.get("params", {}).keys() - direct.keys():
        outer, _, inner = name.partition("__")
        if is_spec(direct.get(outer)):
            params = {**direct[outer].get("params", {}), inner: spec["params"][name]}
            direct[outer] = {**direct[outer], "params": dict(sorted(params.items()))}
        else:
            later[name] = spec["params"][name]
    rest = f".set_params({arguments(dict(sorted(later.items())))})" if later else ""
    return _Source(f"{spec['estimator']}({arguments(direct)}){rest}")
