"""A second file is read by what the training file settled, or refused with advice that works."""

import json
import re
import zipfile
from datetime import timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from data.user_tables.saving import delimited, workbook

GAP = np.nan
ROWS = range(24)


def table(separator=",", header=True, **columns):
    """With the classes ash and elm in turn, in a last column "kind". Short columns are repeated."""
    columns["kind"] = columns.get("kind", ["ash", "elm"])
    rows = [[cells[row % len(cells)] for cells in columns.values()] for row in ROWS]
    return delimited([list(columns)] * header + rows, separator)


SIZES = [f"{10 + row * 7 % 24}.5" for row in ROWS]
PLAIN = table(size=SIZES, site=["Lyon", "Nice", "Metz"])
HEADLESS = table(header=False, a=SIZES, b=[1, 2, 4], c=[0, 3, 1, 2, 5])


@pytest.fixture
def new(read):
    def new(trained, text, key="predict", reader=read, **options):
        Path("new.csv").write_text(text)
        return reader(trained, **{key: "new.csv", **options})

    return new


def advised(message):
    """Each way out that is a setting, as options."""
    found = [{key: json.loads(value)} for key, value in re.findall(r"`(\w+): (.*?)`", message)]
    column = re.search(r'column "(.*?)"', message)
    return found + [{key: [column[1]]} for key in re.findall(r"in `(drop|categorical)`", message)]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("12.5,,\n13.5,2,1\n14.5,4,0", [[12.5, GAP, GAP], [13.5, 2, 1], [14.5, 4, 0]]),
        ("12.5,,1", [[12.5, GAP, 1]]),
        (",2,", [[GAP, 2, GAP]]),
        ("12.5,,1,unknown", [[12.5, GAP, 1]]),
        ("12.5,2,1,", [[12.5, 2, 1]]),
        ("New rows,,\n\n12.5,2,1", [[12.5, 2, 1]]),
        ("a,b,c\n12.5,2,1", [[12.5, 2, 1]]),
        (",,12.5,2,1,elm", [[12.5, 2, 1]]),
    ],
)
def test_without_names_gaps_move_no_row_and_no_column(new, text, rows):
    np.testing.assert_array_equal(new(HEADLESS, text, header=False).new.matrix(), rows)


def test_without_names_a_training_file_keeps_a_first_row_with_gaps(read):
    text = "ash,,\n" + table(header=False, kind=["ash", "elm"], a=SIZES, b=[1, 2, 4])
    assert len(read(text, header=False, label="column 1").table.y) == 25


def test_without_names_a_lone_word_above_a_text_column_is_asked_about(new, refusal):
    trained = table(header=False, site=["Lyon", "Nice", "Metz"], size=SIZES)
    found = new(trained, "Paris,\nLyon,12.5", reader=refusal, header=False)
    assert 'row 1: "Paris" could be a title' in found
    assert len(new(trained, "Paris,?\nLyon,12.5", header=False).new.matrix()) == 2


@pytest.mark.parametrize(
    ("cells", "separator", "text", "rows"),
    [
        (["0,5", "7,5", "14,5"], ";", "x\n3,5\n14,5", [[3.5], [14.5]]),
        (["0.5", "7.5", "14.5"], ",", "x\n3,5\n14,5", [[3.5], [14.5]]),
        (["dark red", "pale red", "a;b"], ",", "x\ndark red\na;b", [[0, 1, 0], [1, 0, 0]]),
    ],
)
def test_a_file_of_one_column_is_not_cut(new, cells, separator, text, rows):
    assert new(table(separator, x=cells), text).new.matrix().tolist() == rows


def test_without_names_a_new_time_of_day_helps_to_find_the_separator(new):
    trained = table(header=False, at=[f"9:{row:02}" for row in ROWS], size=SIZES)
    assert new(trained, "12:30;13,5", header=False, group=False).new.matrix().tolist() == [[13.5]]


