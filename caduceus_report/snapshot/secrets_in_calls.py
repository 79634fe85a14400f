"""Secrets that no text gives away, but a tool call does: what a command printed, and what was typed in a browser."""

from collections.abc import Iterator
from contextlib import suppress

from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.parsers import leading_json
from caduceus_report.masking import BrowserStep, Masker, may_print_a_secret
from caduceus_report.model import COMMAND_TOOLS, Prompt, ToolCall, Transcript

_TYPING_TOOL = "browser_type"


def learn_from_calls(masker: Masker, body: Transcript | Prompt) -> None:
    calls = [call for message in body.messages for call in message.calls] if isinstance(body, Transcript) else []
    masker.learn_typed(_browser_steps(calls))
    for command, output in _commands_near_a_secret(calls):
        masker.learn_printed(command, output)


def _commands_near_a_secret(calls: list[ToolCall]) -> Iterator[tuple[str, str]]:
    """Each command or program that may have printed a secret, with its output."""
    for call in calls:
        if call.name in COMMAND_TOOLS and call.result and may_print_a_secret(call.arguments):
            with suppress(Unreadable):
                match leading_json(call.arguments)[0], leading_json(call.result)[0]:
                    case {"command": str(command)} | {"code": str(command)}, {"output": str(output)}:
                        yield command, output


def _browser_steps(calls: list[ToolCall]) -> Iterator[BrowserStep]:
    """Every step of a session that typed something in a browser."""
    steps = [call for call in calls if call.name.startswith("browser_")]
    for call in steps if any(call.name == _TYPING_TOOL for call in steps) else ():
        step = BrowserStep(call.result or "")
        with suppress(Unreadable):
            match call.name == _TYPING_TOOL and leading_json(call.arguments)[0]:
                case {"ref": str(ref), "text": str(text)}:
                    step = step._replace(ref=ref, text=text)
        yield step
