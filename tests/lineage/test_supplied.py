"""What a skill was when Hermes or the hub supplied it."""

import hashlib

import pytest

from caduceus_report.hermes.skills.hashes import has_hash
from tests.lineage.reading import deploy, only_skill, problems, profile_of, story, texts

PATH = "skills/deploy/SKILL.md"
MANIFEST = "skills/.bundled_manifest"


def test_a_folder_is_hashed_by_every_recipe():
    files = {"a.md": b"1", "a/b.md": b"2", "SKILL.md": b"3"}
    assert not has_hash(files, "", hashlib.md5(b"321").hexdigest())
    for fed in b"SKILL.md3a/b.md2a.md1", b"a\\b.md2a.md1SKILL.md3":
        assert has_hash(files, hashlib.md5(fed).hexdigest())
    for fed in b"321", b"SKILL.md|3a/b.md|2a.md|1", b"SKILL.md|3a.md|1a/b.md|2":
        assert has_hash(files, "sha256:" + hashlib.sha256(fed.replace(b"|", b"\0")).hexdigest()[:16])


def test_a_newer_shipped_text_is_not_taken_for_the_baseline(home):
    home.skills.ship("deploy", deploy("one"))
    home.skills.ship("deploy", deploy("two"), sync=False)
    skill = only_skill(home)
    assert (skill.status, texts(skill.main)) == ("upstream-newer", [deploy("one")])
    assert skill.shipped.upstream_text == deploy("two")


def test_upgrades_of_an_untouched_skill_are_not_changes(home):
    for word in "one", "two", "three":
        home.wait(days=7)
        home.skills.ship("deploy", deploy(word))
        home.session().view_skill("deploy")
    skill = only_skill(home)
    assert story(skill.main) == ["shipped observed", "updated observed", "updated observed"]
    assert (skill.status, {revision.actor for revision in skill.main.revisions}) == ("untouched", {"hermes"})


def test_a_patch_after_an_upgrade_starts_from_the_newer_text(home):
    home.skills.ship("deploy", deploy("one", "end"))
    home.session().view_skill("deploy")
    home.wait(days=7)
    home.skills.ship("deploy", deploy("two", "end"))
    home.session().patch_skill("deploy", "end", "stop")
    skill = only_skill(home)
    assert texts(skill.main) == [deploy("one", "end"), deploy("two", "end"), deploy("two", "stop")]
    assert skill.status == "patched"


def test_a_reset_is_not_put_down_to_hermes(home):
    home.skills.ship("deploy", deploy("one"))
    home.session().patch_skill("deploy", "one", "two")
    home.wait(days=1)
    home.write(PATH, deploy("one"))
    skill = only_skill(home)
    assert (skill.status, skill.main.revisions[-1].actor) == ("untouched", "unknown")
    assert texts(skill.main) == [deploy("one"), deploy("two"), deploy("one")]


def test_a_backup_with_the_recorded_hash_is_the_baseline_once_upstream_has_moved_on(home):
    home.skills.ship("deploy", deploy("one"))
    home.skills.back_up()
    home.wait(days=1)
    home.write(PATH, deploy("mine"))
    home.skills.ship("deploy", deploy("two"))
    skill = only_skill(home)
    assert (skill.baseline.text, skill.shipped.verified, skill.status) == (deploy("one"), True, "drifted")


def test_the_baseline_can_be_given_where_the_home_has_none(home, tmp_path):
    home.skills.ship("deploy", deploy("one"))
    home.write(PATH, deploy("mine"))
    (home.root / "hermes-agent/skills").rename(tmp_path / "shipped")
    assert story(only_skill(home).main) == ["shipped unknown", "unexplained observed"]
    assert texts(only_skill(home, baseline=tmp_path / "shipped").main) == [deploy("one"), deploy("mine")]


@pytest.mark.parametrize(
    ("act", "status", "baseline"),
    [
        (lambda home: None, "untouched", deploy("one")),
        (lambda home: home.session().patch_skill("deploy", "one", "two"), "patched", deploy("one")),
        (lambda home: home.write(PATH, deploy("two")), "drifted", None),
    ],
    ids=["untouched", "patched", "drifted"],
)
def test_the_hub_lock_tells_whether_an_installed_skill_has_changed(home, act, status, baseline):
    home.skills.install("deploy", deploy("one"), {"scripts/go.sh": "true\n"})
    act(home)
    skill = only_skill(home)
    assert (skill.origin, skill.status, skill.baseline.text) == ("hub", status, baseline)


def test_a_supporting_file_added_by_hand_leaves_the_skill_untouched(home):
    home.skills.install("deploy")
    home.wait(days=1)
    home.write("skills/deploy/references/mine.md", "Mine.\n")
    assert only_skill(home).status == "untouched"


def test_a_shipped_skill_whose_folder_is_gone_is_deleted(home):
    home.skills.ship("ops/deploy", deploy("one"))
    home.remove("skills/ops")
    skill = only_skill(home)
    assert (skill.path, skill.status, texts(skill.main)) == ("skills/ops/deploy", "deleted", [deploy("one"), None])


def test_a_manifest_line_without_a_hash_adopts_the_disk(home):
    home.skills.add("deploy")
    home.write(MANIFEST, "deploy\n")
    skill = only_skill(home)
    assert (skill.origin, skill.status, skill.shipped.verified) == ("bundled", "untouched", False)


def test_a_damaged_manifest_line_is_reported_and_names_no_skill(home):
    home.skills.ship("deploy")
    home.append(MANIFEST, "<<<<<<< HEAD\n")
    profile = profile_of(home)
    assert ([skill.status for skill in profile.skills], len(problems(profile))) == (["untouched"], 1)


def test_a_skill_that_nobody_is_known_to_have_written_is_local(home):
    home.skills.add("deploy")
    skill = only_skill(home)
    assert (skill.status, story(skill.main)) == ("local", ["first-seen observed"])


def test_a_hash_that_covers_a_withheld_file_shows_no_change(home):
    home.skills.install("deploy", files={"assets/ca.pem": "Invented.\n"})
    skill = only_skill(home)
    assert (skill.status, skill.shipped.intact, skill.main.changes) == ("untouched", None, [])
