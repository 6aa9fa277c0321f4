"""How large a user's table may be."""

from ensemble_lab.user_tables.context import Context, quoted, setting

MAX_ROWS = 1_000_000
MAX_FEATURES = 10_000
MAX_CELLS = 50_000_000
MAX_CLASSES = 250
MAX_TEXT_BYTES = 1_000_000_000
# A workbook is compressed, and is unpacked whole before its size in cells is known.
MAX_WORKBOOK_BYTES = 200_000_000

# Room for a title, the header, the label and row names, while they are not yet told apart.
_SPARE_ROWS = 100
_SPARE_COLUMNS = 5


def check_bytes(size: int, limit: int, context: Context) -> None:
    if size > limit:
        raise context.error(
            f"the file has {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. "
            "Save fewer rows or columns."
        )


def check_outline(rows: int, columns: int, context: Context) -> None:
    """Refuse a file that is clearly too large, before its cells are converted."""
    if limit := _limit_passed(max(rows - _SPARE_ROWS, 0), max(columns - _SPARE_COLUMNS, 0)):
        raise context.error(
            f"it has {rows:,} rows and {columns:,} columns, and the limit is {limit}. "
            "Save a sample of the rows, or fewer columns."
        )


def check_table(rows: int, widths: dict[str, int], context: Context) -> None:
    """``widths`` gives the number of features that each column becomes."""
    features = sum(widths.values())
    if limit := _limit_passed(rows, features):
        widest = max(widths, key=widths.__getitem__)
        advice = "Save a sample of the rows, or leave columns out with `drop`."
        if widths[widest] > 1 and rows <= MAX_ROWS:
            advice = (
                f"The text column {quoted(widest)} alone makes {widths[widest]:,} features. "
                f"To leave it out, set {setting('drop', [widest])}."
            )
        raise context.error(
            f"it has {rows:,} rows and {features:,} features, and the limit is {limit}. {advice}"
        )


def _limit_passed(rows: int, features: int) -> str | None:
    if rows > MAX_ROWS:
        return f"{MAX_ROWS:,} rows"
    if features > MAX_FEATURES:
        return f"{MAX_FEATURES:,} features"
    if rows * features > MAX_CELLS:
        return f"{MAX_CELLS:,} cells (rows × features)"
    return None
