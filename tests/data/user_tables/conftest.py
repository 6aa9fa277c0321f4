import pytest

from ensemble_lab.base.errors import InputError
from ensemble_lab.data.user_tables.read import read_table


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Read text, bytes, or a file that the test has saved in the working folder."""
    monkeypatch.chdir(tmp_path)

    def read(content=None, name="leaves.csv", **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table((tmp_path / name).relative_to(tmp_path), **options)

    return read


@pytest.fixture
def refusal(read):
    def refusal(*arguments, **options):
        with pytest.raises(InputError) as error:
            read(*arguments, **options)
        return str(error.value)

    return refusal


@pytest.fixture
def table_with():
    """Text with the column "x" of these cells, a number column, and two classes in turn."""

    def table_with(cells, separator=",", name="x"):
        rows = [[name, "other", "class"]]
        rows += [[f'"{cell}"', str(i % 3), "ab"[i % 2]] for i, cell in enumerate(cells)]
        return "\n".join(separator.join(row) for row in rows)

    return table_with
