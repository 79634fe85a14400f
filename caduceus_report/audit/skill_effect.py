"""Counts how the sessions and runs that loaded each revision of a skill fared. It claims no cause."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from caduceus_report.audit.run_sessions import run_failures
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.skill_use import loads_by_revision
from caduceus_report.model import FileHistory, Session, Skill


class Figures(NamedTuple):
    """How the sessions that loaded one revision fared.

    `runs` are those of the `sessions` that were runs with a known end. The median is None with no counts.
    """

    revision: int
    sessions: int
    calls: int
    failed_calls: int
    runs: int
    failed_runs: int
    median_tokens: int | None


@dataclass(frozen=True)
class Outcomes:
    """What became of each of a profile's sessions. `run_failed` is by the session of each run known to have ended."""

    sessions: dict[str, Session]
    run_failed: dict[str | None, bool]

    @classmethod
    def of(cls, scope: Scope) -> "Outcomes":
        return cls({session.id: session for session in scope.profile.sessions}, run_failures(scope))

    def by_revision(self, file: FileHistory, skill: Skill) -> list[Figures]:
        """Give the figures of each loaded revision, of the one before it and of the latest, oldest first."""
        loads = loads_by_revision(file, skill, with_reviews=False)
        texts = [position for position, revision in enumerate(file.revisions) if not revision.is_gone]
        every = [self._figures(position, (place.session_id for place in loads.get(position, []))) for position in texts]
        if not any(figures.sessions for figures in every):
            return []
        return [figures for figures, after in pairwise(every) if figures.sessions or after.sessions] + every[-1:]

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
