"""One table gives one result, however it was saved."""

import datetime
import gzip
import io
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from ensemble_lab.data.table import LabelledRows
from ensemble_lab.data.user_tables.context import PACKINGS

CLEAN = """\
length,mass,site,species
5.1,1200.5,Zürich,Setosa
4.9,980,Lyon,Érable
,1500.25,Lyon,Setosa
-6.25,2000,,Érable
7,310,Zürich,Setosa
0.125,44,Lyon,Érable
"""
HEADER, BODY = CLEAN.split("\n", 1)
FRAME = pd.read_csv(io.StringIO(CLEAN))
EXPECTED = LabelledRows(
    np.array(
        [
            [5.1, 1200.5, 0, 1],
            [4.9, 980, 1, 0],
            [np.nan, 1500.25, 1, 0],
            [-6.25, 2000, np.nan, np.nan],
            [7, 310, 0, 1],
            [0.125, 44, 1, 0],
        ]
    ),
    np.array([0, 1, 0, 1, 0, 1]),
    ("length", "mass", "site=Lyon", "site=Zürich"),
    ("Setosa", "Érable"),
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
ARFF = (
    "% Leaves\n@RELATION leaves\n\n@attribute\tlength\treal\n@ATTRIBUTE 'mass' integer % grams\n"
    "@attribute site {Zürich, Lyon, unused}\n@attribute species {Érable,Setosa}\n@data\n"
) + BODY.replace("\n,", "\n?,").replace(",,", ",?,")

TEXT_FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned by spaces": CLEAN.replace("\n,", "\n?,").replace(",,", ",?,").replace(",", "   "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "grouped thousands": GERMAN.replace("1200,5", "1.200,5").replace("2000", "2\xa0000"),
    "Excel's separator line": "sep=;\n" + GERMAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "Windows line ends": CLEAN.replace("\n", "\r\n") + "\x1a",
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Leaves of the wet season\n\n" + CLEAN,
    "title with commas": "Leaves, by site, and mass;;;\nSpring, wet, cold;;;\n" + GERMAN,
    "wide title": "Exported,2024,by Ada\n" + CLEAN,
    "footnote": CLEAN + "\nSource: our own survey\n",
    "empty rows": "\n\n" + CLEAN.replace("\n", "\n,,,\n \n"),
    "empty columns": "".join(f",{line.replace(',', ',,')},,\n" for line in CLEAN.splitlines()),
    "stray spaces": CLEAN.replace(",", " ,\xa0").replace("\n", " \n"),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "pandas index": FRAME.to_csv(),
    "R's missing values": FRAME.to_csv(index=False, na_rep="NA"),
    "two files joined": CLEAN.replace("\n7,", f"\n{HEADER}\n7,"),
    "stray letter case": CLEAN.replace("Lyon,Setosa", "lyon,setosa"),
    "typeset minus": CLEAN.replace("-", "−"),
}


def assert_expected(reading):
    table = reading.table
    np.testing.assert_array_equal(table.X, EXPECTED.X)
    assert (table.features, table.classes) == (EXPECTED.features, EXPECTED.classes)
    assert table.fingerprint() == EXPECTED.fingerprint()


def saved(save, *arguments):
    save(file := io.BytesIO(), *arguments)
    return file.getvalue()


def zipped(*names):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, CLEAN)
    return file.getvalue()


def save_workbook(**sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save("leaves.xlsx")


@pytest.mark.parametrize("content", TEXT_FORMS.values(), ids=TEXT_FORMS)
def test_a_text_file_as_people_save_it_gives_the_clean_table(read, content):
    assert_expected(read(content))


@pytest.mark.parametrize("ending", PACKINGS)
def test_a_compressed_file_gives_the_clean_table(read, ending):
    FRAME.to_csv(f"leaves.tsv{ending}", sep="\t", index=False)
    assert_expected(read(name=f"leaves.tsv{ending}"))


def test_the_format_is_that_of_the_unpacked_file(read):
    assert_expected(read(gzip.compress(FRAME.to_parquet()), "leaves.parquet.GZ"))
    assert_expected(read(zipped("a/", "a/leaves.csv", "__MACOSX/a/._leaves.csv"), "leaves.zip"))


def test_a_clean_table_draws_no_warning(read):
    assert read(CLEAN).warnings == []


@pytest.mark.parametrize("place", [{}, {"startrow": 3, "startcol": 2}, {"index": True}])
def test_a_workbook_gives_the_clean_table(read, place):
    FRAME.to_excel("leaves.xlsx", **{"index": False, **place})
    assert_expected(read(name="leaves.xlsx"))


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.astype({"length": "float32", "site": "category", "species": "category"}),
        FRAME.astype(str),
        FRAME.set_axis([9, 4, 70, 1, 3, 12]),
    ],
    ids=["plain", "narrow types", "all text", "stored index"],
)
def test_a_parquet_file_gives_the_clean_table(read, frame):
    assert_expected(read(frame.to_parquet(), "leaves.parquet"))


