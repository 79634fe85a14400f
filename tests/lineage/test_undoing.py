"""Batches that failed, and the curator's rollbacks."""

import pytest

from examples.home_writer import skill_text
from tests.lineage.reading import LEDGER, deploy, only_skill, patch, profile_of, setbacks, story, texts

CREATE = {"action": "create", "name": "fresh", "content": skill_text("fresh")}
WRITE = {"action": "write_file", "name": "deploy", "file_path": "references/why.md", "file_content": "Because.\n"}


@pytest.fixture
def home(ledgered):
    ledgered.skills.ship("deploy", deploy("one", "two"))
    ledgered.wait(days=1)
    return ledgered


@pytest.mark.parametrize(
    "calls",
    [
        [patch("one", "1")],
        [patch("one", "1"), patch("two", "2")],
        [CREATE, patch("one", "1")],
        [WRITE, patch("one", "1")],
    ],
    ids=["patch", "patches", "creation", "supporting file"],
)
def test_a_review_s_failed_batch_leaves_only_attempts(home, calls):
    home.skills.fail_batch(calls, session_id=home.session().id)
    skill = only_skill(home)
    assert (skill.status, story(skill.main), skill.supporting) == ("untouched", ["shipped observed"], [])
    assert set(setbacks(skill.main)) == {"rolled-back"}


@pytest.mark.parametrize("calls", [[CREATE], [CREATE, patch("Step one.", "Step 1.", name="fresh")]])
def test_a_creation_that_the_log_shows_failing_makes_no_skill(home, calls):
    review = home.session().review()
    home.skills.fail_batch(calls, session_id=review.id)
    stamp = home.clock.local("%Y-%m-%d %H:%M:%S,%f")[:-3]
    home.append("logs/agent.log", f"{stamp} WARNING [{review.id}] agent: Tool skill_manage returned error (0.01s): x\n")
    assert only_skill(home).name == "deploy"


def test_a_skill_that_a_review_made_and_somebody_removed_did_exist(home):
    home.session().review().create_skill("fresh")
    home.wait(days=1)
    home.remove("skills/fresh")
    assert texts(profile_of(home).skills[1].main) == [skill_text("fresh"), None]


@pytest.mark.parametrize("pause", [5, 86_400])
def test_a_change_after_a_failed_batch_starts_from_the_old_text(home, pause):
    chat = home.session()
    review = chat.review()
    home.skills.fail_batch([patch("one", "1")], session_id=chat.id)
    stamp = home.clock.local("%Y-%m-%d %H:%M:%S,%f")[:-3]
    if pause > 5:
        home.append("logs/agent.log", f"{stamp} WARNING [{chat.id}] agent: Tool skill_manage returned error (0s): x\n")
    home.wait(seconds=pause)
    review.patch_skill("deploy", "two", "2")
    assert texts(only_skill(home).main) == [deploy("one", "two"), deploy("one", "2")]


def test_a_review_s_patch_that_somebody_undid_later_was_real(home):
    home.session().review().patch_skill("deploy", "one", "1")
    home.wait(days=1)
    home.write("skills/deploy/SKILL.md", deploy("one", "two"))
    assert [change.action for change in only_skill(home).main.changes] == ["patched", "restored"]


def test_the_rollback_of_an_entry_is_the_user_s_and_leaves_a_shipped_skill_untouched(home):
    home.session().patch_skill("deploy", "one", "1")
    at = home.wait(days=1)
    home.skills.roll_back("deploy", deploy("one", "two"))
    skill = only_skill(home)
    [_, restored] = skill.main.changes
    assert (skill.status, restored.action, restored.actor, restored.is_dated) == ("untouched", "restored", "user", True)
    assert restored.at == pytest.approx(at, abs=2)


@pytest.mark.parametrize("is_target_kept", [True, False])
@pytest.mark.parametrize("keeps_ledger", [True, False])
def test_the_rollback_of_the_tree_restores_and_removes_at_its_time(home, is_target_kept, keeps_ledger):
    home.skills.keeps_ledger = keeps_ledger
    stamp = home.skills.back_up()
    home.wait(days=1)
    chat = home.session()
    chat.patch_skill("deploy", "one", "1")
    chat.write_skill_file("deploy", "references/why.md", "Because.\n")
    chat.create_skill("fresh")
    at = home.wait(days=1)
    home.skills.roll_back_all(stamp)
    if not is_target_kept:
        home.remove(f"skills/.curator_backups/{stamp}")
    home.wait(days=5)
    skills = profile_of(home).skills
    lasts = [file.revisions[-1] for skill in skills for file in skill.files]
    assert [skill.status for skill in skills] == ["untouched", "deleted"]
    assert [(last.action, last.actor) for last in lasts] == [("restored", "user"), *[("deleted", "user")] * 2]
    assert [last.at for last in lasts] == pytest.approx([at] * 3, abs=2)


def test_a_rollback_of_the_tree_is_not_blamed_for_a_later_edit(home):
    stamp = home.skills.back_up()
    home.wait(days=1)
    home.skills.roll_back_all(stamp)
    home.wait(days=1)
    home.write("skills/deploy/SKILL.md", deploy("by hand"))
    assert [(change.action, change.actor) for change in only_skill(home).main.changes] == [("unexplained", "unknown")]
    assert not home.exists(LEDGER)
