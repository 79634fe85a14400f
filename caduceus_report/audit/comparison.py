"""Two snapshots compared. What could not be read in one of them is not reported as added or gone."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from caduceus_report.audit.comparison_json import (
    Changes,
    Failure,
    NewFinding,
    ProfileChanges,
    SetupChange,
)
from caduceus_report.audit.file_comparison import (
    kind_of_change,
    memory_changes,
    setup_file_changes,
    skill_changes,
    soul_change,
)
from caduceus_report.audit.findings import Finding, findings_of
from caduceus_report.audit.findings.finding import occurrences_in
from caduceus_report.audit.scope import Scope, scopes
from caduceus_report.model import (
    Profile,
    Snapshot,
    Topic,
    task_key,
)
from caduceus_report.wording import log as say
from caduceus_report.wording.plugins import SWITCHES
from caduceus_report.wording.words import clauses, joined
from caduceus_report.wording.work import STATES

_SAME_RUN = 5.0  # seconds by which two records of one run may differ
_SUMMED_UP_WITHIN = 600.0  # seconds after a run within which a job's `last_run_at` still means that run
_NEW_IN_FORMAT_2 = {
    ("setting", name)
    for name in ("approvals.single_query_mode", "approvals.unattended_mode", "security.tirith_enabled")
}
_SETUP_SOURCES = {"setting": (Topic.SETTINGS,), "env key": (Topic.SETTINGS,), "job": (Topic.JOBS,)}


def compare(old: Snapshot, new: Snapshot) -> Changes:
    before, after = _present_profiles(old), _present_profiles(new)
    profiles = [
        _compare_profile(before[name], after[name])
        if name in before and name in after
        else ProfileChanges(name, kind_of_change(before.get(name), after.get(name)))
        for name in after | before
    ]
    return Changes(old.taken_at, new.taken_at, new.timezone, any(profile.is_news for profile in profiles), profiles)


def _present_profiles(snapshot: Snapshot) -> dict[str, Scope]:
    return {scope.profile.name: scope for scope in scopes(snapshot) if not scope.profile.is_removed}


def _compare_profile(old: Scope, new: Scope) -> ProfileChanges:
    earlier = {session.id: session.tokens.total if session.tokens else 0 for session in old.profile.sessions}
    sessions = new.profile.live_sessions
    return ProfileChanges(
        name=new.profile.name,
        kind="changed",
        skills=list(skill_changes(old.profile, new.profile)),
        memory=list(memory_changes(old.profile, new.profile)),
        soul=soul_change(old.profile, new.profile),
        files=list(setup_file_changes(old.profile, new.profile)),
        setup=list(_setup(old.profile, new.profile)),
        failures=_new_failures(old, new),
        findings=[NewFinding(finding.rule, str(finding)) for finding in _new_findings(old, new)],
        new_sessions=sum(session.id not in earlier for session in sessions),
        new_tokens=sum(max(s.tokens.total - earlier.get(s.id, 0), 0) for s in sessions if s.tokens),
    )


def _new_findings(old: Scope, new: Scope) -> list[Finding]:
    """An event from before the old snapshot is not news, even if it is told differently now that evidence has gone."""
    known = {(finding.rule, occurrence) for finding in findings_of(old) for occurrence in finding.occurrences}
    revisions = {occurrence for tracked in old.profile.files() for occurrence in occurrences_in(tracked)}

    def is_new(finding: Finding) -> bool:
        at = finding.at
        is_stale = not finding.lasts and at is not None and at < old.snapshot.taken_at and not new.is_recent(at)
        return not is_stale and any(
            (finding.rule, occurrence) not in known for occurrence in finding.occurrences - revisions
        )

    return list(filter(is_new, findings_of(new)))


def _setup(old: Profile, new: Profile) -> Iterator[SetupChange]:
    before, after = _setup_of(old), _setup_of(new)
    if old.is_of_format_1 or new.is_of_format_1:
        before, after = (
            {key: value for key, value in side.items() if key not in _NEW_IN_FORMAT_2} for side in (before, after)
        )
    for subject, name in sorted(before | after):
        topics = _SETUP_SOURCES.get(subject, (Topic.PLUGINS, Topic.SETTINGS))
        was, now = before.get((subject, name)), after.get((subject, name))
        lacking = [profile for profile, value in ((old, was), (new, now)) if value is None]
        if was != now and all(profile.can_be_trusted_on(topic) for profile in lacking for topic in topics):
            yield SetupChange(subject, name, kind_of_change(was, now), was, now)


def _setup_of(profile: Profile) -> dict[tuple[str, str], str]:
    setup = {("setting", name): value for name, value in profile.settings.items()}
    setup |= {("env key", name): say.key_state(is_set) for name, is_set in profile.env_keys.items()}
    for plugin in profile.plugins:
        if plugin.enabled is not None and not plugin.problem:
            setup["plugin", plugin.key] = clauses([_switch(plugin.enabled), plugin.version])
        setup |= {("tool", say.part_of_plugin(tool, plugin.key)): "" for tool in plugin.tools}
        setup |= {("hook", say.part_of_plugin(hook, plugin.key)): "" for hook in plugin.hooks}
    setup |= {("hook", f"{event}: {hook.name}"): hook.kind for hook in profile.hooks for event in hook.events}
    setup |= {("MCP server", s.name): clauses([_switch(s.enabled), s.target]) for s in profile.mcp_servers}
    for job in profile.jobs:
        if job.state not in ("gone", "unknown"):
            parts = (job.schedule, "" if job.enabled else STATES["paused"], joined(job.skills), job.script, job.prompt)
            setup["job", f"{job.name} ({job.id})"] = "; ".join(filter(None, parts))
    return setup


def _switch(is_on: bool | None) -> str:
    return SWITCHES["on" if is_on else "off"]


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
