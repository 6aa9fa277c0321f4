"""Fair differences between methods and from guessing, with their intervals."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations, cycle

import numpy as np

from ensemble_lab.base.deferred import Axes, mpl, pd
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
from ensemble_lab.display.wording import MEASURE_NAMES
from ensemble_lab.methods.method import YARDSTICK
from ensemble_lab.stats.intervals import mean_difference
from ensemble_lab.stats.means import comparable, notes_of, over_all
from ensemble_lab.studies.comparison.analysis import GUESSING, PARTS, Analysis
from ensemble_lab.studies.study import Figure, Rows, Tables, table
from ensemble_lab.studies.view import Shows, View

# More pairs than four methods make cannot be told apart within a set's row.
_MOST_PAIRS_BY_SET = 6
# Paul Tol's bright scheme. A method's own colour would serve several of its pairs.
_COLOURS = ("#4477AA", "#EE6677", "#228833", "#CCBB44", "#66CCEE", "#AA3377")
_MARKERS = "osD^vPX"
# The prefix of each interval's columns, its line's width and opacity, and its height in a row.
_INTERVALS = (("", 1.1, 1, 0), ("rerun_", 4, 0.45, 0), ("sets_", 0.9, 1, 0.3))

Pairs = dict[tuple[str, str], style.Look]


@table(
    "differences.csv",
    "dataset method baseline measure difference low high scope note rerun_low rerun_high "
    "sets_low sets_high picked_low picked_high",
    "Fair differences, method minus baseline, with 95% intervals for new rows (low and high), "
    "for a rerun on these rows, for other sets, and for new rows where one of the two was "
    "picked as the best.",
)
def differences(analysis: Analysis) -> Rows:
    return _with_means(analysis, analysis.gaps[analysis.gaps["baseline"] != GUESSING])


@table(
    "guessing.csv",
    "dataset method metric guess difference low high scope note",
    "The first metric of each method, less that of always guessing the commonest class.",
)
def guessing(analysis: Analysis) -> Rows:
    rows = _with_means(analysis, analysis.gaps[analysis.gaps["baseline"] == GUESSING])
    return (row | {"metric": row["measure"]} for row in rows)


def _with_means(analysis: Analysis, gaps: pd.DataFrame) -> Rows:
    """Each set's gaps, and then their means over the sets that have a value for every method."""
    contenders = len({*analysis.methods["method"]} - {YARDSTICK})
    for row in gaps.to_dict("records"):
        yield row | {"scope": "set", "note": ""} | mean_difference([row["estimate"]], contenders)
    pooled = {
        measure: comparable(analysis.values(measure), PARTS.get(measure, "The mean"))
        for measure in gaps["measure"].unique()
    }
    for _, rows in gaps.groupby(["method", "baseline", "measure"], sort=False):
        values, note = pooled[rows["measure"].iloc[0]]
        kept = rows[rows["dataset"].isin(values.index)]
        mean = {"dataset": "", "scope": "mean", "note": note, "guess": kept["guess"].mean()}
        yield dict(rows.iloc[0]) | mean | mean_difference([*kept["estimate"]], contenders)


@table(
    "left_out.csv",
    "without method baseline measure difference",
    "The mean fair difference in the first metric, with each data set left out in turn.",
)
def left_out(analysis: Analysis) -> Rows:
    values, _ = comparable(analysis.values(metric := analysis.metrics[0]))
    for name in values.index if len(values) > 1 else ():
        means = values.drop(name).mean()
        for baseline, method in combinations(values.columns, 2):
            names = {"without": name, "method": method, "baseline": baseline, "measure": metric}
            yield names | {"difference": means[method] - means[baseline]}


def figures(view: View) -> Iterator[Figure]:
    caption = (
        f"Differences in {view.fair} error, bias² and variance, with 95% intervals for a rerun, "
        "for new rows and for other sets. Left of zero, the method named first does better."
    )
    yield Figure("differences", caption, partial(draw, view), unfolded=Shows.PAPER in view.shows)


