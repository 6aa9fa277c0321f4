import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris, make_classification
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from ensemble_lab import ECOCClassifier, LMNetClassifier, csep_weights
from ensemble_lab.models.codes import CODES, column_samples

X, y = load_iris(return_X_y=True)
TRAIN, TEST = slice(0, None, 2), slice(1, None, 2)


class NearestRow(ClassifierMixin, BaseEstimator):
    """Has ``predict`` alone, and takes no weights."""

    def fit(self, X, y):
        self.rows_, self.labels_ = X, y
        return self

    def predict(self, X):
        return self.labels_[np.square(X[:, None] - self.rows_).sum(axis=2).argmin(axis=1)]


def ecoc(estimator=None, columns=12, **parameters):
    return ECOCClassifier(estimator, columns, **{"random_state": 0} | parameters)


@pytest.mark.parametrize("weighting", ["uniform", "csep"])
@pytest.mark.parametrize("decoding", ["l1", "hamming"])
@pytest.mark.parametrize("base", [None, SVC(), KNeighborsClassifier(), NearestRow()], ids=repr)
def test_learns_over_any_kind_of_classifier(base, weighting, decoding):
    model = ecoc(base, bootstrap=True, weighting=weighting, decoding=decoding)
    assert model.fit(X[TRAIN], y[TRAIN]).score(X[TEST], y[TEST]) > 0.88
    distances = -model.decision_function(X[TEST])
    assert ((distances >= 0) & (distances <= 1)).all()


@pytest.mark.parametrize("weighting", ["uniform", "csep"])
@pytest.mark.parametrize("decoding", ["l1", "hamming"])
@pytest.mark.parametrize("code", CODES)
def test_learns_with_any_code_and_gives_no_weight_where_a_class_is_left_out(
    code, weighting, decoding
):
    model = ecoc(code=code, weighting=weighting, decoding=decoding).fit(X[TRAIN], y[TRAIN])
    assert model.score(X[TEST], y[TEST]) > 0.88
    assert_allclose(model.weights_.sum(axis=1), 1)
    assert not model.weights_[np.isnan(model.code_)].any()


def test_one_against_one_with_hamming_decoding_is_scikit_learns_where_there_is_no_tie():
    rows, labels = make_classification(900, 8, n_informative=6, n_classes=5, random_state=0)
    ours = ecoc(LogisticRegression(), code="one-vs-one", decoding="hamming")
    theirs = OneVsOneClassifier(LogisticRegression()).fit(rows[:200], labels[:200])
    # It adds less than a third of a vote to break ties.
    votes = theirs.decision_function(rows).round()
    assert_allclose(4 + 4 * ours.fit(rows[:200], labels[:200]).decision_function(rows), votes)
    clear = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) == 1
    assert 0.8 < clear.mean() < 1
    assert_array_equal(ours.predict(rows)[clear], theirs.predict(rows)[clear])


def test_one_against_all_is_scikit_learns():
    noisy = X + np.random.default_rng(0).normal(size=X.shape)
    models = ecoc(GaussianNB(), code="one-vs-all"), OneVsRestClassifier(GaussianNB())
    assert_array_equal(*(model.fit(noisy, y).predict(noisy) for model in models))


def test_a_network_learns_nothing_from_the_class_that_its_column_leaves_out():
    moved = np.where(y[:, None] == 2, X[::-1], X)
    first, second = (ecoc(code="one-vs-one").fit(rows, y)._columns for rows in (X, moved))
    assert_allclose(first.outputs(X[:100])[:, 0], second.outputs(X[:100])[:, 0], atol=1e-3)


def test_a_fitted_code_can_be_given_again_and_an_unknown_name_is_refused():
    named = ecoc(GaussianNB(), code="sparse").fit(X, y)
    given = ecoc(GaussianNB(), code=named.code_).fit(X, y)
    assert_array_equal(given.decision_function(X), named.decision_function(X))
    with pytest.raises(ValueError, match=r"code must be .*'one-vs-one'.*, not 'ovo'"):
        ecoc(code="ovo").fit(X, y)


def test_decisions_are_the_weighted_distances_of_each_columns_score():
    code = np.array([[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 0]])
    model = ecoc(GaussianNB(), code=code, weighting="csep").fit(X, y)
    scores = np.transpose([GaussianNB().fit(X, z[y]).predict_proba(X)[:, 1] for z in code.T])
    assert_array_equal(model.code_, code)
    assert_allclose(model.weights_, csep_weights(scores, y, code))
    distances = (model.weights_ * np.abs(scores[:, None] - code)).sum(axis=2)
    assert_allclose(model.decision_function(X), -distances, atol=1e-11)


def test_csep_weights_come_from_all_training_rows_not_the_sample():
    # The nearest row is never wrong on its own sample, which would give equal weights.
    noise = np.random.default_rng(0).normal(size=X.shape)
    model = ecoc(NearestRow(), bootstrap=True, weighting="csep").fit(noise, y)
    assert (model.weights_.std(axis=1) > 0.001).all()


