"""Paths with keys, worked out from the rules that make them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from snakemake.io import flag
from snakemake.iocontainers import Wildcards
from snakemake.ioflags import before_update

from ensemble_lab.base.keys import digest, job_key


class _Job(NamedTuple):
    rule: Any
    inputs: list[str]
    params: dict[str, Any]
    key: str


class Keyed:
    """Call its methods from input and params functions, so that only what is asked for is read.

    A key covers whatever the rule names, so no setting can be passed to a job and left out.
    """

    def __init__(self, workflow: Any, rules: Any) -> None:
        self._workflow, self._rules = workflow, rules
        self._jobs: dict[str, _Job | None] = {}
        self._forced: set[str] = set()

    def file(self, rule: str, **wildcards: object) -> str:
        """The output of ``rule`` for these wildcards, with the key of the current settings."""
        job, dag = self._job(rule, **wildcards), self._workflow.dag
        path = str(job.rule.output[0].apply_wildcards({**wildcards, "key": job.key}))
        if job.rule in dag.forcerules or path in dag.forcefiles or self._forced & {*job.inputs}:
            self._forced.add(path)
        # The flag keeps a module's prefix from being added twice.
        flagged = flag(path, "local")
        if self._workflow.executor_plugin and path not in self._forced and Path(path).exists():
            # Its key says that it is up to date. Taken as it is on disk, it is not made again
            # for a file's time, a lost input, or what .snakemake/ remembers of a killed run.
            return before_update(flagged)
        return flagged

    def key(self, rule: str) -> str:
        """The key of a rule whose outputs have fixed names."""
        return self._job(rule).key

    def inputs(self, rule: str) -> list[str]:
        return self._job(rule).inputs

    def unless_stamped(self, rule: str) -> Callable[[Any], list[str]]:
        """An input function for such a rule: it forces the rule if no stamp has its key."""

        def force(wildcards: Any) -> list[str]:
            # Working out the key calls every input function, this one too.
            if self._jobs.get(digest(rule, {}), True) is not None:
                job = self._job(rule)
                needed = [f"{job.params['stamp']}-{job.key}", *job.inputs]
                if not all(Path(file).exists() for file in needed):
                    self._workflow.dag.forcerules.add(job.rule)
            return []

        return force

    def _job(self, name: str, **given: object) -> _Job:
        wildcards = {wildcard: str(value) for wildcard, value in given.items()}
        identity = digest(name, wildcards)
        if known := self._jobs.get(identity):
            return known
        self._jobs[identity] = None
        # Found by its output, since another workflow may rename it or change its params.
        output = str(getattr(self._rules, name).rule.output[0])
        rule = next(each for each in self._workflow.rules if output in map(str, each.output))
        inputs = [str(file) for file in rule.expand_input(wildcards)[0]]
        params = {
            param: value(Wildcards(fromdict=wildcards)) if callable(value) else value
            for param, value in rule.params.items()
        }
        script = Path(rule.basedir.get_path_or_uri(secret_free=True), rule.script)
        job = self._jobs[identity] = _Job(rule, inputs, params, job_key(script, inputs, params))
        return job
