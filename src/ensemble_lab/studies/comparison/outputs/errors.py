"""Each method's error and time on each set, and the bars of Figure 2 or its fair form."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from ensemble_lab.base.deferred import Axes, mpl, pd
from ensemble_lab.base.words import capitalised, joined
from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, add_legend, fit_name, paged, sheet
from ensemble_lab.display.wording import percent
from ensemble_lab.stats.means import by_set, comparable, over_all
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.studies.comparison.analysis import Analysis
from ensemble_lab.studies.study import Figure, Tables, table
from ensemble_lab.studies.view import Shows, View

_ROW_INCHES = 6.6
_BARS_PER_ROW = 60
_GROUPS_PER_ROW = 16
_ROWS_PER_PAGE = 3
_GROUP_WIDTH = 0.8
_LETTERS_PER_INCH = 14


@table(
    "errors.csv",
    "dataset method error sd repeats setting cross_fitted optimism bias2 variance "
    "cross_fitted_shared",
    "Error by data set and method. Without inner tuning, the first is at the setting that is "
    "best on the test parts, and the fair ones are cross-fitted. All are on each method's own "
    "repeats but the last, which is on those that all methods share.",
    page="open without claims",
)
def errors(analysis: Analysis) -> pd.DataFrame:
    return analysis.methods


@table(
    "timings.csv",
    "dataset method fit_seconds predict_seconds",
    "Seconds to fit and to predict, by data set and method.",
)
def timings(analysis: Analysis) -> pd.DataFrame:
    return analysis.methods


def figures(view: View) -> Iterator[Figure]:
    metrics = view.settings["metrics"]
    metric = "error" if "error" in metrics else metrics[0]
    if Shows.PAPER in view.shows:
        caption = (
            "Figure 2: mean test error by data set, each method at the setting that is best on "
            "the test parts. Error bars are one standard deviation over repeats."
        )
        yield Figure("fig2_errors", caption, partial(papers_bars, view), unfolded=True)
    else:
        caption = f"The {view.fair} {METRICS[metric].label} by data set and method."
        draw = partial(fair_bars, view, metric)
        yield Figure("fig2_errors", caption, draw, unfolded=metric == metrics[0])


def papers_bars(view: View, tables: Tables) -> list[Plot]:
    means, sds = (by_set(tables["errors"], "method", column) for column in ("error", "sd"))
    note = "Settings are those best on the test parts."
    bars = "± one standard deviation over repeats"
    return _bars(view, means, (sds, sds), "Test error (%)", note, bars)


def fair_bars(view: View, metric: str, tables: Tables) -> list[Plot]:
    """One repeat cannot be cross-fitted, and leaves only the errors that Figure 2 shows."""
    rows = tables["scores"][tables["scores"]["metric"] == metric]
    if tables["errors"]["cross_fitted"].isna().any() or rows["value"].isna().all():
        return papers_bars(view, tables)
    values, low, high = (by_set(rows, "method", column) for column in ("value", "low", "high"))
    unit = "%" if METRICS[metric].in_percent else "×100"
    title, note = capitalised(f"{METRICS[metric].label} ({unit})"), f"Settings are {view.fair}."
    return _bars(view, values, (values - low, high - values), title, note, "95% intervals")


def _bars(
    view: View,
    means: pd.DataFrame,
    sides: tuple[pd.DataFrame, pd.DataFrame],
    ylabel: str,
    chosen: str,
    bars: str,
) -> list[Plot]:
    """``sides`` are how far the error bars reach down and up."""
    looks, note = style.labelled_looks(means.columns, view.label), f"Error bars: {bars}"
    names, heights = list(means.index), means.to_numpy(float)
    spreads = np.dstack([side.to_numpy(float) for side in sides])
    room = min(1, (style.width() - 0.6) / _ROW_INCHES)
    per_row = max(1, int(room * min(_GROUPS_PER_ROW, _BARS_PER_ROW / len(looks)) + 1e-9))
    pages = paged(range(len(names)), _ROWS_PER_PAGE * per_row - 1)
    kept, left_out = comparable(means)
    if len(names) > 1:
        # Sets are split independently, so their variances add.
        squares = [(side.loc[kept.index] ** 2).sum(skipna=False, min_count=1) for side in sides]
        spreads = np.vstack([spreads, np.dstack(squares) ** 0.5 / len(kept)])
        heights = np.vstack([heights, kept.mean()])
        pages = [[*page, len(names)] for page in pages]
        names.append("Mean")
        note += "; for the mean, that of the average over sets"
    if np.isnan(spreads).all():
        note = "No error bars: they need more than one repeat and group"
    note = joined(chosen, f"{note}.", over_all(len(pages)), left_out)
    top = 100 * np.nanmax(heights + np.nan_to_num(spreads[..., 1]))
    limits = (
        110 * min(0, np.nanmin(heights - np.nan_to_num(spreads[..., 0]) * (heights < 0))),
        1.13 * top or 1,
    )
    sheets = [
        _page([names[i] for i in page], heights[page], spreads[page], looks, per_row)
        for page in pages
    ]
    for axes in (axes for figure in sheets for axes in figure.axes):
        axes.set(ylim=limits, ylabel=ylabel)
    return [Plot(figure, note) for figure in sheets]


def _page(
    names: list[str],
    heights: np.ndarray,
    spreads: np.ndarray,
    looks: dict[str, style.Look],
    most_per_row: int,
) -> mpl.figure.Figure:
    """Rows of bars, in percent. Of several groups, the last is the mean."""
    rows = math.ceil(len(names) / most_per_row)
    per_row = math.ceil(len(names) / rows)
    width = min(style.width(), max(4.2, 1 + 0.35 * per_row * (len(looks) + 1)))
    figure = sheet(1.1 + 2.2 * rows, width)
    for start in range(0, len(names), per_row):
        axes = figure.add_subplot(rows, 1, 1 + start // per_row)
        shown = slice(start, start + per_row)
        _draw_groups(axes, heights[shown], spreads[shown], list(looks.values()))
        _name_groups(axes, names[shown], int((width - 0.6) / per_row * _LETTERS_PER_INCH))
        axes.set_xlim(-0.6, per_row - 0.4)
    upright = per_row * len(looks) > 2 * width
    _print_last_group(axes, heights[shown], spreads[shown], rotation=90 if upright else 0)
    if len(names) > 1:
        axes.get_xticklabels()[-1].set_fontweight("bold")
        axes.axvline(len(names[shown]) - 1.5, color=style.GREY, linewidth=0.6, linestyle=":")
    axes.set_xlabel("Data set")
    handles = [
        mpl.patches.Patch(
            facecolor=look.colour, hatch=look.hatch, edgecolor=style.INK, linewidth=0.3
        )
        for look in looks.values()
    ]
    add_legend(figure, handles, list(looks))
    return figure


def _draw_groups(
    axes: Axes, heights: np.ndarray, spreads: np.ndarray, looks: list[style.Look]
) -> None:
    """Bars for fractions, groups × methods. ``spreads`` has a last axis of down and up."""
    width = _GROUP_WIDTH / len(looks)
    reaches = 100 * spreads.transpose(1, 2, 0)
    columns = zip(_centres(*heights.shape).T, 100 * heights.T, reaches, looks, strict=True)
    for x, y, spread, look in columns:
        axes.bar(x, y, width, color=look.colour, hatch=look.hatch, ec=style.INK, linewidth=0.3)
        axes.errorbar(x, y, spread, fmt="none", ecolor="black", elinewidth=0.6, capsize=1.3)
    axes.grid(axis="y")


def _print_last_group(axes: Axes, heights: np.ndarray, spreads: np.ndarray, rotation: int) -> None:
    tops = 100 * (heights[-1] + np.nan_to_num(spreads[-1, :, 1]))
    for x, top, height in zip(_centres(*heights.shape)[-1], tops, heights[-1], strict=True):
        axes.annotate(
            percent(height),
            (x, np.nan_to_num(top)),
            xytext=(0, 3),
            textcoords="offset points",
            rotation=rotation,
            ha="center",
            va="bottom",
            fontsize=6.5,
        )


def _centres(groups: int, methods: int) -> np.ndarray:
    offsets = ((np.arange(methods) + 0.5) / methods - 0.5) * _GROUP_WIDTH
    return np.arange(groups)[:, None] + offsets


def _name_groups(axes: Axes, names: list[str], letters: int) -> None:
    """Level names where each has room, in ``letters`` to a line; slanted ones otherwise."""
    positions = range(len(names))
    if letters >= 14 or max(map(len, names)) <= letters:
        axes.set_xticks(positions, [fit_name(name, letters, 3) for name in names])
    else:
        labels = [fit_name(name, 26, 1) for name in names]
        axes.set_xticks(positions, labels, rotation=35, ha="right", rotation_mode="anchor")
