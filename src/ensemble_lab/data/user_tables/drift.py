"""Refuse a second file's column that is plainly not what the training file had."""

import numpy as np

from ensemble_lab.base.words import counted, listed, quoted
from ensemble_lab.data.user_tables.categories import UNSEEN, Categories
from ensemble_lab.data.user_tables.column import DROPPING, Column, Floats, Mask
from ensemble_lab.data.user_tables.context import Context, Notation
from ensemble_lab.data.user_tables.features import Values, gaps
from ensemble_lab.data.user_tables.seen import Seen

# This many rows are more than a slip.
FEWEST_ROWS = 3
# Up to this many, rows with a gap may just be those that had one in the training file.
_FEW_GAPS = 20


def check_drift(column: Column, values: Values, trained: Seen, context: Context) -> None:
    """A few odd rows only draw a warning."""
    if isinstance(values, Categories):
        _check_unseen(column, values.codes == UNSEEN, values, trained, context)
    elif trained.is_tick:
        other = ~np.isnan(values) & (values != 0) & (values != trained.low)
        _check_unseen(column, other, values, trained, context)
    else:
        _check_range(column, values, trained, context)
    if not trained.is_tick:
        _check_gaps(column, gaps(values), trained, context)


def check_unit(column: Column, values: Floats, trained: Seen, context: Context) -> None:
    """A currency's sign may be left out, and a workbook holds 20% as 0.2 with no sign."""
    ours, theirs = (each.notations[column.name] for each in (context, context.first))
    if ours.unit == theirs.unit or np.isnan(values).all():
        return
    known = np.array([trained.low, trained.high])
    if not (_may_mean(ours, values, theirs, known) or _may_mean(theirs, known, ours, values)):
        here, there = (
            f"with {each.unit}" if each.unit else "without a unit" for each in (ours, theirs)
        )
        problem = f"its numbers are written {here}, and those of {context.first.file} {there}."
        _refuse(problem, "Write them alike.", column, context)


def far_outside(values: Floats, trained: Seen) -> Mask:
    """By half the training range, and by more where that has few values; or ten times too small."""
    if trained.distinct < 2:
        return np.zeros(len(values), bool)
    # In eighths, so that nothing overflows.
    low, high, scaled = trained.low / 8, trained.high / 8, values / 8
    far = np.maximum(low - scaled, scaled - high) > (high - low) * (
        0.5 + 2 / (trained.distinct - 1)
    )
    return far | ((scaled > 0) & (scaled < low / 10))


def _may_mean(bare: Notation, numbers: Floats, signed: Notation, others: Floats) -> bool:
    if bare.unit:
        return False
    if signed.unit == "%":
        largest, most = (np.nanmax(np.abs(each), initial=0) for each in (numbers, others))
        return bare.stored and bool(largest <= max(1, 3 * most))
    return bare.stored or len(signed.unit) == 1


def _check_range(column: Column, values: Floats, trained: Seen, context: Context) -> None:
    if not (far := far_outside(values, trained)).any():
        return
    row, cell = column.first(far)
    span = f"the {trained.low:g} to {trained.high:g} of {context.first.file}"
    # In two rows, one far value may still be a single new code.
    several = far.sum() >= FEWEST_ROWS or column.distinct(far) > 1
    if several and far[~gaps(values)].mean() > 0.5:
        problem = f"most values, such as {quoted(cell)}, lie far outside {span}."
        _refuse(problem, "Is it in another unit? Convert it.", column, context, row)
    context.warn(
        f"{quoted(cell)} lies far outside {span} ({counted(far.sum(), 'such row')}).",
        row=row,
        column=column.name,
    )


def _check_unseen(
    column: Column, unseen: Mask, values: Values, trained: Seen, context: Context
) -> None:
    if not unseen.any():
        return
    row, _ = column.first(unseen)
    found = (
        f"{context.first.file} has no {listed([*map(quoted, column.texts(unseen))])} "
        f"({counted(unseen.sum(), 'row')})."
    )
    # A few new ones are ordinary, as in a later month. Here the old ones seem to be renamed.
    renamed = column.distinct(unseen) >= (trained.distinct + 1) / 2
    if renamed and unseen.sum() >= FEWEST_ROWS and unseen[~gaps(values)].all():
        _refuse(found, "Spell its values as they are spelled there.", column, context, row)
    context.warn(f"{found} That counts as none of its categories.", row=row, column=column.name)


def _check_gaps(column: Column, lacking: Mask, trained: Seen, context: Context) -> None:
    count, usual = lacking.sum(), trained.gaps / trained.rows
    many = count >= FEWEST_ROWS or (count > 1 and lacking.all())
    by_chance = usual + 3 * np.sqrt(usual * (1 - usual) / len(lacking))
    if many and count > min(trained.gaps, _FEW_GAPS) and lacking.mean() > by_chance + 0.25:
        problem = (
            f"it has no value in {count:,} of its {len(lacking):,} rows, against "
            f"{trained.gaps:,} of {trained.rows:,} in {context.first.file}."
        )
        _refuse(problem, "Fill it in.", column, context, column.first(lacking)[0])


def _refuse(
    problem: str, remedy: str, column: Column, context: Context, row: int | None = None
) -> None:
    assert context.expected
    if not context.options.accept_drift:
        raise context.error(
            f"{problem} {remedy} {DROPPING} If it is right as it is, {context.expected.accepting}.",
            row=row,
            column=column.name,
        )
