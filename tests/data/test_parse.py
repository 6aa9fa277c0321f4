import gzip
import io
import tarfile

import numpy as np
import pandas as pd
import pytest

from ensemble_lab.data.catalogue import Layout
from ensemble_lab.data.parse import parse_table, read_members

PARQUET = pd.DataFrame(
    {"a": [3, 1, 1, 0], "b": ["0.1", "?", "2", "5"], "label": [10, 2, 2, 10], "subset": "test"}
).to_parquet()

COPIES = {
    "commas": ([b"3,0.1,10\r\n1,?,2\r\n1,2,2\r\n0,5,10\r\n\r\n"], Layout()),
    "spaces, two files": ([b" 0  5 10 \n1 2 2\n", b"1 ? 2\n3 .1 10"], Layout()),
    "keel": ([b"@data\n-0.0, 5, 10.\n1, 2, 2.\n3, 0.10, 10.\n1, ?, 2."], Layout()),
    "header": ([b"a,b,c\n1,,2\n1,2,2\n3,.1,10\n0,5,10"], Layout(header=True)),
    "label first": ([b"2,x,1,2\n2,y,1,?\n10,z,0,5\n10,w,3,.1"], Layout(label=0, drop=(1,))),
    "renamed": ([b"3,.1,2\n1,?,1\n1,2,1\n0,5,2"], Layout(rename={"1": "2", "2": "10"})),
    "label files": ([b"3 .1\n1 ?", b"10\n2", b"1 2\n0 5", b"2\n10"], Layout(label_files=True)),
    "blocks": ([b"1 ?\n1 2\n3 .1\n0 5"], Layout(rows_per_class=2, rename={"0": "2", "1": "10"})),
    "gzip": ([gzip.compress(b"3,0.1,10\n1,?,2\n1,2,2\n0,5,10")], Layout()),
    "parquet": ([PARQUET], Layout(format="parquet", label=-2, drop=(-1,))),
}


@pytest.mark.parametrize(("contents", "layout"), COPIES.values(), ids=COPIES)
def test_every_layout_gives_the_same_bits_in_the_same_order(contents, layout):
    table = parse_table(contents, layout)
    assert table.X.tobytes() == np.array([[1, 2], [1, np.nan], [0, 5], [3, 0.1]]).tobytes()
    assert table.y.tolist() == [0, 0, 1, 1]
    assert (table.classes, table.features) == (("2", "10"), ("x1", "x2"))


def test_long_decimals_are_rounded_correctly():
    values = np.sort(np.random.default_rng(0).normal(size=200))
    table = parse_table(["".join(f"{value:.17g},a\n" for value in values).encode()], Layout())
    np.testing.assert_array_equal(table.X[:, 0], values)


def test_idx_images_become_density_features():
    images = bytes([0, 0, 8, 3]) + np.array([2, 28, 28], ">u4").tobytes()
    images += bytes([200] * 784 + [10] * 784)
    labels = bytes([0, 0, 8, 1, 0, 0, 0, 2, 7, 3])
    table = parse_table([gzip.compress(images), gzip.compress(labels)], Layout(format="idx"))
    assert table.classes == ("3", "7")
    assert table.X.tolist() == [[10] * 85, [200] * 85]


def test_members_of_a_source_archive_come_in_the_order_asked_for():
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        for name in "abc":
            member = tarfile.TarInfo(f"data/{name}")
            member.size = 1
            tar.addfile(member, io.BytesIO(name.encode()))
    assert read_members(archive.getvalue(), ["data/c", "data/a"]) == [b"c", b"a"]


def test_a_column_with_any_text_becomes_an_indicator_for_each_value():
    rows = b"@data\n2, 0.5, a\nmore, 1.5, b\n4, ?, c\n"
    table = parse_table([rows], Layout(text=True))
    np.testing.assert_array_equal(table.X, [[1, 0, 0, 0.5], [0, 0, 1, 1.5], [0, 1, 0, np.nan]])