def test_two_classes_give_one_decision_per_row():
    labels = np.where(y == 0, "small", "large")
    model = ecoc().fit(X, labels)
    assert_array_equal(model.predict(X), labels)
    assert_array_equal(model.decision_function(X) > 0, labels == "small")


@pytest.mark.parametrize("base", [None, LogisticRegression(), SVC()], ids=repr)
def test_a_sample_with_one_side_only_votes_for_that_side(base):
    # Two rows: half of all bootstrap samples hold just one of them.
    model = ecoc(base, 60, bootstrap=True, weighting="csep").fit([[0], [9]], ["a", "b"])
    assert 15 < np.count_nonzero(model.weights_[0] == 0) < 45
    assert model.predict([[0], [9]]).tolist() == ["a", "b"]


def test_a_constant_column_in_the_users_code_changes_no_prediction():
    code = np.eye(3, dtype=int)
    padded = ecoc(GaussianNB(), code=np.column_stack([code, [1, 1, 1]])).fit(X, y)
    assert_array_equal(padded.predict(X), ecoc(GaussianNB(), code=code).fit(X, y).predict(X))


def test_each_column_has_its_own_bootstrap_sample():
    _, counts = column_samples(np.eye(3, 50, dtype=int), y, True, np.random.default_rng(0))
    assert_array_equal(counts.sum(axis=1), len(y))
    assert len(np.unique(counts, axis=0)) == 50
    assert np.mean(counts == 0) == pytest.approx(np.exp(-1), abs=0.02)


@pytest.mark.parametrize(
    "base", [None, make_pipeline(StandardScaler(), LinearSVC(dual=True, C=0.1))], ids=repr
)
def test_the_seed_alone_decides_the_result(base):
    def decisions(**parameters):
        return ecoc(base, 30, bootstrap=True, **parameters).fit(X, y).decision_function(X)

    assert_array_equal(decisions(n_jobs=2), decisions())
    assert not np.array_equal(decisions(random_state=1), decisions())


def test_columns_differ_even_if_the_base_classifier_has_a_seed():
    base = ExtraTreeClassifier(random_state=0)
    model = ecoc(base, code=[[0] * 20, [1] * 20]).fit(X[TRAIN], y[TRAIN] == 1)
    assert (np.abs(model.decision_function(X[TEST])) < 1).any()
    assert base.random_state == 0


def test_a_subclass_of_the_network_is_fitted_in_its_own_way():
    class Contrary(LMNetClassifier):
        def fit(self, X, y):
            return super().fit(X, 1 - y)

    assert ecoc(Contrary()).fit(X, y).score(X, y) < 0.1


def test_gaps_reach_a_classifier_that_takes_them():
    gaps = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    assert ecoc(DecisionTreeClassifier()).fit(gaps, y).score(gaps, y) > 0.95
    imputing = make_pipeline(SimpleImputer(), GaussianNB())
    filled = SimpleImputer().fit_transform(gaps)
    assert_allclose(
        ecoc(imputing).fit(gaps, y).decision_function(gaps),
        ecoc(GaussianNB()).fit(filled, y).decision_function(filled),
    )
    for estimator in (None, NearestRow()):
        for table in (gaps, pd.DataFrame(gaps)):
            with pytest.raises(ValueError, match="NaN"):
                ecoc(estimator).fit(table, y)


def test_a_data_frame_reaches_a_classifier_with_its_names_and_its_text():
    frame = pd.DataFrame({"noise": X[:, 0], "kind": np.array(["p", "q", "r"])[y]}, index=y)
    by_name = make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"])), SVC())
    model = ecoc(by_name, bootstrap=True, weighting="csep").fit(frame, y)
    assert_array_equal(model.predict(frame), y)
    assert model.feature_names_in_.tolist() == ["noise", "kind"]
    with pytest.raises(ValueError, match=r"column.* the dataframe"):
        model.fit(frame[["noise"]], y)


def test_a_classifier_that_is_written_for_arrays_gets_a_data_frames_values():
    frame = pd.DataFrame(X, columns=list("abcd"))
    named, plain = ecoc(NearestRow()).fit(frame[TRAIN], y[TRAIN]), ecoc(NearestRow())
    assert_array_equal(named.predict(frame), plain.fit(X[TRAIN], y[TRAIN]).predict(X))


class NearestRowOfAnyTable(NearestRow):
    def fit(self, X, y):
        return super().fit(np.asarray(X), y)

    def predict(self, X):
        return super().predict(np.asarray(X))


@pytest.mark.parametrize("dtype", ["uint8", "Int64", "Float32"])
def test_a_data_frame_of_numbers_reaches_a_classifier_as_floats(dtype):
    whole = (X * 30).round()
    frame, model = pd.DataFrame(whole).astype(dtype), ecoc(NearestRowOfAnyTable())
    expected = model.fit(whole[TRAIN], y[TRAIN]).predict(whole)
    model.fit(frame[TRAIN], y[TRAIN])
    assert_array_equal(model.predict(frame), expected)
    assert_array_equal(model.predict(whole.astype(np.uint8)), expected)


