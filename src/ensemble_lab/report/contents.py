"""The figures and tables of a run, with their captions. The Snakefile imports this."""

TABLE_CAPTIONS = {
    "claims": "Each claim of the papers, with the paper's figure, this run's, and the verdicts.",
    "errors": (
        "Test error by data set and method at the setting that is best on the test parts, "
        "and cross-fitted, with the setting chosen on other rows and repeats."
    ),
    "table2": "Table 2: Kohavi-Wolpert bias² and variance, averaged over data sets.",
    "table2_fair": (
        "Table 2 on equal terms: cross-fitted settings, the repeats that all methods share, "
        "and variance corrected for their number."
    ),
    "timings": "Seconds to fit and to predict, by data set and method.",
    "sensitivity": "Mean test error at every setting that was tried.",
    "ablation": "ECOC's cross-fitted error with and without bootstrapping and CSEP weights.",
    "differences": (
        "Cross-fitted differences, method minus baseline, with 95% intervals from a paired "
        "bootstrap over rows and repeats."
    ),
    "ranks": "Each method's mean rank by cross-fitted error across data sets; 1 is best.",
    "rank_tests": "Friedman's test and Holm-corrected Wilcoxon tests across data sets.",
    "regressions": (
        "The regression of error on ρ/s² by data set and sub-forest size, with the "
        "correlations that check it."
    ),
    "points": "The distinct points of each scatter plot.",
    "held_out": "Error on one half of the test rows of the trees that were chosen on the other.",
    "bound": "The whole forest's error, and how far Breiman's bound ρ(1 − s²)/s² lies above it.",
    "strength_tests": "Wilcoxon tests across data sets on the held-out results.",
}


def figure_captions(study: str, methods: list[str], sizes: list[int]) -> dict[str, str]:
    """The stem and caption of each figure that a study draws, in the order to show them."""
    if study == "comparison":
        return _comparison_captions(methods)
    if study == "strength":
        return _strength_captions(sizes)
    raise ValueError(f'There is no study "{study}": choose comparison or strength.')


def _comparison_captions(methods: list[str]) -> dict[str, str]:
    captions = {
        "fig2_errors": (
            "Figure 2: mean test error by data set, each method at the setting that is best on "
            "the test parts. Error bars are one standard deviation over repeats."
        ),
        "differences": (
            "Differences in cross-fitted error, bias² and variance, with 95% intervals. "
            "Left of zero, the method named first does better."
        ),
        "critical_difference": (
            "Mean ranks by cross-fitted error. A bar joins methods that Holm-corrected Wilcoxon "
            "tests across data sets cannot tell apart at 5%."
        ),
    }
    networks = {"ecoc": "ECOC", "ecoc-bw": "ECOC-BW"}
    if any(method in methods for method in networks):
        captions["ablation"] = (
            "What bootstrapping and class-separability weights each do to ECOC's "
            "cross-fitted error."
        )
    if "forest" in methods:
        captions["sensitivity_forest"] = "The random forest's test error by number of trees."
    for method, name in networks.items():
        if method in methods:
            captions[f"sensitivity_{method}"] = f"{name}'s test error by hidden nodes and epochs."
    return captions


def _strength_captions(sizes: list[int]) -> dict[str, str]:
    clouds = {
        f"strength_{size}": (
            f"Test error against ρ/s² for the sub-forests of {size} trees that the genetic search "
            "visited, with the regression line in red."
        )
        for size in sorted(sizes)
    }
    return clouds | {
        "relation": (
            "Is the relation real? The correlation of error with ρ/s² as the paper measures it, "
            "among random sub-forests, with votes shuffled so that no tree is better than "
            "another, and with the two measured on different rows."
        ),
        "held_out": (
            "Does selection help? Trees are chosen on one half of the test rows and scored on "
            "the other, against random sub-forests and the whole forest."
        ),
        "bound": "The whole forest's test error, and Breiman's bound on it.",
    }
