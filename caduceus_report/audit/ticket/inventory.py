"""What a ticket holds and what it leaves out, in the same words on its Sources page and in the terminal."""

from typing import NamedTuple

from caduceus_report.model import Private, Snapshot, counted


class Inventory(NamedTuple):
    inside: list[str]
    left_out: list[str]


def inventory_of(cut: Snapshot, transcript_count: int, prompt_count: int) -> Inventory:
    counts = {
        "skill": sum(len(profile.skills) for profile in cut.profiles),
        "session title": sum(len(profile.sessions) for profile in cut.profiles),
        "transcript": transcript_count,
        "system prompt": prompt_count,
        "task": sum(len(board.tasks) for board in cut.boards),
        "job": sum(len(profile.jobs) for profile in cut.profiles),
        "plugin": sum(len(profile.plugins) for profile in cut.profiles),
    }
    inside = [counted(count, noun) for noun, count in counts.items() if count]
    left_out = [f"{noun}s" for noun in ("transcript", "system prompt") if not counts[noun]]
    for name, kind in (("memory", Private.MEMORY), ("the soul", Private.SOUL)):
        if cut.ticket and kind in cut.ticket.holds:
            inside.append(name)
        else:
            left_out.append(name)
    return Inventory(inside, left_out)
