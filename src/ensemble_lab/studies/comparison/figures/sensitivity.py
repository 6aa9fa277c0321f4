"""Test error over the settings of a built-in method, a panel for each data set."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from ensemble_lab.plurals import counted
from ensemble_lab.report import style
from ensemble_lab.report.canvas import Plot, add_legend, panels
from ensemble_lab.report.wording import method_name

_YLABEL = "Test error (%)"
_MARKERS = "os^Dv"
_MOST_TICKS = 4


def over_trees(sensitivity: pd.DataFrame, method: str, error_chooses: bool = True) -> list[Plot]:
    table = sensitivity[sensitivity["method"] == method]
    names = list(table["dataset"].unique())
    colour = style.look(method).colour
    plots = []
    for figure, axes_of in panels(names, "Trees", _YLABEL):
        for name, axes in axes_of.items():
            rows = table[table["dataset"] == name].sort_values("trees")
            axes.plot(rows["trees"], 100 * rows["error"], color=colour, marker="o", markersize=2)
            axes.locator_params(axis="x", integer=True, min_n_ticks=1)
            _ring_lowest(axes, rows, "trees")
        plots.append(Plot(figure, _note(method, error_chooses)))
    return plots


def over_networks(sensitivity: pd.DataFrame, method: str, error_chooses: bool = True) -> list[Plot]:
    table = sensitivity[sensitivity["method"] == method]
    names = list(table["dataset"].unique())
    sizes, epochs = sorted(table["hidden"].unique()), sorted(table["epochs"].unique())
    colours = colormaps["viridis"](np.linspace(0.85, 0, len(sizes)))
    ticks = epochs[:: -(-len(epochs) // _MOST_TICKS)]
    labels = [counted(int(hidden), "hidden node") for hidden in sizes]
    plots = []
    for figure, axes_of in panels(names, "Epochs, at most", _YLABEL):
        for name, axes in axes_of.items():
            rows = table[table["dataset"] == name].sort_values("epochs", kind="stable")
            for index, hidden in enumerate(sizes):
                line = rows[rows["hidden"] == hidden]
                marker = _MARKERS[index % len(_MARKERS)]
                axes.plot(
                    line["epochs"], 100 * line["error"], color=colours[index], marker=marker, ms=2.5
                )
            _ring_lowest(axes, rows, "epochs")
            axes.set_xscale("log")
            axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
            axes.xaxis.set_minor_locator(NullLocator())
        add_legend(figure, axes.get_lines()[: len(sizes)], labels)
        plots.append(Plot(figure, _note(method, error_chooses)))
    return plots


def _note(method: str, error_chooses: bool) -> str:
    reported = ", which is the one reported" if error_chooses else ""
    return f"{method_name(method)}. The ring marks the lowest error{reported}."


def _ring_lowest(axes: Axes, rows: pd.DataFrame, setting: str) -> None:
    best = rows.nsmallest(1, "error")
    axes.plot(best[setting], 100 * best["error"], "o", ms=7, mfc="none", mec=style.INK, mew=0.7)
    axes.margins(0.08)
