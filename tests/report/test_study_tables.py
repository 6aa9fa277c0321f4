"""The report on tables as the studies really make them, at their most degenerate."""

import re

import numpy as np
import pandas as pd
import pytest

from analysed import analyse_dataset, comparison_tables
from ensemble_lab.data.catalogue import catalogue
from ensemble_lab.data.scaling import Parts
from ensemble_lab.display.rendering import build_figures
from ensemble_lab.display.table_files import make_tables
from ensemble_lab.run.claims import claims_markdown, claims_table
from ensemble_lab.run.page import report_page
from ensemble_lab.studies.comparison.analysis import MethodFits
from ensemble_lab.studies.comparison.paper import WINNERS
from ensemble_lab.studies.strength.checks import check_relation, check_selection
from ensemble_lab.studies.strength.claims import PUBLIC_SETS
from ensemble_lab.studies.strength.guidance import compare_forests
from ensemble_lab.studies.strength.measures import strength_correlation
from ensemble_lab.studies.strength.search import select_trees
from ensemble_lab.studies.strength.tables import Results, StrengthResults
from ensemble_lab.studies.study import studies
from report.made_up import figures_of, own_run

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

OUTPUTS = {
    "comparison": (
        "fig2_errors differences critical_difference choice confusion ablation sensitivity_forest "
        "sensitivity_ecoc",
        "errors table2 table2_fair scores guessing confusion timings sensitivity ablation "
        "differences ranks rank_tests left_out choice matched winner choosing",
    ),
    "strength": (
        "strength_3 search_null relation held_out forests bound",
        "regressions points held_out bound forests strength_tests null_regressions null_points",
    ),
}
Y = np.arange(24) % 2
SETTINGS = {
    "forest": [{"trees": 5}],
    "ecoc": [{"hidden": 2, "epochs": 2}, {"hidden": 2, "epochs": 4}],
    "mine": [{}],
}


def flawless_comparison(repeats):
    fits = {}
    for method, settings in SETTINGS.items():
        predictions = np.tile(Y, (repeats, len(settings), 1))
        seconds = np.ones((repeats, len(settings)))
        fits[method] = MethodFits(settings, predictions, seconds, seconds, predictions)
    return comparison_tables([analyse_dataset("easy", Y, fits, seed=0)])


def strength_tables(*results):
    return make_tables(studies()["strength"].tables, Results(*results))


def flawless_forest():
    votes, search = np.tile(Y, (8, 1)), {"generations": 2, "population": 4}
    whole = strength_correlation(votes, Y)
    results = StrengthResults(
        forest={name: getattr(whole, name) for name in ("error", "strength", "correlation")},
        trees=len(votes),
        clouds={3: select_trees(votes, Y, 3, random_state=0, **search)},
        relation=check_relation(votes, Y, 3, subforests=4, seed=0),
        selection=check_selection(votes, Y, 3, halvings=1, subforests=4, search=search, seed=0),
        forests=pd.DataFrame(
            compare_forests(Parts(Y < 2, Y[:, None] * 1.0, Y, Y[:, None] * 1.0, Y), [8], 0, 1)
        ),
    )
    return strength_tables({"easy": results}, ["digits"], [3])


@pytest.mark.parametrize(
    ("study", "make"),
    [
        ("comparison", lambda: flawless_comparison(repeats=1)),
        ("comparison", lambda: flawless_comparison(repeats=2)),
        ("strength", flawless_forest),
    ],
)
def test_a_set_without_a_single_mistake_is_reported_in_full(study, make):
    tables, context = make(), own_run(["easy"])
    stems = [
        stem
        for stem, _ in build_figures(
            figures_of(study, tables, context), tables, context.caveat(study)
        )
    ]
    assert (" ".join(stems), " ".join(tables)) == OUTPUTS[study]
    assert all(table.caption for table in studies()[study].tables)

    tables["claims"] = claims_table(tables, context)
    provenance = {"settings": {}, "versions": {}, "processor": "", "datasets": {}}
    page = report_page(tables, {study: []}, context, provenance, {})
    assert "easy" in page
    assert not re.search(r"\bnan\b|&lt;NA", page + claims_markdown(tables["claims"], context))


@pytest.mark.parametrize(("study", "sets"), [("comparison", WINNERS), ("strength", PUBLIC_SETS)])
def test_the_papers_sets_are_the_catalogues(study, sets):
    entries = catalogue().items()
    assert set(sets) == {name for name, entry in entries if study in entry.studies and entry.public}