def test_the_training_files_options_do_not_bind_the_form_of_a_second(read):
    text = "Leaves\n" + table(";", größe=["1,5", "2,25", "4"], site=["Łódź", "Brno"] * 2 + ["Brno"])
    Path("new.csv").write_text("site\tgröße\nŁódź\t2.5", "utf-8")
    options = {"separator": ";", "decimal": ",", "header": 2, "encoding": "cp1250"}
    assert read(text.encode("cp1250"), predict="new.csv", **options).new.matrix().tolist() == [
        [2.5, 0, 1]
    ]


def test_rs_row_names_are_known_in_a_single_row(new):
    lines = PLAIN.splitlines()
    trained = "\n".join([lines[0], *(f"{row},{line}" for row, line in enumerate(lines[1:], 1))])
    reading = new(trained, "size,site\n17,12.5,Metz")
    assert (reading.new.matrix().tolist(), reading.new.names()) == (
        [[12.5, 0, 1, 0]],
        {"column 1": ["17"]},
    )
    assert new(trained, "size,site\n12.5,Metz,").new.matrix().tolist() == [[12.5, 0, 1, 0]]


@pytest.mark.parametrize(
    ("trained", "text", "problem"),
    [
        (["20%", "45%", "90%"], "22", "written without a unit, and those of leaves.csv with %"),
        (["20", "45", "90"], "22%", "written with %, and those of leaves.csv without a unit"),
        (["$20", "$45", "$90"], "22 €", "written with €"),
        (["20", "45", "90"], "0:00:22", "written with h:mm:ss"),
        (
            SIZES,
            "1250\n1350\n12.5\n1450",
            'most values, such as "1250", lie far outside the 10.5 to 33.5',
        ),
        (SIZES, "0.125\n0.135", "far outside"),
        (SIZES, "?\n?\n12.5\n?", "no value in 3 of its 4 rows, against 0 of 24"),
        (SIZES, "-999\n-999\n-999", "no value in 3"),
        (["m", "f", "f"], "male\nfemale\nmale", 'has no "male", "female"'),
        (["m", "f", "f"], "?\n?", "no value in 2"),
        (["x", "", ""], "yes\nno\nno", 'has no "yes", "no"'),
        (SIZES, "NA\nlow", '"low" is not a number'),
        (SIZES, "inf\n12.5", "is infinite"),
        (["1", "2", "1500"], '"1,250"', "decimals or thousands"),
    ],
)
def test_a_column_unlike_the_training_files_is_refused_with_advice_that_works(
    new, refusal, trained, text, problem
):
    trained = table(x=trained, other=["1", "2", "4", "null", "3"])
    text = "x,other\n" + "".join(f"{cell},2\n" for cell in text.split("\n"))
    message = new(trained, text, reader=refusal)
    assert re.match(r'new.csv, (row \d, )?column "x": ', message)
    assert problem in message
    assert advised(message)
    for options in advised(message):
        if "NA" in text and "drop" not in options:
            # No value is left, or none that is known, which is the next refusal's matter.
            options["accept_drift"] = True
        assert len(new(trained, text, **options).new.matrix()) == text.count("\n") - 1


@pytest.mark.parametrize(
    ("trained", "text", "values"),
    [
        (SIZES, "1250", [1250]),
        (SIZES, "77\n77", [77, 77]),
        (SIZES, "1250\n12.5\n13.5", [1250, 12.5, 13.5]),
        (SIZES, "36\n38\n40", [36, 38, 40]),
        (SIZES, "-999999\n12.5", [GAP, 12.5]),
        (["2023", "2024", "2024"], "2025\n2025\n2026", [2025, 2025, 2026]),
        (["1", "?", "?", "2", "4"], "?\n?\n?", [GAP] * 3),
        (["$20", "$45", "$90"], "22", [22]),
        (["1", "", ""], "0\n0\n0\n1", [0, 0, 0, 1]),
    ],
)
def test_an_odd_row_or_a_small_shift_is_no_drift(new, trained, text, values):
    found = new(table(x=trained), f"x\n{text}", group=False).new.matrix()
    np.testing.assert_array_equal(found[:, 0], values)


