"""Homes as their owners keep them: skills archived and copied by hand, and files restored with new times."""

import os
from datetime import UTC, datetime

import pytest

from caduceus_report.model import Why
from examples.home_writer import skill_text
from tests.lineage.reading import deploy, only_skill, profile_of, story, texts
from tests.lineage.repositories import commit


def day_of(moment):
    return datetime.fromtimestamp(moment, UTC)


@pytest.mark.parametrize("look", [lambda home: home.skills.back_up(), commit], ids=["backups", "commits"])
def test_skills_archived_by_the_dozen_went_once_between_two_looks(home, look):
    names = [f"task-{number}" for number in range(12)]
    for name in (*names, "zebra"):
        home.skills.add(f"ops/{name}", files={"references/notes.md": "Notes.\n"})
    seen_at = home.wait(days=1)
    look(home)
    for name in names:
        home.move(f"skills/ops/{name}", f"skills/.archive/{name}")
    missed_at = home.wait(days=1)
    look(home)
    home.wait(days=9)
    look(home)
    files = [file for skill in profile_of(home).skills[:-1] for file in skill.files]
    assert [story(file) for file in files] == [["first-seen observed", "archived observed"]] * 24
    for removal in (file.revisions[-1] for file in files):
        assert (removal.since, removal.at) == pytest.approx((seen_at, missed_at), abs=61)
        assert removal.actor == "unknown"


@pytest.mark.parametrize(
    "layout",
    ["deploy-%Y%m%d", "deploy.archived-%Y-%m-%d", "deploy_%Y%m%d_101500", "%Y-%m-%d-deploy", "cleanup-%Y-%m-%d/deploy"],
)
def test_a_date_in_the_archived_folder_s_name_gives_the_day(home, layout):
    home.session().create_skill("ops/deploy")
    day = day_of(home.wait(days=3))
    home.move("skills/ops/deploy", f"skills/.archive/{day:{layout}}")
    home.wait(days=20)
    skill = only_skill(home)
    removal = skill.main.revisions[-1]
    assert (skill.path, skill.status, removal.inferred) == ("skills/ops/deploy", "archived", True)
    assert day_of(removal.since).date() == day_of(removal.at).date() == day.date()


def test_a_date_at_which_the_skill_still_lived_is_not_that_of_its_removal(home):
    day = day_of(home.now)
    created_at = home.wait(days=3)
    home.session().create_skill("deploy")
    home.move("skills/deploy", f"skills/.archive/deploy-{day:%Y%m%d}")
    assert only_skill(home).main.revisions[-1].since >= created_at


@pytest.mark.parametrize(
    ("summary", "actor"),
    [
        ("auto: 1 archived", "curator"),
        ("llm: merged\n  • deploy → release", "curator"),
        ("auto: no changes", "unknown"),
        ("dry-run auto: 1 archived", "unknown"),
    ],
)
@pytest.mark.parametrize("is_overwritten", [False, True], ids=["on disk", "in a commit"])
def test_the_curator_s_state_says_who_archived_a_skill(home, summary, actor, is_overwritten):
    def run(summary):
        state = {"last_run_at": home.clock.iso(), "last_run_summary": summary, "run_count": 1}
        home.write_json("skills/.curator_state", state)

    home.skills.add("deploy")
    commit(home)
    ran_at = home.wait(days=1)
    run(summary)
    home.move("skills/deploy", "skills/.archive/deploy")
    home.wait(days=1)
    if is_overwritten:
        commit(home)
        home.wait(days=7)
        run("auto: no changes")
    removal = only_skill(home).main.revisions[-1]
    assert (removal.action, removal.actor) == ("archived", actor)
    assert (removal.at == pytest.approx(ran_at, abs=2)) == (actor == "curator")


@pytest.mark.parametrize(
    "folder", ["deploy.bak", "deploy.bak-20260801_1015", "deploy-old", "deploy (1)", "deploy 副本"]
)
def test_a_copy_beside_a_skill_takes_none_of_its_history(any_home, folder):
    chat = any_home.session()
    chat.create_skill("deploy", deploy("one"))
    any_home.write(f"skills/{folder}/SKILL.md", deploy("one"))
    chat.patch_skill("deploy", "one", "two")
    skills = {skill.folder_name: skill for skill in profile_of(any_home).skills}
    original, copy = skills["deploy"], skills[folder]
    assert (texts(original.main), original.counters.patches) == ([deploy("one"), deploy("two")], 1)
    assert (story(copy.main), copy.is_copy, copy.counters) == (["first-seen observed"], True, None)


@pytest.mark.parametrize("folder", ["deploy.bak", "my-deploy", "retired/deploy"])
def test_a_copy_of_a_shipped_skill_is_not_a_second_shipped_one(home, folder):
    home.skills.ship("deploy", deploy("one"))
    home.write(f"skills/{folder}/SKILL.md", deploy("my own"))
    assert [(skill.origin, skill.status) for skill in profile_of(home).skills] == [
        ("bundled", "untouched"),
        ("local", "local"),
    ]


def test_of_two_folders_that_claim_one_name_the_later_path_is_hidden(home):
    home.skills.add("ops/deploy")
    home.skills.add("web/ship-it", skill_text("deploy"))
    assert [skill.hidden_by for skill in profile_of(home).skills] == ["", "skills/ops/deploy"]


def restore(home):
    for path in home.root.rglob("*"):
        os.utime(path, (home.now, home.now))


def is_reset(profile):
    return any(warning.cause.code is Why.FILE_TIMES_RESET for source in profile.sources for warning in source.warnings)


def test_after_a_restore_counters_date_a_change_and_file_times_date_nothing(home):
    for number in range(6):
        home.skills.ship(f"task-{number}")
    home.plugin("bridge")
    home.wait(days=1)
    home.session().review(logs=False).patch_skill("task-0", "Step one.", "Step two.")
    patched_at = home.now
    home.append("skills/task-1/SKILL.md", "By hand.\n")
    home.wait(days=30)
    restore(home)
    profile = profile_of(home)
    counted, by_hand = (skill.main.revisions[-1] for skill in profile.skills[:2])
    assert is_reset(profile)
    assert (counted.action, counted.at) == ("patched", pytest.approx(patched_at, abs=2))
    assert (by_hand.action, by_hand.is_dated, by_hand.modified_at) == ("unexplained", False, None)
    assert profile.plugins[0].modified_at is None


def test_a_restore_does_not_make_new_what_the_owner_never_committed(home):
    for number in range(6):
        home.skills.add(f"task-{number}")
    home.write("scripts/kept.sh", "true\n")
    home.write("scripts/own.sh", "true\n")
    commit(home, without=["skills/task-0", "scripts/own.sh"])
    home.wait(days=30)
    restore(home)
    assert [file.path for file, *_ in profile_of(home).files() if file.changes] == []


def test_a_file_written_after_the_restore_keeps_its_time(home):
    for number in range(6):
        home.skills.ship(f"task-{number}")
    home.session().view_skill("task-0")
    home.wait(days=30)
    restore(home)
    edited_at = home.wait(days=2)
    home.append("skills/task-0/SKILL.md", "By hand.\n")
    assert profile_of(home).skills[0].main.revisions[-1].modified_at == edited_at


def test_skills_installed_together_in_a_new_home_are_no_restore(home):
    for number in range(6):
        home.skills.ship(f"task-{number}")
    home.wait(days=1)
    home.session().view_skill("task-0")
    assert not is_reset(profile_of(home))
