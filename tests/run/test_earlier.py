"""No run takes the place of another table's, and no result is lost or left to look current."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from ensemble_lab.base.files import content_of, write
from ensemble_lab.run.earlier import set_aside
from ensemble_lab.run.run_file import write_run
from ensemble_lab.workflow.command import snakemake_command
from project import TINY, Project, shipped_table


@pytest.fixture(autouse=True)
def months(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for rows, month in enumerate(("jan", "feb", "mar"), start=140):
        write(Path(month, "data.csv"), shipped_table("iris")[:rows].to_csv(index=False))


def finish(run, file, **more):
    """As much of a finished run as says whose it is."""
    record = {"settings": {"datasets": {"data": {"path": file}}}, "studies": {}, "protocol": {}}
    facts = {"data": {"content": content_of(Path(file))}}
    write_run(Path("results", run), record | {"datasets": facts} | more)


def run_of(*arguments):
    command = snakemake_command(["--data", *arguments])
    return json.loads(Path(command[command.index("--configfile") + 1]).read_text())["run"]


def test_another_table_of_the_same_name_gets_a_folder_of_its_own(capsys):
    finish(run_of("jan/data.csv"), "jan/data.csv")
    assert not capsys.readouterr().err
    finish(run_of("feb/data.csv"), "feb/data.csv")
    assert "results/data holds another table's run" in capsys.readouterr().err
    assert [run_of(f"{month}/data.csv") for month in ("jan", "feb", "mar")] == [
        "data",
        "data-2",
        "data-3",
    ]
    Path("jan/data.csv").unlink()
    assert run_of("mar/data.csv") == "data-3"


def test_a_run_that_the_user_names_may_be_replaced(capsys):
    finish("data", "jan/data.csv")
    Path("my.yaml").write_text("run: data")
    for naming in (["--config", "run=data"], ["--configfile", "my.yaml"]):
        assert run_of("feb/data.csv", *naming) == "data"
    assert not capsys.readouterr().err


def test_a_table_that_is_edited_or_moved_keeps_its_run():
    finish("data", "jan/data.csv")
    shutil.move("jan", "old/january")
    assert run_of("old/january/data.csv") == "data"
    finish("data", "old/january/data.csv")
    Path("old/january/data.csv").write_text("x,kind")
    assert run_of(str(Path("old/january/data.csv").absolute())) == "data"


def test_a_copy_that_may_be_edited_next_does_not_take_over_the_run():
    finish("data", "jan/data.csv")
    shutil.copy("jan/data.csv", "mar")
    assert run_of("mar/data.csv") == "data-2"


def test_a_table_named_like_a_preset_leaves_that_presets_run_alone():
    finish("data", "jan/data.csv", settings={"datasets": {}})
    assert run_of("jan/data.csv") == "data-2"


@pytest.mark.parametrize(
    ("config", "run", "refused"),
    [
        ("jan/tiny.yaml", None, True),
        ("jan.yaml tiny.yaml", None, True),
        ("tiny.yaml", None, False),
        ("jan/tiny.yaml", "tiny", False),
    ],
)
def test_another_config_of_the_same_name_must_name_the_run_to_replace_it(config, run, refused):
    finish("tiny", "jan/data.csv", config=config)
    settings = {"preset": "nested", "run": run, "datasets": {"data": {"path": "feb/data.csv"}}}
    Path("tiny.yaml").write_text(yaml.safe_dump(settings | {"comparison": {"methods": ["knn"]}}))
    if refused:
        with pytest.raises(SystemExit, match=r"run of jan/data\.csv.*add --config run=tiny"):
            Project(Path.cwd()).dry_run()
    else:
        assert Project(Path.cwd()).pending()["summarise"] == 1


def test_nothing_that_is_set_aside_replaces_what_is_there():
    finish("data", "jan/data.csv")
    labels = Path("results/data/predicted/data.csv")
    for content in "ab":
        write(labels, content)
        place = set_aside(Path("results/data"), [labels])
    assert sorted(file.read_text() for file in place.glob("predicted/*")) == ["a", "b"]


def test_labels_and_an_ended_study_are_moved_aside_and_the_run_says_where(finished):
    results, new = finished.results, finished.folder / "new.csv"
    flowers = shipped_table("iris").rename_axis("sample_id")
    figure, page = (
        (results / name).read_bytes() for name in ("figures/forests.png", "report.html")
    )

    def run(predict):
        entry = TINY["datasets"]["flowers"] | {"predict": predict}
        finished.configure(datasets={"flowers": entry}, strength={"datasets": []})
        before = {*results.glob("earlier/*")}
        terminal = finished.run()
        (place,) = {*results.glob("earlier/*")} - before
        assert f"results/tiny/earlier/{place.name}" in terminal
        return place

    def labels(folder):
        return (folder / "predicted/flowers.csv").read_text()

    flowers[:2].to_csv(new)
    place = run("new.csv")
    assert (place / "figures/forests.png").read_bytes() == figure
    assert (place / "report.html").read_bytes() == page
    assert (place / "tables/regressions.csv").exists()
    assert not (results / "tables/regressions.csv").exists()
    first = labels(results)
    assert first.startswith("row,sample_id,predicted,")

    flowers[148:].to_csv(new)
    place = run("new.csv")
    assert labels(place) == first
    assert "2 rows of new.csv" in (place / "report.html").read_text()
    second = labels(results)
    assert '\n1,"148",virginica,' in second

    (results / "predicted/mine.csv").write_text("a copy")
    assert labels(run(None)) == second
    assert [file.name for file in results.glob("predicted/*")] == ["mine.csv"]
