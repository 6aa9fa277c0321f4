"""``GuidedForestClassifier`` against Forest-RI: its time, and its error as labels go wrong."""

from dataclasses import replace
from functools import partial
from time import process_time

import numpy as np
from scipy.stats import gmean

from benchmarks.forests import fit_and_predict
from benchmarks.markdown import header, row
from benchmarks.sets import COMPARISON_SETS, LARGE_SETS, Split
from ensemble_lab import ForestRIClassifier, GuidedForestClassifier

_FORESTS = ForestRIClassifier, GuidedForestClassifier
_NOISE = 0, 0.1, 0.2, 0.4


def report(quick: bool = False) -> None:
    """Print the ratios of time, the errors under noise and the cost of pruning, in Markdown."""
    small = COMPARISON_SETS[: 3 if quick else None]
    large = {name: Split.of(name, 2 / 3) for name in LARGE_SETS[-2 if quick else 0 :]}
    iris = Split.of("iris")
    # Loads the kernels before any clock starts.
    ForestRIClassifier(2).fit(iris.X_train, iris.y_train).prune(iris.X_train, iris.y_train, 1)
    _times({name: Split.of(name) for name in small}, 400, "breiman", seeds=7)
    _times(large, 60 if quick else 500, "sqrt", seeds=1)
    _noise({name: Split.of(name, 2 / 3) for name in small}, 400, seeds=2 if quick else 10)
    _pruning(large, 60 if quick else 500, size=50)


def _times(splits: dict[str, Split], trees: int, max_features: str, seeds: int) -> None:
    print(f'### Guidance: {trees} trees, with `max_features="{max_features}"`\n')
    header("Set", "Forest-RI, s", "Guided, s", "Guided ÷ Forest-RI")
    forests = [partial(each, trees, max_features=max_features) for each in _FORESTS]
    seconds = {
        name: np.median(
            [[fit_and_predict(f(random_state=s), split)[0] for f in forests] for s in range(seeds)],
            axis=0,
        )
        for name, split in splits.items()
    }
    for name, (plain, guided) in (seconds | {"Geometric mean": gmean([*seconds.values()])}).items():
        row(name, f"{plain:.3g}", f"{guided:.3g}", f"{guided / plain:.2f}×")
    print()


def _noise(splits: dict[str, Split], trees: int, seeds: int) -> None:
    print(f"### Test error of {trees} trees, with a share of the training labels drawn anew\n")
    header("Share", "Forest-RI", "Guided", "Median change in error", "Sets made worse")
    for share in _NOISE:
        errors = [[_noisy(each, share, trees, s) for s in range(seeds)] for each in splits.values()]
        plain, guided = np.mean(errors, axis=1).T
        change, worse = np.median(guided / plain) - 1, np.sum(guided > plain + 1e-12)
        means = f"{plain.mean():.1%}", f"{guided.mean():.1%}"
        row(f"{share:.0%}", *means, f"{change:+.1%}", f"{worse} of {len(splits)}")
    print()


def _noisy(split: Split, share: float, trees: int, seed: int) -> list[float]:
    rng, y = np.random.default_rng(seed), split.y_train
    labels = np.where(rng.random(len(y)) < share, rng.integers(y.max() + 1, size=len(y)), y)
    noisy = replace(split, y_train=labels)
    return [fit_and_predict(forest(trees, random_state=seed), noisy)[1] for forest in _FORESTS]


def _pruning(splits: dict[str, Split], trees: int, size: int) -> None:
    print(f"### Pruning {trees} trees to {size}\n")
    header("Set", "Fit, s", "Prune, s", "Prune ÷ fit")
    for name, split in splits.items():
        forest = ForestRIClassifier(trees, max_features="sqrt", random_state=0)
        started = process_time()
        forest.fit(split.X_train, split.y_train)
        fitted = process_time()
        forest.prune(split.X_train, split.y_train, size)
        fit, prune = fitted - started, process_time() - fitted
        row(name, f"{fit:.2f}", f"{prune:.2f}", f"{prune / fit:.2f}×")
    print()
