"""ECOC's networks against three baselines, against the machine's limit, and as rows grow."""

import gc
import tracemalloc
from time import process_time

import numpy as np
from numpy.typing import NDArray
from scipy.stats import gmean

from benchmarks import network_stages as stages
from benchmarks.markdown import header, row
from benchmarks.network_baselines import CAP, HIDDEN, forest, lbfgs_ecoc, ours, textbook_ecoc
from benchmarks.sets import COMPARISON_SETS, Split
from ensemble_lab.models.network_batch import train_networks

COSTLIEST = ("thyroid", "waveform")
METHODS = {"ECOC": ours, "Forest": forest, "Textbook": textbook_ecoc, "L-BFGS": lbfgs_ecoc}


def report(quick: bool = False) -> None:
    """Print the ratios, the share of ``sgemm``'s rate, and the growth, as Markdown tables."""
    names = ("glass", "vehicle", "thyroid") if quick else COMPARISON_SETS
    splits = {name: Split.of(name) for name in names}
    costliest = {name: split for name, split in splits.items() if name in COSTLIEST}
    _against_baselines(splits, networks=10 if quick else 200)
    _against_sgemm(costliest, networks=2 if quick else 20)
    _growth(costliest, networks=2 if quick else 10)


def _against_baselines(splits: dict[str, Split], networks: int) -> None:
    # Loads the kernel and the libraries before any clock starts.
    for method in METHODS.values():
        method(splits["glass"], 10)
    print(f"### One ensemble: {networks} networks of {HIDDEN} hidden units, cap {CAP}\n")
    print("Processor seconds to fit and predict one split, with the test error in brackets.\n")
    header("Set", *METHODS, "ECOC ÷ forest", "Textbook ÷ ECOC", "L-BFGS ÷ ECOC")
    seconds, errors = np.zeros((2, len(splits), len(METHODS)))
    for i, (name, split) in enumerate(splits.items()):
        for j, method in enumerate(METHODS.values()):
            # A collection of the last method's garbage would outlast a small set's whole run.
            gc.collect()
            started = process_time()
            predictions = method(split, networks)
            seconds[i, j] = process_time() - started
            errors[i, j] = np.mean(predictions != split.y_test)
        _comparison(name, seconds[i], errors[i])
    _comparison("Geometric mean (mean error)", gmean(seconds), errors.mean(axis=0))


def _comparison(name: str, seconds: NDArray[np.float64], errors: NDArray[np.float64]) -> None:
    cells = [f"{time:.3f} ({error:.1%})" for time, error in zip(seconds, errors, strict=True)]
    ecoc, trees, *slower = seconds
    row(name, *cells, f"{ecoc / trees:.2f}×", *(f"{time / ecoc:.1f}×" for time in slower))


def _against_sgemm(splits: dict[str, Split], networks: int) -> None:
    rate = _sgemm_rate()
    print(f"\n### An epoch against `sgemm`, which reaches {rate / 1e9:.0f} GFLOP/s here\n")
    print(
        f"Time per epoch is from whole training runs. Flops assume {stages.STEPS_PER_EPOCH} steps "
        "an epoch. *Needed* counts the kernel's own algebra, without padding or products with a "
        "zero input; *textbook* counts a symmetric product of the whole Jacobian. Each stage is "
        "timed alone, and shown as a share of their sum.\n"
    )
    header("Set", "Hidden", "µs per epoch", "Needed ÷ sgemm", "Textbook ÷ sgemm", *stages.STAGES)
    for name, split in splits.items():
        X, sides = split.X_train, _largest_class(split.y_train)
        for hidden in 8, 16:
            epoch = _seconds_per_epoch(X, sides, hidden, networks, CAP)
            flops = stages.needed_flops(X, hidden), stages.textbook_flops(X, hidden)
            parts = stages.stage_seconds(X, sides, hidden)
            shares = [count / epoch / rate for count in flops] + [p / sum(parts) for p in parts]
            row(name, str(hidden), f"{epoch * 1e6:.0f}", *(f"{share:.0%}" for share in shares))


def _growth(splits: dict[str, Split], networks: int) -> None:
    print("\n### An epoch with ten times the rows\n")
    header("Set", "Rows", "µs per epoch", "Growth", "Peak memory, MB", "Growth")
    for name, split in splits.items():
        X = np.vstack([split.X_train, split.X_test])
        sides = _largest_class(np.concatenate([split.y_train, split.y_test]))
        order = np.random.default_rng(0).permutation(len(X))
        sizes = len(X) // 10, len(X) // 10 * 10
        seconds, peaks = [], []
        for size in sizes:
            problem = X[order[:size]], sides[order[:size]], HIDDEN
            seconds.append(_seconds_per_epoch(*problem, networks, cap=20))
            tracemalloc.start()
            _seconds_per_epoch(*problem, networks=1, cap=1)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        row(
            name,
            f"{sizes[0]} → {sizes[1]}",
            f"{seconds[0] * 1e6:.0f} → {seconds[1] * 1e6:.0f}",
            f"{seconds[1] / seconds[0]:.1f}×",
            f"{peaks[0] / 1e6:.1f} → {peaks[1] / 1e6:.1f}",
            f"{peaks[1] / peaks[0]:.1f}×",
        )
    print()


def _seconds_per_epoch(
    X: NDArray[np.float64], sides: NDArray[np.bool_], hidden: int, networks: int, cap: int
) -> float:
    columns, counts = np.tile(sides, (networks, 1)), np.ones((networks, len(X)), np.int32)
    rng = np.random.default_rng(0)
    started = process_time()
    [trained] = train_networks(
        X, columns, counts, hidden=hidden, caps=[cap], rng=rng, stopping="errors"
    )
    return (process_time() - started) / trained.epochs.sum()


def _sgemm_rate(size: int = 2000) -> float:
    matrix = np.ones((size, size), np.float32)
    other, product = matrix.copy(), matrix.copy()
    seconds = []
    for _ in range(5):
        started = process_time()
        np.matmul(matrix, other, out=product)
        seconds.append(process_time() - started)
    return 2 * size**3 / min(seconds)


def _largest_class(y: NDArray[np.integer]) -> NDArray[np.bool_]:
    return y == np.bincount(y).argmax()
