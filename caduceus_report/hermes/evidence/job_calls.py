"""What `cronjob` calls say about the definitions of jobs."""

from collections.abc import Iterator

from caduceus_report.hermes.cron.definitions import DEFINING_KEYS, job_definition
from caduceus_report.hermes.edits.field_edits import FieldEdit
from caduceus_report.hermes.edits.file_edits import recorded_write
from caduceus_report.hermes.evidence.notes import Note, TextPool, in_home
from caduceus_report.hermes.evidence.skill_calls import likely_releases
from caduceus_report.hermes.evidence.turns import Call
from caduceus_report.hermes.io.records import Record
from caduceus_report.lineage.edits import GONE, Write
from caduceus_report.lineage.evidence import Fidelity
from caduceus_report.model import Action, Proof, Tool
from caduceus_report.model.definition import JOBS_FOLDER, definition_text

_PREVIEW_LENGTH = 100
_ALSO_SETS = {"skill": ("skills",), "model": ("provider",), "pinned": ("model", "provider")}


def scheduled(call: Call, pool: TextPool) -> Iterator[Note]:
    arguments, result = call.arguments, call.result
    view = result.record("job") or result.record("removed_job")
    address = _address(view.text("job_id") or view.text("id") or result.text("job_id") or arguments.text("job_id"))
    asked = {name: arguments.value(name) for name in DEFINING_KEYS if name in arguments}
    job = job_definition(Record({**asked, **result.fields, **view.fields}))
    match arguments.text("action").strip().lower():
        case "create":
            write = recorded_write(definition_text(job), likely_releases(call))
            yield Note(address, call.judged(call.change(Action.CREATED, write, Tool.CRONJOB)))
        case "remove":
            yield Note(address, call.judged(call.change(Action.DELETED, Write(GONE), Tool.CRONJOB)))
        case "update":
            names = {*asked, *(name for key, names in _ALSO_SETS.items() if key in arguments for name in names)}
            if fields := {name: values for name, values in job.items() if name in names}:
                yield Note(address, call.judged(call.change(Action.PATCHED, FieldEdit(fields), Tool.CRONJOB)))
        case "list":
            yield from _shown(call, result.records("jobs"), pool)
        case "pause" | "resume" if view:
            yield from _shown(call, [view], pool)


def _shown(call: Call, views: list[Record], pool: TextPool) -> Iterator[Note]:
    """A view is a witness if it has all of the prompt."""
    for view in views:
        if len(prompt := view.text("prompt_preview")) <= _PREVIEW_LENGTH:
            text = definition_text(job_definition(Record({**view.fields, "prompt": prompt})))
            yield Note(_address(view.text("job_id")), call.witness(pool(text), Proof.CALL, Fidelity.TEXT))


def _address(job_id: str) -> str:
    return in_home(JOBS_FOLDER + job_id)
