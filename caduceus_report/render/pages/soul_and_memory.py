"""The Memory and Soul views."""

from typing import NamedTuple

from caduceus_report.audit.scope import Scope
from caduceus_report.lineage.memory_entries import MemoryEntry, entries_of
from caduceus_report.model import Actor, Memory, Place, Ref, Topic
from caduceus_report.render.pages.lineage import write_lineage
from caduceus_report.render.pages.lineage_view import Lineage
from caduceus_report.render.writer import Excerpt, Writer
from caduceus_report.wording.times import Times

_TITLES = {"memory": "Its own notes", "user": "About you"}


class Occasion(NamedTuple):
    """When an entry came or went, and by whose doing if that is known."""

    revision: Ref
    when: str
    actor: Actor | None
    place: Place | None


class EntryView(NamedTuple):
    entry: MemoryEntry
    appeared: Occasion
    vanished: Occasion | None


class MemoryView(NamedTuple):
    memory: Memory
    title: str
    lineage: Lineage
    current: list[EntryView]
    forgotten: Excerpt


def write(writer: Writer, scope: Scope) -> None:
    profile = scope.profile
    memories = [_write_memory(writer, memory) for memory in profile.memories]
    writer.page(
        "memory.html",
        "memory.html",
        "memory",
        memories=memories,
        entry_count=sum(len(view.current) for view in memories),
        forgotten_count=sum(view.forgotten.total for view in memories),
        provider=profile.settings.get("memory.provider"),
        pending=[write for write in profile.pending if write.subsystem == "memory"],
        faults=scope.faults(Topic.MEMORY),
    )
    soul = profile.soul
    lineage = write_lineage(writer, soul.file, None, "soul") if soul else None
    writer.page("soul.html", "soul.html", "soul", soul=soul, lineage=lineage, faults=scope.faults(Topic.SOUL))


def _write_memory(writer: Writer, memory: Memory) -> MemoryView:
    """Write its lineage page, and return its part of the view."""
    lineage = write_lineage(writer, memory.file, None, "memory")
    entries = [_entry_view(entry, lineage, writer.times) for entry in entries_of(memory.file.revisions)]
    forgotten = [view for view in entries if view.vanished]
    return MemoryView(
        memory=memory,
        title=_TITLES.get(memory.target, "Another file"),
        lineage=lineage,
        current=[view for view in entries if not view.vanished and lineage.is_on_disk],
        forgotten=writer.excerpt(
            "memory.memory_entry", forgotten, f"Forgotten from {lineage.name}", Ref("file", memory.file.path)
        ),
    )


def _entry_view(entry: MemoryEntry, lineage: Lineage, times: Times) -> EntryView:
    def occasion(index: int, is_exact: bool) -> Occasion:
        revision, ref = lineage.file.revisions[index], Ref("file", lineage.file.path, index)
        if not is_exact:
            return Occasion(ref, times.between(*lineage.known_around(index)), None, None)
        actor = None if revision.actor is Actor.UNKNOWN else revision.actor
        return Occasion(ref, times.of(revision), actor, revision.place)

    vanished = None if entry.vanished is None else occasion(entry.vanished, entry.vanished_exactly)
    return EntryView(entry, occasion(entry.appeared, entry.is_exact), vanished)
