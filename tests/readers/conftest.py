import pytest

from tests.readers.homes import furnish


@pytest.fixture
def furnished(home):
    return furnish(home)
