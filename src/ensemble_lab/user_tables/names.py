"""Match the names in the user's settings to the table's columns."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from ensemble_lab.errors import did_you_mean
from ensemble_lab.user_tables.column import BLANKS
from ensemble_lab.user_tables.context import Context, listed, quoted, setting


def tidied(text: str) -> str:
    """Without stray spaces, and with accents composed, which macOS does not always do."""
    return unicodedata.normalize("NFC", " ".join(text.strip(BLANKS).split()))


def folded(text: str) -> str:
    return tidied(text).casefold()


def find_columns(
    wanted: Iterable[object], key: str, names: Sequence[str], context: Context
) -> set[str]:
    """The columns that the setting ``key`` means. Letter case counts only where it must."""
    return {_find(tidied(str(name)), key, names, context) for name in wanted}


def check_unique(names: Sequence[str], context: Context) -> None:
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise context.error(
            f"{count} columns are named {quoted(name)}. Rename them, or leave them out: "
            f"set {setting('drop', [name])}. If the first row is data, set `header: false`."
        )


def _find(wanted: str, key: str, names: Sequence[str], context: Context) -> str:
    if wanted in names:
        return wanted
    alike = sorted({name for name in names if name.casefold() == wanted.casefold()})
    if len(alike) == 1:
        return alike[0]
    where = setting(key) + (", or --label on the command line" if key == "label" else "")
    if alike:
        raise context.error(
            f"{quoted(wanted)} could mean the column {' or '.join(map(quoted, alike))}. "
            f"Give the exact name in {where}."
        )
    hint = did_you_mean(wanted, names) or f" It has {listed([quoted(n) for n in names], 20)}."
    raise context.error(f"there is no column {quoted(wanted)}.{hint} Correct {where}.")
