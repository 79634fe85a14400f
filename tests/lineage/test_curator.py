"""The curator's reports, archive and tarballs."""

import io
import json
import tarfile

import pytest

from caduceus_report.hermes.skills import backups
from tests.lineage.reading import deploy, only_skill, patch, problems, profile_of, setbacks, story, texts

TARBALL = "skills/.curator_backups/2026-08-01T00-00-00Z/skills.tar.gz"


def start_run(home, *calls, **report):
    listed = [{"name": "skill_manage", "arguments": json.dumps(call)} for call in calls]
    run = {"started_at": home.clock.iso(), "duration_seconds": 30, "llm_final": "Tidied up.", "tool_calls": listed}
    home.write_json(f"logs/curator/{home.clock.local('%Y%m%d-%H%M%S')}/run.json", run | report)
    home.wait(seconds=10)


def write_tarball(home, members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return home.write(TARBALL, packed.getvalue())


def test_the_report_says_why_the_curator_patched_a_skill(any_home):
    any_home.skills.ship("deploy", deploy("one"))
    start_run(any_home, patch("one", "two"))
    any_home.skills.manage(patch("one", "two"), "curator")
    main = only_skill(any_home).main
    [change] = main.changes
    assert (change.actor, change.rationale.text, change.text) == ("curator", "Tidied up.", deploy("two"))
    assert main.attempts == []


def test_the_report_says_what_absorbed_an_archived_skill(any_home):
    any_home.skills.add("ops/deploy", deploy("one"))
    any_home.skills.back_up()
    any_home.wait(days=1)
    start_run(any_home, consolidated=[{"name": "deploy", "into": "release", "reason": "They overlap."}])
    any_home.skills.archive("deploy")
    skill = only_skill(any_home)
    [change] = skill.main.changes
    assert (skill.path, skill.status, skill.main.last_text) == ("skills/ops/deploy", "archived", deploy("one"))
    assert (change.absorbed_into, change.rationale.text, skill.main.attempts) == ("release", "They overlap.", [])


def test_a_dry_run_changes_nothing(home):
    home.skills.ship("deploy", deploy("one"))
    start_run(home, patch("one", "two"), pruned=[{"name": "deploy", "reason": "Stale."}])
    skill = only_skill(home)
    assert (skill.status, setbacks(skill.main)) == ("untouched", ["unknown", "unknown"])


def test_a_folder_moved_to_the_archive_with_no_record_is_archived(home):
    home.write("skills/.archive/deploy-20260801120000/SKILL.md", deploy("one"))
    skill = only_skill(home)
    assert (skill.path, skill.status, texts(skill.main)) == ("skills/deploy", "archived", [deploy("one"), None])


def test_a_skill_that_only_a_backup_holds_is_a_deleted_skill(home):
    write_tarball(home, {"ops/deploy/SKILL.md": deploy("one"), "ops/deploy/references/a.md": "A\n"})
    skill = only_skill(home)
    assert (skill.status, list(map(texts, skill.files))) == ("deleted", [[deploy("one"), None], ["A\n", None]])
    assert skill.main.revisions[-1].actor == "unknown"


def test_a_backup_that_lacks_a_skill_dates_its_absence_unless_the_file_has_lasted(home):
    home.session().create_skill("deploy", deploy("one"))
    home.wait(days=1)
    home.move("skills/deploy", "aside")
    home.skills.back_up()
    home.move("aside", "skills/deploy")
    assert texts(only_skill(home).main) == [deploy("one")]
    home.wait(days=1)
    home.write("skills/deploy/SKILL.md", deploy("two"))
    assert texts(only_skill(home).main) == [deploy("one"), None, deploy("two")]


@pytest.mark.parametrize("name", ["../outside/SKILL.md", "/etc/outside/SKILL.md"])
def test_a_member_outside_the_tree_is_ignored(home, name):
    write_tarball(home, {name: deploy("one")})
    assert profile_of(home).skills == []


@pytest.mark.parametrize(("limit", "value"), [("MOST_MEMBERS", 1), ("MOST_KEPT", 5000), ("LARGEST_UNPACKED", 50_000)])
def test_a_tarball_is_read_up_to_its_limits_and_proves_no_absence_past_them(home, monkeypatch, limit, value):
    monkeypatch.setattr(backups, limit, value)
    home.skills.ship("zebra")
    home.skills.add("deploy", deploy("two"))
    write_tarball(home, {"deploy/SKILL.md": deploy("one"), "big.txt": "x" * 100_000, "zebra/SKILL.md": "Unread."})
    profile = profile_of(home)
    first, last = profile.skills
    assert (texts(first.main), story(last.main)) == ([deploy("one"), deploy("two")], ["shipped observed"])
    [problem] = problems(profile)
    assert "the rest was not read" in problem


@pytest.mark.parametrize("damage", [lambda data: data[:60], lambda data: b"not gzip", lambda data: b""])
def test_a_damaged_tarball_is_a_problem_and_no_evidence(home, damage):
    home.skills.ship("deploy")
    home.write(TARBALL, damage(write_tarball(home, {"deploy/SKILL.md": deploy("one")}).read_bytes()))
    profile = profile_of(home)
    assert story(profile.skills[0].main) == ["shipped observed"]
    assert problems(profile) == ["it is damaged, or is not a gzipped tarball"]


@pytest.mark.parametrize("is_archived_again", [False, True])
def test_an_archived_text_is_kept_when_a_new_skill_takes_its_name(home, is_archived_again):
    home.write("skills/.archive/deploy/SKILL.md", deploy("old"))
    home.wait(days=30)
    home.session().create_skill("deploy", deploy("new"))
    if is_archived_again:
        home.wait(days=30)
        home.move("skills/deploy", f"skills/.archive/deploy-{home.clock.local('%Y%m%d%H%M%S')}")
    assert [text for text in texts(only_skill(home).main) if text] == [deploy("old"), deploy("new")]


def test_a_call_that_the_report_cut_short_is_a_hint(home):
    home.skills.ship("deploy", deploy("one"))
    cut = json.dumps(patch("one", "two"))[:-9] + "…"
    start_run(home, tool_calls=[{"name": "skill_manage", "arguments": cut}])
    home.skills.manage(patch("one", "two"), "curator")
    [change] = only_skill(home).main.changes
    assert cut in [hint.detail for hint in change.hints]
