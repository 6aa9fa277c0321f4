"""Print a digest of some forests. Without the compiler, it runs on a literal, checked machine."""

import hashlib
import os
import sys
from types import SimpleNamespace

import numpy as np
from scipy import sparse

from ensemble_lab.models.tree_batch import cast_votes, class_sums, grow_trees, join, row_blocks
from ensemble_lab.models.trees.rules import Rules, Sampling
from models.trees import literal

# Neither of the widths that are compiled, on which no tree may depend.
LANES = 4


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
        return self.numbers[start : start + LANES].reshape(LANES)

    def gather(self, start, places):
        return np.array([self[start + int(at)] for at in places], self.numbers.dtype)


def addresses(parts):
    found = (Address(part) if isinstance(part, np.ndarray) else part for part in parts)
    return getattr(parts, "_make", tuple)(found)


def at_most(values, start, places, limit, nan_too):
    found = values.gather(start, places)
    return (found <= limit) | (np.isnan(found) & nan_too)


MACHINE = SimpleNamespace(
    LANES=LANES,
    WINDOW=LANES,
    MOST_PERMUTED=3 * LANES,
    addresses=addresses,
    onward=lambda address, start: Address(address.numbers[start:]),
    keep_loop_plain=lambda: None,
    bit_length=int.bit_length,
    spread=lambda number: np.full(LANES, number, np.int32),
    lane_numbers=lambda: np.arange(LANES, dtype=np.int32),
    load=lambda address, start: address.lanes(start).copy(),
    store=lambda address, start, lanes: np.copyto(address.lanes(start), lanes),
    minimum=np.minimum,
    maximum=np.maximum,
    smallest=lambda lanes: int(lanes.min()),
    largest=lambda lanes: int(lanes.max()),
    total=lambda lanes: int(lanes.sum()),
    running_sum=lambda lanes, before: lanes.cumsum(dtype=np.int32) + before[-1],
    count=lambda mask: int(mask.sum()),
    where=np.where,
    compress=lambda address, start, mask, lanes: np.copyto(
        address.lanes(start), np.append(lanes[mask], lanes[~mask])
    ),
    gather=Address.gather,
    at_most=at_most,
    permute=lambda address, start, places: address.lanes(start)[places % LANES],
)


def forests(rng):
    for rows, classes in (1, 1), (2, 2), (3, 3), (17, 2), (65, 3), (300, 250), (500, 2), (400, 9):
        yield *literal.table(rng, rows, classes), {"guided": rows != 500}
    X, y = literal.table(rng, 230, 3)
    X, weights = literal.with_gaps(rng, X), rng.random(230)
    yield X, y, {"rules": Rules(leaf=3, depth=4), "sampling": Sampling(500, weights)}
    yield X, y, {"rules": Rules(at_random=True), "sampling": Sampling(0)}
    yield X, y, {"rules": Rules(depth=3), "sampling": Sampling(0, weights)}
    yield X, y, {"rules": Rules(depth=3), "sampling": Sampling(balanced=True)}
    yield sparse.csr_array(np.where(rng.random(X.shape) < 0.04, X, 0)), y, {"guided": True}


def fingerprint():
    digest = hashlib.sha256()
    for X, y, options in forests(np.random.default_rng(0)):
        trees = join(grow_trees(X, y, lambda b: b, trees=2, max_features=2, seed=0, **options))
        block, classes = next(row_blocks(X)), y.max() + 1
        votes, sums = cast_votes(trees, [block], classes), class_sums(trees, block, classes, False)
        for array in *trees, votes, sums:
            digest.update(array.tobytes())
    return digest.hexdigest()


if __name__ == "__main__":
    if os.environ.get("NUMBA_DISABLE_JIT"):
        sys.modules["ensemble_lab.models.trees.machine"] = MACHINE
    print(fingerprint())
