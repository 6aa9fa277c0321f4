"""What kind of run this is: whether it is set beside a paper, judges its claims, names a winner.

Any setting that differs from the paper's voids the verdicts, unless ``_harmless`` names it.
"""

from collections.abc import Mapping
from typing import Any

from ensemble_lab.data.catalogue import catalogue
from ensemble_lab.data.splits import way_of
from ensemble_lab.methods.method import built_in_methods
from ensemble_lab.run.settings import Settings, differing
from ensemble_lab.studies.study import studies
from ensemble_lab.studies.view import Shows, View

Run = Mapping[str, Any]


def protocol_of(settings: Settings, preset: Settings) -> dict[str, list[str]]:
    """For ``run.json``, since a later release may have other presets and other sets."""
    return {
        "paper_protocol": [name for name in studies() if not departures(settings, name)],
        "custom_settings": [
            name
            for name in studies()
            if _own_datasets(settings, name) or differing(settings[name], preset[name])
        ],
    }


def departures(settings: Settings, study: str) -> list[str]:
    """The settings that keep a study's claims from being judged."""
    harmless = _harmless(settings, study)
    # A user's table may have taken the name of a set, in a list that looks unchanged.
    changed = dict.fromkeys(["datasets", *differing(settings[study], studies()[study].protocol)])
    return [key for key in changed if not harmless.get(key.partition(".")[0])]


def _harmless(settings: Settings, study: str) -> dict[str, bool]:
    """The changes that leave the paper's own numbers as they are."""
    given, paper = settings[study], studies()[study].protocol
    return {
        "datasets": _papers_sets(study) <= {*given["datasets"]} - {*settings["datasets"]},
        "methods": {*paper.get("methods", ())} <= {*given.get("methods", ())},
        "metrics": given.get("metrics", [])[:1] == paper.get("metrics"),
        "control": True,
        "scaling": given.get("scaling") == "standard",
        # The guided forest is ours.
        "forests": given.get("forests", {}).get("repeats") == 0,
    }


def views_of(run: Run) -> dict[str, View]:
    """Of the studies that have results."""
    return {name: view_of(run, name) for name in run["studies"]}


def absences(run: Run) -> list[str]:
    """A sentence for each study that failed as a whole."""
    failed = run["protocol"].get("missing", {}).keys() - run["studies"].keys()
    return [f"{view_of(run, name).lack}." for name in sorted(failed)]


def view_of(run: Run, study: str) -> View:
    """It takes the run's ``settings`` and ``protocol``, and its ``studies`` once they have run."""
    settings, remark = run["settings"], studies()[study].remark
    # After a failure, the record may have fewer methods than the settings.
    record = run.get("studies", {}).get(study, {})
    given = settings[study] | {key: record[key] for key in ("methods", "control") if key in record}
    own = {name: e for name, e in settings["methods"].items() if name in given.get("methods", ())}
    shows, missing = _shows(run, study), run["protocol"].get("missing", {}).get(study)
    return View(
        shows,
        given,
        settings["style"],
        own_datasets=_own_datasets(settings, study),
        own_methods=own,
        labels=_labels(own),
        departure=_departure(run, study) if Shows.PAPER in shows else "",
        remark=remark(settings) if remark else "",
        lack=f"Missing because a job failed: {missing}" if missing else "",
    )


def _shows(run: Run, study: str) -> Shows:
    given, paper = run["settings"][study], studies()[study].protocol
    own, changed = _own_datasets(run["settings"], study), differing(given, paper)
    methods, papers_methods = ({*each.get("methods", ())} for each in (given, paper))
    reruns = (
        _papers_sets(study) & ({*given["datasets"]} - {*own})
        and (methods & papers_methods or not papers_methods)
        and way_of(given) == way_of(paper)
        and not {"tuning", "ensemble"} & {*changed}
    )
    if not reruns:
        return Shows.ANSWER
    shows = Shows.PAPER
    if study in run["protocol"]["paper_protocol"]:
        shows |= Shows.VERDICTS
    if own or methods - papers_methods or {"control", "metrics"} & {*changed}:
        shows |= Shows.ANSWER
    return shows


def _departure(run: Run, study: str) -> str:
    preset, changed = run["settings"]["preset"], study in run["protocol"]["custom_settings"]
    if study in run["protocol"]["paper_protocol"]:
        return "The paper's protocol, with a changed list of sets or methods" if changed else ""
    if preset == "paper":
        return "Paper preset, own data or changed settings"
    more = ", own data or changed settings" if changed else ""
    return f"{preset.capitalize()} preset{more}: not the paper's protocol"


def _labels(own: Mapping[str, Any]) -> dict[str, str]:
    """Each built-in method's, unless the user has another method of that name or that label."""
    others = [name for name, entry in own.items() if not _is_built_in(name, entry)]
    return {
        name: method.label
        for name, method in built_in_methods().items()
        if name not in others and method.label.casefold() not in map(str.casefold, others)
    }


def _is_built_in(name: str, entry: Mapping[str, Any]) -> bool:
    """Whether the entry is the built-in method of its name, with other options."""
    if name not in built_in_methods() or "method" in entry:
        return entry.get("method") == name
    return entry["estimator"] == built_in_methods()[name].fixed.get("method", {}).get("estimator")


def _own_datasets(settings: Settings, study: str) -> list[str]:
    return [name for name in settings[study]["datasets"] if name in settings["datasets"]]


def _papers_sets(study: str) -> set[str]:
    return {name for name, entry in catalogue().items() if study in entry.studies and entry.public}
