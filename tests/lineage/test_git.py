"""Commits as witnesses: what they add to a chain, and what they must not."""

import os

import pytest

from caduceus_report.model import HintKind
from examples.home_writer import skill_text
from tests.lineage.reading import deploy, only_skill, profile_of, story, texts
from tests.lineage.repositories import commit, move_head
from tests.setup.reading import end_day

PATH = "skills/deploy/SKILL.md"


def daily(home, *lines, **options):
    """Write the skill by hand, and commit it a day later."""
    home.write(PATH, deploy(*lines))
    home.wait(days=1)
    return commit(home, **options)


@pytest.mark.parametrize("top", [".", "..", "skills"])
def test_commits_give_past_texts_wherever_the_repository_begins(home, top):
    ids = [daily(home, line, top=(home.root / top).resolve()) for line in ("one", "two", "three")]
    main = only_skill(home).main
    assert texts(main) == [deploy("one"), deploy("two"), deploy("three")]
    assert story(main) == ["first-seen observed", "unexplained observed", "unexplained observed"]
    assert [revision.commit for revision in main.revisions] == ids


def test_a_change_lies_between_two_commits_and_is_not_the_committer_s(home):
    daily(home, "one")
    daily(home, "one")
    unchanged_at = home.now - 60
    daily(home, "two")
    changed_by = home.now - 60
    daily(home, "three")
    change = only_skill(home).main.revisions[1]
    assert (change.since, change.at, change.is_dated, change.actor) == (unchanged_at, changed_by, False, "unknown")


def test_a_commit_confirms_the_calls_before_it_and_takes_no_credit(home):
    daily(home, "one", "two")
    chat = home.session()
    chat.patch_skill("deploy", "one", "1")
    chat.patch_skill("deploy", "two", "2")
    commit(home)
    daily(home, "three")
    main = only_skill(home).main
    assert story(main)[1:3] == ["patched confirmed", "patched observed"]
    assert [revision.actor for revision in main.changes] == ["agent", "agent", "unknown"]


def test_a_skill_that_came_and_went_is_brought_back_with_its_files(home):
    daily(home, "one")
    home.skills.add("ops/backup", files={"scripts/run.sh": "tar c .\n"})
    commit(home)
    home.remove("skills/ops")
    commit(home)
    [gone] = [skill for skill in profile_of(home).skills if skill.name == "backup"]
    assert gone.status == "deleted"
    assert [texts(file) for file in gone.files] == [[skill_text("backup"), None], ["tar c .\n", None]]
    assert gone.main.revisions[-1].at == home.now - 60


def test_a_skill_that_moved_to_a_category_keeps_one_chain(home):
    daily(home, "one")
    daily(home, "two")
    home.move("skills/deploy", "skills/ops/deploy")
    commit(home)
    skill = only_skill(home)
    assert (skill.former_paths, texts(skill.main)) == (["skills/deploy"], [deploy("one"), deploy("two")])


def test_only_the_first_parent_line_of_the_current_branch_counts(home):
    base = daily(home, "one")
    side = daily(home, "on a branch")
    move_head(home, base)
    daily(home, "merged", merged=[side])
    assert texts(only_skill(home).main) == [deploy("one"), deploy("merged")]


@pytest.mark.parametrize("stamp", [0, 1_500_000_000, 4_000_000_000], ids=["unset", "behind", "ahead"])
def test_a_wrong_clock_leaves_the_commits_in_their_order(home, stamp):
    daily(home, "one")
    daily(home, "two", stamped=stamp)
    daily(home, "three")
    main = only_skill(home).main
    assert texts(main) == [deploy("one"), deploy("two"), deploy("three")]
    assert all(revision.at <= home.now for revision in main.revisions)


@pytest.mark.parametrize("left_out", ["skills/", "skills/deploy"])
def test_a_skill_that_is_no_longer_committed_was_not_deleted(home, left_out):
    home.skills.add("other")
    daily(home, "one")
    commit(home, without=[left_out])
    assert [story(skill.main) for skill in profile_of(home).skills] == [["first-seen observed"]] * 2


