"""The comparison study: its paper, its tables and its figures."""

from collections.abc import Mapping
from typing import Any

from ensemble_lab.keys import Code
from ensemble_lab.methods.method import built_in_methods
from ensemble_lab.metrics import METRICS
from ensemble_lab.studies.study import Figure, Study, Table, Text


def _code(name: str) -> Code:
    return Code(f"{__package__}.{name}")


PROTOCOL = {
    "methods": ["forest", "ecoc", "ecoc-bw"],
    "metrics": ["error"],
    "train_fraction": 0.2,
    "repeats": 10,
    "forest.repeats": 100,
    "forest.trees": list(range(25, 401, 25)),
    "ecoc.networks": 200,
    "ecoc.hidden": [2, 4, 8, 16],
    "ecoc.epochs": [2**power for power in range(1, 11)],
    "ecoc.decoding": "l1",
    "fair.resamples": 2000,
}

TABLES = (
    Table(
        "errors.csv",
        "Test error by data set and method at the setting that is best on the test parts, "
        "and cross-fitted, with the setting chosen on other rows and repeats.",
        "dataset method error sd repeats setting cross_fitted optimism bias2 variance",
        _code("tables:errors"),
        page="open without claims",
    ),
    Table(
        "table2.csv",
        "Table 2: Kohavi-Wolpert bias² and variance, averaged over data sets.",
        "method bias2 variance error note",
        _code("tables:table2"),
        page="absent",
    ),
    Table(
        "table2_fair.csv",
        "Table 2 on equal terms: cross-fitted settings, the repeats that all methods share, "
        "and variance corrected for their number.",
        "method bias2 variance error repeats note",
        _code("tables:table2_fair"),
        page="open",
    ),
    Table(
        "scores.csv",
        "Each metric by data set and method, at cross-fitted settings.",
        "dataset method metric value",
        _code("tables:scores"),
    ),
    Table(
        "timings.csv",
        "Seconds to fit and to predict, by data set and method.",
        "dataset method fit_seconds predict_seconds",
        _code("tables:timings"),
    ),
    Table(
        "sensitivity.csv",
        "Mean test error at every setting that was tried.",
        "dataset method setting hidden epochs trees error",
        _code("tables:sensitivity"),
    ),
    Table(
        "ablation.csv",
        "ECOC's cross-fitted error with and without bootstrapping and CSEP weights.",
        "dataset variant error",
        _code("tables:ablation"),
    ),
    Table(
        "differences.csv",
        "Cross-fitted differences, method minus baseline, with 95% intervals from a paired "
        "bootstrap over rows and repeats.",
        "dataset method baseline measure difference low high scope note",
        _code("tables:differences"),
    ),
    Table(
        "ranks.csv",
        "Each method's mean rank across data sets by the first metric, cross-fitted; 1 is best.",
        "method rank note",
        _code("tables:ranks"),
    ),
    Table(
        "rank_tests.csv",
        "Friedman's test and Holm-corrected Wilcoxon tests across data sets.",
        "test method baseline statistic p sets note",
        _code("tables:tests_of_ranks"),
    ),
)

# How to plot the error of a method with these axes.
_SENSITIVITY = {
    ("trees",): ("number of trees", "over_trees"),
    ("hidden", "epochs"): ("hidden nodes and epochs", "over_networks"),
}


def figures(settings: Mapping[str, Any]) -> list[Figure]:
    methods, metrics = settings["methods"], settings.get("metrics", ["error"])
    first = METRICS[metrics[0]].label
    shown = [
        Figure(
            "fig2_errors",
            "Figure 2: mean test error by data set, each method at the setting that is best on "
            "the test parts. Error bars are one standard deviation over repeats.",
            _code("figures.fig2_errors:fig2_errors"),
            ("errors",),
            unfolded=True,
        ),
        *(
            Figure(
                f"scores_{name}",
                f"Cross-fitted {METRICS[name].label} by data set and method.",
                _code("figures.scores:scores"),
                ("scores",),
                (name, METRICS[name].label),
                unfolded=True,
            )
            for name in metrics
            if name != "error"
        ),
        Figure(
            "differences",
            "Differences in cross-fitted error, bias² and variance, with 95% intervals. "
            "Left of zero, the method named first does better.",
            _code("figures.differences:differences"),
            ("differences",),
            (methods,),
            unfolded=True,
        ),
        Figure(
            "critical_difference",
            f"Mean ranks by cross-fitted {first}. A bar joins methods that Holm-corrected Wilcoxon "
            "tests across data sets cannot tell apart at 5%.",
            _code("figures.critical_difference:critical_difference"),
            ("ranks", "rank_tests"),
            (methods, first),
        ),
    ]
    if {"ecoc", "ecoc-bw"} & set(methods):
        shown.append(
            Figure(
                "ablation",
                "What bootstrapping and class-separability weights each do to ECOC's "
                "cross-fitted error.",
                _code("figures.ablation:ablation"),
                ("ablation",),
            )
        )
    for method in filter(None, map(built_in_methods().get, methods)):
        if method.axes in _SENSITIVITY:
            axes, function = _SENSITIVITY[method.axes]
            shown.append(
                Figure(
                    f"sensitivity_{method.name}",
                    f"{method.label}: test error by {axes}.",
                    _code(f"figures.sensitivity:{function}"),
                    ("sensitivity",),
                    (method.name, metrics[0] == "error"),
                )
            )
    return shown


STUDY = Study(
    "comparison",
    "Smith, Bober and Windeatt",
    "A Comparison of Random Forest with ECOC-Based Classifiers",
    PROTOCOL,
    read=_code("analysis:read"),
    finished_part=_code("analysis:finished_part"),
    tables=TABLES,
    figures=figures,
    findings=_code("claims:findings"),
    headlines=_code("claims:headlines"),
    texts=(
        Text("table2.md", _code("table2:table2_markdown"), ("errors", "table2")),
        Text("table2.tex", _code("table2:table2_latex"), ("errors", "table2")),
    ),
    lead=_code("table2:table2_for_page"),
)
