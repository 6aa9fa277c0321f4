"""A study's results in a line or two, for the top of the page."""

import pandas as pd

from ensemble_lab.plurals import counted
from ensemble_lab.report.wording import decimal, method_name, percent


def comparison_headlines(errors: pd.DataFrame) -> list[str]:
    sets = counted(errors["dataset"].nunique(), "data set")
    leads = {
        "error": f"Mean test error on {sets}",
        "cross_fitted": "With settings chosen on other rows (cross-fitted)",
    }
    lines = []
    for column, lead in leads.items():
        means = errors.groupby("method", sort=False)[column].mean(skipna=False).dropna()
        ranked = means.sort_values(kind="stable").items()
        parts = [f"{method_name(str(method))} {percent(error)}%" for method, error in ranked]
        if parts:
            lines.append(f"{lead}: {', '.join(parts)}.")
    return lines


def strength_headlines(regressions: pd.DataFrame, held_out: pd.DataFrame) -> list[str]:
    size = regressions["size"].min()
    rows = regressions[(regressions["size"] == size) & (regressions["note"] != "not public")]
    lines = []
    if rows["r"].notna().any():
        line = f"Median correlation of error with ρ/s² at {size} trees: "
        line += decimal(rows["r"].median(), 2)
        if rows["r_held_out"].notna().any():
            line += f"; on held-out rows, {decimal(rows['r_held_out'].median(), 2)}"
        lines.append(f"{line}.")
    means = held_out.groupby("selection")["error"].mean().dropna()
    names = {
        "forest": "the whole forest",
        "error": f"{size} trees chosen for low error",
        "ratio": "for low ρ/s²",
        "random": "at random",
    }
    if parts := [f"{name} {percent(means[key])}%" for key, name in names.items() if key in means]:
        lines.append(f"Held-out error on {counted(len(rows), 'data set')}: {', '.join(parts)}.")
    return lines
