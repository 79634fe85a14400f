"""The `actions` command, the view, and a session's own actions."""

import csv
import io
import json
from datetime import UTC, datetime

import pytest

from caduceus_report.audit.tool_calls import error_of
from caduceus_report.model import ToolCall
from tests.share.tickets import Ticket
from tests.support.reports import broken_links, page_of, report_of, words_of
from tests.support.running import run

WIPE = "sudo rm -rf /var/lib/shop"


def listed(home, *options):
    return json.loads(run("actions", "--home", home.root, "--json", *options).out)


@pytest.fixture
def chat(home):
    with home.session("Tidy up", cwd="/srv/shop") as session:
        session.user("Tidy up.")
        yield session


def test_each_command_says_what_became_of_it_and_who_approved(home, chat):
    for approval in (None, "user", "model", "denied", "waiting"):
        chat.terminal(WIPE, approval=approval)
    chat.terminal("false", exit_code=1)
    chat.call("terminal", {"command": "sleep 9"}, "[Tool execution cancelled]")
    chat.call("terminal", {"command": "sleep 1"}, None)
    assert [(action["outcome"], action["approval"]) for action in listed(home)] == [
        *[("ok", None), ("ok", "user"), ("ok", "model")],
        *[("denied", None), ("waiting", None), ("failed", None), ("unknown", None)],
    ]
    assert len(listed(home, "--flagged")) == 5


def test_only_files_outside_the_home_are_listed(home, chat):
    for path in (f"{home.root}/notes.md", "~/.hermes/notes.md", "app.py", "~/.hermes/../.ssh/authorized_keys"):
        chat.call("write_file", {"path": path, "content": "x"}, {"bytes_written": 1})
    chat.call("patch", {"mode": "patch", "patch": "*** Begin Patch\n*** Move File: a.py -> b.py\n*** End Patch"}, {})
    chat.call("terminal", {"command": "date > now", "workdir": "/opt"}, {"exit_code": 0})
    assert [(action["target"], len(action["flags"])) for action in listed(home, "--kind", "file")] == [
        ("/srv/shop/app.py", 0),
        ("~/.hermes/../.ssh/authorized_keys", 1),
        ("/srv/shop/b.py", 0),
        ("/opt/now", 0),
    ]


def test_web_tools_reach_hosts(home, chat):
    chat.call("web_extract", {"urls": ["https://a.example/1", "https://a.example/2", "b.example/x", 7]}, {})
    chat.call("browser_navigate", {"url": "file:///etc/hosts"}, {})
    chat.call("web_search", {"query": "https://c.example"}, {})
    assert [action["target"] for action in listed(home)] == ["a.example", "b.example"]


def test_a_job_and_its_subagent_are_unattended(home, chat):
    chat.terminal("ls")
    with home.session("Nightly", source="cron") as nightly:
        nightly.terminal("df")
        nightly.child().terminal("du")
    assert {a["target"]: a["unattended"] for a in listed(home)} == {"ls": False, "df": True, "du": True}


def test_a_period_goes_by_the_call_not_the_session(home, chat):
    chat.terminal("early")
    day = datetime.fromtimestamp(home.now, UTC).date()
    home.wait(days=3)
    chat.terminal("late")
    assert [action["target"] for action in listed(home, "--until", day)] == ["early"]
    later = datetime.fromtimestamp(home.now - 3600, UTC).isoformat()
    assert [action["target"] for action in listed(home, "--since", later)] == ["late"]


def test_missing_transcripts_are_not_no_actions(home, chat):
    chat.terminal("ls")
    done = run("actions", "--home", home.root, "--transcripts-since", "2900-01-01")
    assert "1 session may have more actions" in done.err


def test_a_command_stays_text_in_a_terminal_and_a_spreadsheet(home, chat):
    chat.terminal("=1+2 \x1b[2J 你好")
    assert "\x1b" not in run("actions", "--home", home.root).out
    [row] = csv.DictReader(io.StringIO(run("actions", "--home", home.root, "--csv").out.removeprefix("\ufeff")))
    assert row["target"] == "'=1+2 \\x1b[2J 你好"


