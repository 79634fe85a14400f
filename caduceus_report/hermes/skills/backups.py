"""The curator's tarballs: exact, dated copies of every skill. They are read, never extracted."""

import gzip
import tarfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from caduceus_report.fs.decoding import well_formed
from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.files import MEGABYTE, display, open_regular, subfolders
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.evidence.paths import normalised
from caduceus_report.hermes.file_evidence import FileCopy
from caduceus_report.hermes.io.clock import as_time, stamp_in
from caduceus_report.hermes.io.credential_files import is_credential_name
from caduceus_report.hermes.io.files import LARGEST_TEXT
from caduceus_report.hermes.io.records import read_json
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.hermes.skills.folders import Folder, by_skill, is_tracked
from caduceus_report.hermes.skills.sidecars import parse_manifest
from caduceus_report.lineage.evidence import BEFORE_ALL
from caduceus_report.model import SKILL_FILE, Cause, Presence, SourceKind, Why

LARGEST_UNPACKED = 512 * MEGABYTE
MOST_KEPT = 64 * MEGABYTE
MOST_MEMBERS = 200_000
_SIDECARS = (".bundled_manifest", ".curator_state")


@dataclass
class Backup:
    """One of the curator's tarballs.

    `is_whole` says that a skill that is not in it did not exist. `manifest` is that of its day. `archived` has the
    paths of the skills that lay in `.archive`, and `curator_state` the text of `.curator_state`.
    """

    at: float
    reason: str = ""
    folders: list[Folder] = field(default_factory=list)
    manifest: dict[str, str] = field(default_factory=dict)
    is_whole: bool = False
    archived: set[str] = field(default_factory=set)
    curator_state: str = ""

    @property
    def rewinds_to(self) -> float | None:
        """The time of the backup to which all skills were rolled back just after this one."""
        return (stamp_in(self.reason) or BEFORE_ALL) if self.reason.startswith("pre-rollback") else None


class _Member(NamedTuple):
    data: bytes | None
    modified_at: float | None
    executable: bool


def read_backups(context: Context, is_supplied: Callable[[Folder], bool]) -> list[Backup]:
    log = context.sources.open(SourceKind.CURATOR_BACKUPS, "skills/.curator_backups/")
    backups = []
    with log.whole():
        for folder in subfolders(context.home / "skills" / ".curator_backups"):
            with log.item(display(folder.name)):
                backups.append(_read(folder, context, log, is_supplied))
                log.found(backups[-1].at)
    return backups


def _read(folder: Path, context: Context, log: SourceLog, is_supplied: Callable[[Folder], bool]) -> Backup:
    at, reason = stamp_in(folder.name), ""
    with log.item(display(folder.name, "manifest.json")):
        manifest = read_json(folder / "manifest.json", log, context.guard)
        at, reason = manifest.time("created_at") or at, manifest.text("reason")
    if at is None:
        raise Unreadable(Cause(Why.UNDATED_BACKUP))
    backup = Backup(at, reason)
    members: dict[str, _Member] = {}
    with log.item(display(folder.name, "skills.tar.gz")):
        _unpack(folder / "skills.tar.gz", members, backup.archived)
        backup.is_whole = True
    listing, state = (_copy(members[name]).text if name in members else "" for name in _SIDECARS)
    backup.manifest, backup.curator_state = parse_manifest(listing), state
    for path, files in by_skill(members).items():
        copies = {name: _copy(member) for name, member in files.items()}
        skill = Folder(f"skills/{path}", copies, is_whole=backup.is_whole)
        backup.folders.append(skill)
        if skill.name in backup.manifest or is_supplied(skill):
            skill.data = {name: member.data for name, member in files.items() if member.data is not None}
    return backup


def _copy(member: _Member) -> FileCopy:
    return (
        FileCopy(Presence.WITHHELD)
        if member.data is None
        else FileCopy.of(member.data, member.modified_at, member.executable)
    )


class _Capped(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        if self.tell() > LARGEST_UNPACKED:
            raise Unreadable(Cause(Why.UNPACKS_TOO_LARGE, limit=LARGEST_UNPACKED // MEGABYTE))
        return super().read(size)


def _unpack(path: Path, members: dict[str, _Member], archived: set[str]) -> None:
    """Fills `members` as it goes, so that what comes before any damage is kept."""
    kept = 0
    try:
        with (
            open_regular(path) as file,
            _Capped(fileobj=file) as stream,
            tarfile.open(fileobj=stream, mode="r|") as tar,
        ):
            for count, member in enumerate(tar):
                if kept > MOST_KEPT or count > MOST_MEMBERS or member.offset_data + member.size > LARGEST_UNPACKED:
                    raise Unreadable(Cause(Why.MORE_THAN_SKILLS))
                name = normalised(well_formed(member.name))
                if name.startswith(".archive/") and name.endswith(f"/{SKILL_FILE}"):
                    archived.add(f"skills/{name}".removesuffix(f"/{SKILL_FILE}"))
                if member.isdir() or not is_tracked(name):
                    continue
                is_readable = member.isreg() and member.size <= LARGEST_TEXT and not is_credential_name(name)
                content = tar.extractfile(member) if is_readable else None
                members[name] = _Member(
                    content.read() if content else None, as_time(member.mtime), bool(member.mode & 0o100)
                )
                kept += member.size if content else 0
    except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
        raise Unreadable(Cause(Why.NOT_A_TARBALL)) from error
