"""The trees in older pickles: scikit-learn's in format 1, and then ours without their counts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.models.trees.nodes import TYPES, Trees


class Tree:
    """scikit-learn's tree, and the class that each node votes for."""

    nodes: Any
    node_votes: NDArray[np.unsignedinteger]


def without_counts(arrays: dict[str, Any]) -> Trees:
    """Each leaf passes for one of a single class, and what was not kept stays empty."""
    empty = Trees(*(np.empty(0, kind) for kind in TYPES))
    sides, first_mixes = np.zeros(len(arrays["features"]), np.uint8), 0 * arrays["roots"]
    return empty._replace(**arrays, sides=sides, first_mixes=first_mixes)


def from_scikit_learn(tree: Tree) -> Trees:
    """The same votes on float64 values as the tree gave on them rounded to float32."""
    old = tree.nodes
    splits = np.flatnonzero(old.children_left >= 0)
    pairs = np.column_stack([old.children_left[splits], old.children_right[splits]])
    order = np.append(0, pairs)
    features, children = np.full(old.node_count, -1, np.int32), tree.node_votes.astype(np.int32)
    features[splits], children[splits] = old.feature[splits], 1 + 2 * np.arange(len(splits))
    below = old.threshold.astype(np.float32)
    below = np.where(below > old.threshold, np.nextafter(below, -np.inf), below)
    middle = below.astype(np.float64) / 2 + np.nextafter(below, np.inf).astype(np.float64) / 2
    last = np.where(middle.astype(np.float32) == below, middle, np.nextafter(middle, -np.inf))
    nodes = {"features": features[order], "thresholds": last[order], "children": children[order]}
    return without_counts(nodes | {"roots": np.zeros(1, np.int64)})
