"""Any rows of a table, as a second file in any format, get the features that they have in it."""

from pathlib import Path

import numpy as np
import pytest

from data.user_tables.saving import FORMATS, delimited, save

ROWS = 30


def drawn(rng, *cells):
    """Each at least twice."""
    return list(map(str, rng.permutation([*cells * 2, *rng.choice(cells, ROWS - 2 * len(cells))])))


def columns_of(rng, comma):
    """Cells that a few rows alone would make one guess wrongly at."""
    swap = str.maketrans(".,", ",.") if comma else {}
    numbers = {
        "dose": drawn(rng, "1.250", "2.5", "3.125", "7", "", "NA"),
        "2024": drawn(rng, "1,250", "900", "12,500.5", "3,000"),
        "share": drawn(rng, "20%", "0.5%", "150%", "7.125%", ""),
        "price": drawn(rng, "$3", "$4.250", "$10.5"),
        "depth": drawn(rng, "-999", "1", "2.5", "3", "4", "6"),
    }
    return {name: [cell.translate(swap) for cell in cells] for name, cells in numbers.items()} | {
        "lasted": drawn(rng, "26:03:04", "1:30:00", "0:00:07", ""),
        "code": drawn(rng, "3.1", "3.10", "007", "7", "41000000000000001", "41000000000000002"),
        "colour": drawn(rng, "dark red", "a,b", "c;d", 'a "b", c', "it's", "NA", "12"),
        "site": [*drawn(rng, "Lyon", "Nice")[1:], "lyon"],
        "hairy": drawn(rng, "x", ""),
    }


@pytest.mark.parametrize("seed", range(30))
def test_a_subset_of_the_rows_gets_the_features_that_it_has_in_the_table(read, seed):
    rng = np.random.default_rng(seed)
    header, separator = bool(seed % 3), ",;\t"[rng.integers(3)]
    every = columns_of(rng, comma=separator == ";")
    names = list(map(str, rng.choice(list(every), rng.choice([1, 2, 4, 10]), replace=False)))
    columns = {name: every[name] for name in names}
    names.insert(rng.integers(len(names) + 1), "kind")
    columns["kind"] = drawn(rng, "ash", "elm")
    given = {name: name if header else f"column {place}" for place, name in enumerate(names, 1)}
    options = {"header": header, "label": given["kind"], "group": False}
    options["categorical"] = [given[name] for name in names if name == "code"]
    lines = [names] * header + [[columns[name][row] for name in names] for row in range(ROWS)]
    Path("leaves.csv").write_text(delimited(lines, separator))
    table = read(**options).table
    numbers = {
        name: table.X[:, table.features.index(given[name])]
        for name in names
        if given[name] in table.features and name != "hairy"
    }

    for file in FORMATS:
        shown = [name for name in names if name != "kind" or rng.random() < 0.5]
        shown = list(map(str, rng.permutation(shown))) if header else shown
        # A row with nothing in it is no row.
        known = [
            row
            for row in range(ROWS)
            if any(columns[n][row] not in ("", "NA", "-999") for n in shown)
        ]
        rows = rng.choice(known, min(len(known), rng.choice([1, 1, 2, 3, 12])), replace=False)
        cells = [[columns[name][row] for name in shown] for row in rows]
        save(file, shown, cells, {name: values[rows] for name, values in numbers.items()}, header)
        found = read(predict=file, **options).new.matrix()
        np.testing.assert_array_equal(found, table.X[rows], f"{file}: {shown}, {cells}")
