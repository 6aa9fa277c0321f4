from itertools import product

import numpy as np
import pandas as pd
import pytest

from ensemble_lab.stats.pairs import too_few_sets
from ensemble_lab.stats.ranks import holm, mean_ranks, rank_tests
from ensemble_lab.stats.signed_rank import signed_rank_test
from ensemble_lab.studies.comparison.outputs.ranks import joined_runs

pytestmark = pytest.mark.filterwarnings("error")


def always_in_order(sets, methods=3):
    errors = np.outer(np.arange(1, sets + 1), np.arange(1, methods + 1)) / 100
    return pd.DataFrame(errors, columns=list("zyxw")[:methods])


def test_tied_methods_share_their_ranks_and_undefined_sets_are_left_out():
    errors = pd.DataFrame({"b": [0.1, 0.2, 0.9], "a": [0.1, 0.3, np.nan], "c": [0.3, 0.1, 0.0]})
    ranks = mean_ranks(errors.set_axis(["iris", "wine", "tiny"]))
    assert ranks[["method", "rank"]].to_numpy().tolist() == [["b", 1.75], ["a", 2.25], ["c", 2.0]]
    assert set(ranks["note"]) == {"The ranking leaves out 1 set with an undefined value: tiny."}


@pytest.mark.parametrize("seed", range(20))
def test_rounding_changes_no_rank_and_no_test(seed):
    rng = np.random.default_rng(seed)
    # The offset puts them on a step of rounding to twelve places.
    errors = pd.DataFrame(rng.integers(1, 5, (9, 3)) / 20 + 5e-13, columns=list("abc"))
    blurred = errors * (1 + rng.integers(-3, 4, errors.shape) * np.finfo(float).eps)
    assert mean_ranks(blurred)["rank"].tolist() == errors.rank(axis=1).mean().tolist()
    pd.testing.assert_frame_equal(rank_tests(blurred), rank_tests(errors))


@pytest.mark.parametrize(
    ("values", "p"), [([1] * 11 + [-1] * 3, 940 / 2**14), ([1, 1, 2, 3, 4, 5, 6, -2], 12 / 2**8)]
)
def test_wilcoxons_p_is_exact_with_ties(values, p):
    assert signed_rank_test(np.array(values) / 100).p == pytest.approx(p)


@pytest.mark.parametrize("seed", range(20))
def test_wilcoxons_p_counts_all_ways_to_give_the_signs(seed):
    values = np.random.default_rng(seed).integers(-3, 6, 11)
    signed = values[values != 0]
    ranks = [(sum(abs(signed) < v) + 1 + sum(abs(signed) <= v)) / 2 for v in abs(signed)]
    sums = np.abs(np.array([*product((-1, 1), repeat=len(ranks))]) @ ranks)
    expected = np.mean(sums >= abs(np.sign(signed) @ ranks))
    assert signed_rank_test(values, fewest=2).p == pytest.approx(expected)


def test_the_tests_name_the_set_that_they_leave_out():
    errors = always_in_order(7).rename(index={0: "tiny"})
    errors.loc["tiny", "x"] = np.nan
    friedman, wilcoxon, *_ = rank_tests(errors).itertuples()
    note = "The ranking leaves out 1 set with an undefined value: tiny."
    assert (friedman.sets, friedman.statistic, friedman.note) == (6, pytest.approx(12), note)
    assert wilcoxon.note == f"Too few sets: needs 7, has 6. {note}"


def test_methods_always_in_one_order_give_the_textbook_values():
    table = rank_tests(always_in_order(8))
    assert table[["test", "method", "baseline"]].to_numpy().tolist() == [
        ["friedman", "", ""],
        ["wilcoxon", "y", "z"],
        ["wilcoxon", "x", "z"],
        ["wilcoxon", "x", "y"],
    ]
    assert table["statistic"].tolist() == pytest.approx([16, 0, 0, 0])
    assert table["p"].tolist() == pytest.approx([np.exp(-8), *[3 * 2 / 2**8] * 3])


@pytest.mark.parametrize("seed", range(20))
def test_holms_correction_equals_its_definition_to_the_bit(seed):
    rng = np.random.default_rng(seed)
    # Drawn with replacement, so that some tie.
    raw = rng.choice([0, 1, *rng.random(10) ** 4], seed + 1).tolist()
    literal = [
        max(min(1, (len(raw) - i) * q) for i, q in enumerate(sorted(raw)) if q <= p) for p in raw
    ]
    assert holm(raw) == literal


def test_holms_correction_multiplies_the_largest_p_by_one():
    errors = always_in_order(8)
    errors.loc[0, "x"] = 0.015
    errors.loc[1, "x"] = 0.034
    # Against y, x now wins the two smallest gaps: 5 of the 256 signings are as extreme.
    assert rank_tests(errors)["p"][1:].tolist() == pytest.approx([6 / 256, 6 / 256, 10 / 256])


@pytest.mark.parametrize(("methods", "needed"), [(2, 6), (3, 7), (4, 8)])
def test_pairs_are_tested_once_the_sets_could_reach_five_percent(methods, needed):
    too_few, enough = (rank_tests(always_in_order(n, methods))[1:] for n in (needed - 1, needed))
    assert too_few["p"].isna().all()
    assert set(too_few["note"]) == {f"too few sets: needs {needed}, has {needed - 1}"}
    assert (enough["p"] < 0.05).all()


@pytest.mark.parametrize(
    ("errors", "note"),
    [
        (always_in_order(10, methods=2), "too few methods"),
        (always_in_order(5), "too few sets"),
        (always_in_order(10) * 0, "tie on every set"),
    ],
)
def test_a_skipped_friedman_test_says_why(errors, note):
    friedman = rank_tests(errors).iloc[0]
    assert np.isnan(friedman["p"])
    assert note in friedman["note"]


def test_methods_that_always_tie_do_not_differ():
    assert rank_tests(always_in_order(10) * 0)["p"][1:].tolist() == [1, 1, 1]


def test_with_a_control_holms_correction_covers_its_pairs_alone():
    table = rank_tests(always_in_order(7, methods=4), control="y")[1:]
    assert table[["method", "baseline"]].to_numpy().tolist() == [[m, "y"] for m in "zxw"]
    assert table["p_raw"].tolist() == pytest.approx([2 / 2**7] * 3)
    assert table["p"].tolist() == pytest.approx([3 * 2 / 2**7] * 3)


@pytest.mark.parametrize("control", [None, "y"])
@pytest.mark.parametrize("sets", range(5, 10))
def test_the_note_before_training_foretells_whether_pairs_are_tested(sets, control):
    untested = rank_tests(always_in_order(sets, methods=4), control)["p"][1:].isna().all()
    assert bool(too_few_sets(sets, list("zyxw"), control)) == untested


@pytest.mark.parametrize(
    ("ranks", "differing", "control", "bars"),
    [
        ([1, 2, 3], ["ab"], None, ["bc"]),
        ([1, 2, 3], ["ab", "bc"], None, []),
        ([1, 2, 3, 4], ["ad"], None, ["abc", "bcd"]),
        ([1, 2, 2], ["ac"], None, ["bc"]),
        ([1, 2, 3, 4], ["ac"], "a", ["ab"]),
        ([1, 2, 3, 4], ["ac"], "c", ["bcd"]),
    ],
)
def test_no_bar_runs_across_a_method_that_differs_from_one_on_it(ranks, differing, control, bars):
    ranks = pd.Series(ranks, list("abcd")[: len(ranks)])
    assert [*map("".join, joined_runs(ranks, {*map(frozenset, differing)}, control))] == bars
