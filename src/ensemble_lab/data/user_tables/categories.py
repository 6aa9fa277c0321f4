"""The distinct values of a text column, whatever their spelling, and the label's classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ensemble_lab.base.errors import did_you_mean
from ensemble_lab.base.words import counted, listed, quoted
from ensemble_lab.data.user_tables.column import (
    SURE_MARKS,
    TEXT_MARKS,
    Column,
    Mask,
    check_saved,
    marked_in_text,
    tidied,
)
from ensemble_lab.data.user_tables.context import PREDICT, Context, setting
from ensemble_lab.data.user_tables.numbers import Numerals

_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_VALUE = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]{1,3})?")
# As programs write numbers, and nobody writes a code.
_SCIENTIFIC = re.compile(r"[eE][-+][0-9]")
_WHOLE_WITH_DECIMALS = re.compile(r"^([-+]?\d+)(?:\.0+|,00?)$")

# Quotes and stops around a word, and the sign between two words. Not the signs of A+ or <50.
_PUNCTUATION = re.compile(r"""^['"]+|[.,;:'"]+$|(?<=[^\W\d])[-_ ](?=[^\W\d])""")

_NO_WORD = rf"{_NUMBER.pattern}|true|false|yes|no"

_CHOOSE = f"To choose another column, set {setting('label')}, or --label on the command line."
MAX_CLASSES = 250
_MOST_FRACTIONAL_CLASSES = 10
_MOST_USUAL_CLASSES = 30
# Not a gap, and no index.
UNSEEN = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Categories:
    """``codes`` holds each row's index into ``names``, or −1 where its cell is empty."""

    names: tuple[str, ...]
    codes: NDArray[np.int64]


def categories_of(column: Column, context: Context, *, is_label: bool = False) -> Categories:
    """The order of the names depends on neither the rows' order nor the file's format."""
    encoded = column.cells.dictionary_encode()
    indices = np.asarray(encoded.indices)
    cells = encoded.dictionary.to_pylist()
    spellings = list(map(_spelling, cells))
    if column.literal and len(set(spellings)) < len(cells):
        spellings = cells
    counts: Counter[str] = Counter()
    first_rows: dict[str, int] = {}
    _, firsts, totals = np.unique(indices, return_index=True, return_counts=True)
    for spelling, first, total in zip(spellings, firsts, totals, strict=True):
        counts[spelling] += int(total)
        first_rows.setdefault(spelling, int(column.rows[first]))
    del counts[""]

    usual, merged = _usual_forms(counts, column.literal), Counter[str]()
    first_merged: dict[str, int] = {}
    for spelling, form in usual.items():
        merged[form] += counts[spelling]
        first_merged.setdefault(form, first_rows[spelling])
    cased = _usual_cases(merged, first_merged, column, context)
    meant = {spelling: cased[form] for spelling, form in usual.items()}
    if is_label and not (column.literal or context.options.case_sensitive):
        meant = _without_lookalikes(meant, counts, column, context)
    names = sorted(set(meant.values()), key=_order)
    _warn_of_lookalikes(names, column, context)
    code = {name: index for index, name in enumerate(names)}
    codes = [code[meant[spelling]] if spelling else -1 for spelling in spellings]
    return Categories(tuple(names), np.array(codes, dtype=np.int64)[indices])


def as_written(column: Column) -> Categories:
    """Each spelling on its own, in no order. Quick where nearly every row has another."""
    encoded = column.cells.dictionary_encode()
    codes = np.where(column.filled, np.asarray(encoded.indices, np.int64), -1)
    return Categories(tuple(encoded.dictionary.to_pylist()), codes)


