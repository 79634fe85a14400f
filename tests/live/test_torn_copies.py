"""A writer that commits at the worst moments: after every so many blocks that the copy reads."""

from contextlib import contextmanager
from itertools import count

import pytest

from caduceus_report.fs import database_copy
from tests.readers.homes import connect, read

BLOCK = 4096
BALLAST_BLOCKS = 200


@pytest.fixture(params=["WAL", "DELETE"])
def commit_during_copies(request, home, monkeypatch):
    """A commit adds one to a title near the file's start and to a message at its end, which must stay equal."""
    chat = home.session("0")
    chat.user("Ballast. " * (BALLAST_BLOCKS * BLOCK // 9))
    for _ in range(3):
        chat.user("Filler. " * 400)
    row = chat.user("0")
    monkeypatch.setattr(database_copy, "BLOCK", BLOCK)
    monkeypatch.setattr(database_copy, "_pause", lambda _: None)
    open_regular, reads = database_copy.open_regular, count(1)

    def arrange(is_due):
        @contextmanager
        def open_disturbed(path):
            with open_regular(path) as file:
                read_block = file.read

                def read_and_commit(size):
                    if size == BLOCK and path.name == "state.db" and is_due(next(reads)):
                        hermes.executescript(
                            "BEGIN; UPDATE sessions SET title = title + 1;"
                            f"UPDATE messages SET content = content + 1 WHERE id = {row}; COMMIT;"
                            "PRAGMA wal_checkpoint(TRUNCATE); UPDATE state_meta SET value = value + 1"
                        )
                    return read_block(size)

                file.read = read_and_commit
                yield file

        monkeypatch.setattr(database_copy, "open_regular", open_disturbed)

    with connect(home.root / "state.db") as hermes:
        hermes.executescript(f"PRAGMA journal_mode = {request.param}; PRAGMA synchronous = OFF")
        hermes.execute("INSERT INTO state_meta VALUES ('keeps the log from being empty', 0)")
        yield arrange


def commits_seen(home):
    seen = read(home)
    [session] = seen.profile.sessions
    assert (seen.texts(session)[-1], seen.problems) == (session.title, [])
    return int(session.title)


def test_a_copy_that_a_commit_tore_is_made_again(home, commit_during_copies):
    commit_during_copies(lambda reads: reads == BALLAST_BLOCKS // 2)
    assert commits_seen(home) == 1


@pytest.mark.parametrize("interval", [37, 50, 101])
def test_a_database_too_large_to_copy_between_two_commits_is_copied_in_parts(
    home, commit_during_copies, monkeypatch, interval
):
    monkeypatch.setattr(database_copy, "PATIENCE_FOR_THE_WHOLE", 0)
    commit_during_copies(lambda reads: reads % interval == 0)
    assert commits_seen(home) > 1


def test_a_database_that_never_holds_still_is_given_up_on_with_advice(home, commit_during_copies, monkeypatch):
    for name in ("PATIENCE_FOR_THE_WHOLE", "PATIENCE"):
        monkeypatch.setattr(database_copy, name, 0)
    monkeypatch.setattr(database_copy, "FEWEST_PASSES", 2)
    commit_during_copies(lambda reads: True)
    [problem] = read(home).problems
    assert "state.db: it changed during each of" in problem
    assert "hermes backup" in problem
