# The claims and the report of a run, and the targets that work on a finished one.

from ensemble_lab.errors import did_you_mean
from ensemble_lab.imports import PACKAGE
from ensemble_lab.studies.protocol import require_full_paper_preset

PUBLISHED = Path("figures")


@refusing_plainly()
def turned_on():
    if names := [name for name in studies() if datasets_of(name)]:
        return names
    lists = " and ".join(f"{name}.datasets" for name in studies())
    raise InputError(f"There is nothing to run: {lists} are empty, once `exclude` is taken out.")


@cache
def reported():
    """The studies that are targets, and any other that is already trained with these settings."""
    targets = workflow.dag.targetrules - {rules.data.rule}
    asked = [name for name in turned_on() if getattr(rules, name).rule in targets]
    if not asked or len(asked) < len(targets) or workflow.dag.targetfiles:
        return turned_on()
    return [name for name in turned_on() if name in asked or IS_TRAINED[name]()]


def tables_and_figures(*names):
    return [f for name in names for step in ("aggregate", "draw") for f in made_by(f"{step}_{name}")]


@refusing_plainly()
def results_of(*names):
    for name in set(names) - set(turned_on()):
        raise InputError(f"The {name} study is turned off: {name}.datasets is empty.")
    # Snakemake passes over a fault in a rule's input functions if its outputs exist; not here.
    keyed.key("summarise")
    return [*tables_and_figures(*names), *made_by("summarise")]


def run_record(wildcards):
    """What goes into run.json."""
    sets = [dataset(name) for study in reported() for name in datasets_of(study)]
    facts = ("rows", "features", "classes", "fingerprint", "credit")
    return {
        "settings": SETTINGS,
        "protocol": protocol(*studies()),
        "datasets": {each.name: {fact: getattr(each, fact) for fact in facts} for each in sets},
        "studies": {
            name: getattr(rules, f"aggregate_{name}").params.record(wildcards) for name in reported()
        },
    }


CLAIMS = "Each claim of the papers, with the paper's figure, this run's, and the verdicts."


rule summarise:
    """Judge the papers' claims, and write the report and run.json."""
    input:
        results=lambda w: tables_and_figures(*reported()),
        stamp=keyed.unless_stamped("summarise"),
    output:
        claims=[shown(f"tables/claims.{kind}", CLAIMS, "Claims") for kind in ("csv", "md")],
        page=update(RUN / "report.html"),
        record=update(RUN / "run.json"),
    log:
        RUN / "logs/summarise.log",
    localrule: True
    priority: 3
    conda:
        CONDA
    resources:
        mem_mb=memory(drawing),
        runtime=minutes(drawing),
    params:
        run=run_record,
        code=[(study.findings, study.headlines, study.lead) for study in studies().values()],
        citations={name: (study.authors, study.title) for name, study in studies().items()},
        templates=digest([f.read_text("utf-8") for f in sorted(PACKAGE.glob("report/templates/*"))]),
        figures_keys=lambda w: [keyed.key(f"draw_{name}") for name in reported()],
        folder=FOLDER,
        stamp=FOLDER / "stamps/summary",
    script:
        "../scripts/summarise.py"


# These three declare no outputs: theirs are other rules' too, or are kept in git.


@refusing_plainly()
def finished_run(wildcards):
    if not (FOLDER / "run.json").is_file():
        finished = [path.parent.name for path in FOLDER.parent.glob("*/run.json")]
        raise InputError(
            f"{FOLDER} holds no finished run.{did_you_mean(FOLDER.name, finished)}"
            " Name one with --config run=NAME."
        )
    return before_update(str(RUN / "run.json"))


rule reanalyse:
    """Rebuild a finished run's tables, figures and report from its stored files. Never trains."""
    input:
        record=finished_run,
    log:
        RUN / "logs/reanalyse.log",
    localrule: True
    conda:
        CONDA
    resources:
        mem_mb=memory(drawing),
        runtime=minutes(drawing),
    script:
        "../scripts/reanalyse.py"


@refusing_plainly()
def paper_results(wildcards):
    require_full_paper_preset(SETTINGS)
    return results_of(*studies())


rule publish:
    """Copy the paper preset's figures, their tables and run.json to figures/."""
    input:
        results=paper_results,
    log:
        SCRATCH / "publish.log",
    localrule: True
    conda:
        CONDA
    params:
        folder=FOLDER,
        destination=PUBLISHED,
    script:
        "../scripts/publish.py"


@refusing_plainly()
def published_run(wildcards):
    if not (PUBLISHED / "run.json").is_file():
        raise InputError(
            f"There is nothing to redraw: {PUBLISHED}/run.json is missing. `publish` writes it;"
            " for a run in results/, use `reanalyse`."
        )
    return local(str(PUBLISHED / "run.json"))


rule redraw:
    """Draw figures/ again from its tables."""
    input:
        record=published_run,
    log:
        SCRATCH / "redraw.log",
    localrule: True
    conda:
        CONDA
    resources:
        mem_mb=memory(drawing),
        runtime=minutes(drawing),
    script:
        "../scripts/redraw.py"
