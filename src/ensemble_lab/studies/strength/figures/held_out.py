"""Chosen sub-forests against the whole forest, on rows that took no part in the choice."""

import pandas as pd

from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, notice
from ensemble_lab.display.dots import dot_plots, mark_zero
from ensemble_lab.stats.means import by_set

_SELECTIONS = {
    "error": "Chosen for low error",
    "ratio": "Chosen for low ρ/s²",
    "random": "Chosen at random",
    "pruned": "Pruned out of bag",
}


def held_out(table: pd.DataFrame, size: int) -> list[Plot]:
    if table["error"].isna().all():
        return notice("No held-out errors to show: no set has enough test rows to halve.")
    errors = by_set(table, "selection", "error")
    chosen = [name for name in _SELECTIONS if name in errors]
    excess = 100 * errors[chosen].sub(errors["forest"], axis=0).rename(columns=_SELECTIONS)
    spread = 100 * by_set(table, "selection", "sd_from_forest")[chosen].rename(columns=_SELECTIONS)
    note = (
        f"Sub-forests of {size} trees, chosen on one half of the test rows and scored on the "
        "other. Left of the line at zero, they beat the whole forest. A set's marks and lines: "
        "the mean and one standard deviation over halvings."
    )
    if "pruned" in chosen:
        note += " Pruning uses the training rows alone, and is scored on the same halves."
    plots = dot_plots(
        excess,
        dict(zip(_SELECTIONS.values(), style.SERIES, strict=True)),
        "Held-out error minus the whole forest's (% points)",
        note,
        intervals=[excess - spread, excess + spread],
        across_sets=True,
    )
    mark_zero(plots, style.WHOLE_FOREST.colour)
    return plots
