"""Mean ranks, joined where the tests across data sets find no difference."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from ensemble_lab.plurals import counted
from ensemble_lab.report import style
from ensemble_lab.report.canvas import Plot, fit_name, notice, sheet
from ensemble_lab.report.means import notes_of
from ensemble_lab.report.verdicts import SIGNIFICANCE
from ensemble_lab.report.wording import joined, method_name, p_value, sentence


def critical_difference(
    ranks: pd.DataFrame, tests: pd.DataFrame, methods: Sequence[str], metric: str = "error"
) -> list[Plot]:
    pairs = tests[tests["test"] == "wilcoxon"]
    if pairs["p"].isna().all():
        return notice(f"No critical-difference diagram. {_why_skipped(ranks, pairs)}")
    # Imported late: it loads seaborn and statsmodels.
    from scikit_posthocs import critical_difference_diagram

    # The library walks sets of its labels, and only numbers come out in the same order every time.
    names = list(ranks["method"])
    p = np.ones((len(names), len(names)))
    for pair in pairs.dropna(subset="p").to_dict("records"):
        i, j = names.index(pair["method"]), names.index(pair["baseline"])
        p[i, j] = p[j, i] = pair["p"]
    mean_ranks = pd.Series(ranks["rank"].to_numpy(float))
    looks = style.method_looks(methods)

    figure = sheet(1.1 + 0.28 * len(names))
    axes = figure.subplots()
    artists = critical_difference_diagram(
        mean_ranks,
        pd.DataFrame(p),
        alpha=SIGNIFICANCE,
        ax=axes,
        label_fmt_left="{label}",
        label_fmt_right="{label}",
        # The markers keep a bar visible between methods of equal rank.
        crossbar_props={"marker": "o", "markersize": 3},
        color_palette={index: looks[name].colour for index, name in enumerate(names)},
    )
    # Less than one, or the axis would show a rank of 0.
    margin = min(0.04 * len(names), 0.9)
    for label, elbow in zip(artists["labels"], artists["elbows"], strict=True):
        index = int(label.get_text())
        left = label.get_horizontalalignment() == "right"
        edge = 1 - margin if left else len(names) + margin
        elbow.set_xdata([edge, *elbow.get_xdata()[1:]])
        name = fit_name(method_name(names[index]), 22)
        label.set(text=f" {name} ({mean_ranks[index]:.2f}) ", x=edge, color=style.INK)
    axes.set_xlim(1 - margin, len(names) + margin)
    axes.set_ylim(axes.get_ylim()[0] - 0.5, 0.2)
    axes.spines["top"].set(visible=True, bounds=(1, len(names)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_title(f"Mean rank by cross-fitted {metric} (1 is best)")

    note = (
        f"A black bar joins methods that Holm-corrected Wilcoxon tests over "
        f"{counted(int(pairs['sets'].max()), 'set')} cannot tell apart at {SIGNIFICANCE:.0%}."
    )
    for friedman in tests.loc[tests["test"] == "friedman", "p"].dropna():
        note += f" Friedman's test: {p_value(friedman)}."
    return [Plot(figure, joined(note, *notes_of(ranks)))]


def _why_skipped(ranks: pd.DataFrame, pairs: pd.DataFrame) -> str:
    if pairs.empty:
        return "It needs at least two methods."
    if ranks["rank"].isna().any() and not notes_of(ranks):
        return "Cross-fitted errors need more than one repeat."
    return sentence(pairs["note"].iloc[0])
