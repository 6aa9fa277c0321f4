"""Columns that name the source of a row, such as a patient: by their name, or by the data."""

from collections.abc import Collection, Mapping

import numpy as np

from ensemble_lab.data.user_tables.categories import Categories, categories_of
from ensemble_lab.data.user_tables.column import SURE_MARKS, Column, marked_in_text
from ensemble_lab.data.user_tables.context import Context
from ensemble_lab.data.user_tables.levels import Codes, Levels
from ensemble_lab.data.user_tables.neighbours import Probe
from ensemble_lab.data.user_tables.telling_names import names_id, names_source, names_visit

# Fewer values than this are usually the levels of a feature, unless the name says otherwise.
_MANY, _FEWEST = 8, 3
# The probe is too slow for every column of a wide table.
_PROBED = 12
_CHANCE = 1e-6


def groups_of(column: Column, context: Context) -> Categories:
    """Of the column that the user has named."""
    marked = marked_in_text(column, SURE_MARKS, context)
    if (lacking := marked | ~column.filled).any() or column.declared == "nested":
        raise context.error(
            "this row has no group, so it could be on the wrong side of a split. Name its group.",
            row=column.first(lacking)[0],
            column=column.name,
        )
    return categories_of(column, context)


def named_as_sources(columns: Mapping[str, Levels]) -> list[str]:
    """Those whose values recur. Beside patients, sessions 1 to 3 only count each one's visits."""
    found = [name for name, values in columns.items() if values.whole and _recurs(name, values)]
    many = [name for name in found if len(columns[name].counts) >= _MANY and not names_visit(name)]
    return [
        name
        for name in found
        if name in many or all(_holds(columns[name], columns[other]) for other in many)
    ]


def shown_as_sources(
    columns: Mapping[str, Levels],
    features: Collection[str],
    y: Codes,
    probe: Probe,
    equal: Codes,
    settled: list[Codes],
) -> list[str]:
    """Those that matter beyond the ``settled`` groups, and beyond one another.

    The finest go first: once a patient's rows are together, the patient's age is no group.
    """
    possible = {
        name: values
        for name, values in columns.items()
        if len(values.counts) >= _FEWEST and values.counts.max() >= 2
        if names_id(name) or _could_be_id(values)
    }
    closest = sorted(possible, key=lambda name: probe.spread(name, possible[name]))[:_PROBED]
    found: list[str] = []
    for name in sorted(possible, key=lambda name: -len(possible[name].counts)):
        values, known = possible[name], [*settled, *(possible[each].as_groups() for each in found)]
        learnable = name in features and _could_be_id(values)
        if (learnable and _has_one_class_each(values, y, [equal, *known])) or (
            name in closest and _keeps_company(name, values, probe, [equal, *known])
        ):
            found.append(name)
    return found


def joined(*partitions: Codes) -> Codes:
    """The finest groups that keep those of every partition whole."""
    # Slow to load, and most tables have no groups.
    from scipy.sparse import coo_array, csgraph

    rows = len(partitions[0])
    links = [np.unique(each, return_index=True, return_inverse=True)[1:] for each in partitions]
    ends = np.concatenate([firsts[inverse] for firsts, inverse in links])
    edges = np.ones(len(ends), bool), (np.tile(np.arange(rows), len(partitions)), ends)
    graph = coo_array(edges, shape=(rows, rows))
    return csgraph.connected_components(graph, directed=False)[1].astype(np.int64)


def mostly_survive(groups: Codes, after: Codes) -> bool:
    """Whether a join has left enough of the groups to split by."""
    before = len(np.unique(groups))
    return len(np.unique(after)) >= max(before / 2, min(before, _MANY))


def _recurs(name: str, values: Levels) -> bool:
    """Whether its name and its count of values are enough, with no word from the data."""
    count, rows = len(values.counts), values.counts.sum()
    if names_source(name):
        return bool(count >= _FEWEST and (count < rows if count >= _MANY else count <= rows / 2))
    # Among row numbers, one that comes twice is a slip.
    return names_id(name) and bool(_MANY <= count < 0.98 * rows)


def _could_be_id(values: Levels) -> bool:
    many = len(values.counts) >= _MANY
    return values.whole and many and bool(values.counts.max() <= len(values.codes) / 4)


def _holds(outer: Levels, inner: Levels) -> bool:
    return mostly_survive(outer.as_groups(), joined(outer.as_groups(), inner.as_groups()))


def _keeps_company(name: str, values: Levels, probe: Probe, settled: list[Codes]) -> bool:
    """Whether a row's neighbour shares its value, and predicts its class too well for that."""
    seen = probe.ask(values.as_groups(), [name], settled)
    # The next neighbours of a measurement have the values beside it, and those of an id do not.
    measured = values.ordered and seen.shared < 0.9 and seen.adjacent > seen.shared / 2
    doubled = seen.shared >= 0.8 and seen.rise >= seen.error
    return (
        not measured and seen.sureness >= 3 and seen.shared >= 0.5 and (seen.rise >= 0.1 or doubled)
    )


def _has_one_class_each(values: Levels, y: Codes, settled: list[Codes]) -> bool:
    """Then a method needs only to learn the values by heart, whatever the other columns hold."""
    class_of = np.zeros(len(values.counts) + 1, np.int64)
    class_of[values.codes] = y
    rows = values.codes >= 0
    if (class_of[values.codes] != y)[rows].any():
        return False
    for groups in settled:
        rows &= np.isin(np.arange(len(y)), np.unique(groups, return_index=True)[1])
    again = np.maximum(np.bincount(values.codes[rows], minlength=len(values.counts)) - 1, 0)
    # A measurement that separates the classes has each of them in a range or two.
    in_order = class_of[:-1][again > 0]
    mixed = len(in_order) - np.sum(np.bincount(in_order) ** 2) / max(1, len(in_order))
    if values.ordered and np.count_nonzero(np.diff(in_order)) <= max(y.max() + 1, mixed / 2):
        return False
    by_class = np.bincount(class_of[:-1], again, y.max() + 1) * np.log(np.bincount(y) / len(y))
    # The values of one class may all differ just because it has another range.
    return bool(np.sort(by_class)[1] < np.log(_CHANCE) / 2)
