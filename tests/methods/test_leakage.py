"""No test row, and no row of a test group, reaches scaling, tuning, training or calibration."""

import sys
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from ensemble_lab.base.store import load
from ensemble_lab.data.datasets import Dataset
from ensemble_lab.data.scaling import Parts, Scaling
from ensemble_lab.data.splits import inner_folds, scheme_of
from ensemble_lab.methods.fitted import PROBABLE, Recipe
from ensemble_lab.methods.method import INPUTS
from ensemble_lab.methods.training import SplitFit, train_batch
from ensemble_lab.methods.tuning import inner_tallies
from ensemble_lab.studies.comparison.kept import assessment

ROWS = np.arange(120)


@pytest.fixture(params=["holdout", "folds", "test file"])
def scheme(request):
    return request.param


@pytest.fixture(params=["rows", "groups"])
def table(request, scheme):
    """The first column names the row. The second has gaps, which are filled from some rows."""
    X = np.column_stack([ROWS, np.random.default_rng(0).normal(size=120)])
    X[::7, 1] = np.nan
    table = {"X": X, "y": ROWS % 3}
    table |= {"groups": ROWS // 10} if request.param == "groups" else {}
    return table | ({"test": ROWS >= 90} if scheme == "test file" else {})


@pytest.fixture
def masks(table, scheme):
    facts = Dataset(
        "", 120, 2, 3, "", groups=12 * ("groups" in table), test_rows=30 * ("test" in table)
    )
    chosen = scheme_of({"train_fraction": 0.6, "folds": 4 * (scheme == "folds")}, facts)
    return chosen.function.load()(table, 5, **chosen.options)


def train(path, table, mask, prepare):
    """Tune and train on one split. Returns what each fit was given, the outer one first."""
    given = []

    def method(X_train, y_train, X_test, seed):
        given.append([np.asarray(X_train), y_train, np.asarray(X_test)])
        said = (np.nan_to_num(np.asarray(X_test)[:, 1]) > [[0], [1]]).astype(int)
        return SplitFit([{"at": 0}, {"at": 1}], said, np.ones(2), np.ones(2))

    tune = partial(inner_tallies, table, prepare, method)
    parts = Parts.of(table, mask, prepare)._replace(inner=inner_folds(table, mask, 0))
    train_batch(path, method, lambda repeat: [parts], [0], tune)
    assert len(given) == 4
    return given


@pytest.mark.parametrize("kind", INPUTS)
def test_the_test_rows_change_nothing_that_is_learnt_or_chosen(tmp_path, table, masks, kind):
    options = {"columns": [("row", []), ("size", [])]} if kind == "raw" else {}
    prepare = partial(INPUTS[kind].prepare.load(), **options)
    for index, mask in enumerate(masks):
        X, y = np.where(mask[:, None], table["X"], 1e6), np.where(mask, table["y"], 0)
        paths = [tmp_path / f"0-key{index}{side}.npz" for side in "ab"]
        before, after = map(
            partial(train, mask=mask, prepare=prepare), paths, [table, table | {"X": X, "y": y}]
        )
        assert not np.array_equal(before[0].pop(), after[0].pop(), equal_nan=True)
        np.testing.assert_equal(before, after)
        np.testing.assert_equal(*(load(path)["inner"] for path in paths))


def test_no_fit_is_scored_on_a_row_or_a_group_that_it_learnt_from(tmp_path, table, masks):
    groups = table.get("groups", ROWS)
    for index, mask in enumerate(masks):
        given = train(tmp_path / f"0-key{index}.npz", table, mask, Scaling.fill)
        outer, *inner = ([{*groups[X[:, 0].astype(int)]} for X in each[::2]] for each in given)
        assert outer == [{*groups[mask]}, {*groups[~mask]}]
        assert not outer[0] & outer[1]
        assert all(learnt ^ scored == outer[0] and not learnt & scored for learnt, scored in inner)
        assert sorted(group for _, scored in inner for group in scored) == sorted(outer[0])


def test_each_inner_fold_is_scaled_by_its_own_training_rows(tmp_path, table, masks):
    for X_train, _, _ in train(tmp_path / "0-key.npz", table, masks[0], Scaling.apply):
        np.testing.assert_allclose(
            [X_train.mean(axis=0), X_train.std(axis=0)], [[0, 0], [1, 1]], atol=1e-12
        )


class Memory:
    """It knows the class of every row that it has met, and of its group, and else guesses."""

    def __init__(self, size):
        self.size = size

    def fit(self, X, y):
        self.known = dict(zip(X[:, 0] // self.size, y, strict=True))

    def predict(self, X):
        return np.array(
            [self.known.get(key, row % 2) for row, key in enumerate(X[:, 0] // self.size)]
        )


def recipe_of(entry):
    return Recipe("mine", entry, 0, "filled", [], PROBABLE)


def test_no_held_out_row_reaches_the_calibration_that_it_is_scored_by(table, monkeypatch):
    recipe = recipe_of({"estimator": "sklearn.linear_model.LogisticRegression"})
    held = assessment.held_out(recipe, table, 0)
    for fold, model in enumerate(held.models):
        out = held.folds == fold
        X, y = np.where(out[:, None], 1e3, table["X"]), np.where(out, 0, table["y"])
        # The folds are dealt by class, so they must be held as they were.
        monkeypatch.setattr(assessment, "k_fold", lambda *_: [held.folds != k for k in range(5)])
        other = assessment.held_out(recipe, table | {"X": X, "y": y}, 0).models
        rows = table["X"].__getitem__
        np.testing.assert_equal(model(120, rows), other[fold](120, rows))
        if fold:
            assert not np.array_equal(other[0](120, rows)[2], held.models[0](120, rows)[2])


def test_a_model_is_not_calibrated_on_a_row_or_a_group_that_it_has_learnt(table, monkeypatch):
    monkeypatch.setitem(sys.modules, "remembering", SimpleNamespace(Memory=Memory))
    size = 10 if "groups" in table else 1
    table["y"] = np.random.default_rng(0).permutation(120 // size)[ROWS // size] % 2
    recipe = recipe_of({"estimator": "remembering.Memory", "params": {"size": size}})
    said = recipe.calibrated(table, np.ones(120, bool), 0).said(table["X"])
    assert (said.scores.argmax(axis=1) == table["y"]).all()
    assert said.probabilities.max() < 0.65


def test_no_test_row_reaches_the_calibration_behind_log_loss(table, masks):
    def method(X_train, y_train, X_test, seed):
        scores = LogisticRegression().fit(X_train, y_train).predict_proba(X_test)[None]
        return SplitFit([{}], scores.argmax(axis=2), np.ones(1), np.ones(1), scores=scores)

    def calibration(changed, mask):
        X, y = np.where(changed[:, None], 1e3, table["X"]), np.where(changed, 0, table["y"])
        folds, given = inner_folds(table, mask, 0), table | {"X": X, "y": y}
        return inner_tallies(given, Scaling.apply, method, folds, 0, calibrate=True)["calibration"]

    for mask in masks:
        np.testing.assert_array_equal(
            plain := calibration(ROWS < 0, mask), calibration(~mask, mask)
        )
        assert not np.array_equal(plain, calibration(mask & (ROWS % 9 == 1), mask))
