"""``ForestRIClassifier`` on two threads, and as rows grow."""

import tracemalloc
from functools import partial
from time import perf_counter, process_time

import numpy as np
from scipy.stats import gmean
from sklearn.datasets import make_classification

from benchmarks.forests import fit_and_predict
from benchmarks.markdown import header, row
from benchmarks.sets import LARGE_SETS, Split
from ensemble_lab import ForestRIClassifier


def report(quick: bool = False) -> None:
    """Print the gain from a second thread and the growth, in Markdown."""
    large = {name: Split.of(name, 2 / 3) for name in LARGE_SETS[-2 if quick else 0 :]}
    # Loads the kernel before any clock starts.
    fit_and_predict(ForestRIClassifier(2), large["spambase"])
    _second_thread(large, 20 if quick else 200)
    longest = {name: split for name, split in large.items() if len(split.y_train) > 10_000}
    _growth(longest | {"make_classification": _made_up(10_000 if quick else 1_000_000)}, trees=20)


def _second_thread(splits: dict[str, Split], trees: int) -> None:
    print(f"### A second thread: {trees} trees, in seconds of wall time\n")
    header("Set", "One thread", "Two threads", "Gain")
    forest = partial(ForestRIClassifier, trees, max_features="sqrt", random_state=0)

    def both(split: Split) -> list[float]:
        return [fit_and_predict(forest(n_jobs=jobs), split, perf_counter)[0] for jobs in (1, 2)]

    seconds = {
        name: np.median([both(each) for _ in range(3)], axis=0) for name, each in splits.items()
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
