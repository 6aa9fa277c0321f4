"""A whole genetic search against vectorised NumPy scoring the same sub-forests."""

import time
import tracemalloc
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ensemble_lab import load_dataset, select_trees
from ensemble_lab.base.seeds import derive_seed
from ensemble_lab.data.splits import stratified_split
from ensemble_lab.models.tree_batch import forest_votes

SIZE = 50

Classes = NDArray[np.integer]
T = TypeVar("T")


def report(quick: bool = False) -> None:
    """Print the ratio to NumPy, and the growth with rows, as Markdown tables."""
    names = ["optdigits"] if quick else ["letter", "mnist"]
    generations = 30 if quick else 300
    forests = {name: _grow(name, trees=100 if quick else 500) for name in names}
    select_trees([[0]], [0], 1, generations=1)  # loads the kernel before any clock starts

    print(f"### A whole search at size {SIZE}\n")
    print("| Set | Rows | Sub-forests | Search, s | NumPy, s | Faster by | Best error | NumPy's |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, (votes, y) in forests.items():
        print(_against_numpy(name, votes, y, generations), flush=True)

    print("\n### The search with ten times the rows\n")
    print("| Set | Rows | µs per sub-forest | Growth | Peak memory, MB | Growth |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (votes, y) in forests.items():
        print(_growth(name, votes, y, generations), flush=True)


def numpy_measures(votes: Classes, y: Classes, subforests: Classes) -> NDArray[np.float64]:
    """Error, strength and correlation of each sub-forest, by summing prebuilt one-hot votes."""
    rows = np.arange(len(y))
    one_hot = np.eye(max(votes.max(), y.max()) + 1, dtype=np.uint8)[votes]
    accuracy = (votes == y).mean(axis=1)
    measures = np.empty((len(subforests), 3))
    for i, trees in enumerate(subforests):
        counts = one_hot[trees].sum(axis=0, dtype=np.int16)
        error = np.mean(counts.argmax(axis=1) != y)
        right = counts[rows, y]
        counts[rows, y] = -1
        rival = counts.argmax(axis=1)
        margin = (right - counts[rows, rival]) / len(trees)
        p1, p2 = accuracy[trees], (votes[trees] == rival.astype(votes.dtype)).mean(axis=1)
        deviation = np.sqrt(p1 + p2 - (p1 - p2) ** 2)
        measures[i] = error, margin.mean(), margin.var() / deviation.mean() ** 2
    return measures


def _grow(name: str, trees: int) -> tuple[Classes, Classes]:
    table, labels = load_dataset(name)
    X, y = table.to_numpy(), np.unique(labels, return_inverse=True)[1].astype(np.uint8)
    train = stratified_split(y, 2 / 3, derive_seed(0, name, "split"))
    seed = derive_seed(0, name, "forest")
    votes = forest_votes(X[train], y[train], X[~train], trees=trees, max_features="sqrt", seed=seed)
    return votes.astype(np.uint8), y[~train]


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def _against_numpy(name: str, votes: Classes, y: Classes, generations: int) -> str:
    found, ours = _timed(
        lambda: select_trees(votes, y, SIZE, generations=generations, random_state=0)
    )
    subforests = np.array(found["trees"].tolist())
    plain, theirs = _timed(lambda: numpy_measures(votes, y, subforests))
    np.testing.assert_allclose(found[["error", "strength", "correlation"]], plain, atol=1e-12)
    return (
        f"| {name} | {len(y):,} | {len(found):,} | {ours:.2f} | {theirs:.1f} "
        f"| {theirs / ours:.0f}× | {found['error'].min():.2%} | {plain[:, 0].min():.2%} |"
    )


def _growth(name: str, votes: Classes, y: Classes, generations: int) -> str:
    # Rows are repeated: the kernel neither notices nor gains from that.
    micros, peak = _cost(votes, y, generations)
    more_micros, more_peak = _cost(np.tile(votes, 10), np.tile(y, 10), generations)
    return (
        f"| {name} | {len(y):,} → {10 * len(y):,} "
        f"| {micros:.0f} → {more_micros:.0f} | {more_micros / micros:.1f}× "
        f"| {peak:.0f} → {more_peak:.0f} | {more_peak / peak:.1f}× |"
    )


def _cost(votes: Classes, y: Classes, generations: int) -> tuple[float, float]:
    """Microseconds per sub-forest, and the peak megabytes with the votes themselves."""

    def search() -> int:
        return len(select_trees(votes, y, SIZE, generations=generations, random_state=0))

    subforests, seconds = _timed(search)
    # Tracing slows the search, so it gets a run of its own.
    tracemalloc.start()
    search()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return 1e6 * seconds / subforests, (peak + votes.nbytes) / 1e6
