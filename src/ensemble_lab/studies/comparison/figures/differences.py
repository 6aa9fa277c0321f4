"""Cross-fitted differences between methods, with their intervals."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ensemble_lab.plurals import counted
from ensemble_lab.report import style
from ensemble_lab.report.canvas import Plot, add_legend, fit_name, notice, sheet
from ensemble_lab.report.dots import (
    NAME_WIDTH,
    add_dots,
    dodged_rows,
    mark_zero,
    name_rows,
    row_height,
)
from ensemble_lab.report.wording import MEASURE_NAMES, method_name

# More pairs than four methods make cannot be told apart within a set's row.
_MOST_PAIRS_BY_SET = 6


def differences(table: pd.DataFrame, methods: Sequence[str]) -> Plot:
    if table.empty:
        return notice("No differences to show: they need at least two methods.")
    if table["difference"].isna().all():
        return notice("No differences to show: cross-fitting needs more than one repeat.")
    looks = style.method_looks(methods)
    pairs = {
        (method, baseline): style.Look(looks[method].colour, looks[baseline].marker)
        for method, baseline in zip(table["method"], table["baseline"], strict=True)
    }
    labels = [_pair_name(*pair) for pair in pairs]
    row_names = [label if len(label) <= 32 else label.replace(" − ", "\n− ") for label in labels]
    sets = list(table.loc[table["scope"] == "set", "dataset"].unique())
    by_set = len(sets) > 1 and len(pairs) <= _MOST_PAIRS_BY_SET
    heights = [row_height(row_names) * max(len(pairs), 2)]
    if by_set:
        heights.append(max(0.3, 0.11 * len(pairs)) * len(sets))
    figure = sheet(sum(heights) + 0.7 * len(heights))
    grid = figure.subplots(len(heights), 3, squeeze=False, height_ratios=heights, sharey="row")

    handles = []
    for column, (measure, title) in enumerate(MEASURE_NAMES.items()):
        rows = table[table["measure"] == measure]
        name_rows(grid[0, column], row_names)
        grid[0, column].set_title(f"{title}, mean" if len(sets) > 1 else title)
        if by_set:
            name_rows(grid[1, column], [fit_name(name, NAME_WIDTH) for name in sets])
            grid[1, column].set_title(f"{title}, by set")
        for index, ((method, baseline), look) in enumerate(pairs.items()):
            pair = rows[(rows["method"] == method) & (rows["baseline"] == baseline)]
            mean = pair[pair["scope"] == "mean"]
            handles.append(_add_intervals(grid[0, column], mean, [index] * len(mean), look))
            if by_set:
                each = pair[pair["scope"] == "set"].set_index("dataset").reindex(sets)
                _add_intervals(
                    grid[1, column], each, dodged_rows(len(sets), len(pairs))[index], look
                )
        grid[-1, column].set_xlabel("Difference (% points)")
    for axes in grid.flat:
        mark_zero(axes)
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    if by_set:
        add_legend(figure, handles[: len(pairs)], labels)

    note = (
        "Cross-fitted. Lines: 95% intervals from a paired bootstrap over rows and repeats. "
        "Left of zero, the method named first does better."
    )
    if len(sets) > 1 and not by_set:
        note += f" Means over {counted(len(sets), 'set')}; differences.csv has each set."
    if table["difference"].isna().any():
        note += " A mark is missing where there are too few repeats."
    return Plot(figure, note)


def _pair_name(method: str, baseline: str) -> str:
    return " − ".join(fit_name(method_name(name), 26, 1) for name in (method, baseline))


def _add_intervals(axes: Axes, table: pd.DataFrame, rows: ArrayLike, look: style.Look) -> Line2D:
    axes.hlines(rows, 100 * table["low"], 100 * table["high"], color=look.colour)
    return add_dots(axes, 100 * table["difference"], rows, look)
