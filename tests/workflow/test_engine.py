"""Each use of Snakemake's internals, on a tiny workflow: a release that changes one fails here."""

import inspect
import logging
import re
import sys
import time
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
import snakemake
from snakemake.api import SnakemakeApi
from snakemake.cli import parse_args
from snakemake.settings import types as settings
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.settings import ExecMode
from snakemake_interface_logger_plugins.settings import LogHandlerSettingsBase

from ensemble_lab.workflow.engine.log import ECHOES, NOTES, PREAMBLE, say, watch
from ensemble_lab.workflow.engine.options import load_configs, split_arguments
from ensemble_lab.workflow.engine.workflow import Recipe
from project import ROOT
from snakemake_logger_plugin_ensemble_lab import LogHandler

SNAKEFILE = """
from ensemble_lab.workflow.engine.workflow import Engine

engine = Engine(workflow, rules)

def at(moment):
    __import__("probes").at(moment, engine)
    return []

at("reading")

rule last:
    input: lambda w: at("planning") + [engine.as_input(engine.output_for("first", {"n": 1}))]
    output: "last.txt"
    params: word=lambda w: "end"
    shell: "test ! -e broken && touch {output}"

rule first:
    input: lambda w: f"seed-{w.n}"
    output: "first-{n}.txt"
    log: "first-{n}.log"
    params: plain=1, double=lambda w: 2 * w.n
    priority: lambda wildcards: 7
    script: "scripts/first.py"

rule all:
    input: "last.txt"

rule as_it_is:
    input: engine.as_input("first-1.txt", as_it_is=True)

onstart: at("start")
onerror: at("error")
"""
IMPORTER = """
module lab:
    snakefile: "../Snakefile"
    prefix: "lab"

use rule * from lab as lab_*
"""
OVERRIDE = """
use rule first from lab as lab_first with:
    params: plain=2
"""
# Of Snakemake's default scheduler, which our profile replaces.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pulp")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the workflow. Returns what each probe, named for a moment, first found in the engine."""
    for name, text in {
        "Snakefile": SNAKEFILE,
        "importer/Snakefile": IMPORTER,
        "scripts/first.py": "open(snakemake.output[0], 'w')",
        "seed-1": "",
        "lab/seed-1": "",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    monkeypatch.chdir(tmp_path)

    def run(probes, *, snakefile="Snakefile", executor="dryrun", dag=None, execute=None, **given):
        found = {}

        def at(moment, engine):
            if probe := probes.pop(moment, None):
                found[moment] = probe(engine)

        monkeypatch.setitem(sys.modules, "probes", SimpleNamespace(at=at))
        resources = given.pop("resources", settings.ResourceSettings(cores=3))
        with SnakemakeApi(given.pop("output", settings.OutputSettings())) as api:
            workflow = api.workflow(resources, snakefile=tmp_path / snakefile, **given)
            graph = workflow.dag(settings.DAGSettings(**dag or {}))
            if executor:
                graph.execute_workflow(executor, **execute or {})
            else:
                graph.printrulegraph()
        return found

    return run


@pytest.fixture
def planned(run):
    """The engine, once the jobs are known."""
    return lambda **options: run({"reading": lambda engine: engine}, **options)["reading"]


class Enough(Exception):
    pass


@pytest.fixture
def at_start(run):
    """What a probe finds as the first job is about to start. None does."""

    def at_start(probe, executor="local", **options):
        def stop(engine):
            raise Enough(probe(engine))

        with pytest.raises(Enough) as stopped:
            run({"start": stop}, executor=executor, **options)
        return stopped.value.args[0]

    return at_start


def test_the_settings_of_a_plain_run(planned):
    engine = planned()
    assert (engine.config_files, engine.cores, engine.targets) == ([], 3, set())
    assert (engine.is_main_process, engine.is_executing) == (True, True)
    assert not any([engine.uses_conda, engine.is_imported, engine.logs_to_stdout])
    assert not any([engine.on_cluster, engine.keeps_going])
    assert engine.prefixed(Path("results")) == Path("results")


def test_the_settings_that_a_user_gives(planned, tmp_path):
    (tmp_path / "my.yaml").write_text("seed: 1")
    engine = planned(
        config_settings=settings.ConfigSettings(configfiles=[Path("my.yaml")]),
        output=settings.OutputSettings(stdout=True),
        execute={"execution_settings": settings.ExecutionSettings(keep_going=True)},
    )
    assert engine.config_files == [tmp_path / "my.yaml"]
    assert (engine.logs_to_stdout, engine.keeps_going) == (True, True)


def test_conda_is_known_as_the_snakefile_is_read(run):
    def stop(engine):
        raise Enough(engine.uses_conda)

    conda = settings.DeploymentSettings(deployment_method={settings.DeploymentMethod.CONDA})
    with pytest.raises(Enough, match="True"):
        run({"reading": stop}, deployment_settings=conda)


def test_a_cluster_job_is_not_the_main_process(planned):
    engine = planned(workflow_settings=settings.WorkflowSettings(exec_mode=ExecMode.REMOTE))
    assert (engine.is_main_process, engine.on_cluster) == (False, True)


def test_drawing_the_graph_is_not_executing(planned):
    assert not planned(executor=None).is_executing


def test_what_a_rule_names(planned, tmp_path):
    engine = planned()
    script, params = tmp_path / "scripts/first.py", {"plain": 1, "double": "44"}
    assert engine.recipe("first", {"n": "4"}) == Recipe(script, ["seed-4"], params)
    assert engine.output_for("first", {"n": 4}) == "first-4.txt"
    assert engine.outputs_of("last") == ["last.txt"]
    assert engine.scripts() == {"last": None, "first": "first.py", "all": None, "as_it_is": None}


def test_an_importers_names_and_prefix_hold(planned):
    engine = planned(snakefile="importer/Snakefile", dag={"targets": {"lab_last"}})
    assert (engine.is_imported, engine.name_of("last")) == (True, "lab_last")
    assert engine.prefixed(Path("results")) == Path("lab/results")
    # An input that took the prefix twice would have no job.
    outputs = {file for job in engine.jobs() for file in job.outputs}
    assert outputs == {Path("lab/first-1.txt"), Path("lab/last.txt")}


def test_an_importers_params_hold(planned, tmp_path):
    (tmp_path / "importer/Snakefile").write_text(IMPORTER + OVERRIDE)
    engine = planned(snakefile="importer/Snakefile", dag={"targets": {"lab_last"}})
    assert engine.recipe("first", {"n": "1"}).params["plain"] == 2


def test_targets_and_what_is_forced_are_known_to_an_input_function(run):
    def probe(engine):
        forced = [engine.is_forced("first", f"first-{n}.txt") for n in (1, 2)]
        named = [engine.is_target(rule) for rule in ("last", "first")]
        return engine.targets, named, engine.is_forced("last"), forced

    found = run({"planning": probe}, dag={"targets": {"last"}, "forcerun": {"last", "first-1.txt"}})
    assert found["planning"] == ({"last"}, [True, False], True, [True, False])


def test_an_input_function_can_force_its_rule(run, tmp_path):
    for name in ("first-1.txt", "last.txt"):
        time.sleep(0.05)
        (tmp_path / name).touch()
    assert run({"planning": lambda engine: engine})["planning"].jobs() == []
    engine = run({"planning": lambda engine: engine.force("last") or engine})["planning"]
    assert [job.rule for job in engine.jobs()] == ["last"]


def test_a_file_taken_as_it_is_is_not_made_again_for_a_newer_input(planned, tmp_path):
    (tmp_path / "first-1.txt").touch()
    time.sleep(0.05)
    (tmp_path / "seed-1").touch()
    assert planned().jobs("first")
    assert not planned(dag={"targets": {"as_it_is"}}).jobs("first")


def test_an_input_function_can_force_a_file(run, tmp_path):
    for name in ("first-1.txt", "last.txt"):
        time.sleep(0.05)
        (tmp_path / name).touch()
    engine = run({"planning": lambda engine: engine.force_file("last.txt") or engine})["planning"]
    assert [job.rule for job in engine.jobs()] == ["last"]


def test_a_job_is_a_stage_later_than_those_it_waits_for(at_start):
    def probe(engine):
        return {job.rule: engine.stages()[job.number] for job in engine.jobs()}

    assert at_start(probe, dag={"targets": {"all"}}) == {"first": 0, "last": 1, "all": 2}


def test_the_jobs_to_run(at_start):
    def probe(engine):
        return engine.jobs(), engine.jobs("first"), engine.params_of("last"), engine.jobs_at_once

    jobs, (first,), params, at_once = at_start(probe, dag={"targets": {"all"}})
    assert {job.rule for job in jobs if job.only_a_target} == {"all"}
    assert len({job.number for job in jobs}) == 3
    assert (first.outputs, first.logs) == ([Path("first-1.txt")], [Path("first-1.log")])
    assert (first.wildcards.n, first.priority, first.rule_priority(None)) == ("1", 7, 7)
    assert (params, at_once) == ([{"word": "end"}], 3)


@pytest.mark.parametrize(
    ("option", "stays"), [([], False), (["--max-jobs-per-timespan=5/1s"], True)]
)
def test_only_the_default_rate_limit_is_dropped(at_start, option, stays):
    def probe(engine):
        scheduler = engine._workflow.scheduler
        assert scheduler.job_rate_limiter
        assert "self._schedule_reevalutation(self.job_rate" in inspect.getsource(type(scheduler))
        engine.drop_default_rate_limit()
        return scheduler.job_rate_limiter is not None

    limit = parse_args([*option, "--workflow-profile=none"])[1].max_jobs_per_timespan
    scheduling = settings.SchedulingSettings(max_jobs_per_timespan=limit)
    assert at_start(probe, execute={"scheduling_settings": scheduling}) == stays


class Records(logging.Filter):
    def __init__(self):
        self.seen = []

    def filter(self, record):
        self.seen.append(record)
        return True

    def of(self, event):
        return [record for record in self.seen if getattr(record, "event", None) == event]


def test_a_failed_run_logs_its_jobs_and_leaves_some_unfinished(run, tmp_path):
    (tmp_path / "broken").touch()
    records, jobs = Records(), {}

    def note(engine):
        jobs.update({job.rule: job.number for job in engine.jobs()})
        jobs["unfinished"] = [job.rule for job in engine.jobs(unfinished=True)]

    with pytest.raises(Exception, match="At least one job"):
        run({"reading": lambda _: watch(records), "error": note}, executor="local")
    assert jobs["unfinished"] == ["last"]
    assert records.of("workflow_started")
    assert [each.jobs for each in records.of("job_started")] == [[jobs["first"]], [jobs["last"]]]
    assert list(records.of("run_info")[0].stats) == ["first", "last", "total"]
    assert [record.job_id for record in records.of("job_finished")] == [jobs["first"]]
    error = records.of("job_error")[0]
    assert (error.rule_name, error.jobid, error.log) == ("last", jobs["last"], [])
    assert hasattr(error, "rule_msg")


def test_targets_that_no_rule_makes_are_named(run):
    engines = []
    with pytest.raises(Exception, match="No rule to produce") as error:
        run({"reading": engines.append}, dag={"targets": {"frist", "first-1.txt"}})
    assert error.typename == "MissingRuleException"
    assert engines[0].unknown_targets() == ["frist"]


def test_a_watcher_gives_way_to_the_next_and_ends_with_its_run(run):
    first, second = Records(), Records()
    run({"reading": lambda _: [watch(first), watch(second)]})
    heard = len(second.seen)
    run({})
    assert (first.seen, len(second.seen)) == ([], heard)
    assert heard


def test_what_is_said_follows_all_that_a_slow_plugin_has_to_show(run, monkeypatch, capsys):
    def slowly(self, record):
        time.sleep(0.05)
        print(record.msg)

    monkeypatch.setattr(LogHandler, "emit", slowly)
    output = settings.OutputSettings(
        log_handler_settings={"ensemble-lab": LogHandlerSettingsBase()}
    )
    run({"planning": lambda _: say("ours", sys.stdout)}, output=output)
    assert re.search(r"Building DAG of jobs.*\nours\n", capsys.readouterr().out)


def test_snakemake_still_says_what_the_short_view_looks_for():
    source = "".join(file.read_text() for file in Path(snakemake.__file__).parent.rglob("*.py"))
    assert [words for words in (*NOTES, *ECHOES) if f'"{words}' not in source] == []
    for message in ("Config file {} is {} by additional", "Assuming unrestricted shared"):
        assert f'"{message}' in source
        assert PREAMBLE.match(message.format("config.yaml", "extended"))


def test_there_is_no_cancelling_to_take_over_on_this_host(at_start):
    assert at_start(lambda engine: engine.take_over_cancelling(print)) is None


def test_a_remote_executor_is_driven_through_what_we_wrap(at_start):
    generic = import_module("snakemake_executor_plugin_cluster_generic")
    given = generic.ExecutorSettings(submit_cmd="submit", status_cmd="ask", cancel_cmd="cancel")

    def probe(engine):
        scheduler, ended = engine._workflow.scheduler, []
        cluster = engine.take_over_cancelling(lambda: ended.append(True))
        executor = scheduler._executor
        try:
            assert (engine.on_cluster, engine.jobs_at_once) == (True, 5)
            assert executor.executor_settings.submit_cmd.startswith("trap ")
            assert executor.executor_settings.cancel_nargs
            cluster.cancel_if_abandoned()
            assert not ended
        finally:
            executor.cancel()
        assert (cluster.cancelling, ended) == (True, [True])
        job = next(engine._workflow.dag.needrun_jobs())
        assert (job.is_local, job.resources.get("cluster")) == (False, None)
        return inspect.getsource(type(scheduler))

    options = {"resources": settings.ResourceSettings(cores=1, nodes=5)}
    scheduler = at_start(probe, "cluster-generic", execute={"executor_settings": given}, **options)
    for call in ("self._executor.cancel()", "executor.run_jobs(jobs)", "self.running.update("):
        assert call in scheduler


@pytest.mark.parametrize("name", ["cluster_generic", "slurm"])
def test_both_executors_submit_through_what_we_wrap(name):
    executor = pytest.importorskip(f"snakemake_executor_plugin_{name}").Executor
    for method, first in {
        "run_jobs": "jobs",
        "run_job": "job",
        "report_job_submission": "job_info",
        "cancel_jobs": "active_jobs",
    }.items():
        assert list(inspect.signature(getattr(executor, method)).parameters)[1] == first
    assert {"job", "external_jobid"} <= {field.name for field in fields(SubmittedJobInfo)}
    source = "".join(map(inspect.getsource, executor.__mro__[:4]))
    for call in (r"run_job\b", "report_job_submission", r"wait_thread\.join\(\)"):
        assert re.search(rf"self\.{call}", source)


def test_slurm_names_its_jobs_for_the_run():
    slurm = pytest.importorskip("snakemake_executor_plugin_slurm")
    assert "self.run_uuid = " in inspect.getsource(slurm.Executor)
    assert "--job-name {safe_quote(params.run_uuid)}" in inspect.getsource(slurm.submit_string)


def test_a_command_line_is_read_as_snakemake_reads_it():
    targets, rest, options = split_arguments(["data", "-R", "train", "--cores", "2", "--dro"])
    assert (targets, rest, "--drop-metadata" in options) == (["data"], ["--dro"], True)


def test_config_files_are_read_as_snakemake_reads_them(tmp_path):
    (tmp_path / "templated.yaml").write_text("__use_yte__: true\nseed: ?1 + 1")
    (tmp_path / "list.yaml").write_text("[1]")
    assert load_configs(sorted(tmp_path.iterdir())) == [{"seed": 2}]


def test_nothing_else_touches_snakemakes_internals():
    internal = re.compile(
        r"(?:from|import) snakemake(?!_logger_plugin_ensemble|_interface_logger)"
        r"|(?<![\w./])workflow\.(?!snakefile\b|basedir\b)\w|\._(?:workflow|modifier)\b"
        r"|\brules(?:\.\w+|, [^)]+\))\.rule\b|\bjob\.rule\.|\.(?:dag|scheduler)\."
    )
    files = [ROOT / "Snakefile", *ROOT.glob("workflow/**/*.smk")]
    files += [*ROOT.glob("workflow/**/*.py"), *ROOT.glob("src/**/*.py")]
    engine = ROOT / "src/ensemble_lab/workflow/engine"
    outside = [file for file in files if file.parent != engine]
    assert [(f.name, use) for f in outside for use in internal.findall(f.read_text())] == []
