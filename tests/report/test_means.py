"""A set with an undefined value leaves a mean, for every series, and is named beside it."""

import numpy as np
import pandas as pd
import pytest

from ensemble_lab.display.text_tables import text_table
from ensemble_lab.run.claims import claims_table
from ensemble_lab.stats.means import comparable
from ensemble_lab.studies.comparison import claims as comparison
from ensemble_lab.studies.comparison.figures.ablation import ablation
from ensemble_lab.studies.comparison.figures.critical_difference import critical_difference
from ensemble_lab.studies.comparison.figures.differences import differences
from ensemble_lab.studies.comparison.figures.fig2_errors import fig2_errors
from ensemble_lab.studies.comparison.paper import WINNERS
from ensemble_lab.studies.comparison.table2 import table2_latex, table2_markdown
from ensemble_lab.studies.strength import claims as strength
from ensemble_lab.studies.strength.figures.relation import relation
from report.made_up import BUILT_IN, comparison_tables, paper_run, quick_run, strength_tables

SETS = ["a", "b", "tiny"]
TINY = "leaves out 1 set with an undefined value: tiny."


def test_a_series_that_is_defined_nowhere_costs_the_others_no_set():
    values = pd.DataFrame({"x": [1, 2, np.nan], "y": [3, 5, 9], "z": np.nan}, index=SETS)
    kept, note = comparable(values)
    np.testing.assert_array_equal(kept.mean(), [1.5, 4, np.nan])
    assert note == f"The mean {TINY}"


def test_the_mean_bars_and_their_deviation_leave_the_set_out():
    errors = comparison_tables(SETS, ["ecoc", "svm"])["errors"].assign(
        error=[0.1, 0.2, 0.3, 0.4, 0.9, np.nan], sd=[0.03, 0.03, 0.04, 0.04, 0.5, np.nan]
    )
    ((figure, note),) = fig2_errors(errors)
    ecoc, whiskers, svm, _ = figure.axes[0].containers
    assert [ecoc.datavalues[-1], svm.datavalues[-1]] == pytest.approx([20, 30])
    assert whiskers.lines[2][0].get_segments()[-1][:, 1] == pytest.approx([17.5, 22.5])
    assert note.endswith(TINY)


def test_the_mean_dots_leave_the_set_out_of_every_series():
    fits = strength_tables(SETS, [5])["regressions"]
    ((figure, note),) = relation(fits.assign(r=[0.2, 0.4, 0.9], r_held_out=[0.1, 0.3, np.nan]))
    searched, *_, held_out, _ = (
        line for line in figure.axes[0].lines if line.get_marker() != "None"
    )
    assert [searched.get_xdata()[-1], held_out.get_xdata()[-1]] == pytest.approx([0.3, 0.2])
    assert note.endswith(TINY)


def test_the_ablation_names_a_set_without_any_error():
    table = comparison_tables(SETS)["ablation"]
    table.loc[table["dataset"] == "tiny", "error"] = np.nan
    assert ablation(table)[0].note.endswith(TINY)


def test_a_tables_note_is_shown_wherever_its_mean_is():
    tables = {
        name: table.assign(note=TINY) if name in ("table2_fair", "differences", "ranks") else table
        for name, table in comparison_tables(list(WINNERS)).items()
    }
    assert differences(tables["differences"])[0].note.count(TINY) == 1
    assert critical_difference(tables["ranks"], tables["rank_tests"], BUILT_IN)[0].note.endswith(
        TINY
    )
    assert TINY in table2_markdown(tables, quick_run())
    assert TINY in table2_latex(tables, quick_run())
    gap = claims_table(tables, paper_run()).iloc[0]
    assert (gap["fair_evidence"].endswith(TINY), gap["fair_verdict"]) == (True, "not tested")


def test_the_page_has_a_column_of_notes_only_where_there_is_one():
    ranks = comparison_tables(SETS)["ranks"]
    assert text_table(ranks.assign(note=TINY)).header == ["Method", "Mean rank", "Note"]
    assert text_table(ranks.assign(note="")).header == ["Method", "Mean rank"]


def test_the_comparisons_headline_keeps_every_method():
    errors = comparison_tables(SETS, ["one", "two"])["errors"]
    errors["cross_fitted_shared"] = [0.1, 0.2, 0.3, 0.4, 0.9, np.nan]
    _, fair = comparison.headlines({"errors": errors})
    assert fair.endswith(f"one 20.0%, two 30.0%. The mean {TINY}")


def test_a_claim_on_fewer_sets_than_the_papers_gives_its_figure_but_no_verdict():
    tables = comparison_tables(list(WINNERS))
    errors = tables["errors"]
    errors["error"] = errors["method"].map({"forest": 0.2, "ecoc": 0.15, "ecoc-bw": 0.1})
    errors.loc[(errors["dataset"] == "glass") & (errors["method"] == "ecoc"), "error"] = np.nan
    claims = claims_table(tables, paper_run())[1:5]
    assert claims["rerun_text"].tolist() == ["5.00 points", "5.00 points", "7 of 10", "10 of 10"]
    assert claims["statistic"].str.endswith("undefined value: glass.").all()
    assert set(claims["verdict"]) == {"not tested"}


def test_the_strength_studys_headlines_and_tests_name_the_set():
    tables = strength_tables(SETS, [5])
    tables["regressions"][["r", "r_held_out"]] = [[0.2, 0.1], [0.4, 0.3], [0.9, np.nan]]
    tables["held_out"]["error"] = [0.1] * 5 + [0.3] * 5 + [0.9, np.nan, 0.9, 0.9, 0.9]
    tables["forests"]["error"] = [0.5, 0.2, 0.5, 0.1] * 2 + [0.2] * 4
    correlation, held_out, guidance = strength.headlines(tables)
    assert correlation.endswith(
        f"0.30; with shuffled votes, 0.80; on held-out rows, 0.20. The median {TINY}"
    )
    assert (held_out.count("20.0%"), held_out.endswith(f"The mean {TINY}")) == (5, True)
    assert (
        "Forest-RI 20.0%, the guided forest 13.3%. Sets where guidance lowers it: 2 of 3"
        in guidance
    )
    evidence = claims_table(tables, quick_run())["fair_evidence"]
    assert evidence.str.endswith(f"The test {TINY}").tolist() == [True, *[False] * 4, True, False]
