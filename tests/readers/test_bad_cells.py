"""Any cell of any table, and any field of any file, can hold anything."""

import json
import random
from itertools import product

import pytest
import yaml

from tests.readers.homes import build, connect, read

BAD_CELLS = (
    *("NULL", "''", "-1", "8.4e252", "9e999", "9223372036854775807", "'not-a-timestamp'", "x'00ff00'"),
    *("CAST(x'c328ff' AS TEXT)", "'[1, [], {\"function\": 7}]'", '\'{"a": "\\ud800"\'', "char(0) || 'json:['"),
)
BAD_FIELDS = (None, True, -1, 8.4e252, float("inf"), 10**30, "", "a\0/../b", "\ud800", [], [None, [1]], {"a": {"b": 1}})
DATABASES = ("state.db", "kanban.db", "cron/executions.db")
DOCUMENTS = (
    *("config.yaml", "plugins/desk/plugin.yaml", "hooks/greeter/HOOK.yaml", "shell-hooks-allowlist.json"),
    *("cron/jobs.json", "kanban/boards/default/board.json", "sessions/session_old.json", "pending/memory/*.json"),
    *(
        "skills/.usage.json",
        "skills/.hub/lock.json",
        "skills/.curator_ledger.jsonl",
        "skills/.curator_backups/*/*.json",
    ),
)


def add_spoiled_rows(connection, table):
    """For each column and each bad value, a copy of one of the table's rows that has that value there."""
    columns = [(name, is_key) for _, name, _, _, _, is_key in connection.execute(f"PRAGMA table_info({table})")]
    is_guarded = any(name in ("session_id", "id") for name, _ in columns) and table in ("sessions", "messages")
    spared = f"WHERE {'id' if table == 'sessions' else 'session_id'} != 'bystander'" if is_guarded else ""
    originals = [rowid for (rowid,) in connection.execute(f"SELECT rowid FROM {table} {spared}")]
    choose = random.Random(table).choice
    for number, ((spoiled, _), bad) in enumerate(product(columns, BAD_CELLS) if originals else []):
        if spoiled != "id" or not isinstance(connection.execute(f"SELECT id FROM {table}").fetchone()[0], int):
            cells = [bad if name == spoiled else 1000 + number if is_key else name for name, is_key in columns]
            select = f"SELECT {', '.join(map(str, cells))} FROM {table} WHERE rowid = {choose(originals)}"
            connection.execute(f"INSERT OR IGNORE INTO {table} {select}")


def row_count(path, table):
    with connect(path) as connection:
        return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_a_bad_value_in_any_column_of_any_table_costs_no_row(furnished):
    clean = read(furnished)
    for path in DATABASES:
        with connect(furnished.root / path) as connection:
            connection.execute("BEGIN")
            tables = connection.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
            )
            for (table,) in tables.fetchall():
                add_spoiled_rows(connection, table)
            connection.execute("COMMIT")
    seen, report = read(furnished), build(furnished)
    assert seen.messages("bystander") == clean.messages("bystander")
    for path, table in zip(DATABASES, ("sessions", "tasks", "executions"), strict=True):
        source = seen.source(path)
        assert source.count >= row_count(furnished.root / path, table) > 90
        assert f"{path}: " in report.err
        assert report.shows(source.problems[0].cause, "sources.html")


@pytest.mark.parametrize("moment", ["8.4e252", "'not-a-timestamp'", "9e999", "-1"])
def test_a_row_with_an_impossible_time_stays_with_an_unknown_time(home, moment):
    chat = home.session()
    chat.user("Hello.")
    home.state.execute(f"UPDATE sessions SET started_at = {moment}")
    home.state.execute(f"UPDATE messages SET timestamp = {moment}")
    seen = read(home)
    assert (seen.sessions[chat.id].started_at, seen.messages(chat)[0].at, seen.texts(chat)) == (None, None, ["Hello."])
    assert seen.problems == [
        "state.db: sessions, row 1: started_at is not a time",
        "state.db: messages, row 1: timestamp is not a time",
    ]


def test_broken_bytes_cost_only_themselves(home):
    chat = home.session()
    chat.user("Très tôt, déjà ".encode() + b"\xe2\x82")
    seen = read(home)
    assert seen.texts(chat) == ["Très tôt, déjà \ufffd"]
    assert seen.warnings[0].startswith("state.db: messages, row 1: content has bytes that are not text")


def test_messages_without_a_session_row_are_kept_and_named(home):
    chat = home.session()
    chat.user("Hello.")
    home.state.execute("DELETE FROM sessions")
    seen = read(home)
    assert seen.texts(chat) == ["Hello."]
    assert seen.problems == [f"state.db: session {chat.id}: it has messages but no row of its own"]


def spoiled_versions(value, bad):
    """`value` again for each place in it, with a `bad()` in that place."""
    yield bad()
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for version in spoiled_versions(value[key], bad):
            copy = value.copy()
            copy[key] = version
            yield copy


def spoiled_texts(path):
    text, choose = path.read_text("utf-8"), random.Random(path.name).choice
    first, _, rest = text.partition("\n") if path.suffix == ".jsonl" else (text, "", "")
    dump = yaml.safe_dump if path.suffix == ".yaml" else json.dumps
    return [
        f"{dump(version)}\n{rest}" for version in spoiled_versions(yaml.safe_load(first), lambda: choose(BAD_FIELDS))
    ]


def test_a_bad_value_in_any_field_of_any_file_costs_no_other_source(furnished):
    clean = read(furnished)
    versions = {path: spoiled_texts(path) for path in (next(furnished.root.glob(pattern)) for pattern in DOCUMENTS)}
    for turn in range(max(map(len, versions.values()))):
        for path, texts in versions.items():
            path.write_text(texts[turn % len(texts)], "utf-8")
        seen = read(furnished)
        assert seen.messages("bystander") == clean.messages("bystander")
        assert any(file.last_text.endswith("Wait 90s.\n") for file, *_ in seen.profile.files())
        assert seen.tasks == clean.tasks
        if turn % 8 == 0:
            assert build(furnished).shows("All is well.")
