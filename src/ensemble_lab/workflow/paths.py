"""Paths with keys, worked out from the rules that make them."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ensemble_lab.base.keys import digest, job_key
from ensemble_lab.workflow.engine.workflow import Engine


class _Job(NamedTuple):
    inputs: list[str]
    params: dict[str, Any]
    key: str


class Keyed:
    """Call its methods from input and params functions, so that only what is asked for is read.

    A key covers whatever the rule names, so no setting can be passed to a job and left out.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._jobs: dict[str, _Job | None] = {}
        self._forced: set[str] = set()
        # That param of a rule says whether what its job left beside its output is still there.
        self._is_current = cache(lambda check, path: check.load()(Path(path)))

    def file(self, rule: str, **wildcards: object) -> str:
        """The output of ``rule`` for these wildcards, with the key of the current settings."""
        job = self._job(rule, **wildcards)
        path = self._engine.output_for(rule, {**wildcards, "key": job.key})
        others = {*job.params.get("other_jobs", ())}
        if self._engine.is_forced(rule) or self._forced & {*job.inputs}:
            self._forced |= {path, *others}
        # A job that does others is not done until they are.
        if self._forced & others or not all(Path(file).exists() for file in others):
            self._engine.force_file(path)
        check = job.params.get("is_current")
        if check and Path(path).exists() and not self._is_current(check, path):
            self._engine.force_file(path)
        if self._engine.is_forced(rule, path):
            self._forced.add(path)
        # Its key says that it is up to date. Taken as it is on disk, it is not made again
        # for a file's time, a lost input, or what .snakemake/ remembers of a killed run.
        done = self._engine.is_executing and path not in self._forced and Path(path).exists()
        return self._engine.as_input(path, as_it_is=done)

    def other_jobs(self, rule: str, jobs: Iterable[Any], *, done_by: str) -> dict[str, Any]:
        """That param of ``done_by``: the file and params of ``rule`` for each of the wildcards."""
        self._engine.follow(done_by, rule)
        return {str(self.file(rule, **w)): self._job(rule, **w).params for w in map(vars, jobs)}

    def is_forced(self, file: str) -> bool:
        """Whether its rule or an earlier one is."""
        return file in self._forced

    def key(self, rule: str) -> str:
        """The key of a rule whose outputs have fixed names."""
        return self._job(rule).key

    def unless_stamped(self, rule: str) -> Callable[[Any], list[str]]:
        """An input function for such a rule: it forces the rule if no stamp has its key."""

        def force(wildcards: Any) -> list[str]:
            # Working out the key calls every input function, this one too.
            if self._jobs.get(digest(rule, {}), True) is not None:
                job = self._job(rule)
                needed = [f"{job.params['stamp']}-{job.key}", *job.inputs]
                if not all(Path(file).exists() for file in needed):
                    self._engine.force(rule)
            return []

        return force

    def _job(self, rule: str, **given: object) -> _Job:
        wildcards = {wildcard: str(value) for wildcard, value in given.items()}
        identity = digest(rule, wildcards)
        if known := self._jobs.get(identity):
            return known
        self._jobs[identity] = None
        script, inputs, params = self._engine.recipe(rule, wildcards)
        job = self._jobs[identity] = _Job(inputs, params, job_key(script, inputs, params))
        return job
