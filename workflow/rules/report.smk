# The claims and the report of a run, and the targets that work on a finished one.


include: "../functions/report.smk"


rule summarise:
    """Judge the papers' claims, and write the report, its summary and run.json."""
    input:
        results=lambda w: tables_and_figures(*reported()),
        stamp=keyed.unless_stamped("summarise"),
    output:
        claims=[shown(f"tables/claims.{kind}", CLAIMS, "Claims") for kind in ("csv", "md")],
        verdicts=verdict_files(),
        page=update(RUN / "report.html"),
        summary=update(RUN / "summary.md"),
        record=update(RUN / "run.json"),
    log:
        RUN / "logs/summarise.log",
    priority: 3
    localrule: True
    conda:
        CONDA
    resources:
        mem_mb=memory(drawing),
        runtime=minutes(drawing),
    params:
        run=run_record,
        code=[(s.findings, s.headlines, s.lead, s.answer) for s in studies().values()],
        citations={name: (study.authors, study.title) for name, study in studies().items()},
        templates=digest([f.read_text("utf-8") for f in sorted(PACKAGE.glob("run/templates/*"))]),
        figures_keys=lambda w: [keyed.key(f"draw_{name}") for name in reported()],
        folder=FOLDER,
        stamp=FOLDER / "stamps/summary",
    script:
        "../scripts/summarise.py"


# These three declare no outputs: theirs are other rules' too, or are kept in git.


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
    params:
        style={key: SETTINGS["style"][key] for key in ASKED.get("style") or ()},
    script:
        "../scripts/reanalyse.py"


rule publish:
    """Copy an unchanged preset's figures, their tables and run.json to figures/."""
    input:
        results=publishable_results,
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


rule redraw:
    """Draw figures/ again from its tables; in another style, into the run's folder."""
    input:
        records=published_runs,
    log:
        SCRATCH / "redraw.log",
    localrule: True
    conda:
        CONDA
    resources:
        mem_mb=memory(drawing),
        runtime=minutes(drawing),
    params:
        published=PUBLISHED,
        destination=REDRAWN,
        style=SETTINGS["style"],
    script:
        "../scripts/redraw.py"
