"""What the calls in a transcript prove."""

import pytest

from caduceus_report.model import Voice
from examples.home_writer import skill_text
from tests.lineage.reading import deploy, only_skill, patch, profile_of, setbacks, story, texts


def batch(chat, operations, result, applied, **arguments):
    """Of the operations, the first `applied` reach the disk."""
    for operation in operations[:applied]:
        chat.home.skills.manage({**arguments, **operation}, session_id=chat.id)
    chat.call("skill_manage", {"operations": operations, **arguments}, result, why="All at once.")


def test_patches_are_replayed_and_confirmed_by_the_disk(home):
    home.skills.ship("ops/deploy", deploy("one", "two"))
    chat = home.session()
    chat.patch_skill("deploy", "one", "1", why="Shorter.")
    chat.patch_skill("deploy", "two", "2")
    skill = only_skill(home)
    assert story(skill.main) == ["shipped observed", "patched confirmed", "patched observed"]
    assert texts(skill.main) == [deploy("one", "two"), deploy("1", "two"), deploy("1", "2")]
    first = skill.main.revisions[1]
    assert (first.actor, first.place.session_id, first.rationale.text) == ("agent", chat.id, "Shorter.")
    assert skill.status == "patched"


def test_one_chain_can_span_releases_with_different_rules(home):
    chat = home.session()
    chat.create_skill("deploy", deploy("  a", "  b", "  c", "  d", "end"))
    flattened, indented = deploy("a", "B", "  c", "  d", "end"), deploy("a", "B", "  c", "  D", "end")
    chat.skill_manage(patch("a\nb", "a\nB"), becomes=flattened)
    chat.skill_manage(patch("c\nd", "c\nD"), becomes=indented)
    chat.patch_skill("deploy", "end", "stop")
    main = only_skill(home).main
    assert texts(main)[1:3] == [flattened, indented]
    assert story(main)[1:3] == ["patched confirmed"] * 2


@pytest.mark.parametrize(
    ("said_earlier", "why", "expected"),
    [
        ("Looking.", {"why": "Said.", "reasoning": "Thought."}, ("Said.", Voice.MESSAGE)),
        ("Looking.", {"reasoning": "Thought."}, ("Thought.", Voice.REASONING)),
        ("Looking.", {}, ("Looking.", Voice.EARLIER)),
        ("", {}, ("Write it down.", Voice.USER)),
    ],
)
def test_the_rationale_is_the_nearest_words_of_the_turn(home, said_earlier, why, expected):
    chat = home.session()
    chat.assistant("From the turn before.")
    chat.user("Write it down.")
    chat.terminal("ls", why=said_earlier)
    chat.create_skill("deploy", **why)
    rationale = only_skill(home).main.revisions[0].rationale
    assert (rationale.text, rationale.voice) == expected


@pytest.mark.parametrize(
    ("call", "result", "setback"),
    [
        (patch("one", "1"), {"success": False, "error": "No."}, "failed"),
        (patch("one", "1"), '{"error": "No."}\n\n[Tool loop warning: again]', "failed"),
        (patch("one", "1"), "[Tool execution cancelled by the user]", "skipped"),
        (patch("one", "1"), "Error executing tool 'skill_manage': no space", "unknown"),
        (patch("one", "1"), None, "unknown"),
        (patch("one", "1"), {"success": True, "staged": True, "pending_id": "0a0a0a0a"}, "staged"),
        (patch("one", "1...[truncated]"), {"success": True}, "cut-short"),
    ],
)
def test_a_call_that_changed_nothing_is_an_attempt(home, call, result, setback):
    home.skills.ship("deploy", deploy("one"))
    home.session().call("skill_manage", call, result)
    skill = only_skill(home)
    assert (skill.status, story(skill.main), setbacks(skill.main)) == ("untouched", ["shipped observed"], [setback])


@pytest.mark.parametrize("result", [None, "Error executing tool 'skill_manage': late", "[Old tool output cleared]"])
def test_a_call_with_no_clear_result_counts_once_a_text_shows_it(home, result):
    home.skills.ship("deploy", deploy("one", "two"))
    chat = home.session()
    chat.call("skill_manage", patch("one", "1"), result)
    home.replace(home.skills.path("deploy"), "one", "1")
    chat.patch_skill("deploy", "two", "2")
    main = only_skill(home).main
    assert (texts(main)[1:], main.attempts) == ([deploy("1", "two"), deploy("1", "2")], [])


@pytest.mark.parametrize("arguments", ['{"action":"delete","name":"deploy"}' * 2, '{"action":"edit","name":"dep'])
def test_arguments_that_are_not_json_make_no_revision(home, arguments):
    home.skills.ship("deploy")
    chat = home.session()
    chat.assistant("", tool_calls=[{"id": "a", "function": {"name": "skill_manage", "arguments": arguments}}])
    chat.message("tool", '{"success": true}', tool_call_id="a")
    assert story(only_skill(home).main) == ["shipped observed"]


