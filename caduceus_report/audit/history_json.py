"""A file's history as `log --json` prints it."""

import msgspec

from caduceus_report.audit.file_lookup import status_of_file
from caduceus_report.audit.flags import Flag, flags_of
from caduceus_report.audit.revision_times import attempts_since, revisions_since
from caduceus_report.lineage.diff import TextDiff, step
from caduceus_report.model import Presence, Revision, TrackedFile, revision_label
from caduceus_report.wording import hints

Json = dict[str, object]


def history_as_json(tracked: TrackedFile, since: float | None, with_diffs: bool) -> Json:
    file, skill, flags = tracked.file, tracked.skill, flags_of(tracked)
    return {
        "path": file.path,
        "kind": tracked.kind,
        "status": status_of_file(tracked),
        "skill": skill and skill.path,
        "on_disk": file.presence is not Presence.ABSENT,
        "revisions": [
            revision_as_json(revision, index, step(file.revisions, index), flags[index], with_diffs)
            for index, revision in revisions_since(file, since)
        ],
        "attempts": [
            {
                "action": attempt.action,
                "outcome": attempt.setback,
                "at": attempt.at,
                "actor": attempt.actor,
                "session_id": attempt.place and attempt.place.session_id,
                "rationale": attempt.rationale and attempt.rationale.text,
                "error": attempt.error or None,
            }
            for attempt in attempts_since(file, since)
        ],
    }


def revision_as_json(revision: Revision, index: int, diff: TextDiff | None, flags: list[Flag], with_diff: bool) -> Json:
    fields: Json = {
        "label": revision_label(index),
        "sha256": revision.sha256,
        "certainty": revision.certainty,
        "actor": revision.actor,
        "session_id": revision.place and revision.place.session_id,
        "rationale": revision.rationale and revision.rationale.text,
        "rationale_source": revision.rationale and revision.rationale.voice,
        "action": revision.action,
        "tool": revision.tool,
        "at": revision.at,
        "since": revision.since,
        "is_dated": revision.is_dated,
        "inferred": revision.inferred,
        "unattended": revision.unattended,
        "approved": revision.approved,
        "proofs": revision.proofs,
        "commit": revision.commit or None,
        "masked": revision.masked,
        "secret_changed": revision.secret_changed,
        "binary": msgspec.to_builtins(revision.binary),
        "executable": revision.executable,
        "absorbed_into": revision.absorbed_into or None,
        "added": diff and diff.added,
        "removed": diff and diff.removed,
        "flags": [flag.as_json() for flag in flags],
        "hints": [
            {"kind": hint.kind, "text": hints.hint(hint), "detail": hint.detail or None, "at": hint.at}
            for hint in revision.hints
        ],
    }
    return fields | ({"diff": diff and diff.unified()} if with_diff else {})
