# Which studies a report covers, its record, and what the targets refuse.

from ensemble_lab.base.errors import did_you_mean
from ensemble_lab.base.imports import PACKAGE
from ensemble_lab.methods.training import can_be_copied
from ensemble_lab.run.owner import require_own_folder
from ensemble_lab.run.protocol import BRIEF_PRESETS, require_unchanged_preset

PUBLISHED = Path("figures")
# The published figures keep the default style.
REDRAWN = PUBLISHED if SETTINGS["style"] == DEFAULTS["style"] else FOLDER / "redrawn"


@refusing_plainly()
def turned_on():
    if names := [name for name in studies() if datasets_of(name)]:
        return names
    lists = " and ".join(f"{name}.datasets" for name in studies())
    raise InputError(
        f"There is nothing to run: {lists} are empty, once `exclude` is taken out. Give a table with --data, or list sets there."
    )


def is_trained(study):
    files = map(Path, keyed.inputs(f"aggregate_{study}"))
    return all(file.exists() or can_be_copied(file) for file in files)


@cache
def reported():
    """The studies that are targets, and any other that is already trained with these settings."""
    targets = set(workflow.dag_settings.targets) - {rules.data.rule.name}
    if not targets or targets - {getattr(rules, name).rule.name for name in studies()}:
        return turned_on()
    # Snakemake also takes a rule that is named with -R or --until for a target.
    named = lambda rule: getattr(rules, rule).rule in workflow.dag.targetrules
    asked = [s for s in studies() if any(map(named, [s, f"aggregate_{s}", f"draw_{s}"]))]
    return [name for name in turned_on() if name in asked or is_trained(name)]


def tables_and_figures(*names):
    files = [[made_by(f"aggregate_{name}"), made_by(f"draw_{name}")] for name in names]
    return leaves([files, made_by("label_new_rows") if "comparison" in names else []])


@refusing_plainly()
def results_of(*names):
    for name in set(names) - set(turned_on()):
        raise InputError(f"The {name} study is turned off: {name}.datasets is empty.")
    # Snakemake passes over a fault in a rule's input functions if its outputs exist; not here.
    keyed.key("summarise")
    if CONFIG["run"] is None and workflow.is_main_process:
        require_own_folder(FOLDER, own_files(), config_name())
    if "comparison" in names:
        say_what_cannot_be_tested()
    return [*tables_and_figures(*names), *made_by("summarise")]


def own_files():
    names = set(DATASET_NAMES.values())
    return [entry["path"] for name, entry in SETTINGS["datasets"].items() if name in names]


def config_name():
    """The config files, where a run of the user's tables takes its name from them."""
    named = CONFIG["run"] is None and own_files()
    return " ".join(map(os.path.relpath, CONFIG_FILES)) if named else ""


def run_record(wildcards):
    """What goes into run.json."""
    facts = ("rows", "features", "classes", "fingerprint", "credit", "content", "summary")
    sets = {}
    for study in reported():
        for name in datasets_of(study):
            data = dataset(name)
            known = {fact: getattr(data, fact) for fact in facts} | {
                "warnings": data.warnings,
                "tested_groups": (data.test_groups or data.groups) if data.group else 0,
            }
            warnings = sets.setdefault(data.name, known)["warnings"] + split_warnings(name, study)
            sets[data.name]["warnings"] = list(dict.fromkeys(warnings))
    return {
        "settings": SETTINGS,
        "config": config_name(),
        "protocol": protocol(*studies()),
        "datasets": sets,
        "predicted": TO_PREDICT if "comparison" in reported() else {},
        "studies": {
            name: getattr(rules, f"aggregate_{name}").params.record(wildcards)
            for name in reported()
        },
    }


def drawing(wildcards):
    """The report, and the targets that draw another run, whose size is not known here."""
    return Cost(seconds=12, megabytes=500)


CLAIMS = "Each claim of the papers, with the paper's figure, this run's, and the verdicts."


def verdict_files():
    judged = protocol(*studies())["paper_protocol"]
    caption = "Each tested claim, with its verdict by the paper's protocol and by a fair test."
    return [
        shown(f"figures/verdicts.{kind}", caption, "Claims") for kind in ("pdf", "png") if judged
    ]


@refusing_plainly()
def finished_run(wildcards):
    if not (FOLDER / "run.json").is_file():
        finished = [path.parent.name for path in FOLDER.parent.glob("*/run.json")]
        raise InputError(
            f"{FOLDER} holds no finished run.{did_you_mean(FOLDER.name, finished)}"
            " Name one with --config run=NAME."
        )
    return before_update(str(RUN / "run.json"))


@refusing_plainly()
def publishable_results(wildcards):
    require_unchanged_preset(SETTINGS, DEFAULTS["presets"][SETTINGS["preset"]])
    return results_of(*turned_on())


@refusing_plainly()
def published_runs(wildcards):
    records = [PUBLISHED / folder / "run.json" for folder in ("", *BRIEF_PRESETS)]
    if not any(map(Path.is_file, records)):
        raise InputError(
            f"There is nothing to redraw: {PUBLISHED}/run.json is missing. `publish` writes it;"
            " for a run in results/, use `reanalyse`."
        )
    return [local(str(record)) for record in records if record.is_file()]
