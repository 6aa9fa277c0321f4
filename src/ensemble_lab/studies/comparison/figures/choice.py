"""Each method's mean error, by how its setting is chosen."""

import pandas as pd

from ensemble_lab.base.words import capitalised
from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot
from ensemble_lab.display.dots import dot_plots
from ensemble_lab.display.wording import method_name
from ensemble_lab.stats.means import by_set

_NOTE = (
    "On the splits that all methods share. Per set: the best on the set's own test parts, which "
    "flatters. One for all sets: the best on average. On the other sets: the best on average "
    "without the set that is scored."
)


def choice(table: pd.DataFrame) -> list[Plot]:
    errors = by_set(table.rename(columns={"choice": "dataset"}), "method", "shared_error")
    looks = {method_name(name): look for name, look in style.method_looks(errors.columns).items()}
    values = 100 * errors.rename(index=capitalised, columns=method_name)
    note = _NOTE + " A mark is missing where there are too few sets or repeats." * bool(
        values.isna().any(axis=None)
    )
    return dot_plots(values, looks, "Mean test error over data sets (%)", note, mean=False)
