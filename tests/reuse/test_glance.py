"""`log`, `show` and `restore` skip the sessions that the archive has, and say just what they would without that."""

from unittest import mock

import pytest

from caduceus_report.hermes.sessions.reader import SessionReader
from caduceus_report.pipeline import homes
from examples.home_writer import skill_text
from tests.reuse.days import Days
from tests.support.running import run

VALUE = "Vq7c1d" + "09e4b2Zt"


@pytest.fixture
def titles_read(monkeypatch):
    titles, read = [], SessionReader._read
    monkeypatch.setattr(SessionReader, "_read", lambda self, s, o: titles.append(s.title) or read(self, s, o))
    return titles


@pytest.fixture
def ask(home, tmp_path):
    def with_archive(*command):
        home.wait(minutes=1)
        return run(
            *command, "--home", home.root, "--archive", tmp_path / "archive", SOURCE_DATE_EPOCH=int(home.now)
        ).out

    return with_archive


def assert_as_in_full(*command, **variables):
    with mock.patch.object(homes, "glance", lambda *_: None):
        in_full = run(*command, status=None, **variables)
    assert run(*command, status=None, **variables) == in_full


def test_only_new_and_continued_sessions_are_read(home, ask, titles_read):
    home.session("Made it").create_skill("deploy", skill_text("deploy", "Wait 30s.\n"), why="It will come up again.")
    continued = home.session("Continued")
    continued.user("Hello")
    ask("snapshot")
    continued.user("Again")
    home.session("New").user("Hello")
    titles_read.clear()
    assert "It will come up again." in ask("log", "deploy")
    assert titles_read == ["Continued", "New"]


def test_a_secret_that_an_old_session_named_is_masked_in_a_new_revision(home, ask):
    home.session().terminal("env", f"DB_PASSWORD={VALUE}")
    home.skills.add("deploy", skill_text("deploy", "Wait 30s.\n"))
    ask("snapshot")
    home.session().patch_skill("deploy", "30s", VALUE)
    assert "Wait [masked:DB_PASSWORD]." in ask("show", "deploy")


def test_the_exact_text_still_comes_from_an_old_session(home, ask):
    chat = home.session()
    chat.create_skill("deploy", skill_text("deploy", f"DB_PASSWORD={VALUE}\n"))
    chat.patch_skill("deploy", f"DB_PASSWORD={VALUE}", "Ask for it.")
    home.remove("skills/.curator_ledger.jsonl")
    ask("snapshot")
    assert VALUE in ask("show", "deploy", "0", "--no-mask")


@pytest.mark.parametrize("seed", range(3))
def test_random_days_give_the_answers_of_a_full_reading(home, tmp_path, seed):
    days, places = Days(home, tmp_path, seed), ("--home", home.root, "--archive", tmp_path / "archive")
    for _ in range(6):
        run("snapshot", *places, SOURCE_DATE_EPOCH=int(home.now))
        days.next()
        for command in ("log", "log deploy -p", "log Digest --json", "show deploy --no-mask"):
            assert_as_in_full(*command.split(), *places, SOURCE_DATE_EPOCH=int(home.now))


def test_a_recorded_home_gives_the_answers_of_a_full_reading(recorded, tmp_path):
    places = ("--home", recorded.home, "--archive", tmp_path / "archive")
    run("snapshot", *places)
    for command in ("log --json", "log memory -p", "log soul -p"):
        assert_as_in_full(*command.split(), *places)
