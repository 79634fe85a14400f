"""What an archive remembers, case by case."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from caduceus_report.model import Action, Presence, Status, Storage
from examples.home_writer import skill_text
from tests.archive.keeping import Keeper, actions, files_in, opened, texts
from tests.support.running import environment, run, snapshot_of


def test_an_unrecorded_edit_lies_between_two_snapshots(keeper):
    keeper.snap()
    before = keeper.taken_at
    keeper.home.wait(days=1)
    keeper.home.replace(keeper.home.skills.path("deploy"), "30s", "90s")
    keeper.snap()
    revision = keeper.skill("deploy").main.revisions[-1]
    assert (revision.action, revision.between_snapshots) == (Action.UNEXPLAINED, True)
    assert (revision.since, revision.at) == (before, keeper.taken_at)


def test_a_text_that_comes_back_is_a_revision_each_time(keeper):
    for text in ("A\n", "B\n", "A\n", "B\n", "B\n"):
        keeper.home.soul(text)
        keeper.snap()
    assert texts(keeper.newest.profiles[0].soul.file)[1:] == ["A\n", "B\n", "A\n", "B\n"]


def test_files_that_vanish_without_a_trace_stay_in_every_later_snapshot(keeper):
    keeper.home.skills.add("own", skill_text("own", description="Mine."), {"notes.md": "Noted.\n"})
    keeper.home.skills.add("other", files={"notes.md": "Noted too.\n"})
    keeper.snap()
    for path in ("skills/own", "skills/other/notes.md", "SOUL.md", "memories", "state.db"):
        keeper.home.remove(path)
    keeper.snap()
    noticed_at = keeper.taken_at
    keeper.snap()
    keeper.snap()
    own, profile = keeper.skill("own"), keeper.newest.profiles[0]
    assert (own.status, own.description) == (Status.DELETED, "Mine.")
    gone = [*own.files, *keeper.skill("other").supporting, profile.soul.file, *(m.file for m in profile.memories)]
    assert [actions(file) for file in gone] == [[Action.FIRST_SEEN, Action.DELETED]] * 5
    assert {file.revisions[-1].at for file in gone} == {noticed_at}
    assert run("show", "own", *keeper.command[1:]).out == skill_text("own", description="Mine.")


def test_a_skill_that_returns_goes_on_with_its_history(keeper):
    for text in ("First.\n", None, None, "Second.\n", "Second.\n"):
        keeper.home.skills.add("own", text) if text else keeper.home.remove("skills/own")
        keeper.snap()
    assert texts(keeper.skill("own").main) == ["First.\n", None, "Second.\n"]


@pytest.mark.parametrize("between", [[None], ["Second.\n"], ["Second.\n", None, None]])
def test_a_text_that_the_archive_knows_is_restored_when_it_returns(keeper, between):
    for text in ("First.\n", *between, "First.\n", "First.\n"):
        keeper.home.skills.add("own", text) if text else keeper.home.remove("skills/own")
        keeper.snap()
    assert actions(keeper.skill("own").main)[-1] is Action.RESTORED


def test_a_skill_that_moves_takes_its_history_along(keeper):
    keeper.home.skills.add("old/own", "First.\n")
    keeper.snap()
    keeper.home.write("skills/old/own/SKILL.md", "Second.\n")
    keeper.snap()
    keeper.home.move("skills/old/own", "skills/new/own")
    keeper.snap()
    assert "moved from skills/old/own to skills/new/own" in run("diff", keeper.archive).out
    keeper.snap()
    skill = keeper.skill("own")
    assert (skill.path, skill.former_paths) == ("skills/new/own", ["skills/old/own"])
    assert texts(skill.main) == ["First.\n", "Second.\n"]


def test_an_upgrade_is_hermes_s_doing_and_keeps_the_older_shipped_text(keeper):
    keeper.snap()
    keeper.home.skills.ship("devops/deploy", skill_text("deploy", "Wait a minute.\n"))
    keeper.snap()
    keeper.snap()
    skill = keeper.skill("deploy")
    assert (skill.status, actions(skill.main)) == (Status.UNTOUCHED, [Action.SHIPPED, Action.UPDATED])
    assert "30s" in skill.main.revisions[0].text


def test_a_day_on_which_a_file_cannot_be_read_is_not_its_deletion(keeper):
    keeper.snap()
    keeper.home.remove("SOUL.md")
    (keeper.home.root / "SOUL.md").mkdir()
    keeper.snap()
    assert keeper.newest.profiles[0].soul.file.presence is Presence.UNREADABLE
    keeper.home.remove("SOUL.md")
    keeper.home.soul("Be brief.\n")
    keeper.snap()
    assert texts(keeper.newest.profiles[0].soul.file) == ["Be brief.\n"]


@pytest.mark.parametrize("loss", ["pruned", "emptied", "database deleted", "database damaged"])
def test_the_transcript_behind_a_revision_outlives_the_home_s_copy(keeper, loss):
    chat = keeper.patch("30s", "90s")
    keeper.snap()
    _, before, _ = opened(keeper.archive)
    {
        "pruned": chat.prune,
        "emptied": lambda: keeper.home.state.execute("DELETE FROM messages"),
        "database deleted": lambda: keeper.home.remove("state.db"),
        "database damaged": lambda: keeper.home.write("state.db", b"rubbish" * 1000),
    }[loss]()
    keeper.snap()
    keeper.snap()
    run("prune", keeper.archive, "--keep-daily", 1)
    assert opened(keeper.archive)[1]["default", chat.id] == before["default", chat.id]
    [change] = keeper.skill("deploy").main.changes
    assert (change.rationale.text, keeper.skill("deploy").status) == ("It was wrong.", Status.PATCHED)


def test_a_pruned_session_that_changed_nothing_is_kept_too(keeper):
    idle, failed = keeper.home.session(), keeper.patch("no such text", "90s")
    idle.user("Just talking.")
    keeper.snap()
    idle.prune()
    failed.prune()
    keeper.snap()
    sessions = {session.id: session.stored_in for session in keeper.newest.profiles[0].sessions}
    assert sessions[idle.id] is sessions[failed.id] is Storage.ARCHIVE
    assert opened(keeper.archive)[1]["default", idle.id].messages[0].text == "Just talking."
    assert len(keeper.skill("deploy").main.attempts) == 1


def test_a_call_that_is_written_after_the_snapshot_explains_the_change_it_saw(tmp_path):
    keeper = Keeper(tmp_path, ledger=False).furnish()
    keeper.snap()
    keeper.patch("30s", "90s")
    database = (keeper.home.root / "state.db").read_bytes()
    keeper.home.state.execute("DELETE FROM messages")
    keeper.snap()
    keeper.home.write("state.db", database)
    keeper.snap()
    [change] = keeper.skill("deploy").main.changes
    assert change.rationale.text == "It was wrong."


def test_a_clock_that_went_back_does_not_reorder_the_archive(keeper):
    keeper.snap()
    keeper.home.wait(days=-3)
    keeper.home.soul("Later.\n")
    keeper.snap()
    keeper.snap()
    assert texts(keeper.newest.profiles[0].soul.file) == ["Be brief.\n", "Later.\n"]


def test_a_profile_that_is_left_out_for_a_day_is_no_news(keeper):
    other = keeper.home.profile("other")
    other.soul("Be thorough.\n")
    other.session().user("Hello.")
    keeper.snap()
    whole = opened(keeper.archive)
    for options in (("--profile", "default"), ()):
        keeper.snap(*options)
        assert run("diff", keeper.archive).out == ""
        assert opened(keeper.archive)[1:] == whole[1:]


def test_a_removed_profile_is_news_once_and_keeps_its_history(keeper):
    other = keeper.home.profile("other")
    other.soul("Be thorough.\n")
    other.job("Digest").run(error="No network.")
    keeper.snap()
    keeper.home.remove("profiles/other")
    assert keeper.snap().err == ""
    assert "Profile other: gone" in run("diff", keeper.archive).out
    keeper.snap()
    assert run("diff", keeper.archive).out == ""
    assert keeper.newest.profile("other").soul.file.last_text == "Be thorough.\n"


def test_reading_with_an_archive_does_not_change_it(keeper):
    keeper.snap()
    before = files_in(keeper.archive)
    keeper.home.soul("New.\n")
    assert "Be brief." in run("log", "soul", "-p", *keeper.command[1:]).out
    assert files_in(keeper.archive) == before


def test_the_archive_of_a_recorded_home_repeats_it_exactly(recorded, tmp_path):
    def chains(snapshot):
        return [(file.path, file.revisions, file.attempts) for p in snapshot.profiles for file, *_ in p.files()]

    now = int(max(state["time"] for state in recorded.truth["memory"])) + 40 * 86_400
    with environment(SOURCE_DATE_EPOCH=now):
        single = snapshot_of(recorded.home)
    for day in range(2):
        run("snapshot", "--home", recorded.home, "--archive", tmp_path, SOURCE_DATE_EPOCH=now + day * 86_400)
        assert run("diff", tmp_path, "--exit-code").out == ""
    assert chains(opened(tmp_path)[0]) == chains(single)


def test_a_recorded_home_that_loses_all_its_records_keeps_its_history(recorded, tmp_path):
    def chains():
        skills = (skill for profile in opened(archive)[0].profiles for skill in profile.skills)
        return {(s.path, f.path, s.status, *texts(f)) for s in skills for f in s.files}

    home, archive = shutil.copytree(recorded.home, tmp_path / "home", symlinks=True), tmp_path / "archive"
    command = "snapshot", "--home", home, "--archive", archive
    run(*command, TZ=recorded.truth["timezone"])
    before = chains()
    for name in ("state.db", "sessions", "logs", ".curator_backups", ".curator_ledger.jsonl"):
        for path in list(home.rglob(name)):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    for _ in range(2):
        run(*command, TZ=recorded.truth["timezone"])
        assert chains() == before
        assert run("diff", archive).out == ""


def test_hermes_s_counters_do_not_tell_a_change_again_once_its_call_is_pruned(tmp_path):
    keeper = Keeper(tmp_path, ledger=False).furnish()
    chat = keeper.home.session()
    chat.create_skill("own", skill_text("own", "One.\n"))
    keeper.home.skills.usage("own", created_by="agent")
    chat.patch_skill("own", "One.", "Two.")
    keeper.snap()
    chat.prune()
    keeper.home.wait(days=1)
    keeper.home.session().patch_skill("own", "Two.", "Three.")
    for _ in range(2):
        keeper.snap()
        assert texts(keeper.skill("own").main) == [skill_text("own", f"{n}.\n") for n in ("One", "Two", "Three")]


def test_a_transcript_that_loses_its_end_stays_whole_in_every_later_snapshot(keeper):
    chat = keeper.patch("30s", "90s", why="It took seventy.")
    keeper.snap()
    with closing(sqlite3.connect(keeper.home.root / "state.db")) as database, database:
        database.execute("DELETE FROM messages WHERE session_id = ? AND role != 'user'", [chat.id])
    for _ in range(2):
        keeper.snap()
        assert "It took seventy." in repr(opened(keeper.archive)[1]["default", chat.id])


def test_the_demo_is_told_to_an_archive_once(tmp_path):
    for day in range(2):
        run("snapshot", "--demo", "--archive", tmp_path, SOURCE_DATE_EPOCH=1_790_000_000 + day * 3 * 86_400)
    first, second = (opened(path)[0].profiles[0] for path in sorted(tmp_path.glob("snapshots/*")))
    assert [session.id for session in second.sessions] == [session.id for session in first.sessions]
    assert [texts(file) for file, *_ in second.files()] == [texts(file) for file, *_ in first.files()]
    assert run("diff", tmp_path).out == ""


@pytest.mark.parametrize("witness", ["archive", "curator backups"])
@pytest.mark.parametrize(
    ("switch", "file"), [("outer", "outer/references/part/SKILL.md"), ("outer/inner", "outer/inner/notes.md")]
)
def test_a_file_that_passes_to_another_skill_and_back_has_one_history(keeper, tmp_path, switch, file, witness):
    keeper.home.skills.add("outer")
    for day in range(4):
        keeper.home.write(f"skills/{file}", f"Day {day}.\n")
        keeper.home.remove(f"skills/{switch}/SKILL.md") if day % 2 else keeper.home.skills.add(switch)
        keeper.snap() if witness == "archive" else keeper.home.skills.back_up()
        keeper.home.wait(days=1)
    keeper.snap()
    run("prune", keeper.archive, "--keep-daily", 1)
    [history] = [named.file for named in keeper.newest.profiles[0].files() if named.file.path == f"skills/{file}"]
    assert list(filter(None, texts(history))) == [f"Day {day}.\n" for day in range(4)]
    run("render", keeper.archive, "-o", tmp_path / "out")
