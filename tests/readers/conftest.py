import pytest

from examples.home_writer import HomeWriter
from tests.readers.homes import furnish


@pytest.fixture
def home(tmp_path):
    return HomeWriter(tmp_path / "home")


@pytest.fixture
def furnished(home):
    return furnish(home)
