"""Columns that give the class away, and far values."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from data.user_tables.made import error_of, frame, noise
from ensemble_lab.data.scaling import Scaling
from ensemble_lab.methods import ecoc

ILL = np.arange(200) >= 100
SORTED = noise().assign(y=np.where(ILL, "ill", "fit"))
STEPS = np.random.default_rng(0).integers(1, 9, 200).cumsum()


@pytest.mark.parametrize(
    ("cells", "key"),
    [
        (ILL * 1, "numeric"),
        (np.where(ILL, -0.5, 7.25), "numeric"),
        (np.where(ILL, "sick", "well"), "categorical"),
        (np.where(ILL ^ (np.arange(200) == 3), "sick", "well"), "categorical"),
        (np.where(np.arange(200) % 10, np.where(ILL, "sick", "well"), ""), "categorical"),
        (np.where(ILL, "x", ""), "categorical"),
        (np.where(ILL, np.sin(STEPS), np.nan), "numeric"),
        (5000 + STEPS, "numeric"),
        (5000 - STEPS, "numeric"),
        (5000 + np.arange(200) // 2, "numeric"),
        (STEPS[np.r_[1, 0, 2:200]], "numeric"),
    ],
    ids=[
        "code",
        "numbers",
        "words",
        "a slip",
        "gaps",
        "tick",
        "filled if ill",
        "rising",
        "falling",
        "in pairs",
        "a swap",
    ],
)
def test_the_label_under_other_names_and_a_counter_are_left_out(read, cells, key):
    table = SORTED.assign(extra=cells)
    assert error_of(table) > 0.4
    (warning,) = read(name="made.csv", label="y").warnings
    assert f'`{key}: ["extra"]`' in warning
    assert error_of(table, **{key: ["extra"]}) < 0.1


@pytest.mark.parametrize(
    "cells",
    [
        np.sin(STEPS) + 5 * ILL,
        STEPS % 20 + 30 * ILL,
        ILL ^ (np.arange(200) % 25 == 0),
        np.sort(STEPS % 40),
        np.arange(200) % 70 * 3,
        np.sort(np.random.default_rng(0).lognormal(10, 0.5, 200).round()),
    ],
    ids=["measurement", "count", "good sign", "sorted by age", "sawtooth", "sorted by income"],
)
def test_a_feature_that_merely_separates_the_classes_stays(read, cells):
    reading = read(SORTED.assign(extra=cells * 1).to_csv(index=False), label="y")
    assert (reading.table.features[-1], reading.warnings) == ("extra", [])


def test_a_column_for_each_class_is_left_out_but_the_mark_of_one_class_stays(read):
    table = noise().assign(y=np.array([*"abcd"])[np.arange(200) % 4])
    marks = pd.get_dummies(table["y"], dtype=int)
    for columns, kept in [("abcd", 5), ("bcd", 5), ("a", 6)]:
        assert (
            read(table.join(marks[[*columns]]).to_csv(index=False), label="y").table.X.shape[1]
            == kept
        )


def test_a_feature_that_is_nearly_always_zero_is_not_taken_for_a_rare_label(read):
    rows = np.arange(1000)
    table = noise(1000).assign(flag=(rows < 2) * 1, y=np.where(rows < 8, "ill", "fit"))
    assert read(table.to_csv(index=False), label="y").table.features[-1] == "flag"


@pytest.mark.parametrize("far", ["999999999", "-999", "-99.9", "9999.0", "-9"])
@pytest.mark.parametrize("near", [[0.5 + i / 40 for i in range(20)], [0, 0, 1, 1] * 5])
@pytest.mark.parametrize("count", [1, 30])
def test_a_far_value_of_nines_is_a_gap(read, table_with, far, near, count):
    reading = read(table_with(near + [far] * count), group=False)
    np.testing.assert_array_equal(reading.table.X[:, 0], near + [np.nan] * count)
    (warning,) = reading.warnings
    assert f' in "x" ({count}). If they are real, set `numeric: ["x"]`' in warning
    assert read(numeric=["x"]).table.X[20, 0] == float(far)


@pytest.mark.parametrize(
    "cells",
    [
        [5, 700, 999, 20, 350, 80, 999],
        [0, 0, 999] * 5,
        [0, 1, 0, 0, 1, 0, 9],
        [1, 2, 1, 3, 2, 1e300],
        [4.99, 9.99, 14.99, 4.99, 12.5, 99.99],
    ],
)
def test_nines_among_their_like_and_other_far_values_stay(read, table_with, cells):
    reading = read(table_with(cells))
    assert (reading.table.X[:, 0].tolist(), reading.warnings) == (cells, [])


def test_a_second_files_nines_are_judged_by_the_training_file(read):
    pd.DataFrame({"x0": [-999999], "x1": [0.5]}).to_csv("new.csv", index=False)
    reading = read(noise(columns=2).to_csv(index=False), predict="new.csv")
    np.testing.assert_array_equal(reading.new.matrix(), [[np.nan, 0.5]])


@pytest.mark.parametrize("fault", ["nines", "huge", "tails"])
def test_far_values_and_heavy_tails_cost_the_networks_little(read, fault):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(300, 4))
    y, spoilt = X[:, 0] > X[:, 1], np.exp(3 * X) if fault == "tails" else X.copy()
    if fault != "tails":
        spoilt[rng.integers(300, size=(3, 4)), np.arange(4)] = -999 if fault == "nines" else 1e12
    grid = {"networks": 20, "hidden": [2], "epochs": [8], "decoding": "l1"}
    fit = partial(
        ecoc.fit, bootstrap=True, weighting="csep", code="random", stopping="errors", **grid
    )
    table = frame(spoilt, y)
    assert error_of(table, fit) < error_of(frame(X, y), fit) + 0.03
    assert error_of(table, fit, Scaling.apply, numeric=[*table.columns[:4]]) > 0.1
