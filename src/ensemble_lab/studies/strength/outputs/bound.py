"""The whole forest's error and Breiman's bound on it."""

from __future__ import annotations

from collections.abc import Iterator

from ensemble_lab.base.deferred import mpl
from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, notice
from ensemble_lab.display.dots import dot_plots, every_axes
from ensemble_lab.studies.strength.measures import error_bound
from ensemble_lab.studies.strength.stored import Results
from ensemble_lab.studies.study import Figure, Rows, Tables, table
from ensemble_lab.studies.view import View

_SERIES = {"error": "Test error of the whole forest", "bound": "Bound ρ(1 − s²)/s²"}


@table(
    "bound.csv",
    "dataset trees error strength correlation bound gap",
    "The whole forest's error, and how far Breiman's bound ρ(1 − s²)/s² lies above it.",
)
def bounds(results: Results) -> Rows:
    for name, result in results.sets.items():
        bound = float(error_bound(result.forest["strength"], result.forest["correlation"]))
        gap = bound - result.forest["error"]
        yield {"dataset": name, "trees": result.trees, **result.forest, "bound": bound, "gap": gap}


def figures(view: View) -> Iterator[Figure]:
    yield Figure("bound", "The whole forest's test error, and Breiman's bound on it.", draw)


def draw(tables: Tables) -> list[Plot]:
    values = 100 * tables["bound"].set_index("dataset")[list(_SERIES)].astype(float)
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
        axes.xaxis.set_major_locator(mpl.ticker.LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter(mpl.ticker.StrMethodFormatter("{x:g}"))
        axes.xaxis.set_minor_formatter(mpl.ticker.NullFormatter())
        axes.axvline(100, color=style.INK, linewidth=0.8, linestyle="--")
    return plots
