"""Sets by methods, for a paper: each metric with its spread, ranks, and the control's record."""

from __future__ import annotations

import math

from ensemble_lab.base.deferred import pd
from ensemble_lab.base.words import sentence
from ensemble_lab.display.markup import latex_row, latex_tabular, markdown_text
from ensemble_lab.display.text_tables import CaptionedTable, TextTable
from ensemble_lab.display.wording import (
    MISSING,
    decimal,
    metric_title,
    metric_value,
    p_digits,
)
from ensemble_lab.methods.method import YARDSTICK
from ensemble_lab.stats import verdicts
from ensemble_lab.stats.means import by_set, comparable, notes_of
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.studies.comparison.standings import is_fair
from ensemble_lab.studies.study import Tables
from ensemble_lab.studies.view import View

# Letters to a line of LaTeX's article class. Further methods go into a block below.
_LINE = 72


def score_table(view: View, metric: str, tables: Tables) -> CaptionedTable:
    """The methods are ranked and tested by the first metric only."""
    scores = tables["scores"][tables["scores"]["metric"] == metric]
    values, low, high = (by_set(scores, "method", column) for column in ("value", "low", "high"))
    losses, control = METRICS[metric].sign * values, view.settings["control"]
    # Otherwise only the methods with a single setting have a value.
    fair = is_fair(tables)
    rows: list[list[str]] = []
    bold: list[tuple[int, int]] = []

    def add(title: str, cells: list[str], loss: pd.Series | None = None) -> None:
        lowest = []
        if loss is not None and fair:
            loss = loss.where(values.columns != YARDSTICK)
            lowest = [verdicts.win(each - loss.min()) == 0.5 for each in loss]
        bold.extend((len(rows), column) for column, best in enumerate(lowest, 1) if best)
        rows.append([title, *cells])

    for name in values.index:
        reach = pd.concat(
            [high.loc[name] - values.loc[name], values.loc[name] - low.loc[name]], axis=1
        )
        cells = zip(values.loc[name], reach.max(axis=1), strict=True)
        add(name, [_with_spread(metric, *cell) for cell in cells], losses.loc[name])
    notes = [
        f"{metric_title(metric)} at {view.fair} settings, ± the longer side of its 95% interval.",
        "The best is in bold." if fair else "",
        *notes_of(scores),
    ]
    first = metric == tables["scores"]["metric"].iloc[0]
    if len(values) > 1:
        kept, left_out = comparable(values)
        means = kept.mean()
        add("Mean", [metric_value(metric, each) for each in means], METRICS[metric].sign * means)
        notes.append(left_out)
        if first:
            ranks = tables["ranks"]["rank"]
            add("Mean rank", [decimal(rank, 2) for rank in ranks], ranks)
            notes += notes_of(tables["ranks"])
    if control in values.columns and len(values.columns) > 1:
        add("Wins/ties/losses", [_record(losses, str(each), control) for each in values])
        notes.append(f"Wins, ties and losses are each method's against {view.label(control)}.")
        tests = tables["rank_tests"].query("test == 'wilcoxon' and baseline == @control")
        if first and tests["p"].notna().any():
            for title, column in {"p": "p_raw", "p, Holm": "p"}.items():
                found = tests.set_index("method")[column].reindex(values.columns)
                add(title, ["<0.001" if p < 0.001 else p_digits(p) for p in found])
            notes.append("p is that of Wilcoxon's two-sided signed-rank test across sets.")
    notes.append(sentence(view.lack))
    table = TextTable.of_numbers(["Data set", *map(view.label, values.columns)], rows, *bold)
    return CaptionedTable(
        f"{metric_title(metric)} by data set and method.", table, [*filter(None, notes)]
    )


def score_tables(view: View, tables: Tables) -> list[CaptionedTable]:
    return [score_table(view, metric, tables) for metric in view.settings["metrics"]]


def scores_markdown(view: View, tables: Tables) -> str:
    shown = score_tables(view, tables)
    return "\n".join(
        f"## {markdown_text(each.caption[:-1])}\n\n{each.markdown()}" for each in shown
    )


def scores_latex(view: View, metric: str, tables: Tables) -> str:
    _, table, notes = score_table(view, metric, tables)
    sets, methods = tables["scores"]["dataset"].nunique(), range(1, len(table.header))
    names, *widths = (
        max(map(len, cells)) + 2 for cells in zip(table.header, *table.rows, strict=True)
    )
    for across in reversed(methods):
        needed = names + sum(max(widths[place::across]) for place in range(across))
        if needed <= _LINE:
            break
    lines = []
    for start in methods[::across]:
        columns = [0, *methods[start - 1 :][:across]]
        if start > 1:
            lines.append(r"\midrule")
        lines.append(latex_row([table.header[each] for each in columns]))
        for number, row in enumerate(table.rows):
            bold = [place for place, each in enumerate(columns) if (number, each) in table.bold]
            if number in (0, sets):
                lines.append(r"\midrule")
            lines.append(latex_row([row[each] for each in columns], bold))
    return latex_tabular(across + 1, lines, [" ".join(notes)], needed + needed // 6)


def _with_spread(metric: str, value: float, half: float) -> str:
    spread = "" if math.isnan(half) else f" ± {metric_value(metric, half)}"
    return metric_value(metric, value) + spread


def _record(losses: pd.DataFrame, method: str, control: str) -> str:
    results = [verdicts.win(gap) for gap in (losses[control] - losses[method]).dropna()]
    if method == control or not results:
        return MISSING
    return "/".join(str(results.count(result)) for result in (1, 0.5, 0))
