"""The guided forest against Forest-RI, from the table ``forests``."""

from __future__ import annotations

from ensemble_lab.base.deferred import pd
from ensemble_lab.studies.strength.measures import ratio


def both_forests(forests: pd.DataFrame, trees: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Forest-RI's and the guided forest's sets × measures, with ρ/s² as ``ratio``."""
    rows = forests[forests["trees"] == trees].set_index("dataset")
    values = rows[["strength", "correlation", "error"]].astype(float)
    values.insert(2, "ratio", ratio(values["strength"], values["correlation"]))
    return values[rows["forest"] == "forest"], values[rows["forest"] == "guided-forest"]


def guidance_gains(forests: pd.DataFrame) -> pd.DataFrame:
    """Sets × measures: how much lower each is in the guided forest, at the most trees."""
    plain, guided = both_forests(forests, forests["trees"].max())
    return plain - guided
