"""The report as one self-contained HTML page."""

import base64
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import jinja2
import pandas as pd

from ensemble_lab.report import papers, style, verdicts
from ensemble_lab.report.claims import READING_GUIDE, claims_caveat
from ensemble_lab.report.contents import TABLE_CAPTIONS, figure_captions
from ensemble_lab.report.context import Context
from ensemble_lab.report.headlines import comparison_headlines, strength_headlines
from ensemble_lab.report.table2 import table2_cells
from ensemble_lab.report.text_tables import TextTable, text_table
from ensemble_lab.report.wording import (
    STUDY_NAMES,
    sentence,
)

Tables = Mapping[str, pd.DataFrame]

# Besides the scatter plots of the smallest size. Every other figure is folded.
_OPEN_FIGURES = {"fig2_errors", "differences", "relation", "held_out"}
# Shown in a form of their own, or too long for a page.
_UNLISTED_TABLES = {"claims", "table2", "points"}
_VERDICT_ORDER = (verdicts.HOLDS, verdicts.WEAKER, verdicts.INCONCLUSIVE, verdicts.FAILS)
_PIXELS_PER_INCH = 125


@dataclass(frozen=True)
class _Image:
    stem: str
    caption: str
    data: str
    width: int
    open: bool


@dataclass(frozen=True)
class _Study:
    name: str
    authors: str
    title: str
    caveat: str
    tallies: dict[str, dict[str, int]]
    headlines: list[str]
    claims: list[dict[Any, Any]]
    claims_caveat: str
    images: list[_Image]

    @property
    def on_papers_sets(self) -> bool:
        return any(pd.notna(claim["rerun"]) for claim in self.claims)


def report_page(
    tables: Tables, figures: Mapping[str, bytes], context: Context, provenance: dict[str, Any]
) -> str:
    """``figures`` holds PNG files by stem, and ``tables`` includes the claims.

    ``provenance`` has the keys settings, versions, processor and datasets.
    """
    present = {"comparison": "errors" in tables, "strength": "regressions" in tables}
    studies = [_study(study, tables, figures, context) for study in present if present[study]]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ensemble_lab.report", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template("page.html.jinja").render(
        context=context,
        studies=studies,
        claims_lead=any(study.on_papers_sets for study in studies),
        reading_guide=READING_GUIDE,
        table2=_table2(tables, context) if present["comparison"] else None,
        captions=TABLE_CAPTIONS,
        tables={
            name: text_table(tables[name])
            for name in TABLE_CAPTIONS
            if name in tables and name not in _UNLISTED_TABLES and not tables[name].empty
        },
        settings=list(_flattened(provenance["settings"])),
        provenance=provenance,
    )


def _study(study: str, tables: Tables, figures: Mapping[str, bytes], context: Context) -> _Study:
    claims = tables["claims"][tables["claims"]["study"] == study]
    if study == "comparison":
        headlines = comparison_headlines(tables["errors"])
        captions = figure_captions(study, list(tables["errors"]["method"].unique()), [])
    else:
        headlines = strength_headlines(tables["regressions"], tables["held_out"])
        captions = figure_captions(study, [], list(tables["regressions"]["size"].unique()))
    unfolded = _OPEN_FIGURES | {next(iter(captions))}
    return _Study(
        STUDY_NAMES[study],
        *papers.CITATIONS[study],
        caveat=sentence(context.caveat(study)),
        tallies=_tallies(claims),
        headlines=headlines,
        claims=claims.to_dict("records"),
        claims_caveat=claims_caveat(study, context),
        images=[
            _image(stem, caption, figures[stem], stem in unfolded)
            for stem, caption in captions.items()
            if stem in figures
        ],
    )


def _image(stem: str, caption: str, png: bytes, unfolded: bool) -> _Image:
    pixels = int.from_bytes(png[16:20])  # the width, in the PNG header
    width = pixels * _PIXELS_PER_INCH // style.DPI
    return _Image(stem, caption, base64.b64encode(png).decode(), width, unfolded)


def _tallies(claims: pd.DataFrame) -> dict[str, dict[str, int]]:
    """How many of the tested claims got each verdict, by kind of test."""
    tallies = {}
    for column, title in {"verdict": "Paper's protocol", "fair_verdict": "Fair test"}.items():
        counts = Counter(claims[column])
        if tally := {verdict: counts[verdict] for verdict in _VERDICT_ORDER if counts[verdict]}:
            tallies[title] = tally
    return tallies


def _table2(tables: Tables, context: Context) -> tuple[TextTable, list[str]]:
    cells = table2_cells(tables, context)
    numeric = [column > 0 for column in range(len(cells.header))]
    return TextTable(cells.header, cells.rows, numeric), cells.notes


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, Mapping) and value:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", json.dumps(value, ensure_ascii=False, default=str)