def test_a_skill_that_is_older_than_its_first_commit_is_no_news(home):
    home.skills.add("other")
    home.skills.add("deploy")
    commit(home, without=["skills/deploy"])
    commit(home)
    assert [story(skill.main) for skill in profile_of(home).skills] == [["first-seen observed"]] * 2


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_file_that_the_commit_before_lacks_is_news(home, is_committed):
    home.write("scripts/old.sh", "echo old\n")
    daily(home, "one")
    lacking_at = home.now - 60
    home.write("skills/deploy/scripts/new.sh", "echo new\n")
    home.write("scripts/new.sh", "echo new\n")
    home.skills.add("fresh")
    if is_committed:
        commit(home)
    changes = [change for file, *_ in profile_of(home).files() for change in file.changes]
    assert [(change.action, change.since) for change in changes] == [("unexplained", lacking_at)] * 3


def test_a_new_skill_is_news_though_a_backup_lacked_it_last(home):
    daily(home, "one")
    lacking_at = home.now
    home.skills.back_up()
    home.wait(hours=1)
    home.skills.add("fresh")
    commit(home)
    assert [(change.action, change.since) for change in profile_of(home).skills[1].main.changes] == [
        ("unexplained", lacking_at)
    ]


def test_a_skill_that_hermes_no_longer_ships_is_still_its_own(home):
    home.skills.ship("deploy")
    commit(home)
    home.remove("hermes-agent")
    home.write("skills/.bundled_manifest", "")
    commit(home)
    skill = only_skill(home)
    assert (skill.origin, skill.status) == ("bundled", "untouched")


def test_a_file_that_git_ignores_is_not_new_whenever_it_is_written(home):
    home.write(".gitignore", "cache/\n")
    daily(home, "one")
    home.write("skills/deploy/cache/prices.md", "3.20\n")
    assert story(only_skill(home).supporting[0]) == ["first-seen observed"]


def test_a_skill_behind_a_committed_link_is_not_new_whenever_it_is_written(home, tmp_path):
    home.skills.add("other")
    (tmp_path / "elsewhere").mkdir()
    (home.root / "skills/deploy").symlink_to(tmp_path / "elsewhere")
    commit(home)
    home.write(PATH, deploy("one"))
    assert story(profile_of(home).skills[0].main) == ["first-seen observed"]


def test_a_change_that_was_never_staged_is_not_undone_by_later_commits(home):
    daily(home, "one")
    home.session().patch_skill("deploy", "one", "two")
    home.wait(days=1)
    commit(home, stored=lambda data: data.replace(b"two", b"one"))
    assert story(only_skill(home).main) == ["first-seen observed", "patched observed"]


@pytest.mark.parametrize(
    "stored",
    [lambda data: data.replace(b"\r\n", b"\n"), lambda data: b"\0GITCRYPT\0" + data[::-1]],
    ids=["line endings", "encryption"],
)
def test_what_a_filter_made_of_a_file_is_no_revision(home, stored):
    text = deploy("one").replace("\n", "\r\n")
    home.write(PATH, text)
    commit(home, stored=stored)
    assert texts(only_skill(home).main) == [text]


def test_a_text_that_comes_back_is_restored_though_git_changed_its_line_endings(home):
    for line in ("one", "two", "one", "three"):
        home.write(PATH, deploy(line).replace("\n", "\r\n"))
        commit(home, stored=lambda data: data.replace(b"\r\n", b"\n"))
    assert [change.action for change in only_skill(home).main.changes] == ["unexplained", "restored", "unexplained"]


def test_committed_manifests_tell_an_upgrade_from_a_change(home):
    for line in ("one", "two", "three"):
        home.skills.ship("deploy", deploy(line))
        commit(home)
    home.remove("hermes-agent")
    skill = only_skill(home)
    assert [revision.action for revision in skill.main.revisions] == ["shipped", "updated", "updated"]
    assert skill.status == "untouched"


@pytest.mark.parametrize("is_other_committed", [True, False])
def test_a_shipped_skill_that_no_commit_holds_was_gone_by_the_first_that_would(home, is_other_committed):
    home.skills.ship("deploy")
    home.skills.ship("other")
    home.remove("skills/deploy")
    home.remove("hermes-agent")
    commit(home, without=[] if is_other_committed else ["skills/other"])
    removal = profile_of(home).skills[0].main.revisions[-1]
    assert (removal.action, removal.at < home.now) == ("deleted", is_other_committed)


