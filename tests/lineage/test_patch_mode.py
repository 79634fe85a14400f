"""`patch` calls in the V4A format, and calls whose stored arguments differ from what ran."""

import pytest

from tests.lineage.reading import deploy, only_skill, patch, setbacks, story, texts


@pytest.fixture
def paths(home):
    home.skills.add("deploy", "one\n", {"a.md": "A.\n", "b.md": "B.\n"})
    return {name: home.absolute(f"skills/deploy/{name}.md") for name in ("SKILL", "a", "b", "c")}


def patched(home, request, **result):
    home.session().call("patch", {"mode": "patch", "patch": f"*** Begin Patch\n{request}\n*** End Patch"}, result)
    return {file.path.rpartition("/")[2]: file for file in only_skill(home).files}


def test_a_move_removes_one_file_and_makes_the_other(home, paths):
    home.move("skills/deploy/a.md", "skills/deploy/c.md")
    move = f"{paths['a']} -> {paths['c']}"
    files = patched(home, f"*** Move File: {move}", success=True, diff=f"# Moved: {move}")
    assert story(files["a.md"])[-1] == "deleted observed"
    assert [(made.action, made.actor, made.text) for made in files["c.md"].revisions] == [("created", "agent", "A.\n")]


def test_a_deleted_file_s_text_is_in_the_diff(home, paths):
    home.remove("skills/deploy/a.md")
    diff = f"--- a/{paths['a']}\n+++ /dev/null\n@@ -1 +0,0 @@\n-A.\n"
    assert texts(patched(home, f"*** Delete File: {paths['a']}", success=True, diff=diff)["a.md"]) == ["A.\n", None]


def update_both(paths):
    request = "\n".join(f"*** Update File: {paths[name]}\n-{name.upper()}.\n+New." for name in "ab")
    return request, f"--- a/{paths['a']}\n+++ b/{paths['a']}\n@@ -1 +1 @@\n-A.\n+New.\n"


def test_a_patch_applied_in_part_changes_the_files_that_its_diff_shows(home, paths):
    home.write("skills/deploy/a.md", "New.\n")
    request, diff = update_both(paths)
    files = patched(home, request, success=False, error="Apply phase failed: b.md is read-only", diff=diff)
    assert (texts(files["a.md"]), files["a.md"].revisions[-1].actor) == (["A.\n", "New.\n"], "agent")
    assert (texts(files["b.md"]), setbacks(files["b.md"])) == (["B.\n"], ["failed"])


def test_a_patch_that_fails_its_validation_changes_nothing(home, paths):
    files = patched(home, update_both(paths)[0], success=False, error="Patch validation failed")
    assert [(len(files[name].revisions), setbacks(files[name])) for name in ("a.md", "b.md")] == [(1, ["failed"])] * 2


def test_a_file_that_held_the_new_lines_already_gets_no_revision(home, paths):
    home.write("skills/deploy/a.md", "New.\n")
    request, diff = update_both(paths)
    assert patched(home, request, success=True, diff=diff)["b.md"].changes == []


@pytest.mark.parametrize("start", ["ship", "add"])
def test_escapes_that_hermes_repaired_are_not_written_into_a_revision(home, start):
    getattr(home.skills, start)("deploy", deploy('Say "wait".'))
    chat = home.session()
    home.replace(home.skills.path("deploy"), "wait", "go")
    chat.call("skill_manage", {"operations": [patch('Say \\"wait\\".', 'Say \\"go\\".')]}, {"success": True})
    chat.patch_skill("deploy", "Say", "Shout")
    assert texts(only_skill(home).main) == [deploy(line) for line in ('Say "wait".', 'Say "go".', 'Shout "go".')]


@pytest.mark.parametrize("mark", ["...[truncated]", "⟪HERMES-CONTEXT-COMPRESSION: 900 characters left out⟫"])
def test_a_call_that_compaction_cut_short_invents_no_text(home, mark):
    home.skills.add("deploy", deploy("one", "two"))
    arguments = {"action": "edit", "name": "deploy", "content": deploy("one") + mark}
    home.session().call("skill_manage", arguments, {"success": True})
    file = only_skill(home).main
    assert (texts(file), setbacks(file)) == ([deploy("one", "two")], ["cut-short"])


def test_a_cut_mark_that_the_model_itself_wrote_into_the_file_is_its_change(home):
    home.skills.ship("deploy", deploy("one"))
    home.session().edit_skill("deploy", text := deploy("two") + "...[truncated]")
    file = only_skill(home).main
    assert (texts(file)[-1], file.revisions[-1].actor, setbacks(file)) == (text, "agent", [])
