"""Sort a node's keys by rank, with no branch that depends on them."""

from typing import Any

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.machine import LANES, count, load, spread, store
from ensemble_lab.models.trees.workspace import DIGIT_BITS, ROW_BITS, Workspace

# Up to 2⁶ keys are sorted by counting. A key's place then breaks ties, in the same 31 bits.
_PLACE_BITS = 6


@inlined
def sort_keys(work: Workspace, size: int, bits: int) -> Any:
    """Sort ``size`` of ``work.keys``, whose ranks have ``bits`` bits. Return where they are now."""
    if size <= 1 << _PLACE_BITS and bits + _PLACE_BITS < 31:
        return _by_counting_smaller_keys(work, size)
    return _by_digits(work, size, bits)


@inlined
def _by_counting_smaller_keys(work: Workspace, size: int) -> Any:
    narrow = work.spare
    for i in range(size):
        narrow[i] = work.keys[i] >> ROW_BITS << _PLACE_BITS | i
    store(narrow, size, spread(2**31 - 1))
    if size <= LANES:
        lanes = load(narrow, 0)
        for i in range(size):
            work.spare_keys[count(lanes < narrow[i])] = work.keys[i]
    else:
        for i in range(size):
            place = 0
            for start in range(0, size, LANES):
                place += count(load(narrow, start) < narrow[i])
            work.spare_keys[place] = work.keys[i]
    return work.spare_keys


@inlined
def _by_digits(work: Workspace, size: int, bits: int) -> Any:
    keys, spare, places = work.keys, work.spare_keys, work.digits
    passes = (bits + DIGIT_BITS - 1) // DIGIT_BITS
    width = (bits + passes - 1) // passes
    mask = (1 << width) - 1
    for shift in range(ROW_BITS, ROW_BITS + bits, width):
        for digit in range(mask + 1):
            places[digit] = 0
        for i in range(size):
            places[keys[i] >> shift & mask] += 1
        place = 0
        for digit in range(mask + 1):
            places[digit], place = place, place + places[digit]
        for i in range(size):
            key = keys[i]
            digit = key >> shift & mask
            place = places[digit]
            spare[place], places[digit] = key, place + 1
        keys, spare = spare, keys
    return keys
