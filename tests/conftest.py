import pytest
from hypothesis import HealthCheck, settings

from tests.support.recorded import VERSIONS, Recorded, unpack
from tests.support.running import environment

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def away_from_the_real_home(tmp_path_factory):
    with environment(HERMES_HOME=tmp_path_factory.mktemp("none") / "home", CADUCEUS_ARCHIVE="", TZ="UTC"):
        yield


@pytest.fixture(scope="session", params=VERSIONS)
def recorded(request, tmp_path_factory):
    """Shared between tests: copy the home before changing it."""
    return Recorded(unpack(f"hermes-{request.param}", tmp_path_factory.mktemp("recorded")))


@pytest.fixture(scope="session")
def public_files(tmp_path_factory):
    return unpack("public-files", tmp_path_factory.mktemp("public"))
