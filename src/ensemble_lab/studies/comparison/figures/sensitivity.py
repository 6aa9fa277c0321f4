"""Results on the test parts over the settings of a method, a panel for each data set."""

from collections.abc import Mapping, Sequence
from itertools import cycle, product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from ensemble_lab.base.words import counted
from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, add_legend, fit_name, panels
from ensemble_lab.display.wording import method_name, metric_title
from ensemble_lab.methods.own.build import is_spec
from ensemble_lab.stats.metrics import METRICS

_YLABEL = "Test error (%)"
_MARKERS = "os^Dv"
_DASHED = {"linestyle": (0, (2, 1)), "linewidth": 0.9}
_MOST_TICKS = 4
_MOST_LINES = 10


def over_trees(sensitivity: pd.DataFrame, method: str, error_chooses: bool = True) -> list[Plot]:
    table = sensitivity[sensitivity["method"] == method]
    names = list(table["dataset"].unique())
    colour = style.method_looks([method])[method].colour
    plots = []
    for figure, axes_of in panels(names, "Trees", _YLABEL):
        for name, axes in axes_of.items():
            rows = table[table["dataset"] == name].sort_values("trees")
            axes.plot(rows["trees"], 100 * rows["error"], color=colour, marker="o", markersize=2)
            axes.locator_params(axis="x", integer=True, min_n_ticks=1)
            _ring_lowest(axes, rows, "trees")
        plots.append(Plot(figure, _note(method, error_chooses)))
    return plots


def over_networks(
    sensitivity: pd.DataFrame, method: str, error_chooses: bool = True, beside: str | None = None
) -> list[Plot]:
    table = sensitivity[sensitivity["method"].isin([method, beside])]
    names = list(table["dataset"].unique())
    sizes, epochs = sorted(table["hidden"].unique()), sorted(table["epochs"].unique())
    colours = colormaps["viridis"](np.linspace(0.85, 0, len(sizes)))
    ticks = epochs[:: -(-len(epochs) // _MOST_TICKS)]
    labels = [counted(int(hidden), "hidden node") for hidden in sizes]
    note = _note(method, error_chooses) + (f" Dashed: {method_name(beside)}." if beside else "")
    # Barely trained networks would flatten all the rest.
    scaled_from = epochs[min(2, len(epochs) // 3)]
    if scaled_from > epochs[0]:
        note += f" Below {scaled_from:g} epochs, lines may run off the top."
    plots = []
    for figure, axes_of in panels(names, "Epochs, at most", _YLABEL):
        for name, axes in axes_of.items():
            rows = table[table["dataset"] == name].sort_values("epochs", kind="stable")
            for each, (hidden, colour, marker) in product(
                filter(None, [method, beside]), list(zip(sizes, colours, cycle(_MARKERS)))
            ):
                line = rows[(rows["method"] == each) & (rows["hidden"] == hidden)]
                pen: dict[str, Any] = {"marker": marker, "ms": 2.5} if each == method else _DASHED
                axes.plot(line["epochs"], 100 * line["error"], color=colour, **pen)
            _ring_lowest(axes, rows[rows["method"] == method], "epochs")
            best = rows.groupby("method")["error"].min()
            top = max(rows.loc[rows["epochs"] >= scaled_from, "error"].max(), best.max())
            if (room := 0.08 * (top - best.min())) > 0:
                axes.set_ylim(100 * (best.min() - room), 100 * (top + room))
            axes.set_xscale("log")
            axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
            axes.xaxis.set_minor_locator(NullLocator())
        add_legend(figure, axes.get_lines()[: len(sizes)], labels)
        plots.append(Plot(figure, note))
    return plots


def over_grid(
    sensitivity: pd.DataFrame, method: str, grid: Mapping[str, Sequence[Any]], metric: str
) -> list[Plot]:
    """Along the parameter with the most values, a line for each combination of the others."""
    table = sensitivity[sensitivity["method"] == method]
    along = max(grid, key=lambda name: len(grid[name]))
    ticks = [fit_name(_short(value), 12, 1) for value in grid[along]]
    varied = {name: values for name, values in grid.items() if name != along and len(values) > 1}
    labels = [
        ", ".join(f"{name}={_short(value)}" for name, value in zip(varied, values, strict=True))
        for values in product(*varied.values())
    ]
    colours = colormaps["viridis"](np.linspace(0, 0.85, len(labels)))
    scale, shape = 100 if METRICS[metric].in_percent else 1, [*map(len, grid.values())]
    note = f"{method_name(method)}. The ring marks the best on the test parts, which flatters it."
    if len(labels) > _MOST_LINES:
        note += f" A line is a combination of {', '.join(varied)}: see sensitivity.csv."
    plots, step = [], -(-len(ticks) // 5)
    for figure, axes_of in panels(list(table["dataset"].unique()), along, metric_title(metric)):
        for name, axes in axes_of.items():
            values = scale * table.loc[table["dataset"] == name, "value"].to_numpy(float).reshape(
                shape
            )
            lines = np.moveaxis(values, list(grid).index(along), -1).reshape(-1, len(ticks))
            for line, colour, marker in zip(lines, colours, cycle(_MARKERS)):
                axes.plot(line, color=colour, marker=marker, ms=2.5)
            best = np.nan_to_num(METRICS[metric].sign * lines, nan=np.inf).argmin()
            _ring(axes, best % len(ticks), lines.flat[best])
            slant, side = (35, "right") if sum(map(len, ticks[::step])) > 14 else (0, "center")
            axes.set_xticks(range(len(ticks))[::step], ticks[::step], rotation=slant, ha=side)
        if 1 < len(labels) <= _MOST_LINES:
            add_legend(figure, axes.get_lines()[: len(labels)], labels)
        plots.append(Plot(figure, note))
    return plots


def _short(value: Any) -> str:
    """An estimator in a grid goes by its class."""
    return value["estimator"].rpartition(".")[2] if is_spec(value) else str(value)


def _note(method: str, error_chooses: bool) -> str:
    reported = ", which is the one reported" if error_chooses else ""
    return f"{method_name(method)}. The ring marks the lowest error{reported}."


def _ring_lowest(axes: Axes, rows: pd.DataFrame, setting: str) -> None:
    best = rows.nsmallest(1, "error")
    _ring(axes, best[setting], 100 * best["error"])


def _ring(axes: Axes, x: Any, y: Any) -> None:
    axes.plot(x, y, "o", ms=7, mfc="none", mec=style.INK, mew=0.7)
    axes.margins(0.08)
