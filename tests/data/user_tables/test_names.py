import pytest

BODY = "1.5,2,a\n2.5,0,b\n0.5,2,a\n1.0,7,b\n"


def test_a_columns_name_matches_in_any_letter_case_and_spacing(read):
    table = read(
        "Leaf  Length,Größe, SPECIES \n" + BODY, label="species", drop=["leaf length"]
    ).table
    assert (table.features, table.classes) == (("Größe",), ("a", "b"))


def test_names_with_special_characters_stay_as_they_are(read):
    table = read('50% $a_b & c,"say ""x""",class\n' + BODY.replace("a", "=l'été")).table
    assert (table.features, table.classes) == (("50% $a_b & c", 'say "x"'), ("=l'été", "b"))


def test_a_missing_label_column_suggests_the_nearest_name(refusal):
    assert refusal("x,y,species\n" + BODY, label="specis") == (
        'leaves.csv: there is no column "specis". Did you mean "species"? Correct `label` for '
        "this table under `datasets:` in the config, or --label on the command line."
    )


@pytest.mark.parametrize("key", ["drop", "categorical", "numeric"])
def test_an_unknown_column_in_a_list_names_the_key_and_the_columns(refusal, key):
    message = refusal("x,y,class\n" + BODY, **{key: ["weight"]})
    assert f'It has "x", "y", "class". Correct `{key}`' in message


def test_names_that_differ_in_case_alone_need_the_exact_one(read, refusal):
    assert read("Ab,aB,class\n" + BODY, drop=["aB"]).table.features == ("Ab",)
    assert 'could mean the column "Ab" or "aB"' in refusal(drop=["ab"])


def test_two_columns_of_one_name_are_refused_unless_dropped(read, refusal):
    assert '2 columns are named "x"' in refusal("x,x,y,class\n" + "1,2,3,a\n1,2,5,b\n" * 2)
    assert read(drop=["x"]).table.X.tolist() == [[3], [5]] * 2


@pytest.mark.parametrize(
    "options", [{"label": "x", "drop": ["X"]}, {"numeric": ["x"], "categorical": ["x"]}]
)
def test_settings_that_contradict_each_other_are_refused(refusal, options):
    assert 'column "x": it is named in both' in refusal("x,y,class\n" + BODY, **options)
