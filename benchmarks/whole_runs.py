"""The presets' processor time in this checkout, against an earlier commit's."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.markdown import header, row

ROOT = Path(__file__).parents[1]
BASELINE = "a6d6150"


def report(quick: bool = False) -> None:
    """Print each preset's times as a Markdown table. It needs the git history."""
    print(f"### Whole runs on {os.cpu_count()} cores, in seconds\n")
    header("Preset", "Wall time", "Processor time", f"That of {BASELINE}", f"÷ {BASELINE}")
    with TemporaryDirectory() as name:
        earlier, folder = Path(name, BASELINE), Path(name, "runs")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, earlier], check=True)
        subprocess.run(["git", "checkout", "--quiet", BASELINE], cwd=earlier, check=True)
        for preset in ("quick",) if quick else ("quick", "paper"):
            (wall, ours), (_, theirs) = (_timed(code, folder, preset) for code in (ROOT, earlier))
            row(preset, f"{wall:.0f}", f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.2f}")
    print()


def _timed(code: Path, folder: Path, preset: str) -> tuple[float, float]:
    """Wall and processor seconds of a run from nothing but the raw files and compiled kernels."""
    snakemake = [sys.executable, "-m", "snakemake", "--cores", "all", "--quiet"]
    snakemake += ["--snakefile", str(code / "Snakefile"), "--directory", str(folder)]
    snakemake += ["--config", f"preset={preset}"]
    # Without cached bytecode, every job would compile its imports.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    for arguments in ["--until", "fetch", "compile_kernels"], []:
        for made in "results", ".snakemake":
            shutil.rmtree(folder / made, ignore_errors=True)
        wall, processor = perf_counter(), _childrens_seconds()
        subprocess.run([*snakemake, *arguments], env=environment, stdout=sys.stderr, check=True)
    return perf_counter() - wall, _childrens_seconds() - processor


def _childrens_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
