"""A quick probe of whether some rows belong together: who is each row's nearest neighbour?"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_lab.data.datasets import is_lopsided
from ensemble_lab.data.user_tables.levels import Codes, Levels

_ROWS, _COLUMNS, _CATEGORIES = 1500, 200, 20
# Of a group, where there are too many groups to take from all.
_ROWS_OF_GROUP = 30
_PAIRS = 400


class Finding(NamedTuple):
    """What is seen of the rows' nearest neighbours, with and without those of their own group."""

    shared: float
    """How often the neighbour is of the same group, among rows that are not alone in theirs."""
    adjacent: float
    """How often the nearest of another group is in the one before or after."""
    error: float
    error_apart: float
    sureness: float
    """The rise from one error to the other, in standard errors."""

    @property
    def rise(self) -> float:
        return self.error_apart - self.error


class Probe:
    """Numbers count by their ranks, so that neither units nor far values decide."""

    def __init__(self, columns: Mapping[str, Levels], y: Codes) -> None:
        names = list(columns)[:: -(-len(columns) // _COLUMNS)]
        blocks = [_coordinates(columns[name]) for name in names]
        self._names = np.repeat(names, [block.shape[1] for block in blocks])
        self._points, self._y = np.hstack(blocks), y
        self._shuffled = np.random.default_rng(0).permutation(len(y))
        self.balanced = is_lopsided(np.bincount(y))
        """Whether each class counts the same in the errors."""

    def spread(self, name: str, values: Levels) -> float:
        """How far apart rows of one value lie, against rows of adjacent values.

        It costs far less than ``ask``. For a measurement it is near 1, and for a source lower.
        """
        known = self._shuffled[values.codes[self._shuffled] >= 0]
        rows = known[np.argsort(values.codes[known], kind="stable")]
        codes, ends = values.codes[rows], values.counts.cumsum()
        first = np.flatnonzero(codes[:-1] == codes[1:])
        first = first[:: len(first) // _PAIRS + 1]
        after = (codes[first] + 1) % len(ends)
        beside = ends[after] - 1 - first % values.counts[after]
        own, mate, other = (self._at(rows[each], [name]) for each in (first, first + 1, beside))
        return float(np.square(own - mate).sum() / (np.square(own - other).sum() + 1e-9))

    def ask(
        self,
        groups: Codes,
        without: Sequence[str] = (),
        settled: Sequence[Codes] = (),
        times: NDArray[np.float64] | None = None,
    ) -> Finding:
        """The columns ``without`` are left out, and so are neighbours in a ``settled`` group."""
        rows = self._sample(groups, times)
        points, y, groups = self._at(rows, without), self._y[rows], groups[rows]
        distances = np.square(points).sum(axis=1) - 2 * points @ points.T
        for each in (np.arange(len(self._y)), *settled):
            distances[each[rows, None] == each[rows]] = np.inf
        together = groups[:, None] == groups
        nearest, has_mate = distances.argmin(axis=1), (together & (distances < np.inf)).any(axis=1)
        distances[together] = np.inf
        apart = distances.argmin(axis=1)
        # A class that no other group has would count as wrong, whatever the rows are like.
        weights = (~together & (y[:, None] == y)).any(axis=1).astype(float)
        if self.balanced:
            weights /= np.bincount(y)[y]
        weights /= weights.sum() or 1
        wrong, wrong_apart = weights * (y[nearest] != y), weights * (y[apart] != y)
        return Finding(
            float((groups[nearest] == groups)[has_mate].sum() / max(1, has_mate.sum())),
            float(np.mean(np.abs(groups[apart] - groups) == 1)),
            float(wrong.sum()),
            float(wrong_apart.sum()),
            float((wrong_apart - wrong).sum() / (np.linalg.norm(wrong_apart - wrong) or 1)),
        )

    def _at(self, rows: Codes, without: Sequence[str]) -> NDArray[np.float32]:
        return self._points[rows] * ~np.isin(self._names, without)

    def _sample(self, groups: Codes, times: NDArray[np.float64] | None) -> Codes:
        """Rows drawn one by one from a large table would lose their mates, so groups are drawn.

        With ``times``, the rows that are taken from a group follow one another.
        """
        rng, rows = np.random.default_rng(0), self._shuffled
        if len(rows) <= _ROWS:
            return rows
        if times is not None:
            rows = rows[np.argsort(times[rows], kind="stable")]
        turns = rng.permutation(groups.max() + 1)[groups]
        rows = rows[np.argsort(turns[rows], kind="stable")]
        place = np.arange(len(rows)) - turns[rows].searchsorted(turns[rows])
        most = max(_ROWS_OF_GROUP, _ROWS // (groups.max() + 1))
        return rng.permutation(rows[place < most][:_ROWS])


def _coordinates(column: Levels) -> NDArray[np.float32]:
    """Two categories lie as far apart as the two values of a column of zeros and ones."""
    counts = column.counts
    if column.ordered:
        ranks = (counts.cumsum() - counts / 2) / max(1, counts.sum())
        return np.append(ranks - 0.5, 0).astype(np.float32)[column.codes, None]
    commonest = np.argsort(-counts, kind="stable")[:_CATEGORIES]
    return np.float32(8**-0.5) * (column.codes[:, None] == commonest)
