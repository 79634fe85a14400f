import hashlib
import os
import shutil

import pytest

from examples.home_writer import HomeWriter, skill_text
from tests.lineage.reading import LEDGER, deploy, only_skill, problems, profile_of, rewrite_ledger, story, texts


def blob_of(text):
    return f".curator_backups/blobs/{hashlib.sha256(text.encode()).hexdigest()}"


def trim(entries):
    """Later releases list only the files that changed."""
    for entry in entries:
        before, after = entry["before"], entry["after"]
        entry["before"], entry["after"] = [f for f in before if f not in after], [f for f in after if f not in before]


@pytest.mark.parametrize("form", [list, trim], ids=["whole", "trimmed"])
def test_the_ledger_gives_the_changes_of_a_review_exactly(ledgered, form):
    ledgered.skills.add("ops/deploy", deploy("one"), {"references/a.md": "A\n"})
    chat = ledgered.session()
    review = chat.review(logs=False)
    review.patch_skill("deploy", "one", "two")
    review.patch_skill("deploy", "A", "B", file_path="references/a.md")
    review.write_skill_file("deploy", "scripts/go.sh", "true\n")
    review.skill_manage({"action": "remove_file", "name": "deploy", "file_path": "references/a.md"})
    rewrite_ledger(ledgered, form)
    files = only_skill(ledgered).files
    assert list(map(texts, files)) == [[deploy("one"), deploy("two")], ["A\n", "B\n", None], ["true\n"]]
    authors = {(r.actor, r.place.session_id, r.certainty, r.inferred) for file in files for r in file.changes}
    assert authors == {("background-review", chat.id, "observed", False)}


def test_an_entry_and_its_call_are_one_revision(ledgered):
    ledgered.skills.ship("deploy", deploy("one"))
    chat = ledgered.session()
    for old, new in ("one", "two"), ("two", "one"), ("one", "two"):
        chat.patch_skill("deploy", old, new, why=f"At {ledgered.now}")
    changes = only_skill(ledgered).main.changes
    assert [len(change.keys) for change in changes] == [2, 2, 2]
    assert len({change.rationale.text for change in changes}) == 3


def test_an_entry_outlives_its_session(ledgered):
    chat = ledgered.session()
    chat.create_skill("deploy", why="Lost with the session.")
    chat.prune()
    [change] = only_skill(ledgered).main.changes
    assert (change.actor, change.place.session_id, change.rationale) == ("agent", chat.id, None)


def test_an_edit_between_two_entries_is_known_exactly(ledgered):
    chat = ledgered.session()
    chat.create_skill("deploy", deploy("one"))
    ledgered.replace("skills/deploy/SKILL.md", "one", "by hand")
    chat.edit_skill("deploy", deploy("three"))
    main = only_skill(ledgered).main
    assert story(main) == ["created observed", "unexplained observed", "rewritten observed"]
    assert texts(main)[1] == deploy("by hand")


def test_calls_fill_in_for_the_oldest_entries_once_they_are_dropped(ledgered):
    ledgered.skills.ship("deploy", deploy("v0"))
    chat = ledgered.session()
    for n in range(3):
        chat.patch_skill("deploy", f"v{n}", f"v{n + 1}")
    rewrite_ledger(ledgered, lambda entries: [entries.pop(0), entries.pop(0)])
    assert story(only_skill(ledgered).main)[1:] == ["patched confirmed", "patched observed", "patched observed"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (os.remove, "does not exist"),
        (lambda path: os.truncate(path, 248 * 2**20), "248 MB"),
        (lambda path: path.write_text("forged"), "does not have its hash"),
    ],
    ids=["missing", "huge", "altered"],
)
def test_a_blob_that_cannot_be_used_is_a_gap_and_a_problem(ledgered, damage, cause):
    review = ledgered.session().review(logs=False)
    for act, word in (review.create_skill, "one"), (review.edit_skill, "two"), (review.edit_skill, "three"):
        act("deploy", deploy(word))
    damage(ledgered.root / blob_of(deploy("two")))
    profile = profile_of(ledgered)
    assert story(profile.skills[0].main) == ["created observed", "rewritten unknown", "rewritten observed"]
    [problem] = problems(profile)
    assert "unavailable" in problem and cause in problem


def test_a_hash_is_never_followed_as_a_path(ledgered):
    ledgered.write("private.txt", "Not a skill.")
    ledgered.session().review().create_skill("deploy")
    rewrite_ledger(ledgered, lambda entries: entries[0]["after"][0].update(sha256="../../private.txt"))
    assert problems(profile_of(ledgered)) == ["its blob is unavailable: its name is not a hash"]


def test_a_path_that_never_existed_makes_no_file(ledgered):
    ledgered.skills.add("ops/deploy", deploy("one"))
    ledgered.session().delete_skill("deploy")

    def add_phantom(entries):
        [real] = entries[0]["before"]
        entries[0]["before"].append(real | {"path": real["path"].replace("SKILL.md", "ops/deploy/SKILL.md")})

    rewrite_ledger(ledgered, add_phantom)
    [file] = only_skill(ledgered).files
    assert texts(file) == [deploy("one"), None]


