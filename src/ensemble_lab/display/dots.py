"""Dot plots: a row for each data set, and a mark in it for each series."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ensemble_lab.base.deferred import Axes, mpl, pd
from ensemble_lab.base.words import joined
from ensemble_lab.display import style
from ensemble_lab.display.canvas import (
    PAGE_HEIGHT,
    Plot,
    add_legend,
    fit_label,
    fit_name,
    paged,
    sheet,
)
from ensemble_lab.stats.means import comparable, over_all, t_interval

_SERIES_HEIGHT = 0.055  # inches that a mark needs within its row


def dot_plots(
    values: pd.DataFrame,
    looks: Mapping[str, style.Look],
    xlabel: str,
    note: str = "",
    *,
    mean: bool = True,
    intervals: Sequence[pd.DataFrame] = (),
    across_sets: bool = False,
) -> list[Plot]:
    """Pages of sets × series. ``looks`` is keyed by column, and the columns label the legend.

    ``intervals`` are the low and the high ends, each shaped like ``values``. With
    ``across_sets``, the mean gets its interval for other sets.
    """
    names = [row_name(name) for name in values.index]
    height = max(row_height(names), _SERIES_HEIGHT * values.shape[1])
    cells, pages = values.astype(float), paged(range(len(names)), PAGE_HEIGHT / height)
    mean = mean and len(names) > 1
    if mean:
        kept, left_out = comparable(cells)
        lines = "The mean's lines: 95% intervals for other sets." if across_sets else ""
        note = joined(note, lines, over_all(len(pages)), left_out)
        pages = [[*page, len(names)] for page in pages]
        names.append("Mean")
        cells = pd.concat([cells, kept.mean().to_frame().T])
        bounds = np.array([t_interval(kept[series]) for series in kept]).T
        intervals = [
            pd.concat(
                [ends, pd.DataFrame([end if across_sets else np.nan * end], columns=cells.columns)]
            )
            for ends, end in zip(intervals, bounds, strict=False)
        ]
    plots = []
    for page in pages:
        figure = sheet(0.7 + height * max(len(page), 3))
        axes = figure.subplots()
        name_rows(axes, [names[row] for row in page])
        if mean:
            axes.get_yticklabels()[-1].set_fontweight("bold")
            axes.axhline(len(page) - 1.5, color=style.GREY, linewidth=0.6)
        cover(axes, cells)
        dodged = dodged_rows(len(page), len(cells.columns))
        handles = [
            add_dots(axes, cells[series].iloc[page], rows, looks[series])
            for series, rows in zip(cells.columns, dodged, strict=True)
        ]
        for ends in intervals:
            cover(axes, ends)
        for series, rows in zip(cells.columns, dodged, strict=True) if intervals else ():
            low, high = (ends[series].iloc[page] for ends in intervals)
            axes.hlines(rows, low, high, color=looks[series].colour, linewidth=0.7)
        label_below(axes, xlabel)
        add_legend(figure, handles, list(cells.columns))
        plots.append(Plot(figure, note))
    return plots


def row_name(name: str) -> str:
    return fit_name(name, 16 if style.narrow() else 30)


def label_below(axes: Axes, text: str) -> None:
    """For axes with the names of rows beside them."""
    axes.set_xlabel(fit_label(text, style.width() - 1.2))


def cover(axes: Axes, values: pd.DataFrame) -> None:
    """Make the x axis reach the values of every page, so that all pages have one scale."""
    x = values.to_numpy(float).ravel()
    axes.update_datalim(np.column_stack([x, np.zeros_like(x)]), updatey=False)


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


def add_dots(axes: Axes, values: ArrayLike, rows: ArrayLike, look: style.Look) -> mpl.lines.Line2D:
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


def every_axes(plots: Sequence[Plot]) -> list[Axes]:
    return [axes for plot in plots for axes in plot.figure.axes]


def mark_zero(plots: Sequence[Plot], colour: str = style.INK) -> None:
    for axes in every_axes(plots):
        axes.axvline(0, color=colour, linewidth=0.9, zorder=1)
