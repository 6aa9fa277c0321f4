"""What every stage of reading one table shares: the user's options, and what to tell the user."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from ensemble_lab.errors import InputError


@dataclass(frozen=True)
class Options:
    """The reader's options. ``None`` leaves one to be inferred."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: int | bool | None = None
    sheet: str | None = None
    missing: Sequence[str | float] | None = None
    case_sensitive: bool | None = None


@dataclass
class Context:
    file: str
    options: Options
    # How the file was taken, such as "separated by semicolons".
    form: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Semicolons come from countries where 1.234 may be a thousand and more.
    point_may_group: bool = False

    def error(self, text: str, *, row: int | None = None, column: str | None = None) -> InputError:
        return InputError(self._placed(text, row, column))

    def warn(self, text: str, *, row: int | None = None, column: str | None = None) -> None:
        self.warnings.append(self._placed(text, row, column))

    def _placed(self, text: str, row: int | None, column: str | None) -> str:
        place = [self.file]
        if row is not None:
            place.append(f"row {row}")
        if column is not None:
            place.append(f"column {quoted(column)}")
        return f"{', '.join(place)}: {text}"


def setting(key: str, *values: object) -> str:
    """Words that follow "set": each value as it is typed in the config, and where it goes."""
    typed = [f"`{key}: {json.dumps(value, ensure_ascii=False)}`" for value in values]
    return f"{' or '.join(typed or [f'`{key}`'])} for this table under `datasets:` in the config"


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def listed(items: Sequence[object], most: int = 8) -> str:
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + rest
