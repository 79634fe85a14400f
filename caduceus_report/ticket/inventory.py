"""What a ticket holds and what it leaves out, in the same words on its first page and in the terminal."""

from typing import NamedTuple

from caduceus_report.model import Bundle, FileHistory, Personal, Ticket, Voice
from caduceus_report.wording.language import tr, trn
from caduceus_report.wording.tickets import PERSONAL


class Inventory(NamedTuple):
    inside: list[str]
    left_out: list[str]


def inventory_of(ticket: Bundle) -> Inventory:
    holds = (ticket.snapshot.ticket or Ticket()).holds
    personal = (Personal.MEMORY, Personal.SOUL)
    inside = [text for count, text in _counts(ticket) if count] + [PERSONAL[kind] for kind in personal if kind in holds]
    left_out = [
        *([] if ticket.transcripts else [tr("transcripts")]),
        *([] if ticket.prompts else [PERSONAL[Personal.SYSTEM_PROMPT]]),
        *(PERSONAL[kind] for kind in personal if kind not in holds),
    ]
    return Inventory([*inside, tr("the list of sources")], left_out)


def _counts(ticket: Bundle) -> list[tuple[int, str]]:
    profiles = ticket.snapshot.profiles
    tracked = [(file, kind, profile.name) for profile in profiles for file, kind, *_ in profile.files()]
    shown = {(key.profile, key.id) for key in ticket.transcripts}

    def total(part: str) -> int:
        return sum(len(getattr(profile, part)) for profile in profiles)

    scripts = sum(kind.is_code for _, kind, _ in tracked)
    revisions = sum(revision.text is not None for file, *_ in tracked for revision in file.revisions)
    quotes = sum(_quotes_in(file, profile, shown) for file, _, profile in tracked)
    tasks = sum(len(board.tasks) for board in ticket.snapshot.boards)
    return [
        (n := total("skills"), trn("{count} skill", "{count} skills", n)),
        (scripts, trn("{count} script", "{count} scripts", scripts)),
        (revisions, trn("{count} revision in full", "{count} revisions in full", revisions)),
        (quotes, trn("{count} reason quoted word for word", "{count} reasons quoted word for word", quotes)),
        (
            n := total("sessions"),
            trn(
                "{count} session title (with model, tokens and cost)",
                "{count} session titles (with model, tokens and cost)",
                n,
            ),
        ),
        (n := len(ticket.transcripts), trn("{count} transcript", "{count} transcripts", n)),
        (n := len(ticket.prompts), trn("{count} system prompt", "{count} system prompts", n)),
        (tasks, trn("{count} task", "{count} tasks", tasks)),
        (n := total("jobs"), trn("{count} job", "{count} jobs", n)),
        (n := total("plugins"), trn("{count} plugin", "{count} plugins", n)),
        (n := total("mcp_servers"), trn("{count} MCP server", "{count} MCP servers", n)),
        (n := total("hooks"), trn("{count} hook", "{count} hooks", n)),
        (n := total("pending"), trn("{count} staged write", "{count} staged writes", n)),
        (n := total("settings"), trn("{count} setting", "{count} settings", n)),
    ]


def _quotes_in(file: FileHistory, profile: str, shown: set[tuple[str, str]]) -> int:
    """The user's own words are quoted only from a session whose messages are shown."""
    records = [(record.rationale, record.place) for records in (file.revisions, file.attempts) for record in records]
    return sum(
        reason.voice is not Voice.USER or (place is not None and (profile, place.session_id) in shown)
        for reason, place in records
        if reason
    )
