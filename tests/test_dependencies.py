"""The three lists of libraries agree with the code and with each other."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ensemble_lab.base.imports import read_source
from ensemble_lab.methods.method import built_in_methods
from project import ROOT

LISTED = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
PINS = re.findall(r"^\w.*", (ROOT / "envs/requirements.txt").read_text(), re.MULTILINE)


def applying(lines, python="3.11.7", system="Linux", machine="x86_64"):
    """The requirements for a system, by default that of the published figures."""
    environment = {
        "python_full_version": python,
        "python_version": python.rpartition(".")[0],
        "sys_platform": system.lower(),
        "platform_machine": machine,
    }
    requirements = map(Requirement, lines)
    return [each for each in requirements if not each.marker or each.marker.evaluate(environment)]


def pinned(*system):
    return {
        canonicalize_name(each.name): str(each.specifier).removeprefix("==")
        for each in applying(PINS, *system)
    }


SYSTEMS = [
    ("3.11.2", "Linux", "x86_64"),
    ("3.11.7", "Linux", "x86_64"),
    ("3.13.0", "Darwin", "x86_64"),
    ("3.14.0", "Darwin", "arm64"),
    ("3.15.0", "Linux", "aarch64"),
]
DECLARED = {each.name: each.specifier for each in applying(LISTED)}
PINNED = pinned()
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
    ours = {package.name for package in (ROOT / "src").iterdir()}
    tops = {name.partition(".")[0] for name in modules} - {*sys.stdlib_module_names, *ours}
    providers = packages_distributions()
    assert {canonicalize_name(providers[top][0]) for top in tops} == set(DECLARED)


@pytest.mark.parametrize("system", SYSTEMS, ids="-".join)
def test_each_system_has_one_pin_for_each_package_and_it_is_allowed(system):
    pins = pinned(*system)
    assert pins.keys() == PINNED.keys()
    assert len(applying(PINS, *system)) == len(pins)
    for each in applying(LISTED, *system):
        assert pins[each.name] in each.specifier, each


@pytest.mark.parametrize("name", CONDA)
def test_conda_has_the_pinned_version_down_to_its_minor_number(name):
    assert name in DECLARED
    assert "." in CONDA[name]
    assert f"{PINNED[name]}.".startswith(f"{CONDA[name]}.")


def test_conda_lacks_only_what_no_job_imports():
    snakemakes = {"snakemake", "snakemake-interface-logger-plugins"}
    assert set(DECLARED) - set(CONDA) == {*snakemakes, "jsonschema", "packaging", "psutil"}


def test_numba_is_bounded_at_the_pinned_series():
    major, minor, _ = PINNED["numba"].split(".")
    assert f"{major}.{int(minor) + 1}" not in DECLARED["numba"]


def make_says(folder, python, system, machine, libc=("glibc", "2.28"), compiler="true"):
    """What `make run` prints on a pretended system, and whether it goes on to install."""
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    shutil.copytree(ROOT / "envs", folder / "envs")
    (folder / "sitecustomize.py").write_text(
        "import platform\n"
        f"platform.python_version = lambda: {python!r}\n"
        f"platform.system = lambda: {system!r}\n"
        f"platform.machine = lambda: {machine!r}\n"
        f"platform.libc_ver = lambda: {libc!r}\n"
    )
    (folder / "venv.py").write_text("raise SystemExit('would install')")
    done = subprocess.run(
        ["make", "--silent", "run", f"PYTHON={sys.executable}"],
        cwd=folder,
        env={"PATH": os.environ["PATH"], "PYTHONPATH": str(folder), "CC": compiler},
        capture_output=True,
        text=True,
        check=False,
    )
    return done.stdout + done.stderr, "would install" in done.stderr


@pytest.mark.parametrize("system", SYSTEMS, ids="-".join)
def test_make_names_the_numerical_libraries_that_differ_from_the_published_ones(system, tmp_path):
    said, installs = make_says(tmp_path, *system)
    assert installs
    differing = {name for name, version in pinned(*system).items() if version != PINNED[name]}
    assert set(re.findall(r"[\w-]+", said)) & set(PINNED) == differing - {"soupsieve"}


@pytest.mark.parametrize(
    ("system", "needed"),
    [
        (("3.10.4", "Linux", "x86_64"), "3.11 or later"),
        (("3.11.7", "Linux", "x86_64", ("glibc", "2.17")), "glibc 2.28"),
        (("3.11.7", "Linux", "x86_64", ("", "")), "glibc 2.28"),
        (("3.14.0", "Darwin", "x86_64"), "3.11 to 3.13"),
        (("3.14.0", "Linux", "x86_64", ("glibc", "2.28"), "no-such-compiler"), "C compiler"),
    ],
)
def test_make_says_what_is_missing_before_it_installs(system, needed, tmp_path):
    said, installs = make_says(tmp_path, *system)
    assert needed in said
    assert not installs
