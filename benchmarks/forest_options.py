"""Extra trees and the forests' options against scikit-learn's: their errors, and their time."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import gmean, sem
from sklearn import ensemble

from benchmarks.forests import fit_and_predict
from benchmarks.markdown import header, row
from benchmarks.sets import COMPARISON_SETS, LARGE_SETS, Split
from ensemble_lab import ExtraTreesClassifier, ForestRIClassifier
from ensemble_lab.models.tree_batch import features_per_node


@dataclass(frozen=True)
class Variant:
    options: Mapping[str, Any] = field(default_factory=dict)
    extra: bool = False
    weighted: bool = False
    gaps: bool = False


EXTRA = {"Extra trees": Variant(extra=True)}
TIMED = {
    "`sample_weight`": Variant(weighted=True),
    "A tenth of the cells are gaps": Variant(gaps=True),
    "`min_samples_leaf=5`": Variant({"min_samples_leaf": 5}),
}
OTHERS = {
    "Extra trees with weights and gaps": Variant(extra=True, weighted=True, gaps=True),
    "`max_depth=4`": Variant({"max_depth": 4}),
    "`min_samples_split=10`": Variant({"min_samples_split": 10}),
    "`min_weight_fraction_leaf=0.02`": Variant({"min_weight_fraction_leaf": 0.02}),
    "`max_samples=0.5`": Variant({"max_samples": 0.5}),
    '`max_features="log2"`': Variant({"max_features": "log2"}),
    "`max_features=None`": Variant({"max_features": None}),
    "`bootstrap=False`, with weights": Variant({"bootstrap": False}, weighted=True),
    '`class_weight="balanced"`': Variant({"class_weight": "balanced"}),
    '`class_weight="balanced_subsample"`': Variant({"class_weight": "balanced_subsample"}),
}


def report(quick: bool = False) -> None:
    """Print tables for the small sets and for the large, in Markdown."""
    small = [Split.of(name) for name in COMPARISON_SETS[: 3 if quick else None]]
    large = [Split.of(name, 2 / 3) for name in LARGE_SETS[-2 if quick else 0 :]]
    # Loads the kernel before any clock starts.
    fit_and_predict(ForestRIClassifier(2), small[0])
    _table("Small sets", EXTRA | TIMED | OTHERS, small, 20 if quick else 400, "breiman", seeds=2)
    _table("Large sets", EXTRA, large, 20 if quick else 500, "sqrt", seeds=2)
    _table("Large sets", TIMED, large, 20 if quick else 200, "sqrt", seeds=1)


def _table(
    title: str, variants: dict[str, Variant], sets: list[Split], trees: int, drawn: str, seeds: int
) -> None:
    print(f"### {title}: {trees} trees, and seeds for each: {seeds}\n")
    header("With", "Our error", "Less scikit-learn's", "Times faster", "Least")
    for name, variant in variants.items():
        runs = [[_both(variant, split, trees, drawn, s) for s in range(seeds)] for split in sets]
        (ours, our_errors), (theirs, their_errors) = np.mean(runs, axis=1).transpose(1, 2, 0)
        excess, ratios = 100 * (our_errors - their_errors), theirs / ours
        errors = f"{our_errors.mean():.1%}", f"{excess.mean():+.2f} ± {sem(excess):.2f}"
        row(name, *errors, f"{gmean(ratios):.1f}×", f"{ratios.min():.1f}×")
    print()


def _both(variant: Variant, split: Split, trees: int, drawn: str, seed: int) -> list[Any]:
    """The seconds and the error of ours, and of scikit-learn's."""
    rng = np.random.default_rng(seed)

    def with_gaps(X: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.where(rng.random(X.shape) < 0.1, np.nan, X)

    if variant.gaps:
        split = replace(split, X_train=with_gaps(split.X_train), X_test=with_gaps(split.X_test))
    if variant.weighted:
        split = replace(split, weights=rng.lognormal(sigma=0.5, size=len(split.y_train)))
    features = features_per_node("sqrt" if variant.extra else drawn, split.X_train.shape[1])
    options = {"criterion": "entropy", "max_features": features, **variant.options}
    kinds: tuple[Any, Any] = ForestRIClassifier, ensemble.RandomForestClassifier
    if variant.extra:
        kinds = ExtraTreesClassifier, ensemble.ExtraTreesClassifier
    return [fit_and_predict(kind(trees, random_state=seed, **options), split) for kind in kinds]
