"""Two snapshots compared. What could not be read in one of them is not reported as added or gone."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from caduceus_report.audit.changes import (
    ChangeKind,
    Changes,
    Failure,
    FileChange,
    MemoryChange,
    NewFinding,
    NewRevision,
    ProfileChanges,
    SetupChange,
    SkillChange,
)
from caduceus_report.audit.findings import Finding, findings_of
from caduceus_report.audit.findings.finding import earliest, revision_marks
from caduceus_report.audit.scope import Scope, scopes
from caduceus_report.lineage.altered_text import unmasked_values
from caduceus_report.lineage.diff import TextDiff
from caduceus_report.masking import Masker
from caduceus_report.model import (
    FileHistory,
    Presence,
    Profile,
    Skill,
    Snapshot,
    Topic,
    plain,
    revision_label,
    split_entries,
    task_key,
)
from caduceus_report.wording import words

_SAME_RUN = 5.0  # seconds by which two records of one run may differ
_SUMMED_UP_WITHIN = 600.0  # seconds after a run within which a job's `last_run_at` still means that run
_SETUP_SOURCES = {"setting": (Topic.SETTINGS,), "env key": (Topic.SETTINGS,), "job": (Topic.JOBS,)}


def compare(old: Snapshot, new: Snapshot) -> Changes:
    before, after = _present_profiles(old), _present_profiles(new)
    profiles = [
        compare_profile(before[name], after[name], new_findings(before[name], after[name]))
        if name in before and name in after
        else ProfileChanges(name, _kind(before.get(name), after.get(name)))
        for name in after | before
    ]
    return Changes(old.taken_at, new.taken_at, new.timezone, any(profile.is_news for profile in profiles), profiles)


def _present_profiles(snapshot: Snapshot) -> dict[str, Scope]:
    return {scope.profile.name: scope for scope in scopes(snapshot) if not scope.profile.is_removed}


def compare_profile(old: Scope, new: Scope, findings: list[Finding]) -> ProfileChanges:
    earlier = {session.id: session.tokens.total if session.tokens else 0 for session in old.profile.sessions}
    sessions = new.profile.live_sessions
    return ProfileChanges(
        name=new.profile.name,
        kind="changed",
        skills=list(_skills(old.profile, new.profile)),
        memory=list(_memories(old.profile, new.profile)),
        soul=_file(old.profile.soul_file, new.profile.soul_file),
        setup=list(_setup(old.profile, new.profile)),
        failures=_new_failures(old, new),
        findings=[NewFinding(finding.rule, str(finding)) for finding in findings],
        new_sessions=sum(session.id not in earlier for session in sessions),
        new_tokens=sum(max(s.tokens.total - earlier.get(s.id, 0), 0) for s in sessions if s.tokens),
    )


def new_findings(old: Scope, new: Scope) -> list[Finding]:
    """An event from before the old snapshot is not news, even if it is told differently now that evidence has gone."""
    known = {(finding.rule, mark) for finding in findings_of(old) for mark in finding.marks}
    revisions = {mark for file, _, skill, _ in old.profile.files() for mark in revision_marks(file, skill)}

    def is_new(finding: Finding) -> bool:
        at = finding.at
        is_stale = not finding.lasts and at is not None and at < old.snapshot.taken_at and not new.is_recent(at)
        return not is_stale and any((finding.rule, mark) not in known for mark in finding.marks - revisions)

    return list(filter(is_new, findings_of(new)))


def _kind(old: object, new: object) -> ChangeKind:
    if old is None:
        return "added"
    return "gone" if new is None else "changed"


def _text(file: FileHistory | None) -> str | None:
    """Of an unreadable file, the last text known."""
    return plain(file.last_text) if file and file.presence in (Presence.PRESENT, Presence.UNREADABLE) else None


def texts_of(old: FileHistory | None, new: FileHistory | None) -> tuple[str | None, str | None]:
    """Both texts, masked alike: a secret that only one snapshot knew of is no change, and must not be shown."""
    if any(file and file.presence is Presence.UNREADABLE for file in (old, new)):
        is_readable_again = old and old.last_known and new and new.last_known and new.presence is Presence.PRESENT
        if not is_readable_again:
            return None, None
    before, after = _text(old), _text(new)
    if before and after and before != after:
        masker = Masker()
        for label, value in (*unmasked_values(before, after), *unmasked_values(after, before)):
            masker.add_if_distinctive(value, label)
        return masker.mask(before), masker.mask(after)
    return before, after


def _file(old: FileHistory | None, new: FileHistory | None) -> FileChange | None:
    before, after = texts_of(old, new)
    causes = _causes(old, new) if new else []
    is_secret_changed = new and causes and new.revisions[-1].secret_changed
    if (file := new or old) is None:
        return None
    if before == after and not is_secret_changed:
        return _binary_file(file.path, old, new)
    diff = TextDiff(before, after)
    return FileChange(file.path, _kind(before, after), diff.added, diff.removed, diff.unified(), causes)


def _binary_file(path: str, *sides: FileHistory | None) -> FileChange | None:
    """Its size is all that a snapshot keeps of it."""
    if any(file and file.presence is Presence.UNREADABLE for file in sides):
        return None
    before, after = (file.size if file and file.presence is Presence.BINARY else None for file in sides)
    return None if before == after else FileChange(path, _kind(before, after), 0, 0, "", [])


def _causes(old: FileHistory | None, new: FileHistory) -> list[NewRevision]:
    marks = set(revision_marks(old, None) if old else [])
    keys = {key for revision in (old.revisions if old else []) for key in revision.keys}
    return [
        NewRevision(
            label=revision_label(index),
            summary=words.deed(revision),
            actor=revision.actor,
            at=revision.moment,
            since=earliest(revision),
            session_id=revision.place.session_id if revision.place else None,
            rationale=revision.rationale.text if revision.rationale else None,
        )
        for index, (revision, mark) in enumerate(zip(new.revisions, revision_marks(new, None), strict=True))
        if (keys.isdisjoint(revision.keys) if revision.keys else mark not in marks)
    ]


def skill_pairs(old: Profile, new: Profile) -> Iterator[tuple[Skill | None, Skill | None]]:
    earlier = {skill.path: skill for skill in old.skills}
    for skill in new.skills:
        twin = next((earlier.pop(path) for path in (skill.path, *skill.former_paths) if path in earlier), None)
        if twin or old.can_be_trusted_on(Topic.SKILLS):
            yield twin, skill
    yield from ((skill, None) for skill in earlier.values() if new.can_be_trusted_on(Topic.SKILLS))


def file_pairs(old: Skill | None, new: Skill | None) -> Iterator[tuple[FileHistory | None, FileHistory | None]]:
    before, after = ({skill.relative(file): file for file in skill.files} if skill else {} for skill in (old, new))
    return ((before.get(name), after.get(name)) for name in after | before)


def _skills(old: Profile, new: Profile) -> Iterator[SkillChange]:
    for before, after in skill_pairs(old, new):
        files = [change for pair in file_pairs(before, after) if (change := _file(*pair))]
        was, now = (None if side is None or side.is_gone else side.path for side in (before, after))
        moved_from = was if now and was != now else None
        if (files or moved_from) and (skill := after or before):
            status = after.status if after else "deleted"
            yield SkillChange(skill.path, skill.folder_name, _kind(was, now), status, files, moved_from)


def _memories(old: Profile, new: Profile) -> Iterator[MemoryChange]:
    earlier, later = ({memory.file.path: memory.file for memory in profile.memories} for profile in (old, new))
    for path in later | earlier:
        before, after = (split_entries(text or "") for text in texts_of(earlier.get(path), later.get(path)))
        gained, lost = [e for e in after if e not in before], [e for e in before if e not in after]
        if gained or lost:
            yield MemoryChange(path, gained, lost)


def _setup(old: Profile, new: Profile) -> Iterator[SetupChange]:
    before, after = _setup_of(old), _setup_of(new)
    for subject, name in sorted(before | after):
        topics = _SETUP_SOURCES.get(subject, (Topic.PLUGINS, Topic.SETTINGS))
        was, now = before.get((subject, name)), after.get((subject, name))
        lacking = [profile for profile, value in ((old, was), (new, now)) if value is None]
        if was != now and all(profile.can_be_trusted_on(topic) for profile in lacking for topic in topics):
            yield SetupChange(subject, name, _kind(was, now), was, now)


def _setup_of(profile: Profile) -> dict[tuple[str, str], str]:
    setup = {("setting", name): value for name, value in profile.settings.items()}
    setup |= {("env key", name): "set" if is_set else "empty" for name, is_set in profile.env_keys.items()}
    for plugin in profile.plugins:
        if plugin.enabled is not None and not plugin.problem:
            setup["plugin", plugin.key] = ", ".join(filter(None, ("on" if plugin.enabled else "off", plugin.version)))
        setup |= {("tool", f"{tool} of {plugin.key}"): "" for tool in plugin.tools}
        setup |= {("hook", f"{hook} of {plugin.key}"): "" for hook in plugin.hooks}
    setup |= {("hook", f"{event}: {hook.name}"): hook.kind for hook in profile.hooks for event in hook.events}
    setup |= {("MCP server", s.name): f"{'on' if s.enabled else 'off'}, {s.target}" for s in profile.mcp_servers}
    for job in profile.jobs:
        if job.state not in ("gone", "unknown"):
            parts = (job.schedule, "" if job.enabled else "paused", ", ".join(job.skills), job.script, job.prompt)
            setup["job", f"{job.name} ({job.id})"] = "; ".join(filter(None, parts))
    return setup


def _new_failures(old: Scope, new: Scope) -> list[Failure]:
    """A run's time can be revised as its traces expire, so one from before the old snapshot is new only if extra."""
    before = defaultdict(list)
    for failure in _failures(old):
        before[failure.id].append(failure.at or 0)
    after = list(_failures(new))
    counts = Counter(failure.id for failure in after)
    was_whole = not old.faults(Topic.JOBS, Topic.TASKS)

    def is_new(failure: Failure) -> bool:
        at, known = failure.at or 0, before[failure.id]
        is_extra = was_whole and counts[failure.id] > len(known)
        return (at >= old.profile.read_at or is_extra) and all(abs(at - t) > _SAME_RUN for t in known)

    return list(filter(is_new, after))


def _failures(scope: Scope) -> Iterator[Failure]:
    for job in scope.profile.jobs:
        failed = [(run.ended_at or run.started_at, run.error) for run in job.runs if run.failed]
        is_listed = any((job.last_run_at or 0) < (at or 0) + _SUMMED_UP_WITHIN for at, _ in failed)
        if job.last_run_failed and not is_listed:
            failed.append((job.last_run_at, job.last_error))
        yield from (Failure("job", job.id, job.name, "failed", at, error) for at, error in failed)
    for board, task in scope.tasks if scope.is_first else []:
        for run in task.runs:
            if run.failed:
                at = run.ended_at or run.started_at
                yield Failure("task", task_key(board, task), task.name, run.outcome, at, run.error)
