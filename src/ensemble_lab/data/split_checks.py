"""Say, before any training, which splits of a set cannot be made and which will mislead."""

from collections.abc import Mapping
from typing import Any

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.words import counted, listed, quoted
from ensemble_lab.data.datasets import Dataset, is_lopsided
from ensemble_lab.data.splits import scheme_of
from ensemble_lab.data.user_tables.context import INDEPENDENT


def check_splits(
    name: str, study: Mapping[str, Any], dataset: Dataset, *, exact_folds: bool = True
) -> list[str]:
    """The warnings for the set under the settings of the study ``name``.

    Without ``exact_folds``, a set that has too few groups or rows gets fewer folds.
    """
    undoing = f" {INDEPENDENT}" if dataset.groups else ""
    if refusal := _impossible(name, study, dataset, exact_folds):
        raise InputError(f"{dataset.name}: {refusal}{undoing}")
    warnings = []
    lone = [quoted(label) for label, groups in dataset.class_groups.items() if groups == 1]
    if lone and not dataset.test_rows:
        if dataset.classes - len(lone) < 2:
            raise InputError(
                f"{dataset.name}: fewer than two classes have rows in more than one "
                f"{dataset.unit}, so nothing could be both learnt and tested. Choose another "
                f"group.{undoing}"
            )
        warnings.append(
            f"all rows of a class are in one {dataset.unit}, so it is never both learnt "
            f"and tested: {listed(lone)}. To leave it out, name it in `drop_classes`."
        )
    # Only where the user asks for the error, or where a paper's sets keep their protocol.
    if study.get("metrics", [""])[0] == "error" and is_lopsided(dataset.class_rows.values()):
        label = max(dataset.class_rows, key=dataset.class_rows.__getitem__)
        share = dataset.class_rows[label] / (dataset.rows - dataset.test_rows)
        warnings.append(
            f"always saying {quoted(label)} has an error of only {1 - share:.1%}, so error may "
            "rank first a method that finds no other class. To choose and rank by balanced "
            "accuracy, set `comparison: {metrics: [balanced_accuracy, error]}`."
        )
    return [f"{dataset.name}: {warning}" for warning in warnings]


def _impossible(name: str, study: Mapping[str, Any], dataset: Dataset, exact_folds: bool) -> str:
    folds = scheme_of(study, dataset).options.get("folds")
    folds = study["folds"] if folds and exact_folds else folds
    tuned, groups = study.get("tuning") == "inner", dataset.groups
    has = f"{quoted(dataset.group)} has {counted(groups, 'group')}"
    if not dataset.group:
        has = f"it has {counted(groups, 'row')} beside their copies"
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
        return f"{found}, too few for {folds} folds." + (
            f" Lower {name}.folds." if groups != 1 else ""
        )
    elif 0 < groups < 4 and (not folds or (folds == 2 and tuned)):
        return (
            f"{has}, and the {name} study needs two on each side of a split. With three groups, "
            "the comparison can run with `folds: 3`, once the strength study is turned off."
        )
    return ""
