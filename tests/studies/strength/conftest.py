import numpy as np
import pytest


@pytest.fixture
def noisy_votes():
    """Make votes in which tree t is right with probability ``accuracy[t]``, else guesses."""

    def make(trees, rows, classes, accuracy=0.5, seed=0):
        rng = np.random.default_rng(seed)
        y = rng.integers(classes, size=rows)
        knows = rng.random((trees, rows)) < np.reshape(accuracy, (-1, 1))
        return np.where(knows, y, rng.integers(classes, size=(trees, rows))), y

    return make
