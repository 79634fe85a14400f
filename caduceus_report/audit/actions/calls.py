"""Finds the actions in a session's tool calls."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from caduceus_report.audit.actions.action import ActionKind, AgentAction
from caduceus_report.audit.flags import Flag, paths
from caduceus_report.audit.flags.hosts import hosts_in
from caduceus_report.audit.flags.passages import Syntax
from caduceus_report.audit.flags.script import flags_of_write, read_script
from caduceus_report.audit.tool_calls import object_in
from caduceus_report.model import Outcome, Place, ToolCall, Transcript

_SCRIPTS = {"terminal": ("command", Syntax.SHELL), "execute_code": ("code", Syntax.CODE)}
_FILE_TOOLS = ("write_file", "patch")
_WEB_TOOLS = ("web_", "browser_", "vision_")
_PATCHED_FILE = re.compile(r"^\*\*\* *(?:Update|Add|Delete|Move) +File: *(?:.{1,1000} -> *)?(.+)", re.M)
_OUTCOMES = {Outcome.STAGED: Outcome.WAITING}

_Effect = tuple[ActionKind, str, list[Flag]]


class Circumstances(NamedTuple):
    """What a transcript does not say of its session: the home's paths, the working folder, and who was there."""

    homes: tuple[str, ...]
    folder: str
    unattended: bool


def can_act(tool: str) -> bool:
    return tool in _SCRIPTS or tool in _FILE_TOOLS or tool.startswith(_WEB_TOOLS)


def actions_in(transcript: Transcript, circumstances: Circumstances) -> list[AgentAction]:
    """A session's actions, in order. A call that was cancelled before it began is none."""
    return [
        AgentAction(
            kind,
            target,
            call.name,
            Place(transcript.id, message.number, index),
            message.at or call.finished_at,
            _OUTCOMES.get(call.outcome, call.outcome),
            call.approved_by,
            circumstances.unattended or message.in_review,
            flags,
        )
        for message in transcript.messages
        for index, call in enumerate(message.calls)
        if can_act(call.name) and call.outcome is not Outcome.SKIPPED and not call.withheld
        for kind, target, flags in _effects(call, circumstances)
    ]


def _effects(call: ToolCall, circumstances: Circumstances) -> Iterator[_Effect]:
    arguments = object_in(call.arguments)
    if call.name in _SCRIPTS:
        yield from _effects_of_script(call, arguments, circumstances)
    elif call.name in _FILE_TOOLS:
        result = object_in(call.result)
        named = _texts(arguments, "path") or _PATCHED_FILE.findall("".join(_texts(arguments, "patch")))
        for path in _outside(_texts(result, "resolved_path") or named, circumstances.folder, circumstances.homes):
            yield ActionKind.FILE, path, flags_of_write(path)
    else:
        urls = [
            url if "://" in url else f"https://{url}" for url in _texts(arguments, "url") + _texts(arguments, "urls")
        ]
        hosts = (host for url in urls + _texts(arguments, "image_url") for host in hosts_in(url)[:1])
        yield from ((ActionKind.HOST, host, []) for host in dict.fromkeys(hosts))


def _effects_of_script(call: ToolCall, arguments: dict[str, Any], circumstances: Circumstances) -> Iterator[_Effect]:
    field, syntax = _SCRIPTS[call.name]
    source = "\n".join(_texts(arguments, field)) if arguments else call.arguments
    script = read_script(source, syntax)
    folder = paths.under(circumstances.folder, "".join(_texts(arguments, "workdir")))
    yield ActionKind.COMMAND, source, list(script.flags)
    yield from ((ActionKind.FILE, path, []) for path in _outside(list(script.files), folder, circumstances.homes))
    yield from ((ActionKind.HOST, host, []) for host in script.hosts)


def _texts(fields: dict[str, Any], name: str) -> list[str]:
    value = fields.get(name)
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str) and item]


def _outside(written: list[str], folder: str, homes: tuple[str, ...]) -> list[str]:
    """Those of the paths that are not known to lie in the home, whose files have histories of their own."""
    full = dict.fromkeys(paths.under(folder, path.strip()) for path in written)
    return [path for path in full if not paths.normal(path.replace("\\", "/")).startswith(homes)]
