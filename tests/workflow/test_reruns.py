"""What Snakemake reruns. test_keys.py goes through the settings one by one."""

import shutil

import pytest

from project import Project

CLOSING = {"aggregate_comparison": 1, "draw_comparison": 1, "summarise": 1}
WINNER = {"winners/flowers": 1}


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
    assert stored(moved.pending()) == {"predictions/flowers/forest": 2} | WINNER


def test_lost_files_are_made_again_without_retraining_their_readers(finished):
    for folder in ("stamps", "splits", "scaling"):
        shutil.rmtree(finished.results / folder)
    next(finished.results.glob("predictions/flowers/ecoc/*")).unlink()
    assert stored(finished.pending()) == {
        "splits/flowers": 1,
        "scaling/flowers": 1,
        "predictions/flowers/ecoc": 1,
        **WINNER,
    }


def test_forced_training_reaches_the_tables(finished):
    assert finished.pending(forcerun={"train"}).keys() >= CLOSING.keys()


def test_forced_training_makes_lost_scalings_again(finished):
    shutil.rmtree(finished.results / "scaling")
    pending = stored(finished.pending(forcerun={"train"}))
    assert (pending["scaling/flowers"], pending["predictions/flowers/forest"]) == (1, 2)


def test_one_study_alone_keeps_the_other_if_that_is_trained(finished):
    shutil.rmtree(finished.results / "stamps")
    assert "aggregate_strength" in finished.pending("comparison")


def test_forcing_one_studys_figures_does_not_train_the_other(finished):
    finished.configure(strength={"trees": 21})
    pending = finished.pending("comparison", forcerun={"draw_comparison"})
    assert pending == {"draw_comparison": 1, "summarise": 1}


def test_more_repeats_train_only_batches_that_hold_new_ones(finished):
    finished.configure(comparison={"repeats": 3, "forest": {"repeats": 102}})
    assert finished.pending() == {
        "splits/flowers": 1,
        "scaling/flowers": 1,
        "predictions/flowers/forest": 50,
        "predictions/flowers/ecoc": 1,
        "predictions/flowers/ecoc-bw": 1,
        **WINNER,
        **CLOSING,
    }


def test_going_back_to_old_settings_restores_the_old_tables_without_training(finished, undisturbed):
    before, tables = finished.stored(), ("--until", "aggregate_comparison")
    finished.configure(comparison={"repeats": 1})
    finished.run(*tables)
    assert finished.numbers() != undisturbed.numbers()
    logs = [log.read_text() for log in finished.results.glob("logs/train_together/*/*")]
    assert [log.count("Repeat 0 is in") for log in logs if "Training" not in log] == [2]
    finished.configure()
    assert not (model := finished.results / "models/flowers.joblib").exists()
    assert finished.pending() == WINNER | CLOSING
    finished.run(*tables)
    assert model.exists()
    del before[next(path for path in before if "winners" in path.parts)]
    assert finished.numbers() == undisturbed.numbers()
    assert finished.stored().items() >= before.items()


def test_a_deleted_figure_is_only_drawn_again(finished):
    (finished.results / "figures/fig2_errors.png").unlink()
    assert finished.pending() == {"draw_comparison": 1, "summarise": 1}


@pytest.mark.parametrize(
    ("module", "edit", "rerun"),
    [
        (
            "display/style.py",
            "COLOUR = '#123456'",
            {"draw_comparison": 1, "draw_strength": 1, "summarise": 1},
        ),
        (
            "models/kernel.py",
            "TOLERANCE = 1",
            {
                "compile_kernels": 1,
                "train_together": 1,
                "keep_winner": 1,
                **CLOSING,
            },
        ),
        ("models/kernel.py", "# A comment.", {}),
    ],
)
def test_an_edit_to_the_code_reruns_what_imports_it(finished, tmp_path, module, edit, rerun):
    finished.copy_checkout(tmp_path / "checkout")
    with (finished.root / "src/ensemble_lab" / module).open("a") as source:
        print(edit, file=source)
    # The copy's scripts are newer than the tables, which Snakemake then makes again.
    for file in ("tables/*", "figures/*", "report.html", "summary.md", "run.json"):
        for path in finished.results.glob(file):
            path.touch()
    assert finished.listed() == rerun
