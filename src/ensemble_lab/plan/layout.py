"""Where things are under ``results/<run>/``."""

import re
from pathlib import Path

from ensemble_lab.digests import digest

STUDIES = ("comparison", "strength")

RESULTS = Path("results")
DOWNLOADS = Path("resources")
PUBLISHED = Path("figures")
SCRATCH = Path(".snakemake", "ensemble-lab")

TABLE = "data/{dataset}/{key}.npz"
SPLITS = "splits/{dataset}/{study}-{block}-{key}.npz"
SCALING = "scaling/{dataset}/{study}-{block}-{key}.npz"
KERNELS = "stamps/{kernel}-kernels-{key}"
PREDICTIONS = "predictions/{dataset}/{method}/{repeats}-{key}.npz"
VOTES = "votes/{dataset}/{key}.npz"
SUBFORESTS = "subforests/{dataset}/{size}-{key}.npz"
RELATION = "checks/{dataset}/relation-{key}.npz"
SELECTION = "checks/{dataset}/selection-{key}.npz"
STAMP = "stamps/{stage}-{key}"

STUDY_TABLES = {
    "comparison": (
        "errors.csv",
        "table2.csv",
        "table2_fair.csv",
        "differences.csv",
        "ranks.csv",
        "rank_tests.csv",
        "ablation.csv",
        "sensitivity.csv",
        "timings.csv",
    ),
    "strength": (
        "regressions.csv",
        "held_out.csv",
        "strength_tests.csv",
        "bound.csv",
        "points.parquet",
    ),
}
FORMATTED_TABLES = {"comparison": ("table2.md", "table2.tex"), "strength": ()}
SUMMARY = ("tables/claims.csv", "tables/claims.md", "report.html", "run.json")


def slug(name: str) -> str:
    """A set's or a method's name as part of a path. Different names never share one."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40]
    return name if name == plain else f"{plain or 'name'}_{digest(name)[:6]}"


def folder_name(name: str) -> str:
    """The nearest name that a run can have: one folder, with nothing that reads as a wildcard."""
    return re.sub(r"^[.\s]|\s$|[/\\{}\x00-\x1f]", "_", name)
