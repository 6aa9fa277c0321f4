"""The best method and its lead over the others and over guessing, a sentence at a time."""

import math
from functools import partial

from ensemble_lab.base.words import joined, series
from ensemble_lab.display.text_tables import CaptionedTable, TextTable
from ensemble_lab.display.wording import (
    MISSING,
    metric_title,
    metric_value,
    more_places,
    percent,
)
from ensemble_lab.methods.method import YARDSTICK
from ensemble_lab.stats.means import comparable, notes_of
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.stats.verdicts import exceeds
from ensemble_lab.studies.comparison.standings import (
    confusion_matrix,
    difference,
    is_won,
    standings,
)
from ensemble_lab.studies.study import Tables
from ensemble_lab.studies.view import View

Gap = tuple[float, float, float]


class Leaderboard:
    """The methods by their mean over the sets. A gap is positive where the leader does better."""

    def __init__(self, tables: Tables, view: View) -> None:
        self.tables, self.standings, self.name = tables, standings(tables), view.label
        self.metric = self.standings.metric
        self.note = comparable(self.standings.values)[1]
        self.sets = len(self.standings.values)
        self.means = self.standings.means(self.standings.sets)
        self.leader = self.standings.leader(self.standings.sets)
        self.others = [
            str(name) for name in self.means.index if name not in (self.leader, YARDSTICK)
        ]
        *_, self.choosing = tables["choosing"].to_dict("records")
        self.is_won = is_won(self.choosing, self.leader)
        rows = tables["differences"]
        rows = rows[(rows["scope"] == "mean") & (rows["measure"] == self.metric)]
        self.gaps = {
            str(each): self._turned(difference(rows, self.leader, str(each), "picked_"))
            for each in self.means.index
            if each != self.leader and self.is_won
        }

    def score(self) -> str:
        """That of choosing, against guessing."""
        row, label = self.choosing, self._label()
        if math.isnan(row["value"]):
            return (
                "No method is named as the best, since with one repeat it could only be chosen on "
                "the rows that score it. Use more repeats, or inner tuning."
            )
        found = row["value"], row["low"], row["high"]
        more = self._more_places(found, row["guess"])
        score = self._interval(found, self._unit("%"), "95% interval ", more)
        text = f"The {label} of {self.name(self.leader)} is {score}."
        if self.others:
            each = " for each set" if self.sets > 1 else ""
            text = (
                f"With the best method chosen{each}, the {label} is {score}, on rows that had no "
                "part in the choice."
            )
        how = "each class at its own rate" if self.metric == "f1_macro" else "the commonest class"
        if METRICS[self.metric].needs_probabilities:
            how = "the classes' shares"
        guess = f"always guessing {how}, which gets {self._value(row['guess'], more)}"
        if (first := self.tables["scores"]["metric"].iloc[0]) != self.metric:
            text += (
                f" The error decides because too many values of {METRICS[first].label} are lacking."
            )
        if self.is_won:
            return joined(text, f"That beats {guess}.", self._unwon_sets(), self.note)
        if math.isnan(row["low"]):
            return (
                f"No method is named as the best, since one tested group gives no interval. {text}"
            )
        won = list(self.tables["winner"].query("method != ''")["dataset"])
        alone = f"But on {series(won)}, one is shown to beat guessing." if won else ""
        none = f"No method is shown to beat {guess}, so none is named as the best."
        return joined(none, text, alone, self.note)

    def best(self) -> str:
        if not self.others:
            return ""
        name, value = self.name(self.leader), self._value(self.means[self.leader])
        return f"{name} is best by {self._label()}, with {value}."

    def control(self, control: str | None) -> str:
        if (
            control is None
            or control not in self.means
            or not self.standings.fair
            or len(self.means) < 2
        ):
            return ""
        losses = METRICS[self.metric].sign * self.means.drop(YARDSTICK, errors="ignore")
        own = METRICS[self.metric].sign * self.means[control]
        ahead = sum(exceeds(own, each) for each in losses)
        text = f"The control, {self.name(control)}, has {self._value(self.means[control])}"
        if not self.is_won:
            return f"{text}."
        if control == self.leader:
            return f"{text}, and is the best."
        text += f", and {ahead} of the other methods {'does' if ahead == 1 else 'do'} better."
        gap = self.gaps[control]
        told = "It is behind" if exceeds(gap[1], 0) else "It cannot be told from"
        return f"{text} {told} {self.name(self.leader)}: the gap is {self._gap(gap)}."

    def lead(self) -> str:
        if not self.others or math.isnan((gap := self.gaps[self.others[0]])[0]):
            return ""
        if not exceeds(abs(gap[0]), 0):
            return f"It ties with {self.name(self.others[0])}."
        return f"It leads {self.name(self.others[0])} by {self._gap(gap)}."

    def equals(self) -> str:
        lows = {name: self.gaps[name][1] for name in self.others}
        if any(map(math.isnan, lows.values())):
            return "How sure that is cannot be said: there are too few rows or groups."
        close = [self.name(name) for name in lows if not exceeds(lows[name], 0)]
        behind = [name for name in map(self.name, self.others) if name not in close]
        if not close:
            return "Each of its leads has an interval above zero." if behind else ""
        text = f"{series(close)} cannot be told from it."
        if len(behind) == 1:
            return f"{text} {behind[0]} is behind it."
        return f"{text} The rest are behind it." if behind else text

    def unranked(self) -> str:
        names = [
            self.name(name) for name in self.standings.values.columns if name not in self.means
        ]
        label = METRICS[self.metric].label
        return f"This leaves out what has no {label}: {series(names)}." if names else ""

    def missed_class(self) -> str:
        cells = self.tables["confusion"]
        if self.sets > 1:
            return ""
        _, recall = confusion_matrix(cells[cells["method"] == self.leader])
        if not recall.min() < 0.5:
            return ""
        found = f"only {percent(recall.min())}%" if recall.min() else "none"
        return f'{self.name(self.leader)} finds {found} of the class "{recall.idxmin()}".'

    def table(self, groups: list[int]) -> CaptionedTable:
        unit = self._unit(", in points,")
        title = metric_title(self.metric) + (", mean" if self.sets > 1 else "")
        rows = [
            [
                self.name(name),
                metric_value(
                    self.metric, self.means.get(name, math.nan) if self.standings.fair else math.nan
                ),
                self._interval(gap, "", "", self._more_places(gap, 0))
                if (gap := self.gaps.get(name))
                else MISSING,
            ]
            for name in dict.fromkeys([*self.means.index, *self.standings.values.columns])
        ]
        note = (
            f"The gap to the best{unit} has a 95% interval for new "
            f"{'groups' if any(groups) else 'rows'} from the same source, widened for the best "
            "having been picked. It speaks of "
            f"{'these sets' if self.sets > 1 else 'data like this'}."
        )
        scores = self.tables["scores"]
        notes = ([note] if self.gaps else []) + notes_of(scores[scores["metric"] == self.metric])
        if abs(self.means.get(YARDSTICK, math.nan) - self.choosing["guess"]) > 0.01:
            notes.append(
                f"{self.name(YARDSTICK)} names each training part's commonest class. Guessing, "
                "which a winner must beat, is given the shares of the tested rows."
            )
        columns = 3 if self.gaps else 2
        header = ["Method", title, "Behind the best"][:columns]
        return CaptionedTable(
            "", TextTable.of_numbers(header, [row[:columns] for row in rows]), notes
        )

    def _label(self) -> str:
        label = METRICS[self.metric].label
        return f"mean {label} over {self.sets} sets" if self.sets > 1 else label

    def _unwon_sets(self) -> str:
        names = list(self.tables["winner"].query("method == ''")["dataset"])
        return f"But on {series(names)}, no method is shown to." if names else ""

    def _turned(self, gap: Gap) -> Gap:
        span = METRICS[self.metric].highest - METRICS[self.metric].lowest
        gap = value, low, high = gap[0], max(gap[1], -span), min(gap[2], span)
        return gap if METRICS[self.metric].higher_is_better else (-value, -high, -low)

    def _more_places(self, values: Gap, mark: float) -> int:
        return more_places(partial(metric_value, self.metric), values, mark)

    def _value(self, value: float, more: int = 0) -> str:
        return metric_value(self.metric, value, more) + self._unit("%")

    def _gap(self, gap: Gap) -> str:
        return self._interval(
            gap, self._unit(" points"), "95% interval ", self._more_places(gap, 0)
        )

    def _interval(self, gap: Gap, unit: str, title: str, more: int) -> str:
        value, low, high = (metric_value(self.metric, each, more) for each in gap)
        return value + unit + ("" if math.isnan(gap[1]) else f" ({title}{low} to {high})")

    def _unit(self, words: str) -> str:
        return words if METRICS[self.metric].in_percent else ""
