"""pandas, matplotlib and SciPy, each loaded when it is first used.

Planning imports every table and figure to learn its name, and these would add a second to that.
A module that takes them from here starts with ``from __future__ import annotations``.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

__all__ = ["Axes", "mpl", "pd", "scipy"]

LIBRARIES = {"mpl": "matplotlib", "pd": "pandas", "scipy": "scipy"}


class _Deferred:
    def __init__(self, library: str) -> None:
        self._library = library

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := resolve_name(f"{self._library}.{name}"))
        return found


if TYPE_CHECKING:
    import matplotlib as mpl
    import pandas as pd
    import scipy
    from matplotlib.axes import Axes
else:
    mpl, pd, scipy = map(_Deferred, LIBRARIES.values())
    Axes = Any
