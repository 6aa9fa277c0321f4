import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ensemble_lab.base.errors import InputError
from ensemble_lab.display.table_files import read_csv, to_csv


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("csv") / "table.csv"


def read_back(frame, path):
    path.write_bytes(to_csv(frame).encode())
    return read_csv(path)


def test_plain_values_are_written_plainly():
    frame = pd.DataFrame({"dataset": ["iris", "a,b"], "error": [0.1 + 0.2, np.nan], "n": [3, 4]})
    assert to_csv(frame) == 'dataset,error,n\niris,0.30000000000000004,3\n"a,b",,4\n'


@pytest.mark.parametrize(
    "name", ["NA", "007", "None", "=x", "", "nan", "inf", "True", "1e-05", "'=x", "'x", "-1", " a "]
)
def test_a_name_comes_back_as_the_same_text(name, path):
    assert read_back(pd.DataFrame({"dataset": [name]}), path)["dataset"].tolist() == [name]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(
            st.text(" \t\r\n\"',;=+-@.e01é", max_size=5),
            st.floats(),
            st.integers(-(2**62), 2**62),
            st.booleans(),
        ),
        min_size=1,
        max_size=4,
    )
)
def test_any_table_comes_back_exactly(path, rows):
    frame = pd.DataFrame(rows, columns=["dataset", "float", "integer", "truth"])
    pd.testing.assert_frame_equal(read_back(frame, path), frame, check_exact=True)


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-x", "@SUM(A1)", " =1", "\tx"])
def test_a_formula_is_neutralised_but_a_negative_number_is_not(formula):
    text = to_csv(pd.DataFrame({"name": [formula], "gap": [-0.5]}))
    assert pd.read_csv(io.StringIO(text)).to_numpy().tolist() == [[f"'{formula}", -0.5]]


def test_an_empty_table_keeps_its_columns(path):
    frame = read_back(pd.DataFrame(columns=["dataset", "error"]), path)
    assert (list(frame.columns), len(frame)) == (["dataset", "error"], 0)


def test_windows_line_ends_from_a_checkout_are_read(path):
    path.write_bytes(b"a,b\r\nx,1\r\n")
    assert read_csv(path).to_dict("list") == {"a": ["x"], "b": [1]}


@pytest.mark.parametrize("text", ["a,b\n1\n", 'a,b\n"x,1\n'])
def test_a_damaged_file_is_named(text, path):
    path.write_text(text)
    with pytest.raises(InputError, match=r"table\.csv"):
        read_csv(path)


def test_text_is_quoted_where_a_spreadsheet_would_split_or_convert_it():
    frame = pd.DataFrame({"note": ["", "007", "a;b", 'say "x"', "x"], "r": np.nan})
    assert to_csv(frame) == 'note,r\n"",\n"007",\n"a;b",\n"say ""x""",\nx,\n'


def test_classes_that_are_signed_numbers_stay_as_they_are_and_formulas_do_not():
    frame = pd.DataFrame({"predicted": ["-1", "+1", "=A1"], "-1": 0.5, "=A1": 0.5})
    assert to_csv(frame).split() == [
        "predicted,-1,'=A1",
        "-1,0.5,0.5",
        "+1,0.5,0.5",
        "'=A1,0.5,0.5",
    ]
