import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import make_classification

from ensemble_lab import ForestRIClassifier
from ensemble_lab.methods.forest import fit as fit_forest

X, y = make_classification(300, 6, n_informative=4, n_classes=4, random_state=0)


@pytest.mark.parametrize("trees", [[1, 2, 25, 300], [10, 4]])
def test_every_count_predicts_as_a_forest_of_that_size(trees):
    fit = fit_forest(X[:60], y[:60], X[60:], trees=trees, seed=7)
    assert fit.settings == [{"trees": size} for size in trees]
    assert fit.fit_seconds.shape == fit.predict_seconds.shape == (len(trees),)
    assert fit.other_weighting is None
    for size, found in zip(trees, fit.predictions, strict=True):
        forest = ForestRIClassifier(size, random_state=7).fit(X[:60], y[:60])
        assert_array_equal(found, forest.predict(X[60:]))
