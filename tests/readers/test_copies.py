"""Compaction and branching store old messages again."""

import json

import pytest

from caduceus_report.model import Role
from tests.readers.homes import read


def copy_rows(home, source, target, **changes):
    for row in home.state.execute("SELECT * FROM messages WHERE session_id = ? ORDER BY id", (source.id,)):
        fresh = {"id": None, "session_id": target.id, "timestamp": home.clock.tick()}
        home.state.insert("messages", **dict(row) | fresh | changes)


def test_a_row_stored_three_times_is_one_message_and_one_edit(home):
    home.skills.keeps_ledger = False
    home.skills.ship("deploy", "Wait 30s.\n")
    chat = home.session()
    chat.user("Fix it.")
    chat.patch_skill("deploy", "30s", "90s")
    chat.compact("First summary.")
    chat.compact("Second summary.")
    seen = read(home)
    assert [call.name for call in seen.calls(chat)] == ["skill_manage"]
    assert seen.sessions[chat.id].copy_count == 4
    assert [revision.text for revision in seen.profile.skills[0].files[0].revisions] == ["Wait 30s.\n", "Wait 90s.\n"]


@pytest.mark.parametrize("mark", ["...[truncated]", "⟪HERMES-CONTEXT-COMPRESSION: 995 left out⟫"])
def test_a_copy_that_was_cut_short_gives_way_to_the_whole_original(home, mark):
    chat = home.session()
    call_id = chat.call("write", {"content": "long " * 200}, "written")
    chat.compact("Summary.", keep=0)
    cut = json.dumps({"content": f"long {mark}"})
    chat.assistant("", tool_calls=[{"id": call_id, "function": {"name": "write", "arguments": cut}}])
    chat.message("tool", "[write] a digest", tool_call_id=call_id)
    [call] = read(home).calls(chat)
    assert (json.loads(call.arguments), call.result) == ({"content": "long " * 200}, "written")


def test_saying_yes_twice_is_two_messages_even_after_a_compaction(home):
    chat = home.session()
    chat.user("yes")
    chat.assistant("Sure?")
    chat.compact("Summary.", keep=1)
    chat.user("Go on.")
    chat.user("yes")
    assert read(home).texts(chat) == ["yes", "Sure?", "[CONTEXT COMPACTION] Summary.", "Go on.", "yes"]


def test_a_call_made_again_with_the_same_id_and_another_result_is_no_copy(home):
    chat = home.session()
    call = [{"id": "call_0", "function": {"name": "clock", "arguments": "{}"}}]
    for time in ("09:00", "10:00"):
        chat.user(f"Is it {time}?")
        chat.assistant("", tool_calls=call)
        chat.message("tool", time, tool_call_id="call_0")
        chat.compact(f"Asked at {time}.", keep=0)
    assert [call.result for call in read(home).calls(chat)] == ["09:00", "10:00"]


def test_a_branch_shows_only_what_it_added(home):
    parent = home.session()
    parent.user("Plan it.")
    parent.terminal("ls")
    branch = parent.child(kind="branched")
    copy_rows(home, parent, branch)
    branch.user("Another way.")
    seen = read(home)
    assert (seen.texts(branch), len(seen.calls(parent))) == (["Another way."], 1)


def test_a_subagent_given_its_parents_words_keeps_them(home):
    parent = home.session()
    parent.user("Find the logs.")
    child = parent.child()
    copy_rows(home, parent, child)
    assert read(home).texts(child) == ["Find the logs."]


def test_an_inactive_row_is_undone_unless_it_was_carried_forward(home):
    chat = home.session()
    chat.user("Never mind.", active=0)
    chat.user("Carried.", active=0)
    chat.user("[CONTEXT COMPACTION] Summary.")
    chat.user("Carried.")
    assert [(message.role, message.undone) for message in read(home).messages(chat)] == [
        (Role.USER, True),
        (Role.USER, False),
        (Role.SUMMARY, False),
    ]


def test_rows_that_share_a_uid_are_one_message(home):
    chat = home.session()
    home.state.execute("ALTER TABLE messages ADD COLUMN message_uid TEXT")
    for text, uid in (("First.", "a"), ("Second.", "b"), ("First, reworded.", "a")):
        chat.user(text, message_uid=uid)
    assert read(home).texts(chat) == ["First.", "Second."]
