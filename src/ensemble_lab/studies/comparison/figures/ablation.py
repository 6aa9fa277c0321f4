"""What bootstrapping and class-separability weights each do to ECOC."""

import pandas as pd

from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, notice
from ensemble_lab.display.dots import dot_plots, mark_zero
from ensemble_lab.run.context import shown_run
from ensemble_lab.stats.means import by_set

_VARIANTS = {
    "neither": ("Neither (ECOC)", style.look("ecoc")),
    "bootstrap only": ("Bootstrap only", style.SERIES[2]),
    "weights only": ("Weights only", style.SERIES[0]),
    "both": ("Both (ECOC-BW)", style.look("ecoc-bw")),
}


def ablation(table: pd.DataFrame) -> list[Plot]:
    errors = by_set(table, "variant", "error").dropna(axis=1, how="all")
    if len(errors.columns) < 2:
        return notice("No ablation to show: it needs ECOC or ECOC-BW, and more than one repeat.")
    reference, *others = (variant for variant in _VARIANTS if variant in errors)
    labels = {variant: _VARIANTS[variant][0] for variant in others}
    changes, low, high = (
        100 * values[others].rename(columns=labels)
        for values in (
            errors.sub(errors[reference], axis=0),
            by_set(table, "variant", "low"),
            by_set(table, "variant", "high"),
        )
    )
    xlabel = f"Change in {shown_run().fair} error from “{reference}” (% points)"
    name, look = _VARIANTS[reference]
    note = f"The line at zero: {name[0].lower()}{name[1:]}. Left of it is better."
    note += " A set's lines: 95% intervals for new rows."
    looks = dict(_VARIANTS.values())
    plots = dot_plots(changes, looks, xlabel, note, intervals=[low, high], across_sets=True)
    mark_zero(plots, look.colour)
    return plots
