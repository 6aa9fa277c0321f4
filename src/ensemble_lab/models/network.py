"""A two-class network with one hidden layer, trained by Levenberg-Marquardt."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ensemble_lab.base.errors import InputError
from ensemble_lab.models.fitting import undone_on_failure
from ensemble_lab.models.network_batch import STOPPING_RULES, train_networks
from ensemble_lab.models.parameters import RandomState, check_choice, check_count, generator


class LMNetClassifier(ClassifierMixin, BaseEstimator):
    """Logistic hidden units and one logistic output, fitted to the targets 0.1 and 0.9.

    Features are scaled to [0, 1] by their range in the training rows.

    Parameters
    ----------
    hidden : int, default=8
        Hidden units. An epoch's cost grows with the cube of the smaller of the number of rows
        and ``hidden × features``.
    max_epochs : int, default=1024
        The most steps to take.
    stopping : {"errors", "cap"}, default="errors"
        Training always stops when no step lowers the squared error. With ``"errors"`` it also
        stops when no row is wrong or, from epoch 50 on, when the latter half of the epochs has
        brought no fewer errors, and the earliest epoch with the fewest is kept. With ``"cap"``
        it goes on to ``max_epochs``, and the last epoch is kept.
    random_state : int, RandomState or None, default=None
        Draws the first weights.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The labels. For more than two, wrap the network in ``ECOCClassifier``.

    Examples
    --------
    >>> from ensemble_lab import LMNetClassifier
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["same", "differ", "differ", "same"]
    >>> LMNetClassifier(hidden=4, random_state=0).fit(X, y).predict(X).tolist()
    ['same', 'differ', 'differ', 'same']
    """

    def __init__(
        self,
        hidden: int = 8,
        max_epochs: int = 1024,
        *,
        stopping: str = "errors",
        random_state: RandomState = None,
    ) -> None:
        self.hidden = hidden
        self.max_epochs = max_epochs
        self.stopping = stopping
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on ``X``, rows × features, and a label for each row."""
        self._check_parameters()
        hidden, cap = int(self.hidden), int(self.max_epochs)
        with undone_on_failure(self):
            rows, labels = validate_data(self, X, y, dtype=np.float64)
            check_classification_targets(labels)
            classes, indices = np.unique(labels, return_inverse=True)
            if len(classes) == 1:
                raise InputError("y has one class. A network needs two.")
            if len(classes) > 2:
                raise InputError(
                    f"Only binary classification is supported. y has {len(classes)} classes: "
                    "use ECOCClassifier(LMNetClassifier())."
                )
            sides, counts = indices[None] == 1, np.ones((1, len(rows)), np.int32)
            rng = generator(self.random_state)
            [self._network] = train_networks(
                rows, sides, counts, hidden=hidden, caps=[cap], rng=rng, stopping=self.stopping
            )
        self.classes_ = classes
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Rows × 2: one less the raw output, and the raw output. It is not calibrated."""
        check_is_fitted(self, "classes_")
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        output = self._network.outputs(rows).astype(np.float64)
        return np.hstack([1 - output, output])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """A label for each row: the second class where the output is above a half."""
        indices = self.predict_proba(X).argmax(axis=1)
        return self.classes_[indices]

    def _check_parameters(self) -> None:
        check_count("hidden", self.hidden)
        check_count("max_epochs", self.max_epochs)
        check_choice("stopping", self.stopping, STOPPING_RULES)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Older pickles have no ``stopping``.
        super().__setstate__({"stopping": "errors", **state})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
