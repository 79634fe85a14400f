"""`logs/agent.log`, for the one thing that only it knows: when a background review used a tool."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path

from caduceus_report.fs.files import MEGABYTE
from caduceus_report.hermes.io.clock import Clock, stamp_in
from caduceus_report.hermes.io.credential_files import Guard
from caduceus_report.hermes.io.files import read_tail
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.lineage.evidence import SAME_INSTANT, Clue
from caduceus_report.model import Actor, Hint, HintKind, Place, Tool

_FILES = ("agent.log.3", "agent.log.2", "agent.log.1", "agent.log")
_MOST_READ = 16 * MEGABYTE
_LINE = re.compile(
    r"^(?P<time>[\d-]{10} [\d:,]{12}) \w+ \[(?P<session>[^\]\n]+)\] [\w.]+: "
    r"(?:tool (?P<tool>skill_manage|memory|write_file|patch) completed|conversation turn: (?P<turn>.*)"
    r"|(?P<failure>Tool skill_manage returned error))",
    re.M,
)
FILE_TOOLS = (Tool.WRITE_FILE, Tool.PATCH)
_HINTS = {
    (Actor.BACKGROUND_REVIEW, Tool.SKILL_MANAGE): HintKind.REVIEW_CHANGED_SKILL,
    (Actor.BACKGROUND_REVIEW, Tool.MEMORY): HintKind.REVIEW_WROTE_MEMORY,
    (Actor.CURATOR, Tool.SKILL_MANAGE): HintKind.CURATOR_CHANGED_SKILL,
    (Actor.CURATOR, Tool.MEMORY): HintKind.CURATOR_WROTE_MEMORY,
    **{(Actor.BACKGROUND_REVIEW, tool): HintKind.REVIEW_WROTE_FILE for tool in FILE_TOOLS},
    **{(Actor.CURATOR, tool): HintKind.CURATOR_WROTE_FILE for tool in FILE_TOOLS},
}


def read_review_calls(home: Path, guard: Guard, clock: Clock, recorded: list[float], log: SourceLog) -> list[Clue]:
    """Calls by a review or the curator that are not among those `recorded`, whose times are sorted.

    Every `skill_manage` call that failed is among them too, with no `tool`: the ledger may hold what it undid.
    """
    clues = []
    actors: dict[str, Actor | None] = {}  # by session: who is at work unattended in its current turn
    for line in _lines(home, guard, clock, log):
        session = line["session"]
        if line["turn"] is not None:
            actors[session] = _unattended_actor(line["turn"])
        elif line["failure"]:
            if at := stamp_in(line["time"], clock):
                clues.append(Clue(at, Hint(HintKind.CALL_FAILED, at=at, place=Place(session))))
        elif (actor := actors.get(session)) and (at := stamp_in(line["time"], clock)):
            nearest = bisect_left(recorded, at - SAME_INSTANT)
            if nearest == len(recorded) or recorded[nearest] > at + SAME_INSTANT:
                clues.append(_clue(at, actor, Tool(line["tool"]), session))
    return clues


def _unattended_actor(turn: str) -> Actor | None:
    if "platform=curator" in turn:
        return Actor.CURATOR
    return Actor.BACKGROUND_REVIEW if re.search("msg=.Review the conversation above", turn) else None


def _clue(at: float, actor: Actor, tool: Tool, session_id: str) -> Clue:
    place = Place(session_id) if actor is Actor.BACKGROUND_REVIEW else None
    hint = Hint(_HINTS[actor, tool], at=at, place=place)
    return Clue(at, hint, tool=tool, actor=actor)


def _lines(home: Path, guard: Guard, clock: Clock, log: SourceLog) -> Iterator[re.Match[str]]:
    for name in _FILES:
        with log.item(name):
            text = read_tail(home / "logs" / name, _MOST_READ, guard)
            log.found(stamp_in(text[:30], clock))
            log.found(stamp_in(text.rstrip().rpartition("\n")[2][:30], clock), count=0)
            yield from _LINE.finditer(text)
