"""The last seven days in a sentence."""

from collections.abc import Callable

from caduceus_report.audit.scope import Scope
from caduceus_report.model import Actor, FileHistory, Presence, Ref, Revision, Skill, Topic
from caduceus_report.wording.counts import counted
from caduceus_report.wording.phrases import Phrase, Piece, phrase
from caduceus_report.wording.times import Times


def week_in_words(scope: Scope, times: Times) -> Phrase:
    deeds = _deeds(scope)
    sentence = phrase("In the last 7 days it ")
    for number, deed in enumerate(deeds):
        if number:
            sentence += phrase(" and " if number == len(deeds) - 1 else ", ")
        sentence += deed
    if not deeds:
        is_blind = scope.faults(Topic.SESSIONS, Topic.SKILLS, Topic.MEMORY)
        sentence = phrase("It did nothing in the last 7 days" + (", as far as could be read" if is_blind else ""))
    return sentence + phrase(".") + _unexplained(scope) + _failures(scope) + _soul(scope, times)


def _link(text: str, view: str) -> Piece:
    return Piece(text, ref=Ref("view", view))


def _recent(scope: Scope, files: list[FileHistory]) -> list[Revision]:
    return [revision for file in files for revision in file.changes if scope.is_recent(revision.moment)]


def _link_to_skills(skills: list[Skill]) -> Piece:
    """Straight to the skill, where there is only one."""
    ref = Ref("skill", skills[0].path) if len(skills) == 1 else Ref("view", "skills")
    return Piece(counted(len(skills), "skill"), ref=ref)


def _skills_with(scope: Scope, is_meant: Callable[[Revision], bool]) -> list[Skill]:
    """Those that had such a change this week."""
    return [skill for skill in scope.profile.skills if any(map(is_meant, _recent(scope, skill.files)))]


def _is_own(revision: Revision) -> bool:
    return revision.actor.is_the_agent or revision.tool is not None


def _deeds(scope: Scope) -> list[Phrase]:
    profile = scope.profile
    deeds = []
    if changed := _skills_with(scope, _is_own):
        unattended = len(_skills_with(scope, lambda revision: _is_own(revision) and revision.unattended))
        aside = " unattended" if unattended == len(changed) else f" ({unattended:,} of them unattended)"
        deeds.append(phrase("changed ", _link_to_skills(changed), aside if unattended else None))
    if writes := sum(r.actor.is_the_agent for r in _recent(scope, [memory.file for memory in profile.memories])):
        deeds.append(phrase("made ", _link(counted(writes, "change") + " to memory", "memory")))
    if sessions := sum(scope.is_recent(session.active_at) for session in profile.live_sessions if not session.job_id):
        deeds.append(phrase("had ", _link(counted(sessions, "session"), "sessions")))
    if runs := sum(scope.is_recent(run.at) for job in profile.jobs for run in job.runs):
        deeds.append(phrase("ran ", _link("scheduled jobs", "tasks#jobs"), f" {counted(runs, 'time')}"))
    return deeds


def _unexplained(scope: Scope) -> Phrase:
    skills = _skills_with(scope, lambda revision: revision.actor is Actor.UNKNOWN and not revision.tool)
    if not skills:
        return []
    why = "no readable record" if scope.faults(Topic.SESSIONS) else "no record"
    return phrase(" ", _link_to_skills(skills), f" changed with {why} of why.")


def _failures(scope: Scope) -> Phrase:
    of_jobs = sum(run.failed and scope.is_recent(run.at) for job in scope.profile.jobs for run in job.runs)
    of_tasks = sum(run.failed and scope.is_recent(run.ended_at) for _, task in scope.tasks for run in task.runs)
    if not (count := of_jobs + of_tasks):
        return []
    return phrase(" ", _link(f"{counted(count, 'run')} failed", "tasks" if of_tasks else "tasks#jobs"), ".")


def _soul(scope: Scope, times: Times) -> Phrase:
    soul = scope.profile.soul
    if soul is None or soul.file.presence is not Presence.PRESENT:
        return []
    changes = soul.file.changes
    if changes and scope.is_recent(changes[-1].moment):
        said = f"changed on {times.day(changes[-1].moment)}"
    elif soul.stock and not changes:
        said = "is the stock text"
    elif scope.faults(Topic.SESSIONS):  # which is where its changes are recorded
        return []
    elif changes:
        said = f"is unchanged since {times.day(changes[-1].moment)}"
    else:
        said = "has no recorded change"
    return phrase(" Its ", _link("soul", "soul"), f" {said}.")