ARFF_FORMS = {
    "clean": ARFF,
    "Windows": (ARFF.replace("\n", "\r\n") + "\x1a").encode("cp1252"),
    "tabs": ARFF.replace(",", "\t"),
    "blanks": ARFF.replace(",", "  "),
    "comments": ARFF.replace("\n", " % Ada's, {sic}\n"),
    "trailing commas": ARFF.replace("Setosa\n", "Setosa,\n"),
    "quotes": ARFF.replace("Lyon", '"Lyon"').replace("4.9", "'4.9'"),
    "escapes": ARFF.replace("980,Lyon", r"980,'\114\yon'"),
    "Unicode escapes": ARFF.replace("980,Lyon", r"980,'\u004cyon'"),
    "a range": ARFF.replace("\treal", " real[0,9]"),
    "no space before a list": ARFF.replace("site {", "site{"),
    "weights of 1": ARFF.replace("Setosa\n", "Setosa, {1}\n"),
    "empty cells": ARFF.replace("?", ""),
    "sparse rows": ARFF.replace("7,310,Zürich,Setosa", "{0 7, 1 310, 3 Setosa}, {1}"),
}


@pytest.mark.parametrize("content", ARFF_FORMS.values(), ids=ARFF_FORMS)
@pytest.mark.parametrize("name", ["LEAVES.ARFF", "leaves.txt"])
def test_an_arff_file_gives_the_clean_table(read, content, name):
    assert_expected(reading := read(content, name))
    assert reading.warnings == []


def test_the_weights_in_an_arff_file_are_not_used(read):
    assert_expected(reading := read(ARFF.replace("Setosa\n", "Setosa,{2.5}\n"), "leaves.arff"))
    assert reading.warnings == [
        "leaves.arff: the weights are not used, so these rows count once: 9, 11, 13."
    ]


def arff(kind, cells):
    rows = [f"{cell},{i % 3},{'ab'[i % 2]}" for i, cell in enumerate(cells)]
    head = [
        "@relation r",
        f"@attribute 'leaf\\'s' {kind}",
        "@attribute v real",
        "@attribute c {a,b}",
    ]
    return "\n".join([*head, "@data", *rows])


@pytest.mark.parametrize("values", ["'?' wax", "EU NA", "mA ma", "1 1.0", "10:00 9:30", "x2 x²"])
def test_a_declared_value_is_a_value(read, values):
    names = [value.strip("'") for value in values.split()]
    frame = pd.DataFrame({"leaf's": pd.Categorical([*names, None, names[0]]), "c": list("abab")})
    for reading in [
        read(arff(f"{{{values}}}", [*values.split(), "?", values.split()[0]]), "leaves.arff"),
        read(frame.to_parquet(), "leaves.parquet"),
    ]:
        assert reading.table.features[:2] == tuple(f"leaf's={name}" for name in names)
        np.testing.assert_array_equal(reading.table.X[:, 0], [1, 0, np.nan, 1])


@pytest.mark.parametrize("values", [["''", "wax"], ["10%", "20%"]])
def test_a_declared_value_may_be_blank_or_end_in_a_percent_sign(read, values):
    table = read(arff(f"{{{','.join(values)}}}", [*values, "?", values[0]]), "leaves.arff").table
    assert table.features[:2] == tuple(f"leaf's={value}" for value in values)
    np.testing.assert_array_equal(table.X[:, 0], [1, 0, np.nan, 1])


