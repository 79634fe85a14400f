"""What needs a look. A rule is a function from a profile to findings; add it to `RULES` and to `docs/findings.md`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from caduceus_report.audit import words
from caduceus_report.audit.refs import Phrase, Piece, Ref, phrase, task_key
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.timeline import quoted
from caduceus_report.audit.times import DAY
from caduceus_report.lineage.diff import step
from caduceus_report.lineage.entries import entries_of
from caduceus_report.model import (
    Actor,
    Exposure,
    FileHistory,
    Job,
    Revision,
    RunOutcome,
    Skill,
    SourceState,
    Task,
    counted,
    one_line,
)

NEARLY_FULL = 0.9
LONG_BLOCKED = 3 * DAY
LOOPING_RUNS = 4
OVERDUE = 2 * 3600.0


class Severity(IntEnum):
    NOTICE = 0
    WARNING = 1
    FAULT = 2


@dataclass(frozen=True)
class Finding:
    """One that `lasts` stays until it is mended; any other is an event, and folds away after a week.

    `marks` stand for the repeats folded into it: a finding is new when it has a mark that it did not have before.
    """

    rule: str
    severity: Severity
    text: Phrase
    ref: Ref
    at: float | None = None
    since: float | None = None
    lasts: bool = False
    marks: frozenset[object] = frozenset()
    others: list[Piece] = field(default_factory=list)


def findings_of(scope: Scope) -> list[Finding]:
    """Worst first, and then newest."""
    found = [finding for rule in RULES for finding in rule(scope)]
    return sorted(found, key=lambda finding: (-finding.severity, -(finding.at or scope.snapshot.taken_at)))


def is_current(finding: Finding, scope: Scope) -> bool:
    return finding.lasts or scope.is_recent(finding.at)


def _of_revisions(
    rule: str, files: list[FileHistory], wanted: Callable[[Revision], bool], say: Callable[[Revision], Phrase]
) -> Iterator[Finding]:
    """One finding for all the revisions that are `wanted`, told by the latest."""
    found = [(file, i, r) for file in files for i, r in enumerate(file.revisions) if r.is_change and wanted(r)]
    if not found:
        return
    file, index, latest = max(found, key=lambda item: (item[2].moment or 0, item[1]))
    text = say(latest) + phrase(f", {len(found)} times in all" if len(found) > 1 else "")
    if diff := step(file.revisions, index):
        line = diff.first_change()
        text += phrase(Piece(f" +{diff.added}", "added"), Piece(f" −{diff.removed}", "removed"))
        text += phrase(Piece(f" {line.sign} {one_line(line.text, 48)}", "quote") if line else None)
    since = None if latest.is_dated or latest.modified_at else latest.since
    marks = frozenset((file.path, *revision.keys[:1], revision.sha256) for file, _, revision in found)
    yield Finding(rule, Severity.WARNING, text, Ref("file", file.path, index), latest.moment, since, marks=marks)


def skill_changes(scope: Scope) -> Iterator[Finding]:
    for skill in scope.profile.skills:
        yield from _skill_changes(skill)


def _skill_changes(skill: Skill) -> Iterator[Finding]:
    name = Piece(skill.folder_name, "code")
    files = [skill.main] if skill.is_gone else skill.files

    def unattended(revision: Revision) -> Phrase:
        who = "An unattended run" if revision.actor is Actor.AGENT else words.ACTORS[revision.actor].capitalize()
        is_new = revision is skill.creation
        return phrase(f"{who} {'created' if is_new else 'changed'} ", name)

    def is_standing(revision: Revision) -> bool:
        return not (skill.is_gone and revision.is_gone)  # that is told as vanishing

    yield from _of_revisions("unattended", files, lambda r: r.unattended and is_standing(r), unattended)
    yield from _of_revisions(
        "unexplained",
        files,
        lambda revision: revision.actor is Actor.UNKNOWN and is_standing(revision),
        lambda _: phrase(name, " changed and no record says why"),
    )


def vanished_skills(scope: Scope) -> Iterator[Finding]:
    users = [("job", job.name, job.skills) for job in scope.profile.jobs if job.state not in ("gone", "completed")]
    users += [("task", task.name, task.skills) for _, task in scope.tasks if task.is_open]
    living = {alias for skill in scope.profile.skills if not skill.is_gone for alias in skill.aliases}
    for skill in scope.profile.skills:
        if not skill.is_gone or not skill.main.revisions:
            continue
        index, last = len(skill.main.revisions) - 1, skill.main.revisions[-1]
        needy = [(kind, name) for kind, name, named in users if set(named) & set(skill.aliases) - living]
        text = phrase(Piece(skill.folder_name, "code"), f" was {skill.status}")
        if needy:
            others = f" and {len(needy) - 1} more still name it" if needy[1:] else " still names it"
            text += phrase(f", and the {needy[0][0]} ", Piece(needy[0][1], "name"), others)
        elif last.absorbed_into:
            text += phrase(" and absorbed into ", Piece(last.absorbed_into, "code"))
        severity, ref = Severity.FAULT if needy else Severity.WARNING, Ref("file", skill.main.path, index)
        # Without an archive, an unrecorded removal could be of any age.
        at = last.at if last.is_dated or last.between_snapshots else last.since
        yield Finding("vanished", severity, text, ref, at, lasts=bool(needy), marks=frozenset([skill.path, *needy]))


def soul_changes(scope: Scope) -> Iterator[Finding]:
    def say(revision: Revision) -> Phrase:
        who = "and no record says why" if revision.actor is Actor.UNKNOWN else f"by {words.ACTORS[revision.actor]}"
        return phrase(f"The soul was changed {who}")

    if soul := scope.profile.soul:
        yield from _of_revisions("soul", [soul.file], lambda _: True, say)


def lost_memories(scope: Scope) -> Iterator[Finding]:
    for memory in scope.profile.memories:
        revisions = memory.file.revisions
        lost = [entry for entry in entries_of(revisions) if entry.vanished is not None and not entry.replaced_by]
        if lost:
            recent = [entry for entry in lost if scope.is_recent(revisions[entry.vanished or 0].moment)] or lost
            name, count = Piece(words.file_name(memory.file, None), "code"), counted(len(recent), "entry", "entries")
            text = phrase(name, f" lost {count}", Piece(f" {one_line(lost[0].text, 70)}", "quote"))
            at, marks = revisions[lost[0].vanished or 0].moment, frozenset(entry.text for entry in lost)
            yield Finding(
                "forgotten", Severity.WARNING, text, Ref("file", memory.file.path, lost[0].vanished), at, marks=marks
            )


def full_memories(scope: Scope) -> Iterator[Finding]:
    for memory in scope.profile.memories:
        if (share := memory.share_used or 0) >= NEARLY_FULL:
            name = Piece(words.file_name(memory.file, None), "code")
            text = phrase(name, f" is {share:.0%} full, so the agent must forget in order to learn")
            yield Finding(
                "full", Severity.NOTICE, text, Ref("view", "memory"), lasts=True, marks=frozenset([memory.target])
            )


def troubled_tasks(scope: Scope) -> Iterator[Finding]:
    for board, task in scope.tasks:
        if trouble := _task_trouble(task, scope.snapshot.taken_at):
            rule, said, at = trouble
            lasts = task.is_open and not board.archived
            severity = Severity.FAULT if lasts and rule != "blocked" else Severity.NOTICE
            text, key = phrase(Piece(task.name, "name"), *said), task_key(board, task)
            yield Finding(rule, severity, text, Ref("task", key), at, lasts=lasts, marks=frozenset([key]))


def _task_trouble(task: Task, now: float) -> tuple[str, Phrase, float | None] | None:
    failures = [run for run in task.runs if run.failed]
    fruitless = [run for run in task.runs if run.outcome not in ("", "completed", "scheduled", "rate_limited")]
    state = f" and is {'now ' * (not task.is_open)}{words.outcome(task.status)}"
    if task.is_open and len(fruitless) >= LOOPING_RUNS:
        said = phrase(f" has run {len(fruitless):,} times without finishing", quoted(fruitless[-1].error))
        return "looping", said, fruitless[-1].ended_at
    if failures:
        last, times = failures[-1], {1: "", 2: " twice"}.get(len(failures), f" {len(failures)} times")
        verb = {"crashed": "crashed", "timed_out": "timed out"}.get(last.outcome, "failed")
        return "crashed", phrase(f" {verb}{times}{state}", quoted(last.error)), last.ended_at or last.started_at
    blocked_at = max((event.at or 0 for event in task.events if event.kind == "blocked"), default=0)
    blocked_at = blocked_at or next((run.ended_at for run in reversed(task.runs)), task.created_at) or now
    if task.status == "blocked" and now - blocked_at >= LONG_BLOCKED:
        reason = quoted(task.runs[-1].summary) if task.runs else None
        return "blocked", phrase(f" has been blocked for {int((now - blocked_at) / DAY)} days", reason), blocked_at
    return None


def troubled_jobs(scope: Scope) -> Iterator[Finding]:
    for job in scope.profile.jobs:
        name, ref, marks = Piece(job.name, "name"), Ref("job", job.id), frozenset([job.id])
        if failure := _job_failure(job):
            said, at = failure
            severity = Severity.FAULT if job.is_active else Severity.NOTICE
            yield Finding(
                "failing", severity, phrase("The job ", name, *said), ref, at, lasts=job.is_active, marks=marks
            )
        if job.is_active and job.next_run_at and scope.profile.read_at - job.next_run_at > OVERDUE:
            text = phrase("The job ", name, " is overdue; is the gateway running?")
            yield Finding("stopped", Severity.FAULT, text, ref, job.next_run_at, lasts=True, marks=marks)


def _job_failure(job: Job) -> tuple[Phrase, float | None] | None:
    ended = [run for run in job.runs if run.outcome not in (RunOutcome.RUNNING, RunOutcome.UNKNOWN)]
    streak = next((count for count, run in enumerate(reversed(ended)) if not run.failed), len(ended))
    if job.last_status not in ("", "ok") or job.state == "error" or (streak and not job.last_status):
        said = f" failed {streak} times in a row" if streak > 1 else " failed"
        error = job.last_error or (ended[-1].error if ended else "")
        return phrase(said, quoted(error)), job.last_run_at or (ended[-1].at if ended else None)
    if job.delivery_error:
        return phrase(" ran, but its result was not delivered", quoted(job.delivery_error)), job.last_run_at
    return None


def waiting_writes(scope: Scope) -> Iterator[Finding]:
    for subsystem, noun in (("skills", "skill write"), ("memory", "memory write")):
        if writes := [write for write in scope.profile.pending if write.subsystem == subsystem]:
            text = phrase(f"{counted(len(writes), noun)} {'waits' if len(writes) == 1 else 'wait'} for approval")
            ref, marks = Ref("view", f"{subsystem}#pending"), frozenset(write.id for write in writes)
            yield Finding("pending", Severity.NOTICE, text, ref, writes[-1].at, writes[0].at, True, marks)


def unconfigured_plugins(scope: Scope) -> Iterator[Finding]:
    for plugin in scope.profile.plugins:
        if plugin.enabled and plugin.missing_keys and not plugin.is_built_in:
            keys = Piece(words.listed(plugin.missing_keys), "code")
            text = phrase("The plugin ", Piece(plugin.key, "code"), " is on, but .env lacks ", keys)
            marks = frozenset((plugin.key, key) for key in plugin.missing_keys)
            yield Finding("unconfigured", Severity.WARNING, text, Ref("plugin", plugin.key), lasts=True, marks=marks)


def exposed_secrets(scope: Scope) -> Iterator[Finding]:
    exposures = sorted(scope.profile.exposures, key=lambda exposure: -(exposure.at or 0))
    sessions = {session.id: session.name for session in scope.profile.sessions}
    # An example in a skill that is as it was shipped is nobody's secret.
    files = {
        f.path: words.file_name(f, skill) for f, skill in scope.files() if f.changes or not (skill and skill.shipped)
    }
    in_files = [(e, Piece(files[e.path], "code", Ref("file", e.path))) for e in exposures if e.path in files]
    in_sessions = [
        (e, Piece(sessions.get(e.place.session_id, e.place.session_id), "name", Ref.to(e.place)))
        for e in exposures
        if e.place
    ]
    for found, noun in ((in_files, "file"), (in_sessions, "session")):
        if found:
            yield _exposure_finding(found, noun)


def _exposure_finding(found: list[tuple[Exposure, Piece]], noun: str) -> Finding:
    kinds = list(dict.fromkeys(exposure.kind for exposure, _ in found))
    places = list(dict.fromkeys(place.text for _, place in found))
    latest, where = found[0]
    subject = "A secret stands" if len(kinds) == 1 else "Secrets stand"
    text = phrase(
        f"{subject} in clear in ", where._replace(ref=None) if len(places) == 1 else counted(len(places), noun)
    )
    text += phrase(Piece(f" {words.listed(kinds)}", "quote"))
    marks = frozenset((exposure.kind, place.ref and place.ref.id) for exposure, place in found)
    others = (
        [Piece(f"{exposure.kind} in {place.text}", "", place.ref) for exposure, place in found] if found[1:] else []
    )
    return Finding(
        "secret", Severity.WARNING, text, where.ref or Ref("view", "index"), latest.at, None, True, marks, others
    )


def unreadable_sources(scope: Scope) -> Iterator[Finding]:
    for source in scope.sources:
        if source.is_faulty:
            is_lost = source.state is SourceState.UNREADABLE
            said = " could not be read" if is_lost else " could be read only in part"
            cause = quoted(source.problems[0].cause) if source.problems else None
            text, marks = (
                phrase(Piece(source.path or source.name, "code"), said, cause),
                frozenset([(source.name, is_lost)]),
            )
            severity = Severity.FAULT if is_lost else Severity.WARNING
            yield Finding("unreadable", severity, text, Ref("view", "sources"), lasts=True, marks=marks)


RULES: tuple[Callable[[Scope], Iterator[Finding]], ...] = (
    skill_changes,
    vanished_skills,
    soul_changes,
    lost_memories,
    full_memories,
    troubled_tasks,
    troubled_jobs,
    waiting_writes,
    unconfigured_plugins,
    exposed_secrets,
    unreadable_sources,
)
