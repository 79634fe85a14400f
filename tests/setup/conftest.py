import pytest

from examples.home_writer import HomeWriter


@pytest.fixture
def home(tmp_path):
    return HomeWriter(tmp_path / "home")