def test_a_call_that_compaction_stored_three_times_is_one_revision(home):
    home.skills.ship("deploy", deploy("one"))
    chat = home.session()
    chat.patch_skill("deploy", "one", "one more")
    chat.compact("So far.")
    chat.compact("And since.")
    assert texts(only_skill(home).main) == [deploy("one"), deploy("one more")]


def test_later_shapes_of_a_call_are_read(home):
    home.skills.ship("deploy", deploy("one"))
    chat, done = home.session(), {"success": True}
    chat.call("skill_manage", {"action": "patch", "name": "deploy", "content": deploy("a a")}, done)
    chat.bridged_call("skill_manage", patch("a a", "zz zz"), done)
    chat.call("skill_manage", patch("zz", "y", replace_all="true"), done)
    home.write(home.skills.path("deploy"), deploy("y y"))
    assert texts(only_skill(home).main)[1:] == [deploy("a a"), deploy("zz zz"), deploy("y y")]


def test_a_batch_makes_a_revision_for_each_operation(any_home):
    any_home.skills.ship("deploy", deploy("one", "two"))
    operations = [
        {"action": "patch", "old_string": "one", "new_string": "1"},
        {"action": "create", "name": "undo", "category": "ops", "content": skill_text("undo")},
        {"action": "write_file", "file_path": "references/a.md", "file_content": "A\n"},
        {"action": "patch", "old_string": "two", "new_string": "2"},
    ]
    batch(any_home.session(), operations, {"success": True, "operations_applied": 4}, 4, name="deploy")
    patched, created = profile_of(any_home).skills
    assert texts(patched.main) == [deploy("one", "two"), deploy("1", "two"), deploy("1", "2")]
    assert (created.path, created.status, story(created.main)) == ("skills/ops/undo", "created", ["created observed"])
    assert story(patched.supporting[0]) == ["created observed"]
    changes = [change for file in (*patched.files, created.main) for change in file.changes]
    assert [change.rationale.text for change in changes] == ["All at once."] * 4


def roll_back(chat):
    chat.home.skills.ship("deploy", deploy("one", "two"))
    operations = [patch("one", "1"), patch("missing", "x"), patch("two", "2")]
    batch(chat, operations, {"success": False, "error": "No match.", "failed_index": 1}, 1)
    chat.home.write("skills/deploy/SKILL.md", deploy("one", "two"))


def test_a_batch_that_fails_leaves_only_attempts_even_if_the_ledger_lists_a_part(any_home):
    roll_back(any_home.session())
    skill = only_skill(any_home)
    assert (skill.status, story(skill.main)) == ("untouched", ["shipped observed"])
    assert sorted(setbacks(skill.main)) == ["failed", "rolled-back", "skipped"]


def test_a_retry_after_a_rollback_gets_the_revision(any_home):
    chat = any_home.session()
    roll_back(chat)
    chat.patch_skill("deploy", "one", "1", why="Once more, alone.")
    [change] = only_skill(any_home).main.changes
    assert (change.text, change.rationale.text) == (deploy("1", "two"), "Once more, alone.")


def test_a_rolled_back_call_is_not_blamed_for_the_same_edit_by_somebody_else(home):
    roll_back(home.session())
    home.wait(days=1)
    home.replace("skills/deploy/SKILL.md", "one", "1")
    [change] = only_skill(home).main.changes
    assert (change.actor, change.place) == ("unknown", None)


def test_what_a_failed_rollback_left_is_a_revision(any_home):
    any_home.skills.ship("deploy", deploy("one"))
    result = {"success": False, "error": "No match. ROLLBACK FAILED", "failed_index": 1}
    batch(any_home.session(), [patch("one", "1"), patch("missing", "x")], result, 1)
    [change] = only_skill(any_home).main.changes
    assert (change.text, change.rationale.text) == (deploy("1"), "All at once.")


def approve(home, pending_id, call):
    home.wait(hours=2)
    home.remove(f"pending/skills/{pending_id}.json")
    home.skills.manage(call)


@pytest.mark.parametrize(
    "call",
    [patch("one", "1"), {"action": "edit", "name": "deploy", "content": deploy("1")}, {"action": "delete"}],
    ids=lambda call: call["action"],
)
def test_a_staged_call_waits_and_is_a_revision_once_approved(any_home, call):
    any_home.skills.ship("deploy", deploy("one"))
    chat, call = any_home.session(), {"name": "deploy", **call}
    pending_id = chat.stage("skill_manage", call, why="May I?")
    assert setbacks(only_skill(any_home).main) == ["waiting"]
    approve(any_home, pending_id, call)
    main = only_skill(any_home).main
    [change] = main.changes
    assert (change.approved, change.place.session_id, change.rationale.text) == (True, chat.id, "May I?")
    assert main.attempts == []


def test_no_text_is_confirmed_where_an_approval_may_have_come_before_or_after_a_patch(home):
    home.skills.ship("deploy", deploy("one", "two"))
    approve(home, home.session().stage("skill_manage", patch("one", "1")), patch("one", "1"))
    home.session().patch_skill("deploy", "two", "2")
    main = only_skill(home).main
    assert story(main) == ["shipped observed", "patched replayed", "patched observed"]
    assert texts(main)[1] == deploy("1", "two")
    assert main.revisions[-1].hints[0].kind == "order-unknown"