def test_an_archive_may_name_its_table_from_the_current_folder(read):
    assert_expected(read(zipped("./leaves.csv", "./.DS_Store"), "leaves.zip"))


def test_declared_classes_are_taken_as_they_are_spelled(read):
    content = arff("{'?',mA,ma}", ["'?'", "mA", "ma", "?"] * 2)
    table = read(content, "leaves.arff", label="leaf's").table
    assert (table.classes, table.y.tolist()) == (("?", "mA", "ma"), [0, 1, 2] * 2)
    assert read(name="leaves.arff", label="leaf's", missing=["?"]).table.classes == ("mA", "ma")


def test_a_declared_date_is_left_out_whatever_its_format(read):
    content = arff("date yyyyMMdd", [20240301, 20240304] * 2)
    assert read(content, "leaves.arff").table.features == ("v",)
    assert read(name="leaves.arff", numeric=["leaf's"]).table.X[0, 0] == 20240301


def test_sparse_arff_has_zeros_and_nominal_numbers_are_categories(read):
    content = (
        "@relation r\n@attribute a numeric\n@attribute b {10,2}\n@attribute day date 'yyyy-MM-dd'\n"
        "@attribute c {no,yes}\n@data\n{0 1.5,2 2024-01-01}\n{1 2,2 2024-01-01,3 yes}\n"
    )
    content += content.partition("@data\n")[2]
    table = read(content, "leaves.arff").table
    assert table.X.tolist() == [[1.5, 0, 1], [0, 1, 0]] * 2
    assert (table.features, table.y.tolist()) == (("a", "b=2", "b=10"), [0, 1, 0, 1])
    assert read(name="leaves.arff", numeric=["b"]).table.X[:2].tolist() == [[1.5, 10], [0, 2]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("4.9", "tall", 'row 10, column "length": "tall" is not a number'),
        ("980,Lyon", "980,Nice", 'row 10: "4.9,980,Nice,Érable" has a value that its @attribute'),
        ("980,Lyon", "980", 'row 10: "4.9,980,Érable" has not one value for each'),
        ("980,Lyon", "980,'Lyon", 'row 10: "4.9,980,\'Lyon,Érable" has not one value for each'),
        ("4.9,980,Lyon,Érable", "{4 1}", 'row 10: "{4 1}" has not one value for each'),
        ("\treal", " relational", 'row 4: "@attribute\tlength relational" has a type that is not'),
        ("@RELATION leaves", "@RELATION", 'row 2: "@RELATION" is not valid ARFF'),
    ],
)
def test_a_fault_in_an_arff_file_is_placed_by_its_line(refusal, old, new, message):
    assert message in refusal(ARFF.replace(old, new), "leaves.arff")


def test_full_precision_and_truth_values_survive_every_format(read):
    # A workbook holds 15 digits.
    values = [float(f"{value:.15g}") for value in np.random.default_rng(0).lognormal(0, 20, 50)]
    frame = pd.DataFrame(
        {"x": values, "flag": [True, False] * 25, "class": [1.0] * 25 + [10.0] * 25}
    )
    frame.to_excel("leaves.xlsx", index=False)
    for reading in [
        read(frame.to_csv(index=False)),
        read(frame.to_parquet(), "leaves.parquet"),
        read(name="leaves.xlsx"),
    ]:
        assert reading.table.X.tolist() == [[x, i % 2, 1 - i % 2] for i, x in enumerate(values)]
        assert reading.table.classes == ("1", "10")


def test_a_workbooks_numbers_keep_their_point_beside_text_with_decimal_commas(read):
    save_workbook(a=[["x", "class"], [1.234, "a"], ["2,5", "a"], [3, "b"], [4.5, "b"]])
    assert read(name="leaves.xlsx").table.X[:, 0].tolist() == [1.234, 2.5, 3, 4.5]


def test_a_number_that_a_spreadsheet_made_a_date_is_placed_by_the_sheets_row(refusal):
    rows = [[1.5, "a"], [datetime.date(2024, 5, 1), "a"], [3, "b"], [4.5, "b"]]
    save_workbook(a=[[], ["Title"], ["x", "class"], *rows])
    assert 'row 5, column "x": "2024-05-01" is not a number' in refusal(name="leaves.xlsx")


