"""Label a user's new rows with a method that is fitted on all the labelled ones."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.keys import Code, digest
from ensemble_lab.data.scaling import Scaling
from ensemble_lab.data.user_tables.facts import new_fingerprint
from ensemble_lab.data.user_tables.read import read_table
from ensemble_lab.methods.own.build import grid_settings


def label_new_rows(
    source: Mapping[str, Any],
    content: list[str],
    *,
    fit: Code,
    options: dict[str, Any],
    prepare: Code,
    prepare_options: dict[str, Any],
    axes: tuple[str, ...],
    setting: int,
    seed: int,
) -> pd.DataFrame:
    """It runs the code that was scored. ``content`` is what the files held as the run began."""
    reading = read_table(**source)
    table, new_rows = reading.table, reading.new_rows
    if [table.fingerprint(), digest(table.classes), new_fingerprint(reading)] != content:
        raise InputError(f"{source['path']} or {source['predict']} changed. Start the run again.")
    scaling = Scaling.of(table.X)
    X, X_new = (prepare.load()(scaling, rows, **prepare_options) for rows in (table.X, new_rows))
    options, setting = _narrowed(options, axes, setting)
    result = fit.load()(X, table.y, X_new, seed=seed, **options)
    predicted = np.array(table.classes, dtype=object)[result.predictions[setting]]
    labels = pd.DataFrame({"row": np.arange(len(predicted)) + 1, "predicted": predicted})
    if result.scores is not None and result.probabilities[setting]:
        clash = {*labels.columns} & {*table.classes}
        names = [f"class {name}" if clash else name for name in table.classes]
        labels = labels.join(pd.DataFrame(result.scores[setting], columns=names))
    for place, (name, cells) in enumerate(reading.new_names.items(), start=1):
        while name in labels:
            name = f"file {name}"
        labels.insert(place, name, cells)
    return labels


def _narrowed(
    options: dict[str, Any], axes: tuple[str, ...], setting: int
) -> tuple[dict[str, Any], int]:
    """The options with only this setting in their grid, where that is known, and its place."""
    if "method" in options:
        only = {name: [value] for name, value in grid_settings(options["method"])[setting].items()}
        return options | {"method": options["method"] | {"grid": only}}, 0
    if axes:
        values = list(product(*(options[axis] for axis in axes)))[setting]
        return options | {axis: [value] for axis, value in zip(axes, values, strict=True)}, 0
    return options, setting
