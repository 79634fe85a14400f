"""Finds a day or a job that spent far more than its own usual: in dollars, or in tokens where there is no price."""

import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from statistics import median
from typing import NamedTuple

from caduceus_report.audit.findings.finding import Finding
from caduceus_report.audit.run_sessions import families_of_runs
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.severity import Severity
from caduceus_report.audit.usage import Spending, Usage
from caduceus_report.model import Job, Ref, Session
from caduceus_report.wording import usage as wording
from caduceus_report.wording.phrases import Phrase
from caduceus_report.wording.times import DAY, Times, own_times
from caduceus_report.wording.usage import Excess

TIMES_THE_MEDIAN = 5
TIMES_A_DEAR_ONE = 2  # "dear" is above nine in ten, so that a user whose days vary widely is left in peace
LEAST_DOLLARS = 1.0
LEAST_TOKENS = 1_000_000
FEWEST_EARLIER = 3
MOST_EARLIER = 30
_LOOK_BACK = 30 * DAY


class _Sample(NamedTuple):
    """The sessions of one day or one run."""

    sessions: list[Session]

    @property
    def at(self) -> float:
        return max(session.began_at or 0 for session in self.sessions)

    @property
    def cost(self) -> float:
        return math.fsum(session.cost or 0 for session in self.sessions)

    @property
    def tokens(self) -> int:
        return sum(session.token_count for session in self.sessions)

    @property
    def is_mostly_unpriced(self) -> bool:
        return sum(session.token_count for session in self.sessions if not session.cost) * 2 > self.tokens


def spending_spikes(scope: Scope) -> Iterator[Finding]:
    times, since = own_times(scope.snapshot), scope.snapshot.taken_at - _LOOK_BACK
    dated = (spending for spending in Usage.of([scope.profile], times).spendings if spending.day)
    spendings = sorted(dated, key=lambda spending: spending.session.began_at or 0)
    families = families_of_runs(scope.profile)
    by_job = defaultdict(list)
    for spending in spendings:
        by_job[spending.job and spending.job.id].append(spending)
    told: set[str] = set()  # the sessions in a job's spike, which is not told again as their day's
    for job in scope.profile.jobs:
        runs = [_Sample(families[run.session_id]) for run in job.runs if run.session_id in families]
        by_run, by_day = list(_spikes(runs, since)), list(_spikes(_days(by_job[job.id]), since))
        told |= {session.id for sample, _ in by_run + by_day for session in sample.sessions}
        yield from _job_findings(job, by_run, by_day, times)
    for sample, excess in _spikes(_days(spendings), since):
        dearest = max(sample.sessions, key=lambda s: s.cost or 0 if excess.in_dollars else s.token_count)
        if dearest.id not in told:
            text = wording.dear_day(times.day(sample.at), excess, dearest)
            occurrences = {_day(sample, times).isoformat()}
            yield Finding(
                "spending", Severity.WARNING, text, Ref("view", "usage"), at=sample.at, occurrences=occurrences
            )


def _job_findings(
    job: Job, by_run: list[tuple[_Sample, Excess]], by_day: list[tuple[_Sample, Excess]], times: Times
) -> Iterator[Finding]:
    """Make one for each day. It is of the dearest run if one stands out, and else of the job's whole day."""
    found: dict[date, tuple[_Sample, Phrase, int | None]] = {}
    for sample, excess in by_day:
        found[_day(sample, times)] = sample, wording.dear_job_day(job, times.day(sample.at), excess), None
    positions = {run.session_id: position for position, run in enumerate(job.runs)}
    for sample, excess in sorted(by_run, key=lambda spike: (spike[1].in_dollars, spike[1].amount)):
        found[_day(sample, times)] = sample, wording.dear_run(job, excess), positions[sample.sessions[0].id]
    for day, (sample, text, run) in found.items():
        ref, occurrences = Ref("job", job.id, run=run), {(job.id, day.isoformat())}
        yield Finding("spending", Severity.WARNING, text, ref, at=sample.at, occurrences=occurrences)


def _spikes(samples: list[_Sample], since: float) -> Iterator[tuple[_Sample, Excess]]:
    """Find the samples far above those before them, which come in order of time.

    One that spent nothing is passed over.
    """
    samples = [sample for sample in samples if sample.tokens or sample.cost]
    costs, tokens = [sample.cost for sample in samples], [float(sample.tokens) for sample in samples]
    for index, sample in enumerate(samples):
        if sample.at >= since:
            earlier = slice(max(index - MOST_EARLIER, 0), index)
            if usual := _usual_if_far_below(costs[index], list(filter(None, costs[earlier])), LEAST_DOLLARS):
                yield sample, Excess(costs[index], usual, in_dollars=True)
            elif (usual := _usual_if_far_below(tokens[index], tokens[earlier], LEAST_TOKENS)) and (
                sample.is_mostly_unpriced or sum(map(bool, costs[earlier])) < FEWEST_EARLIER
            ):
                yield sample, Excess(tokens[index], usual, in_dollars=False)


def _usual_if_far_below(amount: float, earlier: list[float], least: float) -> float | None:
    if amount < least or len(earlier) < FEWEST_EARLIER:
        return None
    usual, dear = median(earlier), sorted(earlier)[len(earlier) * 9 // 10]
    return usual if amount >= max(usual * TIMES_THE_MEDIAN, dear * TIMES_A_DEAR_ONE, usual + least) else None


def _days(spendings: list[Spending]) -> list[_Sample]:
    return [_Sample([spending.session for spending in own]) for _, own in groupby(spendings, lambda s: s.day)]


def _day(sample: _Sample, times: Times) -> date:
    return times.local(sample.at).date()
