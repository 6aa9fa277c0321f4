"""Bring the record of a run in an older format up to today's, in memory."""

from typing import Any

from ensemble_lab.data.datasets import Dataset
from ensemble_lab.data.splits import scheme_of
from ensemble_lab.methods.method import built_in_methods
from ensemble_lab.run.protocol import own_parts


def upgraded(run: dict[str, Any]) -> dict[str, Any]:
    # Format 3 lacks only the search on shuffled votes, which the tables can do without.
    for step in (_from_format_1, _from_format_2, dict, _from_format_4)[run["format"] - 1 :]:
        run = step(run)
    return run


def _from_format_1(run: dict[str, Any]) -> dict[str, Any]:
    """It had one way to split and to choose, and did not say which parts were the user's."""
    settings, records = run["settings"], dict(run["studies"])
    if record := records.get("comparison"):
        given, own = settings["comparison"], settings["methods"]
        entries = {name: method.described(given) for name, method in built_in_methods().items()}
        entries |= {name: own[name] | {"input": "scaled"} for name in own}
        words = scheme_of(given, Dataset("", 0, 0, 0, "")).words
        records["comparison"] = {
            "metrics": ["error"],
            "tuning": "test",
            "control": None,
            "entries": {name: entries[name] for name in record["methods"] if name in entries},
            "splitting": {each["name"]: words for each in record["datasets"]},
            **record,
        }
    protocol = run["protocol"] | own_parts(settings, *records)
    return run | {"protocol": protocol, "studies": records}


def _from_format_2(run: dict[str, Any]) -> dict[str, Any]:
    """Its strength study grew no guided forest."""
    records = dict(run["studies"])
    if record := records.get("strength"):
        datasets = [each | {"forests": []} for each in record["datasets"]]
        records["strength"] = record | {"datasets": datasets, "forests": {"repeats": 0}}
    return run | {"studies": records}


def _from_format_4(run: dict[str, Any]) -> dict[str, Any]:
    """It scaled every set in the papers' way."""
    records = dict(run["studies"])
    if record := records.get("comparison"):
        scaling = {each["name"]: "standard" for each in record["datasets"]}
        records["comparison"] = record | {"scaling": scaling}
    return run | {"studies": records}
