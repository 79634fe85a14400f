"""Whatever happens from day to day, a build that reuses gives the bytes of one that does everything again."""

import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from unittest import mock

import pytest

from caduceus_report.render import reuse
from caduceus_report.snapshot import secret_scan
from tests.reuse.days import Days
from tests.support.reports import files_of
from tests.support.running import environment, run

DAYS = 8
DIES_HALF_WAY = """
import itertools, os, signal, sys
from caduceus_report.cli import main
from caduceus_report.render.output import Output
from caduceus_report.snapshot import secret_scan

secret_scan._digest_of_rules = lambda: sys.argv[1]
write, writes = Output.write, itertools.count()
Output.write = lambda *given: os.kill(os.getpid(), signal.SIGKILL) if next(writes) == 12 else write(*given)
main(sys.argv[2:])
"""


@contextmanager
def in_place(folder):
    """Pages name the archive's path, so both runs take turns at one."""
    folder.mkdir(exist_ok=True)
    place = folder.rename(folder.with_name("place"))
    yield place
    place.rename(folder)


def command(days, place):
    places = ("--home", days.home.root, "--archive", place / "archive", "-o", place / "out")
    return ["build", *places, "--workers", 1, *days.options]


def build(days, place):
    release = f"release {days.release}"
    with (
        mock.patch.object(secret_scan, "_digest_of_rules", lambda: release),
        mock.patch.object(reuse, "_own_digest", lambda: release),
    ):
        run(*command(days, place), SOURCE_DATE_EPOCH=int(days.home.now))


def build_cold(days, place):
    shutil.rmtree(place / "out", ignore_errors=True)
    with mock.patch.object(secret_scan, "_is_sealed", lambda *_: False):
        build(days, place)


def pages_of(place):
    return {path: page for path, page in files_of(place / "out").items() if not path.parts[0].startswith(".")}


def kill_a_build(days, folder):
    with in_place(folder / "warm") as place, environment(SOURCE_DATE_EPOCH=int(days.home.now)):
        before = pages_of(place)
        arguments = [sys.executable, "-c", DIES_HALF_WAY, f"release {days.release}", *map(str, command(days, place))]
        assert subprocess.run(arguments, check=False).returncode == -signal.SIGKILL
        assert pages_of(place) == before
    with in_place(folder / "cold") as place:  # the build that died had added its snapshot
        build_cold(days, place)
    days.home.wait(minutes=1)


@pytest.mark.parametrize("seed", range(5))
def test_report_and_archive_are_those_of_a_cold_run(home, tmp_path, seed):
    days, story = Days(home, tmp_path, seed), []
    for day in range(DAYS):
        story.append(days.next() if day else [])
        if "killed" in story[-1]:
            kill_a_build(days, tmp_path)
        with in_place(tmp_path / "warm") as place:
            build(days, place)
        with in_place(tmp_path / "cold") as place:
            build_cold(days, place)
        warm, cold = files_of(tmp_path / "warm"), files_of(tmp_path / "cold")
        assert [path for path in warm | cold if warm.get(path) != cold.get(path)] == [], story
        report = b"".join(files_of(tmp_path / "warm/out").values())
        assert [secret for secret in days.secrets if secret.encode() in report] == [], story
