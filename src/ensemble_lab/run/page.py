"""The report as one self-contained HTML page."""

import base64
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import jinja2
import pandas as pd

from ensemble_lab.base.words import sentence
from ensemble_lab.display import style
from ensemble_lab.display.table_files import Tables
from ensemble_lab.display.text_tables import Answer, text_table
from ensemble_lab.run.claims import READING_GUIDE, claims_caveat
from ensemble_lab.run.context import Context
from ensemble_lab.stats import verdicts
from ensemble_lab.studies.study import Figure, Study, studies

_VERDICT_ORDER = (verdicts.HOLDS, verdicts.WEAKER, verdicts.INCONCLUSIVE, verdicts.FAILS)
_PIXELS_PER_INCH = 125


def report_page(
    tables: Tables,
    images: Mapping[str, Sequence[tuple[Figure, bytes]]],
    context: Context,
    provenance: dict[str, Any],
    answers: Mapping[str, Answer],
) -> str:
    """``images`` has the figures and PNG files of each study that ran; ``tables``, the claims too.

    ``provenance`` has the keys settings, versions, processor and datasets; ``answers`` is by study.
    """
    shown = [studies()[name] for name in images]
    sections = [_section(study, tables, images[study.name], context) for study in shown]
    declared = {table.name: table for study in shown for table in study.tables}
    reruns = [study for study in shown if context.is_rerun(study.name)]
    claims_lead = any(section["on_papers_sets"] for section in sections)
    opened = ["open"] + ["open without claims"] * (not claims_lead)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ensemble_lab.run", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template("page.html.jinja").render(
        context=context,
        studies=sections,
        absent=[sentence(context.lack(name)) for name in context.missing if name not in images],
        answers=answers,
        own_tables={
            name: facts for name, facts in provenance["datasets"].items() if facts.get("summary")
        },
        claims_lead=claims_lead,
        unfolded=[table.name for study in reruns for table in study.tables if table.page in opened],
        reading_guide=READING_GUIDE,
        leads=[(s.lead.load()(tables, context), s in reruns) for s in shown if s.lead],
        declared=declared,
        tables={
            name: text_table(tables[name])
            for name, table in declared.items()
            if table.page != "absent" and name in tables and not tables[name].empty
        },
        settings=list(_flattened(provenance["settings"])),
        provenance=provenance,
    )


def _section(
    study: Study, tables: Tables, images: Sequence[tuple[Figure, bytes]], context: Context
) -> dict[str, Any]:
    claims = tables["claims"][tables["claims"]["study"] == study.name]
    return {
        "name": study.label,
        "key": study.name,
        "rerun": (rerun := context.is_rerun(study.name)),
        "authors": study.authors,
        "title": study.title,
        "caveat": sentence(context.caveat(study.name)),
        "tallies": _tallies(claims),
        "headlines": study.headlines.load()(tables),
        "claims": claims.to_dict("records"),
        "claims_caveat": claims_caveat(study.name, context),
        "on_papers_sets": rerun and claims["rerun"].notna().any(),
        "images": [_image(figure, png) for figure, png in images],
    }


def _image(figure: Figure, png: bytes) -> dict[str, Any]:
    pixels = int.from_bytes(png[16:20])  # the width, in the PNG header
    width, data = pixels * _PIXELS_PER_INCH // style.DPI, base64.b64encode(png).decode()
    return {"caption": figure.caption, "open": figure.unfolded, "width": width, "data": data}


def _tallies(claims: pd.DataFrame) -> dict[str, dict[str, int]]:
    """How many of the tested claims got each verdict, by kind of test."""
    tallies = {}
    for column, title in {"verdict": "Paper's protocol", "fair_verdict": "Fair test"}.items():
        counts = Counter(claims[column])
        if tally := {verdict: counts[verdict] for verdict in _VERDICT_ORDER if counts[verdict]}:
            tallies[title] = tally
    return tallies


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, Mapping) and value:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", json.dumps(value, ensure_ascii=False, default=str)