def draw(view: View, tables: Tables) -> list[Plot]:
    """With a control, only its pairs."""
    gaps, control = tables["differences"], view.settings["control"]
    if (its_own := gaps[["method", "baseline"]].eq(control).any(axis=1)).any():
        gaps = gaps[its_own]
    gaps = gaps[gaps["measure"].isin(list(MEASURE_NAMES))]
    if gaps.empty:
        return notice("No differences to show: they need at least two methods.")
    if gaps["difference"].isna().all():
        return notice("No differences to show: cross-fitting needs more than one repeat.")
    gaps = gaps.assign(**{side: gaps[side].map(view.label) for side in ("method", "baseline")})
    names = dict.fromkeys(zip(gaps["method"], gaps["baseline"], strict=True))
    pairs = dict(zip(names, map(style.Look, cycle(_COLOURS), cycle(_MARKERS)), strict=False))
    sets = list(gaps.loc[gaps["scope"] == "set", "dataset"].unique())
    by_set = len(sets) > 1 and len(pairs) <= _MOST_PAIRS_BY_SET
    note = (
        f"{capitalised(view.fair)}. Left of zero, the method named first does better. 95% "
        "intervals: the band is for a rerun on these rows, and the line through it for new rows."
    )
    if gaps["sets_low"].notna().any():
        note += " The dashed line below a mean is for other sets."
    if len(sets) > 1 and not by_set:
        note += f" Means over {counted(len(sets), 'set')}; differences.csv has each set."
    if gaps["difference"].isna().any():
        note += " A mark is missing where there are too few repeats."

    if by_set:
        room = PAGE_HEIGHT - _mean_height(pairs)
        pages = [(pairs, page) for page in paged(sets, room / _set_height(pairs))]
        note = joined(note, over_all(len(pages)))
    else:
        gaps = gaps[gaps["scope"] == "mean"]
        most = PAGE_HEIGHT / row_height(_row_names(pairs))
        pages = [(dict(page), []) for page in paged(list(pairs.items()), most)]
    note = joined(note, *notes_of(gaps))
    measures = paged(list(MEASURE_NAMES), 1 if style.narrow() else len(MEASURE_NAMES))
    plots = [
        Plot(_page(gaps, *page, beside, several_sets=len(sets) > 1), note)
        for beside in measures
        for page in pages
    ]
    mark_zero(plots)
    for axes in every_axes(plots):
        axes.xaxis.set_major_locator(mpl.ticker.MaxNLocator(4, steps=[1, 2, 5, 10]))
    return plots


def _page(
    gaps: pd.DataFrame, pairs: Pairs, sets: list[str], measures: list[str], *, several_sets: bool
) -> mpl.figure.Figure:
    """The means of ``pairs``, and below them their differences on ``sets``, if any."""
    heights = [_mean_height(pairs), *([_set_height(pairs) * len(sets)] if sets else [])]
    figure = sheet(sum(heights) + 0.7 * len(heights))
    grid = figure.subplots(
        len(heights), len(measures), squeeze=False, height_ratios=heights, sharey="row"
    )
    for column, measure in enumerate(measures):
        rows, title = gaps[gaps["measure"] == measure], MEASURE_NAMES[measure]
        for axes, scope in zip(grid[:, column], ("mean", "set"), strict=False):
            cover(axes, 100 * rows.loc[rows["scope"] == scope, ["difference", *_ends()]])
        name_rows(grid[0, column], _row_names(pairs))
        grid[0, column].set_title(f"{title}, mean" if several_sets else title)
        if sets:
            name_rows(grid[1, column], [row_name(name) for name in sets])
            grid[1, column].set_title(f"{title}, by set")
        means = rows[rows["scope"] == "mean"].set_index(["method", "baseline"]).reindex([*pairs])
        handles = _add_intervals(grid[0, column], means, np.arange(len(pairs))[:, None], pairs)
        if sets:
            each = rows[rows["scope"] == "set"].set_index(["method", "baseline", "dataset"])
            each = each.reindex([(*pair, name) for pair in pairs for name in sets])
            _add_intervals(grid[1, column], each, dodged_rows(len(sets), len(pairs)), pairs)
        grid[-1, column].set_xlabel("Difference (% points)")
    if sets:
        add_legend(figure, handles, [_pair_name(*pair) for pair in pairs])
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
        fit_name(name, 20 if style.narrow() else 26, 1) for name in (method, baseline)
    )


def _ends() -> list[str]:
    return [prefix + end for prefix, *_ in _INTERVALS for end in ("low", "high")]


def _add_intervals(
    axes: Axes, gaps: pd.DataFrame, rows: np.ndarray, pairs: Pairs
) -> list[mpl.lines.Line2D]:
    """``rows`` are the heights, pairs × sets, and ``gaps`` are in that order."""
    colours = [look.colour for look in pairs.values() for _ in rows[0]]
    for prefix, width, alpha, below in _INTERVALS:
        low, high = 100 * gaps[f"{prefix}low"], 100 * gaps[f"{prefix}high"]
        lines = axes.hlines(rows.ravel() + below, low, high, colours, "--" if below else "-")
        lines.set(linewidth=width, alpha=alpha)
    values = 100 * gaps["difference"].to_numpy().reshape(rows.shape)
    return [*map(partial(add_dots, axes), values, rows, pairs.values())]
