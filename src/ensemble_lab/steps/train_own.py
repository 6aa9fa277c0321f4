"""Train a user's method on a split."""

from typing import Any

from ensemble_lab.comparison.run_own import run_own
from ensemble_lab.errors import InputError
from ensemble_lab.own_methods.build import Spec
from ensemble_lab.own_methods.importing import look_in
from ensemble_lab.own_methods.sources import method_code
from ensemble_lab.steps.task import Task
from ensemble_lab.steps.training import log, train_batch


def run(task: Task, name: str, method: Spec, code: str, folders: list[str], **batch: Any) -> None:
    key = f"methods.{name}"
    look_in(folders)
    if method_code(method, key) != code:
        raise InputError(f"The code of {key} changed while this run was under way. Start it again.")
    train_batch(task, run_own, method=method, key=key, progress=log.info, **batch)
