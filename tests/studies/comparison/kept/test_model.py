"""A saved model takes raw rows in every form, from Python and from the command."""

import pickle
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

from ensemble_lab import load_model
from ensemble_lab.methods import fitted
from ensemble_lab.workflow.predict import main

pytestmark = pytest.mark.filterwarnings("error")


def labelled(model, frame, *options):
    frame.to_csv("new.csv", index=False)
    main([str(model), "new.csv", "--output", "out.csv", *options])
    return pd.read_csv("out.csv")


def test_every_form_of_the_rows_gives_the_same_probabilities(saved, leaves):
    model = load_model(saved())
    assert (model.predict(leaves) == leaves.species).mean() > 0.8
    leaves.to_csv("german.csv", sep=";", decimal=",", index=False)
    leaves.to_excel("book.xlsx", startrow=2, index=False)
    forms = [
        "german.csv",
        Path("book.xlsx"),
        leaves.iloc[:, ::-1].rename(columns=str.upper).assign(more=[[1]] * 120),
        leaves.convert_dtypes().astype({"site": "category"}),
        leaves.map(lambda cell: "?" if pd.isna(cell) else cell),
        leaves.set_index("site"),
        leaves.to_dict("records"),
        leaves[model.feature_names_in_].to_numpy(),
    ]
    expected = model.predict_proba(leaves)
    for rows in forms:
        np.testing.assert_array_equal(model.predict_proba(rows), expected)
    for one in (leaves.iloc[5], leaves.iloc[5].to_dict(), leaves[5:6]):
        np.testing.assert_allclose(model.predict_proba(one), expected[5:6])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(leaves), expected)


def test_every_row_of_a_frame_gets_a_label_even_an_empty_one(saved, leaves):
    assert len(load_model(saved()).predict(leaves.reindex(range(121)))) == 121


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["0", "1"], [0, 1]),
        (["-1", "+1"], [-1, 1]),
        (["false", "true"], [False, True]),
        (["007", "8"], ["007", "8"]),
        (["3.1", "3.10"], ["3.1", "3.10"]),
        (["predicted", "row"], ["predicted", "row"]),
    ],
)
def test_classes_have_the_type_that_pandas_gives_them_and_keep_their_text_in_a_file(
    saved, leaves, names, classes
):
    path = saved(frame=leaves.assign(species=np.where(leaves.species == "oak", *names)))
    found = load_model(path).classes_.tolist()
    assert (found, type(found[0])) == (classes, type(classes[0]))
    labelled(path, leaves)
    assert {*pd.read_csv("out.csv", dtype=str).predicted} == {*names}


def test_the_command_keeps_the_rows_names_and_agrees_with_python(saved, leaves, monkeypatch):
    path = saved()
    monkeypatch.setattr(fitted, "_MOST_ROWS", 50)
    labels = labelled(path, leaves.assign(leaf_id="=" + leaves.leaf_id))
    assert labels.columns.tolist() == ["row", "leaf_id", "predicted", "elm", "oak"]
    assert labels.row.tolist() == list(range(1, 121))
    assert labels.leaf_id.tolist() == ("'=" + leaves.leaf_id).tolist()
    assert labels.predicted.tolist() == load_model(path).predict(leaves).tolist()
    np.testing.assert_allclose(labels[["elm", "oak"]], load_model(path).predict_proba(leaves), 1e-9)


def test_the_command_loads_no_snakemake_and_can_write_to_a_pipe(saved, leaves):
    leaves[1:3].to_csv("new.csv", index=False)
    script = "import sys; from ensemble_lab.workflow.command import main; main();"
    script += "print({'snakemake', 'matplotlib', 'numba'} & {*sys.modules})"
    command = [sys.executable, "-c", script, "predict", saved(), "new.csv"]
    header, _, _, loaded = subprocess.check_output(command, text=True).splitlines()
    assert (header, loaded) == ("row,leaf_id,predicted,elm,oak", "set()")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.drop(columns="site"), 'there is no column "site", which leaves.csv has'),
        (lambda f: f.assign(width=100 * f.width), "Is it in another unit.*add --accept-drift"),
        (lambda f: f.assign(width=[f"{n}%" for n in f.width]), "written with %"),
        (lambda f: f.assign(site=np.resize(["a", "b"], 120)), "Spell its values"),
        (lambda f: f.assign(length=np.nan), "no value in 120 of its 120 rows"),
        (lambda f: f.assign(width="n.d."), '"n.d." is not a number.*reach only a new model'),
    ],
)
def test_the_checks_on_a_second_file_hold_and_leave_earlier_labels(saved, leaves, change, message):
    path = saved(accept_drift=True)
    Path("out.csv").write_text("earlier")
    with pytest.raises(SystemExit, match=message):
        labelled(path, change(leaves))
    assert Path("out.csv").read_text() == "earlier"
    with pytest.raises(ValueError, match=message):
        load_model(path).predict(change(leaves))


def test_drift_can_be_accepted_and_still_draws_its_warning(saved, leaves, capsys):
    path, far = saved(), leaves.assign(width=100 * leaves.width)
    assert len(labelled(path, far, "--accept-drift")) == 120
    assert "Warning: new.csv, row 2" in capsys.readouterr().err
    with pytest.warns(UserWarning, match="lies far outside"):
        load_model(path, accept_drift=True).predict(far)


def test_nines_are_a_gap_as_they_were_in_training(saved, leaves):
    model, row = load_model(saved()), leaves[1:2]
    with pytest.warns(UserWarning, match="made of nines"):
        found = model.predict_proba(row.assign(length=-999))
    np.testing.assert_array_equal(found, model.predict_proba(row.assign(length=np.nan)))


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("./new.csv", "would replace new.csv"),
        ("model.joblib", "would replace"),
        ("labels.xlsx", "name of a CSV file"),
        (".", "name of a CSV file"),
        ("new.csv/labels.csv", "cannot be written"),
    ],
)
def test_an_output_that_would_lose_something_is_refused(saved, leaves, output, message):
    leaves.to_csv("new.csv")
    with pytest.raises(SystemExit, match=message):
        main([str(saved()), "new.csv", "-o", output])
    assert len(pd.read_csv("new.csv")) == 120


def test_the_file_holds_no_id_no_dropped_cell_and_no_row(saved, leaves):
    owners = [f"Doe{number % 2}" for number in range(120)]
    content = joblib.load(saved(frame=leaves.assign(owner=owners), label="species", drop=["owner"]))
    text = repr(content).casefold()
    assert ("lyon" in text, "doe" in text, "l17x" in text) == (True, False, False)
    real = {*zip(leaves.length, leaves.width, strict=True)}
    assert np.mean([(row[0], row[-1]) in real for row in content["rows"]]) < 0.1


def test_the_category_none_survives_pandas(saved, leaves):
    frame = leaves.assign(site=leaves.site.fillna("Nice").replace("Lyon", "None"))
    model = load_model(saved(frame=frame))
    frame.to_csv("new.csv", index=False)
    with pytest.warns(UserWarning, match='gaps are taken as "None"'):
        found = model.predict_proba(pd.read_csv("new.csv"))
    np.testing.assert_allclose(found, model.predict_proba("new.csv"))


def test_a_model_of_one_column_takes_that_column_alone(saved, leaves):
    model = load_model(saved(frame=leaves[["length", "species"]]))
    assert model.predict(leaves.length).tolist() == model.predict(leaves).tolist()
