import pytest

from gapcast.tool.files.reading import read


@pytest.fixture
def save(tmp_path):
    def save(content, name="series.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read_text(save):
    return lambda content, **options: read(save(content), **options)
