"""Say what is wrong with a config in its own words: by file and line, or against the schema."""

import re
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, cast

import yaml
from jsonschema import Draft202012Validator, ValidationError

from ensemble_lab.base.errors import InputError, did_you_mean

Schema = dict[str, Any]


def check_config_file(path: Path) -> None:
    """Find the faults that Snakemake would pass over, or report without file and line."""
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


def load_schema(path: Path) -> Schema:
    """The schema in ``path``, with the files that it refers to put in place."""

    def resolve(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        if str(node.get("$ref")).endswith(".yaml"):
            return load_schema(path.with_name(node["$ref"]))
        return {key: resolve(value) for key, value in node.items()}

    return resolve(yaml.safe_load(path.read_bytes()))


def coerce(value: Any, schema: Schema) -> Any:
    """Give values the schema's types, where only their spelling differs.

    Snakemake's ``--config`` passes nested numbers as text, and names such as 2024 as numbers.
    """
    kind = schema.get("type", ())
    kinds = {kind} if isinstance(kind, str) else set(kind)
    if isinstance(value, date):
        return str(value)
    if value is None and kinds == {"object"}:
        # A heading with nothing under it.
        return {}
    if isinstance(value, dict) and kinds == {"object"}:
        other = schema.get("additionalProperties")
        return {
            str(key): coerce(item, schema.get("properties", {}).get(str(key), other or {}))
            for key, item in value.items()
        }
    if "boolean" in kinds and str(value).lower() in ("true", "false"):
        return str(value).lower() == "true"
    if "array" in kinds and value is not None:
        items = value if isinstance(value, list) else [value]
        return [coerce(item, schema.get("items", {})) for item in items]
    if (
        "null" in kinds
        and "integer" in kinds
        and "string" not in kinds
        and value in ("null", "None")
    ):
        return None
    if kinds - {"null"} in ({"integer"}, {"number"}) and isinstance(value, str | float):
        with suppress(ValueError):
            number = int(value) if re.fullmatch(r"\d+", str(value)) else float(value)
            whole = "integer" in kinds and float(number).is_integer()
            # NaN would pass every bound; as text it is refused.
            return int(number) if whole else number if number == number else "nan"
    if kinds - {"null"} == {"string"} and type(value) in (int, float):
        return str(value)
    return value


def validate(settings: dict[str, Any], schema: Schema) -> None:
    """Raise an error that lists every setting that the schema refuses."""
    problems = [
        line
        for error in Draft202012Validator(schema).iter_errors(settings)
        for line in _explain(error)
    ]
    if problems:
        raise InputError("\n".join(problems))


def _explain(error: ValidationError) -> list[str]:
    place = [str(part) for part in error.absolute_path if isinstance(part, str)]
    schema, value = cast(Schema, error.schema), error.instance
    if error.validator == "additionalProperties":
        known = schema["properties"]
        return [
            f"{'.'.join([*place, key])} is not a setting.{_suggest(key, known)}"
            for key in cast(Schema, value)
            if key not in known
        ]
    if error.validator == "not":
        what = "a list of files" if "items" in schema else "a column's name"
        return [f"{'.'.join(place)} takes {what}, or false. Put a name such as yes in quotes."]
    hint = ""
    if error.validator == "type" and isinstance(value, bool) and "string" in schema["type"]:
        hint = " YAML reads yes, no, on and off as true or false: put the word in quotes."
    elif error.validator == "type" and "required" in schema and isinstance(value, str):
        hint = f" Write {{{schema['required'][0]}: {value}}}."
    return [f"{'.'.join(place)}: {error.message}.{hint}"]


def _suggest(key: str, known: Schema) -> str:
    below = [f"`{name}:`" for name, inner in known.items() if key in inner.get("properties", {})]
    if below:
        return f" It belongs under {' or '.join(below)}."
    return did_you_mean(key, known) or f" The settings here are: {', '.join(known)}."