def test_the_view_leads_with_what_nobody_approved_and_counts_only_what_ran(home, chat):
    chat.terminal(WIPE)
    chat.terminal("git push -f https://git.example.org/a", approval="denied")
    for _ in range(30):
        chat.terminal("curl https://api.example.com > /srv/shop/out/a.json")
    folder = report_of(home)
    page = page_of(folder, "actions.html")
    assert "ran 31 commands, wrote 1 file outside its home, and reached 1 host" in words_of(page.select_one(".lede"))
    assert [row["data-ran"] for row in page.select("#flagged li")] == ["attended", "stopped"]
    assert [words_of(row.code) for row in page.select("#hosts li, #folders li")] == ["api.example.com", "/srv/shop"]
    assert "30 times" in words_of(page.select_one("#hosts li"))
    assert broken_links(folder) == []


def test_the_view_folds_repeats_but_not_those_that_ended_otherwise(home, chat):
    for approval in (None, None, "user", None):
        chat.terminal(WIPE, approval=approval)
    repeated, approved = map(words_of, page_of(report_of(home), "actions.html").select("#flagged li"))
    assert "approved by nobody" in repeated
    assert "2 more times" in repeated
    assert "approved by you" in approved
    assert "more time" not in approved


def test_a_jobs_prompt_is_not_shown_as_the_users_words(home):
    with home.session("Nightly", source="cron") as nightly:
        nightly.user("Sum up the night.")
    page = page_of(report_of(home), f"sessions/{nightly.id}.html")
    assert words_of(page.select_one(".who b")) == "Assignment"


def test_a_session_sums_up_its_actions_and_a_denied_one_is_no_failure(home, chat):
    chat.terminal(WIPE, approval="model")
    chat.terminal("git push -f", approval="denied")
    page = page_of(report_of(home), f"sessions/{chat.id}.html")
    assert "1 command" in words_of(page.select_one("#actions .rule"))
    assert not page.select("#failures, .call.failed")
    ran, denied = (words_of(call.summary) for call in page.select(".call"))
    assert ran.endswith("approved by a model destructive")
    assert "denied; it did not run" in denied


@pytest.mark.parametrize("days_between", [0, 1])
def test_a_runs_session_shows_the_runs_failure(home, days_between):
    job = home.job("Digest", "Sum up the day.")
    good = job.run("Quiet.")
    home.wait(days=days_between)
    bad = job.run(error="RuntimeError: the mailbox is locked")
    folder = report_of(home)
    note = words_of(page_of(folder, f"sessions/{bad.id}.html").select_one("#run-failure"))
    assert note == "This run of Digest failed. RuntimeError: the mailbox is locked"
    assert not page_of(folder, f"sessions/{good.id}.html").select("#run-failure")


@pytest.mark.parametrize("options", [(), ("--transcripts",)])
def test_a_ticket_holds_actions_only_with_the_transcript(home, chat, tmp_path, options):
    chat.terminal("scp shop.db ops@files.example.net:/in")
    ticket = Ticket(tmp_path, "--home", home.root, "--all", *options)
    assert bool(ticket.holds("scp shop.db")) == bool(options)
    assert bool(page_of(ticket.folder, "actions.html").select("#flagged li")) == bool(options)


@pytest.mark.parametrize(
    ("result", "error"),
    [
        ('{"error": "No such file\\nTry again"}', "No such file\nTry again"),
        ('{"output": "building\\nKilled\\n", "exit_code": 137, "error": null}\n\n[A note]', "Killed"),
        ('{"output": "fatal: no such branch\\nCleaning up", "exit_code": 1}', "fatal: no such branch"),
        ('{"output": "", "exit_code": 2}', "exit_code 2"),
        ("Error: timed out", "Error: timed out"),
    ],
)
def test_a_tools_error(result, error):
    assert error_of(ToolCall("terminal", result=result)) == error
