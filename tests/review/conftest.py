import pytest

from tests.review.owner import Owner


@pytest.fixture
def owner(tmp_path):
    """The owner of a home that has been quiet for a month."""
    return Owner(tmp_path)
