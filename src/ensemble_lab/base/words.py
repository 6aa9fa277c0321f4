"""Counts, lists and sentences, for messages and for the report."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def series(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def sentence(text: str) -> str:
    """Text with a capital and a full stop; empty text stays empty."""
    return text and f"{capitalised(text).removesuffix('.')}."


def joined(*sentences: str) -> str:
    """Each sentence once, without the empty ones."""
    return " ".join(dict.fromkeys(filter(None, sentences)))


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def listed(items: Sequence[object], most: int = 8) -> str:
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + rest
