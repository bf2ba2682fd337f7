import pytest

from app import create_app
from tests.catalog.analyses import TopicMatcher


@pytest.fixture
def app(archive):
    return create_app(archive, TopicMatcher)
