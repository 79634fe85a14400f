import re
import shutil
import subprocess
import sys
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from caduceus_report.errors import CaduceusError
from caduceus_report.hermes.layout import find_home
from caduceus_report.model import Actor, SourceState
from examples.home_writer import START, HomeWriter, skill_text
from tests.readers.homes import build, furnish, pages_in, read
from tests.support.running import environment, run, start


def history(seen):
    return [(revision.text, revision.actor) for revision in seen.profile.skills[0].files[0].revisions]


def test_a_home_under_an_unknown_user_is_not_found():
    assert "no Hermes home at ~no-such-user/home" in run("log", "--home", "~no-such-user/home", status=1).err


def test_the_home_is_the_option_or_else_the_variable_or_else_the_default(tmp_path):
    given, named, default = (tmp_path / name for name in ("given", "named", ".hermes"))
    for folder in (given, named, default):
        folder.mkdir()
    with environment(HERMES_HOME=named, HOME=tmp_path, USERPROFILE=tmp_path, LOCALAPPDATA=tmp_path):
        assert (find_home(given).home, find_home(None).home) == (given, named)
        with environment(HERMES_HOME=" "):
            assert find_home(None).home == default


def test_on_windows_the_default_is_in_the_local_application_data(tmp_path, monkeypatch):
    (tmp_path / "hermes").mkdir()
    monkeypatch.setattr(sys, "platform", "win32")
    with environment(HERMES_HOME="", LOCALAPPDATA=tmp_path):
        assert find_home(None).home == tmp_path / "hermes"


def test_a_home_that_is_not_there_is_an_error_with_a_remedy(tmp_path):
    with pytest.raises(CaduceusError, match=r"no Hermes home at .*--home"):
        find_home(tmp_path / "typo")


def test_a_new_and_empty_home_gives_a_report_and_no_warning(home):
    report = build(home, "--strict")
    assert "index.html" in report.pages
    assert str(home.root) not in report.err
    assert {source.state for source in read(home).profile.sources} == {SourceState.ABSENT}


def test_a_folder_that_is_no_home_is_remarked_on(home):
    home.write("holiday.jpg", "")
    assert "is --home right?" in read(home).warnings[0]


def test_a_profile_given_as_the_home_is_read_alone_but_with_its_roots_skills_and_boards(home):
    home.session("At the root")
    research = home.profile("research")
    research.skills.ship("deploy")
    research.session("In the profile")
    home.board().task("Shared")
    assert [profile.name for profile in read(home).snapshot.profiles] == ["default", "research"]
    seen = read(research)
    assert [(p.name, [session.title for session in p.sessions]) for p in seen.snapshot.profiles] == [
        ("research", ["In the profile"])
    ]
    assert (seen.profile.skills[0].status, len(seen.tasks)) == ("untouched", 1)


def test_what_is_left_of_a_deleted_profile_is_no_profile(home):
    for name in ("kept", "deleted"):
        home.profile(name).soul("Be thorough.\n")
    home.write("profiles/.deleted/deleted", "")
    home.write("profiles/made-again/logs/agent.log", "A late line.\n")
    assert list(find_home(home.root).profiles) == ["default", "kept"]


def test_an_unknown_profile_is_an_error_that_lists_the_known_ones(home):
    home.profile("research").soul("Be thorough.\n")
    with pytest.raises(CaduceusError, match="it has: default, research"):
        read(home, profile="reserch")


@pytest.mark.parametrize("name", ["a #b", "100%41", "我的 家"])
def test_an_odd_path_gives_the_same_report(tmp_path, name):
    plain, odd = (furnish(HomeWriter(tmp_path / folder / "home", place="/opt/data")) for folder in ("plain", name))
    expected, seen = read(plain), read(odd)
    assert seen.transcripts == expected.transcripts
    assert repr(seen.snapshot).replace(name, "plain") == repr(expected.snapshot)
    assert build(odd).pages.keys() == build(plain).pages.keys()


def test_a_docker_home_is_judged_by_its_manifest_and_gets_the_shipped_text_from_a_baseline(tmp_path):
    home = HomeWriter(tmp_path / "data", place="/opt/data")
    for name in ("changed", "untouched"):
        home.skills.ship(name, "As shipped.\n")
    home.write("skills/changed/SKILL.md", "By hand.\n")
    image = Path(shutil.move(home.root / "hermes-agent", tmp_path / "image"))
    without, given = read(home), read(home, baseline=image / "skills")
    assert [skill.status for skill in without.profile.skills] == ["drifted", "untouched"]
    assert "As shipped.\n" not in dict(history(without))
    assert [text for text, _ in history(given)] == ["As shipped.\n", "By hand.\n"]


def test_a_windows_home_is_read_with_its_paths_and_line_ends(tmp_path):
    place = r"C:\Users\Someone\AppData\Local\hermes"
    home = HomeWriter(tmp_path / "copy", place=place)
    home.absolute = lambda path: "\\".join([place, *path.split("/")])
    before = skill_text("deploy", "Wait 30s.\n").replace("\n", "\r\n")
    home.skills.ship("devops/deploy", before)
    chat = home.session(cwd=r"C:\Users\Someone")
    chat.view_skill("deploy")
    chat.patch_file("skills/devops/deploy/SKILL.md", "30s", "60s")
    chat.patch_skill("deploy", "60s", "90s")
    assert history(read(home)) == [
        (before, Actor.HERMES),
        (before.replace("30s", "60s"), Actor.AGENT),
        (before.replace("30s", "90s"), Actor.AGENT),
    ]


