"""Table 2. A rerun has the paper's figures beside its own."""

import math
from collections.abc import Mapping

import pandas as pd

from ensemble_lab.base.words import counted, sentence
from ensemble_lab.display.markup import latex_row, latex_tabular
from ensemble_lab.display.text_tables import CaptionedTable, TextTable
from ensemble_lab.display.wording import method_name, percent
from ensemble_lab.run.context import Context
from ensemble_lab.stats.means import notes_of
from ensemble_lab.studies.comparison.paper import TABLE2, WINNERS

_MEASURES = {"bias2": "Bias²", "variance": "Variance", "error": "Total"}


def table2(tables: Mapping[str, pd.DataFrame], context: Context) -> CaptionedTable:
    """In the paper's form under its protocol. Elsewhere that can be far off, so it is corrected."""
    sets = set(tables["errors"]["dataset"])
    shared = (sets - context.own_datasets) & WINNERS.keys()
    papers_form = "comparison" in context.paper_protocol
    corrected = not papers_form and tables["table2_fair"]["variance"].notna().all()
    table, rerun = (
        tables["table2_fair" if corrected else "table2"],
        context.is_rerun("comparison"),
    )
    with_paper = rerun and bool(shared) and table["method"].isin(list(TABLE2)).any()

    header, rows = ["Method", *_MEASURES.values()], []
    header += [f"Paper {title.lower()}" for title in _MEASURES.values() if with_paper]
    for row in table.to_dict("records"):
        values = [row[measure] for measure in _MEASURES]
        if with_paper:
            paper = TABLE2.get(row["method"], {})
            values += [paper.get(measure, math.nan) for measure in _MEASURES]
        rows.append([method_name(row["method"]), *map(percent, values)])

    notes = [
        f"Test error in percent, mean over {counted(len(sets), 'data set')}.",
        *notes_of(table),
    ]
    repeats = tables["errors"]["repeats"]
    if corrected:
        notes.append(
            f"Settings are {context.fair}, and variance is corrected for the number of repeats"
            + (", as the paper's is not." if with_paper else ".")
        )
    elif not papers_form:
        notes.append("Too few repeats to correct the variance, which is therefore too low.")
        notes += ["Settings were chosen on the test parts."] * (context.tuning == "test")
    elif repeats.nunique() > 1:
        notes.append(
            f"Repeats differ ({repeats.min()} to {repeats.max()}), and fewer lower the variance: "
            "see table2_fair.csv."
        )
    if with_paper and not sets == shared == WINNERS.keys():
        notes.append(
            f"The paper's means are over other sets: this run has {len(shared)} of its "
            f"{len(WINNERS)}" + (f", and {len(sets - shared)} more." if sets - shared else ".")
        )
    if caveat := context.caveat("comparison"):
        notes.append(sentence(caveat))
    caption = f"{'Table 2: ' * rerun}Kohavi-Wolpert bias² and variance, averaged over data sets."
    return CaptionedTable(caption, TextTable.of_numbers(header, rows), notes)


def table2_markdown(tables: Mapping[str, pd.DataFrame], context: Context) -> str:
    return table2(tables, context).markdown()


def table2_latex(tables: Mapping[str, pd.DataFrame], context: Context) -> str:
    _, table, notes = table2(tables, context)
    sources, lines = len(table.header) // len(_MEASURES), []
    if sources > 1:
        groups = (rf" & \multicolumn{{3}}{{c}}{{{source}}}" for source in ("Rerun", "Paper"))
        lines += ["".join(groups) + r" \\", r"\cmidrule(lr){2-4} \cmidrule(lr){5-7}"]
    lines += [latex_row(["Method", *list(_MEASURES.values()) * sources]), r"\midrule"]
    return latex_tabular(
        len(table.header), [*lines, *map(latex_row, table.rows)], notes, 12 * len(table.header)
    )
