"""Tables that an older release published. No migration rebuilds them, so they may lack columns."""

import math
from typing import Any

import pandas as pd

from ensemble_lab.run.tables import StoredTables
from ensemble_lab.studies.study import Table


class PublishedTables(StoredTables):
    def _read(self, table: Table) -> pd.DataFrame:
        return with_columns(super()._read(table), table.columns)


def with_columns(frame: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    blank: dict[str, Any] = {"note": "", "generation": 0}
    return frame.assign(
        **{name: blank.get(name, math.nan) for name in columns if name not in frame}
    )
