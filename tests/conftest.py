import os

import pytest
from hypothesis import HealthCheck, settings

from examples.home_writer import HomeWriter
from tests.support.recorded import VERSIONS, Recorded, unpack
from tests.support.running import environment, run

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def away_from_the_real_home(tmp_path_factory):
    """Nothing in the environment of whoever runs the tests reaches the product."""
    nowhere = tmp_path_factory.mktemp("none")
    with environment(HERMES_HOME=nowhere / "home", XDG_CACHE_HOME=nowhere / "cache", TZ="UTC", LANGUAGE="en"):
        for name in ("CADUCEUS_ARCHIVE", "HERMES_BUNDLED_SKILLS", "SOURCE_DATE_EPOCH"):
            os.environ.pop(name, None)
        yield


@pytest.fixture
def home(tmp_path):
    """An invented home with nothing in it yet."""
    (tmp_path / "home").mkdir()
    return HomeWriter(tmp_path / "home")


@pytest.fixture(scope="session", params=VERSIONS)
def recorded(request, tmp_path_factory):
    """Shared between tests: copy the home before changing it."""
    return Recorded(unpack(f"hermes-{request.param}", tmp_path_factory.mktemp("recorded")))


@pytest.fixture(scope="session")
def demo_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "a report #1"  # a name that a careless URL would break
    run("build", "--demo", "-o", folder, SOURCE_DATE_EPOCH=1_790_000_000)
    return folder


@pytest.fixture(scope="session")
def public_files(tmp_path_factory):
    return unpack("public-files", tmp_path_factory.mktemp("public"))
