"""Stored arrays: NPZ files that carry their own key, so that no other can pass for them."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.files import atomic_write

Arrays = dict[str, NDArray[Any]]


def save(path: str | Path, **arrays: Any) -> None:
    plain: dict[str, Any] = {name: np.asarray(array) for name, array in arrays.items()}
    if any(array.dtype.hasobject for array in plain.values()):
        raise ValueError("Stored arrays are never pickled.")
    with atomic_write(Path(path)) as file:
        np.savez_compressed(file, key=key_of(path), count=len(plain), **plain)


def load(path: str | Path) -> Arrays:
    """Every array of the file; reading them checks their CRC."""
    if not Path(path).is_file():
        raise InputError(f"{path} is missing. Run the workflow again to make it.")
    content = io.BytesIO(Path(path).read_bytes())
    try:
        arrays = dict(np.lib.npyio.NpzFile(content))
    except MemoryError:
        raise
    # zipfile, zlib and NumPy each have their own ways to fail on damaged bytes.
    except Exception:
        arrays = {}
    # A damaged index can hide an array without any error.
    if arrays.pop("count", None) != len(arrays) - 1:
        raise refusal(path, "is cut short or damaged")
    if str(arrays.pop("key", "")) != key_of(path):
        raise refusal(path, "belongs to another split, set or setting")
    return arrays


def refusal(path: str | Path, fault: str) -> InputError:
    return InputError(f"{path} {fault}. Delete it and run the workflow again to make it anew.")


def key_of(path: str | Path) -> str:
    return Path(path).stem.rpartition("-")[2]


def leaves(files: Any) -> list[str]:
    """The paths in lists and maps of any depth."""
    if isinstance(files, str):
        return [files]
    parts = files.values() if isinstance(files, dict) else files
    return [path for part in parts for path in leaves(part)]


def relative(files: Any, folder: Path) -> Any:
    """Such lists and maps, with each path as seen from ``folder``."""
    if isinstance(files, dict):
        return {name: relative(part, folder) for name, part in files.items()}
    if isinstance(files, list):
        return [relative(part, folder) for part in files]
    return Path(files).relative_to(folder).as_posix()
