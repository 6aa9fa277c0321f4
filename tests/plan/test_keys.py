"""A change reruns what depends on it, and no more."""

from pathlib import Path

import pytest

from project import shipped_table

ECOC = {"predictions/ecoc", "predictions/ecoc-bw"}
PREDICTIONS = {"predictions/forest", *ECOC}
SEARCHES = {"subforests", "checks"}
SPLITS = {"splits", "scaling"}

MINE = """
from sklearn.tree import DecisionTreeClassifier

def make():
    from keyed_depth import DEPTH
    return DecisionTreeClassifier(max_depth=DEPTH)
"""


def stored(plan):
    return {job.output for job in plan.jobs.by_key.values() if job.output.endswith(".npz")}


def kinds(paths):
    parts = [path.split("/") for path in paths]
    return {f"predictions/{part[2]}" if part[0] == "predictions" else part[0] for part in parts}


def sets(paths):
    return {path.split("/")[1] for path in paths}


@pytest.mark.parametrize(
    ("changes", "rerun"),
    [
        ({"seed": 1}, {*SPLITS, *PREDICTIONS, "votes", *SEARCHES}),
        ({"sources": ["pypi"], "mirror": "elsewhere", "run": "other"}, set()),
        ({"exclude": ["iris", "letter"]}, set()),
        ({"comparison": {"train_fraction": 0.3}}, {*SPLITS, *PREDICTIONS}),
        ({"comparison": {"forest": {"trees": [10]}}}, {"predictions/forest"}),
        ({"comparison": {"ecoc": {"decoding": "hamming"}}}, ECOC),
        ({"comparison": {"fair": {"resamples": 99}}}, set()),
        ({"strength": {"train_fraction": 0.5}}, {*SPLITS, "votes", *SEARCHES}),
        ({"strength": {"trees": 99}}, {"votes", *SEARCHES}),
        ({"strength": {"sizes": [50, 60]}}, {"subforests"}),
        ({"strength": {"search": {"mutation": 0.1}}}, SEARCHES),
        ({"strength": {"fair": {"halvings": 9}}}, {"checks"}),
        ({"methods": {"svm": {"estimator": "sklearn.svm.SVC"}}}, {"predictions/svm"}),
        ({"versions": {"numba": "99"}}, {*ECOC, *SEARCHES}),
    ],
)
def test_a_setting_reruns_what_depends_on_it(plan, changes, rerun):
    before, after = plan(), plan(**changes)
    assert kinds(stored(after) - stored(before)) == rerun
    assert after.summary.job.key != before.summary.job.key


def test_adding_or_editing_a_table_reruns_that_set_alone(plan):
    own = {"datasets": {"flowers": {"path": "flowers.csv"}}}
    first = stored(plan(**own))
    assert sets(first - stored(plan())) == {"flowers"}
    table = shipped_table("iris")
    table.to_csv("flowers.csv", index=False, sep=";", decimal=",")
    assert stored(plan(**own)) == first
    table.iloc[0, 0] += 0.1
    table.to_csv("flowers.csv", index=False)
    assert stored(plan(**own)) - first == {p for p in stored(plan(**own)) if "/flowers/" in p}


def test_editing_a_file_that_a_method_imports_reruns_that_method_alone(plan):
    own = {"methods": {"mine": {"estimator": "keyed_method.make"}}}
    Path("keyed_method.py").write_text(MINE)
    Path("keyed_depth.py").write_text("DEPTH = 2")
    first = stored(plan(**own))
    Path("keyed_depth.py").write_text("DEPTH = 2  # a comment")
    assert stored(plan(**own)) == first
    Path("keyed_depth.py").write_text("DEPTH = 3")
    assert kinds(stored(plan(**own)) - first) == {"predictions/mine"}
