"""A fit that either finishes or changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def undone_on_failure(estimator: object) -> Iterator[None]:
    """Checking ``X`` already sets its width, which the earlier fit's model must not be given."""
    before = vars(estimator).copy()
    try:
        yield
    except BaseException:
        estimator.__dict__ = before
        raise
