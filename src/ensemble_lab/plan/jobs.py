"""Jobs, and the keys that tie each stored file to all that it was made from.

A key is a digest of a job's settings, the keys of its inputs, the code that its step imports and
the versions of the libraries that compute it. It stands in the output's path, so a result is
reused exactly when it would come out the same, whatever file times and ``.snakemake/`` say.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ensemble_lab.digests import code_digest, digest
from ensemble_lab.plan.costs import TRIVIAL, Cost
from ensemble_lab.plan.layout import slug

_LIBRARIES = {
    "split": ["numpy"],
    "normalize": ["numpy"],
    "train_forest": ["numpy", "scikit-learn"],
    "train_ecoc": ["numpy", "numba"],
    "train_own": ["numpy", "scikit-learn"],
    "grow_forest": ["numpy", "scikit-learn"],
    "select_trees": ["numpy", "numba"],
    "check_relation": ["numpy", "numba"],
    "check_selection": ["numpy", "numba"],
    "aggregate_comparison": ["numpy", "scipy"],
    "aggregate_strength": ["numpy", "scipy"],
    "draw": ["matplotlib"],
}


@dataclass(frozen=True)
class Job:
    """One call of ``ensemble_lab.steps.<step>``. Paths are relative to the run's folder."""

    step: str
    key: str
    output: str
    needs: tuple[str, ...]
    arguments: Mapping[str, Any]
    cost: Cost


class Jobs:
    """The jobs of a run, by key."""

    def __init__(self, version_of: Callable[[str], str]) -> None:
        self.by_key: dict[str, Job] = {}
        self._version_of = cache(version_of)

    def add(
        self,
        step: str,
        pattern: str,
        names: Mapping[str, object],
        arguments: Mapping[str, Any],
        *,
        needs: Sequence[Job] = (),
        after: Sequence[Job] = (),
        unkeyed: Mapping[str, Any] | None = None,
        identity: object = None,
        also: object = None,
        cost: Cost = TRIVIAL,
    ) -> Job:
        """Plan a job whose output is ``pattern``, filled with ``names`` and the key.

        ``after`` and ``unkeyed`` are the jobs and arguments that cannot change the result.
        ``identity`` stands in for the step's code where something else pins the result down,
        and ``also`` is anything more that the result depends on.
        """
        libraries = [self._version_of(library) for library in _LIBRARIES.get(step, [])]
        code = step_code(step) if identity is None else identity
        key = digest(step, names, arguments, [job.key for job in needs], code, libraries, also)
        parts = {wildcard: slug(str(name)) for wildcard, name in names.items()}
        job = Job(
            step=step,
            key=key,
            output=pattern.format(**parts, key=key),
            needs=tuple(job.output for job in (*needs, *after)),
            arguments={**arguments, **(unkeyed or {})},
            cost=cost,
        )
        return self.by_key.setdefault(key, job)


@cache
def step_code(step: str) -> str:
    return code_digest(f"steps.{step}")