def test_a_test_file_is_checked_for_drift_too(new, refusal):
    text = "size,site,kind\n1250,Lyon,ash\n1350,Nice,elm"
    assert "far outside" in new(PLAIN, text, "test", refusal)
    assert new(PLAIN, text, "test", accept_drift=True).table.X[24:, 0].tolist() == [1250, 1350]


def test_a_file_that_holds_numbers_may_hold_percentages_as_fractions(read, refusal):
    trained = table(x=["20%", "45%", "90%"])
    pd.DataFrame({"x": [0.22]}).to_parquet("new.parquet")
    assert read(trained, predict="new.parquet").new.matrix().tolist() == [[0.22]]
    pd.DataFrame({"x": [22]}).to_parquet("new.parquet")
    assert "with %" in refusal(trained, predict="new.parquet")


def test_codes_match_across_files_as_they_do_within_one(new, refusal):
    reading = new(table(x=["3.1", "2", "007"]), "x\n3.10\n3.1\n2.0\n7\n007", categorical=["x"])
    assert reading.table.features == ("x=2", "x=3.1", "x=007")
    assert reading.new.matrix().tolist() == [[0, 0, 0], [0, 1, 0], [1, 0, 0], [0, 0, 0], [0, 0, 1]]
    trained = table(device=[41000000000000001 + 1000 * n for n in range(5)], size=SIZES)
    text = "device,size,kind\n41000000000000002,12.25,ash\n41000000000009001,13.25,elm"
    assert new(trained, text, "test", group="device").table.groups[24:].tolist() == [5, 6]
    shared = text.replace("0002,", "0001,")
    assert "in the training file too" in new(trained, shared, "test", refusal, group="device")


@pytest.mark.parametrize(
    ("classes", "spelled"),
    [
        (["<=50K", ">50K"], ["<=50K.", ">50K."]),
        (["ash.", "elm."], ["Ash", "'elm'."]),
        (["1", "2"], ["1.00e+00", "2.000000000000000000e+00"]),
        (["0.5", "1.5"], ["0.50", "1,5"]),
    ],
)
def test_a_class_in_another_spelling_is_matched_and_the_summary_says_so(new, classes, spelled):
    text = delimited([["size", "kind"], [12.25, spelled[1]], [13.25, spelled[0]]])
    reading = new(table(size=SIZES, kind=classes), text, "test")
    assert reading.table.y[24:].tolist() == [1, 0]
    assert f'read "{spelled[1]}" as "{classes[1]}"' in reading.summary


def test_a_spelling_that_could_be_two_classes_is_refused(new, refusal):
    trained = table(size=SIZES, kind=["3.1", "3.10"])
    assert 'no class "3.100"' in new(trained, "size,kind\n12.25,3.100", "test", refusal)


def test_a_class_named_na_stays_one_in_a_test_file(new):
    trained = table(size=SIZES, kind=["NA", "EU"])
    assert new(trained, "size,kind\n12.25,NA", "test").table.y[24:].tolist() == [1]


def test_a_dropped_class_is_dropped_in_its_other_spellings(new, refusal):
    trained = table(size=SIZES, kind=["ash", "elm", "oak"])
    text = "size,kind\n12.25,ash.\n13.25,elm.\n14.25,oak.\n15.25,yew."
    (options,) = advised(new(trained, text, "test", refusal, drop_classes=["oak"]))
    assert new(trained, text, "test", **options).table.y[16:].tolist() == [0, 1]


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"size,site,kind\n12.25,Lyon,{k}\n13.25,Nice,{k}\n14.25,Metz,{k}"
            for k in ("ash", "0", "?", "")
        ),
        "size,site\n12.25,Lyon\n13.25,Nice\n14.25,Metz",
    ],
)
def test_a_test_file_without_real_labels_is_pointed_to_predict(new, refusal, text):
    message = new(PLAIN, text, "test", refusal)
    assert "`predict`" in message
    assert not advised(message)
    assert len(new(PLAIN, text).new.matrix()) == 3


