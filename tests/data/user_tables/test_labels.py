from pathlib import Path

import numpy as np
import pytest


def labelled(labels):
    return "x,species\n" + "".join(f'{i % 3},"{label}"\n' for i, label in enumerate(labels))


@pytest.mark.parametrize(
    ("labels", "classes", "y"),
    [
        (["NA", "None", "null"] * 2, ("NA", "None", "null"), [0, 1, 2] * 2),
        (["10", "2", "2.0", "10.00"], ("2", "10"), [1, 0, 0, 1]),
        (["1.1", "1.10", "01"] * 2, ("01", "1.1", "1.10"), [1, 2, 0] * 2),
        (["big  oak", " big oak", "Elm", "Elm\xa0"], ("big oak", "Elm"), [0, 0, 1, 1]),
        (["+", "-"] * 2, ("+", "-"), [0, 1] * 2),
    ],
)
def test_classes_keep_their_names_and_have_one_order(read, labels, classes, y):
    table = read(labelled(labels)).table
    assert (table.classes, table.y.tolist()) == (classes, y)


def test_a_class_named_like_a_missing_value_is_reported_and_can_be_left_out(read):
    (warning,) = read(labelled(["a", "b", "NA"] * 2)).warnings
    assert '"NA" is taken as a class' in warning
    assert '`drop_classes: ["NA"]`' in warning
    assert read(missing=["NA"]).table.classes == ("a", "b")


def test_rows_without_a_label_are_left_out_with_a_warning(read):
    reading = read(labelled(["a", "\u2003", "a", "b", "?", "b"]))
    assert reading.table.X[:, 0].tolist() == [0, 2, 0, 2]
    assert reading.warnings == [
        'leaves.csv, column "species": left out 2 rows without a label: 3, 6.'
    ]


def test_a_stray_spelling_joins_its_class_with_a_warning(read):
    reading = read(labelled(["setosa", "setosa"] + ["Setosa"] * 10 + ["oak"] * 2))
    assert reading.table.classes == ("oak", "Setosa")
    assert np.bincount(reading.table.y).tolist() == [2, 12]
    assert '"setosa" (row 2) as "Setosa"' in reading.warnings[0]


@pytest.mark.parametrize(
    ("usual", "other", "rows"), [("A", "a", 20), ("AA", "Aa", 2), ("Oak", "oak", 10)]
)
def test_spellings_that_may_both_be_real_need_the_option(read, refusal, usual, other, rows):
    message = refusal(labelled([usual] * 20 + [other] * rows + ["z"] * 2))
    assert f'row 22, column "species": "{other}" ({rows} rows) and "{usual}" (20 rows)' in message
    assert "`case_sensitive: true`" in message
    assert read(case_sensitive=True).table.classes == (usual, other, "z")
    assert read(case_sensitive=False).table.classes == (usual, "z")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["oak"] * 4, 'every row has the class "oak"'),
        (
            ["oak", "oak", "oakk", "elm", "elm"],
            'row 4, column "species": the class "oakk" has only',
        ),
        ([i / 7 for i in range(20)] * 2, "looks continuous"),
        (["0,5", "1,25", "2,5", "3"], "looks continuous"),
        ([i * i for i in range(40)], "looks continuous"),
        ([""] * 4, "holds no class names"),
    ],
)
def test_a_label_unfit_for_classification_is_refused(refusal, labels, message):
    text = refusal(labelled(labels), label="species")
    assert message in text
    assert "--label" in text


def test_a_label_that_looks_continuous_can_be_declared_classes(read):
    content = labelled([i / 4 for i in range(20)] * 2)
    assert read(content, categorical=["species"]).table.y.tolist() == [*range(20)] * 2


def test_many_numbered_classes_are_accepted_with_a_warning(read):
    reading = read(labelled([*range(40)] * 2))
    assert len(reading.table.classes) == 40
    assert "each is taken as a class" in reading.warnings[0]


def test_the_advice_for_classes_of_one_row_leaves_the_features_alone(read, refusal):
    content = "x,grade\n" + "3,1\n0,2\n?,2\n" * 2 + "1,3.0\n2,best\n"
    assert '`drop_classes: [3, "best"]`' in refusal(content)
    assert '`drop_classes: [3, "best"]`' in refusal(drop_classes=[3])
    reading = read(drop_classes=[3, "BEST"])
    np.testing.assert_array_equal(reading.table.X[:, 0], [3, 0, np.nan] * 2)
    assert (reading.table.classes, reading.warnings) == (("1", "2"), [])
    assert 'Left out: 1 row of the class "3", 1 row of the class "BEST"' in reading.summary


def test_a_class_is_dropped_in_the_spellings_that_would_be_merged(read):
    content = labelled(["oak"] * 6 + ["Oak"] * 2 + ["elm", "ash"] * 2)
    assert read(content, drop_classes=["oak"], case_sensitive=False).table.classes == ("ash", "elm")
    assert read(drop_classes=["oak"], case_sensitive=True).table.classes == ("ash", "elm", "Oak")


def test_dropping_an_unknown_class_or_every_class_is_refused(refusal):
    content = labelled(["oak", "elm"] * 2)
    assert 'no class "oakk". Did you mean "oak"?' in refusal(content, drop_classes=["oakk"])
    assert "no class is left" in refusal(drop_classes=["oak", "elm"])


@pytest.mark.parametrize(
    "pair", [("low", "low."), ("<=50K", "<=50K."), ("'oak'", "oak"), ("red oak", "red_oak")]
)
def test_spellings_that_differ_in_punctuation_are_one_class_but_two_categories(
    read, table_with, pair
):
    (warning,) = read(table_with(pair * 2)).warnings
    assert '"{}" and "{}" are kept apart'.format(*pair) in warning
    Path("test.csv").write_text(labelled([pair[1], "z"]))
    reading = read(labelled([*pair, "z"] * 2), test="test.csv")
    assert (reading.table.classes, reading.table.y.tolist()) == (
        (pair[0], "z"),
        [0, 0, 1] * 2 + [0, 1],
    )
    assert 'read "{1}" as "{0}"'.format(*pair) in reading.warnings[0]
    assert len(read(case_sensitive=True).table.classes) == 3


@pytest.mark.parametrize("classes", [("0", "1"), ("FALSE", "TRUE"), ("no", "yes")])
def test_na_among_numbers_or_truth_values_is_no_class(read, classes):
    assert read(labelled([*classes, "NA"] * 2)).table.classes == classes
    assert "NA" in read(missing=["?"]).table.classes


def test_signs_that_carry_meaning_draw_no_warning(read):
    assert read(labelled(["A+", "A-", "A", "-1", "1", "1.1", "11", ".", ","] * 2)).warnings == []


@pytest.mark.parametrize(("spelling", "name"), [("2.000e+00", 2), ("1.50", 1.5), ("1,5", 1.5)])
def test_a_number_is_dropped_however_it_is_written(read, spelling, name):
    assert read(labelled([0, 1, spelling] * 2), drop_classes=[name]).table.classes == ("0", "1")


def test_powers_and_fractions_keep_their_spelling(read):
    assert read(labelled(["10²", "1½", "５"] * 2)).table.classes == ("5", "10²", "1½")
