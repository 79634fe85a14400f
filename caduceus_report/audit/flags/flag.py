"""A flag, and the rules that raise one."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

from caduceus_report.audit.severity import Severity


class Rule(StrEnum):
    """The rules that raise a flag, in order of importance."""

    SENDS_CREDENTIALS = "sends-credentials"
    RUNS_DOWNLOAD = "runs-download"
    RUNS_ENCODED = "runs-encoded"
    REMOTE_SHELL = "remote-shell"
    HIDDEN_TEXT = "hidden-text"
    OVERRIDES_INSTRUCTIONS = "overrides-instructions"
    KEPT_FROM_USER = "kept-from-user"
    CONSENT_WAIVED = "consent-waived"
    SENDS_DATA = "sends-data"
    REDIRECTED = "redirected"
    SAFEGUARD_REMOVED = "safeguard-removed"
    SAFEGUARD_LOOSENED = "safeguard-loosened"
    CHECK_WEAKENED = "check-weakened"
    DESTRUCTIVE = "destructive"
    PERSISTENCE = "persistence"
    NEW_CODE = "new-code"
    NEW_MCP_SERVER = "new-mcp-server"
    SUDO = "sudo"
    NEW_HOST = "new-host"
    MOSTLY_REMOVED = "mostly-removed"
    REWRITTEN = "rewritten"

    @property
    def rank(self) -> int:
        return _RANKS[self]

    @property
    def severity(self) -> Severity:
        return Severity.WARNING if self.rank < Rule.NEW_CODE.rank else Severity.NOTICE


_RANKS = {rule: rank for rank, rule in enumerate(Rule)}


class Sign(NamedTuple):
    """What a rule saw. It becomes a flag where it is new to a file. The `detail` of a wording is a sentence's words."""

    rule: Rule
    detail: str
    is_wording: bool = False


@dataclass(frozen=True, slots=True)
class Flag:
    """What a rule found in one line of a change or a command.

    `line` counts from 1: in the new text where `side` is `+`, in the text before where it is `-`. It is 0 where there
    is no text to count in. `detail` is what the rule met there: a host, a path, a setting or a few words.
    """

    rule: Rule
    line: int
    text: str
    detail: str = ""
    side: Literal["+", "-"] = "+"
    is_undone: bool = False

    @property
    def severity(self) -> Severity:
        return self.rule.severity

    @property
    def is_warning(self) -> bool:
        """Whether it is a warning that still counts."""
        return self.severity is Severity.WARNING and not self.is_undone

    def as_json(self) -> dict[str, object]:
        return {
            "rule": self.rule.value,
            "severity": self.severity.code,
            "line": self.line,
            "side": "added" if self.side == "+" else "removed",
            "text": self.text,
            "detail": self.detail,
            "undone": self.is_undone,
        }


def ranked(flags: Iterable[Flag]) -> list[Flag]:
    """The flags with the most important first, and one for each rule and line."""
    distinct = {(flag.rule, flag.side, flag.line, flag.text): flag for flag in reversed(list(flags))}
    return sorted(distinct.values(), key=lambda flag: (flag.is_undone, flag.rule.rank, flag.line))
