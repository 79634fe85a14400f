"""`pending/`: writes to skills and memory that wait for approval."""

from pathlib import Path

from caduceus_report.fs.files import children, display
from caduceus_report.hermes.edits.memory_edits import MemoryEdit
from caduceus_report.hermes.evidence.memory_calls import steps_of
from caduceus_report.hermes.evidence.skill_calls import operations, requested
from caduceus_report.hermes.io.credential_files import Guard, is_credential_name
from caduceus_report.hermes.io.records import Record, read_json
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.model import Actor, PendingWrite


def read_pending(home: Path, guard: Guard, log: SourceLog) -> list[PendingWrite]:
    writes = []
    for subsystem in ("skills", "memory"):
        with log.item(f"pending/{subsystem}"):
            for path in children(home / "pending" / subsystem):
                if path.suffix == ".json":
                    with log.item(display(subsystem, path.name)):
                        writes.append(_write(read_json(path, log, guard), display(path.stem), subsystem))
                        log.found(writes[-1].at)
    return sorted(writes, key=lambda write: write.at or 0)


def _write(record: Record, name: str, subsystem: str) -> PendingWrite:
    payload = record.record("payload")
    actor = Actor.BACKGROUND_REVIEW if record.text("origin") == "background_review" else Actor.AGENT
    write = PendingWrite(
        record.text("id") or name, subsystem, "", record.text("summary"), actor, record.time("created_at")
    )
    if subsystem == "memory":
        write.target = payload.text("target") or "memory"
        write.fragments = MemoryEdit(steps_of(payload, result=Record({}))).fragments()
        return write
    for address, _, edit in filter(None, map(requested, operations(payload))):
        write.target = write.target or address.name
        if not is_credential_name(address.file):
            write.fragments += edit.fragments()
    return write