def test_a_home_copied_from_another_folder_and_zone_keeps_its_edits_and_times(tmp_path):
    home = HomeWriter(tmp_path / "copy", place="/home/someone/.hermes", zone=ZoneInfo("Asia/Kolkata"))
    home.skills.ship("deploy", "Wait 30s.\n")
    home.session().patch_file("skills/deploy/SKILL.md", "30s", "90s")
    home.write_json("sessions/session_old.json", {"session_start": "2026-09-01T13:30:00", "messages": []})
    home.job("Backup", no_agent=True).run("Done.")
    home.remove("cron/executions.db")
    with environment(TZ="America/Los_Angeles"):
        seen = read(home)
    assert history(seen)[-1] == ("Wait 90s.\n", Actor.AGENT)
    assert (seen.sessions["old"].started_at, seen.profile.jobs[0].runs[0].ended_at) == (START - 3600, home.now)


def test_tables_and_columns_of_a_newer_hermes_change_nothing(furnished):
    clean = read(furnished)
    for database, table in (
        (furnished.state, "messages"),
        (furnished.state, "sessions"),
        (furnished.board().db, "tasks"),
    ):
        database.execute(f"ALTER TABLE {table} ADD COLUMN [from the future] BLOB DEFAULT x'ff00'")
        database.execute(f"CREATE TABLE more_{table} (key PRIMARY KEY) WITHOUT ROWID")
    assert read(furnished) == clean


def test_a_table_without_rowids_is_named_and_costs_only_itself(furnished):
    clean = read(furnished)
    for statement in (
        "ALTER TABLE system_prompts RENAME TO old",
        "CREATE TABLE system_prompts (hash TEXT PRIMARY KEY, prompt TEXT) WITHOUT ROWID",
        "INSERT INTO system_prompts SELECT * FROM old",
    ):
        furnished.state.execute(statement)
    seen = read(furnished)
    assert seen.transcripts == clean.transcripts
    assert ["system_prompts" in problem for problem in seen.problems] == [True]


def test_names_that_differ_in_case_or_that_windows_forbids_get_distinct_valid_files(home, tmp_path):
    names = ("chat", "Chat", "CHAT", "con", "NUL.txt", "a:b", "a?b", "dot.", "../up", "a\\b", "x" * 300)
    for name in names:
        home.session(id=name).user(f"In the session {name}!")
    report = build(home)
    paths = [path.relative_to(tmp_path / "out").as_posix() for path in (tmp_path / "out").rglob("*")]
    assert len({path.lower() for path in paths}) == len(paths)
    forbidden = re.compile(r'[<>:"\\|?*]|[. ]$|(^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)|[^/]{200}', re.IGNORECASE)
    assert list(filter(forbidden.search, paths)) == []
    assert all(report.shows(f"In the session {name}!") for name in names)


@pytest.mark.parametrize("encoding", ["cp1252", "gbk"])
def test_terminal_output_survives_a_narrow_encoding(home, encoding):
    home.skills.ship("deploy", "Wait.\n")
    home.session().patch_skill("deploy", "Wait", "等一下 ✅ Übung", why="너무 짧다 🙂")
    home.write("plugins/插件🙂/plugin.yaml", "[")
    process = start("log", "deploy", "-p", "--home", home.root, env={"PYTHONIOENCODING": encoding})
    out, err = (stream.decode(encoding) for stream in process.communicate(timeout=120))
    assert process.returncode == 0, err
    assert "+" + "等一下 ✅ Übung".encode(encoding, "backslashreplace").decode(encoding) in out


def test_a_build_needs_no_system_zone_data_and_nothing_that_only_posix_has(furnished, tmp_path):
    as_on_windows = """
import os, signal, sys, time, zoneinfo
zoneinfo.reset_tzpath([])
import asyncio, filelock, multiprocessing.connection, platformdirs, subprocess  # these choose by the platform's name
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios"]))
for name in "fork getuid geteuid mkfifo O_NOFOLLOW pread sched_getaffinity".split():
    vars(os).pop(name, None)
vars(signal).pop("SIGHUP", None), vars(time).pop("tzset", None)
from caduceus_report.cli import main
main()
"""
    options = ("--home", furnished.root, "-o", tmp_path / "out", "--workers", "1")
    subprocess.run(
        [sys.executable, "-c", as_on_windows, "build", *options, "--tz", "Asia/Tokyo"], check=True, timeout=120
    )
    assert "18:00" in pages_in(tmp_path / "out")["sessions.html"]


def test_a_zone_that_does_not_exist_is_an_error(home, tmp_path):
    assert "no time zone" in run("build", "--home", home.root, "-o", tmp_path / "out", "--tz", "Mars", status=1).err
