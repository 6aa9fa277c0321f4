import numba
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.stats import rankdata

from ensemble_lab.models.trees import kernel
from ensemble_lab.models.trees.light_nodes import tabulate_scores
from ensemble_lab.models.trees.machine import addresses
from ensemble_lab.models.trees.ranks import gather_ranks
from ensemble_lab.models.trees.splitting import best_cut
from ensemble_lab.models.trees.table import logarithms, rank_table
from ensemble_lab.models.trees.workspace import MOST_CELLS, NEVER, NO_CUT, Node, allocate, open_node
from models.trees import literal

UNIT = 2**30
# Rows, and the most buckets of an exact and of a coarse histogram.
WAYS = {
    "exact histogram": (120, 120, 0),
    "two buckets": (300, 0, 2),
    "eight buckets": (300, 0, 8),
    "sixty buckets": (300, 0, 60),
    "one set of lanes": (16, 0, 0),
    "counting sort": (64, 0, 0),
    "radix sort": (400, 0, 0),
}


@numba.njit
def search(ranked, logs, workspace, size, weight, light, exact, coarse, best):
    table, work = addresses(ranked), addresses(workspace)
    node = open_node(table, work, 0, size, weight, 0)
    node = Node(
        0, size, node.classes, weight, node.heaviest, 0, light and node.light, exact, coarse
    )
    if node.light:
        tabulate_scores(addresses(logs).short, work, node)
    low, high = gather_ranks(table, work, node, 0)
    return best_cut(addresses(logs), work, node, low, high, best) if low < high else (best, NO_CUT)


def check(X, y, weights, exact, coarse, stretch=1, light=False, tabled=True):
    table, work = rank_table(X, y, kernel.rank), allocate(MOST_CELLS, 1, y.max() + 1)
    table, order = table._replace(ranks=table.ranks * stretch), table.order[: len(y)]
    sample = np.flatnonzero(weights[order])
    for array, numbers in (work.labels, y), (work.weights, weights):
        array[: len(sample)] = numbers[order[sample]]
    work.rows[: len(sample)] = sample
    rows = table.order[sample]
    expected = literal.least_score(X[rows, 0], y[rows], weights[rows])

    weight = int(weights.sum())
    way = table, logarithms(weight * tabled), work, len(rows), weight, light, exact, coarse
    unit, tolerance = (2**22, 1e-5) if light else (UNIT, 1e-6) if tabled else (2**24, 1e-4)
    score, cut = search(*way, NEVER)
    if expected == np.inf:
        assert (score, cut) == (NEVER, NO_CUT)
        return
    left = table.ranks[sample] <= cut
    assert score / unit == pytest.approx(expected, abs=tolerance)
    assert literal.score(left, y[rows], weights[rows]) == pytest.approx(expected, abs=1e-6)
    # Against another feature's split, the screen must keep a narrow winner and report no tie.
    assert search(*way, score + 1000)[0] == score
    assert search(*way, score) == (score, NO_CUT)


@pytest.mark.parametrize("kind", literal.COLUMNS)
@pytest.mark.parametrize("way", WAYS)
def test_each_way_finds_the_split_of_a_literal_search(way, kind):
    most, exact, coarse = WAYS[way]
    rng = np.random.default_rng(0)
    for classes in 2, 3, 10, 250:
        for rows in most, most - 1, rng.integers(2, most), 2:
            X, y = literal.table(rng, rows, classes, [kind])
            bootstrap = np.bincount(rng.integers(rows, size=rows), minlength=rows)
            for weights in np.ones(rows, int), bootstrap, rng.integers(1, 300, rows):
                check(X, y, weights, exact, coarse)
            check(X, y, weights, exact, coarse, tabled=False)


@pytest.mark.parametrize("kind", literal.COLUMNS)
@pytest.mark.parametrize("rows", [2, 15, 16, 17, 33, 64, 127])
def test_a_light_node_finds_the_split_of_a_literal_search(rows, kind):
    rng = np.random.default_rng(rows)
    for classes in 2, 4, 5, 9, 32:
        X, y = literal.table(rng, rows, classes, [kind])
        for weight in rows, 127:
            for stretch in 1, 1000:
                check(X, y, rng.multinomial(weight, [1 / rows] * rows), 0, 0, stretch, light=True)


@pytest.mark.parametrize("coarse", [0, 8])
@pytest.mark.parametrize("bits", range(18, 25))
def test_a_few_rows_of_a_huge_table_are_sorted(bits, coarse):
    rng = np.random.default_rng(bits)
    check(*literal.table(rng, 64, 3, ["distinct"]), np.ones(64, int), 0, coarse, stretch=2**bits)


def test_weights_past_sixteen_bits_are_counted():
    rng = np.random.default_rng(0)
    X, y = literal.table(rng, 12, 2, ["distinct"])
    for _, exact, coarse in WAYS.values():
        check(X, y, rng.integers(2**16, 2**17, 12), exact, coarse)


@pytest.mark.parametrize(("rows", "copies"), [(1, 1), (200, 1), (9000, 10)])
def test_ranks_count_the_smaller_distinct_values(rows, copies):
    X, y = literal.table(np.random.default_rng(0), rows, 3, [*literal.COLUMNS] * copies)
    table = rank_table(X, y, kernel.rank, threads=2)
    order, ranks = table.order[:rows], table.ranks[: X.size].reshape(-1, rows).T
    assert_array_equal(table.labels[:rows], np.sort(y))
    assert_array_equal(table.labels[:rows], y[order])
    assert_array_equal(ranks + 1, rankdata(X[order], "dense", axis=0))
    assert_array_equal(table.ranks[X.size :], ranks.ravel() if rows == 9000 else [])
