import pytest

from app import create_app
from tests.app.browsing import browser
from tests.catalog.analyses import TopicMatcher
from tests.catalog.conftest import archive

__all__ = ["archive", "browser"]


@pytest.fixture
def client(archive):
    """A client of an archive without accounts, whose forms and uploads need no CSRF token."""
    program = create_app(archive, TopicMatcher).test_client()
    program.environ_base["HTTP_X_REQUESTED_WITH"] = "tests"
    return program
