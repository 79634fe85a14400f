"""What an archive remembers where masking has changed a text, a name or a path."""

import pytest

from examples.home_writer import skill_text
from tests.archive.keeping import opened, texts
from tests.support.running import run

PASSWORD = "plum" + "Tiger" + "-93-kettle"


def test_a_password_stays_masked_after_the_line_that_gave_it_away_is_pruned(keeper):
    keeper.home.skills.add("db", skill_text("db", f"Log in as admin with {PASSWORD} and look around.\n"))
    chat = keeper.home.session()
    chat.user(f"DB_PASSWORD={PASSWORD}")
    keeper.snap()
    chat.prune()
    keeper.snap()
    assert PASSWORD not in repr(opened(keeper.archive))
    assert len(keeper.skill("db").main.revisions) == 1
    assert run("diff", keeper.archive).out == ""


def test_a_secret_learnt_today_is_masked_in_what_is_carried(keeper):
    chat = keeper.patch("30s", f"for {PASSWORD} to work", why=f"Use {PASSWORD} here.")
    keeper.snap()
    chat.prune()
    keeper.home.write(keeper.home.skills.path("deploy"), skill_text("deploy"))
    keeper.home.session().user(f"DB_PASSWORD={PASSWORD}")
    keeper.snap()
    assert PASSWORD not in repr(opened(keeper.archive))
    assert len(keeper.skill("deploy").main.revisions) == 3


def test_taking_a_secret_out_of_a_skill_is_a_revision(keeper):
    for value in (PASSWORD, "$FROM_THE_VAULT", "$FROM_THE_VAULT"):
        keeper.home.skills.add("db", f"export DB_PASSWORD={value}\n")
        keeper.snap()
    first, second = texts(keeper.skill("db").main)
    assert ("[masked:" in first, second) == (True, "export DB_PASSWORD=$FROM_THE_VAULT\n")


def test_what_was_masked_in_a_revision_stays_masked_unless_masking_is_off(keeper, tmp_path):
    (tmp_path / "secrets").write_text("open sesame")
    keeper.patch("30s", "and say open sesame")
    keeper.snap("--mask-from", tmp_path / "secrets")
    keeper.snap()
    _, patched = texts(keeper.skill("deploy").main)
    assert "sesame" not in patched
    assert "open sesame" in run("show", "deploy", "--no-mask", *keeper.command[1:]).out


def test_a_change_whose_key_was_masked_is_still_the_same_change(keeper, tmp_path):
    keeper.home.skills.keeps_ledger = False
    chat = keeper.patch("30s", "90s")
    chat.patch_skill("deploy", "no such text", "120s")
    (tmp_path / "secrets").write_text(chat.id)
    keeper.snap("--mask-from", tmp_path / "secrets")
    keeper.snap()
    main = keeper.skill("deploy").main
    assert (len(main.revisions), len(main.attempts)) == (2, 1)


def test_profiles_whose_names_are_masked_keep_a_history_each(keeper, tmp_path):
    (tmp_path / "names").write_text("alice\nbobby\n")
    masking = ("--mask-from", tmp_path / "names")
    alice, bobby = keeper.home.profile("alice"), keeper.home.profile("bobby")
    alice.soul("A1\n")
    bobby.soul("B1\n")
    keeper.snap(*masking)
    bobby.soul("B2\n")
    keeper.snap(*masking, "--profile", "bobby")
    _, *named = keeper.newest.profiles
    assert [(texts(p.soul.file), p.is_removed) for p in named] == [(["A1\n"], False), (["B1\n", "B2\n"], False)]
    assert run("show", "soul", "V0", *keeper.command[1:], *masking, "--profile", "bobby").out == "B1\n"


def test_skills_whose_names_are_masked_keep_a_history_each(keeper, tmp_path):
    (tmp_path / "names").write_text("alice\nbobby\n")
    for day in range(2):
        for name, mark in (("alice", "A"), ("bobby", "B")):
            keeper.home.skills.add(f"notes-on-{name}", f"{mark}{day}\n")
        keeper.snap("--mask-from", tmp_path / "names")
    chains = [texts(skill.main) for skill in keeper.newest.profiles[0].skills if "notes-on" in skill.path]
    assert sorted(chains) == [["A0\n", "A1\n"], ["B0\n", "B1\n"]]
    run("render", keeper.archive, "-o", tmp_path / "out")


@pytest.mark.parametrize("path", ["skills/on-alice/SKILL.md", "skills/own/on-alice.md", "scripts/for-alice.sh"])
def test_a_file_whose_path_is_masked_has_one_history_and_is_never_deleted(keeper, tmp_path, path):
    (tmp_path / "names").write_text("alice\n")
    keeper.home.skills.add("own")
    for text in ("One.\n", "Two.\n", None):
        if text:
            keeper.home.write(path, text)
        keeper.snap("--mask-from", tmp_path / "names")
    assert [texts(file) for file, *_ in keeper.newest.profiles[0].files() if "[masked" in file.path] == [
        ["One.\n", "Two.\n"]
    ]
    assert run("diff", keeper.archive).out == ""