def test_one_class_is_refused_where_it_is_all_that_the_copies_leave(new, refusal):
    trained = table(a=SIZES, b=SIZES[::-1], c=SIZES[5:] + SIZES[:5])
    text = "\n".join(
        [*trained.splitlines()[:3], *(f"{n}.25,12.25,13.25,ash" for n in (12, 13, 14))]
    )
    assert 'all 3 rows to score have the class "ash"' in new(trained, text, "test", refusal)


@pytest.mark.parametrize(
    ("cells", "kept"), [("010101", False), ("??????", False), ("101001", True)]
)
def test_a_copy_of_the_label_stays_only_if_the_test_file_shows_that_it_is_none(new, cells, kept):
    rows = [[cell, f"1{row}.25", ["ash", "elm"][row % 2]] for row, cell in enumerate(cells)]
    reading = new(table(a=[0, 1], size=SIZES), delimited([["a", "size", "kind"], *rows]), "test")
    assert ("a" in reading.table.features) == kept


@pytest.mark.parametrize(
    ("last", "rows"),
    [
        *(
            (last, 2)
            for last in ("Total,26,", "Mean,13,\nSD,1,", "Source: lab, 2024\n```", "(2 rows)")
        ),
        *((last, 3) for last in ("S3,,", "Ada Lovelace,,", "Sum,14.5,Metz")),
    ],
)
def test_totals_and_notes_below_new_rows_get_no_label(new, last, rows):
    reading = new(PLAIN, f"id,size,site\nS1,12.5,Lyon\nS2,13.5,Nice\n{last}")
    assert len(reading.new.matrix()) == len(reading.new.names()["id"]) == rows
    assert ("below the table" in reading.summary) == (rows == 2)


def test_apostrophes_in_two_cells_of_a_row_are_no_quotes(new):
    reading = new(PLAIN, "name,size,site,height\n't Hart,12.5,Metz,5'")
    assert reading.new.matrix().tolist() == [[12.5, 0, 1, 0]]


@pytest.mark.parametrize("title", ["Size and site of the new leaves", "# columns: size site"])
def test_a_title_that_mentions_the_columns_is_no_header(new, title):
    assert new(PLAIN, f"{title}\nsize,site\n12.5,Metz").new.matrix().tolist() == [[12.5, 0, 1, 0]]


@pytest.mark.parametrize("first", ["T1,Paris,", "T1,Lyon", "T1,Paris,12.5"])
def test_without_names_a_first_row_of_new_words_is_no_title(new, first):
    trained = table(
        header=False,
        id=[f"S{row}x" for row in ROWS],
        site=["Lyon", "Nice"] * 2 + ["Nice"],
        size=SIZES,
    )
    assert len(new(trained, f"{first}\nT2,Lyon,12.5", header=False).new.matrix()) == 2


def test_without_names_a_first_row_with_a_word_for_a_gap_is_not_lost(new, refusal):
    found = new(HEADLESS, "missing,,unknown\n12.5,2,1", reader=refusal, header=False)
    assert 'row 1, column "column 1": "missing" is not a number' in found


def test_without_names_an_index_does_not_push_a_feature_into_the_labels_place(new, refusal):
    found = new(HEADLESS, "0,12.5,2,3\n1,13.5,4,5", reader=refusal, header=False)
    assert "no classes where that has the label" in found


def test_groups_that_have_lost_their_zeros_are_still_those_of_the_training_file(new, refusal):
    trained = table(who=["001", "002", "010"], size=SIZES)
    found = new(trained, "who,size,kind\n2,12.25,ash", "test", refusal, group="who")
    assert 'the group "2" is in the training file too' in found


@pytest.mark.parametrize("months", ["Nov Dec Dec", "Nov Nov Nov", "Apr May Jun Jul Aug"])
def test_the_categories_of_a_later_period_only_draw_a_warning(new, months):
    trained = table(month=["Jan", "Feb", "Mar", "Apr", "Sep"], size=SIZES)
    reading = new(trained, "month,size\n" + "".join(f"{m},12.5\n" for m in months.split()))
    assert "counts as none of its categories" in reading.warnings[-1]


