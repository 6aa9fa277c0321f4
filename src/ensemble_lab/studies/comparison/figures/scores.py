"""One metric by data set and method, with its intervals."""

import pandas as pd

from ensemble_lab.base.words import joined
from ensemble_lab.display import style
from ensemble_lab.display.canvas import Plot, notice, sheet
from ensemble_lab.display.dots import (
    add_dots,
    dot_plots,
    label_below,
    name_rows,
    row_height,
    row_name,
)
from ensemble_lab.display.wording import method_name, metric_title
from ensemble_lab.run.context import shown_run
from ensemble_lab.stats.means import by_set, notes_of
from ensemble_lab.stats.metrics import METRICS


def scores(table: pd.DataFrame, metric: str) -> list[Plot]:
    rows = table[table["metric"] == metric]
    if rows["value"].isna().all():
        return notice(joined(f"No {METRICS[metric].label} to show.", *notes_of(rows)))
    scale = 100 if METRICS[metric].in_percent else 1
    values, low, high = (
        scale * by_set(rows, "method", column).rename(columns=method_name)
        for column in ("value", "low", "high")
    )
    looks = {method_name(m): look for m, look in style.method_looks(rows["method"]).items()}
    note = joined(f"Settings are {shown_run().fair}. Lines: 95% intervals.", *notes_of(rows))
    if len(values) > 1:
        return dot_plots(values, looks, metric_title(metric), note, intervals=(low, high))
    names = [row_name(name) for name in looks]
    figure = sheet(0.7 + row_height(names) * max(len(names), 3), 5)
    axes = figure.subplots()
    name_rows(axes, names)
    for row, (name, look) in enumerate(looks.items()):
        axes.hlines([row], low[name], high[name], color=look.colour)
        add_dots(axes, values[name], [row], look)
    label_below(axes, metric_title(metric))
    return [Plot(figure, note)]
