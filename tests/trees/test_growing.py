import os
import platform
import subprocess
import sys
from concurrent.futures import CancelledError
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.stats import chisquare, rankdata

from ensemble_lab.errors import InputError
from ensemble_lab.models.tree_batch import (
    cast_and_count,
    cast_votes,
    count_votes,
    grow_trees,
    join,
    out_of_bag_votes,
    row_blocks,
)
from ensemble_lab.models.trees import kernel
from ensemble_lab.models.trees.nodes import LEAF
from trees import literal
from trees.elsewhere import fingerprint

HARD = [kind for kind in literal.COLUMNS if kind != "separable"]


def grow(X, y, trees=3, max_features="breiman", **more):
    return join(
        grow_trees(X, y, lambda b: b, trees=trees, max_features=max_features, seed=0, **more)
    )


def samples(trees, rows, weights=None):
    return np.array(list(kernel.samples(trees.seeds, rows, weights)))


def walk(trees, root, X, rows, number=0):
    """Each node of a tree, with the rows that reach it."""
    feature, threshold, child = (array[root + number] for array in trees[:3])
    yield feature, threshold, child, rows
    if feature != LEAF:
        left = X[rows, feature] <= threshold
        yield from walk(trees, root, X, rows[left], child)
        yield from walk(trees, root, X, rows[~left], child + 1)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("drawn", [1, len(HARD)])
@pytest.mark.parametrize(("rows", "classes"), [(1, 1), (9, 2), (300, 2), (250, 7), (400, 250)])
def test_every_node_is_what_a_literal_search_makes_it(rows, classes, drawn, weighted):
    rng = np.random.default_rng(rows)
    X, y = literal.table(rng, rows, classes, HARD)
    chances = rng.exponential(size=rows) if weighted else None
    trees = grow(X, y, 2, drawn, weights=chances)
    for root, counts in zip(trees.roots, samples(trees, rows, chances), strict=True):
        for feature, threshold, child, inside in walk(trees, root, X, np.flatnonzero(counts)):
            values, labels, weights = X[inside], y[inside], counts[inside]
            if feature == LEAF:
                assert len(set(labels)) == 1 or (values == values[0]).all()
                assert child == np.bincount(labels, weights).argmax()
                continue
            assert len(set(labels)) > 1
            column, left = values[:, feature], values[:, feature] <= threshold
            tried = [column] if drawn == 1 else values.T
            least = min(literal.least_score(each, labels, weights) for each in tried)
            assert literal.score(left, labels, weights) == pytest.approx(least, abs=1e-6)
            middle = (Fraction(column[left].max()) + Fraction(column[~left].min())) / 2
            assert threshold == pytest.approx(float(middle), rel=1e-15, abs=1e-323)


@pytest.mark.parametrize("drawn", [1, 2, 4, 6])
def test_constant_features_count_as_drawn_and_more_follow_only_if_all_were(drawn):
    # Of six features, one separates the classes, one is noise, and four are constant.
    y = np.arange(60) % 2
    X = np.column_stack([y, np.random.default_rng(0).random(60), np.ones((60, 4))])
    trees = grow(X, y, 6000, drawn)
    neither = (6 - drawn) * (5 - drawn) / 30
    assert set(trees.features[trees.roots]) <= {0, 1}
    assert np.mean(trees.features[trees.roots] == 0) == pytest.approx(
        drawn / 6 + neither / 2, abs=0.02
    )


@pytest.mark.parametrize("size", [1, 60, 900], ids=["a leaf", "swept", "partitioned"])
def test_votes_are_those_of_a_walk_down_each_tree(size):
    X, y = literal.table(np.random.default_rng(0), 1000, 5, HARD)
    trees = grow(X[:size], y[:size])
    on_thresholds = np.tile(trees.thresholds[:, None], X.shape[1])
    X = np.vstack([X, on_thresholds])
    expected = np.empty((3, len(X)), int)
    for tree, root in zip(expected, trees.roots, strict=True):
        for feature, _, child, rows in walk(trees, root, X, np.arange(len(X))):
            if feature == LEAF:
                tree[rows] = child
    votes = cast_votes(trees, row_blocks(X), 5)
    assert_array_equal(votes, expected)
    assert_array_equal(count_votes(votes, 5), np.eye(5)[expected].sum(axis=0))
    assert_array_equal(cast_and_count(trees, X.T.copy(), 5), count_votes(votes, 5))


