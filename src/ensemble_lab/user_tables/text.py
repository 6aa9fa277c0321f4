"""The lines of a text file."""

from pathlib import Path

from bs4 import UnicodeDammit

from ensemble_lab.user_tables import limits
from ensemble_lab.user_tables.context import Context, setting


def read_lines(path: Path, context: Context) -> list[str]:
    """The lines without their ends, whichever system wrote them."""
    limits.check_bytes(path.stat().st_size, limits.MAX_TEXT_BYTES, context)
    text = _decoded(path.read_bytes(), context)
    if "\0" in text:
        raise context.error(
            "this is not plain text. Give a workbook or a Parquet file its usual ending, and "
            f"unpack a compressed file. If it is text, set {setting('encoding')}."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff").split("\n")


def _decoded(raw: bytes, context: Context) -> str:
    if encoding := context.options.encoding:
        try:
            return raw.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise context.error(f"{error}. Correct {setting('encoding')}.") from None
    decoded = UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"])
    context.form.append(f"{decoded.original_encoding} text")
    return decoded.unicode_markup or ""
