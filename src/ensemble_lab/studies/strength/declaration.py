"""The strength study: its paper, its tables and its figures."""

from collections.abc import Mapping
from typing import Any

from ensemble_lab.base.keys import Code
from ensemble_lab.run.context import Context
from ensemble_lab.studies.study import Figure, Study, Table


def _code(name: str) -> Code:
    return Code(f"{__package__}.{name}")


PROTOCOL = {
    "train_fraction": 0.6667,
    "ensemble": "forest",
    "trees": 500,
    "sizes": [50, 100, 150, 200],
    "search.generations": 300,
    "search.population": 50,
    "search.mutation": 0.01,
    "search.crossover": 0.6,
    "search.selection": 0.8,
    "fair.subforests": 2000,
    "fair.halvings": 5,
    "fair.baseline": 200,
    "forests.repeats": 5,
    "forests.trees": [50, 100, 150, 200],
}

TABLES = (
    Table(
        "regressions.csv",
        "The regression of error on ρ/s² by data set and sub-forest size, with the "
        "correlations that check it.",
        "dataset size slope intercept r n r_random r_null r_held_out best_error forest_error "
        "undefined note r_search_null r_strength r_correlation r_strength_held_out "
        "r_correlation_held_out r_yardstick r_held_out_sd r_yardstick_sd",
        _code("tables:regressions"),
    ),
    Table(
        "points.parquet",
        "The distinct points of each scatter plot.",
        "dataset size ratio error generation",
        _code("tables:points"),
        page="absent",
    ),
    Table(
        "held_out.csv",
        "Error on one half of the test rows of trees that were chosen without those rows.",
        "dataset selection error sd sd_from_forest",
        _code("tables:held_out"),
    ),
    Table(
        "bound.csv",
        "The whole forest's error, and how far Breiman's bound ρ(1 − s²)/s² lies above it.",
        "dataset trees error strength correlation bound gap",
        _code("tables:bounds"),
    ),
    Table(
        "forests.csv",
        "Forest-RI and the guided forest as they grow: means over splits, on the test rows.",
        "dataset forest trees error strength correlation",
        _code("tables:forests"),
    ),
    Table(
        "strength_tests.csv",
        "Wilcoxon tests across data sets, on rows that took no part in any choice.",
        "test sets median mean positive p direction note",
        _code("tables:tests"),
    ),
    Table(
        "null_regressions.csv",
        "The regression for the search on shuffled votes, at the smallest size.",
        "dataset size slope intercept r n best_error undefined note",
        _code("tables:null_regressions"),
    ),
    Table(
        "null_points.parquet",
        "The distinct points of the search on shuffled votes.",
        "dataset size ratio error generation",
        _code("tables:null_points"),
        page="absent",
    ),
)


def figures(settings: Mapping[str, Any], context: Context) -> list[Figure]:
    sizes, rerun = sorted(settings["sizes"]), context.is_rerun("strength")
    guidance = Figure(
        "forests",
        "What does guidance do? The guided forest against Forest-RI on the same splits: the change "
        "in strength, in correlation, in their ratio and in the test error.",
        _code("figures.forests:forests"),
        ("forests",),
        unfolded=rerun,
        remarked=False,
    )
    return [
        *(
            Figure(
                f"strength_{size}",
                f"Test error against ρ/s² for the sub-forests of {size} trees that the genetic "
                "search visited, coloured by generation, with the regression line in red.",
                _code("figures.clouds:clouds"),
                ("regressions", "points"),
                (size,),
                unfolded=rerun and size == sizes[0],
            )
            for size in sizes
        ),
        Figure(
            "search_null",
            "Does the picture need good and bad trees? The search on the real votes, beside the "
            "same search on votes that are shuffled so that no tree is better than another.",
            _code("figures.clouds:beside_null"),
            ("regressions", "points", "null_regressions", "null_points"),
            unfolded=rerun,
        ),
        Figure(
            "relation",
            "Is the relation real? The correlation of error with ρ/s² among the sub-forests that "
            "the search visited and among random ones, on real and on shuffled votes, and with "
            "the two measured on different rows.",
            _code("figures.relation:relation"),
            ("regressions",),
            unfolded=rerun,
        ),
        Figure(
            "held_out",
            "Does selection help? Trees are chosen on one half of the test rows and scored on "
            "the other, against random sub-forests and the whole forest. Pruning chooses by "
            "out-of-bag votes, where the ensemble has them.",
            _code("figures.held_out:held_out"),
            ("held_out",),
            (sizes[0],),
            unfolded=rerun,
        ),
        *([guidance] if settings["forests"]["repeats"] else []),
        Figure(
            "bound",
            "The whole forest's test error, and Breiman's bound on it.",
            _code("figures.bound:bound"),
            ("bound",),
        ),
    ]


STUDY = Study(
    "strength",
    "Bernard, Heutte and Adam",
    "A Study of Strength and Correlation in Random Forests",
    PROTOCOL,
    read=_code("tables:read"),
    finished_part=_code("tables:finished_part"),
    tables=TABLES,
    figures=figures,
    findings=_code("claims:findings"),
    headlines=_code("claims:headlines"),
    remark=_code("ensemble:remark"),
)
