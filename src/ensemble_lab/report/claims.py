"""Every claim of the papers, with the paper's figure, this run's, and the verdicts."""

from collections.abc import Mapping
from dataclasses import asdict

import pandas as pd

from ensemble_lab.report import papers
from ensemble_lab.report.comparison_claims import comparison_findings
from ensemble_lab.report.context import Context
from ensemble_lab.report.markup import markdown_table, markdown_text
from ensemble_lab.report.strength_claims import strength_findings
from ensemble_lab.report.wording import STUDY_NAMES, sentence

COLUMNS = [
    *("study", "claim", "paper", "rerun", "verdict", "fair_verdict", "fair_evidence"),
    *("statistic", "unit", "paper_text", "rerun_text"),
]

READING_GUIDE = (
    "The verdict follows the paper's protocol, which chooses on the test set; the fair verdict "
    "takes the same claim without that choice. “Weaker” means in the paper's direction, but "
    "short of half its gap or more than one set short of its count. Points are percentage points."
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


def claims_table(tables: Mapping[str, pd.DataFrame], context: Context) -> pd.DataFrame:
    """A row for each claim of the studies that ran."""
    findings = {
        "comparison": comparison_findings(tables, context) if "errors" in tables else [],
        "strength": strength_findings(tables, context) if "regressions" in tables else [],
    }
    rows = [{"study": study, **asdict(each)} for study in findings for each in findings[study]]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"paper": float, "rerun": float})


def claims_markdown(claims: pd.DataFrame, context: Context) -> str:
    parts = ["# The papers' claims", READING_GUIDE]
    for study in claims["study"].unique():
        authors, title = papers.CITATIONS[study]
        rows = claims.loc[claims["study"] == study, list(_SHOWN)].to_numpy().tolist()
        parts += [
            f"## {STUDY_NAMES[study]}",
            f"{authors}, *{title}*. {markdown_text(claims_caveat(study, context))}".strip(),
            markdown_table(list(_SHOWN.values()), rows, right_aligned={2, 3}),
        ]
    return "\n\n".join(parts) + "\n"


def claims_caveat(study: str, context: Context) -> str:
    """What a reader must know before reading a study's verdicts; empty for the plain paper run."""
    caveat = sentence(context.caveat(study))
    if study not in context.paper_protocol:
        return f"{caveat} Every claim is therefore not tested; the numbers are for information."
    return caveat and f"{caveat} Verdicts rest on the paper's sets and methods alone."
