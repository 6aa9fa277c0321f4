# The settings, and what all rules use: paths with keys, data sets by wildcard, and resources.

import math
import os
import re
import sys
from contextlib import suppress
from copy import deepcopy
from functools import cache, partial
from pathlib import Path

import yaml
from snakemake.settings.types import DeploymentMethod

# Not workflow.basedir, which is the importer's when this workflow is a module.
ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parents[1]
# In a checkout, the code beside the Snakefile is the code that runs, in the jobs too.
if (ROOT / "src").is_dir():
    sys.path.insert(0, str(ROOT / "src"))
    folders = [sys.path[0], *os.getenv("PYTHONPATH", "").split(os.pathsep)]
    os.environ.update(PYTHONPATH=os.pathsep.join(dict.fromkeys(filter(None, folders))))

from ensemble_lab.run.config_checks import check_config_file
from ensemble_lab.base.costs import Cost, Priority
from ensemble_lab.data.datasets import catalogue_dataset
from ensemble_lab.data.split_checks import check_splits
from ensemble_lab.data.splits import scheme_of
from ensemble_lab.base.errors import InputError, refusing_plainly
from ensemble_lab.base.files import SCRATCH, require_writable, write
from ensemble_lab.base.keys import CONDA_VARIABLE, Code, digest, read_code_anew
from ensemble_lab.methods.method import input_of
from ensemble_lab.base.names import folder_name, slug
from ensemble_lab.run.context import Context
from ensemble_lab.run.settings import (
    available,
    merge,
    mind_rare_classes,
    resolve_settings,
    scaling_of,
    unused,
)
from ensemble_lab.base.store import leaves, relative
from ensemble_lab.run.protocol import describe_protocol
from ensemble_lab.studies.study import studies
from ensemble_lab.data.user_tables.facts import own_dataset
from ensemble_lab.workflow.hooks import Hooks
from ensemble_lab.workflow.paths import Keyed
from ensemble_lab.workflow.terminal import Terminal, say

terminal = Terminal(workflow, ROOT / "workflow/scripts")
# Before the defaults join them.
ASKED = deepcopy(config)


configfile: ROOT / "config.yaml"


CONFIG_FILES = [Path(file).absolute() for file in workflow.overwrite_configfiles]
DEFAULTS = yaml.safe_load((ROOT / "config.yaml").read_bytes())
# Snakemake skips the config file for a module that is given a config.
CONFIG = merge(deepcopy(DEFAULTS), config)
with refusing_plainly():
    require_writable(Path())
    for config_file in CONFIG_FILES:
        check_config_file(config_file)
    SETTINGS = resolve_settings(CONFIG, ROOT / "workflow/schemas/config.schema.yaml", CONFIG_FILES)
SEED = SETTINGS["seed"]

RUN = Path("results", SETTINGS["run"])
# Where that is once a module's prefix is applied, for code that takes the folder itself.
FOLDER = Path(workflow.modifier.modify_path(str(RUN), "output"))

CONDA = ROOT / "envs/conda.yaml"
uses_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
os.environ[CONDA_VARIABLE] = digest(yaml.safe_load(CONDA.read_bytes())) if uses_conda else ""

# The user's modules come last, so that none shadows a library. Scripts inherit this path.
sys.path += [str(file.parent) for file in reversed(CONFIG_FILES)] + [str(Path.cwd())]
read_code_anew()

keyed = Keyed(workflow, rules)
hooks = Hooks(workflow, rules, FOLDER, terminal)


def tell(text):
    if workflow.is_main_process:
        say(text, sys.stderr)


tell_once = cache(tell)

for warning in unused(SETTINGS):
    tell(warning)


wildcard_constraints:
    key="[0-9a-f]{12}",
    dataset="[a-z0-9_-]+",
    method="[a-z0-9_-]+",


DATASET_NAMES = {slug(name): name for study in studies() for name in available(SETTINGS, study)}


