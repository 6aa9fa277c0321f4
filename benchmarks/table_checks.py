"""What the checks on a user's table add to reading it: groups, time, copies and giveaways."""

import cProfile
import pstats
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.markdown import header, row
from ensemble_lab.data.user_tables.read import read_table

SHAPES = ((1_000, 20), (10_000, 50), (100_000, 50))
# All that `read_table` calls for them.
CHECKS = {
    "levels_of",
    "giveaways",
    "find_together",
    "kept_apart",
    "without_sentinels",
    "is_counter",
}


def report(quick: bool = False) -> None:
    """Print the seconds of both, on a table that gives every check the most to do."""
    print("### The checks on a table\n")
    header("Rows × columns", "Reading (s)", "Checks (s)", "Checks ÷ reading")
    with TemporaryDirectory() as folder:
        for rows, columns in SHAPES[: 1 if quick else None]:
            _table(rows, columns).to_csv(file := Path(folder, "table.csv"), index=False)
            reading, checks = min(_seconds(file) for _ in range(3))
            row(
                f"{rows:,} × {columns}",
                f"{reading:.2f}",
                f"{checks:.2f}",
                f"{checks / reading:.2f}",
            )
    print()


def _table(rows: int, columns: int) -> pd.DataFrame:
    """Half of its columns could be ids. It has dates, an unnamed source and copies."""
    rng, source = np.random.default_rng(0), np.arange(rows) // 10
    X = 10 * rng.normal(size=(rows, columns - 2))[source] + 3 * rng.normal(size=(rows, columns - 2))
    X[:, ::2] = X[:, ::2].round()
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(10**8, size=rows), "s")
    frame = pd.DataFrame(X.round(3)).add_prefix("x")
    frame = frame.assign(who=source, when=dates, y=(source % 2 + np.arange(rows) % 7 // 6) % 2)
    return pd.concat([frame[: -rows // 20], frame[: rows // 20]])


def _seconds(file: Path) -> tuple[float, float]:
    # Only calls of Python's own functions are timed, which costs the reading next to nothing.
    with cProfile.Profile(builtins=False) as profile:
        read_table(file)
    calls = pstats.Stats(profile).stats  # type: ignore[attr-defined]
    checks = sum(
        seconds
        for (_, _, name), (*_, callers) in calls.items()
        if name in CHECKS
        for (_, _, caller), (*_, seconds) in callers.items()
        if caller in ("read_table", "_checked", "features_of")
    )
    return max(each[3] for each in calls.values()) - checks, checks
