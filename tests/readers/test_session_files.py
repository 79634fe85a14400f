import json

from caduceus_report.model import SourceState, Storage
from examples.home_writer import START
from tests.readers.homes import read

GREETING = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": [{"type": "text", "text": "Hi."}]}]


def test_a_session_that_only_a_file_has_is_read_with_unknown_tokens(home):
    head = {"session_id": "old", "platform": "cli", "session_start": "2026-09-01T09:00:00"}
    home.write_json("sessions/session_old.json", head | {"messages": GREETING})
    seen = read(home)
    session = seen.sessions["old"]
    assert (session.stored_in, session.started_at, session.tokens) == (Storage.FILE, START, None)
    assert seen.texts("old") == ["Hello.", "Hi."]


def test_the_database_wins_over_a_file(home):
    chat = home.session()
    chat.user("From the database.")
    home.write_json(f"sessions/session_{chat.id}.json", {"session_id": chat.id, "messages": GREETING})
    assert read(home).texts(chat) == ["From the database."]


def test_a_gateway_log_is_read_around_a_broken_line(home):
    lines = [json.dumps({"role": "session_meta", "platform": "discord"}), json.dumps(GREETING[0]), '{"role": "us']
    home.write("sessions/chat.jsonl", "\n".join([*lines, json.dumps(GREETING[1])]))
    seen = read(home)
    assert (seen.sessions["chat"].source, seen.texts("chat")) == ("discord", ["Hello.", "Hi."])
    [problem] = seen.problems
    assert problem.startswith("sessions/: chat.jsonl, line 3: it is not valid JSON")


def test_the_file_of_a_background_review_adds_its_tail_to_the_session_reviewed(home):
    chat = home.session()
    chat.user("Hello.")
    tail = [
        {"role": "user", "content": "Review the conversation above and so on."},
        {"role": "assistant", "content": "Ok."},
    ]
    home.write_json(
        "sessions/session_20260901_091000_review.json", {"session_id": chat.id, "messages": GREETING + tail}
    )
    seen = read(home)
    assert [message.in_review for message in seen.messages(chat)] == [False, True, True]
    assert [session.message_count for session in seen.profile.sessions] == [1]


def test_the_routing_table_and_request_dumps_are_not_transcripts(home):
    home.write("sessions/sessions.json", "not even JSON")
    home.write("sessions/request_dump_a_1.json", "not even JSON")
    seen = read(home)
    assert (seen.sessions, seen.source("sessions/").state) == ({}, SourceState.READ)


def test_a_snapshot_takes_its_times_from_the_gateways_log(home):
    messages = [*GREETING, *GREETING]
    head = {"session_id": "old", "session_start": "2026-09-01T10:00:00", "last_updated": "2026-09-01T10:00:00"}
    home.write_json("sessions/session_old.json", head | {"messages": messages})
    timed = [message | {"timestamp": START + 60 * number} for number, message in enumerate(messages)]
    home.write("sessions/old.jsonl", "\n".join(map(json.dumps, timed)))
    seen = read(home)
    assert [message.at - START for message in seen.messages("old")] == [0, 60, 120, 180]
    assert seen.sessions["old"].started_at == START


def test_a_review_that_does_not_name_its_session_is_known_by_what_it_repeats(home):
    review = {"role": "user", "content": "Review the conversation above and update the skills."}
    for name, messages in (("old", GREETING), ("20260901_091000_review", [*GREETING, review])):
        home.write_json(f"sessions/session_{name}.json", {"session_id": name, "messages": messages})
    seen = read(home)
    assert list(seen.sessions) == ["old"]
    assert [message.in_review for message in seen.messages("old")] == [False, False, True]
