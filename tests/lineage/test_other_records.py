"""Records that only some releases or settings leave."""

import pytest

from examples.home_writer import skill_text
from examples.writer.disk import to_json
from tests.lineage.reading import deploy, only_skill, patch, profile_of, story, texts

PATH = "skills/deploy/SKILL.md"


@pytest.mark.parametrize(
    ("opening", "kind"),
    [
        ('[IMPORTANT: The "deploy" skill is auto-loaded. Use it.]', "auto-loaded"),
        (
            '[IMPORTANT: The user has invoked the "b" skill bundle, so.]\n\n[Loaded as part of the "b" skill bundle.]',
            "invoked",
        ),
        ('[IMPORTANT: The user stacked two.]\n\n[Loaded as part of the stacked skill invocation "deploy".]', "invoked"),
    ],
    ids=["channel", "bundle", "stack"],
)
def test_a_skill_pasted_into_a_message_is_a_use_and_a_witness(home, opening, kind):
    home.skills.add("deploy", deploy("two"))
    home.session().user(f"{opening}\n\n{deploy('one')}\n[Skill directory: {home.absolute('skills/deploy')}]\n\nGo.")
    skill = only_skill(home)
    assert (texts(skill.main), [use.kind for use in skill.uses]) == ([deploy("one"), deploy("two")], [kind])


def test_with_inline_shell_a_view_is_not_a_change(home):
    home.config(skills={"inline_shell": True})
    home.skills.ship("deploy", deploy("Today is !`date`."))
    view = home.skills.view("deploy") | {"content": deploy("Today is Tuesday.")}
    home.session().call("skill_view", {"name": "deploy"}, view)
    assert story(only_skill(home).main) == ["shipped observed"]


def test_a_call_that_hermes_masked_is_never_taken_for_the_exact_text(home):
    chat = home.session()
    chat.call("skill_manage", {"action": "create", "name": "deploy", "content": deploy("PIN=***")}, {"success": True})
    home.skills.add("deploy", deploy("PIN=4711"))
    assert texts(only_skill(home).main) == [deploy("PIN=4711")]
    chat.edit_skill("deploy", deploy("No PIN."))
    created = only_skill(home).main.revisions[0]
    assert (created.certainty, created.masked) == ("replayed", True)


def test_one_patch_call_can_update_add_and_delete_files(home):
    home.skills.ship("deploy", "one\n", {"old.md": "Old.\n"})
    main, old, new = (home.absolute(f"skills/deploy/{name}") for name in ("SKILL.md", "old.md", "new.md"))
    request = f"*** Update File: {main}\n-one\n+two\n*** Add File: {new}\n+New.\n*** Delete File: {old}\n*** End Patch"
    result = {"success": True, "diff": f"--- a/{main}\n+++ b/{main}\n@@ -1 +1 @@\n-one\n+two\n"}
    home.session().call("patch", {"mode": "patch", "patch": request}, result)
    home.skills.add("deploy", "two\n", {"new.md": "New."})
    home.remove("skills/deploy/old.md")
    changes = [(change.action, change.tool, change.text) for file in only_skill(home).files for change in file.changes]
    assert changes == [("patched", "patch", "two\n"), ("created", "patch", "New."), ("deleted", "patch", None)]


def test_a_review_file_of_hermes_0_13_gives_the_review_s_calls_and_words(home):
    home.skills.ship("deploy", deploy("one"))
    chat = home.session()
    chat.user("Hello.")
    home.wait(minutes=1)
    call = {"id": "c1", "function": {"name": "skill_manage", "arguments": to_json(patch("one", "two"))}}
    messages = [
        {"role": "user", "content": "Hello."},
        {"role": "user", "content": "Review the conversation above and learn from it."},
        {"role": "assistant", "content": "Worth keeping.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": '{"success": true}'},
    ]
    times = dict.fromkeys(("session_start", "last_updated"), home.clock.local("%Y-%m-%dT%H:%M:%S"))
    name = f"sessions/session_{home.clock.local('%Y%m%d_%H%M%S')}_abcdef.json"
    home.write_json(name, {"session_id": chat.id, "platform": "cli", "messages": messages, **times})
    home.replace(PATH, "one", "two")
    [change] = only_skill(home).main.changes
    assert (change.actor, change.inferred, change.rationale.text) == ("background-review", False, "Worth keeping.")


def test_a_skill_with_two_names_has_one_chain_and_both_counters(home):
    home.skills.add("deploy", skill_text("ship-it", "one\n"))
    home.skills.usage("ship-it", use_count=2)
    chat = home.session()
    chat.call("skill_view", {"name": "ship-it"}, {"success": True, "content": skill_text("ship-it", "one\n")})
    chat.patch_skill("deploy", "one", "two")
    skill = only_skill(home)
    assert story(skill.main) == ["first-seen observed", "patched observed"]
    assert (skill.counters.uses, skill.counters.patches) == (2, 1)


def test_of_two_skills_with_one_name_a_patch_goes_to_the_one_that_it_fits(home):
    home.skills.add("a/deploy", deploy("apples"))
    home.skills.add("b/deploy", deploy("ripe pears"))
    home.session().call("skill_manage", patch("pears", "ripe pears"), {"success": True})
    assert [len(skill.main.changes) for skill in profile_of(home).skills] == [0, 1]


def test_a_dated_backup_of_memory_is_a_witness(home):
    home.write(f"memories/MEMORY.md.bak.{home.now:.0f}", "Old.")
    home.wait(days=1)
    home.memory.write("New.")
    [memory] = profile_of(home).memories
    assert texts(memory.file) == ["Old.", "New."]
