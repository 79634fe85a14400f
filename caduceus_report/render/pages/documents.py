"""The Memory and Soul views."""

from typing import NamedTuple

from caduceus_report.audit.refs import Ref
from caduceus_report.audit.scope import Scope
from caduceus_report.lineage.entries import Entry, entries_of
from caduceus_report.model import Memory, Presence, Topic
from caduceus_report.render.names import slug
from caduceus_report.render.pages.lineage import Lineage, write_lineage
from caduceus_report.render.writer import Writer

_TITLES = {"memory": "Its own notes", "user": "About you"}
_MOST_FORGOTTEN = 50


class Sighting(NamedTuple):
    entry: Entry
    lineage: Lineage


class MemoryView(NamedTuple):
    memory: Memory
    title: str
    lineage: Lineage
    current: list[Sighting]
    forgotten: list[Sighting]
    forgotten_count: int
    all_forgotten: str | None


def write(writer: Writer, scope: Scope) -> None:
    profile = scope.profile
    memories = [_memory_view(writer, memory) for memory in profile.memories]
    writer.page(
        "memory.html",
        "memory.html",
        "memory",
        memories=memories,
        entry_count=sum(len(view.current) for view in memories),
        forgotten_count=sum(view.forgotten_count for view in memories),
        provider=profile.settings.get("memory.provider"),
        pending=[write for write in profile.pending if write.subsystem == "memory"],
        faults=scope.faults(Topic.MEMORY),
    )
    soul = profile.soul
    lineage = write_lineage(writer, soul.file, None, "soul") if soul else None
    writer.page("soul.html", "soul.html", "soul", soul=soul, lineage=lineage, faults=scope.faults(Topic.SOUL))


def _memory_view(writer: Writer, memory: Memory) -> MemoryView:
    lineage = write_lineage(writer, memory.file, None, "memory")
    sightings = [Sighting(entry, lineage) for entry in entries_of(memory.file.revisions)]
    current = [s for s in sightings if s.entry.vanished is None and memory.file.presence is Presence.PRESENT]
    forgotten, everything = [sighting for sighting in sightings if sighting.entry.vanished is not None], None
    if len(forgotten) > _MOST_FORGOTTEN:
        stem, heading = f"forgotten/{slug(memory.target)}", f"Forgotten from {lineage.name}"
        everything = writer.overflow(stem, "memory_entry", forgotten, "memory", heading, Ref("view", "memory"))
    title = _TITLES.get(memory.target, "Another file")
    return MemoryView(memory, title, lineage, current, forgotten[:_MOST_FORGOTTEN], len(forgotten), everything)
