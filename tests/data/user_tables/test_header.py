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


def test_a_table_without_names_may_have_a_last_cell_that_few_rows_fill(read):
    content = "a,1\nb,2\na,3,7\nb,4\na,5\nb,0.5,8\n"
    X = read(content, header=False, label="column 1").table.X
    np.testing.assert_array_equal(X[:3], [[1, np.nan], [2, np.nan], [3, 7]])


@pytest.mark.parametrize("last", ["", ",note"])
def test_a_column_called_hash_keeps_its_place_where_rows_end_early(read, last):
    rows = [f"{i + 1},{i / 4},{'ab'[i % 2]}" for i in range(6)]
    table = read("\n".join([f"#,x,class{last}", *rows]), label="class").table
    assert (table.features, table.classes) == (("x",), ("a", "b"))


@pytest.mark.parametrize("first", ["NA,NA,a", ",,a"])
def test_a_name_that_starts_with_a_hash_is_no_comment(read, first):
    table = read(f"# of legs,span,class\n{first}\n4,0.5,b\n2,1.5,a\n6,2.5,b").table
    assert (table.features, table.y.tolist()) == (("# of legs", "span"), [0, 1, 0, 1])


def test_units_below_a_comment_with_the_names_are_not_taken_for_names(refusal):
    content = "# x y z class\nm s kg none\n" + BODY.replace(",", " ")
    assert 'row 2, column "class": the class "none"' in refusal(content)


@pytest.mark.parametrize("ends", [["", "\t", "\t\t"], ["\t7", "", ""]], ids=["tabs", "short rows"])
def test_empty_cells_between_tabs_stay_where_rows_end_unevenly(read, ends):
    rows = [["a\t1.5\t\t2", "b\t\t2.5\t3"][i % 2] + ends[i % 3] for i in range(18)]
    X = read("\n".join(["class\tx\ty\tz\tw", *rows]), label="class", numeric=[*"xyz"]).table.X
    # x and y have one value each, and so are ticks.
    assert X[:2, :3].tolist() == [[1, 0, 2], [0, 1, 3]]


@pytest.mark.parametrize(
    "firsts", [["12,5", "7,25", "3,5", "40,1"], ["Ng, A", "Li, B", "Wu, C", "Xi, D"]]
)
def test_a_comma_in_each_first_cell_is_not_taken_for_row_names(refusal, firsts):
    content = "\n".join(["x,class", *(f"{x},{'ab'[i % 2]}" for i, x in enumerate(firsts))])
    assert "row 2: this row has 3 cells, but the table has 2" in refusal(content)


@pytest.mark.parametrize("names", ["1 2 3 4", "p q r s", '"7" "1" "1.1" "3"'])
def test_row_names_from_r_may_be_unquoted_or_resampled(read, names):
    rows = [f"{name}\t{i}.5\t{'ab'[i % 2]}" for i, name in enumerate(names.split())]
    table = read("\n".join(["x\tclass", *rows])).table
    assert (table.features, table.X[:, 0].tolist()) == (("x",), [0.5, 1.5, 2.5, 3.5])


@pytest.mark.parametrize(
    ("top", "header"), [("Survey,,,,,May\n", False), (",,,,Printed,today\nt,u,v,w,x,class\n", None)]
)
def test_a_title_may_reach_the_last_column(read, top, header):
    content = top + "p,q,r,s,t,a\nq,r,s,t,p,b\n" * 3
    assert read(content, header=header).table.y.tolist() == [0, 1] * 3
