"""The genetic operators. A sub-forest is a sorted row of distinct tree indices."""

import numpy as np
from numpy.typing import NDArray

Subforests = NDArray[np.int64]


def random_subforests(count: int, size: int, trees: int, rng: np.random.Generator) -> Subforests:
    """``count`` sub-forests, each drawn uniformly from those of ``size`` among ``trees``."""
    return np.sort([rng.choice(trees, size, replace=False) for _ in range(count)], axis=1)


def breed(
    pool: Subforests,
    count: int,
    trees: int,
    crossover: float,
    mutation: float,
    rng: np.random.Generator,
) -> Subforests:
    """``count`` children, two from each pair of parents drawn uniformly from ``pool``."""
    pairs = pool[rng.integers(len(pool), size=((count + 1) // 2, 2))]
    crossed = rng.random(len(pairs)) < crossover
    pairs[crossed] = cross(pairs[crossed], rng)
    return mutate(pairs.reshape(-1, pool.shape[1])[:count], trees, mutation, rng)


def cross(pairs: Subforests, rng: np.random.Generator) -> Subforests:
    """Both children of a pair (pairs × 2 × size) keep the shared trees; the rest are dealt out."""
    both = np.sort(pairs.reshape(len(pairs), 2 * pairs.shape[2]), axis=1)
    shared = both[:, 1:] == both[:, :-1]
    # Shuffle, with one copy of each shared tree at either end, and cut in the middle.
    place = rng.random(both.shape)
    place[:, :-1][shared] = -1
    place[:, 1:][shared] = 2
    dealt = np.take_along_axis(both, place.argsort(axis=1), axis=1)
    return np.sort(dealt.reshape(pairs.shape), axis=2)


def mutate(
    subforests: Subforests, trees: int, probability: float, rng: np.random.Generator
) -> Subforests:
    """Swap each tree in turn, with ``probability``, for one then outside its sub-forest."""
    mutants = subforests.copy()
    size = subforests.shape[1]
    if size == trees:
        return mutants
    rows, places = np.nonzero(rng.random(subforests.shape) < probability)
    # Each round makes the next swap of every sub-forest that has one left.
    while len(rows):
        first = np.append(True, rows[1:] != rows[:-1])
        mutants[rows[first], places[first]] = _outsiders(mutants[rows[first]], trees, rng)
        rows, places = rows[~first], places[~first]
    return np.sort(mutants, axis=1)


def _outsiders(subforests: Subforests, trees: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """For each sub-forest, a tree drawn uniformly from those that it lacks."""
    size = subforests.shape[1]
    nth = rng.integers(trees - size, size=len(subforests))
    outsiders_below = np.sort(subforests, axis=1) - np.arange(size)
    return nth + (outsiders_below <= nth[:, None]).sum(axis=1)
