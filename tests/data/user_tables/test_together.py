"""Rows that belong together stay together, without being named: groups, time and copies."""

import numpy as np
import pandas as pd
import pytest

from data.user_tables.made import clustered, drifting, error_of, frame, noise, splits_of
from ensemble_lab.data.splits import inner_folds
from ensemble_lab.data.user_tables.groups import joined
from ensemble_lab.data.user_tables.levels import Levels, levels_of
from ensemble_lab.data.user_tables.neighbours import Probe

DAYS = pd.date_range("2021-03-01", periods=600)
STUDIES = [{"folds": 5}, {"train_fraction": 0.6667}, {"train_fraction": 0.2}]


@pytest.fixture
def reading(read):
    def reading(table, reader=read, **options):
        for key in {"test"} & options.keys():
            options[key].to_csv("test.csv", index=False)
            options[key] = "test.csv"
        return reader(table.to_csv(index=False), label="y", **options)

    return reading


def same_groups(found, expected):
    return len({*zip(found, expected, strict=True)}) == len({*found}) == len({*expected})


@pytest.mark.parametrize(
    ("name", "spelled"),
    [("subject", int), ("cage", int), ("cage", "c{}".format), ("patient_id", lambda k: k + 1)],
)
@pytest.mark.parametrize("in_rounds", [False, True])
def test_a_source_is_found_by_its_name_or_by_the_data(reading, name, spelled, in_rounds):
    table, source = clustered()
    order = np.argsort(np.arange(320) % 8, kind="stable") if in_rounds else np.arange(320)
    table = table.assign(**{name: [*map(spelled, source)]}).iloc[order]
    found = reading(table)
    assert same_groups(found.table.groups, source[order])
    assert found.table.features == ("x0", "x1", "x2", "x3", "x4")
    assert not found.warnings
    assert error_of(table) > 0.35
    assert error_of(table, group=False) < 0.1


def test_one_line_says_what_was_kept_together_what_is_at_stake_and_how_to_undo_it(reading):
    table, source = clustered()
    X, y = table.iloc[:, :5].rank().to_numpy(), table["y"].to_numpy()
    distances = ((X[:, None] - X) ** 2).sum(axis=2)
    errors = [
        np.mean(y[np.where(barred, np.inf, distances).argmin(axis=1)] != y)
        for barred in (np.eye(320, dtype=bool), source[:, None] == source)
    ]
    (line,) = (
        each for each in reading(table.assign(cage=source)).summary.splitlines() if "cage" in each
    )
    assert '40 in "cage"' in line
    assert f"would seem {errors[0]:.1%}, against {errors[1]:.1%}" in line
    assert "--no-group" in line


def test_small_groups_are_found_in_a_table_far_larger_than_the_probes_sample(reading):
    table, source = clustered(sources=6000, each=3)
    table["y"] = np.where(np.arange(18000) % 50, table["y"], "fit")
    found = reading(table.assign(cage=source).sample(frac=1, random_state=0))
    assert found.together.sources == ("cage",)


def test_a_source_that_only_the_class_gives_away_is_a_group(reading):
    table, source = clustered()
    table = noise(320).assign(y=table["y"], cage=source)
    assert error_of(table) > 0.35
    assert error_of(table, categorical=["cage"]) < 0.2
    assert "the column alone would seem to tell the class" in reading(table).summary


def test_what_is_constant_within_a_source_stays_a_feature(reading):
    table, source = clustered()
    age, height = np.random.default_rng(0).integers(20, 60, (2, 40))[:, source]
    found = reading(table.assign(age=age, cage=source, height=height))
    assert found.together.sources == ("cage",)
    assert found.table.features[-2:] == ("age", "height")


