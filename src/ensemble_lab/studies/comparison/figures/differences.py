"""Fair differences between methods, with their three intervals."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ensemble_lab.base.words import capitalised, counted, joined
from ensemble_lab.display import style
from ensemble_lab.display.canvas import (
    PAGE_HEIGHT,
    Plot,
    add_legend,
    fit_name,
    notice,
    paged,
    sheet,
)
from ensemble_lab.display.dots import (
    add_dots,
    cover,
    dodged_rows,
    every_axes,
    mark_zero,
    name_rows,
    row_height,
    row_name,
)
from ensemble_lab.display.wording import MEASURE_NAMES, method_name
from ensemble_lab.run.context import shown_run
from ensemble_lab.stats.means import notes_of, over_all

# More pairs than four methods make cannot be told apart within a set's row.
_MOST_PAIRS_BY_SET = 6
# Paul Tol's bright scheme. A method's own colour would serve several of its pairs.
_COLOURS = ("#4477AA", "#EE6677", "#228833", "#CCBB44", "#66CCEE", "#AA3377")
_MARKERS = "osD^vPX"
# The prefix of each interval's columns, its line's width and opacity, and its height in a row.
_INTERVALS = (("", 1.1, 1, 0), ("rerun_", 4, 0.45, 0), ("sets_", 0.9, 1, 0.3))

Pairs = dict[tuple[str, str], style.Look]


def differences(table: pd.DataFrame, control: str | None = None) -> list[Plot]:
    """With a control, only its pairs."""
    if (its_own := table[["method", "baseline"]].eq(control).any(axis=1)).any():
        table = table[its_own]
    table = table[table["measure"].isin(list(MEASURE_NAMES))]
    if table.empty:
        return notice("No differences to show: they need at least two methods.")
    if table["difference"].isna().all():
        return notice("No differences to show: cross-fitting needs more than one repeat.")
    names = dict.fromkeys(zip(table["method"], table["baseline"], strict=True))
    pairs = dict(zip(names, map(style.Look, cycle(_COLOURS), cycle(_MARKERS)), strict=False))
    # An older table has only the first interval.
    table = table.reindex(columns=list(dict.fromkeys([*table, *_ends()])))
    sets = list(table.loc[table["scope"] == "set", "dataset"].unique())
    by_set = len(sets) > 1 and len(pairs) <= _MOST_PAIRS_BY_SET
    note = (
        f"{capitalised(shown_run().fair)}. Left of zero, the method named first does better. 95% "
        "intervals: the band is for a rerun on these rows, and the line through it for new rows."
    )
    if table["sets_low"].notna().any():
        note += " The dashed line below a mean is for other sets."
    if len(sets) > 1 and not by_set:
        note += f" Means over {counted(len(sets), 'set')}; differences.csv has each set."
    if table["difference"].isna().any():
        note += " A mark is missing where there are too few repeats."

    if by_set:
        room = PAGE_HEIGHT - _mean_height(pairs)
        pages = [(pairs, page) for page in paged(sets, room / _set_height(pairs))]
        note = joined(note, over_all(len(pages)))
    else:
        table = table[table["scope"] == "mean"]
        most = PAGE_HEIGHT / row_height(_row_names(pairs))
        pages = [(dict(page), []) for page in paged(list(pairs.items()), most)]
    note = joined(note, *notes_of(table))
    measures = paged(list(MEASURE_NAMES), 1 if style.narrow() else len(MEASURE_NAMES))
    plots = [
        Plot(_page(table, *page, beside, several_sets=len(sets) > 1), note)
        for beside in measures
        for page in pages
    ]
    mark_zero(plots)
    for axes in every_axes(plots):
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    return plots


def _page(
    table: pd.DataFrame, pairs: Pairs, sets: list[str], measures: list[str], *, several_sets: bool
) -> Figure:
    """The means of ``pairs``, and below them their differences on ``sets``, if any."""
    heights = [_mean_height(pairs), *([_set_height(pairs) * len(sets)] if sets else [])]
    figure = sheet(sum(heights) + 0.7 * len(heights))
    grid = figure.subplots(
        len(heights), len(measures), squeeze=False, height_ratios=heights, sharey="row"
    )
    handles = []
    for column, measure in enumerate(measures):
        rows, title = table[table["measure"] == measure], MEASURE_NAMES[measure]
        for axes, scope in zip(grid[:, column], ("mean", "set"), strict=False):
            cover(axes, 100 * rows.loc[rows["scope"] == scope, ["difference", *_ends()]])
        name_rows(grid[0, column], _row_names(pairs))
        grid[0, column].set_title(f"{title}, mean" if several_sets else title)
        if sets:
            name_rows(grid[1, column], [row_name(name) for name in sets])
            grid[1, column].set_title(f"{title}, by set")
        for index, ((method, baseline), look) in enumerate(pairs.items()):
            pair = rows[(rows["method"] == method) & (rows["baseline"] == baseline)]
            mean = pair[pair["scope"] == "mean"]
            handles.append(_add_intervals(grid[0, column], mean, [index] * len(mean), look))
            if sets:
                each = pair[pair["scope"] == "set"].set_index("dataset").reindex(sets)
                _add_intervals(
                    grid[1, column], each, dodged_rows(len(sets), len(pairs))[index], look
                )
        grid[-1, column].set_xlabel("Difference (% points)")
    if sets:
        add_legend(figure, handles[: len(pairs)], [_pair_name(*pair) for pair in pairs])
    return figure


def _mean_height(pairs: Pairs) -> float:
    return row_height(_row_names(pairs)) * max(len(pairs), 2)


def _set_height(pairs: Pairs) -> float:
    return max(0.3, 0.11 * len(pairs))


def _row_names(pairs: Pairs) -> list[str]:
    labels = [_pair_name(*pair) for pair in pairs]
    most = 20 if style.narrow() else 32
    return [label if len(label) <= most else label.replace(" − ", "\n− ") for label in labels]


def _pair_name(method: str, baseline: str) -> str:
    return " − ".join(
        fit_name(method_name(name), 20 if style.narrow() else 26, 1) for name in (method, baseline)
    )


def _ends() -> list[str]:
    return [prefix + end for prefix, *_ in _INTERVALS for end in ("low", "high")]


def _add_intervals(axes: Axes, table: pd.DataFrame, rows: ArrayLike, look: style.Look) -> Line2D:
    for prefix, width, alpha, below in _INTERVALS:
        low, high = 100 * table[f"{prefix}low"], 100 * table[f"{prefix}high"]
        lines = axes.hlines(np.add(rows, below), low, high, look.colour, "--" if below else "-")
        lines.set(linewidth=width, alpha=alpha)
    return add_dots(axes, 100 * table["difference"], rows, look)
