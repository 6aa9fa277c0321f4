"""What a study declares, in the ``declaration`` module of its folder.

The Snakefile reads the declarations, so they name their functions and do not import them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from ensemble_lab.base.keys import Code
from ensemble_lab.run.context import Context


@dataclass(frozen=True)
class Table:
    """``rows(results)`` gives rows or a DataFrame, from what the study's ``read`` returns.

    On the report's page it is folded or absent. For a rerun it may be open, or open where no
    claim is judged.
    """

    file: str
    caption: str
    columns: str
    rows: Code
    page: Literal["folded", "open", "open without claims", "absent"] = "folded"

    @property
    def name(self) -> str:
        return Path(self.file).stem


@dataclass(frozen=True)
class Figure:
    """``draw(*tables, *arguments)`` gives a ``Plot`` for each page of the PDF and the PNG."""

    stem: str
    caption: str
    draw: Code
    tables: tuple[str, ...]
    arguments: tuple[Any, ...] = ()
    unfolded: bool = False
    remarked: bool = True
    """Whether the study's ``remark`` is true of it."""


@dataclass(frozen=True)
class Text:
    """A table set for reading: ``write(tables, context, *arguments)`` gives the file's text."""

    file: str
    write: Code
    tables: tuple[str, ...]
    arguments: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Study:
    """A run's *record* of a study lists its stored files, and is kept in ``run.json``."""

    name: str
    authors: str
    title: str
    protocol: Mapping[str, Any]
    """The paper's settings, stated again so that editing a preset cannot move the yardstick."""
    read: Code
    """``read(folder, record)`` loads the stored files for the tables."""
    finished_part: Code
    """``finished_part(record, exists)`` gives the record that has files, and what it leaves out."""
    tables: tuple[Table, ...]
    figures: Callable[[Mapping[str, Any], Context], list[Figure]]
    """From the study's settings or its record, in the order to show them."""
    findings: Code
    """``findings(tables, context)`` judges the paper's claims."""
    headlines: Code
    """``headlines(tables)`` gives the results in a line or two."""
    texts: Callable[[Mapping[str, Any]], list[Text]] = lambda settings: []
    remark: Code | None = None
    """``remark(settings)`` says what the results are of, if a reader would assume otherwise."""
    lead: Code | None = None
    """``lead(tables, context)`` gives the ``CaptionedTable`` that is the page's first table."""
    answer: Code | None = None
    """``answer(tables, context, run)`` gives an ``Answer``, or None for a plain rerun."""

    @property
    def label(self) -> str:
        return f"{self.name.capitalize()} study"


@cache
def studies() -> dict[str, Study]:
    names = sorted(file.parent.name for file in Path(__file__).parent.glob("*/declaration.py"))
    return {name: import_module(f"{__package__}.{name}.declaration").STUDY for name in names}