def test_of_two_sources_the_one_that_holds_the_other_is_taken(reading):
    table, source = clustered()
    found = reading(table.assign(session_id=source, patient=source // 4))
    assert same_groups(found.table.groups, source // 4)


def test_a_count_of_each_patients_sessions_is_no_source(reading):
    table, source = clustered()
    found = reading(table.assign(session=np.arange(320) % 8, patient=source))
    assert (found.together.sources, found.table.features[-1]) == (("patient",), "session")


def test_two_sources_that_cross_are_asked_about_and_each_answer_works(reading, read, refusal):
    table = noise().assign(user_id=np.arange(200) // 10, item_id=np.arange(200) % 9)
    assert '`group: "user_id"` or `group: "item_id"`' in reading(table, refusal)
    assert [read(label="y", group=name).table.groups.max() for name in ("user_id", "item_id")] == [
        19,
        8,
    ]
    assert read(label="y", group=False).table.groups is None


def test_rows_without_a_value_of_a_found_source_stand_alone(reading):
    table, source = clustered()
    found = reading(table.assign(patient=np.where(source < 2, None, source)))
    assert len({*found.table.groups}) == 38 + 16


@pytest.mark.parametrize(
    ("name", "options"),
    [("age", {}), ("town", {}), ("type_id", {}), ("patient", {"numeric": ["patient"]})],
)
def test_an_ordinary_feature_is_left_alone(reading, name, options):
    rng = np.random.default_rng(0)
    X, values = rng.normal(size=(400, 3)), rng.integers(12, size=400)
    X[:, 0] += values
    column = [f"town {each}" for each in values] if name == "town" else values
    found = reading(frame(X, values + rng.normal(0, 2, 400) > 6, **{name: column}), **options)
    assert (found.table.groups, found.warnings) == (None, [])
    assert "Groups" not in found.summary


def test_codes_of_a_few_categories_are_no_sources_unless_the_data_says_so(reading):
    rng, (table, source) = np.random.default_rng(0), clustered(sources=4, each=50)
    codes = {"region_id": rng.integers(4, size=200), "maritalID": rng.integers(3, size=200)}
    assert reading(noise().assign(**codes), test=noise(seed=1).assign(**codes)).table.groups is None
    assert reading(
        table.assign(y=np.array([*"abab"])[source], plot_id=source)
    ).together.sources == ("plot_id",)


@pytest.mark.parametrize(
    ("name", "spelled"),
    [
        ("patient", "{}A".format),
        ("subject", lambda k: 1 + k / 10),
        ("patient", lambda k: k or 999),
        ("who", "Ann of the house {}".format),
    ],
)
def test_a_source_is_found_however_its_values_are_written(reading, name, spelled):
    table, source = clustered(sources=100, each=2)
    assert same_groups(
        reading(table.assign(**{name: [*map(spelled, source)]})).table.groups, source
    )


@pytest.mark.parametrize("kind", ["source", "time"])
def test_a_dropped_column_still_keeps_its_rows_together(reading, kind):
    table, source = clustered()
    table = table.assign(tag=source) if kind == "source" else drifting().assign(tag=DAYS)
    assert error_of(table, drop=["tag"]) > 0.35
    found = reading(table, drop=["tag"], test=noise(seed=1)).table
    assert len({*found.groups[found.test]}) >= 10


def test_a_dropped_column_that_only_tells_the_class_makes_no_groups(reading):
    assert reading(noise().assign(kind=np.arange(200) % 20), drop=["kind"]).table.groups is None


def test_a_row_number_that_comes_twice_makes_no_groups(reading):
    table = noise().assign(id=[0, *range(199)])
    assert reading(table, test=noise(seed=1)).table.groups is None


def test_a_test_file_without_a_found_source_is_told_why_it_needs_one(reading, refusal):
    table, source = clustered()
    assert 'Rows belong together by "cage"' in reading(
        table.assign(cage=source), refusal, test=noise()
    )


def test_too_few_groups_give_fewer_folds(reading):
    stored, masks = splits_of(noise().assign(patient=np.arange(200) // 50))
    assert sorted(np.unique(stored["groups"][~train]).tolist() for train in masks) == [
        [0],
        [1],
        [2],
        [3],
    ]


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize("kind", ["source", "time", "copies"])
def test_no_split_and_no_inner_fold_parts_a_group(reading, study, kind):
    table, source = clustered()
    table = {
        "source": table.assign(cage=source),
        "time": drifting().assign(date=DAYS),
        "copies": pd.concat([noise()] * 2),
    }[kind]
    stored, masks = splits_of(table, study)
    for train in masks:
        sides = inner_folds(stored, train, 0)
        assert {*sides} >= {-1, 0, 1}
        assert (pd.Series(sides).groupby(stored["groups"]).nunique() == 1).all()


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("seen", DAYS),
        ("seen", DAYS.strftime("%d/%m/%Y")),
        ("seen", DAYS.strftime("%m/%d/%Y %H:%M")),
        ("seen", DAYS.strftime("%d %b %Y")),
        ("seen", DAYS.strftime("%d%b%Y")),
        ("seen", DAYS.strftime("%a %d %b %Y")),
        ("seen", DAYS.strftime("%F %T CET")),
        ("day", range(600)),
        ("timestamp", DAYS.strftime("%Y%m%d")),
    ],
)
def test_where_near_times_are_alike_each_fold_is_a_stretch(reading, name, times):
    order = np.random.default_rng(0).permutation(600)
    _, masks = splits_of(drifting().assign(**{name: times}).iloc[order])
    days = [np.sort(order[~train]) for train in masks]
    assert np.concatenate(days).tolist() == list(range(600))


def test_the_error_in_time_is_that_of_guessing(reading):
    table = drifting().assign(date=DAYS)
    assert error_of(table) > 0.35
    assert error_of(table, group=False) < 0.25


def test_numbers_that_speak_of_time_are_a_clock_only_in_the_order_of_the_file(reading):
    table = drifting().assign(**{"Time (s)": np.arange(600) / 2})
    assert reading(table).table.in_time
    assert reading(table.sample(frac=1, random_state=0)).table.features[-1] == "Time (s)"


def test_a_test_file_from_the_training_files_own_days_is_refused(reading, refusal):
    table = drifting().assign(date=DAYS[np.arange(600) // 75])
    tested = table[1:150:2]
    assert "must stay on one side" in reading(table.drop(tested.index), refusal, test=tested)


def test_dates_that_say_nothing_are_left_out_unless_they_are_named(reading):
    table = noise(600).assign(date=DAYS)
    assert reading(table).table.groups is None
    found = reading(table, time="DATE")
    assert (found.table.groups.tolist(), found.warnings) == ([k // 60 for k in range(600)], [])


def test_days_that_could_be_months_are_read_in_the_order_that_does_not_jump(reading):
    days = pd.DatetimeIndex(
        [f"2024-{month}-{day}" for month in range(1, 6) for day in range(1, 13)]
    )
    for form in ("%d/%m/%Y", "%m/%d/%Y"):
        groups = reading(noise(60).assign(on=days.strftime(form)), time="on").table.groups
        assert (np.diff(groups) >= 0).all()


def test_a_named_time_must_be_one_in_every_row(reading, refusal):
    table = noise(600).assign(on=[*DAYS.strftime("%F")[:-1], "soon"])
    assert 'row 601, column "on": "soon" is no date' in reading(table, refusal, time="on")


def test_stretches_keep_brief_groups_whole(reading):
    table = drifting().assign(date=DAYS, patient=np.arange(600) // 7)
    found = reading(table, time="date")
    assert found.table.in_time
    assert (pd.Series(found.table.groups).groupby(table["patient"]).nunique() == 1).all()


def test_lasting_sources_and_a_drift_in_time_are_asked_about(reading, read, refusal):
    table = drifting().assign(date=DAYS, patient=np.arange(600) % 10)
    assert '--time or set `time: "date"`' in reading(table, refusal)
    assert "Name only `group`" in refusal(label="y", group="patient", time="date")
    assert read(label="y", time="date").table.in_time
    assert read(label="y", group="patient").table.groups.max() == 9


@pytest.mark.parametrize("columns", [2, 5])
def test_copies_of_a_row_stay_on_one_side(reading, columns):
    rows = noise(columns=columns)
    table = pd.concat([rows, rows[:150]]).sample(frac=1, random_state=0)
    assert same_groups(reading(table).table.groups, table.index)
    assert error_of(table) > 0.4
    assert error_of(table, group=False) < 0.25


def test_equal_rows_of_a_few_categories_are_different_cases_unless_all_were_doubled(reading):
    rng = np.random.default_rng(0)
    few, more = (frame(rng.integers(2, size=(300, n)), rng.integers(2, size=300)) for n in (4, 11))
    assert [reading(table).table.groups for table in (few, more)] == [None, None]
    groups = reading(pd.concat([more] * 2)).table.groups
    assert (groups[:300] == groups[300:]).all()


def test_groups_that_share_a_copy_become_one(reading):
    table, source = clustered()
    table = table.assign(cage=source)
    found = reading(pd.concat([table, table[:1].assign(cage=39)]), group="cage")
    assert same_groups(found.table.groups, [*source % 39, 0])


@pytest.mark.parametrize("copies_in_training", [0, 100])
def test_a_test_files_copies_of_training_rows_are_not_scored(reading, copies_in_training):
    rows = noise(400)
    train = pd.concat([rows[:250], rows[:copies_in_training]])
    found = reading(train, test=rows[100:])
    np.testing.assert_array_equal(found.table.X[found.table.test], rows.iloc[250:, :5])
    assert "150 test rows copied from training and not scored" in found.summary
    assert error_of(train, test="test.csv") > 0.4
    assert error_of(train, test="test.csv", group=False) < 0.3


def test_a_test_file_of_nothing_but_copies_is_refused(reading, refusal):
    assert "it holds the training rows" in reading(noise(), refusal, test=noise()[:50])


@pytest.mark.parametrize("kind", ["source", "time"])
def test_a_test_file_is_refused_if_it_shares_what_was_found(reading, refusal, kind):
    table, source = clustered()
    table = table.assign(cage=source) if kind == "source" else drifting().assign(date=DAYS)
    message = reading(table[::2], refusal, test=table[1::2])
    assert message.startswith("test.csv")
    assert "must stay on one side" in message
    assert "--no-group" in message
    assert reading(table[::2], test=table[1::2], group=False).table.groups is None
    found = reading(table[:-80], test=table[-80:]).table
    assert not {*found.groups[found.test]} & {*found.groups[~found.test]}


def test_joined_groups_are_the_connected_ones():
    rng = np.random.default_rng(0)
    for one, other in rng.integers(25, size=(20, 2, 30)):
        linked = (one[:, None] == one) | (other[:, None] == other)
        expected = np.linalg.matrix_power(linked, 30).argmax(axis=1)
        assert same_groups(joined(one, other), expected)


def test_a_source_is_tighter_than_its_neighbours_and_a_measurement_is_not():
    table, source = clustered()
    columns = levels_of({name: table[name].to_numpy() for name in table.columns[:5]})
    probe = Probe(columns, (table["y"] == "ill").to_numpy(int))
    assert probe.spread("cage", Levels.of(source * 1.0)) < 0.2
    assert probe.spread("age", Levels.of(np.arange(320.0) % 11)) > 0.8
