import json

import pytest

from caduceus_report.model import Outcome, Personal, Pricing, Relation, Role, Tokens
from examples.home_writer import START
from tests.readers.homes import read


def stored_call(name, arguments, call_id="call_1"):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def test_a_conversation_is_read_in_order_with_each_result_beside_its_call(home):
    with home.session("Disk space", source="telegram") as chat:
        chat.user("How full is it?")
        chat.terminal("df", "91%", why="Let me look.", reasoning="df will tell.")
        chat.assistant("Nearly full.")
    seen = read(home)
    session, (question, look, answer) = seen.sessions[chat.id], seen.messages(chat)
    assert (session.title, session.source, session.started_at) == ("Disk space", "telegram", START)
    assert (session.message_count, session.call_count, session.last_active_at) == (4, 1, answer.at)
    assert [message.role for message in (question, look, answer)] == [Role.USER, Role.ASSISTANT, Role.ASSISTANT]
    assert (look.text, look.reasoning, json.loads(look.calls[0].result)["output"]) == (
        "Let me look.",
        "df will tell.",
        "91%",
    )


def test_a_session_with_no_title_goes_by_the_users_own_words(home):
    home.skills.add("digest")
    run = home.job("Digest", "Sum up the day.", skills=["digest"]).run("Quiet.")
    home.state.update("sessions", run.id, title=None)
    assert read(home).sessions[run.id].name == "Sum up the day."


@pytest.mark.parametrize(
    ("result", "outcome"),
    [
        ({"exit_code": 0, "error": None}, Outcome.OK),
        ({"exit_code": 2}, Outcome.FAILED),
        ({"success": False}, Outcome.FAILED),
        ({"success": True, "staged": True}, Outcome.STAGED),
        ("Error executing tool", Outcome.FAILED),
        ('{"error": "no"}\n\n[Tool loop warning: again]', Outcome.FAILED),
        (
            '<untrusted_tool_result source="web">\nA notice.\n\n{"error": "no"}\n</untrusted_tool_result>',
            Outcome.FAILED,
        ),
        ("[Tool execution cancelled]", Outcome.SKIPPED),
        ("[Old tool output cleared]", Outcome.UNKNOWN),
        (None, Outcome.UNKNOWN),
    ],
)
def test_the_outcome_of_a_call_is_read_from_its_result(home, result, outcome):
    chat = home.session()
    chat.call("terminal", {"command": "ls"}, result)
    assert [call.outcome for call in read(home).calls(chat)] == [outcome]


def test_a_repeated_call_id_is_answered_by_the_nearest_result(home):
    chat = home.session()
    for result in (None, "second", "third"):
        chat.assistant("", tool_calls=[stored_call("clock", "{}")])
        if result:
            chat.message("tool", result, tool_call_id="call_1")
    assert [call.result for call in read(home).calls(chat)] == [None, "second", "third"]


def test_calls_without_ids_are_answered_in_order_and_a_result_without_a_call_is_kept(home):
    chat = home.session()
    chat.assistant("", tool_calls=[{"name": "first", "arguments": "{}"}, {"name": "second", "arguments": {"a": 1}}])
    for result in ("one", "two", "stray"):
        chat.message("tool", result)
    asked, stray = read(home).messages(chat)
    assert [(call.name, call.result) for call in asked.calls] == [("first", "one"), ("second", "two")]
    assert (stray.role, stray.text) == (Role.TOOL, "stray")


def test_a_call_through_the_bridge_has_the_real_tools_name(home):
    chat = home.session()
    chat.bridged_call("open_ticket", {"title": "Disk"}, "opened")
    [call] = read(home).calls(chat)
    assert (call.name, json.loads(call.arguments), call.bridged) == ("open_ticket", {"title": "Disk"}, True)


def test_several_calls_through_the_bridge_each_get_their_own_result(home):
    chat = home.session()
    calls = [{"name": "ping", "arguments": {}}, {"name": "pong", "arguments": "{}"}]
    chat.call("tool_call", {"calls": calls}, {"results": [{"result": "fine"}, {"error": "down"}]})
    assert [(c.name, c.outcome) for c in read(home).calls(chat)] == [("ping", Outcome.OK), ("pong", Outcome.FAILED)]


@pytest.mark.parametrize(
    "columns",
    [
        {"reasoning_content": "Think."},
        {"reasoning_content": " ", "reasoning_details": [{"type": "encrypted", "data": "x"}, {"summary": "Think."}]},
    ],
)
def test_reasoning_is_found_in_whichever_column_has_it(home, columns):
    chat = home.session()
    chat.assistant("Done.", **columns)
    assert read(home).messages(chat)[0].reasoning == "Think."


def test_what_hermes_put_in_the_conversation_is_not_taken_for_the_user(home):
    chat = home.session()
    chat.message("session_meta", None)
    chat.message("system", "Rules.")
    chat.user("[System: carry on]")
    chat.user("Switched.", display_kind="model_switch")
    chat.user("The build ended.", display_kind="process_complete")
    for opening in ("[IMPORTANT: Background", "[ASYNC DELEGATION", "[Planning state preserved", "Cronjob Response:"):
        chat.user(f"{opening} and so on")
    chat.user("Hello.")
    assert [message.role for message in read(home).messages(chat)] == [Role.NOTICE] * 8 + [Role.USER]


