"""Mean ranks and tests across data sets, and the diagram that joins what they cannot tell apart."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from ensemble_lab.base.deferred import Axes, mpl, pd
from ensemble_lab.base.words import counted, joined, sentence
from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, fit_label, fit_name, notice, sheet
from ensemble_lab.display.wording import p_value
from ensemble_lab.stats import ranks as ranking
from ensemble_lab.stats.means import notes_of
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.stats.pairs import bars_mean
from ensemble_lab.stats.verdicts import SIGNIFICANCE
from ensemble_lab.studies.comparison.analysis import Analysis
from ensemble_lab.studies.study import Figure, Tables, table
from ensemble_lab.studies.view import View

Pairs = set[frozenset[str]]

_BAR_STEP = 0.45  # of a label's row


@table(
    "ranks.csv",
    "method rank note",
    "Each method's mean rank across data sets by the first metric; 1 is best.",
)
def mean_ranks(analysis: Analysis) -> pd.DataFrame:
    methods, found = analysis.methods["method"].unique(), ranking.mean_ranks(_losses(analysis))
    unscored = ", ".join(method for method in methods if method not in {*found["method"]})
    note = unscored and f"The ranking leaves out the methods without scores: {unscored}."
    found = found.set_index("method").reindex(methods).reset_index()
    return found.assign(note=[joined(each, note) for each in found["note"].fillna("")])


@table(
    "rank_tests.csv",
    "test method baseline statistic p sets note p_raw",
    "Friedman's and Wilcoxon's tests across data sets, with and without Holm's correction.",
)
def rank_tests(analysis: Analysis) -> pd.DataFrame:
    return ranking.rank_tests(_losses(analysis), analysis.control)


def _losses(analysis: Analysis) -> pd.DataFrame:
    """The first metric, turned so that lower is better, of the methods that can have it."""
    metric = METRICS[analysis.metrics[0]]
    losses = metric.sign * analysis.values(analysis.metrics[0])
    scored = analysis.methods.drop_duplicates("method").query("scored")["method"]
    return losses[list(scored)] if metric.needs_scores and len(scored) else losses


def figures(view: View) -> Iterator[Figure]:
    metric, control = METRICS[view.settings["metrics"][0]], view.settings["control"]
    caption = (
        f"Mean ranks by {view.fair} {metric.label}. {bars_mean(control)} With too few sets for "
        "those tests, there are no bars."
    )
    if control and metric.needs_scores:
        caption += " A control without scores has no rank, and then all pairs are tested."
    # The ranks on one set are only the order of its scores.
    if len(view.settings["datasets"]) > 1:
        yield Figure("critical_difference", caption, partial(draw, view))


def draw(view: View, tables: Tables) -> list[Plot]:
    ranks, tests, control = tables["ranks"], tables["rank_tests"], view.settings["control"]
    ranked = ranks.set_index("method")["rank"].dropna().sort_values(kind="stable")
    if len(ranked) < 2:
        why = (
            "It needs at least two methods." if len(ranks) < 2 else "It needs more than one repeat."
        )
        return notice(joined("No rank diagram.", *(notes_of(ranks) or [why])))
    pairs = tests[tests["test"] == "wilcoxon"]
    told = pairs.loc[pairs["p"] < SIGNIFICANCE, ["method", "baseline"]]
    differing = {frozenset(pair) for pair in told.to_numpy()}
    control, tested = control if control in ranked else None, pairs["p"].notna().any()
    bars = joined_runs(ranked, differing, control) if tested else []

    names = {name: view.label(name) for name in map(str, ranked.index)}
    marks = dict.fromkeys(told["method"], "*") | {control: ", control"} if control else {}
    width, gap = (13, "\n") if style.narrow() else (22, " ")
    labels = [
        f"{fit_name(names[name], width)}{gap}({ranked[name]:.2f}{marks.get(name, '')})"
        for name in names
    ]
    rows = (len(ranked) + 1) // 2 + 1 + _BAR_STEP * len(bars)
    figure = sheet(0.7 + rows * (0.22 + 0.12 * max(label.count("\n") for label in labels)))
    axes = figure.subplots()
    looks = style.method_looks(view.settings["methods"])
    _draw_ranks(axes, ranked, labels, [looks[name].colour for name in names], bars)
    metric = METRICS[view.settings["metrics"][0]].label
    title = f"Mean rank by {view.fair} {metric} (1 is best)"
    # In the title, since without it and the footnote, no bars would say that all differ.
    title += "" if tested else "; too few sets to test"
    figure.suptitle(fit_label(title, figure.get_figwidth()), fontsize=8)
    if not tested:
        return [Plot(figure, joined(*map(sentence, pairs["note"].unique()), *notes_of(ranks)))]

    note = f"{bars_mean(control)} There are {counted(int(pairs['sets'].max()), 'set')}."
    shown = {frozenset(pair) for bar in bars for pair in combinations(bar, 2)}
    if not control and (hidden := len(pairs) - len(differing | shown)):
        note += f" No bar can show {counted(hidden, 'more pair')} that the tests cannot tell apart."
    for friedman in tests.loc[tests["test"] == "friedman", "p"].dropna():
        note += f" Friedman's test: {p_value(friedman)}."
    return [Plot(figure, joined(note, *notes_of(ranks)))]


def joined_runs(ranks: pd.Series, differing: Pairs, control: str | None = None) -> list[list[str]]:
    """The longest stretches of the axis that hold no two methods that differ.

    A stretch holds every method whose rank lies on it. With a control, it holds that too.
    """
    stretches = [
        list(ranks.index[ranks.between(low, high)])
        for low in ranks.unique()
        for high in ranks.unique()
    ]
    sound = [
        names
        for names in stretches
        if len(names) > 1
        and control in (None, *names)
        and not any(map({*names}.issuperset, differing))
    ]
    return [names for names in sound if not any({*names} < {*other} for other in sound)]


def _draw_ranks(
    axes: Axes, ranks: pd.Series, labels: list[str], colours: list[str], bars: list[list[str]]
) -> None:
    """The better half is named on the left, and the worse on the right."""
    count, top = len(ranks), 1 + _BAR_STEP * len(bars)
    # Less than one, or the axis would show a rank of 0.
    margin = min(0.04 * count, 0.9)
    for place, (rank, label, colour) in enumerate(zip(ranks, labels, colours, strict=True)):
        left = 2 * place < count
        edge = 1 - margin if left else count + margin
        depth = top + (place if left else count - 1 - place)
        axes.plot([rank, rank, edge], [0, depth, depth], color=colour)
        axes.annotate(
            label,
            (edge, depth),
            (-3 if left else 3, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
            annotation_clip=False,
        )
    for level, names in enumerate(bars, 1):
        ends = ranks[names].agg(["min", "max"])
        # The markers keep a bar visible between methods of equal rank.
        axes.plot(ends, [_BAR_STEP * level] * 2, color="black", lw=2, marker="o", markersize=3)
    axes.set(xlim=(1 - margin, count + margin), ylim=(top + (count - 1) // 2 + 0.5, 0), yticks=[])
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, count))
    axes.xaxis.tick_top()
    axes.xaxis.set_major_locator(mpl.ticker.MaxNLocator(integer=True))