@pytest.mark.parametrize("dtype", ["Float64", object])
def test_the_na_of_pandas_is_a_gap(dtype):
    gaps = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    frame, model = pd.DataFrame(gaps).astype("Float64").astype(dtype), ecoc(ExtraTreeClassifier())
    expected = model.fit(gaps, y).predict(gaps)
    assert_array_equal(model.predict(frame), expected)
    assert_array_equal(model.fit(frame, y).predict(frame), expected)
    with pytest.raises(ValueError, match="contains NaN"):
        ecoc(LogisticRegression()).fit(frame, y)


def test_text_stays_text_in_rows_that_happen_to_hold_only_digits():
    cells = np.array([["1"], ["2"], ["x"]], dtype=object)[y]
    model = ecoc(make_pipeline(OneHotEncoder(), SVC())).fit(cells, y)
    assert_array_equal(model.predict(cells[:100]), y[:100])


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_matrix, sparse.coo_matrix])
def test_a_sparse_matrix_reaches_a_classifier_that_takes_it(form):
    model = ecoc(MultinomialNB(), bootstrap=True, weighting="csep")
    expected = model.fit(X, y).decision_function(X)
    assert_allclose(model.fit(form(X), y).decision_function(form(X)), expected)
    with pytest.raises(TypeError, match="dense"):
        ecoc().fit(form(X), y)


@pytest.mark.parametrize("form", [list, pd.Series])
def test_texts_reach_a_pipeline_that_counts_words(form):
    texts = form([["red oak", "tall elm", "old ash"][index] for index in y])
    model = ecoc(make_pipeline(CountVectorizer(), MultinomialNB()), bootstrap=True)
    assert_array_equal(model.fit(texts, y).predict(texts), y)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("decoding", ["l1", "hamming"])
def test_a_score_of_nan_is_an_error(decoding):
    model = ecoc(GaussianNB(), decoding=decoding).fit(np.ones_like(X), y)
    with pytest.raises(ValueError, match="GaussianNB gave NaN as its score for 150 rows"):
        model.predict(X)


def test_more_than_255_classes_are_told_apart():
    rows = np.random.default_rng(0).normal(size=(300, 3)).repeat(2, axis=0)
    labels = np.arange(300).repeat(2)
    model = ecoc(NearestRow(), weighting="csep").fit(rows, labels)
    assert_array_equal(model.predict(rows), labels)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"code": [[0, 1], [0, 1], [1, 0]]}, "Rows 0 and 1 of code are equal"),
        ({"n_estimators": 1}, "Too few columns"),
        ({"n_estimators": 0}, "n_estimators must be"),
        ({"weighting": "CSEP"}, "weighting must be 'uniform' or 'csep'"),
        ({"decoding": "l2"}, "decoding must be 'l1' or 'hamming'"),
        ({"bootstrap": "no"}, "bootstrap must be"),
        ({"estimator": LMNetClassifier(hidden=0)}, "hidden must be"),
        ({"estimator": "svm"}, "estimator must be a classifier"),
        ({"estimator": SVC}, "estimator must be a classifier"),
    ],
)
def test_bad_parameters_are_refused_by_name(parameters, message):
    with pytest.raises(ValueError, match=message):
        ECOCClassifier(**parameters).fit(X, y)


@pytest.mark.parametrize("code", ["random", "one-vs-one"])
@pytest.mark.parametrize("bootstrap", [False, True])
@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_a_precomputed_kernel_gives_what_the_features_give(code, bootstrap, form):
    options = {"code": code, "bootstrap": bootstrap, "weighting": "csep"}
    # A kernel that is not symmetric would keep libsvm busy for ever.
    given = ecoc(SVC(kernel="precomputed", max_iter=100_000), **options)
    given.fit(form(X[TRAIN] @ X[TRAIN].T), y[TRAIN])
    expected = ecoc(SVC(kernel="linear"), **options).fit(X[TRAIN], y[TRAIN])
    found = given.decision_function(form(X[TEST] @ X[TRAIN].T))
    assert_allclose(found, expected.decision_function(X[TEST]), atol=1e-3)


def test_cross_validation_cuts_precomputed_distances_both_ways():
    rows = np.random.default_rng(0).normal(X, 0.01)
    given, plain = (
        ecoc(KNeighborsClassifier(metric=metric), bootstrap=True)
        for metric in ("precomputed", "euclidean")
    )
    distances = np.linalg.norm(rows[:, None] - rows, axis=2)
    assert_array_equal(cross_val_predict(given, distances, y), cross_val_predict(plain, rows, y))
    with pytest.raises(ValueError, match="must be square"):
        given.fit(rows, y)
