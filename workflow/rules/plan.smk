# Settings become a plan: every job, with the key that stands in its output's path.

import sys
from pathlib import Path

from snakemake.cli import get_argument_parser
from snakemake.settings.types import DeploymentMethod

ROOT = Path(workflow.basedir)
# In a checkout, the code beside the Snakefile is the code that runs.
if (ROOT / "src").is_dir():
    sys.path.insert(0, str(ROOT / "src"))

from ensemble_lab.errors import refusing_plainly
from ensemble_lab.plan import costs, hooks, layout
from ensemble_lab.plan.config_files import check_config_file
from ensemble_lab.plan.run import Plan
from ensemble_lab.plan.settings import resolve_settings
from ensemble_lab.plan.software import Software
from ensemble_lab.plan.wiring import Wiring

CONDA = ROOT / "envs" / "conda.yaml"
CONFIG_FILES = [Path(file) for file in workflow.overwrite_configfiles]
# Snakemake hands the targets over only after it has read the rules.
TARGETS = get_argument_parser().parse_known_args()[0].targets or []

uses_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
software = Software(CONDA if uses_conda else None)

with refusing_plainly():
    for config_file in CONFIG_FILES:
        check_config_file(config_file)
    settings = resolve_settings(config, ROOT / "workflow/schemas/config.schema.yaml", CONFIG_FILES)
    plan = Plan(
        settings,
        config["presets"][settings["preset"]],
        targets=TARGETS,
        code_folders=[*(file.parent for file in reversed(CONFIG_FILES)), Path.cwd()],
        version_of=software.version_of,
    )
wiring = Wiring(plan)

if workflow.is_main_process:
    hooks.describe_own_data(plan)


def shown(file, category):
    """Mark a figure or a table for `snakemake --report`."""
    caption, labels = wiring.caption(file), {"file": Path(file).name}
    return report(file, caption=caption, category=category, labels=labels) if caption else file


def most_threads():
    """On a few cores, a job with several threads would wait until all the others were done."""
    on_cluster = workflow.remote_exec or not workflow.local_exec
    return sys.maxsize if on_cluster else max(1, (workflow.resource_settings.cores or 1) // 8)
