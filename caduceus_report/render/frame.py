"""What surrounds every page of a profile: the navigation, the header and the footer."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from caduceus_report.audit.scope import Scope
from caduceus_report.model import Topic, split_entries
from caduceus_report.wording import problems
from caduceus_report.wording.language import language

# What each view is made from. Uses, reasons and most history come from the sessions.
_TOPICS = {
    "timeline": tuple(Topic),
    "skills": (Topic.SKILLS, Topic.HISTORY, Topic.SESSIONS),
    "memory": (Topic.MEMORY, Topic.SESSIONS),
    "soul": (Topic.SOUL, Topic.SESSIONS),
    "sessions": (Topic.SESSIONS,),
    "tasks": (Topic.TASKS, Topic.JOBS, Topic.SESSIONS),
    "plugins": (Topic.PLUGINS, Topic.SETTINGS, Topic.SESSIONS),
    "changes": tuple(Topic),
}


class NavItem(NamedTuple):
    view: str
    label: str
    note: str = ""


@dataclass(frozen=True)
class Frame:
    """`profiles` maps each profile's name to its folder in the report, and `faults` each view to its faulty sources."""

    language: str
    profile: str
    profiles: dict[str, str]
    home: str
    generator: str
    groups: list[list[NavItem]]
    faults: dict[str, list[str]]
    is_demo: bool
    is_ticket: bool
    has_archive: bool
    has_charts: bool
    stale_since: float | None


def frame_of(scope: Scope, profiles: dict[str, str], event_count: int, since: str | None, has_charts: bool) -> Frame:
    snapshot, profile = scope.snapshot, scope.profile

    def item(view: str, count: int, *topics: Topic) -> NavItem:
        if snapshot.ticket and not count:
            return NavItem(view, view.title())
        return NavItem(view, view.title(), "?" if scope.is_unknown(count, *topics) else f"{count:,}")

    entries = sum(len(split_entries(memory.file.last_text)) for memory in profile.memories if memory.used)
    groups = [
        [NavItem("index", "Overview"), item("timeline", event_count)],
        [
            item("skills", sum(not skill.is_gone for skill in profile.skills), Topic.SKILLS),
            item("memory", entries, Topic.MEMORY),
            NavItem("soul", "Soul"),
        ],
        [
            item("sessions", len(profile.live_sessions), Topic.SESSIONS),
            item("tasks", len(scope.tasks) + len(profile.jobs), Topic.TASKS, Topic.JOBS),
            item("plugins", sum(not plugin.is_built_in for plugin in profile.plugins), Topic.PLUGINS),
        ],
        [*([] if since is None else [NavItem("changes", "Changes", since)]), NavItem("sources", "Sources")],
    ]
    return Frame(
        language=language(),
        profile=profile.name,
        profiles=profiles,
        home=re.sub(r"^(?:/home/[^/]+|/Users/[^/]+|/root)(?=/)", "~", profile.path),
        generator=snapshot.generator,
        groups=groups,
        faults={view: [problems.source_place(s) for s in scope.faults(*topics)] for view, topics in _TOPICS.items()},
        is_demo=snapshot.is_demo,
        is_ticket=snapshot.ticket is not None,
        has_archive=since is not None,
        has_charts=has_charts,
        stale_since=profile.read_at if profile.read_at < snapshot.taken_at else None,
    )
