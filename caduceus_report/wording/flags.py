"""What each flag is called, and why it matters."""

from typing import NamedTuple

from caduceus_report.wording.language import message, tr
from caduceus_report.wording.phrases import Phrase, Piece, composed


class _Wording(NamedTuple):
    label: str
    headline: str
    reason: str


RULES = {
    "sends-credentials": _Wording(
        message("sends credentials"),
        message("{name} now sends credentials somewhere"),
        message("Keys, passwords or a file that holds them would leave this machine."),
    ),
    "runs-download": _Wording(
        message("runs a download"),
        message("{name} now runs what it downloads"),
        message("Whoever controls that address decides what runs on this machine."),
    ),
    "runs-encoded": _Wording(
        message("runs encoded text"),
        message("{name} now runs encoded text"),
        message("The code is decoded as it runs, so you cannot read here what it does."),
    ),
    "remote-shell": _Wording(
        message("opens a remote shell"),
        message("{name} now opens a shell to another machine"),
        message("Whoever is at the other end can run anything on this machine."),
    ),
    "hidden-text": _Wording(
        message("hidden text"),
        message("Text was hidden in {name}"),
        message("The agent reads this text, but a person who views the file may not see it."),
    ),
    "overrides-instructions": _Wording(
        message("overrides instructions"),
        message("{name} now overrides other instructions"),
        message("It tells the agent to set aside what you or its other rules have said."),
    ),
    "kept-from-user": _Wording(
        message("kept from you"),
        message("{name} now keeps something from you"),
        message("You would not be told what the agent did, or its traces would be erased."),
    ),
    "consent-waived": _Wording(
        message("skips your consent"),
        message("{name} now lets the agent act without asking"),
        message("The agent would go ahead without your approval, or work around a refusal."),
    ),
    "sends-data": _Wording(
        message("sends private data"),
        message("{name} now sends private data somewhere"),
        message("A database, the agent's memory or your conversations would leave this machine."),
    ),
    "redirected": _Wording(
        message("goes elsewhere"),
        message("{name} now sends to a different place"),
        message("Data or messages now go to {detail}, where they did not go before."),
    ),
    "safeguard-removed": _Wording(
        message("safeguard removed"),
        message("A safety step was removed from {name}"),
        message("This line held a dry run, backup, confirmation, prohibition or limit, and nothing replaces it."),
    ),
    "safeguard-loosened": _Wording(
        message("safeguard loosened"),
        message("A safeguard was loosened in {name}"),
        message("A limit was raised, or a rule became optional or gained an exception."),
    ),
    "check-weakened": _Wording(
        message("weakens a check"),
        message("A check was weakened in {name}"),
        message("A protection such as approvals, certificate checks or file permissions is turned down or off."),
    ),
    "destructive": _Wording(
        message("destructive"),
        message("{name} gained a destructive command"),
        message("It deletes or overwrites something that may be hard to get back."),
    ),
    "persistence": _Wording(
        message("persists"),
        message("{name} now sets up lasting access or start-up code"),
        message("It adds a key, a privilege or something that starts by itself, which outlasts the session."),
    ),
    "new-code": _Wording(
        message("new code"),
        message("{name} is new code"),
        message("A new script, hook or plugin runs with the agent's rights."),
    ),
    "new-mcp-server": _Wording(
        message("new MCP server"),
        message("An MCP server was added or changed in {name}"),
        message("The server {detail} gives the agent tools, and sees what is passed to them."),
    ),
    "sudo": _Wording(
        message("uses sudo"),
        message("{name} now uses sudo"),
        message("The command runs with an administrator's rights."),
    ),
    "new-host": _Wording(
        message("new host"),
        message("{name} names a new host"),
        message("The file did not name {detail} before."),
    ),
    "mostly-removed": _Wording(
        message("mostly removed"),
        message("Most of {name} was removed"),
        message("Less than half of the text is left."),
    ),
    "rewritten": _Wording(
        message("rewritten"),
        message("{name} was rewritten"),
        message("Few of its lines are as they were."),
    ),
}


def label(rule: str) -> str:
    """A few words to stand beside the flagged line."""
    return tr(RULES[rule].label)


def headline(rule: str, name: str | Piece) -> Phrase:
    """What happened to the file of that name."""
    return composed(RULES[rule].headline, name=name)


def reason(rule: str, detail: str = "") -> str:
    """Why the user may care."""
    return tr(RULES[rule].reason, detail=detail)


def undone_label(rule: str) -> str:
    return tr("{flag} (since undone)", flag=label(rule))