def test_several_sheets_with_tables_need_a_choice(read, refusal):
    rows = [line.split(",") for line in CLEAN.splitlines()]
    save_workbook(Notes=[["Measured by Ada"]], Spring=rows)
    assert_expected(read(name="leaves.xlsx"))
    save_workbook(Autumn=rows[:3], Spring=rows)
    assert '"Autumn", "Spring". Choose one: set `sheet: "Autumn"`' in refusal(name="leaves.xlsx")
    assert 'Did you mean "Spring"?' in refusal(name="leaves.xlsx", sheet="Sprng")
    assert_expected(read(name="leaves.xlsx", sheet="spring"))


def test_options_settle_what_cannot_be_inferred(read):
    content = CLEAN.replace(",", "~").encode("mac_roman")
    assert_expected(read(content, separator="~", encoding="mac_roman"))


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        (CLEAN, "leaves.xlsx", {}, "cannot be read as a workbook"),
        (FRAME.to_parquet()[:-9], "leaves.parquet", {}, "cannot be read as Parquet"),
        (FRAME.to_parquet().replace(b"Lyon", b"Ly\xffn"), "a.pq", {}, "cannot be read as Parquet"),
        (gzip.compress(CLEAN.encode()), "leaves.csv", {}, "not plain text"),
        (gzip.compress(CLEAN.encode())[:-9], "leaves.csv.gz", {}, "cannot be unpacked"),
        *((CLEAN, f"leaves.csv{ending}", {}, "cannot be unpacked") for ending in PACKINGS),
        (zipped("a.csv", "b.csv"), "leaves.zip", {}, 'holds 2 files, not one: "a.csv", "b.csv"'),
        (saved(savemat, {"X": EXPECTED.X}), "leaves.mat", {}, "MATLAB files are not read"),
        (saved(np.savez, EXPECTED.X), "leaves.npz", {}, "CSV and other delimited text, workbooks"),
        (saved(np.save, EXPECTED.X), "leaves.npy", {}, "NumPy files are not read"),
        (saved(lambda f: dump_svmlight_file([[0], [2]], [1, 0], f)), "a.txt", {}, "is LIBSVM"),
        ("+1 1:0.5 3:1\n-1 2:4\n" * 2, "leaves.txt", {"header": False}, "is LIBSVM"),
        (ARFF[9:].replace("@data", "@inputs mass\n@data"), "leaves.dat", {}, "is KEEL"),
        ("x\tsort\nc\td\n\tclass\n1\toak\n", "leaves.tab", {}, "is Orange's format"),
        ("x,sort\ncontinuous,a b\n,class\n1,a\n", "leaves.csv", {}, "is Orange's format"),
        (FRAME.to_json(orient="records"), "leaves.json", {}, "is JSON"),
        ("<!DOCTYPE html>\n<p>Sign in, please</p>", "leaves.csv", {}, "is HTML"),
        (CLEAN, "leaves.csv", {"encoding": "ascii"}, "Correct `encoding`"),
        (CLEAN, "leaves.csv", {"encoding": "klingon"}, "Correct `encoding`"),
        (CLEAN, "leaves.csv", {"sheet": "a"}, "Remove `sheet`"),
        (CLEAN.replace(",", "~"), "leaves.csv", {}, "set `separator`"),
        (CLEAN.replace(",Lyon", ',"Lyon'), "leaves.csv", {}, "row 3: a quotation mark"),
        (pd.DataFrame({"x": [[1]] * 4, "c": [0, 1] * 2}).to_parquet(), "a.pq", {}, "holds lists"),
        *(("", f"leaves.{suffix}", {}, "table is empty") for suffix in ("csv", "arff")),
        (HEADER, "leaves.csv", {}, "table is empty"),
        (FRAME[:0].to_parquet(), "leaves.parquet", {}, "table is empty"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_by_name(refusal, content, name, options, message):
    text = refusal(content, name, **options)
    assert text.startswith(name)
    assert message in text


def test_a_missing_file_suggests_its_neighbour(refusal):
    Path("leaves.csv").touch()
    assert 'leafs.csv: there is no such file. Did you mean "leaves.csv"?' in refusal(
        name="leafs.csv"
    )


def test_a_folder_is_refused(refusal):
    Path("tables").mkdir()
    assert "is a folder" in refusal(name="tables")
