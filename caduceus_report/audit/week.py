"""The last seven days in a sentence."""

from caduceus_report.audit.refs import Phrase, Piece, Ref, phrase
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.times import Times
from caduceus_report.model import Actor, FileHistory, Presence, Revision, Topic, counted

_ITSELF = (Actor.AGENT, Actor.REVIEW, Actor.CURATOR)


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


def _deeds(scope: Scope) -> list[Phrase]:
    profile = scope.profile
    deeds = []
    by_skill = [[r for r in _recent(scope, skill.files) if r.actor in _ITSELF or r.tool] for skill in profile.skills]
    if changed := sum(map(bool, by_skill)):
        unattended = sum(any(revision.unattended for revision in revisions) for revisions in by_skill)
        aside = " unattended" if unattended == changed else f" ({unattended:,} of them unattended)"
        deeds.append(phrase("changed ", _link(counted(changed, "skill"), "skills"), aside if unattended else None))
    if writes := sum(r.actor in _ITSELF for r in _recent(scope, [memory.file for memory in profile.memories])):
        deeds.append(phrase("made ", _link(counted(writes, "change") + " to memory", "memory")))
    if sessions := sum(scope.is_recent(session.active_at) for session in profile.live_sessions if not session.job_id):
        deeds.append(phrase("held ", _link(counted(sessions, "session"), "sessions")))
    if runs := sum(scope.is_recent(run.at) for job in profile.jobs for run in job.runs):
        deeds.append(phrase("did ", _link(counted(runs, "scheduled run"), "tasks#jobs")))
    return deeds


def _unexplained(scope: Scope) -> Phrase:
    by_skill = (_recent(scope, skill.files) for skill in scope.profile.skills)
    count = sum(any(r.actor is Actor.UNKNOWN and not r.tool for r in revisions) for revisions in by_skill)
    return phrase(" ", _link(counted(count, "skill"), "skills"), " changed with no record of why.") if count else []


def _failures(scope: Scope) -> Phrase:
    count = sum(run.failed and scope.is_recent(run.at) for job in scope.profile.jobs for run in job.runs)
    count += sum(run.failed and scope.is_recent(run.ended_at) for _, task in scope.tasks for run in task.runs)
    return phrase(" ", _link(f"{counted(count, 'run')} failed", "tasks"), ".") if count else []


def _soul(scope: Scope, times: Times) -> Phrase:
    soul = scope.profile.soul
    if soul is None or soul.file.presence is not Presence.PRESENT:
        return []
    if not soul.file.changes:
        return phrase(
            " Its ", _link("soul", "soul"), " is the stock text." if soul.stock else " has no recorded change."
        )
    at = soul.file.changes[-1].moment
    said = "changed on" if scope.is_recent(at) else "is unchanged since"
    return phrase(" Its ", _link("soul", "soul"), f" {said} {times.day(at)}.")
