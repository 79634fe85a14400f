"""The words for what the agent did to the machine."""

from collections.abc import Mapping

from caduceus_report.model import Approver, Outcome
from caduceus_report.wording.language import message, tr, trn
from caduceus_report.wording.terms import Terms
from caduceus_report.wording.words import joined

TITLES = Terms(
    {
        "hosts": message("Hosts"),
        "folders": message("Folders"),
        "asked": message("Needed approval"),
        "latest": message("Latest actions"),
        "sessions": message("Actions by session"),
    }
)
KINDS = Terms({"command": message("command"), "file": message("file"), "host": message("host")})
_OUTCOMES = Terms(
    {
        Outcome.FAILED: message("failed"),
        Outcome.DENIED: message("denied; it did not run"),
        Outcome.WAITING: message("waits for approval"),
        Outcome.UNKNOWN: message("outcome unknown"),
    }
)
_APPROVERS = Terms({Approver.USER: message("approved by you"), Approver.MODEL: message("approved by a model")})


def outcome(word: Outcome, kind: str) -> str:
    return (
        {"file": tr("written"), "host": tr("reached")}.get(kind, tr("ran")) if word is Outcome.OK else _OUTCOMES[word]
    )


def approval(approver: Approver | None) -> str:
    return _APPROVERS[approver] if approver else tr("approved by nobody")


def presence(unattended: bool) -> str:
    return tr("unattended") if unattended else tr("in a conversation")


def totals(found: Mapping[str, int]) -> str:
    """Sum up the counts of each kind of action."""
    amounts = _amounts(found)
    return tr("The agent ran {command}, wrote {file} outside its home, and reached {host}.", **amounts)


def counts(found: Mapping[str, int]) -> str:
    return joined(amount for kind, amount in _amounts(found).items() if found[kind]) or tr("nothing ran")


def _amounts(found: Mapping[str, int]) -> dict[str, str]:
    return {
        "command": trn("{count} command", "{count} commands", found["command"]),
        "file": trn("{count} file", "{count} files", found["file"]),
        "host": trn("{count} host", "{count} hosts", found["host"]),
    }


def unseen(sessions: int) -> str:
    return trn(
        "{count} session may have more actions: its messages are left out, or could not be read.",
        "{count} sessions may have more actions: their messages are left out, or could not be read.",
        sessions,
    )


def no_sessions() -> str:
    return tr("This home holds no record of sessions, so what the agent did is unknown.")


def none_found() -> str:
    return tr("No such action is on record.")
