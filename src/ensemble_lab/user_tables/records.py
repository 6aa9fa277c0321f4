"""From numbered rows of text to columns."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa

from ensemble_lab.user_tables.column import BLANKS, Column, StoredNumber, trimmed

Record = tuple[int, Sequence[str]]

# Python's strings take ten times the memory of Arrow's, so few are alive at a time.
_CELLS_AT_ONCE = 100_000


def non_empty(records: Iterable[Record]) -> Iterator[Record]:
    return (record for record in records if any(cell.strip(BLANKS) for cell in record[1]))


def to_columns(
    names: Sequence[str], records: Iterable[Record], *, stores_numbers: bool = False
) -> list[Column]:
    """A column for each name. Short rows are padded with empty cells."""
    width = len(names)
    rows: list[int] = []
    texts: list[list[pa.Array]] = [[] for _ in names]
    flags = bytearray()
    remaining = iter(records)
    while batch := list(islice(remaining, max(200, _CELLS_AT_ONCE // width))):
        flat: list[str] = []
        for row, cells in batch:
            rows.append(row)
            flat += cells[:width]
            flat += [""] * (width - len(cells))
        block = trimmed(pa.array(flat, pa.string()))
        for position, text in enumerate(texts):
            text.append(block.take(np.arange(position, len(flat), width)))
        flags += (
            bytes(type(c) is StoredNumber for c in flat) if stores_numbers else bytes(len(flat))
        )
    numbers = np.array(rows, dtype=np.int64)
    stored = np.frombuffer(flags, dtype=bool).reshape(len(rows), width).T.copy()
    return [
        Column(name, pa.chunked_array(text, pa.string()).combine_chunks(), numbers, mask)
        for name, text, mask in zip(names, texts, stored, strict=True)
    ]
