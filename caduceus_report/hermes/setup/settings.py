"""The history of the audited settings, and of the sessions that ran with every check off."""

from collections.abc import Iterator
from itertools import pairwise

from caduceus_report.fs.files import children, display
from caduceus_report.fs.parsers import parse_yaml
from caduceus_report.hermes.config import audited_settings
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.edits.field_edits import FieldEdit
from caduceus_report.hermes.evidence.commands import settings_changed_by
from caduceus_report.hermes.evidence.notes import Fact, Facts
from caduceus_report.hermes.file_evidence import ABSENT, FileCopy
from caduceus_report.hermes.io.clock import stamp_in
from caduceus_report.hermes.io.records import Record
from caduceus_report.hermes.redaction import with_marks_quoted
from caduceus_report.hermes.setup.excerpts import ExcerptedFile, Excerpts, copy_of
from caduceus_report.hermes.setup.left_out import UNCUT_PATH, add_left_out_changes, uncut_text
from caduceus_report.hermes.traced_file import earlier_files, traced
from caduceus_report.lineage.edits import GONE, Opaque
from caduceus_report.lineage.evidence import LONGEST_TURN, Change, Clue, Witness
from caduceus_report.model import (
    Action,
    Actor,
    Cause,
    FileHistory,
    FileKind,
    Hint,
    HintKind,
    Place,
    Presence,
    Proof,
    Session,
    SetupFile,
    SourceKind,
    TrackedFile,
    Why,
)
from caduceus_report.model.definition import SETTINGS_PATH, YOLO_PATH, definition_text

_ABOUT_ONE_SETTING = (HintKind.COMMAND_SETS_CONFIG, HintKind.COMMAND_APPROVED)


def read_settings(context: Context, sessions: list[Session], facts: Facts) -> Iterator[SetupFile]:
    earlier = earlier_files(context, FileKind.SETTINGS)
    known: list[Fact] = list(_backups(context))
    commands = []
    for fact in facts.get(SETTINGS_PATH, ()):
        if isinstance(fact, Clue) and fact.hint.kind in _ABOUT_ONE_SETTING:
            commands.append(fact.hint)
        else:
            known.append(fact)
    file = ExcerptedFile(SETTINGS_PATH, context, _excerpts, known)
    on_disk, past = file.on_disk(SETTINGS_PATH), list(file.facts_about(SETTINGS_PATH))
    if on_disk is ABSENT and _was_left_out(past, earlier.get(SETTINGS_PATH)):
        on_disk = FileCopy(Presence.UNREADABLE, problem=Cause(Why.DOES_NOT_EXIST))
    if history := traced(SETTINGS_PATH, on_disk, past, earlier, context):
        _add_hints(history, commands)
        add_left_out_changes(history, file, earlier.get(SETTINGS_PATH), context)
        yield SetupFile(FileKind.SETTINGS, history)
    history = traced(YOLO_PATH, FileCopy(Presence.PRESENT), _unchecked_sessions(sessions), earlier, context)
    if history and history.revisions:
        yield SetupFile(FileKind.SETTINGS, history)


def _excerpts(text: str) -> Excerpts:
    config = Record.of(parse_yaml(with_marks_quoted(text)) or {})
    shown = audited_settings(config)
    return {SETTINGS_PATH: definition_text(shown), UNCUT_PATH: uncut_text(shown, audited_settings(config, cuts=False))}


def _was_left_out(past: list[Fact], earlier: TrackedFile | None) -> bool:
    """Whether git has the missing file and no snapshot saw it here. Checkouts leave it out, for its secrets."""
    last = max((fact for fact in past if isinstance(fact, Witness | Change)), key=lambda fact: fact.at, default=None)
    was_seen_here = earlier is not None and earlier.file.presence is not Presence.UNREADABLE
    return isinstance(last, Witness) and last.proof is Proof.GIT and last.state is not GONE and not was_seen_here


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
    """Make a change for each session with the checks off.

    Only a person can turn the checks off. Nothing says when, so the change stands at the session's start.
    """
    for session in sessions:
        if session.yolo and (at := session.started_at):
            place = Place(session.id)
            seen = Witness(at, definition_text({"yolo_mode": [session.id]}), Proof.SESSION, place=place)
            keys = [f"yolo {session.id}"]
            yield Change(at, Action.REWRITTEN, Opaque(), Actor.USER, place=place, keys=keys, inferred=True, after=seen)


def _add_hints(history: FileHistory, commands: list[Hint]) -> None:
    """A command stands beside an unexplained change only if it is about a setting that changed there."""
    for before, revision in pairwise(history.revisions):
        if revision.actor is Actor.UNKNOWN and before.text is not None and revision.text is not None:
            edit = FieldEdit.between(before.text, revision.text)
            # The result of an approved command is stored after the allowlist has been written and copied.
            since, until = revision.since or 0, (revision.at or 0) + LONGEST_TURN
            revision.hints += [hint for hint in commands if since <= (hint.at or 0) <= until and _is_about(hint, edit)]


def _is_about(hint: Hint, edit: FieldEdit) -> bool:
    if hint.kind is HintKind.COMMAND_APPROVED:
        added = set(edit.new.get("command_allowlist", ())) - set((edit.old or {}).get("command_allowlist", ()))
        return any(pattern in hint.detail for pattern in added)
    return any(f"{name}.".startswith(f"{key}.") for key in settings_changed_by(hint.detail) for name in edit.new)
