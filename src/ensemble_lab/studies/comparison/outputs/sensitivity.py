"""Results on the test parts at every setting of a method, a panel for each data set."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import cycle, product
from typing import Any

import numpy as np

from ensemble_lab.base.deferred import Axes, mpl, pd
from ensemble_lab.base.names import slug
from ensemble_lab.base.words import counted
from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, add_legend, fit_name, panels
from ensemble_lab.display.wording import metric_title
from ensemble_lab.methods.method import built_in_methods
from ensemble_lab.methods.own.build import is_spec
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.studies.comparison.analysis import Analysis
from ensemble_lab.studies.study import Figure, Tables, table
from ensemble_lab.studies.view import Shows, View

_YLABEL = "Test error (%)"
_MARKERS = "os^Dv"
_DASHED = {"linestyle": (0, (2, 1)), "linewidth": 0.9}
_MOST_TICKS = 4
_MOST_LINES = 10
# Each is drawn into the other's figure.
_BESIDE = {"ecoc": "ecoc-bw", "ecoc-bw": "ecoc"}


@table(
    "sensitivity.csv",
    "dataset method setting hidden epochs trees error metric value",
    "Test error, and the first metric, at every setting that was tried.",
)
def sensitivity(analysis: Analysis) -> pd.DataFrame:
    axes = [axis for axis in ("hidden", "epochs", "trees") if axis in analysis.settings]
    return analysis.settings.astype(dict.fromkeys(axes, "Int64")).assign(metric=analysis.metrics[0])


def figures(view: View) -> Iterator[Figure]:
    """One for each method that has more than one setting, or a built-in method's axes."""
    metric = METRICS[view.settings["metrics"][0]].label
    for name in view.settings["methods"]:
        entry = view.own_methods.get(name, {"method": name})
        base = built_in_methods().get(entry.get("method", ""))
        if base and name not in view.own_methods:
            entry = base.fixed.get("method", {})
        axes, grid = base.axes if base else (), dict(sorted(entry.get("grid", {}).items()))
        if axes == ("trees",):
            what, draw = "test error by number of trees", partial(over_trees, view, name)
        elif axes == ("hidden", "epochs"):
            what, draw = "test error by hidden nodes and epochs", partial(over_networks, view, name)
        elif any(len(values) > 1 for values in grid.values()):
            what = f"{metric} on the test parts, by setting"
            draw = partial(over_grid, view, name, grid)
        else:
            continue
        yield Figure(f"sensitivity_{_stem(view, name)}", f"{view.label(name)}: {what}.", draw)


def _stem(view: View, name: str) -> str:
    """Some file systems take names that differ only in letter case for one."""
    alike = [each for each in view.settings["methods"] if each.casefold() == name.casefold()]
    plain = re.fullmatch(r"[\w-]{1,40}", name, re.ASCII) and len(alike) == 1
    return name if plain or name not in view.own_methods else slug(name)


def over_trees(view: View, method: str, tables: Tables) -> list[Plot]:
    found = _rows_of(tables, method)
    names = list(found["dataset"].unique())
    colour = style.method_looks([method])[method].colour
    plots = []
    for figure, axes_of in panels(names, "Trees", _YLABEL):
        for name, axes in axes_of.items():
            rows = found[found["dataset"] == name].sort_values("trees")
            axes.plot(rows["trees"], 100 * rows["error"], color=colour, marker="o", markersize=2)
            axes.locator_params(axis="x", integer=True, min_n_ticks=1)
            _ring_lowest(axes, rows, "trees")
        plots.append(Plot(figure, _note(view, method)))
    return plots


def over_networks(view: View, method: str, tables: Tables) -> list[Plot]:
    beside = other if (other := _BESIDE.get(method)) in view.settings["methods"] else None
    found = _rows_of(tables, method, beside)
    names = list(found["dataset"].unique())
    sizes, epochs = sorted(found["hidden"].unique()), sorted(found["epochs"].unique())
    colours = mpl.colormaps["viridis"](np.linspace(0.85, 0, len(sizes)))
    ticks = epochs[:: -(-len(epochs) // _MOST_TICKS)]
    labels = [counted(int(hidden), "hidden node") for hidden in sizes]
    note = _note(view, method) + (f" Dashed: {view.label(beside)}." if beside else "")
    # Barely trained networks would flatten all the rest.
    scaled_from = epochs[min(2, len(epochs) // 3)]
    if scaled_from > epochs[0]:
        note += f" Below {scaled_from:g} epochs, lines may run off the top."
    plots = []
    for figure, axes_of in panels(names, "Epochs, at most", _YLABEL):
        for name, axes in axes_of.items():
            rows = found[found["dataset"] == name].sort_values("epochs", kind="stable")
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
            axes.xaxis.set_minor_locator(mpl.ticker.NullLocator())
        add_legend(figure, axes.get_lines()[: len(sizes)], labels)
        plots.append(Plot(figure, note))
    return plots


def over_grid(
    view: View, method: str, grid: Mapping[str, Sequence[Any]], tables: Tables
) -> list[Plot]:
    """Along the parameter with the most values, a line for each combination of the others."""
    found, metric = _rows_of(tables, method), view.settings["metrics"][0]
    along = max(grid, key=lambda name: len(grid[name]))
    ticks = [fit_name(_short(value), 12, 1) for value in grid[along]]
    varied = {name: values for name, values in grid.items() if name != along and len(values) > 1}
    labels = [
        ", ".join(f"{name}={_short(value)}" for name, value in zip(varied, values, strict=True))
        for values in product(*varied.values())
    ]
    colours = mpl.colormaps["viridis"](np.linspace(0, 0.85, len(labels)))
    scale, shape = 100 if METRICS[metric].in_percent else 1, [*map(len, grid.values())]
    note = f"{view.label(method)}. The ring marks the best on the test parts, which flatters it."
    if len(labels) > _MOST_LINES:
        note += f" A line is a combination of {', '.join(varied)}: see sensitivity.csv."
    plots, step = [], -(-len(ticks) // 5)
    for figure, axes_of in panels(list(found["dataset"].unique()), along, metric_title(metric)):
        for name, axes in axes_of.items():
            values = scale * found.loc[found["dataset"] == name, "value"].to_numpy(float).reshape(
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


def _rows_of(tables: Tables, *methods: str | None) -> pd.DataFrame:
    return tables["sensitivity"][tables["sensitivity"]["method"].isin(methods)]


def _note(view: View, method: str) -> str:
    note = f"{view.label(method)}. The ring marks the lowest error"
    reported = view.settings["metrics"][0] == "error" and Shows.PAPER in view.shows
    return f"{note}, which is the one reported." if reported else f"{note}."


def _ring_lowest(axes: Axes, rows: pd.DataFrame, setting: str) -> None:
    best = rows.nsmallest(1, "error")
    _ring(axes, best[setting], 100 * best["error"])


def _ring(axes: Axes, x: Any, y: Any) -> None:
    axes.plot(x, y, "o", ms=7, mfc="none", mec=style.INK, mew=0.7)
    axes.margins(0.08)