@pytest.mark.parametrize(
    "increasing", [np.exp, np.cbrt, rankdata, lambda x: x + 1e9, lambda x: 1e300 * x]
)
def test_an_increasing_map_changes_no_vote_on_a_trees_own_sample(increasing):
    X, y = literal.table(np.random.default_rng(0), 300, 4, ["distinct", "ties", "mostly zero"])
    X = X.round(4)
    mapped = np.column_stack([increasing(column) for column in X.T])
    trees, others = grow(X, y, 20), grow(mapped, y, 20)
    in_bag = samples(trees, len(y)) > 0
    assert_array_equal(
        cast_votes(trees, row_blocks(X), 4)[in_bag],
        cast_votes(others, row_blocks(mapped), 4)[in_bag],
    )


def test_rows_are_drawn_in_proportion_to_their_weights():
    weights = np.array([0, 0, 1, 5, 0, 0.25, 30, 2, 2, 0]) * 1e300
    seeds = np.random.default_rng(0).integers(2**64, size=3000, dtype=np.uint64)
    draws = np.array(list(kernel.samples(seeds, 10, weights)))
    assert_array_equal(draws.sum(axis=1), 10)
    assert not draws[:, weights == 0].any()
    expected = weights[weights > 0] / weights.sum() * draws.sum()
    assert chisquare(draws.sum(axis=0)[weights > 0], expected).pvalue > 0.01


def test_even_weights_give_the_same_trees_as_none():
    X, y = literal.table(np.random.default_rng(0), 333, 3)
    for ours, plain in zip(grow(X, y, weights=np.full(333, 1.1)), grow(X, y), strict=True):
        assert_array_equal(ours, plain)


@pytest.mark.parametrize("weights", [[1, 1], [0, 0, 0], [1, -1, 1], [1, np.nan, 1], [1, np.inf, 1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match="weights must be 3 finite numbers"):
        grow(np.eye(3), np.arange(3), weights=weights)


@pytest.mark.parametrize("weights", [None, np.arange(250)])
def test_out_of_bag_votes_are_those_on_the_rows_that_a_tree_did_not_see(weights):
    # With a class for each row, a tree is right on exactly the rows that it saw.
    X, y = np.random.default_rng(0).random((250, 2)), np.arange(250)[::-1]
    trees = grow(X, y, 10, weights=weights)
    votes = cast_votes(trees, row_blocks(X), 250).astype(int)
    assert_array_equal(out_of_bag_votes(trees, X, 250, weights), np.where(votes == y, -1, votes))


def test_a_cancelled_grower_returns_no_unfinished_tree():
    grower = kernel.Grower(np.arange(10.0)[:, None], np.arange(10) % 2, 1, None)
    grower.cancel()
    with pytest.raises(CancelledError):
        grower.grow(np.zeros(1, np.uint64))


INTERRUPTED = """
import signal
import threading
import time
import numpy as np
from ensemble_lab.models.tree_batch import grow_trees
from ensemble_lab.models.trees import kernel

signal.signal(signal.SIGALRM, signal.default_int_handler)
X, y = np.arange(300_000.0)[:, None], np.arange(300_000) % 2
for number, seconds in enumerate(np.linspace(0.01, 0.15, 20)):
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        grow_trees(X, y, len, trees=10_000, max_features=1, seed=0, threads=1 + number % 2)
    except KeyboardInterrupt:
        print(end=".")
# A worker that was only starting is not joined: it finds no work, and ends by itself.
deadline = time.monotonic() + 10
while threading.active_count() > 1 and time.monotonic() < deadline:
    time.sleep(0.01)
print(threading.active_count())
"""


def test_ctrl_c_at_any_moment_stops_a_long_fit_and_its_threads():
    run = subprocess.run(
        [sys.executable, "-c", INTERRUPTED],
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert run.stdout == 20 * "." + "1\n", run.stderr


@pytest.mark.parametrize(
    "variables",
    [
        pytest.param({"NUMBA_DISABLE_JIT": "1"}, id="interpreted, with bounds checked"),
        pytest.param(
            {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": ""},
            id="without AVX of any kind",
            marks=pytest.mark.skipif(platform.machine() != "x86_64", reason="another processor"),
        ),
    ],
)
def test_trees_are_the_same_elsewhere(variables):
    run = subprocess.run(
        [sys.executable, "-m", "trees.elsewhere"],
        cwd=Path(__file__).parents[1],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.stdout.strip() == fingerprint(), run.stderr
