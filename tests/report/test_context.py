from dataclasses import replace

import pytest

from report.made_up import BOTH, own_run, paper_run, quick_run


@pytest.mark.parametrize(
    ("context", "caveat"),
    [
        (paper_run(), ""),
        (paper_run(["leaves"]), "The paper's protocol, with a changed list of sets or methods"),
        (own_run(["leaves"]), ""),
        (
            replace(own_run(["leaves"]), own_studies=frozenset()),
            "Paper preset, own data or changed settings",
        ),
        (quick_run(), "Quick preset: not the paper's protocol"),
        (
            replace(quick_run(), custom_settings=BOTH),
            "Quick preset, own data or changed settings: not the paper's protocol",
        ),
    ],
)
def test_every_rerun_but_the_papers_own_has_a_caveat(context, caveat):
    assert context.caveat("comparison") == caveat