@pytest.mark.skipif(os.name == "nt", reason="no executable bit")
def test_binaries_and_executable_bits_have_a_history(home):
    home.skills.add("deploy", files={"assets/logo.png": b"\x89PNG\0\1\2", "scripts/run.sh": "true\n"})
    commit(home)
    home.write("skills/deploy/assets/logo.png", b"\x89PNG\0\3\4\5")
    (home.root / "skills/deploy/scripts/run.sh").chmod(0o755)
    commit(home)
    logo, script = only_skill(home).supporting
    assert [revision.binary.size for revision in logo.revisions] == [7, 8]
    assert [(r.action, r.executable) for r in script.revisions] == [("first-seen", False), ("mode-changed", True)]


def reviewed(home, act):
    """A review that leaves nothing but the counters, and the commit after it. Returns the time of its last call."""
    home.wait(hours=3)
    act(home.session().review(logs=False))
    at = home.now
    home.wait(hours=3)
    commit(home)
    return at


def test_committed_counters_date_each_patch(home):
    daily(home, "one")
    first = reviewed(home, lambda review: review.patch_skill("deploy", "one", "two"))
    second = reviewed(home, lambda review: review.patch_skill("deploy", "two", "three"))
    changes = only_skill(home).main.changes
    assert [(c.action, c.tool, c.inferred, c.is_dated) for c in changes] == [
        ("patched", "skill_manage", True, True)
    ] * 2
    assert [change.at for change in changes] == pytest.approx([first, second], abs=2)


@pytest.mark.parametrize(("by_hand", "actions"), [(False, ["patched", "created"]), (True, ["unexplained"] * 2)])
def test_counted_patches_explain_several_files_only_if_there_are_enough(home, by_hand, actions):
    def act(review):
        home.write(PATH, deploy("two")) if by_hand else review.patch_skill("deploy", "one", "two")
        review.write_skill_file("deploy", "references/why.md", "Because.\n")

    home.skills.usage("deploy", patch_count=0)
    daily(home, "one")
    reviewed(home, act)
    home.write("skills/deploy/references/why.md", "Since.\n")
    daily(home, "three")
    firsts = [file.changes[0] for file in only_skill(home).files]
    assert [(change.action, change.is_dated) for change in firsts] == [(action, False) for action in actions]


@pytest.mark.parametrize("is_patched", [False, True])
def test_a_count_that_a_supporting_file_used_up_is_no_patch_to_the_skill_s_text(home, is_patched):
    def act(review):
        review.create_skill("deploy", deploy("one"))
        home.wait(minutes=1)
        if is_patched:
            review.patch_skill("deploy", "one", "two")
        review.write_skill_file("deploy", "references/why.md", "Because.\n")

    reviewed(home, act)
    daily(home, "three")
    main = only_skill(home).main
    assert story(main)[:-1] == (["created unknown", "patched observed"] if is_patched else ["created observed"])
    assert is_patched or HintKind.MAY_HOLD_LATER in [hint.kind for hint in main.revisions[0].hints]


def test_a_committed_text_is_not_the_created_one_if_a_patch_was_counted_before_it(home):
    def act(review):
        review.create_skill("deploy", deploy("one"))
        home.wait(minutes=1)
        review.patch_skill("deploy", "one", "two")

    reviewed(home, act)
    reviewed(home, lambda review: review.patch_skill("deploy", "two", "three"))
    assert story(only_skill(home).main) == ["created unknown", "patched observed", "patched observed"]


def test_an_archive_adds_no_revision_to_what_the_commits_tell(home):
    home.skills.ship("gone")
    home.skills.ship("other")
    home.remove("skills/gone")
    home.remove("hermes-agent")
    daily(home, "one")
    archive = end_day(home)
    home.session().review(logs=False).patch_skill("deploy", "one", "two")
    home.skills.add("fresh")
    end_day(home)
    commit(home)
    home.remove("skills/fresh")
    daily(home, "three")
    daily(home, "two")
    end_day(home)
    kept, read = (
        {file.path: (texts(file), len(file.changes)) for file, *_ in profile_of(home, **options).files()}
        for options in ({"archive": archive}, {})
    )
    assert kept == read
    assert kept[PATH] == ([deploy(line) for line in ("one", "two", "three", "two")], 3)
