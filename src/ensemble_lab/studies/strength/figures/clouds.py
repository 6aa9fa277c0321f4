"""Error against ρ/s² for every sub-forest of one size, a panel for each data set."""

import math
import textwrap
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ensemble_lab.report import style
from ensemble_lab.report.canvas import Plot, panels
from ensemble_lab.report.wording import decimal

_LABEL_BOX = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 1}


def clouds(regressions: pd.DataFrame, points: pd.DataFrame, size: int) -> list[Plot]:
    fits = regressions[regressions["size"] == size]
    points = points[points["size"] == size]
    rows_of = points.groupby("dataset").indices
    pairs = points[["ratio", "error"]].to_numpy(float)
    fit_of = {fit["dataset"]: fit for fit in fits.to_dict("records")}
    note = (
        f"Points: the sub-forests of {size} trees that the search visited, with correlation ρ, "
        "strength s and error all from the test part. Red: the regression line."
    )
    if (fits["undefined"] > 0).any():
        note += " Where s ≤ 0 or no tree's margin varies, ρ/s² is undefined and not plotted."
    plots = []
    for figure, axes_of in panels(list(fit_of), "ρ/s²", "Test error (%)"):
        for name, axes in axes_of.items():
            cloud = pairs[rows_of.get(name, [])]
            _draw_cloud(axes, cloud[np.isfinite(cloud).all(axis=1)], fit_of[name])
        plots.append(Plot(figure, note))
    return plots


def _draw_cloud(axes: Axes, cloud: np.ndarray, fit: Mapping[Hashable, Any]) -> None:
    lines = []
    if not math.isnan(fit["r"]):
        lines.append(f"r = {decimal(fit['r'], 2)}")
    if fit["note"]:
        lines.append(textwrap.fill(fit["note"], 24))
    if fit["undefined"] > 0:
        lines.append(f"{int(fit['undefined']):,} undefined")
    text = "\n".join(lines)
    if not len(cloud):
        axes.set(xticks=[], yticks=[], facecolor=style.FAINT)
        axes.spines[:].set_visible(False)
        axes.text(0.5, 0.5, text, ha="center", va="center", transform=axes.transAxes)
        return

    ratio, error = cloud.T
    sparse = len(cloud) < 200
    axes.plot(
        ratio,
        100 * error,
        linestyle="none",
        marker="o",
        markersize=3 if sparse else 1.3,
        markeredgewidth=0,
        color=style.CLOUD,
        alpha=0.9 if sparse else 0.45,
        rasterized=True,
    )
    ends = np.array([ratio.min(), ratio.max()])
    axes.plot(ends, 100 * (fit["intercept"] + fit["slope"] * ends), color=style.REGRESSION_LINE)
    # The corner that the line leaves free.
    x, side = (0.97, "right") if fit["slope"] < 0 else (0.04, "left")
    axes.text(x, 0.98, text, ha=side, va="top", size=7, transform=axes.transAxes, bbox=_LABEL_BOX)
