"""What Snakemake reruns. tests/plan/test_keys.py goes through the settings one by one."""

import shutil

import pytest

from project import ROOT, Project

CLOSING = {"comparison-tables": 1, "comparison-figures": 1, "summary": 1}


def stored(pending):
    return {folder: jobs for folder, jobs in pending.items() if "/" in folder}


def test_a_second_run_does_nothing(finished):
    assert "Nothing to be done" in finished.run()


def test_touching_moving_and_losing_metadata_train_nothing_and_hide_no_change(finished):
    shutil.rmtree(finished.folder / ".snakemake")
    # Inputs last, so that each is newer than what was made from it.
    for pattern in ("*", "*/scaling/*/*", "*/votes/*/*", "*/splits/*/*", "*/data/*/*", "flowers*"):
        for path in finished.folder.rglob(pattern):
            path.touch()
    moved = Project(finished.folder.rename(finished.folder.with_name("moved")))
    assert stored(moved.pending()) == {}
    moved.configure(comparison={"forest": {"trees": [3, 7]}})
    assert stored(moved.pending()) == {"predictions/flowers/forest": 2}


def test_lost_files_are_made_again_without_retraining_their_readers(finished):
    for folder in ("stamps", "splits", "scaling"):
        shutil.rmtree(finished.results / folder)
    next(finished.results.glob("predictions/flowers/ecoc/*")).unlink()
    assert stored(finished.pending()) == {
        "splits/flowers": 1,
        "scaling/flowers": 1,
        "predictions/flowers/ecoc": 1,
    }


def test_forced_training_reaches_the_tables(finished):
    assert finished.pending("--forcerun", "train").keys() >= CLOSING.keys()


def test_one_study_alone_keeps_the_other_if_that_is_trained(finished):
    shutil.rmtree(finished.results / "stamps")
    assert "strength-tables" in finished.pending("comparison")


def test_more_repeats_train_the_new_ones_and_one_part_filled_batch(finished):
    finished.configure(comparison={"repeats": 3, "forest": {"repeats": 102}})
    assert finished.pending() == {
        "splits/flowers": 1,
        "scaling/flowers": 1,
        "predictions/flowers/forest": 50,
        "predictions/flowers/ecoc": 1,
        "predictions/flowers/ecoc-bw": 1,
        **CLOSING,
    }


def test_going_back_to_old_settings_restores_the_old_tables_without_training(finished, undisturbed):
    before = finished.stored()
    finished.configure(comparison={"repeats": 1})
    finished.run()
    assert finished.numbers() != undisturbed.numbers()
    finished.configure()
    finished.run()
    assert finished.numbers() == undisturbed.numbers()
    assert finished.stored() == before


def test_a_deleted_figure_is_only_drawn_again(finished):
    (finished.results / "figures/fig2_errors.png").unlink()
    assert finished.pending() == {"comparison-figures": 1, "summary": 1}


@pytest.mark.parametrize(
    ("module", "edit", "rerun"),
    [
        (
            "report/style.py",
            "COLOUR = '#123456'",
            {"comparison-figures": 1, "strength-figures": 1, "summary": 1},
        ),
        (
            "models/kernel.py",
            "TOLERANCE = 1",
            {
                "network-kernels": 1,
                "predictions/flowers/ecoc": 2,
                "predictions/flowers/ecoc-bw": 2,
                **CLOSING,
            },
        ),
        ("models/kernel.py", "# A comment.", {}),
    ],
)
def test_an_edit_to_the_code_reruns_what_imports_it(finished, tmp_path, module, edit, rerun):
    finished.root = tmp_path / "checkout"
    for folder in ("src", "workflow", "profiles", "envs"):
        shutil.copytree(ROOT / folder, finished.root / folder)
    for file in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / file, finished.root)
    with (finished.root / "src/ensemble_lab" / module).open("a") as source:
        print(edit, file=source)
    assert finished.pending() == rerun
