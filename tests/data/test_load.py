import pytest

from ensemble_lab import load_dataset
from ensemble_lab.base.errors import InputError
from ensemble_lab.data.catalogue import catalogue


def test_load_dataset_gives_named_classes_and_shares_the_runs_cache(
    server, mirror, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ENSEMBLE_LAB_MIRROR", str(mirror))
    (tmp_path / "resources").mkdir()
    X, y = load_dataset("tiny")
    assert (len(X), list(X.columns)) == (90, ["x1", "x2", "x3", "x4"])
    assert y.tolist() == ["a"] * 30 + ["b"] * 30 + ["c"] * 30
    assert (tmp_path / "resources/tiny/part1.data").exists()
    assert server.requests == []


def test_elsewhere_load_dataset_writes_to_the_users_cache(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "home" / name)
    load_dataset("tiny")
    assert (tmp_path / "home/ensemble-lab/resources/tiny/part1.data").exists()
    assert not (tmp_path / "resources").exists()


def test_a_table_with_another_fingerprint_is_refused(load, tmp_path):
    path = tmp_path / "catalogue.yaml"
    path.write_text(path.read_text().replace(catalogue()["tiny"].fingerprint, "f" * 64))
    with pytest.raises(InputError, match="fingerprint"):
        load("upstream")


@pytest.mark.parametrize(
    ("name", "advice"), [("irsi", 'Did you mean "iris"'), ("digits", "not public.*datasets:")]
)
def test_a_set_that_cannot_be_had_is_refused_with_advice(name, advice):
    with pytest.raises(InputError, match=advice):
        load_dataset(name)