def known_categories(
    column: Column, trained: Column, known: Categories, context: Context, *, is_label: bool = False
) -> Categories:
    """The cells as the categories ``known`` of ``trained``. One that is none of them is ``UNSEEN``.

    Another spelling counts if it could only be one of them. Codes such as 3.1 and 3.10 differ,
    unless a file has lost their spelling: it holds them as numbers, or lacks the zeros to which
    the other pads them all.
    """
    sensitive = context.options.case_sensitive

    def loosely(cell: str) -> str:
        form = _compatible(cell) if sensitive else _compatible(cell).casefold()
        return form.replace(",", ".") if _NUMBER.fullmatch(form) else form

    def value(cell: str) -> Decimal | str:
        return Decimal(cell.replace(",", ".")) if _VALUE.fullmatch(cell) else cell

    theirs, ours = as_written(trained), as_written(column)
    meant = np.full(len(theirs.names) + 1, -1)
    meant[theirs.codes] = known.codes
    spelled = dict(zip(theirs.names, meant.tolist(), strict=False)) | {"": -1}
    codes = [spelled.get(cell, UNSEEN) for cell in ours.names]
    by_value = UNSEEN in codes and (is_label or _has_lost_spelling(column, trained))
    keys: list[Callable[[str], object]] = [_spelling, loosely, value]
    if is_label and not sensitive:
        keys.append(lambda cell: look_of(loosely(cell)))
    for key in keys:
        if UNSEEN not in codes:
            break
        alike: dict[object, int] = {}
        for cell, code in spelled.items():
            alike[key(cell)] = code if alike.get(key(cell), code) == code else UNSEEN
        for place, cell in enumerate(ours.names):
            if codes[place] == UNSEEN and (
                key is not value or by_value or _SCIENTIFIC.search(cell)
            ):
                codes[place] = alike.get(key(cell), UNSEEN)
    return Categories(known.names, np.array([*codes, -1], dtype=np.int64)[ours.codes])


def _has_lost_spelling(*columns: Column) -> bool:
    """Either of the two."""
    return any(
        one.stored.any() or (_is_padded(one) and not other.matches(r"0\d+").any())
        for one, other in (columns, columns[::-1])
    )


def _is_padded(column: Column) -> bool:
    padded = column.matches(r"0\d+")
    return bool(padded.any()) and len({*map(len, column.texts(column.matches(r"[\d.]+")))}) == 1


def _spelling(cell: str) -> str:
    return _WHOLE_WITH_DECIMALS.sub(r"\1", tidied(cell))


def _compatible(spelling: str) -> str:
    """The NFKC form, but 10² is not 102, nor 1½ eleven halves."""
    if "No" in map(unicodedata.category, spelling):
        return _spelling(spelling)
    return _spelling(unicodedata.normalize("NFKC", spelling)) or spelling


def _groups(spellings: Iterable[str], key: Callable[[str], object]) -> list[list[str]]:
    groups = defaultdict(list)
    for spelling in spellings:
        groups[key(spelling)].append(spelling)
    return list(groups.values())


def _usual_forms(counts: Counter[str], literal: bool) -> dict[str, str]:
    """Map each spelling to its NFKC form, unless that merges two common ones."""
    forms: dict[str, str] = {}
    for group in _groups(dict(counts.most_common()), _compatible):
        usual, *others = group
        merge = all(not literal and _is_stray(o, counts[o], counts[usual]) for o in others)
        forms |= {spelling: _compatible(usual) if merge else spelling for spelling in group}
    return forms


def _usual_cases(
    counts: Counter[str], first_rows: dict[str, int], column: Column, context: Context
) -> dict[str, str]:
    """Map each spelling to the commonest of those that differ from it in letter case alone."""
    case_sensitive = context.options.case_sensitive
    if case_sensitive is None and column.literal:
        case_sensitive = True
    groups = _groups(dict(counts.most_common()), str if case_sensitive else str.casefold)
    doubtful = [(usual, other) for usual, *others in groups for other in others]
    if doubtful and case_sensitive is None:
        for usual, other in doubtful:
            if not _is_stray(other, counts[other], counts[usual]):
                raise context.error(
                    f"{quoted(other)} ({counted(counts[other], 'row')}) and {quoted(usual)} "
                    f"({counted(counts[usual], 'row')}) differ only in letter case. To keep them "
                    f"apart, set {setting('case_sensitive', True)}; to merge them, "
                    "`case_sensitive: false`.",
                    row=first_rows[other],
                    column=column.name,
                )
        strays = [
            f"{quoted(other)} (row {first_rows[other]}) as {quoted(usual)}"
            for usual, other in doubtful
        ]
        _warn_of_merging(strays, column, context)
    return {spelling: group[0] for group in groups for spelling in group}


def look_of(name: str) -> str:
    return _PUNCTUATION.sub("", unicodedata.normalize("NFKC", name)) or name


