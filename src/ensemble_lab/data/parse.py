"""From the bytes of a catalogue set to one table, the same whichever copy they came from."""

import gzip
import io
import tarfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.data.catalogue import Layout
from ensemble_lab.data.digit_features import FEATURE_NAMES, density_features
from ensemble_lab.data.table import LabelledRows

_MISSING = {"", "?"}
_GZIP = b"\x1f\x8b"


def read_members(archive: bytes, members: Sequence[str]) -> list[bytes]:
    """The content of each member of a wheel, zip or tar.gz file. Nothing is unpacked to disk."""
    if archive.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
            return [zipped.read(member) for member in members]
    with tarfile.open(fileobj=io.BytesIO(archive)) as tarred:
        return [file.read() for file in map(tarred.extractfile, members) if file]


def parse_table(
    contents: Sequence[bytes], layout: Layout, names: Sequence[str] = ()
) -> LabelledRows:
    """Parse a copy's files. Without ``names``, the features are x1, x2 and so on."""
    contents = [gzip.decompress(raw) if raw.startswith(_GZIP) else raw for raw in contents]
    if layout.format == "idx":
        images, digits = map(_idx_array, contents)
        return _canonical(density_features(images), list(map(str, digits)), FEATURE_NAMES)

    X, labels = _features_and_labels(contents, layout)
    labels = [layout.rename.get(label, label) for label in map(_class_name, labels)]
    return _canonical(X, labels, names or [f"x{i + 1}" for i in range(X.shape[1])])


def _features_and_labels(
    contents: Sequence[bytes], layout: Layout
) -> tuple[NDArray[np.float64], list[str]]:
    values, labels = [], []
    convert = list if layout.text else _numbers
    for cells in _labelled_rows(contents, layout):
        label = layout.label % len(cells)
        left_out = {label, *(column % len(cells) for column in layout.drop)}
        kept = (cell for column, cell in enumerate(cells) if column not in left_out)
        values.append(convert(kept))
        labels.append(cells[label])
    if layout.text:
        return np.hstack([_encoded(column) for column in zip(*values, strict=True)]), labels
    return np.array(values), labels


def _numbers(cells: Iterable[str]) -> NDArray[np.float64]:
    # Python's float is correctly rounded on every platform; faster parsers are not.
    return np.array([np.nan if cell in _MISSING else float(cell) for cell in cells])


def _encoded(column: Sequence[str]) -> NDArray[np.float64]:
    """Rows × features: its numbers, or else an indicator for each of its values, sorted."""
    try:
        return _numbers(column)[:, None]
    except ValueError:
        return (np.array(column)[:, None] == np.unique(column)).astype(np.float64)


def _labelled_rows(contents: Sequence[bytes], layout: Layout) -> Iterable[list[str]]:
    if layout.label_files:
        pairs = zip(_rows(contents[::2], layout), _rows(contents[1::2], layout), strict=True)
        return (cells + label for cells, label in pairs)
    rows = _rows(contents, layout)
    if size := layout.rows_per_class:
        return ([*cells, str(row // size)] for row, cells in enumerate(rows))
    return rows


def _rows(contents: Sequence[bytes], layout: Layout) -> Iterator[list[str]]:
    for content in contents:
        if layout.format == "parquet":
            yield from _parquet_rows(content)
            continue
        for line in content.decode().splitlines()[layout.header :]:
            # "@" starts a line of a KEEL header.
            if line.strip() and not line.startswith("@"):
                yield [cell.strip() for cell in line.split("," if "," in line else None)]


def _parquet_rows(content: bytes) -> Iterator[list[str]]:
    import pyarrow.parquet as pq

    for row in pq.ParquetFile(io.BytesIO(content)).read(use_threads=False).to_pylist():
        yield ["" if cell is None else str(cell) for cell in row.values()]


def _idx_array(content: bytes) -> NDArray[np.uint8]:
    """MNIST's format: a magic number that ends in the rank, the shape, then the bytes."""
    rank = content[3]
    shape = np.frombuffer(content, ">u4", count=rank, offset=4)
    return np.frombuffer(content, np.uint8, offset=4 + 4 * rank).reshape(shape)


def _class_name(label: str) -> str:
    """Copies write one class as ``1``, ``1.`` or ``1.0``."""
    try:
        return f"{float(label):g}"
    except ValueError:
        return label


def _canonical(X: NDArray[np.float64], labels: list[str], names: Sequence[str]) -> LabelledRows:
    """Sort the rows by class and then by value, as copies differ in their order."""
    numbered = all(label.lstrip("-").isdigit() for label in set(labels))
    classes = sorted(set(labels), key=int) if numbered else sorted(set(labels))
    index = {name: position for position, name in enumerate(classes)}
    y = np.array([index[label] for label in labels], dtype=np.int64)
    order = np.lexsort([*X.T[::-1], y])
    # Adding 0 turns −0, which only some copies write, into 0.
    return LabelledRows(X[order] + 0.0, y[order], tuple(names), tuple(classes))
