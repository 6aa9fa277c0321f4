"""The comparison study: its paper, its tables and its figures."""

import re
from collections.abc import Mapping
from typing import Any

from ensemble_lab.base.keys import Code
from ensemble_lab.base.names import slug
from ensemble_lab.methods.method import built_in_methods
from ensemble_lab.run.context import Context
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.stats.pairs import bars_mean
from ensemble_lab.studies.study import Figure, Study, Table, Text


def _code(name: str) -> Code:
    return Code(f"{__package__}.{name}")


PROTOCOL: dict[str, Any] = {
    "methods": ["forest", "ecoc", "ecoc-bw"],
    "metrics": ["error"],
    "control": None,
    "tuning": "test",
    "scaling": None,
    "folds": None,
    "train_fraction": 0.2,
    "repeats": 10,
    "forest.repeats": 100,
    "forest.trees": list(range(25, 401, 25)),
    "ecoc.networks": 200,
    "ecoc.hidden": [2, 4, 8, 16],
    "ecoc.epochs": [2**power for power in range(1, 11)],
    "ecoc.decoding": "l1",
    "ecoc.code": "random",
    "ecoc.stopping": "errors",
}

TABLES = (
    Table(
        "errors.csv",
        "Error by data set and method. Without inner tuning, the first is at the setting that is "
        "best on the test parts, and the fair ones are cross-fitted. All are on each method's own "
        "repeats but the last, which is on those that all methods share.",
        "dataset method error sd repeats setting cross_fitted optimism bias2 variance "
        "cross_fitted_shared",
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
        "Bias² and variance on equal terms: fairly chosen settings, the repeats that all methods "
        "share, and variance corrected for their number.",
        "method bias2 variance error repeats note",
        _code("tables:table2_fair"),
        page="open",
    ),
    Table(
        "scores.csv",
        "Each metric by data set and method, at fairly chosen settings, with its 95% interval.",
        "dataset method metric value low high note",
        _code("tables:scores"),
    ),
    Table(
        "guessing.csv",
        "The first metric of each method, less that of always guessing the commonest class.",
        "dataset method metric guess difference low high scope note",
        _code("tables:guessing"),
    ),
    Table(
        "confusion.csv",
        "How often each class was taken for each, summed over the repeats that all methods share.",
        "dataset method true predicted count",
        _code("tables:confusion"),
        page="absent",
    ),
    Table(
        "timings.csv",
        "Seconds to fit and to predict, by data set and method.",
        "dataset method fit_seconds predict_seconds",
        _code("tables:timings"),
    ),
    Table(
        "sensitivity.csv",
        "Test error, and the first metric, at every setting that was tried.",
        "dataset method setting hidden epochs trees error metric value",
        _code("tables:sensitivity"),
    ),
    Table(
        "ablation.csv",
        "ECOC's fair error with and without bootstrapping and CSEP weights, and its difference "
        "from the first variant's, with a 95% interval for new rows.",
        "dataset variant error difference low high",
        _code("tables:ablation"),
    ),
    Table(
        "differences.csv",
        "Fair differences, method minus baseline, with 95% intervals for new rows (low and high), "
        "for a rerun on these rows, for other sets, and for new rows where one of the two was "
        "picked as the best.",
        "dataset method baseline measure difference low high scope note rerun_low rerun_high "
        "sets_low sets_high picked_low picked_high",
        _code("tables:differences"),
    ),
    Table(
        "ranks.csv",
        "Each method's mean rank across data sets by the first metric; 1 is best.",
        "method rank note",
        _code("tables:ranks"),
    ),
    Table(
        "rank_tests.csv",
        "Friedman's and Wilcoxon's tests across data sets, with and without Holm's correction.",
        "test method baseline statistic p sets note p_raw",
        _code("tables:tests_of_ranks"),
    ),
    Table(
        "left_out.csv",
        "The mean fair difference in the first metric, with each data set left out in turn.",
        "without method baseline measure difference",
        _code("tables:left_out"),
    ),
    Table(
        "choice.csv",
        "Each method's mean error over data sets, by how its setting is chosen: on all of its "
        "repeats, and on those that all methods share.",
        "method choice error shared_error",
        _code("setting_tables:choice"),
    ),
    Table(
        "matched.csv",
        "Methods that have the same grid, at each of its settings: the mean error over data sets, "
        "that less the baseline's, and on how many sets it is the lower.",
        "method baseline setting error difference sets_lower",
        _code("setting_tables:matched"),
    ),
    Table(
        "winner.csv",
        "Each set's best method, if choosing one beats guessing. The score, with its 95% interval, "
        "is that of choosing: on rows that had no part in the choice.",
        "dataset method metric value low high",
        _code("winner_tables:winner"),
    ),
    Table(
        "choosing.csv",
        "The score of choosing the best method beside the best that guessing gets, by data set "
        "and for their mean.",
        "dataset metric value low high guess scope",
        _code("winner_tables:choosing"),
    ),
)

