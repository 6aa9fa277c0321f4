import numpy as np
import pytest

from ensemble_lab.studies.comparison.fits import SplitFit
from ensemble_lab.errors import InputError
from ensemble_lab.steps import normalize, split
from ensemble_lab.steps.aggregate_comparison import aggregate
from ensemble_lab.steps.stored import load, save
from ensemble_lab.steps.task import Task
from ensemble_lab.steps.training import train_batch

FILES = {"table": "table.npz", "splits": ["splits.npz"], "scaling": ["scaling.npz"]}


def train(folder, X, y, seed=0):
    """Split, scale and train a method that predicts the last class. Returns what it was given."""
    given = []

    def method(X_train, y_train, X_test, seed):
        given.extend([X_train, y_train])
        return SplitFit([{}], np.full((1, len(X_test)), y_train.max()), np.ones(1), np.ones(1))

    save(folder / "table.npz", X=X, y=y)
    split.run(Task(folder, "splits.npz"), "table.npz", 0, 3, 0.2, [seed])
    normalize.run(Task(folder, "scaling.npz"), "table.npz", "splits.npz")
    train_batch(Task(folder, f"predictions{seed}.npz"), method, FILES, [0], [0])
    return given


def test_no_test_row_reaches_scaling_or_training(tmp_path):
    X, y = np.random.default_rng(0).normal(size=(50, 3)), np.arange(50) % 2
    X[::3, 0] = np.nan
    before = train(tmp_path, X, y)
    X[~load(tmp_path / "splits.npz")["train"][0]] = 1e6
    after = train(tmp_path, X, y)
    assert len(after[0]) == 10
    assert all(map(np.array_equal, before, after))


@pytest.mark.parametrize("classes", [128, 129, 300])
def test_stored_predictions_hold_any_number_of_classes(tmp_path, classes):
    train(tmp_path, np.zeros((2 * classes, 1)), np.arange(2 * classes) % classes)
    assert set(load(tmp_path / "predictions0.npz")["predictions"].ravel()) == {-1, classes - 1}


def test_predictions_with_the_right_key_but_of_other_rows_are_refused(tmp_path):
    for seed in (0, 1):
        train(tmp_path, np.zeros((50, 1)), np.arange(50) % 2, seed)
    dataset = FILES | {"name": "set", "predictions": {"m": ["predictions0.npz"]}}
    with pytest.raises(InputError, match=r"predictions0\.npz belongs to another split"):
        aggregate(tmp_path, {"datasets": [dataset], "methods": ["m"]})


def test_a_file_cut_or_changed_anywhere_never_gives_other_numbers(tmp_path):
    path = tmp_path / "0-key.npz"
    save(path, first=np.arange(50), second=np.arange(5))
    whole = path.read_bytes()
    for place in range(len(whole)):
        path.write_bytes(whole[:place])
        with pytest.raises(InputError, match=r"0-key\.npz"):
            load(path)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
        try:
            arrays = load(path)
        except InputError:
            continue
        assert {name: array.sum() for name, array in arrays.items()} == {
            "first": 1225,
            "second": 10,
        }
