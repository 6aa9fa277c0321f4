"""Short jobs of training share a process, and keep their own files."""

import pytest

from ensemble_lab.workflow.plans.comparison import BUNDLE_SECONDS
from project import ROOT, Project, comparison_plan, training_jobs

BROKEN = "raise OSError('libgomp is missing')"
IMPORTER = """
module lab:
    snakefile: "{root}/Snakefile"

use rule * from lab as lab_*

use rule train from lab as lab_train with:
    params:
        stream=["mine"],
"""
TRAINED = ("--until", "train")


def stored(project, method):
    return {path: inode for path, inode in project.stored().items() if path.parent.name == method}


@pytest.mark.parametrize("repeats", [3, 12])
def test_a_bundle_is_short_and_on_one_block_and_no_job_is_in_two(repeats):
    settings = {"datasets": ["iris", "vehicle", "letter"], "repeats": repeats}
    plan = comparison_plan(preset="nested", comparison=settings)
    bundles = [bundle for name in plan.sets for bundle in plan.bundles(name)]
    jobs = [job for bundle in bundles for job in bundle]
    assert all(jobs.count(job) == 1 and job in training_jobs(plan) for job in jobs)
    for bundle in bundles:
        assert sum(plan.training_cost(job).seconds - 1 for job in bundle) <= BUNDLE_SECONDS
        assert len({plan.training_files(job)["splits"] for job in bundle}) == 1
    assert sum(job.dataset == "iris" for job in jobs) > 2 * len(plan.bundles("iris")) > 0


def test_a_users_method_and_one_with_its_own_size_of_job_stay_apart():
    methods = ["forest", "ecoc", "knn", "svm", "near"]
    plan = comparison_plan(
        methods={"svm": {"estimator": "sklearn.svm.SVC"}, "near": {"method": "knn"}},
        comparison={"datasets": ["iris"], "methods": methods, "forest": {"splits_per_job": 2}},
    )
    assert [[job.method for job in bundle] for bundle in plan.bundles("iris")] == [["knn", "ecoc"]]


def test_a_failure_stops_no_other_and_the_next_run_trains_only_what_is_missing(finished):
    finished.configure(comparison={"methods": ["boosting", "ecoc", "ecoc-bw"]})
    (library := finished.folder / "site-packages").mkdir()
    (library / "lightgbm.py").write_text(BROKEN)
    finished.environment = {"PYTHONPATH": f"{library}:{finished.variables()['PYTHONPATH']}"}
    for path in stored(finished, "ecoc"):
        path.unlink()
    kept = finished.stored()
    terminal = finished.run("--keep-going", succeeds=False)
    assert "libgomp is missing" in terminal
    assert "These leave out the method boosting." in terminal
    assert stored(finished, "ecoc")
    assert finished.stored().items() > kept.items()

    finished.environment, kept = {}, finished.stored()
    finished.run(*TRAINED)
    assert finished.stored() == kept | stored(finished, "boosting") != kept


@pytest.mark.parametrize("rule", ["train", "train_together", "normalize"])
def test_forcing_trains_them_again(finished, rule):
    before = {path: path.stat().st_mtime_ns for path in stored(finished, "ecoc")}
    finished.run(*TRAINED, "-R", rule)
    assert before
    assert all(path.stat().st_mtime_ns > time for path, time in before.items())


def test_they_get_the_params_that_an_importing_workflow_gives_to_train(tmp_path):
    (tmp_path / "Snakefile").write_text(IMPORTER.format(root=ROOT))
    jobs = Project(tmp_path, root=tmp_path).dry_run("lab_comparison", settings={}).jobs
    given = [params for job in jobs for params in job.params.get("other_jobs", {}).values()]
    assert {params["stream"][0] for params in given} == {"mine"}
