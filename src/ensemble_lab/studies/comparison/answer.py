"""A user's comparison in words: which method is best, by how much, and how surely."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ensemble_lab.methods.method import INPUTS
from ensemble_lab.methods.own.build import grid_settings
from ensemble_lab.methods.own.expression import python_of
from ensemble_lab.metrics import METRICS
from ensemble_lab.plurals import counted
from ensemble_lab.report.context import Context
from ensemble_lab.report.means import comparable, notes_of
from ensemble_lab.report.text_tables import Answer, Shown, TextTable
from ensemble_lab.report.verdicts import SIGNIFICANCE, exceeds
from ensemble_lab.report.wording import (
    MISSING,
    joined,
    method_name,
    metric_title,
    metric_value,
    percent,
    series,
)
from ensemble_lab.studies.comparison.declaration import is_answered
from ensemble_lab.studies.comparison.score_tables import score_tables
from ensemble_lab.studies.comparison.standings import (
    Tables,
    confusion_matrix,
    difference,
    standings,
    winner,
)
from ensemble_lab.studies.signed_rank import signed_rank_test

# A bootstrap of fewer groups or rows gives intervals that are too narrow.
_FEW = 30
# Of confusion matrices, which the page holds as text.
_MOST_CELLS = 20_000

Gap = tuple[float, float, float]


def answer(tables: Tables, context: Context, run: dict[str, Any]) -> Answer | None:
    record = run["studies"]["comparison"]
    if not is_answered(record, context):
        return None
    race = _Race(tables)
    sentences = [
        joined(race.best(), race.lead(), race.equals(), race.unranked()),
        joined(race.guessing(), race.missed_class()),
        _across_sets(race, record["control"]) if race.sets > 1 else "",
        _protocol(tables, record),
        *_new_rows(tables, context, run.get("predicted", {})),
    ]
    groups = [run["datasets"][name].get("tested_groups", 0) for name in race.standings.values.index]
    return Answer(
        [*filter(None, sentences)],
        race.table(groups),
        [*_code(tables, record)],
        score_tables(tables, context, record["control"]),
        [*_matrices(tables["confusion"])],
    )


class _Race:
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
                f" The error decides because a set has no {METRICS[first].label} for any method."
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
            return "How sure that is cannot be said: there is too little to resample."
        close = [
            method_name(name) for name, (_, low, _) in self.gaps.items() if not exceeds(low, 0)
        ]
        if not close:
            return (
                "Its lead over every other method has an interval above zero."
                if self.others
                else ""
            )
        behind = [name for name in map(method_name, self.others) if name not in close]
        rest = {0: "", 1: f" {''.join(behind)} is behind it."}.get(
            len(behind), " The rest are behind it."
        )
        return f"{series(close)} cannot be told from it.{rest}"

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
            f"The gap to the best{unit} has a 95% interval from a paired bootstrap over "
            f"{'groups' if any(groups) else 'rows'} and repeats. It speaks of "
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


def _across_sets(race: _Race, control: str | None) -> str:
    """What the tests across sets say of the control, or else of the leader."""
    tables, losses = race.tables, METRICS[race.metric].sign * race.standings.values
    tests, ranks = tables["rank_tests"], tables["ranks"].set_index("method")["rank"].dropna()
    subject = control if control and control in ranks else race.leader
    pairs = tests[
        (tests["test"] == "wilcoxon") & tests[["method", "baseline"]].eq(subject).any(axis=1)
    ]
    if pairs.empty or ranks.empty:
        return ""
    first = [method_name(name) for name in ranks.index[ranks == ranks.min()]]
    text = f"By mean rank, {series(first)} {'come' if len(first) > 1 else 'comes'} first."
    if pairs["p"].isna().all():
        return f"{text} There are too few sets to test whether the order would hold on others."
    differing = pairs[pairs["p"] < SIGNIFICANCE]
    rivals = differing["method"].where(differing["method"] != subject, differing["baseline"])
    name = f"the control, {method_name(subject)}," if subject == control else method_name(subject)
    text += " Wilcoxon's tests across sets, at 5% with Holm's correction,"
    if rivals.empty:
        return f"{text} tell {name} from no other method."
    # The pair's own test gives the direction: mean ranks depend on the other methods too.
    sides: dict[str, list[str]] = {"ahead of": [], "behind": []}
    for rival in rivals:
        ahead = signed_rank_test(losses[rival] - losses[subject]).direction > 0
        sides["ahead of" if ahead else "behind"].append(method_name(rival))
    order = ", and ".join(f"{side} {series(names)}" for side, names in sides.items() if names)
    return f"{text} put {name} {order}." + " They cannot tell it from the rest." * (
        len(rivals) < len(pairs)
    )


def _protocol(tables: Tables, record: dict[str, Any]) -> str:
    ways: dict[str, list[str]] = {}
    for name in tables["errors"]["dataset"].unique():
        ways.setdefault(record["splitting"][name], []).append(name)
    splits = [
        f"The rows{f' of {series(names)}' * (len(ways) > 1)} were split {words}."
        for words, names in ways.items()
    ]
    repeats = counted(tables["errors"]["repeats"].min(), "repeat")
    chosen = {
        "inner": "Each method's setting was chosen on three folds inside each training part.",
        "test": "Settings were cross-fitted: each half of the test rows was scored at the setting "
        "that did best on the other half, in the other repeats.",
    }
    fair = standings(tables).fair
    return joined(
        *splits, f"All methods share the splits of {repeats}.", chosen[record["tuning"]] * fair
    )


def _new_rows(tables: Tables, context: Context, files: dict[str, str]) -> Iterator[str]:
    for name, file in files.items():
        if context.lack("comparison"):
            yield f"No new rows were labelled, as a job failed. Any {file} is from an earlier run."
        else:
            best = method_name(winner(tables, name)[0])
            yield f"{best}, fitted on all rows of {name}, labelled the new rows: see {file}."


def _code(tables: Tables, record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name in tables["errors"]["dataset"].unique():
        method, setting = winner(tables, name)
        if entry := record["entries"].get(method):
            caption = f"Best on {name}: {method_name(method)}, in Python."
            given = f"# {INPUTS[entry['input']].words}" if "input" in entry else ""
            yield caption, f"{python_of(entry, grid_settings(entry)[setting])}\n{given}".strip()


def _matrices(confusion: pd.DataFrame) -> Iterator[Shown]:
    if len(confusion) > _MOST_CELLS:
        return
    for (name, method), cells in confusion.groupby(["dataset", "method"], sort=False):
        counts, recall = confusion_matrix(cells)
        rows = [
            [label, *(f"{count:,}" for count in counts.loc[label]), percent(recall[label])]
            for label in counts.index
        ]
        yield Shown(
            f"{method_name(str(method))} on {name}",
            TextTable.of_numbers(["True \\ predicted", *counts.columns, "Recall (%)"], rows),
            ["The counts are summed over the repeats."],
        )
