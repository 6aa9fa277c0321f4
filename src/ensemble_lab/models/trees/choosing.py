"""Choose a node's split: draw features, and take the best cut of each, or one at random."""

from typing import Any, NamedTuple

import numpy as np

from ensemble_lab.models.native import inlined
from ensemble_lab.models.trees.light_nodes import tabulate_scores
from ensemble_lab.models.trees.lookup import n_log_n
from ensemble_lab.models.trees.machine import (
    LANES,
    count,
    keep_loop_plain,
    load,
    running_sum,
    spread,
    store,
    where,
)
from ensemble_lab.models.trees.nodes import LEAF
from ensemble_lab.models.trees.ranks import gather_ranks, put_gaps_first, tie_the_ends
from ensemble_lab.models.trees.rules import Rules
from ensemble_lab.models.trees.sampling import uniform
from ensemble_lab.models.trees.scales import cut_between
from ensemble_lab.models.trees.splitting import best_cut
from ensemble_lab.models.trees.table import Logarithms, RankedRows
from ensemble_lab.models.trees.workspace import NEVER, NO_CUT, Node, Workspace


class Split(NamedTuple):
    score: int
    feature: int
    cut: int
    gaps_left: bool


@inlined
def choose_split(
    table: RankedRows, logs: Logarithms, rules: Rules, work: Workspace, node: Node, state: Any
) -> tuple[np.uint64, Split]:
    """Try ``rules.drawn`` features, and more while all were constant. The first wins a tie."""
    best, varied = Split(NEVER, LEAF, NO_CUT, False), False
    if node.light and not rules.at_random:
        tabulate_scores(logs.short, work, node)
    for tried in range(table.features):
        if best.score == 0 or (tried >= rules.drawn and varied):
            break
        state, share = uniform(state)
        place = tried + int(share * (table.features - tried))
        feature = np.int64(work.features[place])
        work.features[place], work.features[tried] = work.features[tried], feature
        low, high = gather_ranks(table, work, node, feature)
        if low == high:
            continue
        varied = True
        if rules.at_random:
            state, split = _random_split(table, logs, rules, work, node, feature, low, high, state)
            best = split if split.score < best.score else best
        else:
            best = _better_split(table, logs, rules, work, node, feature, low, high, best)
    return state, best


@inlined
def _better_split(
    table: RankedRows,
    logs: Logarithms,
    rules: Rules,
    work: Workspace,
    node: Node,
    feature: int,
    low: int,
    high: int,
    best: Split,
) -> Split:
    """Gaps rank last, and so go right. If the node has any, they are then tried first."""
    gap, gaps_left = table.gaps[feature], False
    again, limited = high == gap, (rules.leaf > 1) | (node.lightest > 0)
    while True:
        if limited:
            low, high = tie_the_ends(work, node, low, high, rules.leaf)
        if low < high:
            score, cut = best_cut(logs, work, node, low, high, best.score)
            best = Split(score, feature, cut, gaps_left) if score < best.score else best
        if not again:
            return best
        if limited:
            gather_ranks(table, work, node, feature)
        low, high, gaps_left, again = -1, put_gaps_first(work, node, gap), True, False


@inlined
def _random_split(
    table: RankedRows,
    logs: Logarithms,
    rules: Rules,
    work: Workspace,
    node: Node,
    feature: int,
    low: int,
    high: int,
    state: Any,
) -> tuple[np.uint64, Split]:
    """The threshold is uniform between the node's extremes, and gaps go to either side."""
    gaps_left = has_gaps = high == table.gaps[feature]
    if has_gaps:
        high = put_gaps_first(work, node, high)
        state, share = uniform(state)
        gaps_left = (share < 0.5) & (low < high)
    state, share = uniform(state)
    cut = cut_between(low, high, share)
    first, summed, rows = -1 if gaps_left else 0, spread(0), 0
    for i in range(0, node.size, LANES):
        ranks, weights = load(work.ranks, i), load(work.weights, node.start + i)
        left = (ranks <= cut) & (ranks >= first) & (weights > 0)
        summed = running_sum(where(left, weights, spread(0)), summed)
        store(work.spare, i, summed)
        rows += count(left)
        keep_loop_plain()
    score = _score(logs.long, work, node) if logs.tabled else _score(None, work, node)
    weight = work.spare[node.size - 1]
    allowed = min(rows, node.size - rows) >= rules.leaf
    allowed &= min(weight, node.weight - weight) >= node.lightest
    return state, Split(score if allowed else NEVER, feature, cut, gaps_left)


@inlined
def _score(logs: Any, work: Workspace, node: Node) -> int:
    """From the running sum of the weights that go left, in ``work.spare``."""
    on_left = sums = 0
    for c in range(node.classes):
        left = work.spare[work.class_ends[c] - 1] - on_left
        on_left += left
        sums += n_log_n(logs, left) + n_log_n(logs, work.totals[c] - left)
        keep_loop_plain()
    return n_log_n(logs, on_left) + n_log_n(logs, node.weight - on_left) - sums
