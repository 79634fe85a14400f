import pytest

from tests.archive.keeping import Keeper


@pytest.fixture
def keeper(tmp_path):
    return Keeper(tmp_path).furnish()
