"""The skill ledger: a line for each change, with the hashes of the files before and after."""

import hashlib
import re
from dataclasses import dataclass

from caduceus_report.fs.errors import Unreadable
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.evidence.paths import normalised
from caduceus_report.hermes.file_evidence import FileCopy
from caduceus_report.hermes.io.credential_files import is_credential_name
from caduceus_report.hermes.io.files import read_bytes
from caduceus_report.hermes.io.records import Record, read_json_lines
from caduceus_report.hermes.skills.folders import SUPPORT_FOLDERS, is_tracked
from caduceus_report.lineage.evidence import LONGEST_TURN
from caduceus_report.model import SKILL_FILE, Cause, Item, Place, Presence, SourceKind, Unit, Why

_SHA256 = re.compile(r"[0-9a-f]{64}")
_ARCHIVE = "/.archive/"
_SAME_REMOVAL = 30.0


@dataclass
class LedgerEntry:
    """One line of the ledger.

    `before` and `after` map files of the skill to hashes. Newer entries list only the files that changed.
    """

    id: str
    at: float
    actor: str
    action: str
    skill: str
    folder: str
    session_id: str
    absorbed_into: str
    before: dict[str, str]
    after: dict[str, str]

    @property
    def place(self) -> Place | None:
        return Place(self.session_id) if self.session_id else None

    @property
    def changed_files(self) -> list[str]:
        return [name for name in self.before | self.after if self.before.get(name) != self.after.get(name)]


class Ledger:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._log = context.sources.open(SourceKind.LEDGER, "skills/.curator_ledger.jsonl")
        self._blobs: dict[str, FileCopy] = {}
        self._creations: dict[str, list[LedgerEntry]] = {}
        self.entries: list[LedgerEntry] = []
        with self._log.whole():
            for record in read_json_lines(context.home / "skills" / ".curator_ledger.jsonl", self._log, context.guard):
                with self._log.item(record.item):
                    self._add(_entry(record))

    def _add(self, entry: LedgerEntry) -> None:
        self._log.found(entry.at)
        last = self.entries[-1] if self.entries else None
        is_echo = last and (last.action, entry.action) == ("archive", "delete") and entry.at - last.at < _SAME_REMOVAL
        if last and is_echo and (last.skill == entry.skill or last.folder == entry.folder):
            # An unattended delete archives, and is logged twice.
            last.session_id, last.absorbed_into = entry.session_id, entry.absorbed_into
        elif not last or (last.id, last.at) != (entry.id, entry.at):
            self.entries.append(entry)
            if entry.action == "create" and entry.folder:
                self._creations.setdefault(entry.skill, []).append(entry)

    def creation(self, skill: str, at: float) -> LedgerEntry | None:
        """The entry that a call at this time wrote."""
        near = (e for e in self._creations.get(skill, ()) if abs(e.at - at) <= LONGEST_TURN)
        return min(near, key=lambda entry: abs(entry.at - at), default=None)

    def blob(self, sha256: str, entry: LedgerEntry, file: str) -> FileCopy:
        if sha256 not in self._blobs:
            try:
                self._blobs[sha256] = self._read_blob(sha256)
            except Unreadable as error:
                # Never named by its hash, against which a guess at a secret in the text could be tested.
                item = Item(f"{entry.skill}/{file}", Unit.ENTRY, entry.id)
                self._log.problem(item, Cause(Why.BLOB_UNAVAILABLE, cause=error.cause))
                self._blobs[sha256] = FileCopy(Presence.UNREADABLE)
        return self._blobs[sha256]

    def _read_blob(self, sha256: str) -> FileCopy:
        if not _SHA256.fullmatch(sha256):
            raise Unreadable(Cause(Why.NAME_NOT_A_HASH))
        data = read_bytes(self._context.home / ".curator_backups" / "blobs" / sha256, self._context.guard).data
        if hashlib.sha256(data).hexdigest() != sha256:
            raise Unreadable(Cause(Why.HASH_DIFFERS))
        return FileCopy.of(data)


def _entry(record: Record) -> LedgerEntry:
    at, skill, evidence = record.time("ts"), record.text("skill"), record.record("evidence")
    if at is None or not skill:
        raise Unreadable(Cause(Why.BAD_LEDGER_ENTRY))
    before, after = (
        {normalised(file.text("path")): file.text("sha256") for file in record.records(side)}
        for side in ("before", "after")
    )
    folder = _folder([path for path in (*before, *after) if _ARCHIVE not in path], skill, evidence.text("file_path"))
    return LedgerEntry(
        id=record.text("id") or str(at),
        at=at,
        actor=record.text("actor").strip().lower(),
        action=record.text("action"),
        skill=skill,
        folder=folder,
        session_id=evidence.text("session_id"),
        absorbed_into=evidence.text("absorbed_into"),
        before=_files_in(folder, before),
        after=_files_in(folder, after),
    )


def _folder(paths: list[str], skill: str, file: str) -> str:
    """The skill's name may be the one in its frontmatter, and an entry may list nothing but a supporting file."""
    ending = f"/{normalised(file)}"
    if file and (folders := [path.removesuffix(ending) for path in paths if path.endswith(ending)]):
        return min(folders, key=len)
    if mains := [path.removesuffix(f"/{SKILL_FILE}") for path in paths if path.endswith(f"/{SKILL_FILE}")]:
        return min(mains, key=lambda folder: (not folder.endswith(f"/{skill}"), len(folder)))
    shapes = (rf".*?/{re.escape(skill)}", ".*/skills/.+?", ".+")
    matches = (re.match(rf"({shape})/(?:{'|'.join(SUPPORT_FOLDERS)})/", path) for shape in shapes for path in paths)
    return next((match[1] for match in matches if match), "")


def _files_in(folder: str, hashes: dict[str, str]) -> dict[str, str]:
    """Hermes can list each file of a removed skill again, under the skill's own path inside its folder."""
    files = {path[len(folder) + 1 :]: digest for path, digest in hashes.items() if path.startswith(f"{folder}/")}
    parts = folder.split("/")
    phantoms = tuple("/".join(parts[-depth:]) + "/" for depth in range(1, len(parts)))
    is_real = (name for name in files if not name.startswith(phantoms) or name.partition("/")[0] in SUPPORT_FOLDERS)
    return {name: files[name] for name in is_real if folder and is_tracked(name) and not is_credential_name(name)}
