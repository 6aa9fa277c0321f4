"""Only an unchanged preset is published."""

import pytest

from ensemble_lab.base.errors import InputError
from ensemble_lab.run.kind import departures
from ensemble_lab.run.published import require_unchanged_preset
from project import Project, planned


def test_the_paper_preset_is_the_papers_protocol_and_may_be_published(plan):
    paper = plan(["publish"], preset="paper", comparison={"forest": {"splits_per_job": 50}})
    run = paper["summarise"][0].params.run
    assert run["protocol"]["paper_protocol"] == ["comparison", "strength"]
    assert run["protocol"]["custom_settings"] == []
    assert len(run["datasets"]) == 26
    assert len(paper["publish"]) == 1


@pytest.mark.parametrize("option", ["forcerun", "until"])
def test_publish_refuses_the_quick_preset_however_it_is_reached(tmp_path, option):
    with pytest.raises(SystemExit, match="publish takes only the full paper preset"):
        Project(tmp_path).dry_run(settings={}, **{option: {"publish"}})


@pytest.mark.parametrize(
    ("changes", "key", "still_paper"),
    [
        ({"comparison": {"repeats": 9}}, "comparison.repeats", ["strength"]),
        ({"presets": {"paper": {"strength": {"trees": 300}}}}, "strength.trees", ["comparison"]),
        ({"strength": {"ensemble": "extra-trees"}}, "strength.ensemble", ["comparison"]),
        ({"comparison": {"ecoc": {"code": "sparse"}}}, "comparison.ecoc.code", ["strength"]),
        ({"comparison": {"ecoc": {"stopping": "cap"}}}, "comparison.ecoc.stopping", ["strength"]),
        ({"strength": {"forests": {"repeats": 1}}}, "strength.forests", ["comparison"]),
        ({"strength": {"forests": {"repeats": 0}}}, "strength.forests", ["comparison", "strength"]),
        ({"exclude": ["mnist"]}, "exclude", ["comparison"]),
        ({"datasets": {"iris": {"path": "flowers.csv"}}}, "datasets", ["strength"]),
        ({"comparison": {"tuning": "inner"}}, "comparison.tuning", ["strength"]),
        ({"comparison": {"folds": 5}}, "comparison.folds", ["strength"]),
        ({"comparison": {"control": "ecoc"}}, "comparison.control", ["comparison", "strength"]),
        ({"style": {"notes": False}}, "style", ["comparison", "strength"]),
        ({"seed": 1}, "seed", ["comparison", "strength"]),
        (
            {"methods": {"m": {"estimator": "sklearn.svm.SVC"}}},
            "methods",
            ["comparison", "strength"],
        ),
    ],
)
def test_changed_settings_are_not_published(changes, key, still_paper):
    run = planned(preset="paper", **changes)
    assert run.kind["protocol"]["paper_protocol"] == still_paper
    with pytest.raises(InputError, match=f"differ from it: {key}"):
        require_unchanged_preset(run.settings, run.defaults)


@pytest.mark.parametrize(
    ("preset", "sets", "methods"), [("replication", 18, 4), ("robustness", 9, 8)]
)
def test_the_brief_presets_keep_the_papers_protocol_and_are_published_only_unchanged(
    plan, preset, sets, methods
):
    jobs = plan(["publish"], preset=preset)
    run = jobs["summarise"][0].params.run
    comparison = run["settings"]["comparison"]
    assert (len(run["datasets"]), len(comparison["methods"])) == (sets, methods)
    assert departures(run["settings"], "comparison") == ["datasets"]
    assert run["protocol"]["paper_protocol"] == []
    with pytest.raises(SystemExit, match=r"differ from it: comparison\.repeats"):
        plan(["publish"], preset=preset, presets={preset: {"comparison": {"repeats": 2}}})
