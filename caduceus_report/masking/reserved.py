"""The words that our own logic reads. A listed value that happens to be one of them is masked only in free text."""

import re

from caduceus_report.masking.judgement import HERMES_ID
from caduceus_report.masking.spans import Span

_TOOLS = r"""terminal | process | execute_code | patch | memory | cronjob | clarify | delegate_task | session_search
    | tool_call | send_message | (?:read|write)_file | search_files | (?:skills?|web|browser|kanban)_[a-z_]+"""
_SETTINGS = r"""(?:model|memory|skills|curator|approvals|security|terminal|sessions|compression|context|plugins)
    (?:\.[a-z_]+)* | timezone | command_allowlist | hooks_auto_accept | yolo_mode"""
_VALUES = r"""true | false | smart | manual | deny | approve | allow | local | origin | default | user | agent | active
    | stale | archived | shell | gateway | stdio | http | utf-[\w-]+ | ascii | cp\d+ | gb\d+"""
_FIELDS = "name|schedule|skills|script|no_agent|model|provider|base_url|workdir|deliver|origin|prompt|description"

_WHOLE_TEXT = re.compile(rf"{_TOOLS} | {_SETTINGS} | {_VALUES}".encode(), re.VERBOSE)
_ANYWHERE = re.compile(
    rf"""(?:SKILL|SOUL|MEMORY|USER)\.md | config\.yaml | \b(?:skills|memories|scripts|plugins|hooks|sessions|cron/jobs)/
       | "[a-z_]+\\*":[ ]?(?:true|false|null)?
       | ^(?:{_SETTINGS}|{_FIELDS}):(?:[ ](?:{_VALUES})$)? | ^mcp_
       | {HERMES_ID.pattern} | \b[0-9a-f]{{12,64}}\b""".encode(),
    re.VERBOSE | re.MULTILINE,
)
_ORDINARY = re.compile(rb"[A-Za-z_./-]{1,24}|[0-9a-f]{1,7}")
_CHOICE = re.compile(rb'"(?:action|target|status|mode)\\*":[ ]?\\*"[a-z_]+\\*"')
_REACH = 80


def is_reserved(text: bytes, span: Span) -> bool:
    """Whether a known value is, at this place, a part of a tool's or a setting's name, a JSON key, a path or an id."""
    if not _ORDINARY.fullmatch(text, span.start, span.end):
        return False
    start, end = max(span.start - _REACH, 0), span.end + _REACH
    own_start = found + 2 if (found := text.rfind(b"\0\n", start, span.start)) >= 0 else 0
    if _WHOLE_TEXT.fullmatch(text, own_start, max(text.find(b"\n\0", span.end, end), 0)):
        return True
    words = (*_ANYWHERE.finditer(text, start, end), *_CHOICE.finditer(text, start, end))
    return any(word.start() <= span.start and span.end <= word.end() for word in words)
