"""The strength study: the error of sub-forests against ρ/s²."""

from ensemble_lab.studies.strength import claims, ensemble, stored
from ensemble_lab.studies.study import Study

STUDY = Study(
    "strength",
    "Bernard, Heutte and Adam",
    "A Study of Strength and Correlation in Random Forests",
    fingerprint="c4d0c95be916",
    order="clouds relation held_out forests bound across_sets",
    read=stored.read,
    finished_part=stored.finished_part,
    findings=claims.findings,
    headlines=claims.headlines,
    remark=ensemble.remark,
)
