"""The package as a user gets it. Installing needs a package index, so it runs only when everything is asked for."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.needs import REPOSITORY, need

pytestmark = pytest.mark.install


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture
def clone(tmp_path):
    need(os.environ.get("CADUCEUS_TEST_EVERYTHING"), "a package index (set CADUCEUS_TEST_EVERYTHING=1)")
    call("git", "clone", "--quiet", REPOSITORY, tmp_path / "clone")
    return tmp_path / "clone"


def install_and_build_the_demo(requirement, clone, **variables):
    folder = clone.parent
    call(sys.executable, "-m", "venv", folder / "venv")
    call(folder / "venv/bin/python", "-m", "pip", "install", requirement, env=os.environ | variables)
    shutil.rmtree(clone)
    return call(folder / "venv/bin/caduceus-report", "build", "--demo", cwd=folder).stderr, folder / "out"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_builds_the_demo_with_its_charts(clone, source):
    requirement = f"git+{clone.as_uri()}"
    if source == "wheel":
        call(sys.executable, "-m", "build", clone)  # from the sdist, so that is tried too
        (requirement,) = clone.glob("dist/*.whl")
    said, out = install_and_build_the_demo(requirement, clone)
    assert "warning" not in said
    assert {path.name for path in (out / "static/vendor").iterdir()} == {
        "echarts.min.js",
        "echarts.LICENSE.txt",
        "echarts.NOTICE.txt",
    }


def test_it_still_installs_where_echarts_cannot_be_had(clone, tmp_path):
    offline = {
        "npm_config_offline": "true",
        "npm_config_cache": str(tmp_path / "empty"),
        "CADUCEUS_REQUIRE_ECHARTS": "",
    }
    said, out = install_and_build_the_demo(clone, clone, **offline)
    assert "ECharts could not be fetched" in said
    assert (out / "index.html").is_file()
