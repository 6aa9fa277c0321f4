import pytest

from ensemble_lab import digests
from ensemble_lab.errors import InputError
from ensemble_lab.steps import __main__ as steps
from ensemble_lab.steps import split


def test_an_edit_during_a_job_voids_its_output(tmp_path, monkeypatch):
    source = tmp_path / "split.py"
    source.write_text("VALUE = 1")
    monkeypatch.setattr(digests, "_path", lambda module: source)

    def run_and_edit(task):
        task.destination.touch()
        source.write_text("VALUE = 2")

    monkeypatch.setattr(split, "run", run_and_edit)
    try:
        digests.read_code_anew()
        order = {"step": "split", "code": digests.code_digest("steps.split"), "arguments": {}}
        with pytest.raises(InputError, match="code changed"):
            steps._run(order | {"folder": tmp_path, "output": "out.npz"}, threads=1)
    finally:
        digests.read_code_anew()
    assert not (tmp_path / "out.npz").exists()
