"""What needs a look. A rule is a function from a profile to findings; add it to `RULES` and to `docs/findings.md`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum

from caduceus_report.audit import words
from caduceus_report.audit.refs import Phrase, Piece, Ref, phrase, task_key
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.timeline import quoted
from caduceus_report.audit.times import DAY
from caduceus_report.lineage.diff import step
from caduceus_report.lineage.entries import entries_of
from caduceus_report.model import (
    Action,
    Actor,
    Exposure,
    FileHistory,
    Job,
    Profile,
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

    def __str__(self) -> str:
        """With no styles to set a quotation apart, a colon does."""
        return "".join(":" * (piece.style == "quote") + piece.text for piece in self.text)


def findings_of(scope: Scope) -> list[Finding]:
    """Worst first, and then newest."""
    found = [] if is_removed(scope.profile) else [finding for rule in RULES for finding in rule(scope)]
    return sorted(found, key=lambda finding: (-finding.severity, -(finding.at or scope.snapshot.taken_at)))


def is_current(finding: Finding, scope: Scope) -> bool:
    return finding.lasts or scope.is_recent(finding.at)


def is_removed(profile: Profile) -> bool:
    """Whether only the archive still has it."""
    return [source.state for source in profile.sources] == [SourceState.ABSENT]


def revision_marks(file: FileHistory, skill: Skill | None) -> list[object]:
    """A name for each revision that outlasts its records: the file, the text, and how often it has had that text."""
    seen: Counter[str | None] = Counter()
    marks: list[object] = []
    for revision in file.revisions:
        seen[revision.text] += 1
        marks.append((words.file_name(file, skill), revision.text, seen[revision.text]))
    return marks


def dates_of(revision: Revision) -> tuple[float | None, float | None]:
    """When it came about, and, if that is only the latest that it can have been, the earliest."""
    return revision.moment, None if revision.is_dated or revision.modified_at else revision.since


def _as_one(findings: list[Finding], text: Phrase) -> Iterator[Finding]:
    """Several findings that are likely to have one cause."""
    if len(findings) < 2:
        yield from findings
        return
    latest = max(findings, key=lambda finding: finding.at or 0)
    marks = frozenset(mark for finding in findings for mark in finding.marks)
    others = [Piece(str(finding), "", finding.ref) for finding in findings]
    yield replace(latest, text=text, marks=marks, others=others)


def _of_revisions(
    rule: str,
    files: list[FileHistory],
    skill: Skill | None,
    wanted: Callable[[Revision], bool],
    say: Callable[[Revision, FileHistory], Phrase],
) -> Iterator[Finding]:
    """One finding for all the revisions that are `wanted`, told by the latest."""
    found = [(file, i, r) for file in files for i, r in enumerate(file.revisions) if r.is_change and wanted(r)]
    if not found:
        return
    file, index, latest = max(found, key=lambda item: (item[2].moment or 0, item[1]))
    times = sum(other is file for other, _, _ in found)
    text = say(latest, file) + phrase(f", {times} times in all" if times > 1 else "")
    if diff := step(file.revisions, index):
        line = diff.first_change() if index and not latest.is_gone else None
        text += phrase(Piece(f" +{diff.added}", "added"), Piece(f" −{diff.removed}", "removed"))
        text += phrase(Piece(f" {line.sign} {one_line(line.text, 48)}", "quote") if line else None)
    names = {id(file): revision_marks(file, skill) for file in files}
    marks = frozenset(names[id(file)][index] for file, index, _ in found)
    yield Finding(rule, Severity.WARNING, text, Ref("file", file.path, index), *dates_of(latest), marks=marks)


def skill_changes(scope: Scope) -> Iterator[Finding]:
    for skill in scope.profile.skills:
        yield from _skill_changes(skill)


def _skill_changes(skill: Skill) -> Iterator[Finding]:
    files = [skill.main] if skill.is_gone else skill.files

    def name(file: FileHistory) -> Piece:
        return Piece(words.file_name(file, skill), "code")

    def unattended(revision: Revision, file: FileHistory) -> Phrase:
        who = "An unattended run" if revision.actor is Actor.AGENT else words.ACTORS[revision.actor].capitalize()
        verb = "removed" if revision.is_gone else "created" if revision.action is Action.CREATED else "changed"
        return phrase(f"{who} {verb} ", name(file))

    def unexplained(revision: Revision, file: FileHistory) -> Phrase:
        is_new = revision is file.revisions[0] and revision.between_snapshots
        verb = "was removed" if revision.is_gone else "appeared" if is_new else "changed"
        return phrase(name(file), f" {verb} and no record says why")

    def is_standing(revision: Revision) -> bool:
        return not (skill.is_gone and revision.is_gone)  # that is told as vanishing

    yield from _of_revisions("unattended", files, skill, lambda r: r.unattended and is_standing(r), unattended)
    yield from _of_revisions(
        "unexplained", files, skill, lambda r: r.actor is Actor.UNKNOWN and is_standing(r), unexplained
    )


def vanished_skills(scope: Scope) -> Iterator[Finding]:
    users = [("job", job.name, job.skills) for job in scope.profile.jobs if job.state not in ("gone", "completed")]
    users += [("task", task.name, task.skills) for task in _open_tasks(scope)]
    living = {alias for skill in scope.profile.skills if not skill.is_gone for alias in skill.aliases}
    found_missing = defaultdict(list)
    for skill in scope.profile.skills:
        if skill.is_gone and skill.main.revisions:
            needy = [(kind, name) for kind, name, named in users if set(named) & set(skill.aliases) - living]
            finding = _vanished(skill, needy)
            if skill.main.revisions[-1].actor is Actor.UNKNOWN and not needy:
                found_missing[finding.at].append(finding)
            else:
                yield finding
    for together in found_missing.values():
        names = Piece(f" {words.listed([finding.text[0].text for finding in together])}", "quote")
        yield from _as_one(together, phrase(f"{len(together):,} skills are gone and no record says why", names))


def _open_tasks(scope: Scope) -> Iterator[Task]:
    """Those that will load this profile's skills."""
    known = {profile.name for profile in scope.snapshot.profiles} - {scope.profile.name}
    return (task for board, task in scope.tasks if task.is_open and not board.archived and task.assignee not in known)