@cache
def own_table(name):
    return own_dataset(name, SETTINGS["datasets"][name])


def class_rows(name):
    # A fault in the table is for the targets that need it to report.
    with suppress(InputError):
        return own_table(name).class_rows.values()
    return []


GIVEN = {study: CONFIG[study] or {} for study in studies()}
if "metrics" not in GIVEN["comparison"]:
    mind_rare_classes(SETTINGS, class_rows)


@cache
@refusing_plainly()
def dataset(wildcard):
    """What is known of the set with this name in paths. A user's table is read to find out."""
    name = DATASET_NAMES[wildcard]
    if name not in SETTINGS["datasets"]:
        return catalogue_dataset(name)
    table = own_table(name)
    tell("\n".join([table.summary, *(f"Warning: {each}" for each in table.warnings), ""]))
    return table


@cache
@refusing_plainly()
def split_warnings(wildcard, study):
    """Refuses splits that cannot be made."""
    named = SETTINGS["datasets"].get(DATASET_NAMES[wildcard], {}).get("group")
    # Only the user's own number of folds is binding, and not against groups that were found.
    exact = "folds" in GIVEN[study] and bool(named or not dataset(wildcard).groups)
    warnings = check_splits(study, SETTINGS[study], dataset(wildcard), exact_folds=exact)
    for warning in warnings:
        tell_once(f"Warning: {warning}")
    return warnings


def scheme(wildcard, study):
    split_warnings(wildcard, study)
    return scheme_of(SETTINGS[study], dataset(wildcard))


def datasets_of(study):
    return [slug(name) for name in available(SETTINGS, study)]


def protocol(*names):
    return describe_protocol(SETTINGS, CONFIG["presets"][SETTINGS["preset"]], *names)


def stored(study, files_of):
    """An input function: the files that ``files_of(dataset)`` names, by kind, for all sets."""

    def files(wildcards):
        sets = [files_of(name) for name in datasets_of(study)]
        return {kind: leaves([each[kind] for each in sets]) for each in sets[:1] for kind in each}

    return files


def recorded(study, files_of):
    """The same files by set, as run.json lists them."""
    sets = datasets_of(study)
    return [{"name": DATASET_NAMES[name], **relative(files_of(name), FOLDER)} for name in sets]


def memory(cost):
    return lambda wildcards, attempt: cost(wildcards).memory(attempt)


def minutes(cost):
    return lambda wildcards, attempt: cost(wildcards).minutes(attempt)


def shown(file, caption, category):
    """An output with a fixed name, for `snakemake --report` too. A failed job leaves the old one."""
    path = update(str(RUN / file))
    if Path(file).suffix not in (".csv", ".png"):
        return path
    text = (SCRATCH / f"captions/{digest(caption)}.rst").absolute()
    if not text.exists():
        # Snakemake reads it as a template of reStructuredText, and it may hold a user's names.
        write(text, re.sub(r"[!-+/<-@[-`{-~]", r"\\\g<0>", caption))
    return report(path, caption=str(text), category=category, labels={"file": Path(file).name})


def table_files(study):
    category = f"{study.name.title()} tables"
    return [shown(f"tables/{table.file}", table.caption, category) for table in study.tables]


def figures_of(name):
    # The entries as the config has them, so that no method is imported for this.
    settings = SETTINGS[name] | {"entries": SETTINGS["methods"]}
    return studies()[name].figures(settings, Context.of(protocol(name)))


def figure_files(study):
    return [
        shown(f"figures/{figure.stem}.{kind}", figure.caption, f"{study.name.title()} figures")
        for figure in figures_of(study.name)
        for kind in ("pdf", "png")
    ]


def text_files(study):
    return [update(str(RUN / "tables" / text.file)) for text in study.texts(SETTINGS[study.name])]


def made_by(rule):
    """A rule's outputs, as another's inputs."""
    return [local(str(file)) for file in getattr(rules, rule).output]
