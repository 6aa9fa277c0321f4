import sys

import pytest
import yaml

from ensemble_lab.plan.run import Plan
from ensemble_lab.plan.settings import resolve_settings
from project import ROOT, merged, shipped_table

DEFAULTS = yaml.safe_load((ROOT / "config.yaml").read_text())


@pytest.fixture
def resolve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", sys.path.copy())
    shipped_table("iris").to_csv("flowers.csv", index=False)

    def resolve(config_files=(), **changes):
        schema = ROOT / "workflow/schemas/config.schema.yaml"
        return resolve_settings(merged(DEFAULTS, changes), schema, config_files)

    return resolve


@pytest.fixture
def plan(resolve, tmp_path):
    def plan(targets=(), versions=None, **changes):
        settings = resolve(**changes)
        return Plan(
            settings,
            DEFAULTS["presets"][settings["preset"]],
            targets=targets,
            code_folders=[tmp_path],
            version_of=(versions or {}).get,
        )

    return plan
