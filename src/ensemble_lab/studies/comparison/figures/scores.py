"""One metric by data set and method."""

import pandas as pd

from ensemble_lab.report import style
from ensemble_lab.report.canvas import Plot, notice
from ensemble_lab.report.dots import by_set, dot_plots
from ensemble_lab.report.wording import method_name


def scores(table: pd.DataFrame, metric: str, label: str) -> list[Plot]:
    values = by_set(table[table["metric"] == metric], "method", "value")
    if values.isna().all(axis=None):
        return notice(f"No {label} to show: cross-fitting needs more than one repeat.")
    looks = {method_name(name): look for name, look in style.method_looks(values.columns).items()}
    return dot_plots(values.rename(columns=method_name), looks, f"Cross-fitted {label}")
