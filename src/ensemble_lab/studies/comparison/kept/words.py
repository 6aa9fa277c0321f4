"""The winners' models in words: what each rests on, how far to trust it, and how to use it."""

from __future__ import annotations

import math
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from ensemble_lab.base.deferred import pd
from ensemble_lab.base.words import counted, joined, quoted, series
from ensemble_lab.display.text_tables import Part
from ensemble_lab.display.wording import decimal, metric_value, percent
from ensemble_lab.stats.metrics import METRICS
from ensemble_lab.studies.study import Tables
from ensemble_lab.studies.view import View

Row = Mapping[Any, Any]

_NAMED = 5
# Fewer make no example.
_FEWEST_CASES = 10
_LABELS = {
    "own": "Its labels are the method's own, so one need not be the most probable class.",
    "balanced": "The probabilities keep the classes' true shares, but the labels are decided for "
    "balanced accuracy: a row gets the class whose probability is highest over its share. So a "
    "rare class is often named at a probability well below 50%.",
}


def why_no_model(tables: Tables, view: View, run: dict[str, Any]) -> list[str]:
    """For the user's tables that lack one."""
    assessed, won = {*tables["models"]["dataset"]}, tables["winner"].query("method != ''")
    lacking = [name for name in view.own_datasets if name not in assessed]
    if not lacking or run.get("without_models"):
        return ["The release that made this run saved no models."] if lacking else []
    if view.lack:
        return [f"No model was saved for {series(lacking)}, as a job failed."]
    unwon = [name for name in lacking if name not in {*won["dataset"]}] or lacking
    return [f"No model was saved for {series(unwon)}, since no method is shown to beat guessing."]


def parts(tables: Tables, view: View, folder: str) -> list[Part]:
    models = tables["models"].to_dict("records")

    def said(words: Callable[[Row, Callable[[str], pd.DataFrame]], str]) -> list[str]:
        found = []
        for model in models:
            name = model["dataset"]
            text = words(model, lambda t, name=name: tables[t][tables[t]["dataset"] == name])  # type: ignore[misc]
            found.append(f"{name}: {text}" if text and len(view.own_datasets) > 1 else text)
        return [*filter(None, found)]

    def saved(model: Row, _: object) -> str:
        text = f"{view.label(model['method'])}, fitted on all rows, is saved as {model['file']}."
        return joined(text if model["file"] else "", model["note"])

    files = [f"{folder}/{model['file']}" for model in models if model["file"]]
    found = [
        Part("columns", "What the model rests on", said(_columns), ["importance"]),
        Part(
            "probabilities",
            "How far to trust its probabilities",
            said(_trust),
            ["calibration", "roc"],
        ),
        Part("model", "Using the model", said(saved), code=[*map(_usage, files[:1])]),
    ]
    return [part for part in found if part.sentences]


def _columns(model: Row, rows_of: Callable[[str], pd.DataFrame]) -> str:
    if (rows := rows_of("importance")).empty:
        return ""
    metric, clear = METRICS[model["metric"]], rows[rows["low"] > 0]
    text = f"No single column is shown to matter to its {metric.label}."
    if len(clear):
        first, *others = clear.to_dict("records")
        value, low, high = (metric_value(model["metric"], first[end]) for end in _ENDS)
        text = (
            f"It rests most on {quoted(first['column'])}: with that shuffled, its {metric.label} "
            f"{'falls' if metric.higher_is_better else 'rises'} by {value}"
            f"{' points' if metric.in_percent else ''} (95% interval {low} to {high})."
        )
        if others:
            text += f" It also rests on {_some([quoted(each['column']) for each in others])}."
        if len(clear) < len(rows):
            rest = len(rows) - len(clear)
            text += f" That is not shown for {counted(rest, 'other column')}."
    if len(rows) < model["columns"]:
        text += (
            f" Of its {model['columns']:,.0f} columns, only the {len(rows)} that move its "
            "probabilities most were measured."
        )
    pairs = rows_of("stand_ins")[["column", "other"]].to_numpy()
    if not len(pairs):
        return (
            f"{text} No two are alike enough to stand in for each other." if len(rows) > 1 else text
        )
    named = _some([" with ".join(map(quoted, pair)) for pair in pairs])
    return f"{text} These can stand in for each other, so either may seem to matter less: {named}."


def _trust(model: Row, rows_of: Callable[[str], pd.DataFrame]) -> str:
    if math.isnan(model["log_loss"]):
        return ""
    text = (
        f"On {model['rows']:,.0f} held-out rows, its calibrated probabilities have a log loss of "
        f"{decimal(model['log_loss'], 3)}, where the classes' shares alone have "
        f"{decimal(model['guess'], 3)}. Lower is better."
    )
    bands = rows_of("calibration").dropna(subset="low")
    for band in bands[bands["cases"] >= _FEWEST_CASES][-1:].to_dict("records"):
        subject = quoted(band["class"]) if band["class"] else "a class"
        text += (
            f" In the {band['cases']:,} cases where it gave {subject} about "
            f"{percent(band['probability'])}%, that came true in {percent(band['share'])}% "
            f"(95% interval {percent(band['low'])} to {percent(band['high'])})."
        )
    return joined(text, _LABELS.get(model["labels"], ""))


def _usage(file: str) -> str:
    return (
        f"ensemble-lab predict {shlex.quote(file)} new.csv --output labels.csv\n"
        f'import ensemble_lab; labels = ensemble_lab.load_model({file!r}).predict("new.csv")'
    )


def _some(names: list[str]) -> str:
    rest = len(names) - _NAMED
    return series([*names[:_NAMED], f"{rest} more"] if rest > 1 else names)


_ENDS = "value", "low", "high"