# What it takes to find a set's best method and its setting.
WINNER_TABLES = ("scores", "errors", "sensitivity")

# How to plot the error of a method with these axes.
_SENSITIVITY = {
    ("trees",): ("number of trees", "over_trees"),
    ("hidden", "epochs"): ("hidden nodes and epochs", "over_networks"),
}
# Each is drawn into the other's figure.
_BESIDE = {"ecoc": ["ecoc-bw"], "ecoc-bw": ["ecoc"]}


def is_answered(settings: Mapping[str, Any], context: Context) -> bool:
    """Whether the run asks more than the paper did, so that the report must say which is best."""
    return bool(
        not context.is_rerun("comparison")
        or any(_name(each) in context.own_datasets for each in settings.get("datasets", []))
        or {*settings["methods"]} - {*PROTOCOL["methods"]}
        or settings.get("control")
        or settings.get("metrics", ["error"]) != ["error"]
    )


def _name(dataset: str | Mapping[str, Any]) -> str:
    """The settings list names, and a record has more of each set."""
    return dataset if isinstance(dataset, str) else dataset["name"]


def figures(settings: Mapping[str, Any], context: Context) -> list[Figure]:
    methods, control = settings["methods"], settings.get("control")
    metrics, fair = settings.get("metrics", ["error"]), context.fair
    rerun, answered = context.is_rerun("comparison"), is_answered(settings, context)
    barred = "error" if "error" in metrics else metrics[0]
    shown = [
        Figure(
            "fig2_errors",
            "Figure 2: mean test error by data set, each method at the setting that is best on "
            "the test parts. Error bars are one standard deviation over repeats.",
            _code("figures.fig2_errors:fig2_errors"),
            ("errors",),
            unfolded=True,
        )
        if rerun
        else Figure(
            "fig2_errors",
            f"The {fair} {METRICS[barred].label} by data set and method.",
            _code("figures.fig2_errors:fair_bars"),
            ("scores", "errors"),
            (barred,),
            unfolded=barred == metrics[0],
        ),
        *(
            Figure(
                f"scores_{name}",
                f"The {fair} {METRICS[name].label} by data set and method, with 95% intervals.",
                _code("figures.scores:scores"),
                ("scores",),
                (name,),
                unfolded=name == metrics[0] and (rerun or name != barred),
            )
            for name in metrics
            if name != "error" or (rerun and answered)
        ),
        Figure(
            "differences",
            f"Differences in {fair} error, bias² and variance, with 95% intervals for a rerun, for "
            "new rows and for other sets. Left of zero, the method named first does better.",
            _code("figures.differences:differences"),
            ("differences",),
            (control,),
            unfolded=rerun,
        ),
        Figure(
            "critical_difference",
            f"Mean ranks by {fair} {METRICS[metrics[0]].label}. {bars_mean(control)} With too few "
            "sets for those tests, there are no bars."
            + " A control without scores has no rank, and then all pairs are tested."
            * bool(control and METRICS[metrics[0]].needs_scores),
            _code("figures.critical_difference:critical_difference"),
            ("ranks", "rank_tests"),
            (methods, METRICS[metrics[0]].label, control),
        ),
    ]
    shown.append(
        Figure(
            "choice",
            "How much does the choice of setting decide? Each method's mean error, with its "
            "setting chosen in four ways.",
            _code("figures.choice:choice"),
            ("choice",),
        )
    )
    if answered:
        caption = (
            "Each set's confusion matrix, with recall by class, for the method with the best score"
        )
        caption += " and for the control." if control else "."
        draw, tables = _code("figures.confusion:confusion"), ("confusion", *WINNER_TABLES)
        shown.append(Figure("confusion", caption, draw, tables, (control,)))
    if {"ecoc", "ecoc-bw"} & set(methods):
        shown.append(
            Figure(
                "ablation",
                f"What bootstrapping and CSEP weights each do to ECOC's {fair} error.",
                _code("figures.ablation:ablation"),
                ("ablation",),
            )
        )
    return shown + [each for name in methods for each in _sensitivity(name, settings, context)]


