"""Sums up tokens and cost for a period: by day, month, model, source, job or profile.

Hermes keeps one set of counters for a whole session, so all of a session counts on the day on which it began.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from caduceus_report.audit.run_sessions import families_of_runs
from caduceus_report.audit.totals import by_model, total_of
from caduceus_report.model import Job, Profile, Session, Total
from caduceus_report.wording.times import Times


class Grouping(StrEnum):
    DAY = "day"
    MONTH = "month"
    MODEL = "model"
    SOURCE = "source"
    JOB = "job"
    PROFILE = "profile"


class Spending(NamedTuple):
    """A session, with all that it can be grouped by."""

    session: Session
    profile: str
    day: date | None
    job: Job | None


class Group(NamedTuple):
    """One row of a usage table.

    `key` is empty for the sessions that have no date, model, source or job. Only a job has a `profile`.
    """

    key: str
    total: Total
    profile: str = ""
    job: Job | None = None


@dataclass(frozen=True)
class Usage:
    spendings: list[Spending]

    @classmethod
    def of(cls, profiles: Iterable[Profile], times: Times) -> "Usage":
        spendings = []
        for profile in profiles:
            jobs = jobs_by_session(profile)
            for session in profile.sessions:
                day = None if session.began_at is None else times.local(session.began_at).date()
                spendings.append(Spending(session, profile.name, day, jobs.get(session.id)))
        return cls(spendings)

    @property
    def sessions(self) -> list[Session]:
        return [spending.session for spending in self.spendings]

    @property
    def total(self) -> Total:
        return total_of(self.sessions)

    def between(self, since: float | None, until: float | None) -> "Usage":
        """Keep the sessions that began from `since` up to, but not at, `until`. One with no date is in no period."""
        if since is None and until is None:
            return self
        first, end = since or 0, float("inf") if until is None else until
        return Usage(
            [s for s in self.spendings if s.session.began_at is not None and first <= s.session.began_at < end]
        )

    def on_days(self, first: date, last: date) -> "Usage":
        return Usage([spending for spending in self.spendings if spending.day and first <= spending.day <= last])

    def of_profile(self, name: str) -> "Usage":
        return Usage([spending for spending in self.spendings if spending.profile == name])

    def by(self, grouping: Grouping) -> list[Group]:
        """Group the sessions: days and months in order, anything else dearest first, and the keyless group last."""
        if grouping is Grouping.MODEL:
            groups = [Group(total.name, total) for total in by_model(self.sessions)]
        else:
            members = defaultdict(list)
            for spending in self.spendings:
                members[_key(spending, grouping)].append(spending)
            groups = [
                Group(key, Usage(own).total, profile, own[0].job if profile else None)
                for (key, profile), own in members.items()
            ]
        groups.sort(key=lambda group: (group.key, group.profile))
        if grouping not in (Grouping.DAY, Grouping.MONTH):
            groups.sort(key=lambda group: (group.total.cost or 0, group.total.tokens.total), reverse=True)
        return sorted(groups, key=lambda group: not group.key)

    def dearest(self, count: int) -> list[Spending]:
        """Rank by cost. A session with no price ranks as if its tokens had cost what the others' did on average."""
        priced = total_of([session for session in self.sessions if session.cost])
        rate = (priced.cost or 1) / (priced.tokens.total or 1)

        def weight(spending: Spending) -> tuple[float, int]:
            cost, tokens = spending.session.cost, spending.session.token_count
            return tokens * rate if cost is None else cost, tokens

        return heapq.nlargest(count, (spending for spending in self.spendings if any(weight(spending))), key=weight)


def jobs_by_session(profile: Profile) -> dict[str, Job]:
    """Find the job that each session worked for, if any."""
    jobs = {job.id: job for job in profile.jobs}
    job_ids = {session.id: session.job_id for session in profile.sessions}
    for family in families_of_runs(profile).values():
        job_ids |= dict.fromkeys((session.id for session in family), family[0].job_id)
    return {session_id: jobs.get(job_id) or Job(job_id) for session_id, job_id in job_ids.items() if job_id}


def _key(spending: Spending, grouping: Grouping) -> tuple[str, str]:
    if grouping is Grouping.JOB:
        return (spending.job.id, spending.profile) if spending.job else ("", "")
    if grouping in (Grouping.DAY, Grouping.MONTH):
        day = spending.day.isoformat() if spending.day else ""
        return day if grouping is Grouping.DAY else day[:7], ""
    return spending.profile if grouping is Grouping.PROFILE else str(spending.session.source), ""
