"""The history of the audited settings, and of the sessions that ran with every check off."""

from collections.abc import Iterator

from caduceus_report.fs.files import children, display
from caduceus_report.fs.parsers import parse_yaml
from caduceus_report.hermes.config import audited_settings
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.edits.field_edits import FieldEdit
from caduceus_report.hermes.evidence.notes import Fact, Facts
from caduceus_report.hermes.evidence.setup_calls import SETS_CONFIG
from caduceus_report.hermes.file_evidence import Copy
from caduceus_report.hermes.io.clock import stamp_in
from caduceus_report.hermes.io.records import Record
from caduceus_report.hermes.setup.excerpts import ExcerptedFile, Excerpts, copy_of
from caduceus_report.hermes.traced_file import earlier_files, traced
from caduceus_report.lineage.edits import Opaque
from caduceus_report.lineage.evidence import Change, Witness
from caduceus_report.model import (
    Action,
    Actor,
    FileHistory,
    FileKind,
    HintKind,
    Place,
    Presence,
    Proof,
    Session,
    SetupFile,
    SourceKind,
)
from caduceus_report.model.definition import SETTINGS_PATH, YOLO_PATH, definition_text


def read_settings(context: Context, sessions: list[Session], facts: Facts) -> Iterator[SetupFile]:
    file = ExcerptedFile(SETTINGS_PATH, context, _excerpts, [*facts.get(SETTINGS_PATH, ()), *_backups(context)])
    earlier = earlier_files(context, FileKind.SETTINGS)
    for path, known, on_disk in (
        (SETTINGS_PATH, file.facts_about(SETTINGS_PATH), file.on_disk(SETTINGS_PATH)),
        (YOLO_PATH, _unchecked_sessions(sessions), Copy(Presence.PRESENT)),
    ):
        if (history := traced(path, on_disk, known, earlier, context)) and (history.revisions or path in earlier):
            _drop_unrelated_hints(history)
            yield SetupFile(FileKind.SETTINGS, history)


def _excerpts(text: str) -> Excerpts:
    return {SETTINGS_PATH: definition_text(audited_settings(Record.of(parse_yaml(text) or {})))}


def _backups(context: Context) -> Iterator[Witness]:
    """Hermes copies the file, with its time, whenever it loads a changed one."""
    log = context.sources.open(SourceKind.CONFIG_BACKUPS, "backups/config/")
    with log.whole():
        for file in children(context.home / "backups" / "config"):
            if file.name.startswith(f"{SETTINGS_PATH}."):
                with log.item(display(file.name)):
                    witness = copy_of(file, stamp_in(file.name, context.clock), Proof.CONFIG_BACKUP)
                    log.found(witness.at)
                    yield witness


def _unchecked_sessions(sessions: list[Session]) -> Iterator[Fact]:
    """Only a person can turn the checks off. Nothing says when, so the change stands at the session's start."""
    for session in sessions:
        if session.yolo and (at := session.started_at):
            place = Place(session.id)
            seen = Witness(at, definition_text({"yolo_mode": [session.id]}), Proof.SESSION, place=place)
            keys = [f"yolo {session.id}"]
            yield Change(at, Action.REWRITTEN, Opaque(), Actor.USER, place=place, keys=keys, inferred=True, after=seen)


def _drop_unrelated_hints(history: FileHistory) -> None:
    """`hermes config set` explains a revision only if it names a setting that changed there."""
    before = ""
    for revision in history.revisions:
        changed = FieldEdit.between(before, before := revision.text or before).new
        revision.hints = [
            hint
            for hint in revision.hints
            if hint.kind is not HintKind.COMMAND_SETS_CONFIG
            or any(f"{name}.".startswith(f"{key}.") for key in SETS_CONFIG.findall(hint.detail) for name in changed)
        ]
