"""Whatever goes wrong, the run ends with an undisturbed run's numbers."""

import random
import shutil
import time

import pytest

from ensemble_lab import load_model
from loopback import Server, write_catalogue
from project import TABLES, Project, kill, wait_until

# Makes every write of a job fail past its first bytes, as on a full disk.
FULL_DISK = """
import resource, sys
if ".snakemake/scripts" in sys.orig_argv[-1]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
"""

FAILING = """
class Classifier:
    def fit(self, X, y):
        raise RuntimeError("the flux capacitor is cold")
    def predict(self, X):
        pass
"""


def forget_tables(project):
    for stamp in project.results.glob("stamps/comparison-tables-*"):
        stamp.unlink()


def running(project, rule):
    logs = [*project.results.glob(f"logs/{rule}.log"), *project.results.glob(f"logs/{rule}/*/*")]
    return any(0 < log.read_text().count("Started") != log.read_text().count("Fin") for log in logs)


def test_ten_kills_at_random_moments_lose_nothing_and_change_no_number(undisturbed, tmp_path):
    project, moments, kept = Project.create(tmp_path).render_only(), random.Random(0), {}
    for turn in range(10):
        process = project.start("-p")
        # Counted in jobs, so that the kills are spread over the run on any machine.
        jobs = moments.randint(1, 3)
        assert wait_until(lambda n=jobs: project.terminal().count("  jobid:") >= n, process)
        # On a slow machine, the first jobs could be killed every time.
        assert turn < 6 or wait_until(project.stored, process)
        time.sleep(moments.uniform(0, 0.5))
        assert process.poll() is None
        kill(process)
        assert project.stored().items() >= kept.items()
        kept = project.stored()
    project.run()
    assert kept
    assert project.stored().items() >= kept.items()
    assert project.numbers() == undisturbed.numbers()
    assert not list(project.results.rglob("*.partial"))


def test_a_run_killed_in_training_and_in_aggregation_resumes(finished, undisturbed):
    next(finished.results.glob("predictions/flowers/ecoc/*")).unlink()
    shutil.rmtree(finished.results / "logs")
    forget_tables(finished)
    # The winner is chosen again after any training.
    kept = {path: inode for path, inode in finished.stored().items() if "winners" not in path.parts}
    for rule in ("train_together", "aggregate_comparison"):
        process = finished.start()
        assert wait_until(lambda rule=rule: running(finished, rule), process)
        kill(process)
    finished.run(*TABLES)
    assert finished.stored().items() > kept.items()
    models = (load_model(run.results / "models/flowers.joblib") for run in (finished, undisturbed))
    again, first = (model.predict_proba(finished.folder / "flowers.csv") for model in models)
    assert (again == first).all()
    assert finished.numbers() == undisturbed.numbers()


def test_two_runs_share_a_download_that_a_kill_cut_short(tmp_path):
    settings = {"datasets": {}, "comparison": {"datasets": []}, "strength": {"datasets": ["tiny"]}}
    project = Project.create(tmp_path / "shared", sources=["upstream"], **settings)
    calm = Project.create(tmp_path / "calm", sources=["pypi"], **settings)
    with Server() as server:
        project.environment = calm.environment = write_catalogue(tmp_path, server)
        server.fail("/tiny/part1.data", "stall")
        process = project.start()
        assert wait_until(server.stalled.is_set, process)
        assert "another run is writing to results/tiny" in project.run(succeeds=False)
        kill(process)
        server.requests.clear()
        tables = ("--until", "aggregate_strength")
        for process in [project.start(*tables), project.start("data", "--config", "run=other")]:
            project.finish(process)
        assert server.requests == ["/tiny/part1.data"]
        calm.run(*tables)
    (other,) = project.folder.glob("results/other/data/tiny/*")
    assert other.read_bytes() == (project.results / "data/tiny" / other.name).read_bytes()
    for name in ("tables/regressions.csv", "tables/held_out.csv"):
        assert (project.results / name).read_text() == (calm.results / name).read_text()


def test_a_full_disk_leaves_nothing_to_be_taken_for_a_result(finished, undisturbed, tmp_path):
    lost = next(finished.results.glob("predictions/flowers/forest/*"))
    lost.unlink()
    forget_tables(finished)
    (finished.results / "figures/strength_5.png").unlink()
    (tmp_path / "sitecustomize.py").write_text(FULL_DISK)
    finished.environment = {"PYTHONPATH": str(tmp_path)}
    finished.run("--keep-going", succeeds=False)
    assert not lost.exists()
    assert not (finished.results / "figures/strength_5.png").exists()
    kept = "figures/strength_5.pdf"
    assert (finished.results / kept).read_bytes() == (undisturbed.results / kept).read_bytes()
    assert not list(finished.results.rglob("*.partial"))
    finished.environment = {}
    finished.run(*TABLES)
    assert finished.numbers() == undisturbed.numbers()


@pytest.mark.parametrize("fault", ["is cut short", "belongs to another split"])
def test_a_spoilt_prediction_file_is_refused_by_name(finished, undisturbed, fault):
    first, second = sorted(finished.results.glob("predictions/flowers/forest/*"))
    first.write_bytes(first.read_bytes()[:-200] if "cut" in fault else second.read_bytes())
    forget_tables(finished)
    assert f"{first.relative_to(finished.folder)} {fault}" in finished.run(succeeds=False)
    assert finished.numbers() == undisturbed.numbers(), "the earlier tables stay"
    assert "aggregate_comparison" in finished.pending()


def test_the_terminal_shows_why_a_job_failed(finished):
    (finished.folder / "cold.py").write_text(FAILING)
    finished.configure(methods={"cold": {"estimator": "cold.Classifier"}})
    ending = finished.run(succeeds=False).splitlines()[-15:]
    assert any("RuntimeError: the flux capacitor is cold" in line for line in ending)
    assert "It was raised by methods.cold." in ending
    assert any("Add --keep-going" in line for line in ending)
