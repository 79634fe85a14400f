import os

import pytest

from caduceus_report.model import SourceState
from tests.readers.homes import build, connect, read

PAGE = 4096
SESSIONS = 12


@pytest.fixture
def database(home):
    home.soul("Be brief.")
    with home.state.held():
        for number in range(SESSIONS):
            chat = home.session(id=f"s{number}")
            for turn in range(4):
                chat.user(f"Message {number}.{turn} " + "and so on " * 50)
    return home.root / "state.db"


def all_texts(seen):
    return [text for session in seen.transcripts for text in seen.texts(session)]


def overwrite_page(path, number, filling=b"\0"):
    with path.open("r+b") as file:
        file.seek((number - 1) * PAGE)
        file.write(filling * PAGE)


def root_page(path, name):
    with connect(path) as connection:
        return connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (name,)).fetchone()[0]


@pytest.mark.parametrize("part", ["messages_by_session", "sqlite_autoindex_sessions_1", "state_meta"])
def test_damage_to_a_part_that_is_never_needed_costs_nothing(home, database, part):
    clean = read(home)
    overwrite_page(database, root_page(database, part), b"\xff")
    assert read(home) == clean


@pytest.mark.parametrize(
    "entry",
    [
        "CREATE VIRTUAL TABLE messages_fts USING fts5(content, tokenize = 'not_in_this_build')",
        "CREATE VIRTUAL TABLE messages_fts USING no_such_module(content)",
        "CREATE TABLE messages_fts (in a syntax yet to be invented",
    ],
)
def test_a_search_table_that_this_sqlite_cannot_open_is_never_touched(home, database, entry):
    clean = read(home)
    with connect(database) as connection:
        connection.execute("PRAGMA writable_schema = ON")
        connection.execute("INSERT INTO sqlite_master VALUES ('table', 'messages_fts', 'messages_fts', 0, ?)", (entry,))
    assert read(home) == clean


def test_whichever_page_is_lost_no_message_is_invented_and_none_goes_missing_unsaid(home, database):
    content, whole = database.read_bytes(), all_texts(read(home))
    partly_kept = 0
    for page in range(1, len(content) // PAGE + 1):
        database.write_bytes(content)
        overwrite_page(database, page)
        seen = read(home)
        kept = all_texts(seen)
        assert sorted(kept) == sorted(set(kept) & set(whole))
        assert len(kept) == len(whole) or seen.source("state.db").is_faulty
        assert all(session.message_count or session.unreadable for session in seen.profile.sessions)
        partly_kept += len(whole) - 8 <= len(kept) < len(whole)
    assert partly_kept >= 6  # one for each page of messages


def test_a_database_that_is_a_page_short_keeps_the_rest(home, database):
    os.truncate(database, database.stat().st_size - PAGE)
    seen = read(home)
    assert (len(seen.sessions), seen.source("state.db").state) == (SESSIONS, SourceState.PARTIAL)
    assert seen.problems[0] == "state.db: the file is cut short by 4,096 bytes"
    assert len(seen.texts("s0")) == 4


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: overwrite_page(path, 1), "not a database"),
        (lambda path: os.truncate(path, 0), "the file is empty"),
    ],
)
def test_a_database_that_cannot_be_opened_is_named_and_the_other_views_are_built(home, database, damage, cause):
    damage(database)
    assert read(home).source("state.db").state is SourceState.UNREADABLE
    report = build(home)
    assert cause in report.err
    assert report.shows(cause, "sources.html")
    assert report.shows("Be brief.", "soul.html")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("DROP TABLE messages", "the table is missing"),
        ("ALTER TABLE messages RENAME COLUMN session_id TO thread", "it has no column `session_id`"),
    ],
)
def test_sessions_whose_messages_cannot_be_found_are_not_shown_as_empty(home, database, change, cause):
    home.state.execute(change)
    seen = read(home)
    assert [session.unreadable for session in seen.profile.sessions] == [True] * SESSIONS
    assert seen.problems == [f"state.db: messages: {cause}"]


@pytest.mark.parametrize(
    ("file", "loss", "problem"),
    [
        ("state.db", "DROP TABLE system_prompts", "system_prompts: the table is missing"),
        ("state.db", "ALTER TABLE sessions DROP COLUMN input_tokens", "no column `input_tokens`"),
        ("state.db", "DELETE FROM messages", "none is stored"),
        ("kanban.db", "DROP TABLE task_comments", "task_comments: the table is missing"),
        ("kanban.db", "DROP TABLE task_links", "task_links: the table is missing"),
    ],
)
def test_a_database_that_lacks_a_part_is_not_called_read(home, file, loss, problem):
    home.session().user("Hello.")
    home.board().task("Rotate")
    with connect(home.root / file) as connection:
        connection.execute(loss)
    [found] = read(home).problems
    assert problem in found
