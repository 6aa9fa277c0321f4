"""The comparison study in words: its headlines, and its paper's claims."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from ensemble_lab.base.deferred import pd
from ensemble_lab.base.words import counted, joined
from ensemble_lab.display.wording import (
    MEASURE_NAMES,
    MISSING,
    decimal,
    more_places,
    p_value,
    percent,
)
from ensemble_lab.stats import verdicts
from ensemble_lab.stats.means import comparable, notes_of
from ensemble_lab.stats.signed_rank import signed_rank_test
from ensemble_lab.studies.comparison.paper import (
    ECOC_TIME_OVER_FOREST,
    TABLE2,
    WINNERS,
    WINS,
    table2_difference,
)
from ensemble_lab.studies.comparison.standings import difference
from ensemble_lab.studies.findings import OTHER_SETS, Finding, noted, out_of
from ensemble_lab.studies.study import Tables
from ensemble_lab.studies.view import Shows, View


def findings(tables: Tables, view: View) -> list[Finding]:
    run = _Comparison(tables, view)
    found = [
        run.gap("ECOC-BW is more accurate than the forest", "error", "ecoc-bw", "forest"),
        run.gap("ECOC is more accurate than the forest", "error", "ecoc", "forest"),
        run.gap("ECOC-BW is more accurate than ECOC", "error", "ecoc-bw", "ecoc"),
        run.winners(
            "The forest wins on glass and soybean, ECOC on segment and vowel, ECOC-BW on the rest"
        ),
        run.wins("ECOC beats the forest on most sets", "ecoc", "forest"),
        run.wins("ECOC-BW beats the forest on most sets", "ecoc-bw", "forest"),
        run.wins("ECOC-BW beats ECOC on most sets", "ecoc-bw", "ecoc"),
        run.matched("ECOC-BW overfits less than ECOC", "ecoc-bw", "ecoc"),
        run.gap("ECOC has lower bias than the forest", "bias2", "ecoc", "forest"),
        run.same("ECOC has the forest's variance", "variance", "ecoc", "forest"),
        run.same("ECOC-BW has ECOC's bias", "bias2", "ecoc-bw", "ecoc"),
        run.gap("ECOC-BW has lower variance than ECOC", "variance", "ecoc-bw", "ecoc"),
        run.gap("ECOC-BW has lower variance than the forest", "variance", "ecoc-bw", "forest"),
        run.time_ratio("ECOC takes about 15 times as long"),
    ]
    if Shows.VERDICTS in view.shows and len(run.sets) == len(WINNERS):
        return found
    return [finding.untested() for finding in found]


def headlines(tables: Tables, view: View) -> list[str]:
    errors = tables["errors"]
    sets = counted(errors["dataset"].nunique(), "data set")
    leads = {
        "error": f"Mean test error on {sets}",
        "cross_fitted_shared": "With settings chosen on other rows, on the same splits",
    }
    lines = []
    for column, lead in leads.items():
        values, note = comparable(errors.pivot(index="dataset", columns="method", values=column))
        means = values[errors["method"].unique()].mean().dropna()
        ranked = means.sort_values(kind="stable").items()
        parts = [f"{view.label(str(method))} {percent(error)}%" for method, error in ranked]
        if parts:
            lines.append(joined(f"{lead}: {', '.join(parts)}.", note))
    return lines


class _Comparison:
    """A run's tables, asked one claim at a time. Differences are the rival minus the method."""

    def __init__(self, tables: Tables, view: View) -> None:
        self.tables, self.name = tables, view.label
        names = tables["errors"]["dataset"].unique()
        self.sets = [n for n in names if n in WINNERS and n not in view.own_datasets]
        self.other_sets = [name for name in names if name not in self.sets]

    def gap(self, claim: str, measure: str, method: str, rival: str) -> Finding:
        return self._difference(claim, measure, method, rival, equal=False)

    def same(self, claim: str, measure: str, method: str, rival: str) -> Finding:
        return self._difference(claim, measure, method, rival, equal=True)

    def wins(self, claim: str, method: str, rival: str) -> Finding:
        def leads(errors: pd.DataFrame) -> pd.Series:
            return errors[rival] - errors[method]

        statistic = f"sets where {self.name(method)} has the lower error"
        fair_sets = self.sets or self.other_sets
        return self._counted(claim, statistic, WINS[method, rival], leads, fair_sets)

    def winners(self, claim: str) -> Finding:
        def leads(errors: pd.DataFrame) -> pd.Series:
            rows = ((WINNERS[str(name)], row) for name, row in errors.iterrows())
            gaps = [row.drop(winner).min(skipna=False) - row[winner] for winner, row in rows]
            return pd.Series(gaps, dtype=float)

        return self._counted(claim, "sets with that winner", len(WINNERS), leads, self.sets)

    def matched(self, claim: str, method: str, rival: str) -> Finding:
        """No setting is chosen for it, so the count is a fair one too."""
        statistic = f"settings at which {self.name(method)} has the lower mean error"
        finding = Finding(claim, statistic, "settings", paper_text="no figure")
        table = self.tables["sensitivity"]
        table = table[table["dataset"].isin(self.sets) & table["method"].isin([method, rival])]
        if table["method"].nunique() < 2:
            return finding
        errors = table.pivot(
            index=["dataset", "hidden", "epochs"], columns="method", values="error"
        )
        leads = (errors[rival] - errors[method]).unstack("dataset")
        wins, test = _count(leads.mean(axis=1)), signed_rank_test(leads.mean())
        evidence = (
            "no setting is chosen; over the whole grid its error is the lower on "
            f"{out_of(test.positive, test.sets)} sets"
        )
        return replace(
            finding,
            rerun=wins,
            rerun_text=out_of(wins, len(leads)),
            verdict=verdicts.most(wins, len(leads)),
            fair_verdict=verdicts.most(wins, len(leads)),
            fair_evidence=evidence
            + ("" if math.isnan(test.p) else f", Wilcoxon {p_value(test.p)}"),
        )

    def time_ratio(self, claim: str) -> Finding:
        seconds = self._by_method("timings", "fit_seconds", self.sets)
        defined, note = comparable((seconds["ecoc"] / seconds["forest"]).to_frame(), "The median")
        ratios = defined[0].dropna()
        ratio = float(ratios.median())
        statistic = (
            "median of ECOC's seconds per fit, to the highest cap, over the largest forest's"
        )
        return Finding(
            claim,
            noted(statistic, note),
            "ratio",
            paper=ECOC_TIME_OVER_FOREST,
            rerun=ratio,
            paper_text=f"{ECOC_TIME_OVER_FOREST}×",
            rerun_text=MISSING if ratios.empty else f"{decimal(ratio, 2)}×",
            fair_evidence="time measures implementations, not methods",
        )

    def _difference(
        self, claim: str, measure: str, method: str, rival: str, *, equal: bool
    ) -> Finding:
        paper = table2_difference(measure, rival, method)
        values, note = comparable(self._by_method("errors", measure, self.sets))
        rerun = float((values[rival] - values[method]).mean())
        verdict = verdicts.same(rerun) if equal else verdicts.gap(rerun, paper)
        table = self.tables["differences"]
        means = table[(table["scope"] == "mean") & (table["measure"] == measure)]
        fair, low, high = difference(means, rival, method)
        fair_note = joined(*notes_of(means))
        fair_verdict = (
            verdicts.fair_same(low, high) if equal else verdicts.fair_gap(low, high, paper)
        )
        marks = (-verdicts.SAME_WITHIN, verdicts.SAME_WITHIN) if equal else (0, paper)
        evidence = ""
        if not math.isnan(fair):
            evidence = f"{percent(fair, 2)} points"
            if not math.isnan(low):
                more = more_places(_points, (low, high), *marks)
                evidence += f", 95% interval {_points(low, more)} to {_points(high, more)}"
                evidence += self._across_sets(means, measure, rival, method)
            if self.other_sets:
                evidence += " (other sets than the paper's included)" if self.sets else OTHER_SETS
            evidence = noted(evidence, fair_note)
        pair = f"{self.name(rival)} minus {self.name(method)}"
        return Finding(
            claim,
            noted(f"mean {MEASURE_NAMES[measure].lower()}, {pair}", note),
            "fraction",
            paper=paper,
            rerun=rerun,
            paper_text=f"{percent(paper)} points",
            rerun_text=MISSING if math.isnan(rerun) else f"{percent(rerun, 2)} points",
            verdict=verdicts.NOT_TESTED if note else verdict,
            # An interval of the mean cannot be rebuilt from those of its sets.
            fair_verdict=verdicts.NOT_TESTED if self.other_sets or fair_note else fair_verdict,
            fair_evidence=evidence,
        )

    def _across_sets(self, means: pd.DataFrame, measure: str, rival: str, method: str) -> str:
        _, low, high = difference(means, rival, method, "sets_")
        text = (
            "" if math.isnan(low) else f"; for other sets, {percent(low, 2)} to {percent(high, 2)}"
        )
        table = self.tables["left_out"]
        gaps = [
            difference(rows, rival, method)[0]
            for _, rows in table[table["measure"] == measure].groupby("without")
        ]
        if gaps:
            text += f"; without any one set, {percent(min(gaps), 2)} to {percent(max(gaps), 2)}"
        return text

    def _counted(
        self,
        claim: str,
        statistic: str,
        paper: int,
        leads: Callable[[pd.DataFrame], pd.Series],
        fair_sets: list[str],
    ) -> Finding:
        def count(column: str, sets: list[str]) -> tuple[float, str, str, str]:
            errors, note = comparable(self._by_method("errors", column, sets), "The count")
            wins = _count(leads(errors))
            verdict = verdicts.NOT_TESTED if note else verdicts.count(wins, paper, len(errors))
            return wins, out_of(wins, len(errors)), verdict, note

        wins, text, verdict, note = count("error", self.sets)
        fair_wins, fair_text, fair_verdict, fair_note = count("cross_fitted_shared", fair_sets)
        evidence = (
            f"{fair_text} by cross-fitted error on the same splits{'' if self.sets else OTHER_SETS}"
        )
        return Finding(
            claim,
            noted(statistic, note),
            "sets",
            paper=paper,
            rerun=wins,
            paper_text=out_of(paper, len(WINNERS)),
            rerun_text=text,
            verdict=verdict,
            fair_verdict=fair_verdict,
            fair_evidence="" if math.isnan(fair_wins) else noted(evidence, fair_note),
        )

    def _by_method(self, table: str, column: str, sets: list[str]) -> pd.DataFrame:
        """Sets × the paper's methods, NaN where one did not run."""
        values = self.tables[table].pivot(index="dataset", columns="method", values=column)
        return values.reindex(index=sets, columns=list(TABLE2)).astype(float)


def _points(fraction: float, more: int) -> str:
    return percent(fraction, 2 + more)


def _count(advantages: pd.Series) -> float:
    if advantages.empty or advantages.isna().any():
        return math.nan
    return sum(map(verdicts.win, advantages))
