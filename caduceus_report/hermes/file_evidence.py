"""One file whose history is kept: how it was found on the disk, and the evidence about its past."""

import hashlib
import os
from bisect import bisect
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from caduceus_report.fs.decoding import Decoded, decode
from caduceus_report.fs.errors import Missing, Unreadable
from caduceus_report.fs.files import as_unreadable
from caduceus_report.hermes.evidence.notes import Fact
from caduceus_report.hermes.io.credential_files import Guard
from caduceus_report.hermes.io.files import Withheld, read_bytes
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.lineage.edits import GONE
from caduceus_report.lineage.engine import trace
from caduceus_report.lineage.evidence import NOW, Change, Clue, Evidence, Fidelity, Witness
from caduceus_report.model import Attempt, Binary, Cause, FileHistory, Presence, Proof

_SESSION_VARIABLE = "${HERMES_SESSION_ID}"


@dataclass(frozen=True, slots=True)
class FileCopy:
    """A file as it was found: on the disk, in a backup, a commit or the ledger. Only a binary keeps its `data`."""

    presence: Presence
    decoded: Decoded | None = None
    size: int | None = None
    modified_at: float | None = None
    problem: Cause | None = None
    executable: bool | None = None
    data: bytes | None = None

    @classmethod
    def of(cls, data: bytes, modified_at: float | None = None, executable: bool | None = None) -> "FileCopy":
        if (decoded := decode(data)).is_binary:
            return cls(Presence.BINARY, None, len(data), modified_at, executable=executable, data=data)
        return cls(Presence.PRESENT, decoded, len(data), modified_at, executable=executable)

    @property
    def text(self) -> str:
        return self.decoded.text if self.decoded else ""

    def witness(self, at: float, proof: Proof) -> Witness | None:
        witness = Witness(at, GONE, proof, modified_at=self.modified_at, executable=self.executable, data=self.data)
        if self.data is not None:
            witness.state = Binary(hashlib.sha256(self.data).hexdigest(), len(self.data))
        elif self.decoded:
            witness.state, witness.encoding = self.decoded.text, self.decoded.encoding
            witness.fidelity = Fidelity.ALTERED if self.decoded.is_lossy else Fidelity.BYTES
        elif self.presence is not Presence.ABSENT:
            return None
        return witness


ABSENT = FileCopy(Presence.ABSENT)


def read_copy(path: Path, item: str, guard: Guard, log: SourceLog) -> tuple[FileCopy, bytes | None]:
    """Read a file from the disk, and give its bytes too if it could be read."""
    try:
        data, modified_at = read_bytes(path, guard)
        executable = _is_executable(path)
    except Missing:
        return ABSENT, None
    except Withheld as error:
        return FileCopy(Presence.WITHHELD, problem=error.cause), None
    except Unreadable as error:
        log.problem(item, error.cause)
        return FileCopy(Presence.UNREADABLE, problem=error.cause), None
    copy = FileCopy.of(data, modified_at, executable)
    if copy.decoded and copy.decoded.warning:
        log.warn(item, copy.decoded.warning)
    return copy, data


def _is_executable(path: Path) -> bool | None:
    with as_unreadable():
        return None if os.name == "nt" else bool(path.stat().st_mode & 0o100)


@dataclass
class FileEvidence:
    evidence: Evidence = field(default_factory=Evidence)

    @property
    def binaries(self) -> dict[str, bytes]:
        """The bytes of its binary states, by their digests."""
        witnesses = self.evidence.witnesses + list(filter(None, [self.evidence.shipped]))
        witnesses += [side for change in self.evidence.changes for side in (change.before, change.after) if side]
        return {w.state.sha256: w.data for w in witnesses if isinstance(w.state, Binary) and w.data is not None}

    def add(self, fact: Fact | None) -> None:
        if isinstance(fact, Witness | Change):
            self.evidence.records.append(fact)
        elif isinstance(fact, Attempt):
            self.evidence.attempts.append(fact)
        elif isinstance(fact, Clue):
            self.evidence.clues.append(fact)

    def existed_by(self, at: float | None) -> None:
        """Note that the file existed by this time: if later commits lack it, it was only not tracked yet."""
        committed = [witness for witness in self.evidence.witnesses if witness.proof is Proof.GIT]
        if at and committed and committed[0].is_tentative and committed[0].at > at:
            self.evidence.records = [record for record in self.evidence.records if record is not committed[0]]

    def remember(self, earlier: FileHistory, at: float) -> None:
        self.evidence.remembered, self.evidence.remembered_at = earlier.revisions, at

    def history(self, path: str, on_disk: FileCopy, now: float) -> FileHistory:
        history = FileHistory(path, on_disk.presence, on_disk.problem, on_disk.size, on_disk.modified_at)
        if on_disk.presence is not Presence.WITHHELD:
            self.add(on_disk.witness(NOW, Proof.DISK))
            _distrust_expanded_views(self.evidence)
            self.existed_by(on_disk.modified_at)
            _distrust_commits(self.evidence)
            history.revisions, history.attempts, history.seam = trace(self.evidence, now)
        return history


def _distrust_commits(evidence: Evidence) -> None:
    """Git can convert line endings, and a file can be left out of commits for a while. Other witnesses show both."""
    committed = [witness for witness in evidence.witnesses if witness.proof is Proof.GIT]
    if not committed:
        return
    sides = [side for change in evidence.changes for side in (change.before, change.after) if side]
    others = [w for w in (*evidence.witnesses, *sides) if w.proof is not Proof.GIT and w.state is not GONE]
    has_crlf = {"\r\n" in w.state for w in others if w.fidelity is Fidelity.BYTES and isinstance(w.state, str)}
    for witness in committed:
        if isinstance(witness.state, str) and has_crlf - {"\r\n" in witness.state}:
            witness.fidelity = min(witness.fidelity, Fidelity.TEXT)
    seen_at = sorted(witness.at for witness in others if witness.fidelity is not Fidelity.ALTERED)
    for first, last in pairwise(committed):
        if first.state is last.state is GONE and bisect(seen_at, first.at) < bisect(seen_at, last.at):
            first.is_tentative = True


def _distrust_expanded_views(evidence: Evidence) -> None:
    """A view does not show that Hermes put an id in place of a variable. Only the file's other texts can."""
    witnesses = [*evidence.witnesses, *filter(None, [evidence.shipped])]
    written = (fragment.new for change in evidence.changes for fragment in change.edit.fragments())
    if any(_SESSION_VARIABLE in str(text) for text in {*written, *(witness.state for witness in witnesses)}):
        for witness in witnesses:
            if witness.proof is Proof.SKILL_VIEW and _SESSION_VARIABLE not in str(witness.state):
                witness.fidelity = Fidelity.ALTERED
