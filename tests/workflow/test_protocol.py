import pytest
import yaml

from ensemble_lab.base.errors import InputError
from ensemble_lab.run.context import Context
from ensemble_lab.run.protocol import departures, describe_protocol, require_unchanged_preset
from ensemble_lab.run.settings import resolve_settings
from project import ROOT, Project, merged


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
    config = merged(
        yaml.safe_load((ROOT / "config.yaml").read_text()), {"preset": "paper", **changes}
    )
    settings = resolve_settings(config, ROOT / "workflow/schemas/config.schema.yaml")
    protocol = describe_protocol(settings, config["presets"]["paper"], "comparison", "strength")
    assert protocol["paper_protocol"] == still_paper
    with pytest.raises(InputError, match=f"differ from it: {key}"):
        require_unchanged_preset(settings, config["presets"]["paper"])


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
    assert {key.partition(".")[2] for key in departures(run["settings"], "comparison")} == {
        "datasets"
    }
    assert run["protocol"]["paper_protocol"] == []
    with pytest.raises(SystemExit, match=r"differ from it: comparison\.repeats"):
        plan(["publish"], preset=preset, presets={preset: {"comparison": {"repeats": 2}}})


def test_a_users_method_replaces_the_presets_of_that_name(plan):
    mine = {"ecoc-cap": {"estimator": "sklearn.svm.SVC"}}
    run = plan(preset="robustness", methods=mine)["summarise"][0].params.run
    assert run["settings"]["methods"]["ecoc-cap"] == mine["ecoc-cap"]
    assert run["settings"]["methods"]["ecoc-bw-cap"]["stopping"] == "cap"


def test_a_built_in_method_keeps_its_label_when_only_its_options_change(plan):
    methods = {
        "svm": {"method": "svm", "params": {"kernel": "poly"}},
        "knn": {"estimator": "sklearn.neighbors.KNeighborsClassifier", "params": {"p": 1}},
        "guided-forest": {"method": "guided-forest", "trees": [5]},
        "logistic": {"method": "knn"},
        "boosting": {"estimator": "sklearn.naive_bayes.GaussianNB"},
    }
    jobs = plan(preset="nested", datasets={"a": {"path": "flowers.csv"}}, methods=methods)
    drawing = jobs["draw_comparison"][0].params
    labels = [*map(Context.of(drawing.protocol).label_of, methods)]
    assert labels == ["SVM", "k-NN", "Guided forest", "logistic", "boosting"]
    assert any(figure.caption.startswith("SVM: ") for figure in drawing.figures)


def test_resources_grow_with_the_data_and_with_each_retry(plan):
    strength = {"datasets": ["diabetes", "mnist"], "trees": 5000}
    jobs = plan(comparison={"datasets": []}, strength=strength)
    small, large = sorted(jobs["grow_forest"], key=lambda job: job.wildcards.dataset)
    assert small.priority < large.priority
    assert small.threads == 1 < large.threads
    first = large.resources
    large.attempt = 2
    for resource in ("mem_mb", "runtime"):
        assert small.resources[resource] < first[resource] < large.resources[resource]


def test_cheap_splits_share_a_job_and_costly_ones_do_not(plan):
    settings = {"datasets": ["iris", "waveform"], "methods": ["ecoc", "svm", "slow"]}
    svm = {"estimator": "sklearn.svm.SVC"}
    methods = {"svm": svm, "slow": svm | {"splits_per_job": 1}}
    jobs = plan(preset="paper", comparison=settings, methods=methods, strength={"datasets": []})
    batches = [(job.wildcards.dataset, job.wildcards.method) for job in jobs["train"]]
    assert [batches.count(("iris", method)) for method in ("ecoc", "svm", "slow")] == [1, 2, 10]
    assert batches.count(("waveform", "ecoc")) == 10
