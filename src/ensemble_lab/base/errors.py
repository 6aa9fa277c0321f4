"""Errors that the user can put right."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Says what is wrong, where, and what to do. Shown without a traceback."""


@contextmanager
def refusing_plainly() -> Iterator[None]:
    """End with the message of an ``InputError``, and no traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A sentence, with a leading space, that suggests the nearest choice; empty if none is near."""
    folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(name.casefold(), folded, n=1)
    return f' Did you mean "{folded[nearest[0]]}"?' if nearest else ""
