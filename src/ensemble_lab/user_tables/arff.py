"""Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Iterator
from dataclasses import replace

import arff

from ensemble_lab.errors import InputError
from ensemble_lab.user_tables.column import Column, to_columns
from ensemble_lab.user_tables.context import Context, quoted

_TYPED_ATTRIBUTE = re.compile(
    r"""(@attribute +(?:'[^']*'|"[^"]*"|[^\s{]+) +)(?:numeric|real|integer|date)\b.*""",
    re.IGNORECASE,
)
_PROBLEMS = {
    arff.BadDataFormat: "has not one value for each @attribute",
    arff.BadNominalValue: "has a value that its @attribute does not list",
    arff.BadAttributeName: "repeats an attribute's name",
    arff.BadAttributeType: "has a type that is not numeric, nominal, string or date",
}


def arff_columns(lines: list[str], context: Context) -> list[Column]:
    lines = [line.strip() for line in lines]
    if not any(lines):
        return []
    row = 0

    def counted_lines() -> Iterator[str]:
        nonlocal row
        for line in lines:
            row += 1
            yield _declared_as_text(line) if line.startswith("@") else line

    try:
        document = arff.load(counted_lines(), return_type=arff.DENSE_GEN)
        names, types = zip(*document["attributes"], strict=True)
        context.check_outline(sum(map(bool, lines[row:])), len(names))
        records = ((row, [cell or "" for cell in cells]) for cells in document["data"])
        columns = to_columns(names, records)
    except InputError:
        raise
    except (arff.ArffException, ValueError) as error:
        problem = _PROBLEMS.get(type(error), "is not valid ARFF")
        raise context.error(f"{quoted(lines[row - 1])} {problem}. Correct it.", row=row) from None
    return [
        replace(column, declared="categories") if isinstance(nominal, list) else column
        for column, nominal in zip(columns, types, strict=True)
    ]


def _declared_as_text(line: str) -> str:
    """The library truncates integers, knows no dates and names no column in its errors.

    So it hands over text, which is then checked like that of any other format.
    """
    return _TYPED_ATTRIBUTE.sub(r"\1string", line.replace("\t", " "))
