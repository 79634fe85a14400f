"""One file whose history is kept: how it was found on the disk, and the evidence about its past."""

from dataclasses import dataclass, field
from pathlib import Path

from caduceus_report.fs.decoding import Decoded, decode, is_binary
from caduceus_report.fs.errors import Missing, Unreadable
from caduceus_report.hermes.evidence.notes import Fact
from caduceus_report.hermes.io.files import Withheld, read_bytes
from caduceus_report.hermes.io.guard import Guard
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.lineage.edits import GONE
from caduceus_report.lineage.engine import trace
from caduceus_report.lineage.evidence import NOW, Change, Clue, Evidence, Fidelity, Witness
from caduceus_report.model import Attempt, Cause, FileHistory, Presence, Proof

_SESSION_VARIABLE = "${HERMES_SESSION_ID}"


@dataclass(frozen=True, slots=True)
class Copy:
    """A file as it was found: on the disk, in a backup or in the ledger."""

    presence: Presence
    decoded: Decoded | None = None
    size: int | None = None
    modified_at: float | None = None
    problem: Cause | None = None

    @classmethod
    def of(cls, data: bytes, modified_at: float | None = None) -> "Copy":
        if is_binary(data):
            return cls(Presence.BINARY, None, len(data), modified_at)
        return cls(Presence.PRESENT, decode(data), len(data), modified_at)

    @property
    def text(self) -> str:
        return self.decoded.text if self.decoded else ""

    def witness(self, at: float, proof: Proof) -> Witness | None:
        if self.decoded is None:
            return Witness(at, GONE, proof) if self.presence is Presence.ABSENT else None
        text, encoding, is_lossy = self.decoded
        fidelity = Fidelity.ALTERED if is_lossy else Fidelity.BYTES
        return Witness(at, text, proof, fidelity, encoding, modified_at=self.modified_at)


ABSENT = Copy(Presence.ABSENT)


def read_copy(path: Path, item: str, guard: Guard, log: SourceLog) -> tuple[Copy, bytes | None]:
    """With the file's bytes, if it could be read."""
    try:
        data, modified_at = read_bytes(path, guard)
    except Missing:
        return ABSENT, None
    except Withheld as error:
        return Copy(Presence.WITHHELD, problem=error.cause), None
    except Unreadable as error:
        log.problem(item, error.cause)
        return Copy(Presence.UNREADABLE, problem=error.cause), None
    copy = Copy.of(data, modified_at)
    if copy.decoded and copy.decoded.warning:
        log.warn(item, copy.decoded.warning)
    return copy, data


@dataclass
class FileEvidence:
    evidence: Evidence = field(default_factory=Evidence)

    def add(self, fact: Fact | None) -> None:
        if isinstance(fact, Witness | Change):
            self.evidence.records.append(fact)
        elif isinstance(fact, Attempt):
            self.evidence.attempts.append(fact)
        elif isinstance(fact, Clue):
            self.evidence.clues.append(fact)

    def remember(self, earlier: FileHistory, at: float) -> None:
        self.evidence.remembered, self.evidence.remembered_at = earlier.revisions, at

    def history(self, path: str, on_disk: Copy, now: float) -> FileHistory:
        history = FileHistory(path, on_disk.presence, on_disk.problem, on_disk.size, on_disk.modified_at)
        if on_disk.presence is not Presence.WITHHELD:
            self.add(on_disk.witness(NOW, Proof.DISK))
            _distrust_expanded_views(self.evidence)
            history.revisions, history.attempts = trace(self.evidence, now)
        return history


def _distrust_expanded_views(evidence: Evidence) -> None:
    """A view does not show that Hermes put an id in place of a variable. Only the file's other texts can."""
    witnesses = [*evidence.witnesses, *filter(None, [evidence.shipped])]
    written = (fragment.new for change in evidence.changes for fragment in change.edit.fragments())
    if any(_SESSION_VARIABLE in str(text) for text in {*written, *(witness.state for witness in witnesses)}):
        for witness in witnesses:
            if witness.proof is Proof.SKILL_VIEW and _SESSION_VARIABLE not in str(witness.state):
                witness.fidelity = Fidelity.ALTERED
