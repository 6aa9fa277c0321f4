"""One ECOC ensemble, and the three things that it is timed against. Each fits, then predicts."""

import warnings

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.multiclass import OutputCodeClassifier
from sklearn.neural_network import MLPClassifier
from tests.models import textbook

from benchmarks.sets import Classes, Split
from ensemble_lab import ECOCClassifier, LMNetClassifier
from ensemble_lab.models.codes import code_distances, random_code
from ensemble_lab.models.network_batch import nguyen_widrow
from ensemble_lab.models.parameters import generator

HIDDEN, CAP, SEED = 8, 1024, 0


def ours(split: Split, networks: int) -> Classes:
    model = ECOCClassifier(LMNetClassifier(HIDDEN, CAP), networks, random_state=SEED)
    return model.fit(split.X_train, split.y_train).predict(split.X_test)


def forest(split: Split, networks: int) -> Classes:
    """scikit-learn's forest with the paper's settings, and its two trees to a network."""
    drawn = split.X_train.shape[1].bit_length()
    model = RandomForestClassifier(
        2 * networks, criterion="entropy", max_features=drawn, random_state=SEED
    )
    return model.fit(split.X_train, split.y_train).predict(split.X_test)


def textbook_ecoc(split: Split, networks: int) -> Classes:
    """The same code, first weights and rules as ours, in float64 NumPy and LAPACK."""
    rng = generator(SEED)
    code = random_code(int(split.y_train.max()) + 1, networks, rng)
    starts = nguyen_widrow(networks, split.X_train.shape[1], HIDDEN, rng)
    outputs = [
        textbook.train(split.X_train, sides, start, HIDDEN, CAP).outputs(split.X_test)
        for sides, start in zip(code.T[:, split.y_train] == 1, starts, strict=True)
    ]
    return code_distances(np.transpose(outputs), code, np.ones(code.shape), "l1").argmin(axis=1)


class _FreshlySeeded(MLPClassifier):
    """Gives each copy its own seed. With one seed, equal columns would get equal networks."""

    copies = 0

    def __sklearn_clone__(self) -> MLPClassifier:
        self.copies += 1
        return MLPClassifier(**self.get_params() | {"random_state": SEED + self.copies})


def lbfgs_ecoc(split: Split, networks: int) -> Classes:
    """scikit-learn's output codes over networks of the same size, with its default 200 steps."""
    network = _FreshlySeeded((HIDDEN,), activation="logistic", solver="lbfgs")
    # The number of columns is rounded down.
    per_class = (networks + 0.5) / (split.y_train.max() + 1)
    model = OutputCodeClassifier(network, code_size=per_class, random_state=SEED)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(split.X_train, split.y_train).predict(split.X_test)
