"""What a ticket opens with, on its first page and in its summary: what was asked for, and what went wrong."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from caduceus_report.audit.error_lines import error_lines
from caduceus_report.audit.tool_calls import error_of
from caduceus_report.model import (
    Bundle,
    Choice,
    ChoiceKind,
    Job,
    Key,
    Outcome,
    Profile,
    Ref,
    Revision,
    RunOutcome,
    Session,
    Snapshot,
    Task,
    Ticket,
    Transcript,
    load,
    revision_label,
    task_key,
)
from caduceus_report.ticket.select import script_names
from caduceus_report.wording import tickets as say
from caduceus_report.wording import words
from caduceus_report.wording.commands import quoted
from caduceus_report.wording.phrases import Phrase, Piece
from caduceus_report.wording.times import Times

_MOST_LOGGED_ERRORS = 3


class BriefLine(NamedTuple):
    """A sentence whose links are into `profile`. `ref` leads to the evidence."""

    profile: str
    text: Phrase
    at: float | None = None
    ref: Ref | None = None
    revision: Revision | None = None

    def when(self, times: Times) -> str:
        """Say when it happened, which for a revision may be between two times."""
        return times.of(self.revision) if self.revision else times.moment(self.at) if self.at else ""


@dataclass(frozen=True)
class Brief:
    """What a ticket opens with.

    `errors` has those of tasks and jobs first, `changes` the newest. `missing` is what the named jobs also use.
    """

    note: str
    asked_for: list[BriefLine]
    missing: list[BriefLine]
    errors: list[BriefLine]
    changes: list[BriefLine]


def brief_of(ticket: Bundle) -> Brief:
    cut = ticket.snapshot
    asked = cut.ticket or Ticket()
    first = cut.profiles[0].name  # its pages hold the boards
    errors = [
        *(line for board in cut.boards for t in board.tasks for line in _task_errors(first, t, task_key(board, t))),
        *(line for profile in cut.profiles for job in profile.jobs for line in _job_errors(profile.name, job)),
        *(line for profile in cut.profiles for line in _setup_errors(profile)),
        *_newest_first(line for p in cut.profiles for s in p.sessions for line in _call_errors(ticket, p, s)),
    ]
    return Brief(
        note=asked.note,
        asked_for=[line for choice in asked.asked_for for line in _asked_for(cut, choice)],
        missing=list(missing_from(cut)),
        errors=_folded(errors),
        changes=_newest_first(_changes(cut)),
    )


def missing_from(cut: Snapshot) -> Iterator[BriefLine]:
    """For each job that was asked for, its skills and its script that are not in the ticket, and how to add them."""
    asked = {choice.name for choice in (cut.ticket or Ticket()).asked_for if choice.kind is ChoiceKind.JOB}
    for profile in cut.profiles:
        held = {alias for skill in profile.skills for alias in skill.aliases} | {p.file.path for p in profile.setup}
        for job in (job for job in profile.jobs if job.id in asked or job.title in asked):
            parts = [("--skill", name) for name in job.skills if name not in held]
            if job.script and job.script_path not in held and not job.lacks_script:
                parts.append(("--script", job.script_path.removeprefix("scripts/")))
            if parts:
                options = " ".join(f"{option} {quoted(name, cut.system)}" for option, name in parts)
                yield BriefLine(
                    profile.name, say.job_also_uses(say.job_name(job), [name for _, name in parts], options)
                )


def _asked_for(cut: Snapshot, choice: Choice) -> list[BriefLine]:
    found = [line._replace(text=say.choice(choice, line.text)) for line in _answers(cut, choice)]
    return found or [BriefLine(cut.profiles[0].name, say.choice(choice, Piece(choice.name, "name")))]


def _answers(cut: Snapshot, choice: Choice) -> Iterator[BriefLine]:
    """The things that go by the chosen name."""
    kind, name = choice.kind, choice.name
    for board in cut.boards if kind is ChoiceKind.TASK else ():
        for task in (task for task in board.tasks if name in (task.id, task_key(board, task))):
            yield BriefLine(cut.profiles[0].name, say.task_name(task, task_key(board, task)), task.created_at)
    for profile in cut.profiles:
        if kind is ChoiceKind.SESSION:
            yield from (
                BriefLine(profile.name, say.session_name(s), s.began_at) for s in profile.sessions if s.id == name
            )
        elif kind is ChoiceKind.JOB:
            yield from (
                BriefLine(profile.name, say.job_name(j), j.last_run_at) for j in profile.jobs if name in (j.id, j.title)
            )
        elif kind in (ChoiceKind.SKILL, ChoiceKind.SCRIPT):
            for tracked in (tracked for tracked in profile.files() if not tracked.is_supporting):
                aliases = tracked.skill.aliases if tracked.skill else script_names(tracked.file.path)
                if name.rstrip("/") in aliases and bool(tracked.skill) == (kind is ChoiceKind.SKILL):
                    piece = Piece(tracked.name, "name", Ref("file", tracked.file.path))
                    yield BriefLine(profile.name, [piece], tracked.file.modified_at)


def _task_errors(profile: str, task: Task, key: str) -> Iterator[BriefLine]:
    name, ref = say.task_name(task, key), Ref("task", key)
    failures = [run for run in reversed(task.runs) if run.failed or run.error]
    for run in failures:
        yield BriefLine(profile, say.task_failed(name, run.outcome, run.error), run.ended_at or run.started_at, ref)
    if task.last_error and not failures:
        yield BriefLine(profile, say.task_failed(name, "failed", task.last_error), None, ref)
    logged = [line for line in error_lines(task.log_tail) if not line.startswith(("  File", "Traceback"))]
    for line in reversed(logged[-_MOST_LOGGED_ERRORS:]):
        yield BriefLine(profile, say.worker_logged(name, line), None, ref)


def _job_errors(profile: str, job: Job) -> Iterator[BriefLine]:
    name, ref = say.job_name(job), Ref("job", job.id)
    failures = [(position, run) for position, run in enumerate(job.runs) if run.failed]
    if job.last_error and (job.is_last_run_untraced or not failures):
        yield BriefLine(profile, say.job_failed(name, job.last_error), job.last_run_at, ref)
    for position, run in reversed(failures):
        sentence = say.job_gave_no_answer if run.outcome is RunOutcome.NO_ANSWER else say.job_failed
        yield BriefLine(profile, sentence(name, run.error), run.at, Ref("job", job.id, run=position))
    if job.start_error:
        yield BriefLine(profile, say.job_not_started(name, job.start_error), None, ref)
    if job.delivery_error:
        yield BriefLine(profile, say.job_not_delivered(name, job.delivery_error), job.last_run_at, ref)
    if job.lacks_script:
        yield BriefLine(profile, say.job_lacks_script(name, job.script), None, ref)


def _setup_errors(profile: Profile) -> Iterator[BriefLine]:
    for plugin in (plugin for plugin in profile.plugins if plugin.is_unconfigured):
        ref = Ref("plugin", plugin.key)
        yield BriefLine(
            profile.name, say.plugin_lacks_keys(Piece(plugin.key, "name", ref), plugin.missing_keys), None, ref
        )
    for file, *_ in profile.files():
        ref = Ref("file", file.path)
        for attempt in (attempt for attempt in reversed(file.attempts) if attempt.error):
            yield BriefLine(
                profile.name, say.change_failed(Piece(file.path, "code", ref), attempt.error), attempt.at, ref
            )


def _call_errors(ticket: Bundle, profile: Profile, session: Session) -> Iterator[BriefLine]:
    if not session.failure_count:
        return
    name = Piece(session.id, "code", Ref("session", session.id))
    if (stored := ticket.transcripts.get(Key(profile.name, session.id))) is None:
        yield BriefLine(
            profile.name, say.unshown_calls_failed(session.failure_count, name), session.active_at, name.ref
        )
        return
    for message in load(stored, Transcript).messages:
        for position, call in enumerate(message.calls):
            if call.outcome is Outcome.FAILED:
                ref = Ref("session", session.id, message=message.number, call=position)
                yield BriefLine(profile.name, say.call_failed(call.name, name, error_of(call)), message.at, ref)


def _newest_first(lines: Iterable[BriefLine]) -> list[BriefLine]:
    return sorted(lines, key=lambda line: line.at or 0)[::-1]


def _folded(lines: Iterable[BriefLine]) -> list[BriefLine]:
    """One line for each sentence: its first, with how often it stands."""
    alike: dict[tuple[str, tuple[Piece, ...]], list[BriefLine]] = {}
    for line in lines:
        alike.setdefault((line.profile, tuple(line.text)), []).append(line)
    return [same[0]._replace(text=say.repeated(same[0].text, len(same))) for same in alike.values()]


def _changes(cut: Snapshot) -> Iterator[BriefLine]:
    for profile in cut.profiles:
        for tracked in profile.files():
            for index, revision in enumerate(tracked.file.revisions):
                if revision.is_change:
                    ref = Ref("file", tracked.file.path, revision=index)
                    name, label = Piece(tracked.name, "name", ref), Piece(revision_label(index), "code")
                    text = say.changed(name, label, words.deed(revision))
                    yield BriefLine(profile.name, text, revision.moment, ref, revision)