def test_a_skill_that_is_deleted_and_made_again_is_one_chain(any_home):
    chat = any_home.session()
    chat.create_skill("ops/deploy", deploy("one"))
    chat.delete_skill("deploy")
    chat.create_skill("ops/deploy", deploy("two"))
    skill = only_skill(any_home)
    assert (skill.status, texts(skill.main)) == ("created", [deploy("one"), None, deploy("two")])


def test_a_deleted_skill_keeps_its_files_and_names_what_absorbed_it(any_home):
    chat = any_home.session()
    chat.create_skill("ops/deploy", deploy("one"))
    chat.write_skill_file("deploy", "references/a.md", "A\n")
    chat.delete_skill("deploy", absorbed_into="release")
    skill = only_skill(any_home)
    assert (skill.path, skill.status, skill.main.last_text) == ("skills/ops/deploy", "deleted", deploy("one"))
    assert skill.main.revisions[-1].absorbed_into == "release"
    assert texts(skill.supporting[0]) == ["A\n", None]


def test_a_supporting_file_has_its_own_chain_and_leaves_the_status_alone(any_home):
    any_home.skills.ship("deploy", files={"references/a.md": "one\n"})
    chat = any_home.session()
    chat.patch_skill("deploy", "one", "two", file_path="references/a.md")
    chat.skill_manage({"action": "remove_file", "name": "deploy", "file_path": "references/a.md"})
    any_home.wait(days=1)
    chat.write_skill_file("deploy", "references/a.md", "three\n")
    skill = only_skill(any_home)
    assert (skill.status, texts(skill.supporting[0])) == ("untouched", ["one\n", "two\n", None, "three\n"])
    assert [change.action for change in skill.supporting[0].changes] == ["patched", "deleted", "created"]


def test_file_tools_make_revisions_that_count_as_drift(home):
    home.skills.ship("deploy", deploy("one"))
    chat, path = home.session(), home.skills.path("deploy")
    chat.write_file(path, deploy("two"))
    chat.patch_file(path, "two", "three")
    chat.patch_file(path, "three", "four")
    skill = only_skill(home)
    assert [(change.tool, change.text) for change in skill.main.changes] == [
        ("write_file", deploy("two")),
        ("patch", deploy("three")),
        ("patch", deploy("four")),
    ]
    assert skill.status == "drifted"


def test_a_terminal_command_is_only_a_hint(home):
    home.skills.ship("deploy", deploy("one"))
    command = "sed -i s/one/1/ ~/.hermes/skills/deploy/SKILL.md"
    home.session().terminal(command, writes={"skills/deploy/SKILL.md": deploy("1")})
    [change] = only_skill(home).main.changes
    assert (change.action, change.actor, change.place) == ("unexplained", "unknown", None)
    assert [hint.detail for hint in change.hints] == [command]


def test_a_chain_of_300_patches_is_whole(any_home):
    any_home.skills.ship("deploy", deploy("step 0."))
    chat = any_home.session()
    with any_home.state.held():
        for n in range(300):
            chat.patch_skill("deploy", f"step {n}.", f"step {n}!\nstep {n + 1}.", why=f"Reason {n}")
    changes = only_skill(any_home).main.changes
    assert [change.rationale.text for change in changes] == [f"Reason {n}" for n in range(300)]
    assert [change.text.split()[-1] for change in changes] == [f"{n + 1}." for n in range(300)]
    assert {change.certainty for change in changes} <= {"confirmed", "observed"}


@pytest.mark.parametrize("line", ["Do ***not*** skip it.", "Above.\n\n***\n\nBelow.", "Wait...then go."])
def test_markdown_and_prose_are_not_taken_for_a_mask_of_hermes(home, line):
    home.skills.add("deploy")
    chat = home.session()
    chat.write_file("skills/deploy/SKILL.md", deploy(line))
    chat.write_file("skills/deploy/SKILL.md", deploy("later"))
    revision = only_skill(home).main.revisions[-2]
    assert (revision.text, revision.certainty, revision.masked) == (deploy(line), "observed", False)


def test_a_pasted_skill_is_not_quoted_as_the_user_s_reason(home):
    home.skills.add("deploy", deploy("one"))
    chat = home.session()
    chat.invoke_skill("deploy")
    chat.patch_skill("deploy", "one", "two")
    profile = profile_of(home)
    assert profile.skills[0].main.revisions[-1].rationale.text == profile.sessions[0].opening == "/deploy"


def test_the_reason_given_in_a_channel_follows_its_auto_loaded_skill(home):
    home.skills.add("deploy", deploy("one"))
    chat = home.session(source="telegram")
    folder = home.absolute("skills/deploy")
    pasted = f'[IMPORTANT: The "deploy" skill is auto-loaded.]\n\n{deploy("one")}\n[Skill directory: {folder}]'
    chat.user(f"{pasted}\n\nPlease count on.")
    chat.patch_skill("deploy", "one", "two")
    assert profile_of(home).skills[0].main.revisions[-1].rationale.text == "Please count on."
