"""What users bring is shown whole, and what is past a limit is refused by name, in bounded memory and time."""

import json
import os

import pytest

from caduceus_report.hermes.io.files import LARGEST_RECORDS, LARGEST_TEXT
from examples.home_writer import skill_text
from tests.readers.homes import Report, pages_in
from tests.support.running import start

resource = pytest.importorskip("resource")

MOST_MEMORY = 768 * 2**20
MOST_CPU_SECONDS = 60


def capped(home, command="build", output="out"):
    def set_caps():
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))

    output = home.root.parent / output
    process = start(
        command, "--home", home.root, "-o", output, *["--workers=1"] * (command == "build"), preexec_fn=set_caps
    )
    try:
        _, err = process.communicate(timeout=600)
    finally:
        process.kill()
    assert process.returncode == 0, err
    return Report(err.decode(), pages_in(output) if command == "build" else {})


def test_a_long_message_a_long_skill_and_a_task_with_many_runs_are_shown_whole(home):
    lines = "".join(f"Step {number}: check it.\n" for number in range(20_000))
    home.skills.ship("long", skill_text("long", lines))
    chat = home.session()
    chat.user("Some *words* in a [line].\n" * 80_000 + "The end of the message.")
    chat.patch_skill("long", "Step 19999: check it.", "The end of the skill.")
    board = home.board()
    with board.db.held():
        task = board.task("Flaky")
        for number in range(1500):
            task.run("crashed", f"Failure number {number}.")
    report = capped(home)
    wanted = ("The end of the message.", "The end of the skill.", "Failure number 0.", "Failure number 1499.")
    assert list(filter(report.shows, wanted)) == list(wanted)


def test_a_session_of_50_000_rows_is_shown_whole_even_where_every_call_has_the_same_id(home):
    chat = home.session()
    rows = []
    for number in range(25_000):
        call = json.dumps([{"id": "call_0", "function": {"name": "count", "arguments": f'{{"n": {number}}}'}}])
        rows += [("assistant", "", call, number > 20_000), ("tool", f"Result {number}.", None, number > 20_000)]
    with home.state.held() as connection:
        columns = "session_id, tool_call_id, compacted, role, content, tool_calls, active"
        connection.executemany(f"INSERT INTO messages ({columns}) VALUES ('{chat.id}', 'call_0', 1, ?, ?, ?, ?)", rows)
    assert sum(html.count(">Result ") for html in capped(home).pages.values()) >= 25_000


def test_20_000_sessions_need_no_index(home, tmp_path):
    with home.state.held() as connection:
        connection.execute("DROP INDEX messages_by_session")
        ids = [(f"s{number}",) for number in range(20_000)]
        connection.executemany("INSERT INTO sessions (id, started_at) VALUES (?, 1780000000)", ids)
        message = (
            "INSERT INTO messages (session_id, role, content, api_content) VALUES (?, 'user', 'Hi.', zeroblob(900))"
        )
        connection.executemany(message, ids)
    capped(home, "snapshot", "snapshot.json")
    [profile] = json.loads((tmp_path / "snapshot.json").read_bytes())["profiles"]
    assert [session["message_count"] for session in profile["sessions"]] == [1] * 20_000


def test_what_is_past_a_limit_is_refused_by_name_and_the_rest_is_built(home):
    laughs = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
    refused = {
        "config.yaml": (laughs, "with its aliases expanded"),
        "plugins/echo/plugin.yaml": (
            f"a: &a {'x' * 500_000}\nauthor: [{'*a, ' * 50_000}]",
            "with its aliases expanded",
        ),
        "plugins/deep/plugin.yaml": ("[" * 200_000, "it is nested too deeply"),
        "plugins/loop/plugin.yaml": ("&a [*a]", "an alias in it refers to itself"),
        "cron/jobs.json": ("[" * 200_000, "it is nested too deeply"),
    }
    for path, (text, _) in refused.items():
        home.write(path, text)
    too_large = {"SOUL.md": LARGEST_TEXT + 1, "skills/.usage.json": LARGEST_RECORDS * 8, ".env": LARGEST_TEXT}
    for path, size in too_large.items():
        os.truncate(home.write(path, ""), size)
    home.write("cron/usage_audit.jsonl", "x\n" * 3_000_000)
    home.skills.add("laughs", f"---\nname: laughs\n{laughs}---\n" + ">" * 5000 + " Deep down.\n" + "[" * 100_000)
    chat = home.session()
    for depth in (500, 950, 100_000):
        nested = "[" * depth + "]" * depth
        chat.assistant("\0json:" + nested, tool_calls=[{"function": {"name": "deep", "arguments": nested}}])
        chat.message("tool", '{"error": ' + nested + "}")
    chat.user("Still here.")
    report = capped(home)
    for path, (_, cause) in refused.items():
        assert f"{path.removeprefix('plugins/')}: {cause}" in report.err
    for path in too_large:
        assert any(path in line and "over the limit" in line for line in report.err.splitlines())
    assert report.shows("Deep down.")
    assert report.shows("Still here.")
