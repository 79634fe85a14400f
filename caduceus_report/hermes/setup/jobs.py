"""The history of each cron job's definition."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import dropwhile

from caduceus_report.fs.parsers import parse_json, to_json
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.cron.definitions import DEFINING_KEYS, job_definition, listed_jobs
from caduceus_report.hermes.edits.field_edits import with_fields
from caduceus_report.hermes.evidence.notes import Fact, Facts
from caduceus_report.hermes.io.clock import Clock
from caduceus_report.hermes.io.records import Record
from caduceus_report.hermes.setup.excerpts import ExcerptedFile, Excerpts
from caduceus_report.hermes.traced_file import earlier_files, traced
from caduceus_report.lineage.edits import GONE, Opaque, Write
from caduceus_report.lineage.evidence import BEFORE_ALL, NOW, Change, Witness
from caduceus_report.model import Action, Actor, FileHistory, FileKind, Profile, SetupFile
from caduceus_report.model.definition import JOBS_FOLDER, definition_text, parse_definition

JOBS_FILE = "cron/jobs.json"


def read_job_definitions(context: Context, facts: Facts) -> Iterator[SetupFile]:
    records = _JobRecords(context.clock)
    file = ExcerptedFile(JOBS_FILE, context, records.definitions_in, facts.get(JOBS_FILE, []))
    earlier = earlier_files(context, FileKind.JOB)
    in_calls = (path for path in facts if path.startswith(JOBS_FOLDER))
    for path in sorted({*file.paths, *earlier, *in_calls} - {JOBS_FOLDER}):
        on_disk, in_file = file.on_disk(path), list(file.facts_about(path))
        texts = [fact.state for fact in in_file if isinstance(fact, Witness) and isinstance(fact.state, str)]
        known = [*in_file, *_completed(facts.get(path, []), [*texts, on_disk.text])]
        is_archived = path in earlier and earlier[path].file.revisions  # with its creation, whose call may be gone
        if (at := records.created_at.get(path)) and not (is_archived or _is_from_elsewhere(path, at, context.previous)):
            known += _creation(path, at, known)
        if (history := traced(path, on_disk, known, earlier, context)) and (history.revisions or path in earlier):
            _credit_expiry(history)
            title = "".join(parse_definition(history.last_text).get("name", []))
            yield SetupFile(FileKind.JOB, history, path.removeprefix(JOBS_FOLDER), title)


class _JobRecords:
    """Reads the versions of `jobs.json`. A daily commit changes only the jobs' state, so each is worded once."""

    def __init__(self, clock: Clock) -> None:
        self.created_at: dict[str, float | None] = {}  # by path
        self._clock = clock
        self._text_of = cache(lambda fields: definition_text(job_definition(Record(parse_json(fields)))))

    def definitions_in(self, text: str) -> Excerpts:
        texts: Excerpts = {}
        for number, fields in enumerate(listed_jobs(text), 1):
            if isinstance(fields, dict):
                path = JOBS_FOLDER + (Record(fields).text("id") or f"job-{number}")
                if path not in self.created_at:
                    self.created_at[path] = Record(fields).time("created_at", self._clock)
                defining = to_json({key: fields.get(key) for key in DEFINING_KEYS})
                texts[f"{path} (job {number})" if path in texts else path] = self._text_of(defining)
        return texts


def _completed(calls: list[Fact], texts: list[str]) -> Iterator[Fact]:
    """Make up for the two fields that the tool does not show, given the job's `texts` in the file, oldest first.

    No call changes `origin`, so the earliest stands in. A call can change `failure_deliver`, so it voids a listing.
    """
    origin = {"origin": parse_definition(texts[0]).get("origin", [])}
    for fact in calls:
        if isinstance(fact, Witness):
            if not any("\nfailure_deliver:" in text for text in texts):
                yield replace(fact, state=with_fields(str(fact.state), origin))
        elif isinstance(fact, Change) and isinstance(write := fact.edit, Write) and isinstance(write.state, str):
            yield replace(fact, edit=replace(write, state=with_fields(write.state, origin)))
        else:
            yield fact


def _is_from_elsewhere(path: str, created_at: float, previous: Profile | None) -> bool:
    """Whether the job says that it is older than a snapshot that lacks it."""
    if previous is None or created_at >= previous.read_at:
        return False
    return all(JOBS_FOLDER + job.id != path for job in previous.jobs)


def _creation(path: str, at: float, known: list[Fact]) -> list[Fact]:
    """Where no call made the job, its own record says when it was made. That counts unless other records disagree."""
    records = sorted((fact for fact in known if isinstance(fact, Change | Witness)), key=lambda fact: fact.at)
    made = list(dropwhile(lambda fact: isinstance(fact, Witness) and fact.state is GONE, records))
    last_absent = max((fact.at for fact in records[: len(records) - len(made)]), default=BEFORE_ALL)
    is_by_call = any(isinstance(fact, Change) and fact.action is Action.CREATED for fact in made)
    if is_by_call or not last_absent <= at <= (made[0].at if made else NOW):
        return []
    return [Change(at, Action.CREATED, Opaque(), Actor.UNKNOWN, keys=[f"created {path}"])]


def _credit_expiry(history: FileHistory) -> None:
    """Hermes itself drops a job that was to run once."""
    schedule = "".join(parse_definition(history.last_text).get("schedule", []))
    for last in history.revisions[-1:]:
        if last.is_gone and last.actor is Actor.UNKNOWN and schedule.startswith("once "):
            last.actor, last.inferred = Actor.HERMES, True
