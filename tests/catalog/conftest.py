import pytest

from catalog.archive import Archive


@pytest.fixture
def archive(tmp_path, database_url):
    with Archive.open(tmp_path / "archive", create=True) as opened:
        yield opened
