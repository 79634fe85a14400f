"""The last seven days in a few sentences."""

from collections.abc import Callable

from caduceus_report.audit.scope import Scope
from caduceus_report.audit.timeline import time_to_list
from caduceus_report.model import Actor, FileHistory, Job, Presence, Ref, Revision, Skill, Topic
from caduceus_report.wording import week as say
from caduceus_report.wording.phrases import Phrase, paragraph
from caduceus_report.wording.times import Times


def week_in_words(scope: Scope, times: Times) -> Phrase:
    is_blind = scope.is_unknown(0, Topic.SESSIONS, Topic.SKILLS, Topic.MEMORY, Topic.JOBS)
    absence = say.sessions_absent() if scope.lacks_sessions else []
    sentences = [say.week(_activity(scope), is_blind), absence, _unexplained(scope), _failures(scope)]
    return paragraph([*sentences, _soul(scope, times)])


def _recent(scope: Scope, files: list[FileHistory]) -> list[Revision]:
    changes = (revision for file in files for revision in file.changes)
    return [revision for revision in changes if scope.is_recent(time_to_list(revision, scope.profile.read_at))]


def _ref_to(skills: list[Skill]) -> Ref:
    """Lead straight to the skill, where there is only one."""
    return Ref("skill", skills[0].path) if len(skills) == 1 else Ref("view", "skills")


def _skills_with(scope: Scope, is_meant: Callable[[Revision], bool]) -> list[Skill]:
    """List the skills that had such a change this week."""
    return [skill for skill in scope.profile.skills if any(map(is_meant, _recent(scope, skill.files)))]


def _is_own(revision: Revision) -> bool:
    return revision.actor.is_the_agent or revision.tool is not None


def _untraced_jobs(scope: Scope) -> list[Job]:
    """List the jobs whose last run was this week, and is known only by their own record."""
    return [job for job in scope.profile.jobs if job.is_last_run_untraced and scope.is_recent(job.last_run_at)]


def _activity(scope: Scope) -> list[Phrase]:
    profile = scope.profile
    things = []
    if changed := _skills_with(scope, _is_own):
        unattended = _skills_with(scope, lambda revision: _is_own(revision) and revision.unattended)
        things.append(say.skills_changed(len(changed), len(unattended), _ref_to(changed)))
    if writes := sum(r.actor.is_the_agent for r in _recent(scope, [memory.file for memory in profile.memories])):
        things.append(say.memory_writes(writes))
    if sessions := sum(scope.is_recent(session.active_at) for session in profile.sessions if not session.job_id):
        things.append(say.sessions(sessions))
    untraced = len(_untraced_jobs(scope))
    if runs := untraced + sum(scope.is_recent(run.at) for job in profile.jobs for run in job.runs):
        things.append(say.runs(runs, is_least=bool(untraced)))
    return things


def _unexplained(scope: Scope) -> Phrase:
    skills = _skills_with(scope, lambda revision: revision.actor is Actor.UNKNOWN and not revision.tool)
    return say.unexplained(len(skills), _ref_to(skills), bool(scope.faults(Topic.SESSIONS))) if skills else []


def _failures(scope: Scope) -> Phrase:
    of_jobs = sum(run.failed and scope.is_recent(run.at) for job in scope.profile.jobs for run in job.runs)
    of_jobs += sum(job.last_run_failed for job in _untraced_jobs(scope))
    of_tasks = sum(run.failed and scope.is_recent(run.ended_at) for _, task in scope.tasks for run in task.runs)
    return say.failures(of_jobs + of_tasks, "tasks" if of_tasks else "tasks#jobs") if of_jobs or of_tasks else []


def _soul(scope: Scope, times: Times) -> Phrase:
    soul = scope.profile.soul
    if soul is None or soul.file.presence is not Presence.PRESENT:
        return []
    changes = soul.file.changes
    changed_at = time_to_list(changes[-1], scope.profile.read_at) if changes else None
    if scope.is_recent(changed_at):
        return say.soul_changed(times.day(changed_at))
    if soul.stock and not changes:
        return say.soul_is_stock()
    if scope.is_unknown(0, Topic.SESSIONS) or (changes and not changed_at):  # sessions record its changes
        return []
    return say.soul_unchanged(times.day(changed_at) if changes else None)
