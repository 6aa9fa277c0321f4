"""The whole forest's error and Breiman's bound on it."""

import pandas as pd
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, notice
from ensemble_lab.display.dots import dot_plots, every_axes

_SERIES = {"error": "Test error of the whole forest", "bound": "Bound ρ(1 − s²)/s²"}


def bound(table: pd.DataFrame) -> list[Plot]:
    values = 100 * table.set_index("dataset")[list(_SERIES)].astype(float)
    drawn = values.where(values > 0).rename(columns=_SERIES)
    if drawn.isna().all(axis=None):
        return notice("No bound to show: the error is zero and the bound zero or undefined.")
    looks = dict(zip(_SERIES.values(), (style.WHOLE_FOREST, style.SERIES[2]), strict=True))
    note = "Right of the dashed line the bound exceeds 100% and says nothing."
    if drawn.isna().any(axis=None):
        note += " A mark is missing where the value is zero or undefined."
    plots = dot_plots(drawn, looks, "Error (%, logarithmic)", note, mean=False)
    for axes in every_axes(plots):
        axes.set_xscale("log")
        axes.set_xlim(min(drawn.min().min() / 1.5, 8), max(drawn.max().max() * 1.5, 150))
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.axvline(100, color=style.INK, linewidth=0.8, linestyle="--")
    return plots
