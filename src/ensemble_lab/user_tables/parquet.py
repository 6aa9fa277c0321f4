"""Parquet files."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ensemble_lab.errors import InputError
from ensemble_lab.user_tables import limits
from ensemble_lab.user_tables.column import Column, trimmed
from ensemble_lab.user_tables.context import Context

OPTIONS: set[str] = set()


def read_columns(path: Path, context: Context) -> list[Column]:
    with path.open("rb") as stream:
        try:
            file = pq.ParquetFile(stream)
            limits.check_outline(file.metadata.num_rows, file.metadata.num_columns, context)
            table = file.read(use_threads=False)
            table.validate(full=True)
            index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        except InputError:
            raise
        except (pa.ArrowException, OSError, ValueError) as error:
            raise context.error(
                f"this cannot be read as Parquet ({error}). Save it again."
            ) from None
    # pandas stores its index last, where it would be taken for the label.
    named = sorted(
        zip(table.column_names, table.columns, strict=True), key=lambda pair: pair[0] not in index
    )
    return [
        _column("" if name.startswith("__index_level_") else name, values.combine_chunks())
        for name, values in named
    ]


def _column(name: str, values: pa.Array) -> Column:
    rows = np.arange(1, len(values) + 1, dtype=np.int64)
    categories = pa.types.is_dictionary(values.type)
    values = values.dictionary_decode() if categories else values
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values)
    numeric = (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal)
    stored = np.full(len(values), any(test(values.type) for test in numeric))
    try:
        # Floats become their shortest exact text, so a float32 5.1 equals the 5.1 of a CSV file.
        cells = trimmed(values.cast(pa.large_string()))
    except pa.ArrowException:
        return Column(name, pc.if_else(values.is_valid(), "…", ""), rows, stored, "nested")
    return Column(name, cells, rows, stored, "categories" if categories else None)
