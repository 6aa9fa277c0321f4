import pytest

from ensemble_lab.display.style import house_style


@pytest.fixture(autouse=True, scope="module")
def _page_width():
    with house_style(7.2):
        yield
