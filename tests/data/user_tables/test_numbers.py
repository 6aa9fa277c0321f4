import numpy as np
import pytest


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["+1.", ".5", "-2E-3", "007"], [1, 0.5, -0.002, 7]),
        (["1,5", ",5", "1,234", "2,5e3"], [1.5, 0.5, 1.234, 2500]),
        (["1.234", "2.500", "3", "3"], [1.234, 2.5, 3, 3]),
        (["1,234.5", "1,234,567", "1'000", "12"], [1234.5, 1234567, 1000, 12]),
        (["1.234,5", "1.234.567", "1 000", "12"], [1234.5, 1234567, 1000, 12]),
        (["12.3%", "7 %", "-1%", "100%"], [0.123, 0.07, -0.01, 1]),
        (["$1,200.50", "-$3", "$0", "$4"], [1200.5, -3, 0, 4]),
        (["3,50 €", "4 €", "4 €", "0,10 €"], [3.5, 4, 4, 0.1]),
        (["1", "2", "NA", "n/a", "?", "NaN", "None", "#N/A", ""], [1, 2] + [np.nan] * 7),
        (["１２", "－３．５", "？", "５"], [12, -3.5, np.nan, 5]),
    ],
)
def test_numbers_are_read_as_people_write_them(read, table_with, cells, values):
    reading = read(table_with(cells))
    np.testing.assert_array_equal(reading.table.X[:, 0], values)
    assert reading.warnings == []


@pytest.mark.parametrize(
    ("cell", "separator", "with_point", "with_comma"),
    [("1,234", ",", 1234, 1.234), ("1,234", ";", 1234, 1.234), ("1.234", ";", 1.234, 1234)],
)
def test_a_sign_that_may_mark_decimals_or_thousands_needs_the_option(
    read, refusal, table_with, cell, separator, with_point, with_comma
):
    message = refusal(table_with(["5", cell, "5", "6"], separator))
    assert 'row 3, column "x"' in message
    assert '`decimal: "."` or `decimal: ","`' in message
    assert [read(decimal=mark).table.X[1, 0] for mark in ".,"] == [with_point, with_comma]


def test_thousands_inferred_from_other_columns_are_reported(read):
    reading = read("x;y;class\n" + "1.234;0,5;a\n7;1;b\n" * 2)
    assert reading.table.X[0].tolist() == [1234, 0.5]
    assert '"1.234" is read as 1234' in reading.warnings[0]
    assert read(decimal=",").warnings == []


def test_columns_with_different_decimal_marks_are_reported(read):
    reading = read("x;y;class\n" + "1.5;0,5;a\n7;1;b\n" * 2)
    assert reading.table.X[0].tolist() == [1.5, 0.5]
    assert '"x" is read with decimal points and "y" with decimal commas' in reading.warnings[0]


def test_two_decimal_marks_in_one_column_are_refused(refusal, table_with):
    message = refusal(table_with(["1.5", "2.5", "3,5", "4"]))
    assert 'row 4, column "x": "3,5" does not fit' in message


@pytest.mark.parametrize("word", ["tall", "-", "5 cm", "5%", "1.2.3", "#DIV/0!", "10²"])
def test_a_stray_word_among_numbers_is_refused_until_it_is_explained(
    read, refusal, table_with, word
):
    message = refusal(table_with(["1", "1", word, "4"]))
    assert f'leaves.csv, row 4, column "x": "{word}" is not a number' in message
    assert f'`missing: ["{word}"]`' in message
    np.testing.assert_array_equal(read(missing=[word]).table.X[:, 0], [1, 1, np.nan, 4])
    assert read(categorical=["x"]).table.features[:3] == ("x=1", "x=4", f"x={word}")


def test_measurements_outnumbered_by_one_word_do_not_become_categories(refusal, table_with):
    assert '"<LOD" is not a number' in refusal(table_with(["<LOD"] * 5 + ["0.2", "0.7", "1.1"]))


def test_numbers_with_a_unit_do_not_become_categories(refusal, table_with):
    message = refusal(table_with([f"{i}.5 cm" for i in range(12)]))
    assert '"0.5 cm" look like numbers with a unit' in message


@pytest.mark.parametrize("cell", ["inf", "-Infinity", "∞", "1e999"])
def test_an_infinite_value_is_refused(refusal, table_with, cell):
    assert f'row 3, column "x": "{cell}" is infinite' in refusal(table_with(["1", cell, "1", "4"]))


def test_a_number_can_mark_missing_values(read, table_with):
    table = read(table_with(["-999", "-999.00", "-99.9", "1"]), missing=[-999]).table
    np.testing.assert_array_equal(table.X[:, 0], [np.nan, np.nan, -99.9, 1])


@pytest.mark.parametrize("word", ["-", "inf"])
def test_advice_on_missing_keeps_the_marks_that_the_table_uses(read, refusal, table_with, word):
    content = table_with(["1", "NA", word, "4", "5"]) + '\n"6",?,b'
    assert f'`missing: ["?", "NA", "{word}"]`' in refusal(content)
    assert np.isnan(read(missing=["?", "NA", word]).table.X).sum(axis=0).tolist() == [2, 1]


def test_a_few_counts_with_an_open_end_are_categories(read, table_with):
    features = read(table_with(["2", "3", "5more", "2", "3"])).table.features
    assert features == ("x=2", "x=3", "x=5more", "other")


def test_keels_null_is_a_gap(read, table_with):
    np.testing.assert_array_equal(
        read(table_with([1, "<null>", 1, 4])).table.X[:, 0], [1, np.nan, 1, 4]
    )
