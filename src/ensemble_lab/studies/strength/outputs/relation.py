"""The correlation of error with ρ/s², beside those that check it."""

from __future__ import annotations

from collections.abc import Iterator

from ensemble_lab.base.deferred import pd
from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, notice
from ensemble_lab.display.dots import dot_plots, every_axes, mark_zero
from ensemble_lab.studies.study import Figure, Tables
from ensemble_lab.studies.view import Shows, View

_SERIES = {
    "r": ("Search", style.Look(style.INK, "o")),
    "r_search_null": ("Search, shuffled votes", style.Look("#AAAAAA", "o")),
    "r_random": ("Random sub-forests", style.Look("#117733", "s")),
    "r_null": ("Random, shuffled votes", style.Look("#99DDBB", "s")),
    "r_held_out": ("Held-out error", style.Look("#AA4499", "D")),
    "r_yardstick": ("Yardstick", style.Look("#EE8866", "^")),
}


def figures(view: View) -> Iterator[Figure]:
    caption = (
        "Is the relation real? The correlation of error with ρ/s² among the sub-forests that the "
        "search visited and among random ones, on real and on shuffled votes, and with the two "
        "measured on different rows."
    )
    yield Figure("relation", caption, draw, unfolded=Shows.PAPER in view.shows)


def draw(tables: Tables) -> list[Plot]:
    regressions = tables["regressions"]
    size = regressions["size"].min()
    rows = regressions[(regressions["size"] == size) & (regressions["note"] != "not public")]
    rows = rows.set_index("dataset")
    values = rows[list(_SERIES)].astype(float)
    spread = rows.reindex(columns=[f"{name}_sd" for name in _SERIES]).to_numpy(float)
    values.columns = pd.Index([label for label, _ in _SERIES.values()])
    if values.isna().all(axis=None):
        return notice("No correlations to show: error or ρ/s² is constant or undefined.")
    note = (
        f"Sub-forests of {size} trees. With shuffled votes no tree is better than another, so what "
        "correlation remains comes from measuring both on the same rows. Held-out error: ρ/s² of "
        "random sub-forests on one half of the test rows, against their error on the other. The "
        "yardstick has their error in place of ρ/s². The lines of these two: one standard "
        "deviation over halvings."
    )
    if values.isna().any(axis=None):
        note += " A mark is missing where r is undefined."
    plots = dot_plots(
        values,
        dict(_SERIES.values()),
        "Correlation r between error and ρ/s²",
        note,
        intervals=[values - spread, values + spread],
        across_sets=True,
    )
    mark_zero(plots)
    for axes in every_axes(plots):
        axes.set_xlim(min(-0.25, values.min().min() - 0.05), 1.02)
    return plots
