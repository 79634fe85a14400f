"""One thing that the agent did to the machine."""

from enum import StrEnum

import msgspec

from caduceus_report.audit.flags import Flag
from caduceus_report.model import Approver, Outcome, Place


class ActionKind(StrEnum):
    COMMAND = "command"
    FILE = "file"
    HOST = "host"


class AgentAction(msgspec.Struct, array_like=True, gc=False):
    """A command run, a file written or a host reached.

    `target` is a whole command, a path or a host. A command's files and hosts share its outcome, not its flags.
    """

    kind: ActionKind
    target: str
    tool: str
    place: Place
    at: float | None
    outcome: Outcome
    approved_by: Approver | None
    unattended: bool
    flags: list[Flag] = []

    @property
    def is_flagged(self) -> bool:
        return any(flag.is_warning for flag in self.flags)

    @property
    def has_run(self) -> bool:
        """Whether it may have had an effect, as one that failed half-way or left no result may."""
        return self.outcome not in (Outcome.DENIED, Outcome.WAITING)

    @property
    def needed_approval(self) -> bool:
        """Whether it is a command that Hermes itself took for dangerous."""
        return self.kind is ActionKind.COMMAND and (self.approved_by is not None or not self.has_run)

    @property
    def is_unapproved(self) -> bool:
        """Whether it is flagged, and ran with no person's approval."""
        return self.is_flagged and self.has_run and self.approved_by is not Approver.USER

    def as_json(self) -> dict[str, object]:
        return {
            "kind": self.kind.value,
            "target": self.target,
            "tool": self.tool,
            "session_id": self.place.session_id,
            "message": self.place.message,
            "call": self.place.call,
            "at": self.at,
            "outcome": self.outcome.value,
            "approval": self.approved_by and self.approved_by.value,
            "unattended": self.unattended,
            "flags": [flag.as_json() for flag in self.flags],
        }
