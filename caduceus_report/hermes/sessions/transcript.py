"""Turns rows into messages: each result joins its call, and each message gets the number that links point at."""

import re

from caduceus_report.hermes.sessions.results import approver_of, outcome_of, personal_text_in, result_fields
from caduceus_report.hermes.sessions.rows import Row
from caduceus_report.model import Message, Outcome, Role, Session, ToolCall, ToolUse

INSTRUCTION_MARK = "The user has provided the following instruction alongside the skill invocation: "
_CRON_PREAMBLE = re.compile(r"\[IMPORTANT: You are running as a scheduled cron job\..*?\]\s*\n", re.S)
_INVOKED = re.compile(r'\[IMPORTANT: The user has invoked the "/?([^"\n]+)"')
_AUTO_LOADED = re.compile(r'\[IMPORTANT: The "[^"\n]+" skill is auto-loaded')
_KANBAN_OPENING = re.compile(r"work kanban task (\S+)")
_ROLES = {"user": Role.USER, "tool": Role.TOOL}
_CRON_ID = re.compile(r"cron_(.+)_\d{8}_\d{6}")


def messages_of(rows: list[Row]) -> list[Message]:
    messages = []
    waiting: dict[str, list[ToolCall]] = {}  # ids repeat, so a result belongs to the nearest earlier call
    in_review = False
    for number, row in enumerate(rows):
        if row.role == "tool" and (calls := waiting.get(row.call_id) or waiting.get("")):
            _answer(calls, row)
            continue
        if row.role == "user":
            in_review = row.opens_review
        is_undone = not row.is_active and not row.is_compacted
        messages.append(Message(number, _role(row), row.at, row.text, row.reasoning, row.calls, is_undone, in_review))
        asked: dict[str, list[ToolCall]] = {}
        for call in row.calls:
            call.carries = personal_text_in(call)
            asked.setdefault(call.id, []).append(call)
        waiting |= asked
    return messages


def _role(row: Row) -> Role:
    if row.is_summary:
        return Role.SUMMARY
    if row.is_notice or row.opens_review:
        return Role.NOTICE
    return _ROLES.get(row.role, Role.ASSISTANT)


def _answer(calls: list[ToolCall], row: Row) -> None:
    """Give a result to its call, or to all the calls that went through the bridge together."""
    is_batch = len(calls) > 1 and all(call.bridged and call.id for call in calls)
    for result in _shared_out(row.text, len(calls)) if is_batch else [row.text]:
        call = calls.pop(0)
        call.result, call.finished_at = result, row.at
        call.outcome = outcome_of(call.name, result or row.text, row.disposition)
        call.approved_by = approver_of(call.name, result)


def _shared_out(result: str, calls: int) -> list[str]:
    """Split a result among its calls if it has as many parts, or else give it all to the first."""
    parts = result_fields(result).records("results")
    if len(parts) == calls:
        return [part.text("result") or part.as_text() for part in parts]
    return [result] + [""] * (calls - 1)


def summarise(session: Session, messages: list[Message]) -> None:
    """Fill in what only the messages can tell."""
    own = [message for message in messages if not message.in_review]
    session.message_count = len(own) + sum(bool(call.result) for message in own for call in message.calls)
    for message in own:
        for call in message.calls:
            use = session.tools.get(call.name) or session.tools.setdefault(call.name, ToolUse(message.number))
            use.calls += 1
            use.failures += call.outcome is Outcome.FAILED
    last_message_at = max((message.at for message in own if message.at), default=None)
    session.last_active_at = last_message_at or session.last_active_at
    opening = next((message.text for message in own if message.role is Role.USER), "")
    session.opening = "" if session.title else own_words(opening)
    if task := _KANBAN_OPENING.match(opening):
        session.task_id = task[1]
    if job := _CRON_ID.fullmatch(session.id):
        session.job_id = job[1]


def own_words(text: str) -> str:
    """A user's message without the skill text and the preamble that Hermes puts before it."""
    if not text.startswith("[IMPORTANT: "):
        return text.strip()
    if INSTRUCTION_MARK not in text and (command := _INVOKED.match(text)):
        return f"/{command[1]}"
    if _AUTO_LOADED.match(text):
        return text.rstrip().rpartition("\n\n")[2]  # nothing marks where the skill's notes end and the message begins
    return _CRON_PREAMBLE.sub("", text.rpartition(INSTRUCTION_MARK)[2]).strip()