def test_a_word_among_durations_is_named(refusal):
    assert '"DNF" is not a number' in refusal(table(x=["26:03:04", "1:30:00", "DNF", "2:00:00"]))


def test_formulas_count_in_the_table_to_its_last_row_and_not_beside_it(read, refusal):
    rows = [["x", "kind"], [1.5, "a", None, "=SUM(A:A)"], [2, "b"], [4, "a"], [3, "b"]]
    workbook("a.xlsx", rows)
    assert read(name="a.xlsx").table.X.tolist() == [[1.5], [2], [4], [3]]
    workbook("b.xlsx", [*rows, ["=A2+1", "=B2"]])
    message = refusal(name="b.xlsx")
    assert 'row 6, column "kind": this formula' in message
    assert not advised(message)


def test_a_missing_column_may_be_dropped(new, refusal):
    (options,) = advised(new(PLAIN, "size\n12.5", reader=refusal))
    assert new(PLAIN, "size\n12.5", **options).new.matrix().tolist() == [[12.5]]


@pytest.mark.parametrize(
    "text",
    [
        'size,site\n12.5,"Lyon\n13.5,Nice\n',
        "size,site\n12.5,Lyon,x,y\n",
        "size,site,site\n1,a,b",
        "\0",
    ],
)
def test_a_fault_in_the_form_of_a_second_file_is_not_blamed_on_a_setting(new, refusal, text):
    message = new(PLAIN, text, reader=refusal)
    assert message.startswith("new.csv")
    assert "`" not in message


def test_a_second_workbook_need_not_have_the_named_sheet(read, refusal):
    pd.DataFrame({"x": [1.5, 2, 4, 3], "kind": [*"abab"]}).to_excel("a.xlsx", sheet_name="old")
    workbook("new.xlsx", [["x"], [2.5]])
    assert read(name="a.xlsx", sheet="old", predict="new.xlsx").new.matrix().tolist() == [[2.5]]
    with pd.ExcelWriter("new.xlsx") as book:
        for name in "ab":
            pd.DataFrame({"x": [2.5]}).to_excel(book, sheet_name=name)
    assert "as a file of its own" in refusal(name="a.xlsx", predict="new.xlsx")


def test_a_test_files_dates_are_read_as_the_training_files_are(new):
    days = pd.date_range("2024-02-15", periods=24).strftime("%d/%m/%Y")
    # With the month first, this would be the 1st of March, on which the training file has a row.
    text = "day,size,kind\n03/01/2024,12.25,ash\n03/01/2024,13.25,elm"
    assert new(table(day=days, size=SIZES), text, "test", time="day").table.test.sum() == 2


def test_a_test_row_needs_its_time_under_any_spelling_of_the_columns_name(new, refusal):
    trained = table(day=pd.date_range("2024-02-15", periods=24).strftime("%F"), size=SIZES)
    text = "Day,size,kind\n2024-04-01,12.25,ash\n,13.25,elm"
    found = new(trained, text, "test", refusal, time="day")
    assert 'row 3, column "Day": this row has no time' in found


def test_new_rows_keep_what_names_them(new):
    trained = table(sample=[f"S{row}" for row in ROWS], who=[*"ABCD"], size=SIZES, lot=[1, 2, 3])
    text = (
        "tag,Sample,who,size,lot,PatientID,room,kind\nk,S9,E,12.5,1,007,a,?\n\nj,S9,E,13.5,2,8,a,?"
    )
    assert new(trained, text, group="who", drop=["lot"]).new.names() == {
        "tag": ["k", "j"],
        "Sample": ["S9", "S9"],
        "who": ["E", "E"],
        "PatientID": ["007", "8"],
    }


