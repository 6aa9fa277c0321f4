"""Table 2, with the paper's figures beside this run's."""

import math
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from ensemble_lab.plurals import counted
from ensemble_lab.report.markup import latex_needs, latex_text, markdown_table, markdown_text
from ensemble_lab.report.means import notes_of
from ensemble_lab.report.run_file import Context
from ensemble_lab.report.text_tables import TextTable
from ensemble_lab.report.wording import method_name, percent, sentence
from ensemble_lab.studies.comparison.paper import TABLE2, WINNERS

_MEASURES = {"bias2": "Bias²", "variance": "Variance", "error": "Total"}


@dataclass(frozen=True)
class Table2:
    """The table as plain text. Each row is a method's name, then every measure of each source."""

    sources: list[str]
    rows: list[list[str]]
    notes: list[str]

    @property
    def header(self) -> list[str]:
        titles = list(_MEASURES.values())
        papers_titles = [f"Paper {title.lower()}" for title in titles]
        return ["Method", *titles, *(papers_titles if "Paper" in self.sources else [])]


def table2_cells(tables: Mapping[str, pd.DataFrame], context: Context) -> Table2:
    sets = set(tables["errors"]["dataset"])
    shared = (sets - context.own_datasets) & WINNERS.keys()
    methods = tables["table2"].to_dict("records")
    with_paper = bool(shared) and any(row["method"] in TABLE2 for row in methods)

    rows = []
    for row in methods:
        values = [row[measure] for measure in _MEASURES]
        if with_paper:
            paper = TABLE2.get(row["method"], {})
            values += [paper.get(measure, math.nan) for measure in _MEASURES]
        rows.append([method_name(row["method"]), *map(percent, values)])

    notes = [f"Test error in percent, mean over {counted(len(sets), 'data set')}."]
    notes += notes_of(tables["table2"])
    if with_paper and not sets == shared == WINNERS.keys():
        notes.append(
            f"The paper's means are over other sets: this run has {len(shared)} of its "
            f"{len(WINNERS)}" + (f", and {len(sets - shared)} more." if sets - shared else ".")
        )
    repeats = tables["errors"]["repeats"]
    if repeats.nunique() > 1:
        notes.append(
            f"Repeats differ ({repeats.min()} to {repeats.max()}), and fewer lower the variance: "
            "see table2_fair.csv."
        )
    if caveat := context.caveat("comparison"):
        notes.append(sentence(caveat))
    return Table2(["Rerun", "Paper"] if with_paper else ["Rerun"], rows, notes)


def table2_for_page(
    tables: Mapping[str, pd.DataFrame], context: Context
) -> tuple[str, TextTable, list[str]]:
    table = table2_cells(tables, context)
    numeric = [column > 0 for column in range(len(table.header))]
    return "table2", TextTable(table.header, table.rows, numeric), table.notes


def table2_markdown(tables: Mapping[str, pd.DataFrame], context: Context) -> str:
    table = table2_cells(tables, context)
    body = markdown_table(table.header, table.rows, right_aligned=range(1, len(table.header)))
    return "\n".join([body, "", *map(markdown_text, table.notes)]) + "\n"


def table2_latex(tables: Mapping[str, pd.DataFrame], context: Context) -> str:
    """A ``tabular`` under comments that say what the document needs."""
    table = table2_cells(tables, context)
    columns = len(table.header)
    lines = [rf"\begin{{tabular}}{{l{'r' * (columns - 1)}}}", r"\toprule"]
    if len(table.sources) > 1:
        groups = (rf" & \multicolumn{{3}}{{c}}{{{source}}}" for source in table.sources)
        lines += ["".join(groups) + r" \\", r"\cmidrule(lr){2-4} \cmidrule(lr){5-7}"]
    lines.append(_latex_row(["Method", *list(_MEASURES.values()) * len(table.sources)]))
    lines += [r"\midrule", *map(_latex_row, table.rows), r"\bottomrule"]
    # A line wider than the table would stretch its last column.
    lines += [
        rf"\multicolumn{{{columns}}}{{l}}{{\footnotesize {latex_text(line)}}} \\"
        for note in table.notes
        for line in textwrap.wrap(note, 12 * columns)
    ]
    needs = [*latex_needs("\n".join(lines)), r"% Needs \usepackage{booktabs}."]
    return "\n".join([*needs, *lines, r"\end{tabular}"]) + "\n"


def _latex_row(cells: list[str]) -> str:
    return " & ".join(map(latex_text, cells)) + r" \\"
