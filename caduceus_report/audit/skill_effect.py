"""Counts how the sessions and runs that loaded each revision of a skill fared. It claims no cause."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from caduceus_report.audit.scope import Scope
from caduceus_report.audit.skill_use import loads_by_revision
from caduceus_report.model import FileHistory, Session, Skill


class Figures(NamedTuple):
    """`runs` are those of the `sessions` that were runs of a job or a task. The median is None with no counts."""

    revision: int
    sessions: int
    calls: int
    failed_calls: int
    runs: int
    failed_runs: int
    median_tokens: int | None


@dataclass(frozen=True)
class Outcomes:
    """What became of each of a profile's sessions. `run_failed` is by the id of a run's session."""

    sessions: dict[str, Session]
    run_failed: dict[str | None, bool]

    @classmethod
    def of(cls, scope: Scope) -> "Outcomes":
        failed = {run.session_id: run.failed for job in scope.profile.jobs for run in job.runs}
        failed |= {run.session_id: run.failed for _, task in scope.tasks for run in task.runs}
        return cls({session.id: session for session in scope.profile.sessions}, failed)

    def by_revision(self, file: FileHistory, skill: Skill) -> list[Figures]:
        """Oldest first, for the revisions that a session on record loaded."""
        loads = sorted(loads_by_revision(file, skill, with_reviews=False).items())
        every = (self._figures(revision, (place.session_id for place in places)) for revision, places in loads)
        return [figures for figures in every if figures.sessions]

    def _figures(self, revision: int, session_ids: Iterable[str]) -> Figures:
        sessions = [self.sessions[session_id] for session_id in session_ids if session_id in self.sessions]
        runs = [self.run_failed[session.id] for session in sessions if session.id in self.run_failed]
        tokens = [session.token_count for session in sessions if session.tokens]
        return Figures(
            revision=revision,
            sessions=len(sessions),
            calls=sum(session.call_count for session in sessions),
            failed_calls=sum(session.failure_count for session in sessions),
            runs=len(runs),
            failed_runs=sum(runs),
            median_tokens=round(median(tokens)) if tokens else None,
        )
