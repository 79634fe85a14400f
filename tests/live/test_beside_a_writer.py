import subprocess
import sys

import pytest

from tests.live import busy_writer
from tests.readers.homes import build, connect, read, state_of

MODES = ("WAL", "DELETE")


@pytest.mark.parametrize("mode", MODES)
def test_every_snapshot_is_consistent_and_the_writer_never_meets_a_lock(home, mode):
    home.skills.add("busy", busy_writer.skill_of(0))
    home.session(id="first")
    files, turns_seen = set(home.root.rglob("*")), set()
    command = [sys.executable, busy_writer.__file__, home.root, mode]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        while len(turns_seen) < 15 and writer.poll() is None:
            seen = read(home)
            turns_seen.add(turns := int(seen.sessions["first"].title))
            counts = {session.id: session.message_count for session in seen.profile.sessions if session.id != "first"}
            assert counts == {f"turn-{turn}": busy_writer.MESSAGES_A_TURN for turn in range(1, turns + 1)}
            assert len(set(seen.profile.skills[0].files[0].last_text.splitlines()[3:])) == 1
            assert seen.problems == []
        assert "state.db" not in build(home).err
    assert writer.returncode == 0
    assert set(home.root.rglob("*")) == files


@pytest.mark.parametrize("is_linked", [False, True])
def test_sessions_that_exist_only_in_the_log_are_read_and_nothing_is_checkpointed(home, tmp_path, is_linked):
    for number in range(14):
        home.session(id=f"old-{number}")
    if is_linked:
        (home.root / "state.db").symlink_to((home.root / "state.db").rename(tmp_path / "elsewhere.db"))
    with connect(home.root / "state.db") as hermes:
        hermes.executescript("PRAGMA journal_mode = WAL; INSERT INTO sessions (id) VALUES ('a'), ('b'), ('c')")
        before = state_of(tmp_path)
        assert len(read(home).sessions) == 17
        assert state_of(tmp_path) == before


@pytest.mark.parametrize("mode", MODES)
def test_a_transaction_that_never_ends_leaves_the_last_committed_state(home, mode):
    home.session("Committed")
    with connect(home.root / "state.db") as hermes:
        hermes.executescript(f"PRAGMA journal_mode = {mode}; PRAGMA cache_size = 2; BEGIN EXCLUSIVE")
        hermes.execute("UPDATE sessions SET title = 'Not committed'")
        hermes.execute("INSERT INTO state_meta VALUES ('enough to spill to the disk', zeroblob(500000))")
        seen = read(home)
    assert ([session.title for session in seen.profile.sessions], seen.problems) == (["Committed"], [])
