"""The winner's model on each of the user's tables: its columns, and its probabilities."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from ensemble_lab.base.deferred import Axes, pd
from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, fit_label, fit_name, notice, panels, sheet
from ensemble_lab.display.dots import add_dots, label_below, name_rows, row_height, row_name
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.studies.comparison.analysis import Analysis
from ensemble_lab.studies.study import Figure, Rows, Tables, table
from ensemble_lab.studies.view import View

_SHOWN_COLUMNS = 20
_NAMED_CLASSES = 6
_NO_MODEL = "Nothing to show, as no winner was tried on held-out rows. The report says why."


@table(
    "models.csv",
    "dataset method file metric labels columns rows learnt_rows log_loss guess note",
    "Each winner's saved model, and its log loss on held-out rows beside that of the classes' "
    "shares.",
    page="absent",
)
def models(analysis: Analysis) -> Rows:
    return analysis.kept.get("models", [])


@table(
    "importance.csv",
    "dataset method column value low high",
    "What each winner loses in the first metric when a column is shuffled in held-out rows.",
)
def importance(analysis: Analysis) -> Rows:
    return analysis.kept.get("importance", [])


@table(
    "stand_ins.csv",
    "dataset column other explained",
    "Pairs of columns that can stand in for each other, and how much one explains of the other.",
)
def stand_ins(analysis: Analysis) -> Rows:
    return analysis.kept.get("stand_ins", [])


@table(
    "calibration.csv",
    "dataset method class probability share low high cases",
    "Each winner's probabilities for held-out rows, in bands, and how often they came true.",
    page="absent",
)
def calibration(analysis: Analysis) -> Rows:
    return analysis.kept.get("calibration", [])


@table(
    "roc.csv",
    "dataset method class false_positives true_positives",
    "Each winner's ROC curves on held-out rows, for one class against the rest.",
    page="absent",
)
def roc(analysis: Analysis) -> Rows:
    return analysis.kept.get("roc", [])


def figures(view: View) -> Iterator[Figure]:
    if view.own_datasets:
        caption = "What the winner loses when one column is shuffled in held-out rows."
        yield Figure("importance", caption, partial(draw_importance, view))
        caption = "How often the winner's probabilities came true in held-out rows."
        yield Figure("calibration", caption, partial(draw_calibration, view))
        caption = "The winner's ROC curves on held-out rows, by class."
        yield Figure("roc", caption, partial(draw_roc, view))


def draw_importance(view: View, tables: Tables) -> list[Plot]:
    plots = []
    for name, rows in tables["importance"].groupby("dataset", sort=False):
        (model,) = tables["models"][tables["models"]["dataset"] == name].to_dict("records")
        metric, rows = METRICS[model["metric"]], rows[:_SHOWN_COLUMNS]
        names, look = [*map(row_name, rows["column"])], _look(view, rows)
        value, low, high = (
            rows[end] * (100 if metric.in_percent else 1) for end in ("value", "low", "high")
        )
        figure = sheet(0.85 + row_height(names) * max(len(names), 3), 5)
        axes = figure.subplots()
        name_rows(axes, names)
        axes.axvline(0, color=style.INK, linewidth=0.9, zorder=1)
        axes.hlines(range(len(names)), low, high, color=look.colour)
        add_dots(axes, value, range(len(names)), look)
        change = f"{'Fall' if metric.higher_is_better else 'Rise'} in {metric.label} when shuffled"
        label_below(axes, f"{change} (% points)" if metric.in_percent else change)
        title = fit_name(f"{view.label(model['method'])} on {name}", 80, 1)
        figure.suptitle(fit_label(title, figure.get_figwidth()), fontsize=8)
        note = "Lines: 95% intervals."
        if len(rows) < model["columns"]:
            note += f" These are the first {len(rows)} of {model['columns']:,.0f} columns."
        plots.append(Plot(figure, note))
    return plots or notice(_NO_MODEL)


def draw_calibration(view: View, tables: Tables) -> list[Plot]:
    def draw(axes: Axes, rows: pd.DataFrame) -> None:
        x, look = 100 * rows["probability"], _look(view, rows)
        axes.vlines(x, 100 * rows["low"], 100 * rows["high"], color=look.colour, linewidth=0.8)
        add_dots(axes, x, 100 * rows["share"], look)
        subject = rows["class"].iloc[0]
        subject = _class(subject, 14) if subject else "All classes"
        axes.text(0.03, 0.98, subject, transform=axes.transAxes, va="top", fontsize=7)

    note = "Lines: 95% intervals. On the diagonal, a probability means what it says."
    return _squares(view, tables["calibration"], draw, ("Probability (%)", "Came true (%)"), note)


def draw_roc(view: View, tables: Tables) -> list[Plot]:
    def draw(axes: Axes, rows: pd.DataFrame) -> None:
        curves = dict(iter(rows.groupby("class", sort=False)))
        named, lines = len(curves) <= _NAMED_CLASSES, []
        pens = style.pens() if len(curves) > 1 else [(_look(view, rows).colour, "-")]
        for curve, (colour, dashes) in zip(curves.values(), pens, strict=False):
            x, y = 100 * curve["false_positives"], 100 * curve["true_positives"]
            lines += axes.plot(x, y, dashes, color=colour, linewidth=1.1 if named else 0.6)
        if named:
            # matplotlib 3.9 would drop a label that starts with an underscore.
            legend = axes.legend(lines, [""] * len(lines), loc="lower right", fontsize=7)
            for text, name in zip(legend.get_texts(), curves, strict=True):
                text.set_text(_class(str(name), 10 if several else 28))

    several = tables["roc"]["dataset"].nunique() > 1
    note = "A line for each class; of two, for the rarer one. The diagonal is guessing."
    return _squares(view, tables["roc"], draw, ("False positives (%)", "True positives (%)"), note)


def _squares(
    view: View,
    rows: pd.DataFrame,
    draw: Callable[[Axes, pd.DataFrame], None],
    labels: tuple[str, str],
    note: str,
) -> list[Plot]:
    """A panel for each set, from 0 to 100 both ways."""
    if rows.empty:
        return notice(_NO_MODEL)
    sets = {
        f"{view.label(str(method))} on {name}": own
        for (name, method), own in rows.groupby(["dataset", "method"], sort=False)
    }
    plots = []
    for figure, by_title in panels([*sets], *labels):
        for title, axes in by_title.items():
            axes.plot([0, 100], [0, 100], color=style.GREY, linewidth=0.6, linestyle=":")
            axes.set(xlim=(-3, 103), ylim=(-3, 103), xticks=[0, 50, 100], yticks=[0, 50, 100])
            draw(axes, sets[title])
        plots.append(Plot(figure, note))
    return plots


def _class(name: str, letters: int) -> str:
    """A bare number would not read as a class."""
    name = fit_name(name, letters, 1)
    return name if name[:1].isalpha() else f"Class {name}"


def _look(view: View, rows: pd.DataFrame) -> style.Look:
    return style.method_looks(view.settings["methods"])[rows["method"].iloc[0]]
