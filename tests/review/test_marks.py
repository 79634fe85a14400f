"""`review --done`: what was shown is not shown again, and all else is."""

import os
import shlex

from tests.archive.keeping import files_in
from tests.review.owner import DOWNLOAD, text_of
from tests.support.running import run


def test_only_what_came_after_the_mark_is_shown_however_old_it_gets(owner):
    owner.drop_the_dry_run()
    assert "migrate" in owner.run("review", "--done").out
    assert owner.run("review", "--exit-code").out.startswith("Nothing has changed since you last looked")
    owner.reword_the_notes()
    owner.run("snapshot")
    owner.home.wait(days=40)
    owner.run("snapshot")
    assert owner.changed() == ["notes"]
    assert "migrate" in owner.changed("--ignore-mark")
    assert "--ignore-mark" in owner.run("review", "--since", "90d").err


def test_looking_changes_nothing(owner):
    owner.run("review", "--done")
    owner.drop_the_dry_run()
    before = files_in(owner.folder)
    assert owner.changed() == owner.changed() == ["migrate"]
    assert files_in(owner.folder) == before


def test_a_change_that_claims_to_be_old_is_new(owner):
    owner.run("review", "--done")
    path = owner.home.skills.path("notes")
    owner.home.replace(path, "Write it down.\n", DOWNLOAD)
    os.utime(owner.home.root / path, (owner.home.now - 400 * 86_400,) * 2)
    assert owner.changed() == ["notes"]


def test_an_action_that_claims_to_be_old_is_new(owner):
    chat = owner.command("sudo rm -rf /srv/first")
    owner.run("review", "--done")
    owner.run("review", "--done")
    now = owner.home.now
    owner.home.wait(days=-20)
    chat.terminal("sudo rm -rf /srv/second")
    owner.home.at(now)
    assert [action["target"] for action in owner.review()["actions"]] == ["sudo rm -rf /srv/second"]


def test_the_mark_outlasts_hermes_s_pruning_the_archive_s_and_a_move_of_the_skill(owner):
    chat = owner.drop_the_dry_run()
    risky = owner.command("sudo rm -rf /srv/spool")
    owner.run("review", "--done")
    chat.prune()
    risky.prune()
    owner.home.remove("skills/.curator_ledger.jsonl")
    owner.home.move("skills/data/migrate", "skills/db/migrate")
    owner.home.wait(days=2)
    owner.run("snapshot")
    run("prune", owner.archive, "--keep-daily", 1)
    review = owner.review()
    assert (review["changes"], review["actions"]) == ([], [])


def test_the_command_on_a_page_marks_only_what_that_page_showed(owner):
    owner.drop_the_dry_run()
    owner.run("build", "-o", owner.folder / "out")
    owner.reword_the_notes()
    owner.run("snapshot")
    page = text_of(owner.folder / "out" / "review.html")
    offer = page.partition("Seen it all? caduceus-report ")[2].partition(" Copy")[0]
    assert "migrate" in run(*shlex.split(offer), SOURCE_DATE_EPOCH=int(owner.home.now)).out
    assert owner.changed() == ["notes"]


def test_a_warning_that_a_named_period_left_out_is_not_marked(owner):
    owner.drop_the_dry_run()
    owner.home.wait(days=5)
    owner.reword_the_notes()
    assert "migrate" not in owner.run("review", "--done", "--since", "1d").out
    assert owner.changed() == ["migrate"]


def test_marking_one_profile_leaves_the_others(owner):
    owner.home.profile("research").session().create_skill("survey")
    owner.reword_the_notes()
    owner.run("review", "--done", "--profile", "research")
    assert owner.changed() == ["notes"]


def test_a_review_that_could_not_be_written_is_not_marked(owner):
    owner.drop_the_dry_run()
    (other := owner.folder / "diary.html").write_text("Mine.")
    owner.run("review", "--done", "-o", other, status=1)
    assert (owner.changed(), other.read_text()) == (["migrate"], "Mine.")


def test_damaged_marks_cost_only_a_second_showing(owner):
    owner.drop_the_dry_run()
    owner.run("review", "--done")
    (owner.archive / "marks.json").write_bytes(b'{"seen": [\xff')
    done = owner.run("review", "--done")
    assert ("migrate" in done.out, "marks.json is damaged" in done.err) == (True, True)
    assert owner.changed() == []


def test_marks_hold_no_text_of_the_home(owner):
    owner.drop_the_dry_run()
    owner.command("sudo rm -rf /srv/spool")
    owner.home.job("Digest").run(error="the quince server is down")
    owner.run("review", "--done")
    marks = (owner.archive / "marks.json").read_text()
    assert [word for word in ("dry-run", "spool", "quince") if word in marks] == []


def test_a_new_profile_is_reviewed_and_so_is_its_removal(owner):
    owner.run("review", "--done")
    owner.home.profile("research").session().create_skill("survey")
    assert "survey (profile research)" in owner.run("review", "--done").out
    owner.home.remove("profiles/research")
    assert "research" in owner.run("review", "--done").out
    assert owner.run("review", "--exit-code").out.startswith("Nothing has changed")
