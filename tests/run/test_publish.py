"""Only an unchanged preset is published."""

import pytest

from ensemble_lab.base.errors import InputError
from ensemble_lab.run.kind import departures
from ensemble_lab.run.published import require_unchanged_preset
from ensemble_lab.studies.study import studies
from ensemble_lab.studies.view import Shows
from project import Project, planned


def test_the_paper_preset_is_the_papers_protocol_and_may_be_published(plan):
    paper = plan(["publish"], preset="paper", comparison={"forest": {"splits_per_job": 50}})
    run = paper["summarise"][0].params.run
    assert run["protocol"]["kinds"] == {"comparison": "paper", "strength": "paper"}
    assert run["protocol"]["changed"] == []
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
    assert [name for name, view in run.views.items() if Shows.VERDICTS in view.shows] == still_paper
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
    assert "paper" not in run["protocol"]["kinds"].values()
    with pytest.raises(SystemExit, match=r"differ from it: comparison\.repeats"):
        plan(["publish"], preset=preset, presets={preset: {"comparison": {"repeats": 2}}})


@pytest.mark.parametrize("edit", [{"seed": 7}, {"style": {"width": 3.4, "notes": True}}])
def test_an_edit_to_config_yaml_is_not_published(edit):
    run = planned(preset="replication", **edit)
    with pytest.raises(InputError, match=f"differ from it: {next(iter(edit))}"):
        require_unchanged_preset(run.settings, run.defaults | edit)


@pytest.mark.parametrize(("study", "key"), [("comparison", "repeats"), ("strength", "trees")])
def test_an_edit_to_a_protocol_gets_no_verdicts_and_is_not_published(monkeypatch, study, key):
    monkeypatch.setitem(studies()[study].protocol, key, 300)
    run = planned(preset="paper")
    assert run.views[study].shows == Shows.PAPER
    assert run.views[study].caveat() == "Paper preset, own data or changed settings"
    with pytest.raises(InputError, match=f"differ from it: {study}/protocol.yaml"):
        require_unchanged_preset(run.settings, run.defaults)
