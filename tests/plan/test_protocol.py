import pytest

from ensemble_lab.errors import InputError


def protocol(plan):
    return plan.summary.job.arguments["run"]["protocol"]


def test_the_paper_preset_is_the_papers_protocol_and_may_be_published(plan):
    paper = plan(["publish"], preset="paper", comparison={"forest": {"splits_per_job": 5}})
    assert protocol(paper)["paper_protocol"] == ["comparison", "strength"]
    assert protocol(paper)["custom_settings"] == []
    assert len(paper.datasets) == 26


@pytest.mark.parametrize(
    ("changes", "key", "still_paper"),
    [
        ({"comparison": {"repeats": 9}}, "comparison.repeats", ["strength"]),
        ({"presets": {"paper": {"strength": {"trees": 300}}}}, "strength.trees", ["comparison"]),
        ({"exclude": ["mnist"]}, "exclude", ["comparison"]),
        ({"datasets": {"iris": {"path": "flowers.csv"}}}, "datasets", ["strength"]),
        ({"seed": 1}, "seed", ["comparison", "strength"]),
        (
            {"methods": {"m": {"estimator": "sklearn.svm.SVC"}}},
            "methods",
            ["comparison", "strength"],
        ),
    ],
)
def test_changed_settings_are_not_published(plan, changes, key, still_paper):
    assert protocol(plan(preset="paper", **changes))["paper_protocol"] == still_paper
    with pytest.raises(InputError, match=f"differ from it: {key}"):
        plan(["publish"], preset="paper", **changes)


def test_resources_grow_with_the_data_and_with_each_retry(plan):
    jobs = plan(preset="paper").jobs.by_key.values()
    forests = {job.output.split("/")[1]: job.cost for job in jobs if job.step == "grow_forest"}
    small, large = forests["diabetes"], forests["mnist"]
    assert small.priority < large.priority
    assert small.threads == 1 < large.threads
    assert small.memory(1) < large.memory(1) < large.memory(2)
    assert small.minutes(1) < large.minutes(1) < large.minutes(2)
