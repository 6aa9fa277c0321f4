"""Error against ρ/s² for every sub-forest of one size, a panel for each data set."""

import math
import textwrap
from collections.abc import Hashable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ensemble_lab.base.words import joined, series
from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, add_legend, notice, panels
from ensemble_lab.display.wording import decimal

_LABEL_BOX = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 1}
# The first generation of each colour. A search moves fastest at its start.
_STAGES = (0, 1, 10, 30, 100, 300, 1000)
_UNDEFINED = "Where s ≤ 0 or no tree's margin varies, ρ/s² is undefined and not plotted."

# The generations of each stage, with its colour.
Stages = dict[range, Any]


class _Cloud(NamedTuple):
    fit: Mapping[Hashable, Any]
    points: pd.DataFrame


def clouds(regressions: pd.DataFrame, points: pd.DataFrame, size: int) -> list[Plot]:
    private = regressions.loc[regressions["note"] == "not public", "dataset"].unique().tolist()
    found, stages = _clouds(regressions, points, size), _stages(points)
    note = joined(
        f"Points: the sub-forests of {size} trees that the search visited, with correlation ρ, "
        "strength s and error all from the test part. Red: the regression line.",
        _UNDEFINED * any(each.fit["undefined"] > 0 for each in found.values()),
        f"Not public, and so not shown: {series(private)}." if private else "",
    )
    plots = []
    for figure, axes_of in panels(list(found), "ρ/s²", "Test error (%)"):
        for name, axes in axes_of.items():
            _draw_cloud(axes, found[name], stages)
        _add_stages(figure, stages)
        plots.append(Plot(figure, note))
    return plots


def beside_null(
    regressions: pd.DataFrame, points: pd.DataFrame, fits: pd.DataFrame, null_points: pd.DataFrame
) -> list[Plot]:
    if fits.empty:
        return notice("Nothing to show: this run did not search shuffled votes.")
    size, stages = int(fits["size"].min()), _stages(points)
    real, null = _clouds(regressions, points, size), _clouds(fits, null_points, size)
    found = [each for name in null for each in (real[name], null[name])]
    note = joined(
        f"Sub-forests of {size} trees. Each pair of panels has one scale. In the second, every "
        "row's votes were dealt anew among the trees, so that none is better than another.",
        _UNDEFINED * any(each.fit["undefined"] > 0 for each in found),
    )
    plots, waiting = [], iter(found)
    for figure, _ in panels(list(null), "ρ/s²", "Test error (%)", ("", ", shuffled")):
        for left, right in zip(figure.axes[::2], figure.axes[1::2], strict=True):
            pair = next(waiting), next(waiting)
            if not any(each.points.empty for each in pair):
                right.sharex(left)
                right.sharey(left)
            for axes, cloud in zip((left, right), pair, strict=True):
                _draw_cloud(axes, cloud, stages)
        _add_stages(figure, stages)
        plots.append(Plot(figure, note))
    return plots


def _clouds(fits: pd.DataFrame, points: pd.DataFrame, size: int) -> dict[str, _Cloud]:
    fits = fits[(fits["size"] == size) & (fits["note"] != "not public")]
    points = points[points["size"] == size].dropna(subset=["ratio", "error"])
    # Older tables have no generations.
    points = points.assign(generation=points.get("generation", 0))
    rows_of = points.groupby("dataset").indices
    return {
        fit["dataset"]: _Cloud(fit, points.iloc[rows_of.get(fit["dataset"], [])])
        for fit in fits.to_dict("records")
    }


def _stages(points: pd.DataFrame) -> Stages:
    end = int(points["generation"].max()) + 1 if "generation" in points and len(points) else 1
    edges = [*(first for first in _STAGES if first < end), end]
    colours = colormaps["viridis"](np.linspace(0, 0.88, len(edges) - 1))
    return dict(zip((range(*ends) for ends in pairwise(edges)), colours, strict=True))


def _add_stages(figure: Figure, stages: Stages) -> None:
    if len(stages) > 1:
        labels = [f"{s[0]} to {s[-1]}" if len(s) > 1 else str(s[0]) for s in stages]
        marks = [Line2D([], [], linestyle="none", marker="o", color=c) for c in stages.values()]
        add_legend(figure, marks, [f"Generation {labels[0]}", *labels[1:]])


def _draw_cloud(axes: Axes, cloud: _Cloud, stages: Stages) -> None:
    (fit, points), lines = cloud, []
    if not math.isnan(fit["r"]):
        lines.append(f"r = {decimal(fit['r'], 2)}")
    if fit["note"]:
        lines.append(textwrap.fill(fit["note"], 24))
    if fit["undefined"] > 0:
        lines.append(f"{int(fit['undefined']):,} undefined")
    text = "\n".join(lines)
    if points.empty:
        axes.set(xticks=[], yticks=[], facecolor=style.FAINT)
        axes.spines[:].set_visible(False)
        axes.text(0.5, 0.5, text, ha="center", va="center", transform=axes.transAxes)
        return

    sparse = len(points) < 200
    for stage, colour in stages.items():
        reached = points[points["generation"].between(stage[0], stage[-1])]
        axes.plot(
            reached["ratio"],
            100 * reached["error"],
            linestyle="none",
            marker="o",
            markersize=3 if sparse else 1.3,
            markeredgewidth=0,
            color=colour,
            alpha=0.9 if sparse else 0.6,
            rasterized=True,
        )
    ends = np.array([points["ratio"].min(), points["ratio"].max()])
    axes.plot(ends, 100 * (fit["intercept"] + fit["slope"] * ends), color=style.REGRESSION_LINE)
    # The corner that the line leaves free.
    x, side = (0.97, "right") if fit["slope"] < 0 else (0.04, "left")
    axes.text(x, 0.98, text, ha=side, va="top", size=7, transform=axes.transAxes, bbox=_LABEL_BOX)
