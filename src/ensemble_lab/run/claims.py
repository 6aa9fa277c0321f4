"""Every claim of the papers, with the paper's figure, this run's, and the verdicts."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Self

import pandas as pd

from ensemble_lab.base.words import sentence
from ensemble_lab.display.markup import markdown_table, markdown_text
from ensemble_lab.display.wording import MISSING
from ensemble_lab.run.context import Context
from ensemble_lab.stats.verdicts import NOT_TESTED
from ensemble_lab.studies.study import studies

# Follows evidence that comes from none of the paper's sets.
OTHER_SETS = " (not the paper's sets)"

COLUMNS = [
    *("study", "claim", "paper", "rerun", "verdict", "fair_verdict", "fair_evidence"),
    *("statistic", "unit", "paper_text", "rerun_text"),
]

READING_GUIDE = (
    "The verdict follows the paper's protocol, which chooses on the test set; the fair verdict "
    "takes the same claim without that choice. “Weaker” means in the paper's direction, but "
    "short of half its gap or more than one set short of its count. A fair verdict on a gap reads "
    "its 95% interval for new rows: if that is wholly below the paper's gap, the claim is “weaker” "
    "or, unless the interval is above zero, “does not hold”. Points are percentage points."
)

_SHOWN = {
    "claim": "Claim",
    "statistic": "Statistic",
    "paper_text": "Paper",
    "rerun_text": "Rerun",
    "verdict": "Verdict",
    "fair_verdict": "Fair verdict",
    "fair_evidence": "Fair evidence",
}


@dataclass(frozen=True)
class Finding:
    """One claim of a paper, set against a run."""

    claim: str
    statistic: str
    unit: str
    """Of ``paper`` and ``rerun``: fraction, sets, settings or ratio."""
    paper: float = math.nan
    rerun: float = math.nan
    paper_text: str = MISSING
    rerun_text: str = MISSING
    verdict: str = NOT_TESTED
    fair_verdict: str = NOT_TESTED
    fair_evidence: str = ""

    def untested(self) -> Self:
        """The same figures with no verdict on them."""
        return replace(self, verdict=NOT_TESTED, fair_verdict=NOT_TESTED)


def out_of(count: float, sets: int) -> str:
    return MISSING if math.isnan(count) else f"{count:g} of {sets}"


def noted(phrase: str, note: str) -> str:
    return f"{phrase}. {note}" if note else phrase


def claims_table(tables: Mapping[str, pd.DataFrame], context: Context) -> pd.DataFrame:
    """A row for each claim of the studies that ran."""
    rows = [
        {"study": study.name, **asdict(finding)}
        for study in studies().values()
        if study.tables[0].name in tables
        for finding in study.findings.load()(tables, context)
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"paper": float, "rerun": float})


def claims_markdown(claims: pd.DataFrame, context: Context) -> str:
    parts = ["# The papers' claims", READING_GUIDE]
    for study in claims["study"].unique():
        authors, title = studies()[study].authors, studies()[study].title
        rows = claims.loc[claims["study"] == study, list(_SHOWN)].to_numpy().tolist()
        parts += [
            f"## {studies()[study].label}",
            f"{authors}, *{title}*. {markdown_text(claims_caveat(study, context))}".strip(),
            markdown_table(list(_SHOWN.values()), rows, right_aligned={2, 3}),
        ]
    parts += [sentence(context.lack(s)) for s in context.missing if s not in set(claims["study"])]
    return "\n\n".join(parts) + "\n"


def claims_caveat(study: str, context: Context) -> str:
    """What a reader must know before reading a study's verdicts; empty for the plain paper run."""
    caveat = sentence(context.caveat(study))
    if not context.is_rerun(study):
        return f"{caveat} This run is no rerun of the paper, so no claim is tested.".strip()
    if study not in context.paper_protocol:
        return f"{caveat} Every claim is therefore not tested; the numbers are for information."
    return caveat and f"{caveat} Verdicts rest on the paper's sets and methods alone."
