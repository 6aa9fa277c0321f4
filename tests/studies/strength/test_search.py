import doctest

import numpy as np
import pandas as pd
import pytest

from ensemble_lab import select_trees, strength_correlation
from ensemble_lab.base.errors import InputError
from ensemble_lab.studies.strength import search
from ensemble_lab.studies.strength.measures import ratio
from ensemble_lab.studies.strength.search import best_first

MEASURES = ["error", "strength", "correlation"]


def test_the_papers_search_keeps_15000_subforests(noisy_votes):
    found = select_trees(*noisy_votes(60, 50, 3), 10, random_state=0)
    assert list(found.columns) == ["generation", *MEASURES, "trees"]
    assert found["generation"].value_counts().to_dict() == dict.fromkeys(range(300), 50)


@pytest.mark.parametrize("mutation", [0, 0.1, 1])
@pytest.mark.parametrize(
    ("trees", "size", "population"),
    [(20, 1, 4), (20, 7, 1), (20, 7, 2), (20, 19, 5), (20, 20, 5), (400, 300, 3)],
)
def test_subforests_keep_their_size_and_have_no_tree_twice(
    noisy_votes, trees, size, population, mutation
):
    votes, y = noisy_votes(trees, 40, 2)
    found = select_trees(
        votes, y, size, generations=8, population=population, mutation=mutation, random_state=1
    )
    assert len(found) == 8 * population
    for members in found["trees"]:
        assert len(members) == len(set(members) & set(range(trees))) == size


def test_each_row_holds_the_measures_of_its_own_trees(noisy_votes):
    votes, y = noisy_votes(30, 100, 4, accuracy=0.2)
    found = select_trees(votes, y, 6, generations=12, population=8, random_state=0)
    expected = [strength_correlation(votes[trees], y) for trees in found["trees"]]
    np.testing.assert_allclose(found[MEASURES], expected, atol=1e-12)


def test_the_best_subforest_survives_any_mutation(noisy_votes):
    votes, y = noisy_votes(40, 200, 3, accuracy=0.2)
    found = select_trees(votes, y, 7, mutation=1, generations=20, random_state=0)
    errors = found["error"].to_numpy().reshape(20, 50)
    np.testing.assert_array_equal(errors[1:, 0], errors[:-1].min(axis=1))


def test_only_the_best_share_breeds(noisy_votes):
    rules = {"generations": 2, "population": 100, "mutation": 0, "crossover": 0, "selection": 0.05}
    found = select_trees(*noisy_votes(40, 500, 3, 0.2), 7, random_state=0, **rules)
    best = found[:100].nsmallest(5, "error")
    assert set(found["trees"][100:].map(tuple)) == set(best["trees"].map(tuple))


def test_a_search_on_the_ratio_keeps_and_lowers_the_best_ratio(noisy_votes):
    votes, y = noisy_votes(60, 300, 3, accuracy=0.3)
    found = select_trees(votes, y, 11, generations=60, objective="ratio", random_state=0)
    ratios = ratio(found["strength"], found["correlation"]).reshape(60, 50)
    np.testing.assert_array_equal(ratios[1:, 0], np.nanmin(ratios[:-1], axis=1))
    assert ratios[-1, 0] < 0.8 * ratios[1, 0]


def test_a_search_on_the_ratio_ranks_the_lowest_strength_last():
    strength = [-0.9, 0.1, 0.0, 1.0, -0.1, 0.5]
    correlation = [0.01, 0.9, 0.01, np.nan, 0.01, 0.1]
    order = best_first(np.array([np.zeros(6), strength, correlation]), "ratio")
    assert order.tolist() == [3, 5, 1, 2, 4, 0]


def test_the_seed_decides_the_search(noisy_votes):
    votes, y = noisy_votes(30, 50, 3)
    first, again, other = (
        select_trees(votes, y, 5, generations=4, random_state=seed) for seed in (1, 1, 2)
    )
    pd.testing.assert_frame_equal(first, again)
    assert not first[MEASURES].equals(other[MEASURES])


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"size": 11}, "only 10 trees"),
        ({"size": 0}, "size must be a whole number"),
        ({"size": 2.5}, "size must be a whole number"),
        ({"generations": 0}, "generations must be"),
        ({"population": -1}, "population must be"),
        ({"mutation": 1.5}, "mutation must be a probability"),
        ({"crossover": "0.6"}, "crossover must be a probability"),
        ({"selection": 0}, "selection must be a share"),
        ({"objective": "strength"}, '"error" or "ratio"'),
    ],
)
def test_bad_settings_are_refused_by_name(noisy_votes, setting, message):
    with pytest.raises(InputError, match=message):
        select_trees(*noisy_votes(10, 20, 2), **({"size": 3} | setting))


def test_the_docstring_example_runs():
    failed, attempted = doctest.testmod(search)
    assert attempted > failed == 0


def test_a_result_too_large_to_hold_is_refused_at_once():
    with pytest.raises(ValueError, match=r"17\.5 GB, and the limit is 4 GB. Lower generations"):
        select_trees(np.zeros((500, 2), int), [0, 0], 200, generations=10_000, population=1_000)


def test_forgetting_measured_subforests_bounds_their_number_and_changes_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    votes, y = rng.integers(3, size=(60, 90)), rng.integers(3, size=90)
    rules = {"generations": 40, "population": 20, "mutation": 0.1, "random_state": 0}
    expected, held, measure = select_trees(votes, y, 9, **rules), [], search._measure_once

    def counting(scorer, subforests, known):
        held.append(len(known))
        return measure(scorer, subforests, known)

    monkeypatch.setattr(search, "_measure_once", counting)
    monkeypatch.setattr(search, "_MOST_KNOWN_BYTES", 50 * (8 * 9 + 250))
    found = select_trees(votes, y, 9, **rules)
    assert 30 < max(held) <= 50
    assert found.drop(columns="trees").equals(expected.drop(columns="trees"))
