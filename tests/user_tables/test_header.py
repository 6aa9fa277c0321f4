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
