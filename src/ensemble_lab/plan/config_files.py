"""Faults in a config file that Snakemake would pass over, or report without file and line."""

from pathlib import Path

import yaml

from ensemble_lab.errors import InputError


def check_config_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"There is no config file {path}. (Targets go before --configfile.)")
    if path.suffix == ".json":
        return
    try:
        top = yaml.compose(path.read_text("utf-8"), yaml.SafeLoader)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{path}{line}: {error.problem}. In YAML, indent with spaces, and put text that has"
            " backslashes or colons in 'single quotes'."
        ) from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {error}") from None
    if not isinstance(top, yaml.MappingNode):
        raise InputError(f"{path} has no settings. Write `key: value`, with the space.")
    _refuse_repeated_keys(top, path)


def _refuse_repeated_keys(node: yaml.MappingNode, path: Path) -> None:
    lines: dict[str, int] = {}
    for key, value in node.value:
        name, line = str(key.value), key.start_mark.line + 1
        if name in lines:
            raise InputError(
                f'{path}, line {line}: "{name}" is already set on line {lines[name]}.'
                " Join the two, or the first would be lost."
            )
        lines[name] = line
        if isinstance(value, yaml.MappingNode):
            _refuse_repeated_keys(value, path)