def _without_lookalikes(
    meant: dict[str, str], counts: Counter[str], column: Column, context: Context
) -> dict[str, str]:
    """As two classes, "low" and "low." would make half of their rows count as wrong."""
    groups = _groups(dict.fromkeys(meant[each] for each, _ in counts.most_common()), look_of)
    usual = {other: first for first, *others in groups for other in others}
    if merged := [f"{quoted(other)} as {quoted(usual[other])}" for other in usual]:
        _warn_of_merging(merged, column, context)
    return {spelling: usual.get(name, name) for spelling, name in meant.items()}


def _warn_of_merging(merged: list[str], column: Column, context: Context) -> None:
    advice = f"To keep them apart, set {setting('case_sensitive', True)}."
    context.warn(f"read {listed(merged)}. {advice}", column=column.name)


def _warn_of_lookalikes(names: list[str], column: Column, context: Context) -> None:
    groups = _groups(names, look_of)
    if pairs := [" and ".join(map(quoted, group)) for group in groups if len(group) > 1]:
        context.warn(
            f"{listed(pairs)} are kept apart, though they look alike. If they mean the same, "
            "spell them in one way.",
            column=column.name,
        )


def _is_stray(spelling: str, count: int, usual_count: int) -> bool:
    # In short codes, such as letters and genotypes, case often carries the meaning.
    return count == 1 or (len(spelling) > 2 and 5 * count <= usual_count)


def _order(name: str) -> tuple[float, str, str]:
    """Numbers by value, then words."""
    value = float(name.replace(",", ".")) if _NUMBER.fullmatch(name) else np.inf
    return value, name.casefold(), name


def labelled_rows(label: Column, context: Context, other: Column | None = None) -> Mask:
    """The rows that have a class, unless ``drop_classes`` names it.

    A class that it names may be in the ``other`` file's label alone.
    """
    check_saved([label], context, advice="")
    trained = other if other and context.expected else label
    classes = trained.filled & ~marked_in_text(trained, TEXT_MARKS, context)
    # Among words, NA may be a class, such as a continent.
    are_words = trained.literal or not trained.matches(_NO_WORD)[classes].all()
    marked = marked_in_text(label, SURE_MARKS if are_words else TEXT_MARKS, context)
    context.marks_met.update(label.texts(marked))
    labelled = label.filled & ~marked
    if not labelled.any() or label.declared == "nested":
        advice = context.advice(_CHOOSE, for_second=PREDICT)
        raise context.error(f"the label holds no class names. {advice}", column=label.name)
    if rows := label.rows[~labelled].tolist():
        what = f"{counted(len(rows), 'row')} without a label"
        context.left_out.append(what)
        context.warn(f"left out {what}: {listed(rows)}.", column=label.name)
    for name in map(str, context.options.drop_classes):
        if not any(_rows_of_class(name, each, context).any() for each in (label, other) if each):
            hint = did_you_mean(name, label.texts(label.filled)[:MAX_CLASSES])
            raise context.error(
                f"there is no class {quoted(name)}.{hint} Correct {setting('drop_classes')}.",
                column=label.name,
            )
        dropped = _rows_of_class(name, label, context) & labelled
        context.left_out.append(f"{counted(dropped.sum(), 'row')} of the class {quoted(name)}")
        labelled &= ~dropped
    if not labelled.any():
        raise context.error(f"no class is left. Correct {setting('drop_classes')}.")
    return labelled


def _rows_of_class(name: str, label: Column, context: Context) -> Mask:
    """Its spellings are those that would be merged with it, or else those in any letter case."""
    cells = label.texts(label.filled)
    sensitive = context.options.case_sensitive
    look: Callable[[str], str] = str if sensitive or label.literal else look_of
    wanted = look(_compatible(name)).casefold()
    found = [cell for cell in cells if look(_compatible(cell)).casefold() == wanted]
    if sensitive or (sensitive is None and label.literal):
        found = [cell for cell in found if _compatible(cell) == _compatible(name)] or found
    if not found and _NUMBER.fullmatch(name):
        # A config file has 1.5 where the table has 1.50 or 1.5e+00.
        found = label.texts(Numerals.of(label).loosely() == float(name.replace(",", ".")))
    return np.asarray(pc.is_in(label.cells, pa.array(found, label.cells.type)))


def _dropping(names: Iterable[str], context: Context) -> str:
    """The setting that also leaves these classes out. A number is typed without quotes."""
    typed = [int(name) if re.fullmatch(r"0|-?[1-9][0-9]{0,9}", name) else name for name in names]
    return setting("drop_classes", [*context.options.drop_classes, *typed])


