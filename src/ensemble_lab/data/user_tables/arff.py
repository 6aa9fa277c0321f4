"""Weka's ARFF files, dense or sparse, as the page "ARFF (stable version)" of its wiki has them.

The libraries that read ARFF cannot tell ``'?'`` from ``?``, and know no tabs, dates or weights.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.words import listed, quoted
from ensemble_lab.data.user_tables.column import Column, Declared, Record, to_columns
from ensemble_lab.data.user_tables.context import Context

# Quoted text, a comment, a word, or one other sign. Commas and blanks only separate them.
# Weka starts a comment at any %, but other tools write 10% as a value.
_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[^\s,{}%'"][^\s,{}%]*(?:%(?=[,}]|$))?|[^\s,]""",
    re.ASCII,
)
_ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|(.))")
_EMPTY_CELL = re.compile(r"(^|,)\s*(?=,|$)")
_TYPES: dict[str, Declared] = {
    **dict.fromkeys(["numeric", "real", "integer"]),
    **{"{": "categories", "string": "text", "date": "dates"},
}


class _Attribute(NamedTuple):
    name: str
    declared: Declared
    values: list[str]


def arff_columns(lines: list[str], context: Context) -> list[Column]:
    """The attributes, with only a bare ``?`` as a missing value."""
    numbered = ((row, _tokens(line)) for row, line in enumerate(lines, start=1))
    records = (record for record in numbered if record[1])

    def fault(row: int, problem: str) -> InputError:
        return context.error(f"{quoted(lines[row - 1].strip())} {problem}. Correct it.", row=row)

    attributes: list[_Attribute] = []
    for row, (keyword, *words) in records:
        if keyword.lower() == "@data" and attributes:
            break
        if keyword.lower() not in ("@relation", "@attribute") or not words:
            raise fault(row, "is not valid ARFF")
        if keyword.lower() == "@attribute":
            if not (attribute := _attribute(*words)):
                raise fault(row, "has a type that is not numeric, nominal, string or date")
            attributes.append(attribute)
    if not attributes:
        return []
    context.check_outline(sum(map(bool, lines[row:])), len(attributes))

    weighted = []
    zeros = [each.values[0] if each.values else "0" for each in attributes]
    allowed = {index: {*each.values, ""} for index, each in enumerate(attributes) if each.values}

    def instances(records: Iterable[tuple[int, list[str]]]) -> Iterator[Record]:
        for row, tokens in records:
            if tokens[-3::2] == ["{", "}"] and len(tokens) > 3:
                if tokens[-2] not in ("1", "1.0"):
                    weighted.append(row)
                del tokens[-3:]
            if tokens[0] != "{" and len(tokens) < len(attributes):
                # Not Weka's way to leave a cell empty, but that of files converted from CSV.
                tokens = _tokens(_EMPTY_CELL.sub(r"\1?", lines[row - 1]))
            cells = _sparse(tokens, zeros) if tokens[0] == "{" else _values(tokens)
            if len(cells) != len(attributes):
                raise fault(row, "has not one value for each @attribute")
            if any(cells[index] not in values for index, values in allowed.items()):
                raise fault(row, "has a value that its @attribute does not list")
            yield row, cells

    columns = to_columns([each.name for each in attributes], instances(records))
    if weighted:
        context.warn(f"the weights are not used, so these rows count once: {listed(weighted)}.")
    return [replace(c, declared=a.declared) for c, a in zip(columns, attributes, strict=True)]


def _attribute(name: str, kind: str = "", *rest: str) -> _Attribute | None:
    # A range, as in integer[0,5], is not used.
    kind = kind.lower().partition("[")[0]
    if kind not in _TYPES or (kind == "{" and "}" not in rest):
        return None
    values = rest[: rest.index("}")] if kind == "{" else ()
    return _Attribute(_unquoted(name), _TYPES[kind], list(map(_unquoted, values)))


def _sparse(tokens: list[str], zeros: list[str]) -> list[str]:
    """The cells of ``{index value, …}``; none if it is malformed."""
    cells, indices, values = zeros.copy(), tokens[1:-1:2], _values(tokens[2:-1:2])
    if tokens[-1] != "}" or len(indices) != len(values):
        return []
    for index, value in zip(indices, values, strict=True):
        if not (index.isdecimal() and len(index) < 10 and int(index) < len(cells)):
            return []
        cells[int(index)] = value
    return cells


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line.rstrip("\x1a"))
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _values(tokens: list[str]) -> list[str]:
    """No values if a quotation mark is not closed."""
    if "'" in tokens or '"' in tokens:
        return []
    return ["" if t == "?" else _unquoted(t) if t[0] in "'\"" else t for t in tokens]


def _unquoted(token: str) -> str:
    """A blank value keeps its quotes, since an empty cell is a missing one."""
    text = _ESCAPE.sub(_escaped, token[1:-1]) if token[0] in "'\"" else token
    return text if text.strip() else f"'{text}'"


def _escaped(escape: re.Match[str]) -> str:
    octal, hexadecimal, sign = escape.groups()
    if hexadecimal:
        return chr(int(hexadecimal, 16))
    return chr(int(octal, 8)) if octal else {"n": "\n", "r": "\r", "t": "\t"}.get(sign, sign)
