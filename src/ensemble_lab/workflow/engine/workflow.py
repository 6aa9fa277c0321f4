"""What the pipeline asks of a running Snakemake."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import snakemake
from packaging.specifiers import SpecifierSet
from snakemake.io import local
from snakemake.iocontainers import Wildcards
from snakemake.ioflags import before_update
from snakemake.settings.types import DeploymentMethod

from ensemble_lab.workflow.engine.cluster import Cluster

_TIMERS_MULTIPLY_IN = SpecifierSet(">=9.27,<10")


class Job(NamedTuple):
    """``rule_priority`` is what its rule declares, and ``priority`` what that comes to."""

    number: int
    rule: str
    wildcards: Any
    outputs: list[Path]
    logs: list[Path]
    priority: int
    rule_priority: object
    only_a_target: bool

    @classmethod
    def of(cls, job: Any) -> "Job":
        return cls(
            job.jobid,
            job.rule.name,
            job.wildcards,
            [Path(file) for file in job.output],
            [Path(file) for file in job.log],
            job.priority,
            job.rule.priority,
            job.is_norun,
        )


class Recipe(NamedTuple):
    """All that a rule names, for some wildcards."""

    script: Path
    inputs: list[str]
    params: dict[str, Any]


class Engine:
    """Made of a Snakefile's ``workflow`` and ``rules``.

    A ``rule`` is the name that it has in that Snakefile, whatever an importing workflow calls it.
    """

    def __init__(self, workflow: Any, rules: Any) -> None:
        self._workflow, self._rules = workflow, rules
        self._found: dict[str, Any] = {}
        self.config_files = [Path(file).absolute() for file in workflow.overwrite_configfiles]
        self.uses_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        self.cores: int = workflow.resource_settings.cores or 1
        self.is_main_process: bool = workflow.is_main_process
        self.logs_to_stdout: bool = workflow.output_settings.stdout
        # It is another's once the Snakefile has been read.
        self._modifier = workflow.modifier
        self.is_imported = not self._modifier.is_main_snakefile()

    # Files and rules.

    def prefixed(self, path: Path) -> Path:
        """Where an output is once an importing workflow's prefix is applied."""
        return Path(self._modifier.modify_path(str(path), "output"))

    def as_input(self, path: str, *, as_it_is: bool = False) -> str:
        """An output, which has its prefix already. Taken ``as_it_is``, no job makes it again."""
        return before_update(local(path)) if as_it_is else local(path)

    def outputs_of(self, rule: str) -> list[str]:
        """Ready to be another rule's inputs."""
        return [self.as_input(str(file)) for file in getattr(self._rules, rule).output]

    def output_for(self, rule: str, wildcards: Mapping[str, object]) -> str:
        return str(self._in_use(rule).output[0].apply_wildcards(wildcards))

    def recipe(self, rule: str, wildcards: dict[str, str]) -> Recipe:
        """Calls the rule's input and params functions."""
        found = self._in_use(rule)
        inputs = [str(file) for file in found.expand_input(wildcards)[0]]
        params = {
            param: value(Wildcards(fromdict=wildcards)) if callable(value) else value
            for param, value in found.params.items()
        }
        folder = found.basedir.get_path_or_uri(secret_free=True)
        return Recipe(Path(folder, found.script), inputs, params)

    def name_of(self, rule: str) -> str:
        """What the user calls it."""
        return self._declared(rule).name

    def scripts(self) -> dict[str, str | None]:
        """The file name of every rule's script, if any, by what the user calls the rule."""
        return {rule.name: rule.script and Path(rule.script).name for rule in self._workflow.rules}

    # What was asked for. These are known from the first call of an input function.

    @property
    def targets(self) -> set[str]:
        """The rules and files, as the user wrote them."""
        return set(self._workflow.dag_settings.targets)

    def is_target(self, rule: str) -> bool:
        """Snakemake also takes a rule that is named with -R or --until for a target."""
        return self._declared(rule) in self._workflow.dag.targetrules

    def unknown_targets(self) -> list[str]:
        rules, files = self._workflow.rules, sorted(self._workflow.dag.targetfiles)
        return [file for file in files if not any(rule.is_producer(file) for rule in rules)]

    def is_forced(self, rule: str, output: str = "") -> bool:
        """Whether the whole rule is, or this output of it."""
        dag = self._workflow.dag
        return self._in_use(rule) in dag.forcerules or output in dag.forcefiles

    def force(self, rule: str) -> None:
        self._workflow.dag.forcerules.add(self._in_use(rule))

    def follow(self, rule: str, leader: str) -> None:
        """Have ``--until`` and ``--omit-from`` take ``rule`` wherever they name ``leader``."""
        for names in (self._workflow.dag.untilrules, self._workflow.dag.omitrules):
            if self._in_use(leader).name in names:
                names.add(self._in_use(rule).name)

    def force_file(self, output: str) -> None:
        self._workflow.dag.forcefiles.add(output)

    @property
    def is_executing(self) -> bool:
        """True in a dry run too, but not for ``--dag``, ``--report`` and the like."""
        return self._workflow.executor_plugin is not None

    @property
    def on_cluster(self) -> bool:
        """True on the submit host and in the jobs."""
        return self._workflow.remote_exec or not self._workflow.local_exec

    # The run. These are known once its jobs are.

    def jobs(self, rule: str | None = None, *, unfinished: bool = False) -> list[Job]:
        """Those that this run has to do, of one rule or of all."""
        return [Job.of(job) for job in self._jobs(rule, unfinished)]

    def stages(self) -> dict[int, int]:
        """By a job's number, the longest chain of this run's jobs that it waits for."""
        layers = self._workflow.dag.toposorted({*self._jobs(None, unfinished=False)})
        return {job.jobid: stage for stage, layer in enumerate(layers) for job in layer}

    def params_of(self, rule: str) -> list[dict[str, Any]]:
        """What each of the rule's jobs is given."""
        return [dict(job.params.items()) for job in self._jobs(rule, unfinished=False)]

    @property
    def jobs_at_once(self) -> int:
        return self._workflow.nodes if self.on_cluster else self.cores

    @property
    def keeps_going(self) -> bool:
        return self._workflow.execution_settings.keep_going

    def take_over_cancelling(self, end_local_jobs: Callable[[], None]) -> Cluster | None:
        """None if the jobs run on this host."""
        return Cluster.of(self._workflow.scheduler, end_local_jobs)

    def drop_default_rate_limit(self) -> None:
        """Snakemake's limiter starts an endless timer for every job that ends.

        After a few hundred jobs they keep a whole core busy. No option turns the limiter off, and
        a limit that the user chose stays.
        """
        if snakemake.__version__ in _TIMERS_MULTIPLY_IN:
            limiter = getattr(self._workflow.scheduler, "job_rate_limiter", None)
            if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
                self._workflow.scheduler.job_rate_limiter = None

    def _jobs(self, rule: str | None, unfinished: bool) -> list[Any]:
        jobs = self._workflow.dag.needrun_jobs(exclude_finished=unfinished)
        return [job for job in jobs if rule is None or job.rule is self._declared(rule)]

    def _declared(self, rule: str) -> Any:
        return getattr(self._rules, rule).rule

    def _in_use(self, rule: str) -> Any:
        """Found by its output, since another workflow may rename it or change its params."""
        if rule not in self._found:
            output, rules = str(self._declared(rule).output[0]), self._workflow.rules
            self._found[rule] = next(each for each in rules if output in map(str, each.output))
        return self._found[rule]
