import pytest

from tests.ingest.history.driving import Owner


@pytest.fixture
def owner(books):
    return Owner(books)
