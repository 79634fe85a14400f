"""The Memory and Soul views."""

from typing import NamedTuple

from caduceus_report.audit.flags import flags_of_pending
from caduceus_report.audit.scope import Scope
from caduceus_report.lineage.memory_entries import MemoryEntry, entries_of
from caduceus_report.model import Actor, FileKind, Memory, Place, Ref, Topic, TrackedFile
from caduceus_report.render.pages.lineage import write_lineage
from caduceus_report.render.pages.lineage_view import Lineage
from caduceus_report.render.writer import Excerpt, Writer
from caduceus_report.wording.language import message, tr
from caduceus_report.wording.times import Times

_TITLES = {"memory": message("Its own notes"), "user": message("About you")}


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
    has_lost_entries: bool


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
        pending=[(write, flags_of_pending(write)) for write in profile.pending if write.subsystem == "memory"],
        faults=scope.faults(Topic.MEMORY),
    )
    soul = profile.soul
    lineage = write_lineage(writer, TrackedFile(soul.file, FileKind.SOUL), "soul") if soul else None
    writer.page("soul.html", "soul.html", "soul", soul=soul, lineage=lineage, faults=scope.faults(Topic.SOUL))


def _write_memory(writer: Writer, memory: Memory) -> MemoryView:
    """Write a memory file's lineage page, and return its part of the view."""
    lineage = write_lineage(writer, TrackedFile(memory.file, FileKind.MEMORY), "memory")
    entries = [_entry_view(entry, lineage, writer.times) for entry in entries_of(memory.file.revisions)]
    forgotten = [view for view in entries if view.vanished]
    return MemoryView(
        memory=memory,
        title=tr(_TITLES.get(memory.target, message("Another file"))),
        lineage=lineage,
        current=[view for view in entries if not view.vanished and lineage.is_on_disk],
        has_lost_entries=memory.target in _TITLES and any(not view.entry.replaced_by for view in forgotten),
        forgotten=writer.excerpt(
            "memory.memory_entry",
            forgotten,
            tr("Forgotten from {name}", name=lineage.name),
            Ref("file", memory.file.path),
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
