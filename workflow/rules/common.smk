# The settings, and what all rules use. The plans in ensemble_lab.workflow do the arithmetic.

import os
import sys
from copy import deepcopy
from pathlib import Path

import yaml

# Not workflow.basedir, which is the importer's when this workflow is a module.
ROOT = Path(workflow.snakefile).parents[2]
# In a checkout, the code beside the Snakefile is the code that runs, in the jobs too.
if (ROOT / "src").is_dir():
    sys.path.insert(0, str(ROOT / "src"))
    folders = [sys.path[0], *os.getenv("PYTHONPATH", "").split(os.pathsep)]
    os.environ.update(PYTHONPATH=os.pathsep.join(dict.fromkeys(filter(None, folders))))

from ensemble_lab.base.errors import refusing_plainly
from ensemble_lab.base.files import SCRATCH, require_writable
from ensemble_lab.base.keys import CONDA_VARIABLE, Code, digest, read_code_anew
from ensemble_lab.workflow.engine.outputs import captioned, figure_files, table_files
from ensemble_lab.workflow.engine.workflow import Engine
from ensemble_lab.workflow.forecast import Priority, requests
from ensemble_lab.workflow.hooks import Hooks
from ensemble_lab.workflow.paths import Keyed
from ensemble_lab.workflow.plans.data import DataPlan
from ensemble_lab.workflow.terminal import Terminal

engine = Engine(workflow, rules)
terminal = Terminal(engine, ROOT / "workflow/scripts")
keyed = Keyed(engine)
# Before the defaults join them.
ASKED = deepcopy(config)


configfile: ROOT / "config.yaml"


CONDA = ROOT / "envs/conda.yaml"
os.environ[CONDA_VARIABLE] = digest(yaml.safe_load(CONDA.read_bytes())) if engine.uses_conda else ""

# The user's modules come last, so that none shadows a library. Scripts inherit this path.
sys.path += [str(file.parent) for file in reversed(engine.config_files)] + [str(Path.cwd())]
read_code_anew()

with refusing_plainly():
    require_writable(Path())
data = DataPlan(ROOT, config, engine.config_files, keyed.file, terminal.tell)
SETTINGS, SEED = data.settings, data.settings["seed"]

RUN = Path("results", SETTINGS["run"])
# Where that is once a module's prefix is applied, for code that takes the folder itself.
FOLDER = engine.prefixed(RUN)

hooks = Hooks(engine, keyed, FOLDER, terminal)


wildcard_constraints:
    key="[0-9a-f]{12}",
    dataset="[a-z0-9_-]+",
    method="[a-z0-9_-]+",
    bundle="[0-9]+",
