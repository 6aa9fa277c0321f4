"""Rows of text, saved as each kind of program would save them."""

import csv
import gzip
import io
import re
from pathlib import Path

import openpyxl
import pandas as pd


def delimited(rows, separator=","):
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if separator == " " else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    return text.getvalue()


def escaped(rows, quote, signs):
    def cell(text):
        inside = re.sub(rf"[\\\"{quote}]", r"\\\g<0>", text)
        return f"{quote}{inside}{quote}" if re.search(signs, text) else text

    return "".join(",".join(map(cell, row)) + "\n" for row in rows)


def weka(rows):
    return escaped([[cell or "?" for cell in row] for row in rows], "'", r"[ ,'\"\\%]")


def arff(names, rows):
    attributes = [f"@attribute {weka([[name]]).strip()} string\n" for name in names]
    return "".join(["@relation r\n", *attributes, "@data\n", weka(rows)])


def typed(names, rows, numbers):
    """``numbers`` has the values of the columns that the file holds as numbers."""
    return pd.DataFrame(rows, columns=names).replace({"": None}).assign(**numbers)


def workbook(file, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([None if pd.isna(cell) else cell for cell in row])
    book.save(file)


TEXTS = {
    "commas.csv": delimited,
    "semicolons.csv": lambda rows: delimited(rows, ";"),
    "tabs.tsv": lambda rows: delimited(rows, "\t"),
    "bars.txt": lambda rows: delimited(rows, "|"),
    "spaces.dat": lambda rows: delimited(rows, " "),
    "weka.csv": weka,
    "spark.csv": lambda rows: escaped(rows, '"', r"[,\"]"),
}
FORMATS = [*TEXTS, "packed.csv.gz", "book.xlsx", "frame.parquet", "weka.arff"]


def save(file, names, rows, numbers, header=True):
    lines = [names] * header
    if file in TEXTS:
        Path(file).write_text(TEXTS[file](lines + rows))
    elif file.endswith(".gz"):
        Path(file).write_bytes(gzip.compress(delimited(lines + rows).encode()))
    elif file.endswith(".arff"):
        Path(file).write_text(arff(names, rows))
    elif file.endswith(".xlsx"):
        workbook(file, lines + typed(names, rows, numbers).to_numpy().tolist())
    else:
        typed(names, rows, numbers).set_axis([7 * n**2 for n in range(len(rows))]).to_parquet(file)
