"""What `restore` writes: the files of a skill, or one file, as they were; or memory with its lost entries put back."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from msgspec.structs import replace

from caduceus_report.audit.file_lookup import files_named
from caduceus_report.audit.revision_at import Held, held_at, last_moment, moment_of
from caduceus_report.audit.unmask import with_lines_from
from caduceus_report.errors import CaduceusError
from caduceus_report.lineage.altered_text import OUR_MASK, could_be
from caduceus_report.lineage.memory_entries import entries_of
from caduceus_report.model import (
    ENTRY_SEPARATOR,
    Action,
    Bundle,
    Certainty,
    FileHistory,
    Presence,
    Profile,
    Revision,
    Skill,
    TrackedFile,
    revision_index,
    revision_label,
    split_entries,
)


class Remark(StrEnum):
    LOST = "lost"
    REPLAYED = "replayed"
    MASKED = "masked"
    FROM_DISK = "from-disk"
    UNSURE = "unsure"
    LEFT_OUT = "left-out"
    NEVER_READ = "never-read"
    WITHHELD = "withheld"

    @property
    def is_fault(self) -> bool:
        return self in (Remark.LOST, Remark.REPLAYED, Remark.MASKED, Remark.NEVER_READ)


class PastFile(NamedTuple):
    """A file as it was. `name` is its path in the output. With no `content` it is not written."""

    name: str
    content: bytes | None
    executable: bool
    remarks: list[Remark]


@dataclass
class Restoration:
    """All that one `restore` writes.

    `path` is where it belongs in the profile. `untracked` are the parts of today's folder with no history.
    """

    path: str
    files: list[PastFile]
    label: str = ""
    revision: Revision | None = None
    is_folder: bool = False
    untracked: list[str] = field(default_factory=list)
    entries_put_back: int = 0
    used: int = 0
    limit: int | None = None


class Past:
    """The past of the one profile in a bundle that was read unmasked. `archived` is that profile as last stored."""

    def __init__(self, bundle: Bundle, archived: Profile | None) -> None:
        self._profile, self._binaries = bundle.snapshot.profiles[0], bundle.binaries
        self._archived = {file.path: file for file, *_ in archived.files()} if archived else {}

    def as_it_was(self, name: str, label: str | None, at: float | None) -> Restoration:
        """Gather a file or a skill at a revision or a time; with neither, as it last was."""
        named = self._find(name)
        file = named.file
        moment = last_moment(file) if at is None else at
        held = held_at(file, moment) if label is None else Held(_index_of(named, label))
        if held.revision is None:
            raise CaduceusError(f"{named.name} is not known to have existed then; `log` lists its revisions")
        first = self._past_file(file, file.path.rpartition("/")[2], held)
        restoration = Restoration(file.path, [first], revision_label(held.revision), file.revisions[held.revision])
        if (skill := named.skill) and not named.is_supporting:
            self._add_folder(
                restoration, skill, moment if label is None else moment_of(file, held.revision, skill.supporting)
            )
        return restoration

    def with_forgotten(self, name: str) -> Restoration:
        """Today's memory file, and after its entries those that went with nothing in their place, oldest first."""
        file = self._find(name).file
        memory = next((memory for memory in self._profile.memories if memory.file is file), None)
        if memory is None or file.presence not in (Presence.PRESENT, Presence.ABSENT):
            raise CaduceusError("--forgotten needs a memory file that can be read: `restore memory` or `restore user`")
        today = file.last_text if file.presence is Presence.PRESENT else ""
        entries, kept = entries_of(file.revisions), split_entries(today)
        reworded = {entry.text for entry in entries if entry.replaced_by}
        lost = [entry for entry in reversed(entries) if entry.vanished is not None and entry.text not in reworded]
        lost = [entry for entry in lost if not any(could_be(entry.text, text) for text in kept)]
        texts = list(dict.fromkeys(entry.text for entry in lost))
        separator = ENTRY_SEPARATOR.replace("\n", "\r\n") if "\r\n" in today else ENTRY_SEPARATOR
        text = separator.join([today.rstrip("\r\n"), *texts] if kept else texts)
        # Even where the file around it is only replayed, an entry has the words of the call that wrote it.
        remarks = [Remark.MASKED] * (text.count(OUR_MASK) > today.count(OUR_MASK))
        files = [PastFile(file.path.rpartition("/")[2], text.encode(), False, remarks)] if texts else []
        used = len(ENTRY_SEPARATOR.join(kept + texts))
        return Restoration(file.path, files, entries_put_back=len(texts), used=used, limit=memory.limit)

    def _find(self, name: str) -> TrackedFile:
        named, *others = files_named(self._profile, name)
        if named.kind.is_definition:
            raise CaduceusError(f"{named.name} is kept as a summary, not as a file; `show` prints an earlier one")
        if others and not named.skill:
            paths = ", ".join(other.file.path for other in (named, *others))
            raise CaduceusError(f"only the code of '{name}' has a history; name one of its files: {paths}")
        if not named.file.revisions:
            raise CaduceusError(f"no revision of {named.file.path} is known")
        return named

    def _add_folder(self, restoration: Restoration, skill: Skill, moment: float) -> None:
        restoration.path, restoration.is_folder = skill.path, True
        for file in skill.supporting:
            held = held_at(file, moment)
            if not file.revisions:
                is_at_hand = file.presence is Presence.WITHHELD and skill.main.presence is not Presence.ABSENT
                remark = Remark.WITHHELD if is_at_hand else Remark.NEVER_READ
                restoration.files.append(PastFile(skill.relative(file), None, False, [remark]))
                restoration.untracked.append(skill.relative(file))
            elif held.revision is not None:
                restoration.files.append(self._past_file(file, skill.relative(file), held))
            elif not held.is_sure:
                restoration.files.append(PastFile(skill.relative(file), None, False, [Remark.LEFT_OUT]))
        inside = [other.path for other in self._profile.skills if other.path.startswith(f"{skill.path}/")]
        outermost = (path for path in inside if not any(path.startswith(f"{other}/") for other in inside))
        restoration.untracked += (path.removeprefix(f"{skill.path}/") for path in outermost)

    def _past_file(self, file: FileHistory, name: str, held: Held) -> PastFile:
        index = held.revision or 0
        may_have_changed = file.presence is Presence.UNREADABLE and index == len(file.revisions) - 1
        revision, remarks = file.revisions[index], [Remark.UNSURE] * (may_have_changed or not held.is_sure)
        if revision.binary:
            content = stored.read() if (stored := self._binaries.get(revision.binary.sha256)) else None
        elif revision.masked and revision.text:
            text = self._unmasked(file, index)
            remarks += [Remark.FROM_DISK] * (text != revision.text)
            remarks += [Remark.MASKED] * (OUR_MASK in text or text == revision.text)
            content = replace(revision, text=text).content
        else:
            content = revision.content
        if content is None:
            return PastFile(name, None, False, [Remark.LOST])
        remarks += [Remark.REPLAYED] * (revision.certainty is Certainty.REPLAYED)
        return PastFile(name, content, _is_executable(file, index), remarks)

    def _unmasked(self, file: FileHistory, index: int) -> str:
        masked, later = file.revisions[index].text or "", file.revisions[index + 1 :]
        is_rotated = any(revision.secret_changed for revision in later) or any(
            could_be(masked, revision.text or "") and revision.action is not Action.MODE_CHANGED
            for revision in later[:1]
        )
        if file.presence is not Presence.PRESENT or is_rotated:
            return masked
        archived = self._archived[file.path].revisions if file.path in self._archived else []
        in_clear = {line for revision in archived for line in (revision.text or "").splitlines()}
        return with_lines_from(masked, file.last_text, in_clear)


def _is_executable(file: FileHistory, index: int) -> bool:
    """Where no witness shows a revision's mode, the nearest that does is taken: a patch leaves it as it was."""
    nearest_first = [*reversed(file.revisions[: index + 1]), *file.revisions[index + 1 :]]
    return next((revision.executable for revision in nearest_first if revision.executable is not None), False)


def _index_of(named: TrackedFile, label: str) -> int:
    revisions = named.file.revisions
    index = len(revisions) - 1 if label.upper() == "NOW" else revision_index(label)
    if index is None or index >= len(revisions):
        span = f"{revision_label(0)} to {revision_label(len(revisions) - 1)}"
        raise CaduceusError(f"{named.name} has no revision '{label}'; it has {span}, and --at takes a date")
    if revisions[index].is_gone:
        raise CaduceusError(f"{named.name} {label} is where it was {revisions[index].action}; name an earlier revision")
    return index