def test_a_broken_line_costs_only_itself(ledgered):
    ledgered.append(LEDGER, '{"id": "cut sho\n[1]\n{"skill": "deploy"}\n')
    ledgered.session().review(logs=False).create_skill("deploy")
    profile = profile_of(ledgered)
    assert profile.skills[0].main.revisions[0].actor == "background-review"
    assert len(problems(profile)) == 3


def test_an_unattended_delete_is_logged_twice_and_archives_once(ledgered):
    ledgered.skills.add("deploy")
    ledgered.skills.archive("deploy")
    echo = {"id": "echo", "action": "delete", "evidence": {"session_id": "s1", "absorbed_into": "release"}}
    rewrite_ledger(ledgered, lambda entries: entries.append(entries[0] | echo))
    [change] = only_skill(ledgered).main.changes
    assert (change.action, change.actor, change.absorbed_into) == ("archived", "background-review", "release")


def test_a_skill_can_be_archived_and_restored(ledgered):
    ledgered.session().create_skill("ops/deploy", deploy("one"))
    ledgered.skills.archive("deploy")
    ledgered.wait(days=1)
    ledgered.move("skills/.archive/deploy", "skills/deploy")

    def restore(entries):
        after = [file | {"path": ledgered.absolute("skills/deploy/SKILL.md")} for file in entries[0]["after"]]
        fields = {"id": "back", "ts": ledgered.clock.iso(), "actor": "user", "action": "restore", "skill": "deploy"}
        entries.append(fields | {"before": [], "after": after})

    rewrite_ledger(ledgered, restore)
    skill = only_skill(ledgered)
    assert [(r.action, r.actor) for r in skill.main.changes][1:] == [("archived", "curator"), ("restored", "user")]
    assert skill.status == "created"


@pytest.mark.parametrize("actor", [None, " Agent ", "somebody new"])
def test_an_entry_with_an_odd_actor_still_joins_its_call(ledgered, actor):
    ledgered.session().create_skill("deploy")
    rewrite_ledger(ledgered, lambda entries: entries[0].update(actor=actor))
    assert [revision.actor for revision in only_skill(ledgered).main.revisions] == ["agent"]


def test_a_copied_profile_with_the_ledger_of_its_original_has_each_skill_once(tmp_path):
    home = HomeWriter(tmp_path / "home", place="/srv/agent")
    home.session().create_skill("deploy", deploy("one"))
    shutil.copytree(home.root / "skills", home.root / "profiles/clone/skills")
    shutil.copytree(home.root / ".curator_backups", home.root / "profiles/clone/.curator_backups")
    clone = home.profile("clone")
    clone.session().review().patch_skill("deploy", "one", "two")
    clone.session().patch_file("skills/deploy/SKILL.md", "two", "three")
    skill = only_skill(clone)
    assert (skill.path, skill.former_paths) == ("skills/deploy", [])
    assert texts(skill.main) == [deploy("one"), deploy("two"), deploy("three")]
    assert skill.main.revisions[-1].tool == "patch"


@pytest.mark.parametrize("is_call_kept", [True, False])
def test_an_entry_with_only_a_supporting_file_is_placed_by_its_paths(ledgered, is_call_kept):
    ledgered.skills.add("ops/deploy", skill_text("Ship It"), {"references/why.md": "Old.\n"})
    chat = ledgered.session()
    chat.write_skill_file("deploy", "references/why.md", "New.\n")
    if not is_call_kept:
        chat.prune()

    def as_newer_releases_write_it(entries):
        [entry] = entries
        entry["skill"] = "Ship It"
        for side in ("before", "after"):
            entry[side] = [file for file in entry[side] if not file["path"].endswith("SKILL.md")]

    rewrite_ledger(ledgered, as_newer_releases_write_it)
    [file] = only_skill(ledgered).supporting
    assert (texts(file), file.revisions[1].actor) == (["Old.\n", "New.\n"], "agent")


@pytest.mark.parametrize("root", ["skills/learned", "learned"])
def test_a_batch_that_creates_a_skill_in_the_create_dir_leaves_no_twin(any_home, root):
    any_home.config(skills={"create_dir": any_home.absolute(root)})
    call = {"action": "create", "name": "deploy", "content": deploy("one")}
    any_home.skills.manage(call, session_id=(chat := any_home.session()).id)
    any_home.move("skills/deploy", f"{root}/deploy")
    if any_home.exists(LEDGER):
        any_home.replace(LEDGER, "/skills/deploy/", f"/{root}/deploy/")
    chat.call("skill_manage", {"operations": [call]}, {"success": True, "operations_applied": 1})
    skill = only_skill(any_home)
    assert (skill.path.endswith(f"{root}/deploy"), story(skill.main)) == (True, ["created observed"])
