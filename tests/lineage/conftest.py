import pytest

from examples.home_writer import HomeWriter


@pytest.fixture
def home(tmp_path):
    """Without a ledger, so that the engine has to work."""
    return HomeWriter(tmp_path / "home", ledger=False)


@pytest.fixture
def ledgered(tmp_path):
    return HomeWriter(tmp_path / "ledgered")


@pytest.fixture(params=[False, True], ids=["no ledger", "ledger"])
def any_home(request, tmp_path):
    return HomeWriter(tmp_path / "any", ledger=request.param)
