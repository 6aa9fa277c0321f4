import gzip

import pandas as pd
import pytest

from ensemble_lab.data.user_tables import categories, context, formats


@pytest.mark.parametrize(
    ("limit", "size", "unit"),
    [
        ("MAX_ROWS", 12, "rows"),
        ("MAX_FEATURES", 4, "features"),
        ("MAX_CELLS", 48, "cells"),
        ("MAX_CLASSES", 2, "classes"),
    ],
)
def test_a_table_at_a_limit_is_read_and_one_past_it_is_refused(
    read, refusal, table_with, monkeypatch, limit, size, unit
):
    limits = categories if unit == "classes" else context
    monkeypatch.setattr(limits, limit, size)
    assert read(table_with("pqr" * 4)).table.X.shape == (12, 4)
    monkeypatch.setattr(limits, limit, size - 1)
    assert f"the limit is {size - 1} {unit}" in refusal()


def test_too_many_features_names_the_text_column_that_makes_them(refusal, table_with):
    message = refusal(table_with([f"town {i // 2}" for i in range(20_002)]))
    assert '"x" alone makes 10,001 features. To leave it out, set `drop: ["x"]`' in message


def test_a_huge_file_is_refused_by_its_size(refusal, tmp_path):
    with (tmp_path / "leaves.csv").open("wb") as sparse:
        sparse.truncate(formats.MAX_TEXT_BYTES + 10**6)
    assert "the file has 1,001 MB, and the limit is 1,000 MB" in refusal()


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "arff"])
def test_too_many_rows_are_refused_before_the_cells_are_read(refusal, monkeypatch, suffix):
    monkeypatch.setattr(context, "MAX_ROWS", 10)
    frame = pd.DataFrame({"x": ["oops"] + ["1"] * 199, "class": ["a", "b"] * 100})
    frame.to_excel("leaves.xlsx", index=False)
    content = {
        "csv": frame.to_csv(index=False),
        "parquet": frame.to_parquet(),
        "arff": "@relation r\n@attribute x real\n@attribute class {a,b}\n@data\n"
        + frame.to_csv(index=False, header=False),
    }
    assert "and the limit is 10 rows" in refusal(content.get(suffix), f"leaves.{suffix}")


def test_the_limit_applies_to_what_is_unpacked(refusal, monkeypatch):
    monkeypatch.setattr(formats, "MAX_TEXT_BYTES", 10**6)
    content = gzip.compress(b"1,a\n" * 10**6)
    assert "unpacked, it passes the limit of 1 MB" in refusal(content, "leaves.csv.gz")
