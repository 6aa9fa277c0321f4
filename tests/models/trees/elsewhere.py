"""Print a digest of some forests. Without the compiler, it runs on a literal, checked machine."""

import hashlib
import os
import sys
from types import SimpleNamespace

import numpy as np

from ensemble_lab.models.tree_batch import cast_votes, grow_trees, join, row_blocks
from models.trees import literal


class Address:
    def __init__(self, array):
        self.numbers = array.reshape(-1)

    def __getitem__(self, place):
        assert place >= 0
        return self.numbers[place].item()

    def __setitem__(self, place, number):
        assert place >= 0
        self.numbers[place] = number

    def lanes(self, start):
        return self.numbers[start : start + 16].reshape(16)


MACHINE = SimpleNamespace(
    LANES=16,
    SHORT_TABLE=128,
    lane_numbers=lambda: np.arange(16, dtype=np.int32),
    where_below=lambda lanes, number, *choices: np.where(lanes < number, *choices),
    look_up=lambda address, places: np.array([address[at] for at in places], np.int32),
    addresses=lambda arrays: getattr(arrays, "_make", tuple)(map(Address, arrays)),
    keep_loop_plain=lambda: None,
    bit_length=int.bit_length,
    spread=lambda number: np.full(16, number, np.int32),
    load=lambda address, start: address.lanes(start).copy(),
    store=lambda address, start, lanes: np.copyto(address.lanes(start), lanes),
    minimum=np.minimum,
    maximum=np.maximum,
    smallest=lambda lanes: int(lanes.min()),
    largest=lambda lanes: int(lanes.max()),
    count_below=lambda lanes, number: int(np.sum(lanes < number)),
)


def fingerprint():
    rng, digest = np.random.default_rng(0), hashlib.sha256()
    for rows, classes in (1, 1), (2, 2), (3, 3), (17, 2), (65, 3), (300, 250), (900, 2), (700, 9):
        X, y = literal.table(rng, rows, classes)
        options = {"trees": 3, "max_features": 2, "seed": 0, "guided": rows < 900}
        batches = grow_trees(X, y, lambda batch: batch, **options)
        for array in *join(batches), cast_votes(join(batches), row_blocks(X), classes):
            digest.update(array.tobytes())
    return digest.hexdigest()


if __name__ == "__main__":
    if os.environ.get("NUMBA_DISABLE_JIT"):
        sys.modules["ensemble_lab.models.trees.machine"] = MACHINE
    print(fingerprint())
