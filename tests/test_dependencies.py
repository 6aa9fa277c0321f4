"""The three lists of libraries agree with the code and with each other."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ensemble_lab.imports import read_source
from ensemble_lab.methods.method import built_in_methods
from project import ROOT

LISTED = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
DECLARED = {each.name: each.specifier for each in map(Requirement, LISTED)}
PINS = re.findall(r"^(\S+)==(\S+)$", (ROOT / "envs/requirements.txt").read_text(), re.MULTILINE)
PINNED = {canonicalize_name(name): version for name, version in PINS}
*FROM_CONDA, FROM_PIP = yaml.safe_load((ROOT / "envs/conda.yaml").read_text())["dependencies"]
CONDA = {
    name.removesuffix("-base"): version.lstrip("=")
    for name, _, version in (line.partition("=") for line in [*FROM_CONDA, *FROM_PIP["pip"]])
    if name not in ("python", "pip")
}


def test_what_is_declared_is_what_is_imported():
    files = [*ROOT.glob("src/**/*.py"), *ROOT.glob("workflow/**/*.py")]
    modules = {name for file in files for name in read_source(file.read_bytes())[1]}
    for file in ROOT.glob("workflow/**/*.smk"):
        modules.update(re.findall(r"^(?:from|import) (\w+)", file.read_text(), re.MULTILINE))
    # The baselines name their estimators.
    modules.update(code.name for method in built_in_methods().values() for code in method.uses)
    tops = {name.partition(".")[0] for name in modules} - {*sys.stdlib_module_names, "ensemble_lab"}
    providers = packages_distributions()
    assert {canonicalize_name(providers[top][0]) for top in tops} == set(DECLARED)


@pytest.mark.parametrize("name", DECLARED)
def test_the_pinned_version_is_one_that_is_allowed(name):
    assert PINNED[name] in DECLARED[name]


@pytest.mark.parametrize("name", CONDA)
def test_conda_has_the_pinned_version_down_to_its_minor_number(name):
    assert name in DECLARED
    assert "." in CONDA[name]
    assert f"{PINNED[name]}.".startswith(f"{CONDA[name]}.")


def test_conda_lacks_only_what_no_job_imports():
    snakemakes = {"snakemake", "snakemake-interface-logger-plugins"}
    assert set(DECLARED) - set(CONDA) == {*snakemakes, "jsonschema", "packaging", "psutil", "rich"}


def test_numba_is_bounded_at_the_pinned_series():
    major, minor, _ = PINNED["numba"].split(".")
    assert f"{major}.{int(minor) + 1}" not in DECLARED["numba"]
