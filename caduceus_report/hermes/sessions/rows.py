"""One stored message in one shape, whether it comes from the database or from a file."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.parsers import parse_json
from caduceus_report.hermes.io.clock import Clock
from caduceus_report.hermes.io.records import Record
from caduceus_report.model import ToolCall, Why

COLUMNS = frozenset(
    """
    role content tool_calls tool_call_id tool_name timestamp reasoning reasoning_content reasoning_details active
    compacted effect_disposition display_kind _compressed_summary message_uid
    """.split()
)
REVIEW_OPENING = "Review the conversation above and "
_REVIEW_OPENINGS = tuple(REVIEW_OPENING + verb for verb in ("update ", "consider "))

_STRUCTURED = "\0json:"
_SUMMARY_OPENINGS = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]", "[PRIOR CONTEXT")
_NOTICE_OPENINGS = (
    "[System:",
    "[SYSTEM:",
    "[Your active task list",
    "[Planning state preserved",
    "[IMPORTANT: Background",
    "[ASYNC DELEGATION",
    "Cronjob Response:",
)
_NOTICE_KINDS = frozenset(
    """
    hidden auto_continue model_switch personality_switch internal_notification async_delegation_complete
    process_complete
    """.split()
)
_STEER = re.compile(r"\s*\[OUT-OF-BAND USER MESSAGE[^\n]*\n(.*)\n\[/OUT-OF-BAND USER MESSAGE\]\s*", re.S)
_DATA_URL = re.compile(r"data:([\w.+-]+/[\w.+-]+);base64,[A-Za-z0-9+/=]{2000,}")


@dataclass(slots=True)
class Row:
    role: str
    text: str = ""
    at: float | None = None
    reasoning: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    call_id: str = ""
    tool_name: str = ""
    disposition: str = ""
    uid: str = ""
    is_active: bool = True
    is_compacted: bool = False
    is_summary: bool = False
    is_notice: bool = False
    is_review_file: bool = False

    @property
    def opens_review(self) -> bool:
        return self.is_review_file or (self.role == "user" and self.text.startswith(_REVIEW_OPENINGS))


def read_row(record: Record, clock: Clock | None = None) -> Row:
    role, text = record.text("role"), _content(record)
    row = Row(role, text, record.time("timestamp", clock), uid=record.text("message_uid"))
    if not record.flag("active", default=True):
        row.is_active, row.is_compacted = False, record.flag("compacted")
    if role == "tool":
        row.call_id, row.tool_name = record.text("tool_call_id"), record.text("tool_name") or record.text("name")
        row.disposition = record.text("effect_disposition")
        return row
    row.is_summary = text.startswith(_SUMMARY_OPENINGS) or record.flag("_compressed_summary")
    if role == "user":
        row.is_notice = text.startswith(_NOTICE_OPENINGS) or record.text("display_kind") in _NOTICE_KINDS
        if steer := _STEER.fullmatch(text):  # the user's words in mid-turn, inside a frame of Hermes's
            row.text = steer[1]
    else:
        if not role.isidentifier():
            record.complain("role", Why.FIELD_NOT_ROLE)
        row.reasoning, row.calls = _reasoning(record), _calls(record)
        row.is_notice = role != "assistant" and not row.calls
    return row


def _content(record: Record) -> str:
    content = record.value("content")
    if isinstance(content, str) and content.startswith(_STRUCTURED):
        try:
            content = parse_json(content[len(_STRUCTURED) :])
        except Unreadable as error:
            record.complain("content", Why.FIELD_AS_STORED, error.cause)
            content = content[1:]
    if content is None:
        return ""
    text = content if isinstance(content, str) else _flattened(content)
    return _DATA_URL.sub(_placeholder, text) if len(text) > 2000 else text


def _flattened(content: Any) -> str:
    if isinstance(content, dict) and isinstance(content.get("content"), list):
        content = content["content"]
    return "\n\n".join(filter(None, map(_part, content if isinstance(content, list) else [content])))


def _part(part: Any) -> str:
    fields = Record(part if isinstance(part, dict) else {"text": part})
    if "text" in fields or not isinstance(part, dict):
        return fields.text("text")
    image = fields.value("image_url")
    address = Record(image).text("url") if isinstance(image, dict) else fields.text("image_url")
    if address.startswith("data:"):
        return _sized(address[5:40].partition(";")[0], len(address))
    return f"[image: {address}]" if address else fields.as_text()


def _placeholder(match: re.Match[str]) -> str:
    return _sized(match[1], len(match[0]))


def _sized(media_type: str, length: int) -> str:
    size = f"{length / 1e6:.1f} MB" if length >= 1e6 else f"{length / 1e3:.1f} kB"
    return f"[{media_type or 'image'}, {size}, not kept]"


def _reasoning(record: Record) -> str:
    text = record.text("reasoning").strip() or record.text("reasoning_content").strip()
    if text or "reasoning_details" not in record:
        return text
    details = record.quiet().records("reasoning_details")
    texts = (next(filter(None, map(item.text, ("summary", "thinking", "content", "text"))), "") for item in details)
    return "\n\n".join(filter(None, texts))


def _calls(record: Record) -> list[ToolCall]:
    if "tool_calls" not in record:
        return []
    entries = record.records("tool_calls")
    if not entries and (stored := record.text("tool_calls").strip()) not in ("", "[]", "null"):
        return [ToolCall("(unreadable call)", arguments=stored)]
    calls = []
    for entry in entries:
        function = entry.record("function") if "function" in entry else entry
        name, call_id = function.text("name") or "(unnamed)", entry.text("id") or entry.text("call_id")
        call = ToolCall(name, call_id, function.text("arguments"))
        calls += _unbridged(call) if name == "tool_call" else [call]
    return calls


def _unbridged(call: ToolCall) -> list[ToolCall]:
    """Give the one or several real calls for which the bridge tool `tool_call` stands."""
    with suppress(Unreadable):
        arguments = Record.of(parse_json(call.arguments))
        inner = arguments.records("calls") or [arguments]
        if all(item.text("name") for item in inner):
            return [ToolCall(item.text("name"), call.id, item.text("arguments"), bridged=True) for item in inner]
    return [call]
