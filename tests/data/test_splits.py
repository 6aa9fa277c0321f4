import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedKFold

from ensemble_lab.base.errors import InputError
from ensemble_lab.data.datasets import Dataset
from ensemble_lab.data.split_checks import check_splits
from ensemble_lab.data.splits import holdout, k_fold, stratified_split


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(2, 60), min_size=2, max_size=12), st.floats(0.01, 0.99))
def test_each_class_gets_its_share_and_a_row_on_each_side(counts, fraction):
    y = np.repeat(np.arange(len(counts)), counts)
    trained = np.bincount(y[stratified_split(y, fraction, 0)], minlength=len(counts))
    assert ((trained >= 1) & (trained < counts)).all()
    assert (np.abs(trained - fraction * np.array(counts)) <= 1).all()
    assert stratified_split(y, fraction, 1).sum() == trained.sum()


def test_a_fifth_of_the_rows_train_and_every_row_gets_its_turn():
    y = np.repeat(np.arange(4), [52, 33, 13, 2])
    masks = np.array([stratified_split(y, 0.2, seed) for seed in range(100)])
    assert (masks.sum(axis=1) == 20).all()
    assert masks.any(axis=0).all()
    assert (stratified_split(y, 0.2, 7) == masks[7]).all()


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.integers(2, 30), min_size=3, max_size=6), st.integers(2, 6))
def test_folds_test_each_row_once_and_train_on_every_class(counts, folds):
    y = np.repeat(np.arange(len(counts)), counts)
    tested = ~np.array(k_fold({"y": y}, 0, folds))
    assert (tested.sum(axis=0) == 1).all()
    by_class = tested @ np.eye(len(counts))[y]
    assert by_class.any(axis=1).all()
    assert (np.ptp(by_class, axis=0) <= 1).all()
    assert (by_class < counts).all()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.integers(1, 40), min_size=5, max_size=25), st.integers(2, 5), st.floats(0.02, 0.98)
)
def test_groups_stay_whole_and_leave_no_part_empty(sizes, folds, fraction):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    table = {"y": np.random.default_rng(0).integers(3, size=len(groups)), "groups": groups}
    (held,), masks = holdout(table, 0, fraction), k_fold(table, 0, folds)
    assert ((~np.array(masks)).sum(axis=0) == 1).all()
    assert min(len({*groups[held]}), len({*groups[~held]})) >= 2
    for train in (held, *masks):
        assert 0 < train.sum() < len(train)
        assert not {*groups[train]} & {*groups[~train]}


def test_grouped_splits_are_stratified_and_differ_between_repeats():
    groups = np.repeat(np.arange(60), np.random.default_rng(0).integers(5, 25, size=60))
    table = {"y": (groups < 15).astype(int), "groups": groups}
    repeats = [k_fold(table, seed, 5) for seed in range(10)]
    assert len({train.tobytes() for masks in repeats for train in masks}) == 50
    for share, masks in [
        (0.8, np.vstack(repeats)),
        (0.3, [holdout(table, s, 0.3)[0] for s in range(10)]),
    ]:
        shares = [train[table["y"] == k].mean() for train in masks for k in (0, 1)]
        assert shares == pytest.approx([share] * len(shares), abs=0.08)


def test_a_class_in_two_groups_is_in_every_training_part():
    groups = np.arange(12).repeat(10)
    y = np.where(np.isin(np.arange(120), [0, 10]), 2, np.arange(120) % 2)
    for seed in range(30):
        masks = [
            *k_fold({"y": y, "groups": groups}, seed, 2),
            *holdout({"y": y, "groups": groups}, seed, 0.2),
        ]
        assert all(2 in y[train] for train in masks)


def leaves(**facts):
    return Dataset("leaves", 100, 4, 3, "", **{"group": "tree", **facts})


@pytest.mark.parametrize(
    ("study", "facts", "message"),
    [
        ({"folds": 5}, {"groups": 4}, '"tree" has 4 groups, too few for 5 folds'),
        ({"folds": 101}, {}, "100 rows, too few for 101 folds"),
        ({}, {"groups": 3}, "needs two on each side"),
        ({"folds": 2, "tuning": "inner"}, {"groups": 3}, "needs two on each side"),
        ({"tuning": "inner"}, {"groups": 1, "test_rows": 9}, "inner tuning needs two groups"),
        ({"tuning": "test"}, {"groups": 5, "test_rows": 9, "test_groups": 1}, "only one group"),
        ({}, {"groups": 5, "class_groups": {"a": 1, "b": 1, "c": 3}}, "fewer than two classes"),
    ],
)
def test_impossible_splits_are_refused(study, facts, message):
    with pytest.raises(InputError, match=f"^leaves: .*{message}"):
        check_splits("comparison", {"train_fraction": 0.5} | study, leaves(**facts))


def test_a_class_inside_one_group_draws_a_warning():
    facts = leaves(groups=5, class_groups={"oak": 2, "elm": 1, "ash": 3})
    (warning,) = check_splits("comparison", {"folds": 5}, facts)
    assert 'never both learnt and tested: "elm"' in warning


def test_a_lopsided_table_draws_a_warning_only_if_the_error_ranks():
    facts = leaves(class_rows={"no": 97, "yes": 3})
    (warning,) = check_splits("comparison", {"folds": 2, "metrics": ["error", "mcc"]}, facts)
    assert 'always saying "no" has an error of only 3.0%' in warning
    assert not check_splits("comparison", {"folds": 2, "metrics": ["mcc", "error"]}, facts)


def test_thousands_of_like_groups_are_dealt_evenly_by_class():
    y = np.arange(30_000) // 3 % 10 == 0
    table = {"y": y.astype(int), "groups": np.r_[np.arange(3000) // 3, np.arange(3000, 30_000)]}
    masks = np.array(k_fold(table, 0, 5))
    assert ((~masks).sum(axis=0) == 1).all()
    assert np.abs((~masks & y).sum(axis=1) - 600).max() <= 2
    assert np.abs((~masks).sum(axis=1) - 6000).max() <= 4
    assert 0.6 < np.mean(masks[0] == k_fold(table, 1, 5)[0]) < 0.75


def test_stretches_of_time_are_dealt_as_groups_where_a_class_would_go_unlearnt():
    stretches = np.arange(200) // 10
    table = {"y": stretches // 2, "groups": stretches, "in_time": np.array(True)}
    assert all(len({*table["y"][train]}) == 10 for train in k_fold(table, 0, 5))


@pytest.mark.filterwarnings("ignore:The least populated class")
@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.integers(0, 6), min_size=50, max_size=200),
    st.integers(2, 7),
    st.integers(0, 2**32 - 1),
)
def test_folds_are_scikit_learns(labels, folds, seed):
    y = np.array(labels)
    expected = StratifiedKFold(folds, shuffle=True, random_state=seed).split(y, y)
    found = k_fold({"y": y}, seed, folds)
    assert [[*np.flatnonzero(mask)] for mask in found] == [[*train] for train, _ in expected]
