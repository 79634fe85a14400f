"""Reads from a tool call's result what became of the call, since no column says so."""

import re
from contextlib import suppress
from typing import Any

import msgspec

from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.parsers import leading_json, parse_json
from caduceus_report.hermes.io.records import Record
from caduceus_report.model import COMMAND_TOOLS, Approver, Outcome, Personal, ToolCall

_OLD_CUT_MARK = "...[truncated]"
_NEW_CUT_MARK = "HERMES-CONTEXT-COMPRESSION:"  # without its brackets, which JSON may escape
_CUT_ENDING = re.compile(rf"⟪{_NEW_CUT_MARK}[^⟪⟫]*⟫\Z")
_APPROVALS = {"approved by the user": Approver.USER, "auto-approved by smart approval": Approver.MODEL}
_NOT_RUN = ("[Tool execution cancelled", "[Tool execution skipped")
_CLEARED = ("[Duplicate tool output", "[Old tool output cleared", "[Result from earlier conversation")
_SIGNS = {
    "MEMORY.md": Personal.MEMORY,
    "USER.md": Personal.MEMORY,
    "memories": Personal.MEMORY,
    "SOUL.md": Personal.SOUL,
    "system_prompt": Personal.SYSTEM_PROMPT,
}
_MEMORY_TOOLS = ("memory", "honcho", "mem0", "hindsight", "supermemory")


class _Verdict(msgspec.Struct):
    success: Any = None
    error: Any = None
    exit_code: Any = None
    staged: Any = None
    status: Any = None


_read_verdict = msgspec.json.Decoder(_Verdict).decode


def outcome_of(tool: str, result: str, disposition: str = "") -> Outcome:
    if disposition == "none" or result.startswith(_NOT_RUN):
        return Outcome.SKIPPED
    if disposition == "unknown" or is_digest(tool, result):
        return Outcome.UNKNOWN
    try:
        verdict = _read_verdict(result)
    except (msgspec.DecodeError, RecursionError):
        verdict = _Verdict(*map(result_fields(result).fields.get, _Verdict.__struct_fields__))
    if tool in COMMAND_TOOLS and (held_back := _held_back(verdict)):
        return held_back
    if verdict.success is False or verdict.error or _unwrapped(result).startswith("Error"):
        return Outcome.FAILED
    if verdict.staged is True:
        return Outcome.STAGED
    return Outcome.FAILED if tool == "terminal" and verdict.exit_code else Outcome.OK


def _held_back(verdict: _Verdict) -> Outcome | None:
    """Whether Hermes's approval step kept a command from running. `execute_code` says so only in its error."""
    error = verdict.error if isinstance(verdict.error, str) else ""
    if verdict.status == "blocked" or error.startswith("BLOCKED"):
        return Outcome.DENIED
    is_asking = error.startswith("⚠") and "Asking the user for approval" in error
    return Outcome.WAITING if is_asking or verdict.status in ("pending_approval", "approval_required") else None


def approver_of(tool: str, result: str) -> Approver | None:
    """Who let a dangerous command through. Hermes's note names them after the reason, which can quote anything."""
    if tool not in COMMAND_TOOLS or '"approval"' not in result:
        return None
    verdict = result_fields(result).text("approval").rpartition(") and ")[2]
    return next((approver for words, approver in _APPROVALS.items() if words in verdict), None)


def is_cut(text: str) -> bool:
    """Whether compaction shortened this argument of a copied call."""
    return text.endswith(_OLD_CUT_MARK) or (text.endswith("⟫") and bool(_CUT_ENDING.search(text)))


def has_cut_arguments(call: ToolCall) -> bool:
    return _OLD_CUT_MARK in call.arguments or _NEW_CUT_MARK in call.arguments


def is_digest(tool: str, result: str) -> bool:
    """Whether compaction has put a one-line note in place of the result."""
    return result.startswith(_CLEARED) or result.startswith(f"[{tool}] ")


def result_fields(result: str | None) -> Record:
    """The JSON object in a result, without what Hermes wrapped around it or appended. Empty if there is none."""
    text = _unwrapped(result or "")
    if text.lstrip().startswith("{"):
        with suppress(Unreadable):
            return Record.of(leading_json(text)[0])
    return Record({})


def argument_fields(call: ToolCall) -> Record:
    with suppress(Unreadable):
        return Record.of(parse_json(call.arguments))
    return Record({})


def _unwrapped(result: str) -> str:
    return result.partition("\n\n")[2] if result.startswith("<untrusted_tool_result") else result


def personal_text_in(call: ToolCall) -> list[Personal]:
    carried = [kind for sign, kind in _SIGNS.items() if sign in call.arguments]
    if call.name.startswith(_MEMORY_TOOLS):
        carried.append(Personal.MEMORY)
    if call.name == "session_search":
        carried.append(Personal.OTHER_SESSIONS)
    return list(dict.fromkeys(carried)) if carried else carried
