import numpy as np
import pytest

BODY = "1.5,2,3,a\n2.5,0,4,b\n0.5,2,1,a\n1.0,7,1,b\n"


@pytest.mark.parametrize(
    "content",
    [
        BODY,
        BODY.replace("a", "0").replace("b", "1"),
        "red,low,a\nred,high,b\nblue,low,a\nred,low,b",
    ],
    ids=["numbers and classes", "numbers only", "text only"],
)
def test_a_table_without_column_names_is_not_guessed_at(read, refusal, content):
    message = refusal(content)
    assert "row 1: this row" in message
    assert "`header: false`" in message
    assert read(content, header=False).table.y.tolist() == [0, 1, 0, 1]


def test_columns_without_names_are_called_by_their_position(read):
    table = read(BODY, header=False, label="column 4", drop=["Column 2"]).table
    assert table.features == ("column 1", "column 3")


def test_names_that_count_up_are_names(read):
    assert read("400,410,420,class\n" + BODY, drop=[410]).table.features == ("400", "420")


@pytest.mark.parametrize("header", [1, True])
def test_other_numbers_are_names_once_confirmed(read, refusal, header):
    content = "0.5,1.7,9,class\n" + BODY
    assert "`header: 1`" in refusal(content)
    assert read(content, header=header).table.features == ("0.5", "1.7", "9")


def test_header_counts_rows_as_an_editor_does(read, refusal):
    content = "a,survey,of,leaves\n\nx,y,z,class\n" + BODY
    assert read(content, header=3).table.X[0].tolist() == [1.5, 2, 3]
    assert "row 2: this row is empty" in refusal(content, header=2)


def test_a_row_with_too_many_cells_is_refused(refusal):
    message = refusal("x,y,z,class\n" + BODY.replace("2.5", "2,5"))
    assert "row 3: this row has 5 cells, but the table has 4 columns" in message


def test_a_row_that_ends_early_is_padded_with_a_warning(read):
    reading = read("class,x,y\na,1,2\na,1\nb,1,4\nb,3,4", label="class")
    assert str(reading.table.X[1].tolist()) == "[1.0, nan]"
    assert "rows that end early: 3." in reading.warnings[0]


def test_rows_keep_their_numbers_below_a_cell_of_two_lines(refusal):
    content = 'x,"the\nclass"\n1,a\n\n2,a\n3,b\noops,b'
    assert 'row 7, column "x"' in refusal(content, label="the class")


@pytest.mark.parametrize("separator", " ,\t")
@pytest.mark.parametrize("title", ["", "Leaves of the wet season\nby Ada\n"])
def test_the_header_that_numpy_writes_as_a_comment_names_the_columns(read, separator, title):
    header = title + separator.join(["kind", "legs", "span"])
    rows = [[0, 1, 0.5], [1, 2, 0.25]] * 2
    np.savetxt("leaves.txt", rows, delimiter=separator, header=header)
    table = read(name="leaves.txt", label="kind").table
    assert (table.features, table.X[1].tolist()) == (("legs", "span"), [2, 0.25])
    assert read(name="leaves.txt", label="column 1", header=False).table.X.shape == (4, 2)


@pytest.mark.parametrize("header", ["# A note on these leaves\nn x class", "# x class"])
def test_a_comment_above_the_names_or_a_column_called_hash_shifts_nothing(read, header):
    rows = [f"{i} {i / 4} {'ab'[i % 2]}" for i in range(6)]
    assert read("\n".join([header, *rows])).table.features == ("x",)


@pytest.mark.parametrize("separator", " ,\t")
@pytest.mark.parametrize("names", ["1234", "pqrs"])
def test_row_names_that_r_leaves_out_of_the_header_are_left_out(read, separator, names):
    rows = [['"x"', '"class"'], *([f'"{n}"', f"{i}.5", "ab"[i % 2]] for i, n in enumerate(names))]
    table = read("\n".join(map(separator.join, rows))).table
    assert (table.features, table.X[:, 0].tolist()) == (("x",), [0.5, 1.5, 2.5, 3.5])


def test_a_header_that_lacks_a_name_is_not_taken_for_that_of_r(refusal):
    assert "row 2: this row has 4 cells, but the table has 3" in refusal("x,y,z\n" + BODY)


def test_unquoted_names_with_spaces_between_spaces_are_refused(refusal):
    content = "leaf length y z class\n" + BODY.replace(",", " ")
    assert "there are 5 names, and no row has as many cells" in refusal(content)


@pytest.mark.parametrize("doubled", [1, 3, 7])
def test_doubled_tabs_are_one_separator(read, doubled):
    content = (BODY * 2).replace(",", "\t").replace("\t", "\t\t", 3 * doubled - 1)
    assert read(content, header=False).table.X.tolist()[1::4] == [[2.5, 0, 4]] * 2


@pytest.mark.parametrize(
    ("separator", "advice"), [("\t", 'doubled tab, or set `separator: " "`'), (",", "`header`")]
)
def test_a_long_row_in_a_table_without_names_is_refused(refusal, separator, advice):
    content = (BODY + "1,,2,3,a\n" + BODY).replace(",", separator)
    message = refusal(content, header=False, separator=separator)
    assert "row 5: this row has 5 cells, but the table has 4 columns" in message
    assert advice in message
