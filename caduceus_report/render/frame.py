"""What surrounds every page of a profile: the navigation, the header and the footer.

What changes daily, the snapshot's time and the navigation's counts, is written only into the Overview and `frame.js`,
so that a page whose content is the same has the same bytes.
"""

import re
from dataclasses import dataclass

from caduceus_report.audit.review import Review
from caduceus_report.audit.scope import Scope
from caduceus_report.model import Snapshot, Topic, split_entries
from caduceus_report.wording import commands, problems
from caduceus_report.wording.language import language, message, tr
from caduceus_report.wording.terms import Terms

VIEW_NAMES = Terms(
    {
        "index": message("Overview"),
        "review": message("Review"),
        "timeline": message("Timeline"),
        "skills": message("Skills"),
        "memory": message("Memory"),
        "soul": message("Soul"),
        "setup": message("Code and settings"),
        "sessions": message("Sessions"),
        "actions": message("Actions"),
        "usage": message("Usage"),
        "tasks": message("Tasks"),
        "plugins": message("Plugins"),
        "sources": message("Sources"),
    }
)
_GROUPS = (
    ("index", "review", "timeline"),
    ("skills", "memory", "soul", "setup"),
    ("sessions", "actions", "usage", "tasks", "plugins"),
    ("sources",),
)
_ORIGIN = "format generator timezone home package archive baseline system is_demo ticket".split()
# What each view is made from, its own subject first. Uses, reasons and most history come from the sessions.
_TOPICS = {
    "timeline": tuple(Topic),
    "skills": (Topic.SKILLS, Topic.HISTORY, Topic.SESSIONS),
    "memory": (Topic.MEMORY, Topic.SESSIONS),
    "soul": (Topic.SOUL, Topic.SESSIONS),
    "sessions": (Topic.SESSIONS,),
    "setup": (Topic.PLUGINS, Topic.SETTINGS, Topic.JOBS, Topic.SESSIONS),
    "actions": (Topic.SESSIONS,),
    "usage": (Topic.SESSIONS,),
    "tasks": (Topic.TASKS, Topic.JOBS, Topic.SESSIONS),
    "plugins": (Topic.PLUGINS, Topic.SETTINGS, Topic.SESSIONS),
    "review": tuple(Topic),
}


@dataclass(frozen=True)
class Frame:
    """What all pages of a profile share.

    `profiles` maps each profile's name to its folder in the report, and `faults` each view to its faulty sources.
    `origin` is the snapshot without its time and its content.
    """

    language: str
    origin: Snapshot
    profile: str
    profiles: dict[str, str]
    home: str
    groups: list[list[str]]
    faults: dict[str, list[str]]
    has_charts: bool
    stale_since: float | None

    @property
    def is_demo(self) -> bool:
        return self.origin.is_demo

    @property
    def is_ticket(self) -> bool:
        return self.origin.ticket is not None

    @property
    def has_archive(self) -> bool:
        return bool(self.origin.archive)

    def command(self, *arguments: str | int) -> str | None:
        """Write a command on this profile that works as pasted."""
        return commands.command(self.origin, self.profile, *arguments)


def frame_of(scope: Scope, profiles: dict[str, str], has_review: bool, has_charts: bool) -> Frame:
    snapshot, profile = scope.snapshot, scope.profile
    return Frame(
        language=language(),
        origin=Snapshot(taken_at=0, **{name: getattr(snapshot, name) for name in _ORIGIN}),
        profile=profile.name,
        profiles=profiles,
        home=re.sub(r"^(?:/home/[^/]+|/Users/[^/]+|/root)(?=/)", "~", profile.path),
        groups=[[view for view in group if has_review or view != "review"] for group in _GROUPS],
        faults={view: [problems.source_place(s) for s in scope.faults(*topics)] for view, topics in _TOPICS.items()},
        has_charts=has_charts,
        stale_since=profile.read_at if profile.read_at < snapshot.taken_at else None,
    )


def counts_of(scope: Scope, event_count: int, review: Review | None) -> dict[str, str]:
    """Count what each view holds, for the navigation."""
    profile = scope.profile
    entries = sum(len(split_entries(memory.file.last_text)) for memory in profile.memories if memory.used)
    counts = {
        "timeline": (event_count, []),
        "skills": (sum(not skill.is_gone for skill in profile.skills), [Topic.SKILLS]),
        "memory": (entries, [Topic.MEMORY]),
        "sessions": (len(profile.sessions), [Topic.SESSIONS]),
        "tasks": (len(scope.tasks) + len(profile.jobs), [Topic.TASKS, Topic.JOBS]),
        "plugins": (sum(not plugin.is_built_in for plugin in profile.plugins), [Topic.PLUGINS]),
    }
    notes = {
        view: "?" if scope.is_unknown(count, *topics) else f"{count:,}"
        for view, (count, topics) in counts.items()
        if count or not scope.snapshot.ticket
    }
    if review:
        notes["review"] = tr("{flagged:,} of {changes:,}", flagged=review.flagged_count, changes=review.change_count)
    return notes
