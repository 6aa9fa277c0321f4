"""Say, before any training, which splits of a set cannot be made and which will mislead."""

from collections.abc import Mapping
from typing import Any

from ensemble_lab.data.datasets import Dataset
from ensemble_lab.errors import InputError
from ensemble_lab.plurals import counted
from ensemble_lab.user_tables.context import listed, quoted

# From here on, always naming the commonest class has an error that looks good.
_LOPSIDED = 0.8


def check_splits(name: str, study: Mapping[str, Any], dataset: Dataset) -> list[str]:
    """The warnings for the set under the settings of the study ``name``."""
    if refusal := _impossible(name, study, dataset):
        raise InputError(f"{dataset.name}: {refusal}")
    warnings = []
    lone = [quoted(label) for label, groups in dataset.class_groups.items() if groups == 1]
    if lone and not dataset.test_rows:
        if dataset.classes - len(lone) < 2:
            raise InputError(
                f"{dataset.name}: fewer than two classes have rows in more than one "
                f"{quoted(dataset.group)}, so nothing could be both learnt and tested. Choose "
                "another group, or none."
            )
        warnings.append(
            f"all rows of a class are in one {quoted(dataset.group)}, so it is never both learnt "
            f"and tested: {listed(lone)}. To leave it out, name it in `drop_classes`."
        )
    if study.get("metrics", [""])[0] == "error" and dataset.class_rows:
        label = max(dataset.class_rows, key=dataset.class_rows.__getitem__)
        if (share := dataset.class_rows[label] / (dataset.rows - dataset.test_rows)) >= _LOPSIDED:
            warnings.append(
                f"always saying {quoted(label)} has an error of only {1 - share:.1%}, so error may "
                "rank first a method that finds no other class. To choose and rank by balanced "
                "accuracy, set `comparison: {metrics: [balanced_accuracy, error]}`."
            )
    return [f"{dataset.name}: {warning}" for warning in warnings]


def _impossible(name: str, study: Mapping[str, Any], dataset: Dataset) -> str:
    folds, tuned, groups = study.get("folds"), study.get("tuning") == "inner", dataset.groups
    has = f"{quoted(dataset.group)} has {counted(groups, 'group')}"
    if dataset.test_rows:
        if tuned and groups == 1:
            return f"inner tuning needs two groups in the training file, and {has}."
        # The strength study's checks and cross-fitting both halve the test rows.
        if not tuned and 1 in (dataset.test_groups, dataset.test_rows):
            way_out = "set `tuning: inner`" if "tuning" in study else "turn that study off"
            return (
                f"the {name} study halves the test rows, and the test file has only one "
                f"{'group' if groups else 'row'}. Add to it, or {way_out}."
            )
    elif folds and folds > (groups or dataset.rows):
        found = has if groups else f"it has {counted(dataset.rows, 'row')}"
        return f"{found}, too few for {folds} folds. Lower {name}.folds."
    elif 0 < groups < 4 and (not folds or (folds == 2 and tuned)):
        return (
            f"{has}, and the {name} study needs two on each side of a split. With three groups, "
            "the comparison can run with `folds: 3`, once the strength study is turned off."
        )
    return ""
