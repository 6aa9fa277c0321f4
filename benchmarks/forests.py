"""``ForestRIClassifier`` against scikit-learn and oneDAL, on two threads, and as rows grow."""

import gc
import tracemalloc
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from time import perf_counter, process_time
from typing import Any
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray
from scipy.stats import gmean, sem
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

from benchmarks.markdown import header, row
from benchmarks.sets import COMPARISON_SETS, LARGE_SETS, Split
from ensemble_lab import ForestRIClassifier
from ensemble_lab.models.tree_batch import features_per_node

Forests = dict[str, Callable[..., Any]]

_KERNEL, _ESTIMATOR = "ensemble_lab.models.trees.kernel", "ensemble_lab.models.forest"
# Each stage's module, and its functions there.
_STAGES = {
    "Input checks": (_ESTIMATOR, "validate_data", "check_classification_targets"),
    "Ranking": (_KERNEL, "rank_table"),
    "Growing": (_KERNEL, "_grow"),
    "Voting": (_KERNEL, "_vote", "tally"),
}


def report(quick: bool = False) -> None:
    """Print the ratios, a profile, the gain from a second thread and the growth, in Markdown."""
    forests = _forests()
    small = {name: Split.of(name) for name in COMPARISON_SETS[: 3 if quick else None]}
    large = {name: Split.of(name, 2 / 3) for name in LARGE_SETS[-2 if quick else 0 :]}
    # Loads the kernel and the libraries before any clock starts.
    for forest in forests.values():
        fit_and_predict(forest(10), small["glass"])
    _against_peers(forests, small, 20 if quick else 400, "breiman", seeds=range(7))
    _profile(small, 20 if quick else 400)
    _against_peers(forests, large, 20 if quick else 500, "sqrt", seeds=range(1))
    _second_thread(large, 20 if quick else 200)
    longest = {name: split for name, split in large.items() if len(split.y_train) > 10_000}
    _growth(longest | {"make_classification": _made_up(10_000 if quick else 1_000_000)}, trees=20)


def _forests() -> Forests:
    forests: Forests = {
        "Ours": ForestRIClassifier,
        "scikit-learn": partial(RandomForestClassifier, criterion="entropy"),
    }
    if not find_spec("sklearnex"):
        print("oneDAL is left out: it needs the `benchmark` extra, on x86-64 Linux.\n")
        return forests
    from sklearnex import ensemble, set_config

    print(f"oneDAL is scikit-learn-intelex {version('scikit-learn-intelex')}.\n")
    set_config(allow_sklearn_after_onedal=False)
    # Asked for entropy, it would hand the work to scikit-learn.
    return forests | {"oneDAL": partial(ensemble.RandomForestClassifier, criterion="gini")}


def fit_and_predict(
    model: Any, split: Split, clock: Callable[[], float] = process_time
) -> tuple[float, float]:
    """Seconds to fit and predict, and the test error."""
    started = clock()
    predictions = model.fit(split.X_train, split.y_train).predict(split.X_test)
    return clock() - started, float(np.mean(predictions != split.y_test))


def _against_peers(
    forests: Forests, splits: dict[str, Split], trees: int, max_features: str, seeds: Sequence[int]
) -> None:
    print(f'### {trees} trees, with `max_features="{max_features}"`\n')
    print(f"Processor seconds to fit and predict (test error). Seeds for each: {len(seeds)}.\n")
    peers = list(forests)[1:]
    header("Set", *forests, *(f"{peer} ÷ ours" for peer in peers))
    seconds, errors = np.zeros((2, len(splits), len(forests)))
    for i, (name, split) in enumerate(splits.items()):
        drawn = features_per_node(max_features, split.X_train.shape[1])
        for j, forest in enumerate(forests.values()):
            # A collection of the last library's garbage would outlast a small set's whole run.
            gc.collect()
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
    """Not by cProfile, which would slow the checks' many small calls and nothing else."""
    seconds = np.zeros(len(_STAGES))

    def timed(stage: int, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        started = perf_counter()
        result = function(*arguments, **options)
        seconds[stage] += perf_counter() - started
        return result

    with ExitStack() as patches:
        for stage, (module, *names) in enumerate(_STAGES.values()):
            for name in names:
                function = getattr(import_module(module), name)
                patches.enter_context(patch(f"{module}.{name}", partial(timed, stage, function)))
        forests = (ForestRIClassifier(trees, random_state=seed) for seed in range(20))
        total = sum(fit_and_predict(forest, split, perf_counter)[0] for forest in forests)
    return seconds / total


def _second_thread(splits: dict[str, Split], trees: int) -> None:
    print(f"### A second thread: {trees} trees, in seconds of wall time\n")
    header("Set", "One thread", "Two threads", "Gain")
    forest = partial(ForestRIClassifier, trees, max_features="sqrt", random_state=0)
    seconds = {
        name: np.array(
            [fit_and_predict(forest(n_jobs=threads), split, perf_counter)[0] for threads in (1, 2)]
        )
        for name, split in splits.items()
    }
    for name, (one, two) in (seconds | {"Geometric mean": gmean([*seconds.values()])}).items():
        row(name, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}×")


def _made_up(rows: int) -> Split:
    X, y = make_classification(rows * 11 // 10, 50, n_informative=10, n_classes=5, random_state=0)
    return Split(X[:rows], y[:rows], X[rows:], y[rows:])


def _growth(splits: dict[str, Split], trees: int) -> None:
    print(f"\n### A fit of {trees} trees with ten times the rows\n")
    header("Set", "Rows", "Seconds", "Growth", "Peak memory, MB", "Growth")
    forest = partial(ForestRIClassifier, trees, max_features="sqrt", random_state=0)
    for name, split in splits.items():
        order = np.random.default_rng(0).permutation(len(split.y_train))
        sizes = len(order) // 10, len(order) // 10 * 10
        seconds, peaks = [], []
        for size in sizes:
            X, y = split.X_train[order[:size]], split.y_train[order[:size]]
            tracemalloc.start()
            started = process_time()
            forest().fit(X, y)
            seconds.append(process_time() - started)
            peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
            tracemalloc.stop()
        row(
            name,
            f"{sizes[0]:,} → {sizes[1]:,}",
            f"{seconds[0]:.3f} → {seconds[1]:.3f}",
            f"{seconds[1] / seconds[0]:.1f}×",
            f"{peaks[0]:.1f} → {peaks[1]:.1f}",
            f"{peaks[1] / peaks[0]:.1f}×",
        )
    print()