def _vanished(skill: Skill, needy: list[tuple[str, str]]) -> Finding:
    index, last = len(skill.main.revisions) - 1, skill.main.revisions[-1]
    text = phrase(Piece(skill.folder_name, "code"), f" was {skill.status}")
    if needy:
        others = f" and {len(needy) - 1} more still name it" if needy[1:] else " still names it"
        text += phrase(f", and the {needy[0][0]} ", Piece(needy[0][1], "name"), others)
    elif last.absorbed_into:
        text += phrase(" and absorbed into ", Piece(last.absorbed_into, "code"))
    else:
        text += phrase(" and no record says why" if last.actor is Actor.UNKNOWN else f" by {words.ACTORS[last.actor]}")
    severity, ref = Severity.FAULT if needy else Severity.WARNING, Ref("file", skill.main.path, index)
    marks = frozenset([revision_marks(skill.main, skill)[-1], *((skill.folder_name, *user) for user in needy)])
    return Finding("vanished", severity, text, ref, *dates_of(last), lasts=bool(needy), marks=marks)


def soul_changes(scope: Scope) -> Iterator[Finding]:
    def say(revision: Revision, _: FileHistory) -> Phrase:
        who = "and no record says why" if revision.actor is Actor.UNKNOWN else f"by {words.ACTORS[revision.actor]}"
        return phrase(f"The soul was {'deleted' if revision.is_gone else 'changed'} {who}")

    if soul := scope.profile.soul:
        yield from _of_revisions("soul", [soul.file], None, lambda _: True, say)


def lost_memories(scope: Scope) -> Iterator[Finding]:
    for memory in scope.profile.memories:
        revisions = memory.file.revisions
        entries = entries_of(revisions)
        kept = {entry.text for entry in entries if entry.vanished is None}
        lost = [e for e in entries if e.vanished is not None and not e.replaced_by and e.text not in kept]
        if lost:
            recent = [entry for entry in lost if scope.is_recent(revisions[entry.vanished or 0].moment)] or lost
            name, count = Piece(words.file_name(memory.file, None), "code"), counted(len(recent), "entry", "entries")
            text = phrase(name, f" lost {count}", Piece(f" {one_line(lost[0].text, 70)}", "quote"))
            ref, marks = Ref("file", memory.file.path, lost[0].vanished), frozenset(entry.text for entry in lost)
            yield Finding(
                "forgotten", Severity.WARNING, text, ref, *dates_of(revisions[ref.revision or 0]), marks=marks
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
    state = f" and is {'now ' * (not task.is_open)}{words.outcome(task.status)}" if task.status else ""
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
    overdue = []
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
            overdue.append(Finding("stopped", Severity.FAULT, text, ref, job.next_run_at, lasts=True, marks=marks))
    text = phrase(f"{len(overdue):,} jobs are overdue; is the gateway running?")
    yield from _as_one(overdue, text)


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
    places = {place.ref and place.ref.id for _, place in found}
    latest, where = found[0]
    subject = "A secret stands" if len(kinds) == 1 else "Secrets stand"
    named = (f"the {noun} ", where._replace(ref=None)) if len(places) == 1 else (counted(len(places), noun),)
    text = phrase(f"{subject} in clear in ", *named)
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
