import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression

from ensemble_lab.stats.importance import MOST_COLUMNS, HeldOut, importances
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.stats.stand_ins import stand_ins


def singles(count):
    return [slice(each, each + 1) for each in range(count)]


def model_of(probability, asked=None):
    def said(rows, encoded):
        p = probability(encoded(slice(None)))
        if asked is not None:
            asked.append(rows)
        return (p > 0.5).astype(int), *[np.column_stack([1 - p, p])] * 2

    return said


@pytest.mark.parametrize("metric", METRICS)
def test_a_used_column_loses_what_guessing_would_and_an_unused_one_nothing(metric):
    X = np.random.default_rng(0).normal(size=(3000, 2))
    model = model_of(lambda X: np.where(X[:, 0] > 0, 0.9, 0.1))
    held = HeldOut(X, (X[:, 0] > 0).astype(int), None, np.arange(3000) % 3, [model] * 3)
    used, unused = importances(held, singles(2), metric, 0).values()
    expected = {"mcc": 1, "log_loss": np.log(9) / 2, "brier": 0.4}.get(metric, 0.5)
    assert used[1] < expected < used[2] < used[1] + 0.2
    assert unused[1] < unused[0] == 0 < unused[2]


def test_the_features_of_one_column_move_together_and_across_the_folds():
    site = np.arange(300) // 100

    def probability(X):
        assert (X[:, 1:].sum(axis=1) == 1).all()
        return X[:, 1]

    X = np.column_stack([site, np.eye(3)[site]])
    held = HeldOut(X, (site == 0).astype(int), None, site, [model_of(probability)] * 3)
    assert importances(held, [slice(1, 4)], "error", 0)[0][0] == pytest.approx(4 / 9, abs=0.04)


def test_informative_columns_are_found_and_idle_ones_cover_zero():
    bounds = []
    for seed in range(15):
        rng = np.random.default_rng(seed)
        X, folds = rng.normal(size=(400, 10)), np.arange(400) % 5
        y = (2 * X[:, 0] - 1.5 * X[:, 1] + rng.logistic(size=400) > 0).astype(int)
        fits = [LogisticRegression().fit(X[folds != k], y[folds != k]) for k in range(5)]
        models = [model_of(lambda X, fit=fit: fit.predict_proba(X)[:, 1]) for fit in fits]
        found = importances(HeldOut(X, y, None, folds, models), singles(10), "error", seed)
        bounds.append([*found.values()])
    _, low, high = np.transpose(bounds)
    assert (low[:2] > 0).all()
    assert 0.9 < np.mean((low[2:] <= 0) & (high[2:] >= 0)) < 1


@pytest.mark.parametrize("width", [400, 2000])
def test_a_wide_table_costs_a_bounded_number_of_predictions_and_keeps_its_columns(width):
    X, asked = np.random.default_rng(0).normal(size=(60, width)), []
    model = model_of(lambda X: 1 / (1 + np.exp(-9 * X[:, 7] * X[:, -1])), asked)
    held = HeldOut(X, (X[:, 7] * X[:, -1] > 0).astype(int), None, np.zeros(60, int), [model])
    found = importances(held, singles(width), "error", 0)
    assert len(found) == MOST_COLUMNS
    assert [place for place in found if found[place][1] > 0] == [7, width - 1]
    assert sum(asked) < 41_000 + 101 * 5 * 60


def test_stand_ins_are_monotone_copies_and_categories_that_explain_a_column():
    rng = np.random.default_rng(0)
    size, other, noise = rng.normal(size=(3, 500))
    heavy, loose = np.exp(3 * (size + 0.3 * noise)), size + 2 * other
    band, names = np.digitize(other, [-1, 0, 1]), rng.permutation(500) % 200
    X = np.column_stack([size, heavy, noise, other, np.eye(4)[band], np.eye(200)[names], 0 * size])
    columns = [*singles(4), slice(4, 8), slice(8, 208), slice(208, 209)]
    found = {(one, two): share for one, two, share in stand_ins(X, columns)}
    assert found.keys() == {(0, 1), (3, 4)}
    assert found[0, 1] == pytest.approx(spearmanr(size, heavy).statistic ** 2, abs=1e-3)
    assert not list(stand_ins(np.column_stack([size, loose]), singles(2)))
    X[::9, 1] = np.nan
    assert len(list(stand_ins(X, singles(2)))) == 1
