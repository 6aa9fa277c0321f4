import inspect
from dataclasses import fields
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import yaml

from ensemble_lab.data.user_tables.context import Options
from ensemble_lab.data.user_tables.read import read_table

ROOT = Path(__file__).parents[3]
SCHEMA = yaml.safe_load((ROOT / "workflow/schemas/dataset.schema.yaml").read_bytes())
MANUAL = (ROOT / "docs/tables.md").read_text(encoding="utf-8")

LEAVES = """\
Leaves, spring survey
id;length;site;notes;species
1;5,1;Lyon;;oak
2;4,9;Nice;torn;elm
3;;Lyon;;oak
4;6,0;Lyon;;
5;7,2;Nice;;elm
6;5,5;Lyon;;oak
7;5,8;Nice;;oak
"""


def test_the_summary_says_what_was_understood_as_the_manual_shows(read):
    summary = read(LEAVES, drop=["notes"]).summary
    assert summary.startswith("leaves.csv: 6 rows, 3 features, 2 classes\n")
    assert f"```text\n{summary}\n```" in MANUAL


def test_a_label_that_was_given_is_not_called_the_default(read):
    assert '  Label:    "site"\n' in read(LEAVES, label="site").summary


def test_a_long_table_keeps_every_value_in_its_place(read):
    X = np.random.default_rng(0).normal(size=(3000, 40))
    lines = [",".join([*map(repr, row), "ab"[i % 2]]) for i, row in enumerate(X.tolist())]
    table = read("\n".join(lines), header=False).table
    np.testing.assert_array_equal(table.X, X)
    np.testing.assert_array_equal(table.y, np.arange(3000) % 2)


def test_the_schema_the_reader_and_the_manual_have_the_same_keys():
    keys = {*inspect.signature(read_table).parameters, *(field.name for field in fields(Options))}
    assert set(SCHEMA["properties"]) == keys - {"options"}
    assert all(f"\n| `{key}` |" in MANUAL for key in SCHEMA["properties"])


@pytest.mark.parametrize(
    ("entry", "valid"),
    [
        ({"separator": "\t", "header": False, "missing": ["-", -999], "drop": [2024]}, True),
        ({"drop_classes": [3, 0.5, "flax"]}, True),
        ({"separator": "\\t"}, False),
        ({"separator": '"'}, False),
        ({"header": 0}, False),
        ({"decimal": ";"}, False),
        ({"drop": "id"}, False),
        ({"lable": "species"}, False),
    ],
)
def test_the_schema_admits_only_what_the_reader_can_use(entry, valid):
    assert jsonschema.Draft202012Validator(SCHEMA).is_valid({"path": "a.csv", **entry}) == valid