def test_a_change_after_a_notice_is_explained_by_the_users_words(home):
    home.skills.ship("deploy", "Wait 30s.\n")
    chat = home.session()
    chat.user("[OUT-OF-BAND USER MESSAGE, just now]\nWait longer.\n[/OUT-OF-BAND USER MESSAGE]", display_kind="steer")
    chat.user("[IMPORTANT: Background process 7 ended.]")
    chat.patch_skill("deploy", "30s", "90s")
    seen = read(home)
    assert seen.texts(chat)[0] == seen.profile.skills[0].main.revisions[-1].rationale.text == "Wait longer."


@pytest.mark.parametrize(
    ("kind", "relation"),
    [
        ("delegate", Relation.SUBAGENT),
        ("branched", Relation.BRANCH),
        ("reset", Relation.RESET),
        ("compression", Relation.CONTINUATION),
    ],
)
def test_a_child_session_knows_how_it_came_from_its_parent(home, kind, relation):
    parent = home.session()
    child = parent.child(kind=kind)
    session = read(home).sessions[child.id]
    assert (session.parent_id, session.relation) == (parent.id, relation)


def test_an_unmarked_child_that_began_before_a_compression_is_a_subagent(home):
    parent = home.session()
    early = home.session(parent_session_id=parent.id)
    home.wait(minutes=10)
    late = parent.child(kind="compression")
    sessions = read(home).sessions
    assert (sessions[early.id].relation, sessions[late.id].relation) == (Relation.SUBAGENT, Relation.CONTINUATION)


@pytest.mark.parametrize(("key", "relation"), [("chat:1", Relation.RESET), (None, Relation.SUBAGENT)])
def test_an_unmarked_child_in_the_chat_of_a_parent_that_went_idle_is_a_reset(home, key, relation):
    parent = home.session(session_key="chat:1")
    parent.end("idle")
    child = home.session(parent_session_id=parent.id, session_key=key)
    assert read(home).sessions[child.id].relation is relation


def test_a_cycle_of_parents_is_cut(home):
    home.session(id="a", parent_session_id="b")
    home.session(id="b", parent_session_id="a")
    assert [session.parent_id is None for session in read(home).profile.sessions] == [True, False]


def test_extra_spending_adds_to_a_sessions_counters_and_its_own_is_not_counted_twice(home):
    chat = home.session()
    chat.spend(1000, 100, cached=50, cost=0.5)
    chat.spend(200, 10, cost=0.25, task="compression")
    session = read(home).sessions[chat.id]
    assert (session.tokens, session.cost, session.pricing) == (Tokens(1200, 110, 50), 0.75, Pricing.ESTIMATED)
    assert [part.purpose for part in session.usage] == ["", "compression"]


@pytest.mark.parametrize(
    ("columns", "cost", "pricing"),
    [
        ({"estimated_cost_usd": 0.0, "cost_status": "unknown"}, None, Pricing.UNKNOWN),
        ({"estimated_cost_usd": 0.0}, None, Pricing.UNKNOWN),
        ({"estimated_cost_usd": 0.0, "cost_status": "included"}, 0, Pricing.INCLUDED),
        ({"estimated_cost_usd": 0.4, "cost_status": "unknown"}, 0.4, Pricing.PARTIAL),
        ({"estimated_cost_usd": 0.4, "actual_cost_usd": 0.3, "cost_status": "actual"}, 0.3, Pricing.ACTUAL),
    ],
)
def test_a_cost_of_zero_is_a_price_only_where_hermes_says_so(home, columns, cost, pricing):
    chat = home.session(input_tokens=10, **columns)
    session = read(home).sessions[chat.id]
    assert (session.cost, session.pricing) == (cost, pricing)


def test_a_counter_that_cannot_be_read_is_unknown_and_not_zero(home):
    chat = home.session(input_tokens="many")
    seen = read(home)
    assert seen.sessions[chat.id].tokens is None
    assert seen.problems == ["state.db: sessions, row 1: input_tokens is not a usable number"]


def test_a_call_that_touches_memory_or_the_soul_is_marked(home):
    home.soul("Be brief.")
    chat = home.session()
    chat.remember("Likes tea.")
    chat.read_file("SOUL.md")
    chat.terminal("ls")
    assert [call.carries for call in read(home).calls(chat)] == [[Personal.MEMORY], [Personal.SOUL], []]


def test_who_was_chatting_is_collected_for_masking(home):
    home.session(source="telegram", user_id=48151623, origin_json={"chat_name": "Invented Family"})
    assert read(home).profile.identities == ["48151623", "Invented Family"]


def test_every_session_of_a_recorded_home_is_read_without_a_problem(recorded):
    profiles = recorded.snapshot.profiles
    assert set(recorded.truth["sessions"]) <= {session.id for profile in profiles for session in profile.sessions}
    assert [source for profile in profiles for source in profile.sources if source.is_faulty] == []


def test_a_soul_whose_legacy_section_the_prompt_lacks_has_not_changed(home):
    home.soul("Be brief.\n\n## Messaging other agents\n\nAn old protocol.\n\n## Tone\n\nDry.\n")
    home.wait(hours=1)
    home.session(prompt="Be brief.\n\n## Tone\n\nDry.\n\nYou run on Hermes Agent.").user("Hello.")
    assert len(read(home).profile.soul.file.revisions) == 1
