"""Killed, out of room, or run twice at once."""

import errno
import itertools
import os
import shutil
import subprocess
import sys

import filelock
import pytest

from caduceus_report.store import archive as archive_module
from caduceus_report.store.archive import Archive
from tests.archive.keeping import error_of, files_in, opened
from tests.support.running import run, start

SECRET = "an invented " + "passphrase"
KILLED_AT_FIRST_WRITE = """
import os, sys
from caduceus_report.cli import main
os.fsync = lambda _: os.kill(os.getpid(), 9)
main(sys.argv[1:])
"""


@pytest.fixture
def keeper(keeper):
    keeper.home.skills.add("long", "".join(f"Line {number}: {SECRET}.\n" for number in range(1000)))
    keeper.days(2)
    keeper.chat = keeper.patch("30s", "90s")
    return keeper


def states_on_the_way(keeper, monkeypatch, *command):
    """A copy of the archive as a kill would leave it, before each step of the command that touches the disk."""
    copies, numbers = [], itertools.count()

    def after_copying(step):
        def copy_then_step(*arguments, **options):
            copies.append(shutil.copytree(keeper.archive, keeper.archive.with_name(f"killed-{next(numbers)}")))
            return step(*arguments, **options)

        return copy_then_step

    with monkeypatch.context() as patch:
        for name in ("fsync", "replace", "unlink"):
            patch.setattr(os, name, after_copying(getattr(os, name)))
        run(*command)
    assert len(copies) > 5
    return copies


def whole_snapshots(folder):
    snapshots = [opened(entry.path) for entry in Archive(folder).entries()]
    for snapshot, *_ in snapshots:
        snapshot.archive = ""  # which a copy has otherwise
    return snapshots


def test_a_snapshot_killed_at_any_step_leaves_the_earlier_ones_whole_and_the_next_run_works(keeper, monkeypatch):
    before = whole_snapshots(keeper.archive)
    for copy in states_on_the_way(keeper, monkeypatch, *keeper.command):
        assert whole_snapshots(copy)[:2] == before
        assert run(*keeper.command[:-1], copy, "--strict").err == ""


def test_a_first_snapshot_killed_at_any_step_does_not_block_the_next(keeper, monkeypatch):
    shutil.rmtree(keeper.archive)
    keeper.archive.mkdir()
    for copy in states_on_the_way(keeper, monkeypatch, *keeper.command)[:8]:
        assert run(*keeper.command[:-1], copy, "--strict").err == ""
        assert whole_snapshots(copy)


def test_a_prune_killed_at_any_step_leaves_whole_snapshots_and_a_second_one_finishes(keeper, monkeypatch, tmp_path):
    (tmp_path / "secrets").write_text(SECRET)
    options = "--keep-daily", 1, "--mask-from", tmp_path / "secrets"
    for copy in states_on_the_way(keeper, monkeypatch, "prune", keeper.archive, *options):
        assert whole_snapshots(copy)[-1][0].taken_at == keeper.taken_at
        run("prune", copy, *options)
        assert {path.name for path in files_in(copy)} == {path.name for path in files_in(keeper.archive)}


def test_a_process_that_is_really_killed_leaves_no_lock_behind(keeper, tmp_path):
    before = whole_snapshots(keeper.archive)
    command = [sys.executable, "-c", KILLED_AT_FIRST_WRITE, *map(str, keeper.command)]
    assert subprocess.run(command, env=os.environ | {"TMPDIR": str(tmp_path)}, timeout=120).returncode in (-9, 9)
    assert whole_snapshots(keeper.archive) == before
    keeper.snap()
    assert len(keeper.entries) == 3


def test_a_disk_that_fills_at_any_step_gets_its_room_back(keeper, monkeypatch):
    before = files_in(keeper.archive)
    for room in itertools.count():
        writes = itertools.count()

        def sync(_, writes=writes, room=room):
            if next(writes) >= room:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", sync)
        done = run(*keeper.command, status=None)
        if done.status == 0:
            break
        assert done.err.startswith(f"error: cannot write to {keeper.archive}: No space left on device")
        assert files_in(keeper.archive) == before
    assert room > 2
    assert len(whole_snapshots(keeper.archive)) == 3


@pytest.mark.parametrize("is_new", [False, True])
def test_runs_at_once_take_turns(keeper, is_new):
    if is_new:
        shutil.rmtree(keeper.archive)
    runs = [start(*keeper.command) for _ in range(3)]
    assert [(process.communicate(timeout=300), process.returncode) for process in runs] == [((b"", b""), 0)] * 3
    assert len(whole_snapshots(keeper.archive)) == (3 if is_new else 5)
    assert len(keeper.skill("deploy").main.changes) == 1


def test_a_run_that_waits_in_vain_says_why(keeper, monkeypatch):
    monkeypatch.setattr(archive_module, "LOCK_PATIENCE", 0)
    with filelock.FileLock(keeper.archive / ".lock"):
        assert "another run is still writing" in error_of(*keeper.command)
