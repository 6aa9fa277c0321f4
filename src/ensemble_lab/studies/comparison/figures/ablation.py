"""What bootstrapping and class-separability weights each do to ECOC."""

import pandas as pd

from ensemble_lab.report import style
from ensemble_lab.report.canvas import Plot, notice
from ensemble_lab.report.dots import by_set, dot_plot, mark_zero

_VARIANTS = {
    "neither": ("Neither (ECOC)", style.look("ecoc")),
    "bootstrap only": ("Bootstrap only", style.SERIES[2]),
    "weights only": ("Weights only", style.SERIES[0]),
    "both": ("Both (ECOC-BW)", style.look("ecoc-bw")),
}


def ablation(table: pd.DataFrame) -> Plot:
    scored = table.dropna(subset="error")
    if scored["variant"].nunique() < 2:
        return notice("No ablation to show: it needs ECOC or ECOC-BW, and more than one repeat.")
    errors = by_set(scored, "variant", "error")
    reference, *others = (variant for variant in _VARIANTS if variant in errors)
    changes = 100 * errors[others].sub(errors[reference], axis=0)
    changes.columns = pd.Index([_VARIANTS[variant][0] for variant in others])
    xlabel = f"Change in cross-fitted error from “{reference}” (% points)"
    figure, axes = dot_plot(changes, dict(_VARIANTS.values()), xlabel)
    name, look = _VARIANTS[reference]
    mark_zero(axes, look.colour)
    return Plot(figure, f"The line at zero: {name[0].lower()}{name[1:]}. Left of it is better.")