def classes_of(label: Column, context: Context) -> Categories:
    if label.name not in context.options.categorical and label.declared != "categories":
        _check_not_continuous(label, context)
    # Before the spellings are compared, which is slow for a column of a million names.
    _check_count(label.distinct(label.filled), 10 * MAX_CLASSES, label, context)
    classes = categories_of(label, context, is_label=True)
    _check_count(len(classes.names), MAX_CLASSES, label, context)
    if len(classes.names) == 1:
        raise context.error(
            f"every row has the class {quoted(classes.names[0])}, and at least two classes are "
            f"needed. {_CHOOSE}",
            column=label.name,
        )
    _check_two_rows_each(classes, label, context)
    for name in classes.names:
        if name.lower() in TEXT_MARKS and context.options.missing is None:
            context.warn(
                f"{quoted(name)} is taken as a class. If it means that the label is missing, "
                f"set {_dropping([name], context)}.",
                column=label.name,
            )
    return classes


def known_classes(
    label: Column, trained: Column, known: Categories, context: Context
) -> Categories:
    """A test file's classes, which must all be the training file's."""
    classes = known_categories(label, trained, known, context, is_label=True)
    if (unseen := classes.codes == UNSEEN).any():
        row, cell = label.first(unseen)
        dropping = (
            f"To leave its rows out, set {_dropping(label.texts(unseen)[:MAX_CLASSES], context)}."
        )
        several = len(np.unique(classes.codes[~unseen])) > 1 or 2 * unseen.sum() <= len(unseen)
        raise context.error(
            f"the training file has no class {quoted(cell)}.{did_you_mean(cell, known.names)} "
            f"Its classes are {listed([*map(quoted, known.names)])}. Correct it. "
            + (dropping if several else PREDICT),
            row=row,
            column=label.name,
        )
    firsts = np.unique(as_written(label).codes, return_index=True)[1]
    read = {label.cells[at].as_py(): known.names[classes.codes[at]] for at in firsts}
    if others := [f"{quoted(cell)} as {quoted(read[cell])}" for cell in read if cell != read[cell]]:
        context.form.append(f"read {listed(others)}")
    return classes


def _check_not_continuous(label: Column, context: Context) -> None:
    numerals = Numerals.of(label)
    if not label.mostly(numerals.numbers):
        return
    distinct, counts = np.unique(numerals.loosely()[numerals.numbers], return_counts=True)
    fractional = bool((distinct != np.round(distinct)).any())
    lone = int((counts == 1).sum())
    many = len(distinct) > _MOST_FRACTIONAL_CLASSES
    found = f"the label has {len(distinct):,} different numbers, from {distinct[0]:g} to "
    found += f"{distinct[-1]:g}"
    if (fractional and many) or ((fractional or many) and lone > 1):
        raise context.error(
            f"{found}: it looks continuous, and the studies need classes. {_CHOOSE} "
            "If these are classes, name the column in `categorical`.",
            column=label.name,
        )
    if len(distinct) > _MOST_USUAL_CLASSES:
        context.warn(
            f"{found}, and each is taken as a class. "
            f"To confirm it, set {setting('categorical', [label.name])}.",
            column=label.name,
        )


def _check_count(count: int, most: int, label: Column, context: Context) -> None:
    if count > most:
        raise context.error(
            f"the label has {count:,} different values, and the limit is {MAX_CLASSES} "
            f"classes. Merge or remove rare classes. {_CHOOSE}",
            column=label.name,
        )


def _check_two_rows_each(classes: Categories, label: Column, context: Context) -> None:
    counts = np.bincount(classes.codes)
    lone = np.flatnonzero(counts[classes.codes] == 1)
    if not len(lone):
        return
    name, *others = (classes.names[code] for code in classes.codes[lone])
    common = [other for other, count in zip(classes.names, counts, strict=True) if count > 1]
    likewise = f" The same goes for {listed([quoted(o) for o in others])}." if others else ""
    raise context.error(
        f"the class {quoted(name)} has only one row, and each class needs two: one to train on "
        f"and one to test.{did_you_mean(name, common)}{likewise} Correct the row or, to leave it "
        f"out, set {_dropping([name, *others], context)}. {_CHOOSE}",
        row=int(label.rows[lone[0]]),
        column=label.name,
    )
