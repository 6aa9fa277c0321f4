import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ensemble_lab.data.splits import stratified_split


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
