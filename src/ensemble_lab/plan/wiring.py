"""A plan in the terms that the rules use: paths, commands and resources by wildcard."""

import json
from pathlib import Path
from typing import Any

from ensemble_lab.atomic import write_text
from ensemble_lab.digests import digest
from ensemble_lab.plan import layout
from ensemble_lab.plan.jobs import Job, step_code
from ensemble_lab.plan.reporting import Stage, captions
from ensemble_lab.plan.run import Plan
from ensemble_lab.report.contents import TABLE_CAPTIONS


class Wiring:
    """``wildcards`` is Snakemake's object: its ``key`` names one job of the plan."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def path(self, relative: str) -> str:
        return str(self.plan.folder / relative)

    def log(self, rule: str, output: str) -> str:
        """A log with the wildcards of the ``output`` pattern."""
        return self.path(f"logs/{rule}/{output.partition('/')[2].removesuffix('.npz')}.log")

    def job(self, wildcards: Any) -> Job:
        if wildcards.key not in self.plan.jobs.by_key:
            raise KeyError("The settings, the data or the code changed since this run started.")
        return self.plan.jobs.by_key[wildcards.key]

    def inputs(self, job: Job) -> list[str]:
        """A finished job asks for no missing input: Snakemake would rerun it after making one."""
        paths = [self.path(file) for file in job.needs]
        finished = Path(self.path(job.output)).exists()
        return [path for path in paths if not finished or Path(path).exists()]

    def stage_inputs(self, stage: Stage) -> list[str]:
        return [self.path(file) for file in (*stage.job.needs, *stage.reads)]

    def outputs(self, stage: Stage) -> list[str]:
        return [self.path(file) for file in (*stage.files, stage.job.output)]

    def results(self) -> list[str]:
        """The fixed names with their stamps, and the stored files that ``run.json`` lists."""
        return [
            file
            for stage in self.plan.stages()
            for file in (*self.outputs(stage), *map(self.path, stage.job.needs))
        ]

    def prepared_data(self) -> list[str]:
        jobs = self.plan.jobs.by_key.values()
        steps = ("fetch", "read_own", "split", "normalize")
        return [self.path(job.output) for job in jobs if job.step in steps]

    def order(self, job: Job) -> str:
        """What ``ensemble_lab.steps`` reads from its standard input."""
        return self.order_for(job.step, job.output, **job.arguments)

    def order_for(self, step: str, output: str = "", /, **arguments: Any) -> str:
        place = {"folder": str(self.plan.folder), "output": output}
        return json.dumps({"step": step, "code": step_code(step), **place, "arguments": arguments})

    def caption(self, file: str) -> str | None:
        """A caption file for ``snakemake --report``, if that report shows ``file``."""
        stem, _, kind = file.rpartition("/")[2].rpartition(".")
        texts = dict(TABLE_CAPTIONS) if kind == "csv" else {}
        if kind == "png":
            for study in layout.STUDIES:
                texts |= captions(study, self.plan.settings)
        if stem not in texts:
            return None
        path = (layout.SCRATCH / "captions" / f"{digest(texts[stem])}.rst").absolute()
        if not path.exists():
            write_text(path, texts[stem])
        return str(path)