def test_a_pair_in_the_style_of_ucis_adult(new):
    jobs, pay = [" Private", " ?", " Self-emp-inc", " Private", " State-gov"], [" <=50K", " >50K"]
    trained = table(header=False, age=[39, 50, 38, 53, 28, 37, 49], job=jobs, gain=SIZES, kind=pay)
    text = "|1x3 Cross validator\n25, Private, 12.25, <=50K.\n44, ?, 13.25, >50K.\n\n"
    reading = new(trained + "\n", text, "test", header=False, label="column 4", predict="new.csv")
    found = reading.table
    np.testing.assert_array_equal(reading.new.matrix(), found.X[24:])
    np.testing.assert_array_equal(found.X[24:], [[25, 1, 0, 0, 12.25], [44, GAP, GAP, GAP, 13.25]])
    assert [found.classes[each] for each in found.y[24:]] == ["<=50K", ">50K"]


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["'dark red'", "'a,b'", r"'it\'s 5\%'", "plain"], ["a,b", "dark red", "it's 5%", "plain"]),
        ([r'"a \"b\", c"', r'"5\""', r"C:\new"], ['5"', 'a "b", c', r"C:\new"]),
        ([r'"C:\temp\"', '"a ""b"""', "x"], ['a "b"', "C:\\temp\\", "x"]),
        (["'t Hart", "'s'", "boys'"], ["'s'", "'t Hart", "boys'"]),
        (["'t Hart", "Lee", "boys'"], ["'t Hart", "boys'", "Lee"]),
    ],
)
@pytest.mark.parametrize("separator", ",;")
def test_wekas_and_sparks_quotes_are_undone_and_no_others(read, cells, names, separator):
    lines = [f"{cells[row % len(cells)]}{separator}{'ab'[row // 12]}" for row in ROWS]
    found = read("\n".join([f"x{separator}kind", *lines]), group=False).table
    assert found.features == tuple(f"x={name}" for name in names)


@pytest.mark.parametrize("file", ["a.xlsx", "a.parquet", "a.csv"])
def test_durations_are_seconds(read, file):
    seconds = [93784, 5400, GAP, 7.5, 86400, 600]
    frame = pd.DataFrame({"lasted": pd.to_timedelta(seconds, "s"), "kind": [*"ababab"]})
    if file == "a.xlsx":
        rows = [
            [None if np.isnan(s) else timedelta(seconds=s), k]
            for s, k in zip(seconds, "ababab", strict=True)
        ]
        workbook(file, [[*frame], *rows])
    else:
        getattr(frame, f"to_{file[2:]}")(file, index=False)
    np.testing.assert_array_equal(read(name=file).table.X[:, 0], seconds)


@pytest.mark.parametrize("column", ["B", "C"])
@pytest.mark.parametrize("value", ["<v></v>", "<v>0</v>"])
def test_formulas_without_values_are_named_and_may_be_dropped(read, refusal, column, value):
    book = openpyxl.Workbook()
    book.active["A1"] = "Notes"
    sheet = book.create_sheet("leaves")
    for row, cells in enumerate([("x", "kind"), *zip([1.5, 2, 4, 3], "abab", strict=True)], 1):
        sheet[f"A{row}"], sheet[f"{'BC'[column == 'B']}{row}"] = cells
        sheet[f"{column}{row}"] = f"=2*A{row}" if row > 1 else "twice"
    book.save("saved.xlsx")

    def with_values(name, value):
        with zipfile.ZipFile("saved.xlsx") as old, zipfile.ZipFile(name, "w") as changed:
            for part in old.namelist():
                text = re.sub(r"</f><v ?(/>|></v>)", f"</f>{value}", old.read(part).decode())
                changed.writestr(part, text)
        return name

    message = refusal(name=with_values("a.xlsx", value))
    assert 'row 2, column "twice": this formula was saved without its value' in message
    assert read(name="a.xlsx", drop=["twice"]).table.features == ("x",)
    assert read(name=with_values("b.xlsx", "<v>3</v>"), label="kind").table.X[0].tolist() == [
        1.5,
        3,
    ]
