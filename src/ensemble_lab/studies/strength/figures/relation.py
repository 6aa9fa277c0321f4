"""The correlation of error with ρ/s², beside the three that check it."""

import pandas as pd

from ensemble_lab.report import style
from ensemble_lab.report.canvas import Plot, notice
from ensemble_lab.report.dots import dot_plots, every_axes, mark_zero

_SERIES = {
    "r": "Visited by the search",
    "r_random": "Random sub-forests",
    "r_null": "Random, votes shuffled among trees",
    "r_held_out": "Random, error from held-out rows",
}


def relation(regressions: pd.DataFrame) -> list[Plot]:
    size = regressions["size"].min()
    rows = regressions[(regressions["size"] == size) & (regressions["note"] != "not public")]
    values = rows.set_index("dataset")[list(_SERIES)].rename(columns=_SERIES)
    if values.isna().all(axis=None):
        return notice("No correlations to show: error or ρ/s² is constant or undefined.")
    looks = dict(zip(_SERIES.values(), style.SERIES, strict=True))
    note = (
        f"Sub-forests of {size} trees. With votes shuffled no tree is better than another, so "
        "what correlation remains comes from measuring both on the same rows."
    )
    if values.isna().any(axis=None):
        note += " A mark is missing where r is undefined."
    plots = dot_plots(values, looks, "Correlation r between error and ρ/s²", note)
    mark_zero(plots)
    for axes in every_axes(plots):
        axes.set_xlim(min(-0.25, values.min().min() - 0.05), 1.02)
    return plots
