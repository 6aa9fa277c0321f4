"""``ForestRIClassifier`` against scikit-learn and other quick forests, and where its time goes."""

import gc
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from time import perf_counter, process_time
from typing import Any
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray
from scipy.stats import gmean, sem

from benchmarks.forest_peers import Forests, peers
from benchmarks.markdown import header, row
from benchmarks.sets import COMPARISON_SETS, LARGE_SETS, Split
from ensemble_lab import ForestRIClassifier
from ensemble_lab.models.tree_batch import features_per_node

_KERNEL = "ensemble_lab.models.trees.kernel"
# Each stage's functions there.
_STAGES = {"Ranking": ["rank_table"], "Growing": ["_grow"], "Voting": ["_reach", "sum_leaves"]}


def report(quick: bool = False) -> None:
    """Print the ratios and a profile, in Markdown."""
    forests: Forests = {"Ours": ForestRIClassifier, **peers()}
    small = {name: Split.of(name) for name in COMPARISON_SETS[: 3 if quick else None]}
    large = {name: Split.of(name, 2 / 3) for name in LARGE_SETS[-2 if quick else 0 :]}
    # Loads the kernel and the libraries before any clock starts.
    for forest in forests.values():
        fit_and_predict(forest(10), small["glass"])
    _against_peers(forests, small, 20 if quick else 400, "breiman", seeds=range(7))
    _profile(small, 20 if quick else 400)
    _against_peers(forests, large, 20 if quick else 500, "sqrt", seeds=range(1))


def fit_and_predict(
    model: Any, split: Split, clock: Callable[[], float] = process_time
) -> tuple[float, float]:
    """Seconds to fit and predict, and the test error."""
    started = clock()
    weights = [] if split.weights is None else [split.weights]
    predictions = model.fit(split.X_train, split.y_train, *weights).predict(split.X_test)
    return clock() - started, float(np.mean(predictions != split.y_test))


def _against_peers(
    forests: Forests, splits: dict[str, Split], trees: int, max_features: str, seeds: Sequence[int]
) -> None:
    print(f'### {trees} trees, with `max_features="{max_features}"`\n')
    print(f"Processor seconds to fit and predict (test error). Seeds for each: {len(seeds)}.\n")
    header("Set", *forests, *(f"{peer} ÷ ours" for peer in list(forests)[1:]))
    seconds, errors = np.zeros((2, len(splits), len(forests)))
    for i, (name, split) in enumerate(splits.items()):
        drawn = features_per_node(max_features, split.X_train.shape[1])
        for j, forest in enumerate(forests.values()):
            # A collection of the last library's garbage would outlast a small set's whole run.
            gc.collect()
            # The allocator tidies it only at the next requests, so those are not timed.
            fit_and_predict(forest(2, max_features=drawn, n_jobs=1), split)
            model = partial(forest, trees, max_features=drawn, n_jobs=1)
            times, wrong = zip(
                *(fit_and_predict(model(random_state=s), split) for s in seeds), strict=True
            )
            seconds[i, j], errors[i, j] = np.median(times), np.mean(wrong)
        _comparison(name, seconds[i], errors[i])
    _comparison("Geometric mean (mean error)", gmean(seconds), errors.mean(axis=0))
    excess = 100 * (errors[:, 0] - errors[:, 1])
    print(
        f"\nOur error less scikit-learn's: {excess.mean():+.2f} points,"
        f" with a standard error over the sets of {sem(excess):.2f}.\n"
    )


def _comparison(name: str, seconds: NDArray[np.float64], errors: NDArray[np.float64]) -> None:
    times = [f"{time:#.3g}".rstrip(".") for time in seconds]
    cells = [f"{time} ({error:.1%})" for time, error in zip(times, errors, strict=True)]
    row(name, *cells, *(f"{time / seconds[0]:.1f}×" for time in seconds[1:]))


def _profile(splits: dict[str, Split], trees: int) -> None:
    print(f"### Where our time goes, with {trees} trees\n")
    header("Set", *_STAGES, "The rest")
    shares = {name: _shares(split, trees) for name, split in splits.items()}
    for name, stages in (shares | {"Mean": np.mean([*shares.values()], axis=0)}).items():
        row(name, *(f"{share:.0%}" for share in (*stages, 1 - stages.sum())))
    print()


def _shares(split: Split, trees: int) -> NDArray[np.float64]:
    """Not by cProfile, which would slow Python's many small calls and nothing else."""
    seconds = np.zeros(len(_STAGES))

    def timed(stage: int, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        started = perf_counter()
        result = function(*arguments, **options)
        seconds[stage] += perf_counter() - started
        return result

    with ExitStack() as patches:
        for stage, names in enumerate(_STAGES.values()):
            for name in names:
                function = getattr(import_module(_KERNEL), name)
                patches.enter_context(patch(f"{_KERNEL}.{name}", partial(timed, stage, function)))
        forests = (ForestRIClassifier(trees, random_state=seed) for seed in range(20))
        total = sum(fit_and_predict(forest, split, perf_counter)[0] for forest in forests)
    return seconds / total
