"""What a ticket holds and what it leaves out, in the same words on its pages and in the terminal."""

from typing import NamedTuple

from caduceus_report.model import FileHistory, Personal, Snapshot
from caduceus_report.ticket.extract import USERS_WORDS
from caduceus_report.wording.counts import counted


class Inventory(NamedTuple):
    inside: list[str]
    left_out: list[str]


def inventory_of(cut: Snapshot, transcript_count: int, prompt_count: int) -> Inventory:
    profiles = cut.profiles
    files = [file for profile in profiles for file, *_ in profile.files()]
    counts = [
        (sum(len(profile.skills) for profile in profiles), "skill", ""),
        (sum(revision.text is not None for file in files for revision in file.revisions), "revision", "in full"),
        (sum(map(_quotes_in, files)), "reason", "quoted word for word"),
        (sum(len(profile.sessions) for profile in profiles), "session title", "(with model, tokens and cost)"),
        (transcript_count, "transcript", ""),
        (prompt_count, "system prompt", ""),
        (sum(len(board.tasks) for board in cut.boards), "task", ""),
        (sum(len(profile.jobs) for profile in profiles), "job", ""),
        (sum(len(profile.plugins) for profile in profiles), "plugin", ""),
        (sum(len(profile.mcp_servers) for profile in profiles), "MCP server", ""),
        (sum(len(profile.hooks) for profile in profiles), "hook", ""),
        (sum(len(profile.pending) for profile in profiles), "staged write", ""),
        (sum(len(profile.settings) for profile in profiles), "setting", ""),
    ]
    inside = [f"{counted(count, noun)} {detail}".strip() for count, noun, detail in counts if count]
    left_out = [
        what for what, count in (("transcripts", transcript_count), ("system prompts", prompt_count)) if not count
    ]
    for name, kind in (("memory", Personal.MEMORY), ("the soul", Personal.SOUL)):
        if cut.ticket and kind in cut.ticket.holds:
            inside.append(name)
        else:
            left_out.append(name)
    return Inventory([*inside, "the list of sources"], left_out)


def _quotes_in(file: FileHistory) -> int:
    reasons = [revision.rationale for revision in file.revisions] + [attempt.rationale for attempt in file.attempts]
    return sum(reason is not None and reason.text != USERS_WORDS for reason in reasons)
