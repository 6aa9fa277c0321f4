import pytest

from ensemble_lab.base.imports import read_source, trace
from project import ROOT

SCHEMES = """
import numpy as np
from heavy import used, unused

SHARE = 0.2

def _helper():
    return used(SHARE)

def holdout():
    return _helper()
"""


def source_digest(source, function=""):
    return read_source(source.encode(), function=function)[0]


def traced(*names):
    return {name.removeprefix("ensemble_lab.") for name in trace(*names)[0]}


def test_source_is_identified_by_what_it_does():
    plain = source_digest("def f(x):\n    return x + 1")
    assert source_digest('"""Doc."""\ndef f( x ):\n  "Doc."\n  return (x+1)  # why') == plain
    assert source_digest("def f(x):\n    return x + 2") != plain


def test_a_digest_is_the_same_in_every_version_of_python():
    assert source_digest("def f(x): return f'{x!r} {\"a\"}'").startswith("e24d93731de9")


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("import numpy as np", "from folds import KFold\ndef k_fold(): return KFold", True),
        ("unused", "unused, other", True),
        ("0.2", "0.3", False),
        ("used(SHARE)", "used(SHARE, 1)", False),
        ("from heavy", "from light", False),
        ("SHARE = 0.2", "SHARE = 0.2\nnp.random.seed(0)", False),
        ("SHARE = 0.2", "SHARE = 0.2\nfor k in range(2): TABLE[k] = 1", False),
    ],
)
def test_a_function_is_identified_by_what_it_uses_of_its_module(old, new, same):
    edited = source_digest(SCHEMES.replace(old, new), "holdout")
    assert (edited == source_digest(SCHEMES, "holdout")) == same


def test_training_depends_on_its_own_models_and_on_no_later_stage():
    def imported_by(script):
        return read_source((ROOT / f"workflow/scripts/{script}.py").read_bytes())[1]

    ecoc, forest = (
        traced(f"ensemble_lab.methods.{name}:fit", *imported_by("train"))
        for name in ("ecoc", "forest")
    )
    assert "models.kernel" in ecoc - forest
    assert "models.trees.splitting" in forest - ecoc
    searches = traced(*imported_by("select_trees"), *imported_by("check_selection"))
    assert "studies.strength.kernel" in searches
    assert not [m for m in ecoc | forest | searches if m.startswith(("report.", "workflow."))]


@pytest.mark.parametrize(
    ("statement", "forest", "networks"),
    [
        ("from ensemble_lab import ForestRIClassifier", True, False),
        ("from ensemble_lab import ECOCClassifier as Codes", False, True),
        ("import ensemble_lab as lab", True, True),
        ("import ensemble_lab.models.forest", True, True),
        ("from ensemble_lab import *", True, True),
        ("from ensemble_lab import __version__", False, False),
    ],
)
def test_public_names_lead_to_their_modules(statement, forest, networks):
    modules = traced(*read_source(statement.encode())[1])
    assert ("models.forest" in modules, "models.kernel" in modules) == (forest, networks)


def test_a_users_package_is_followed_without_being_run(tmp_path, monkeypatch):
    files = {
        "traced/__init__.py": "raise SystemExit",
        "traced/deep/model.py": "from ..parts import part\nfrom . import fast",
        "traced/parts.py": "def part():\n    import yaml, json",
        "traced/deep/fast.so": "\0",
        "traced/other.py": "import numpy",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    sources, libraries = trace("traced.deep.model")
    assert set(sources) == {"traced", "traced.deep.model", "traced.deep.fast", "traced.parts"}
    assert libraries == {"yaml"}


def test_a_method_of_a_class_stands_for_the_whole_class():
    one, other = (f"class A:\n def f(self): return {n}".encode() for n in (1, 2))
    assert read_source(one, "", "A.f") != read_source(other, "", "A.f")
