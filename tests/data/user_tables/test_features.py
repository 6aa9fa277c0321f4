import numpy as np
import pandas as pd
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


@pytest.mark.parametrize(("tick", "blank"), [("x", ""), ("yes", "?"), ("1", ""), ("2.5", "NA")])
def test_one_value_against_a_gap_is_a_feature(read, table_with, tick, blank):
    reading = read(table_with([tick, blank] * 3))
    assert reading.table.X[:, 0].tolist() == [1, 0] * 3
    assert "Ticks:    1 column of one value (1) or none (0): x\n" in reading.summary
    assert "Missing" not in reading.summary


def test_a_first_row_with_few_ticks_is_not_taken_for_a_title(read):
    table = read(",,,a\n" + "x,x,x,b\nx,x,,a\n" * 3, header=False).table
    assert table.X[:2].tolist() == [[0, 0, 0], [1, 1, 1]]


@pytest.mark.parametrize("name", ["", "Unnamed: 0", "...1", "index", "id"])
def test_row_numbers_that_start_again_are_left_out(read, table_with, name):
    assert read(table_with([*range(30), *range(8)], name=name)).table.features == ("other",)


@pytest.mark.parametrize("save", [pd.DataFrame.to_csv, pd.DataFrame.to_parquet])
def test_every_level_of_an_unnamed_index_is_left_out(read, save):
    part = pd.DataFrame({"mass": [0.5, 0.7, 0.1], "class": list("aab")})
    frame = pd.concat({"spring": part, "autumn": part}).sample(frac=1, random_state=0)
    name = f"leaves.{save.__name__.removeprefix('to_')}"
    assert read(save(frame), name).table.features == ("mass",)
    assert read(name=name, numeric=["column 2"]).table.features == ("column 2", "mass")


def test_free_text_is_left_out_with_no_advice_to_encode_it(read, refusal, table_with):
    content = table_with([f"the lamp was lit {i % 8} times" for i in range(12)])
    reading = read(content)
    assert reading.table.features == ("other",)
    assert reading.warnings[0].endswith("it holds free text, which is not supported.")
    message = refusal(drop=["other"])
    assert "free text, which is not supported" in message
    assert "categorical" not in message


def test_long_answers_from_a_short_list_are_categories(read, table_with):
    answers = ["I agree with this", "I do not agree", "I have no view"]
    assert read(table_with(answers * 4)).table.X.shape == (12, 4)


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["north"] * 5 + ["ｎｏｒｔｈ", "south", "south"], ["north", "south"]),
        (["ｎｏｒｔｈ"] * 5 + ["north", "ｿｳｽ", "ｿｳｽ"], ["north", "ソウス"]),
        (["x²", "x2"] * 3, ["x2", "x²"]),
    ],
)
def test_text_is_read_in_its_nfkc_form_unless_that_merges_two_common_spellings(
    read, table_with, cells, names
):
    assert read(table_with(cells)).table.features[:-1] == tuple(f"x={name}" for name in names)
