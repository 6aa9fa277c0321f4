import numpy as np
import pytest


def test_text_is_one_hot_encoded_and_a_gap_is_missing_in_every_indicator(read, table_with):
    reading = read(table_with(["red", "None", "", "red"]))
    assert reading.table.features == ("x=None", "x=red", "other")
    np.testing.assert_array_equal(reading.table.X[:, :2], [[0, 1], [1, 0], [np.nan] * 2, [0, 1]])


def test_na_in_a_text_column_is_missing_with_a_warning_unless_the_marks_are_listed(
    read, table_with
):
    reading = read(table_with(["EU", "NA", "AS", "NA"]))
    assert reading.table.features == ("x=AS", "x=EU", "other")
    assert 'row 3, column "x": "NA" is taken as a missing value' in reading.warnings[0]
    assert read(missing=["?"]).table.X[:, 2].tolist() == [0, 1, 0, 1]


def test_numbers_named_in_categorical_are_one_hot_encoded(read, table_with):
    table = read(table_with(["10", "2", "2.0", "10"]), categorical=["x"]).table
    assert table.features == ("x=2", "x=10", "other")
    assert table.X[:, 0].tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("name", "cells", "reason", "key", "width"),
    [
        ("x", range(101, 109), "only numbers the rows", "numeric", 1),
        ("x", [3, 7, 0, 1, 5, 2, 6, 4], "only numbers the rows", "numeric", 1),
        ("Sample ID", [i**3 for i in range(8)], "only numbers the rows", "numeric", 1),
        ("x", [f"leaf {i}" for i in range(8)], "only names the rows", "categorical", 8),
        ("x", ["2024-01-02", "2024-01-03T10:00:00Z"] * 4, "holds dates", "categorical", 2),
        ("x", ["01/02/2024", "1.2.24", "5 Jan 2024", "9:30"] * 2, "holds dates", "categorical", 4),
    ],
)
def test_a_column_that_identifies_rows_is_left_out_unless_it_is_claimed(
    read, table_with, name, cells, reason, key, width
):
    reading = read(table_with(cells, name=name))
    assert reading.table.features == ("other",)
    (warning,) = reading.warnings
    assert reason in warning
    assert f'`{key}: ["{name}"]`' in warning
    assert read(**{key: [name]}).table.X.shape == (8, width + 1)


@pytest.mark.parametrize("name", ["mass", "acid"])
def test_a_measurement_that_differs_in_every_row_is_kept(read, table_with, name):
    assert read(table_with([i**3 for i in range(8)], name=name)).table.features == (name, "other")


def test_row_numbers_are_recognised_when_unlabelled_rows_leave_gaps(read, table_with):
    content = table_with(range(10)).replace('"4",1,a', '"4",1,')
    assert read(content).table.features == ("other",)


def test_an_empty_column_is_left_out_and_is_not_the_default_label(read):
    reading = read("x,class,notes\n" + "1,a,\n2,b,\n" * 2)
    assert (reading.table.features, reading.table.classes) == (("x",), ("a", "b"))
    assert reading.warnings == ['leaves.csv, column "notes": left out, as it is empty.']


def test_a_column_of_very_many_categories_draws_a_warning(read, table_with):
    reading = read(table_with([f"town {i // 2}" for i in range(300)]))
    assert "150 different texts" in reading.warnings[0]


def test_a_table_with_no_feature_left_is_refused_with_the_reasons(refusal):
    message = refusal("n,class\n" + "".join(f"{i},{i % 2}\n" for i in range(8)))
    assert "no feature is left" in message
    assert "only numbers the rows" in message
