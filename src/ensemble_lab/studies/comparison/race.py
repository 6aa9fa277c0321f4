"""The best method and its lead over the others and over guessing, a sentence at a time."""

import math

from ensemble_lab.metrics import METRICS
from ensemble_lab.plurals import counted
from ensemble_lab.report.means import comparable, notes_of
from ensemble_lab.report.text_tables import Shown, TextTable
from ensemble_lab.report.verdicts import exceeds
from ensemble_lab.report.wording import (
    MISSING,
    joined,
    method_name,
    metric_title,
    metric_value,
    percent,
    series,
)
from ensemble_lab.studies.comparison.standings import (
    Tables,
    confusion_matrix,
    difference,
    standings,
)

# With fewer groups or rows, an interval can be too narrow.
_FEW = 30

Gap = tuple[float, float, float]


class Race:
    """The methods by their mean over the sets. A gap is positive where the leader does better."""

    def __init__(self, tables: Tables) -> None:
        self.tables, self.standings = tables, standings(tables)
        self.metric = self.standings.metric
        values, self.note = comparable(self.standings.values)
        self.sets = len(self.standings.values)
        self.means = self.standings.in_order(values.mean())
        self.leader, *self.others = map(str, self.means.index)
        rows = tables["differences"]
        rows = rows[(rows["scope"] == "mean") & (rows["measure"] == self.metric)]
        known = rows if self.standings.fair else rows[:0]
        self.gaps = {
            each: self._turned(difference(known, self.leader, each)) for each in self.others
        }

    def best(self) -> str:
        label, value = METRICS[self.metric].label, self._value(self.means.iloc[0])
        name = method_name(self.leader)
        label = f"mean {label} over {self.sets} sets" if self.sets > 1 else label
        text = f"{name} is best by {label}, with {value}."
        if not self.others:
            text = f"{name} is the only method with a result. Its {label} is {value}."
        if not self.standings.fair:
            text += (
                " That is no fair number: with one repeat, the settings could only be chosen on the"
                " test rows. Use more repeats, or inner tuning."
            )
        elif (first := self.tables["scores"]["metric"].iloc[0]) != self.metric:
            text += (
                f" The error decides because too many values of {METRICS[first].label} are lacking."
            )
        return joined(text, self.note)

    def lead(self) -> str:
        if not self.others or math.isnan((gap := self.gaps[self.others[0]])[0]):
            return ""
        if not exceeds(abs(gap[0]), 0):
            return f"It ties with {method_name(self.others[0])}."
        return f"It leads {method_name(self.others[0])} by {self._gap(gap)}."

    def equals(self) -> str:
        if any(math.isnan(low) for _, low, _ in self.gaps.values()):
            return "How sure that is cannot be said: there are too few rows or groups."
        close = [
            method_name(name) for name, (_, low, _) in self.gaps.items() if not exceeds(low, 0)
        ]
        behind = [name for name in map(method_name, self.others) if name not in close]
        if not close:
            return "Each of its leads has an interval above zero." if behind else ""
        text = f"{series(close)} cannot be told from it."
        if len(behind) == 1:
            return f"{text} {behind[0]} is behind it."
        return f"{text} The rest are behind it." if behind else text

    def unranked(self) -> str:
        names = [
            method_name(name) for name in self.standings.values.columns if name not in self.means
        ]
        label = METRICS[self.metric].label
        return f"This leaves out what has no {label}: {series(names)}." if names else ""

    def guessing(self) -> str:
        rows = self.tables["guessing"]
        rows = rows[(rows["scope"] == "mean") & (rows["method"] == self.leader)]
        (row,) = rows.to_dict("records")
        if row["metric"] != self.metric or not self.standings.fair:
            return ""
        gap = _, low, high = self._turned((row["difference"], row["low"], row["high"]))
        guess = f"always guessing the commonest class, which gets {self._value(row['guess'])}"
        name = method_name(self.leader)
        if exceeds(low, 0):
            return f"{name} beats {guess}, by {self._gap(gap)}."
        if exceeds(0, high):
            return f"{name} does worse than {guess}, by {self._gap((-gap[0], -high, -low))}."
        return f"{name} is not shown to beat {guess}: the gain is {self._gap(gap)}."

    def missed_class(self) -> str:
        cells = self.tables["confusion"]
        if self.sets > 1 or not self.standings.fair:
            return ""
        _, recall = confusion_matrix(cells[cells["method"] == self.leader])
        if not recall.min() < 0.5:
            return ""
        found = f"only {percent(recall.min())}%" if recall.min() else "none"
        return f'It finds {found} of the class "{recall.idxmin()}".'

    def table(self, groups: list[int]) -> Shown:
        unit = ", in points," * METRICS[self.metric].in_percent
        title = metric_title(self.metric) + ", mean" * (self.sets > 1)
        rows = [
            [
                method_name(name),
                metric_value(self.metric, self.means.get(name, math.nan)),
                self._interval(self.gaps[name]) if name in self.gaps else MISSING,
            ]
            for name in dict.fromkeys([*self.means.index, *self.standings.values.columns])
        ]
        note = (
            f"The gap to the best{unit} has a 95% interval for new "
            f"{'groups' if any(groups) else 'rows'} from the same source. It speaks of "
            f"{'these sets' if self.sets > 1 else 'data like this'} and of one pair at a time, and "
            "makes no allowance for picking the best of several."
        )
        cells = self.tables["confusion"].loc[lambda table: table["method"] == self.leader]
        tested = (
            cells.groupby(["dataset", "true"])["count"].sum()
            // self.tables["errors"]["repeats"].min()
        )
        # The error alone does not rest on the rarest class.
        counts = {"group": groups, "test row": [*tested] * (self.metric != "error")}
        for unit, numbers in counts.items():
            if few := [count for count in numbers if 0 < count < _FEW]:
                of_class = " of a class" * (unit != "group")
                note += (
                    f" With as few as {counted(min(few), unit)}{of_class}, it may be too narrow."
                )
        scores = self.tables["scores"]
        notes = [note] * bool(self.others) + notes_of(scores[scores["metric"] == self.metric])
        return Shown("", TextTable.of_numbers(["Method", title, "Behind the best"], rows), notes)

    def _turned(self, gap: Gap) -> Gap:
        value, low, high = gap
        return gap if METRICS[self.metric].higher_is_better else (-value, -high, -low)

    def _value(self, value: float) -> str:
        return metric_value(self.metric, value) + "%" * METRICS[self.metric].in_percent

    def _gap(self, gap: Gap) -> str:
        return self._interval(gap, " points" * METRICS[self.metric].in_percent, "95% interval ")

    def _interval(self, gap: Gap, unit: str = "", title: str = "") -> str:
        # A gap that is there must not read as 0.
        more = exceeds(abs(gap[0]), 0) and abs(gap[0]) < 0.0005
        value, low, high = (metric_value(self.metric, each, 2 * more) for each in gap)
        return value + unit + f" ({title}{low} to {high})" * (not math.isnan(gap[1]))
