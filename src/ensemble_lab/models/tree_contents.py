"""What each node of a tree held of its sample, and the features' importances that follow."""

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.models.tree_batch import Floats, tree_at
from ensemble_lab.models.trees.nodes import Trees


def class_weights(tree: Trees, classes: int) -> Floats:
    """Nodes × classes, in the tree's units."""
    from ensemble_lab.models.trees import kernel

    weights = np.zeros((len(tree.features), classes))
    kernel.weigh_nodes(tuple(tree), weights)
    return weights


def entropies(weights: Floats) -> Floats:
    """Each node's, in bits."""
    shares = weights / weights.sum(axis=1, keepdims=True)
    # Subtracted from 0, so that a leaf of one class shows no −0.
    return 0 - (shares * np.log2(shares, out=np.zeros_like(shares), where=shares > 0)).sum(axis=1)


def importances(trees: Trees, features: int, classes: int) -> NDArray[np.float64]:
    """They sum to 1, unless no split removes any entropy."""
    found = np.zeros(features)
    for tree in (tree_at(trees, number) for number in range(len(trees.roots))):
        held = tree.weights * entropies(class_weights(tree, classes))
        splits = tree.features >= 0
        left = tree.children[splits]
        gains = held[splits] - held[left] - held[left + 1]
        # What rounding leaves of no gain must not pass for a tree's whole gain.
        gains[gains < 1e-12 * held[splits]] = 0
        found += np.bincount(tree.features[splits], gains, features) / (gains.sum() or 1)
    return found / (found.sum() or 1)