def _sensitivity(name: str, settings: Mapping[str, Any], context: Context) -> list[Figure]:
    first = settings.get("metrics", ["error"])[0]
    built_in = None if name in context.own_methods else built_in_methods().get(name)
    entry = settings.get("entries", {}).get(name, {})
    method = built_in or built_in_methods().get(entry.get("method", ""))
    alike = [each for each in settings["methods"] if each.casefold() == name.casefold()]
    plain = re.fullmatch(r"[\w-]{1,40}", name, re.ASCII) and len(alike) == 1
    stem = f"sensitivity_{name if built_in or plain else slug(name)}"
    label = context.label_of(name)
    if method and method.axes in _SENSITIVITY:
        axes, function = _SENSITIVITY[method.axes]
        reported = first == "error" and context.is_rerun("comparison")
        caption, draw = f"{label}: test error by {axes}.", _code(f"figures.sensitivity:{function}")
        beside = [other for other in _BESIDE.get(name, []) if other in settings["methods"]]
        return [Figure(stem, caption, draw, ("sensitivity",), (name, reported, *beside))]
    if built_in:
        entry = built_in.fixed.get("method", {})
    grid = dict(sorted(entry.get("grid", {}).items()))
    if all(len(values) == 1 for values in grid.values()):
        return []
    caption = f"{label}: {METRICS[first].label} on the test parts, by setting."
    draw = _code("figures.sensitivity:over_grid")
    return [Figure(stem, caption, draw, ("sensitivity",), (name, grid, first))]


def texts(settings: Mapping[str, Any]) -> list[Text]:
    first, *others = settings.get("metrics", ["error"])
    parts, control = ("errors", "table2", "table2_fair"), settings.get("control")
    ranked, latex = ("scores", "errors", "ranks", "rank_tests"), _code("score_tables:scores_latex")
    return [
        Text("table2.md", _code("table2:table2_markdown"), parts),
        Text("table2.tex", _code("table2:table2_latex"), parts),
        Text("scores.md", _code("score_tables:scores_markdown"), ranked, (control,)),
        Text("scores.tex", latex, ranked, (control, first)),
        *(Text(f"scores_{name}.tex", latex, ranked, (control, name)) for name in others),
    ]


STUDY = Study(
    "comparison",
    "Smith, Bober and Windeatt",
    "A Comparison of Random Forest with ECOC-Based Classifiers",
    PROTOCOL,
    read=_code("stored:read"),
    finished_part=_code("stored:finished_part"),
    tables=TABLES,
    figures=figures,
    findings=_code("claims:findings"),
    headlines=_code("claims:headlines"),
    texts=texts,
    answer=_code("answer:answer"),
    lead=_code("table2:table2"),
)
