"""Reading leaves nothing in the home, and nothing of the home anywhere else."""

import os
import signal
import stat
import subprocess
import sys

import pytest

from caduceus_report.fs import private
from tests.readers.homes import build, connect, furnish, state_of
from tests.support.running import run, start

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs file modes, signals and resource limits")

# The command, stopped at the first message, while all its private files exist.
PAUSED = """
import signal, time
from caduceus_report.cli import main
from caduceus_report.hermes.evidence.harvest import Harvest

def pause(*_):
    print("paused", flush=True)
    while True:
        time.sleep(0.05)

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
Harvest.take = pause
main()
"""
# The command, with Ctrl-C pressed as it imports the module that is named first.
INTERRUPTED_AT_IMPORT = """
import signal, sys

signal.signal(signal.SIGINT, signal.default_int_handler)
module = sys.argv.pop(1)
sys.addaudithook(lambda event, about: event == "import" and about[0] == module and signal.raise_signal(signal.SIGINT))
from caduceus_report.cli import main
main()
"""
# The command, ended by any attempt to write in the home or to open a database there.
WATCHED = """
import os, sys
from caduceus_report.cli import main

home = sys.argv[sys.argv.index("--home") + 1]
CHANGES = {"sqlite3.connect", "os.chmod", "os.link", "os.mkdir", "os.remove", "os.rename", "os.symlink", "os.utime"}

def watch(event, arguments):
    writes = event in CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT))
    if writes and any(str(argument).startswith(home) for argument in arguments):
        print(event, arguments, file=sys.stderr, flush=True)
        os._exit(3)

sys.addaudithook(watch)
main()
"""


@pytest.fixture
def closed_wal_home(home):
    furnish(home)
    for path in home.root.rglob("*.db"):
        with connect(path) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
    return home


def test_a_build_makes_and_changes_no_file_and_leaves_no_copy(closed_wal_home, temporary_folder):
    before = state_of(closed_wal_home.root)
    assert build(closed_wal_home, "--strict").shows("The rollout timed out.")
    assert state_of(closed_wal_home.root) == before
    assert list(temporary_folder.iterdir()) == []


def test_a_read_only_home_works(closed_wal_home, tmp_path):
    paths = [closed_wal_home.root, *closed_wal_home.root.rglob("*")]
    for path in paths:
        path.chmod(0o500 if path.is_dir() else 0o400)
    command = ("snapshot", "--strict", "--home", closed_wal_home.root, "-o", tmp_path / "snapshot.json")
    try:
        subprocess.run([sys.executable, "-c", WATCHED, *command], check=True, timeout=120)  # modes do not stop root
    finally:
        for path in paths:
            path.chmod(0o700)
    assert b"The rollout timed out." in (tmp_path / "snapshot.json").read_bytes()


@posix_only
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM"])
def test_private_copies_are_the_owners_alone_and_go_when_interrupted(
    closed_wal_home, temporary_folder, tmp_path, ending
):
    command = [sys.executable, "-c", PAUSED, "build", "--home", closed_wal_home.root, "-o", tmp_path / "out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, umask=0) as process:
        process.stdout.readline()
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in temporary_folder.rglob("*")}
        process.send_signal(getattr(signal, ending))
        _, err = process.communicate(timeout=120)
    assert "copy.db" in modes
    assert set(modes.values()) == {0o600, 0o700}
    assert (process.returncode, err.strip()) == (130, b"interrupted")
    assert list(temporary_folder.iterdir()) == []


@posix_only
def test_what_a_killed_run_leaves_goes_with_the_next_and_a_living_run_keeps_its_own(
    closed_wal_home, temporary_folder, tmp_path
):
    command = [sys.executable, "-c", PAUSED, "build", "--home", closed_wal_home.root, "-o", tmp_path / "out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            run("log", "--home", closed_wal_home.root)
            assert list(temporary_folder.rglob("copy.db"))
        finally:
            process.kill()
    assert list(temporary_folder.rglob("copy.db"))
    run("log", "--home", closed_wal_home.root)
    assert list(temporary_folder.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="the cache folder is named by XDG_CACHE_HOME")
def test_without_tmpdir_private_copies_are_in_the_cache_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("TMPDIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with private.scratch_folder() as folder:
        assert folder.parent == tmp_path / "cache" / "caduceus-report"
        assert stat.S_IMODE(folder.parent.stat().st_mode) == 0o700
    assert not folder.exists()


@posix_only
@pytest.mark.parametrize("module", ["click", "msgspec", "jinja2"])
def test_ctrl_c_during_start_up_prints_no_traceback(module, home, tmp_path):
    command = [sys.executable, "-c", INTERRUPTED_AT_IMPORT, module, "build", "--home", home.root, "-o", tmp_path / "o"]
    done = subprocess.run(command, capture_output=True, timeout=120)
    assert (done.returncode, done.stderr.strip()) == (130, b"interrupted")


@posix_only
def test_a_copy_that_does_not_fit_names_the_setting_for_the_temporary_folder(home, temporary_folder, tmp_path):
    import resource

    home.session().user("Words. " * 400_000)
    process = start(
        *("snapshot", "--home", home.root, "-o", tmp_path / "snapshot.json"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20)),
    )
    [line] = process.communicate(timeout=120)[1].decode().splitlines()
    assert process.returncode == 1
    assert "state.db (3 MB)" in line
    assert "TMPDIR" in line
    assert list(temporary_folder.iterdir()) == []


def test_a_temporary_folder_inside_the_home_is_not_used(home, tmp_path):
    home.session().user("Hello.")
    (inside := home.root / "cache" / "scratch").mkdir(parents=True)
    before = state_of(home.root)
    process = start("build", "--strict", "--home", home.root, "-o", tmp_path / "out", env={"TMPDIR": str(inside)})
    process.communicate(timeout=120)
    assert (process.returncode, state_of(home.root)) == (0, before)
