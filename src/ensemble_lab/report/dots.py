"""Dot plots: a row for each data set, and a mark in it for each series."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from ensemble_lab.report import style
from ensemble_lab.report.canvas import add_legend, fit_name, sheet

NAME_WIDTH = 30  # letters


def dot_plot(
    values: pd.DataFrame, looks: Mapping[str, style.Look], xlabel: str, *, mean: bool = True
) -> tuple[Figure, Axes]:
    """Plot sets × series. ``looks`` is keyed by column, and the columns label the legend."""
    names = [fit_name(name, NAME_WIDTH) for name in values.index]
    cells = values.astype(float)
    mean = mean and len(names) > 1
    if mean:
        names.append("Mean")
        cells = pd.concat([cells, cells.mean().to_frame().T])
    figure = sheet(0.7 + row_height(names) * max(len(names), 3))
    axes = figure.subplots()
    name_rows(axes, names)
    if mean:
        axes.get_yticklabels()[-1].set_fontweight("bold")
        axes.axhline(len(names) - 1.5, color=style.GREY, linewidth=0.6)
    handles = [
        add_dots(axes, cells[series], rows, looks[series])
        for series, rows in zip(cells.columns, dodged_rows(*cells.shape), strict=True)
    ]
    axes.set_xlabel(xlabel)
    add_legend(figure, handles, list(cells.columns))
    return figure, axes


def row_height(names: Sequence[str]) -> float:
    """In inches."""
    return 0.3 if any("\n" in name for name in names) else 0.23


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Lay out rows from the top down, every other one shaded."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    for row in range(0, len(names), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=style.FAINT, linewidth=0, zorder=0)


def dodged_rows(rows: int, series: int) -> np.ndarray:
    """Heights, series × rows, set apart so that equal values do not hide each other."""
    offsets = (np.arange(series) - (series - 1) / 2) * min(0.18, 0.8 / series)
    return offsets[:, None] + np.arange(rows)


def add_dots(axes: Axes, values: ArrayLike, rows: ArrayLike, look: style.Look) -> Line2D:
    (dots,) = axes.plot(
        values,
        rows,
        linestyle="none",
        marker=look.marker,
        markersize=4,
        color=look.colour,
        markeredgecolor=style.INK,
        markeredgewidth=0.3,
    )
    return dots


def mark_zero(axes: Axes, colour: str = style.INK) -> None:
    axes.axvline(0, color=colour, linewidth=0.9, zorder=1)


def by_set(table: pd.DataFrame, series: str, value: str) -> pd.DataFrame:
    """A long table as sets × series, both in the table's order."""
    wide = table.pivot(index="dataset", columns=series, values=value)
    return wide.reindex(index=table["dataset"].unique(), columns=table[series].unique())
