"""Who has loaded or run a file since it changed."""

from caduceus_report.audit.review.items import JudgedChange, Review
from caduceus_report.model import FileKind, Job, Ref, Skill, Topic
from caduceus_report.model.definition import YOLO_PATH
from caduceus_report.wording import review as say
from caduceus_report.wording.phrases import Phrase, Piece


def reach_of(change: JudgedChange, review: Review) -> Phrase:
    """Say where a change has had effect. Of one that has no exact time, only what surely came later counts."""
    scope, tracked, since = change.scope, change.tracked, change.at or 0
    profile = scope.profile
    if change.revision.is_gone or tracked.file.path == YOLO_PATH:
        return []
    if tracked.kind in (FileKind.SCRIPT, FileKind.JOB):
        jobs = [job for job in profile.jobs if _is_run_by(change, job)]
        runs = sum((run.at or 0) > since for job in jobs for run in job.runs)
        return say.run_since(runs, _links(jobs) if tracked.kind is FileKind.SCRIPT else []) if jobs else []
    if tracked.skill:
        return _loads(change, tracked.skill)
    actions = (action for item in review.actions if item.scope.profile is profile for action in item.actions)
    if tracked.kind is FileKind.SETTINGS and (risky := sum((action.at or 0) > since for action in actions)):
        return say.risky_since(risky)
    begun = sum((session.started_at or 0) > since for session in profile.sessions)
    return [] if scope.is_unknown(begun, Topic.SESSIONS) else say.begun_since(begun)


def _is_run_by(change: JudgedChange, job: Job) -> bool:
    if change.tracked.kind is FileKind.JOB:
        return change.tracked.setup is not None and change.tracked.setup.owner == job.id
    return bool(job.script) and f"/{job.script}".endswith(change.tracked.file.path.removeprefix("scripts"))


def _loads(change: JudgedChange, skill: Skill) -> Phrase:
    profile, since = change.scope.profile, change.at or 0
    loaded = {use.place.session_id for use in skill.working_uses if (use.at or 0) > since}
    job_of = {session.id: session.job_id for session in profile.sessions if session.id in loaded}
    jobs = [job for job in profile.jobs if job.id in job_of.values()]
    sessions = len(loaded) - sum(job_id in {job.id for job in jobs} for job_id in job_of.values())
    if loaded:
        return say.loaded_since(sessions, change.ref, _links(jobs))
    if waiting := [job for job in profile.jobs if job.is_active and set(job.skills) & set(skill.aliases)]:
        return say.will_load(_links(waiting))
    is_counted = skill.counters is not None and (skill.counters.last_used_at or 0) > since
    return say.not_loaded(is_counted) if is_counted or not change.scope.is_unknown(0, Topic.SESSIONS) else []


def _links(jobs: list[Job]) -> list[Piece]:
    return [Piece(job.name, ref=Ref("job", job.id)) for job in jobs]
