"""Groups, test files and files to predict."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ensemble_lab.data.raw import as_read
from ensemble_lab.data.user_tables.facts import own_dataset

LEAVES = """\
length,site,hairy,tree,species
1.5,Lyon,x,A,oak
2.5,Nice,,A,oak
3.5,Lyon,,B,elm
4.5,Nice,x,C,elm
"""
GAP = np.nan


@pytest.fixture
def beside(read):
    """Read the leaves with another file, under the setting ``key``."""

    def beside(key, text, reader=read, **options):
        Path("other.csv").write_text(text)
        return reader(LEAVES, **{"group": "tree", key: "other.csv", **options})

    return beside


def test_a_group_is_no_feature_and_not_the_default_label(read):
    reading = read("x,class,Tree\n1,a,T1\n3,b,t2\n2,a, T1\n7,b,10", group="tree")
    assert (reading.table.features, reading.table.classes) == (("x",), ("a", "b"))
    assert reading.table.groups.tolist() == [1, 2, 1, 0]
    assert '3 in "Tree"' in reading.summary


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (LEAVES.replace(",B,", ",,"), {}, 'row 4, column "tree": this row has no group'),
        (LEAVES.replace(",B,", ",?,"), {}, "has no group"),
        (LEAVES, {"label": "tree"}, "both `label` and `group`"),
        (LEAVES, {"drop": ["tree"]}, "both `group` and `drop`"),
        (LEAVES.replace("tree", "trees"), {}, 'Did you mean "trees"? Correct `group`'),
    ],
)
def test_a_faulty_group_is_refused(refusal, text, options, message):
    assert message in refusal(text, group="tree", **options)


@pytest.mark.parametrize(
    "text",
    [
        "length,site,hairy,tree,species\n5.5,Nice,x,D,elm\n,Lyon,,E,elm",
        "New leaves\n\nSPECIES;Tree;notes;Hairy;Site;Length\n"
        "ELM;D;a;X;nice ;5,5\n;;;;;\nElm;E;b;;LYON;NA",
    ],
)
def test_a_test_file_takes_the_training_files_columns_and_categories(beside, text):
    reading = beside("test", text)
    table = reading.table
    assert table.features == ("length", "site=Lyon", "site=Nice", "hairy")
    np.testing.assert_array_equal(table.X[4:], [[5.5, 0, 1, 1], [GAP, 1, 0, 0]])
    assert table.y.tolist() == [1, 1, 0, 0, 0, 0]
    assert table.test.tolist() == [False] * 4 + [True] * 2
    assert table.groups.tolist() == [0, 0, 1, 2, 3, 4]
    assert not reading.warnings


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,Nice,,D,ash", 'row 2, column "species": the training file has no class "ash"'),
        ("1,Nice,,a,elm", 'the group "a" is in the training file too'),
        ("long,Nice,,D,elm", 'row 2, column "length": "long" is not a number'),
        ("\n".join(LEAVES.split()[:0:-1]), "it holds the training rows"),
    ],
)
def test_a_test_file_that_cannot_test_is_refused_under_its_own_name(beside, refusal, row, message):
    found = beside("test", f"length,site,hairy,tree,species\n{row}", refusal)
    assert found.startswith("other.csv")
    assert message in found


def test_a_class_of_the_test_file_alone_can_be_dropped(beside):
    text = "length,site,hairy,tree,species\n1,Nice,,D,ash\n2,Nice,,D,oak"
    assert beside("test", text, drop_classes=["ash"]).table.y[4:].tolist() == [1]


def test_new_rows_need_no_label_or_group_and_may_have_unseen_categories(beside):
    reading = beside("predict", "hairy,site,length\nx,Metz,1\n,,2\nno,Nice,3")
    np.testing.assert_array_equal(
        reading.new.matrix(), [[1, 0, 0, 1], [2, GAP, GAP, 0], [3, 0, 1, 0]]
    )
    assert 'column "site": leaves.csv has no "Metz" (1 row)' in reading.warnings[0]
    assert len(reading.table.y) == 4
    frame = as_read(None, reading.new.matrix(), columns=reading.columns)
    site = pd.Categorical([None, None, "Nice"], ["Lyon", "Nice"])
    expected = pd.DataFrame({"length": [1.0, 2, 3], "site": site, "hairy": [1.0, 0, 0]})
    pd.testing.assert_frame_equal(frame, expected)


def test_a_missing_column_is_named(beside, refusal):
    found = beside("predict", "hairy,site,lenght\nx,Nice,1", refusal)
    assert 'no column "length", which leaves.csv has. Did you mean "lenght"?' in found


def test_new_rows_may_come_in_another_format(read):
    pd.DataFrame({"code": [2.0, 1.0], "x": [0.5, 7]}).to_parquet("new.parquet")
    text = "x;code;class\n1,5;1;a\n2;2;b\n3;1;a\n9;2;b"
    reading = read(text, separator=";", categorical=["code"], predict="new.parquet")
    assert reading.new.matrix().tolist() == [[0.5, 0, 1], [7, 1, 0]]


def test_without_names_new_rows_may_lack_the_label_wherever_it_stands(read, refusal):
    text, options = "a,1,5\nb,2,6\na,4,7\nb,8,9", {"header": False, "label": "column 1"}
    Path("new.csv").write_text("3,4\n5,6")
    assert read(text, predict="new.csv", **options).new.matrix().tolist() == [[3, 4], [5, 6]]
    Path("new.csv").write_text("3\n5")
    assert "it has 1 column, and leaves.csv has 3" in refusal(text, predict="new.csv", **options)


def test_the_groups_and_the_test_file_change_the_fingerprint_and_new_rows_do_not(read):
    def facts(text, other, key):
        Path("leaves.csv").write_text(text)
        Path("other.csv").write_text(f"length,site,hairy,tree,species\n{other},Nice,,D,elm")
        return own_dataset("leaves", {"path": "leaves.csv", "group": "tree", key: "other.csv"})

    first, second = facts(LEAVES, 1, "predict"), facts(LEAVES, 2, "predict")
    assert first.fingerprint == second.fingerprint
    others = [
        facts(LEAVES.replace(",B,", ",C,"), 1, "predict"),
        facts(LEAVES, 1, "test"),
        facts(LEAVES, 2, "test"),
    ]
    assert len({each.fingerprint for each in (first, *others)}) == 4
    assert (others[1].groups, others[1].test_groups, others[1].class_groups) == (
        3,
        1,
        {"elm": 2, "oak": 1},
    )


def test_the_training_file_settles_what_a_second_files_numbers_leave_open(read):
    Path("new.csv").write_text("x;z\n1,250;3")
    reading = read("x;z;class\n1,5;1;a\n2;2;b\n3;1;a\n9;2;b", predict="new.csv")
    assert reading.new.matrix().tolist() == [[1.25, 3]]
