"""What `cronjob` calls and Hermes's own commands say about jobs and settings."""

import re
from collections.abc import Iterator

from caduceus_report.hermes.cron.definitions import DEFINING_KEYS, job_definition
from caduceus_report.hermes.edits.field_edits import FieldEdit
from caduceus_report.hermes.edits.file_edits import recorded_write
from caduceus_report.hermes.evidence.notes import Note, TextPool, in_home
from caduceus_report.hermes.evidence.skill_calls import likely_releases
from caduceus_report.hermes.evidence.turns import Call
from caduceus_report.hermes.io.records import Record
from caduceus_report.lineage.edits import GONE, Write
from caduceus_report.lineage.evidence import Clue, Fidelity, finite
from caduceus_report.model import Action, Approver, Hint, HintKind, Proof, Tool
from caduceus_report.model.definition import JOBS_FOLDER, SETTINGS_PATH, definition_text

_PREVIEW_LENGTH = 100
_ALSO_SETS = {"skill": ("skills",), "model": ("provider",), "pinned": ("model", "provider")}
SETS_CONFIG = re.compile(r"""\bhermes +config +(?:set|unset) +["']?([\w.-]+)""")
_CHANGES_JOB = re.compile(r"""\bhermes +cron +(?:edit|remove|rm|delete) +["']?([\w-]+)""")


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
            for listed in result.records("jobs"):
                if len(prompt := listed.text("prompt_preview")) <= _PREVIEW_LENGTH:
                    text = definition_text(job_definition(Record({**listed.fields, "prompt": prompt})))
                    yield Note(_address(listed.text("job_id")), call.witness(pool(text), Proof.CALL, Fidelity.TEXT))


def configured(call: Call) -> Iterator[Note]:
    """Hints from a command that runs `hermes config set` or `hermes cron edit`, or that the user approved."""

    def hint(address: str, kind: HintKind, detail: str) -> Note:
        return Note(address, Clue(call.at, Hint(kind, detail, finite(call.at), call.place), writes=True))

    if call.call.approved_by is Approver.USER:
        reason = call.result.text("approval").partition("(")[2].rpartition(")")[0]
        yield hint(in_home(SETTINGS_PATH), HintKind.COMMAND_APPROVED, reason)
    if "hermes " in call.call.arguments and call.succeeded:
        command = call.arguments.text("command") or call.arguments.text("code")
        yield from (hint(_address(job), HintKind.COMMAND_NAMES_FILE, command) for job in _CHANGES_JOB.findall(command))
        if SETS_CONFIG.search(command):
            yield hint(in_home(SETTINGS_PATH), HintKind.COMMAND_SETS_CONFIG, command)


def _address(job_id: str) -> str:
    return in_home(JOBS_FOLDER + job_id)
