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
from scipy.stats import rankdata

from ensemble_lab.models import tree_batch
from ensemble_lab.models.tree_batch import (
    bag_clearer,
    cast_votes,
    class_sums,
    count_votes,
    grow_trees,
    hits,
    join,
    row_blocks,
)
from ensemble_lab.models.trees import kernel
from ensemble_lab.models.trees.rules import Rules, Sampling
from models.trees import literal
from models.trees.elsewhere import fingerprint

HARD = [kind for kind in literal.COLUMNS if kind != "separable"]


def grow(X, y, trees=3, max_features="breiman", **more):
    return join(
        grow_trees(X, y, lambda b: b, trees=trees, max_features=max_features, seed=0, **more)
    )


def samples(trees, X, y, guided=False):
    return literal.samples(trees.seeds, cast_votes(trees, row_blocks(X), y.max() + 1), y, guided)


def walk(trees, root, X, rows, number=0):
    """Each node of a tree, with the rows that reach it."""
    feature, threshold, child = (array[root + number] for array in trees[:3])
    yield feature, threshold, child, rows
    if feature >= 0:
        left = X[rows, feature] <= threshold
        yield from walk(trees, root, X, rows[left], child)
        yield from walk(trees, root, X, rows[~left], child + 1)


@pytest.mark.parametrize("guided", [False, True])
@pytest.mark.parametrize("drawn", [1, len(HARD)])
@pytest.mark.parametrize(("rows", "classes"), [(1, 1), (9, 2), (300, 2), (250, 7), (400, 250)])
def test_every_node_is_what_a_literal_search_makes_it(rows, classes, drawn, guided):
    rng = np.random.default_rng(rows)
    X, y = literal.table(rng, rows, classes, HARD)
    trees = grow(X, y, 6 if guided else 2, drawn, guided=guided)
    for root, counts in zip(trees.roots[-2:], samples(trees, X, y, guided)[-2:], strict=True):
        for feature, threshold, child, inside in walk(trees, root, X, np.flatnonzero(counts)):
            values, labels, weights = X[inside], y[inside], counts[inside]
            if feature < 0:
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


@pytest.mark.parametrize("size", [1, 20, 900], ids=["a leaf", "swept", "partitioned"])
def test_votes_are_those_of_a_walk_down_each_tree(size):
    X, y = literal.table(np.random.default_rng(0), 1000, 5, HARD)
    trees = grow(X[:size], y[:size])
    on_thresholds = np.tile(trees.thresholds[:, None], X.shape[1])
    X = np.vstack([X, on_thresholds])
    expected = np.empty((3, len(X)), int)
    for tree, root in zip(expected, trees.roots, strict=True):
        for feature, _, child, rows in walk(trees, root, X, np.arange(len(X))):
            if feature < 0:
                tree[rows] = child
    votes = cast_votes(trees, row_blocks(X), 5)
    assert_array_equal(votes, expected)
    assert_array_equal(count_votes(votes, 5), np.eye(5)[expected].sum(axis=0))
    assert_array_equal(class_sums(trees, X.T.copy(), 5, vote=True), count_votes(votes, 5))


@pytest.mark.parametrize(
    "increasing", [np.exp, np.cbrt, rankdata, lambda x: x + 1e9, lambda x: 1e300 * x]
)
def test_an_increasing_map_changes_no_vote_on_a_trees_own_sample(increasing):
    X, y = literal.table(np.random.default_rng(0), 300, 4, ["distinct", "ties", "mostly zero"])
    X = X.round(4)
    mapped = np.column_stack([increasing(column) for column in X.T])
    trees, others = grow(X, y, 20), grow(mapped, y, 20)
    in_bag = samples(trees, X, y) > 0
    assert_array_equal(
        cast_votes(trees, row_blocks(X), 4)[in_bag],
        cast_votes(others, row_blocks(mapped), 4)[in_bag],
    )


@pytest.mark.parametrize("guided", [False, True])
@pytest.mark.parametrize("rows", [1, 2, 7, 200])
def test_each_tree_grows_on_the_sample_that_the_literal_weights_draw(rows, guided):
    # With distinct rows, a tree is right on all that it drew. On noise it misses most others.
    rng = np.random.default_rng(rows)
    X, y = rng.random((rows, 2)), rng.integers(3, size=rows)
    trees = grow(X, y, 60, guided=guided)
    right, draws = hits(cast_votes(trees, row_blocks(X), 3), y), samples(trees, X, y, guided)
    assert (right[draws > 0] == 1).all()
    assert_array_equal(bag_clearer(rows, guided)(trees, right.copy()), right * (draws == 0))


def test_guidance_draws_the_rows_that_are_always_wrong_about_ten_times_as_often():
    X, y = np.arange(300.0)[:, None], np.arange(300) // 150
    y[20:140:20] = 1
    draws = samples(grow(X, y, 300, guided=True), X, y, guided=True)[100:].mean(axis=0)
    assert 7 < draws[20:140:20].mean() / draws[200:].mean() < 11


def test_with_even_weights_the_guided_forest_is_forest_ri(monkeypatch):
    X, y = literal.table(np.random.default_rng(0), 333, 3, HARD)
    plain, guided = grow(X, y, 20), grow(X, y, 20, guided=True)
    assert not np.array_equal(plain.features, guided.features)
    # What the record takes off so high a weight is lost in rounding.
    monkeypatch.setattr(kernel, "TOP_WEIGHT", 1e30)
    for ours, expected in zip(grow(X, y, 20, guided=True), plain, strict=True):
        assert_array_equal(ours, expected)


def test_guidance_carries_on_from_batch_to_batch_whatever_the_threads(monkeypatch):
    X, y = literal.table(np.random.default_rng(0), 100, 3, HARD)
    whole = grow(X, y, 30, guided=True)
    monkeypatch.setattr(tree_batch, "_BATCH_CELLS", 400)
    for ours, expected in zip(grow(X, y, 30, guided=True, threads=2), whole, strict=True):
        assert_array_equal(ours, expected)


def test_a_cancelled_grower_returns_no_unfinished_tree():
    sampler = kernel.new_sampler(10, Sampling(), guided=False)
    grower = kernel.Grower(np.arange(10.0)[:, None], np.arange(10) % 2, Rules(), sampler)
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
        [sys.executable, "-m", "models.trees.elsewhere"],
        cwd=Path(__file__).parents[2],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.stdout.strip() == fingerprint(), run.stderr
