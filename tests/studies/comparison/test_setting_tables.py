import numpy as np
import pytest

from analysed import comparison_tables, fits, one_set

Y = np.arange(100) % 2


def erring(*rates_by_repeat):
    """At each setting, wrong on exactly this many of the 100 rows."""
    return fits([[Y ^ (np.arange(100) < rate) for rate in rates] for rates in rates_by_repeat])


def tables_of(**sets):
    return comparison_tables([one_set(name, Y, made) for name, made in sets.items()])


def test_each_way_of_choosing_gives_its_own_mean_error():
    rates = {"a": [10, 40, 22], "b": [50, 20, 30], "c": [30, 34, 32]}
    table = tables_of(**{name: {"m": erring(each, each)} for name, each in rates.items()})["choice"]
    # Without a, the second setting is best; without b, the first; without c, the third.
    expected = {"per set": 20, "one for all sets": 28, "on the other sets": (40 + 50 + 32) / 3}
    assert dict(zip(table["choice"][:3], 100 * table["error"][:3], strict=True)) == pytest.approx(
        expected
    )
    assert table["choice"][3] == "cross-fitted"


def test_the_shared_errors_leave_out_the_repeats_that_another_method_lacks():
    tables = tables_of(a={"long": erring([10], [10], [40]), "short": erring([20], [20])})
    rows = tables["choice"].query("method == 'long'").set_index("choice")
    assert rows.loc["on the other sets", ["error", "shared_error"]].isna().all()
    found = rows.drop("on the other sets")[["error", "shared_error"]]
    np.testing.assert_allclose(found, [[0.2, 0.1]] * 3)
    errors = tables["errors"][["cross_fitted", "cross_fitted_shared"]]
    np.testing.assert_allclose(errors, [[0.2, 0.1], [0.2, 0.2]])


def test_only_methods_with_one_grid_are_matched_setting_by_setting():
    def methods(rates):
        return {"m": erring([10, 20]), "n": erring(rates), "other": erring([5, 5, 5])}

    table = tables_of(a=methods([8, 20]), b=methods([6, 30]))["matched"]
    assert table[["method", "baseline", "setting"]].to_numpy().tolist() == [
        ["n", "m", "C=0"],
        ["n", "m", "C=1"],
    ]
    found = table[["error", "difference", "sets_lower"]]
    np.testing.assert_allclose(found, [[0.07, -0.03, 2], [0.25, 0.05, 0.5]])


def test_leaving_out_one_set_can_reverse_the_mean():
    rates = {"a": 21, "b": 23, "c": 5}
    table = tables_of(**{s: {"m": erring([20]), "n": erring([rates[s]])} for s in rates})[
        "left_out"
    ]
    assert table["without"].tolist() == ["a", "b", "c"]
    assert table["difference"].tolist() == pytest.approx([-0.06, -0.07, 0.02])
