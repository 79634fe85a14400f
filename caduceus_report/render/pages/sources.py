"""The Sources page, which for a ticket also says what went in."""

from caduceus_report.audit.scope import Scope
from caduceus_report.model import Private, Snapshot, Ticket, counted
from caduceus_report.render.writer import Writer


def write(writer: Writer, scope: Scope) -> None:
    ticket = scope.snapshot.ticket
    transcripts = sum(entry.has_transcript for index in writer.links.all for entry in index.sessions.values())
    contents = _contents(scope.snapshot, ticket, transcripts) if ticket else {}
    writer.page("sources.html", "sources.html", "sources", scope=scope, contents=contents)


def _contents(snapshot: Snapshot, ticket: Ticket, transcripts: int) -> dict[str, str]:
    profiles = snapshot.profiles
    counts = {
        "skill": sum(len(profile.skills) for profile in profiles),
        "session title": sum(len(profile.sessions) for profile in profiles),
        "transcript": transcripts,
        "task": sum(len(board.tasks) for board in snapshot.boards),
        "job": sum(len(profile.jobs) for profile in profiles),
        "plugin": sum(len(profile.plugins) for profile in profiles),
    }
    optional = {"memory": Private.MEMORY, "the soul": Private.SOUL, "system prompts": Private.SYSTEM_PROMPT}
    inside = [counted(count, noun) for noun, count in counts.items() if count]
    inside += [name for name, kind in optional.items() if kind in ticket.holds]
    left_out = ["messages"] * (not transcripts) + [name for name, kind in optional.items() if kind not in ticket.holds]
    return {"Inside": ", ".join(inside), "Left out": ", ".join([*left_out, "whatever was not asked for"])}
