"""What a stored tool call says: its fields, and its error."""

from contextlib import suppress
from typing import Any

import msgspec

from caduceus_report.audit.error_lines import last_error_line
from caduceus_report.model import ToolCall
from caduceus_report.wording.words import last_line


def object_in(text: str | None) -> dict[str, Any]:
    """The JSON object in a call's arguments or result, without what Hermes put around it. Empty if there is none."""
    text = text or ""
    if text.startswith("<untrusted_tool_result"):
        text = text.partition("\n\n")[2]
    for candidate in (text, text.partition("\n\n")[0]) if text.startswith("{") else ():
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(candidate, type=dict[str, Any])
    return {}


def error_of(call: ToolCall) -> str:
    """Say why a call failed: the tool's own message, or else the last error or line in the program's output."""
    fields = object_in(call.result)
    if own := fields.get("error") or fields.get("message") or (not fields and call.result):
        return str(own).strip()
    output = str(fields.get("output") or "")
    return last_line(last_error_line(output) or output) or (
        f"exit_code {fields['exit_code']}" if fields.get("exit_code") else ""
    )
