"""Writes each job's pages: its runs, interleaved with the changes before them.

A row holds only what it shows, so a page is reused until one of its own rows changes.
"""

from bisect import bisect_right
from collections import defaultdict
from functools import partial
from itertools import groupby
from typing import NamedTuple

from caduceus_report.audit.job_history import ChangeEntry, JobHistories
from caduceus_report.model import Job, JobRun, Total
from caduceus_report.render.links import RUNS_PER_PAGE, job_stem
from caduceus_report.render.names import numbered
from caduceus_report.render.writer import Pager, Writer
from caduceus_report.wording import work
from caduceus_report.wording.phrases import Piece
from caduceus_report.wording.times import Times


class RunRow(NamedTuple):
    """The row of a run. `used` has the name of each thing that the run used, and a link to the revision."""

    at: float | None
    position: int
    key: str
    run: JobRun
    total: Total | None
    used: list[tuple[str, Piece]]


class ChangeRow(NamedTuple):
    """The row of a change.

    `span` is the period in which it came about, where neither a record nor a file's time dates it.
    """

    at: float | None
    name: Piece
    deed: str
    span: str
    reason: str

    @classmethod
    def of(cls, change: ChangeEntry, times: Times) -> "ChangeRow":
        revision = change.revision
        return cls(
            at=change.at,
            name=work.changed(change.tracked, change.position),
            deed=work.how_changed(revision),
            span="" if revision.is_dated or revision.modified_at else times.of(revision),
            reason=revision.rationale.text if revision.rationale else "",
        )


class History(NamedTuple):
    """A job's runs and changes.

    `rows` are oldest first. `suspects` changed just before the job began to fail, or about then if not `is_sure`.
    """

    rows: list[RunRow | ChangeRow]
    suspects: list[ChangeRow]
    is_sure: bool = True

    @property
    def stretches(self) -> list[tuple[bool, list[RunRow | ChangeRow]]]:
        """The rows, newest first, in stretches that are all runs (True) or all changes."""
        return [(is_run, list(own)) for is_run, own in groupby(self.rows[::-1], lambda row: isinstance(row, RunRow))]


def history_of(job: Job, histories: JobHistories, times: Times) -> History:
    rows: list[RunRow | ChangeRow] = [ChangeRow.of(change, times) for change in histories.changes(job)]
    for position, (key, (run, total, used)) in enumerate(zip(job.run_keys, histories.runs(job), strict=True)):
        links = [(work.input_name(u.tracked), Piece(work.used_revision(u.first, u.last), ref=u.ref)) for u in used]
        rows.append(RunRow(run.at, position, key, run, total, links))
    suspects, is_sure = histories.before_failing(job)
    return History(sorted(rows, key=lambda row: row.at or 0), [ChangeRow.of(s, times) for s in suspects], is_sure)


def write_history(writer: Writer, job: Job, history: History) -> None:
    """Count pages from the oldest run, so that a run keeps its address as others are added."""
    turns = [run.at or 0 for run in job.runs[RUNS_PER_PAGE::RUNS_PER_PAGE]]
    pages = defaultdict(list)
    for row in history.rows:
        pages[row.position // RUNS_PER_PAGE if isinstance(row, RunRow) else bisect_right(turns, row.at or 0)].append(
            row
        )
    names = [numbered(job_stem(job.id), number) for number in range(len(turns) + 1)]
    links = writer.links_from(names[0])
    urls = {number: links.page(name) for number, name in enumerate(names)}
    for number, name in enumerate(names if job.runs else []):
        own = (
            History(pages[number], history.suspects, history.is_sure)
            if name == names[-1]
            else History(pages[number], [])
        )
        context = {"job_id": job.id, "name": job.name, "history": own, "pager": Pager(number, urls)}
        writer.reused((name, context), partial(writer.page, name, "job.html", "tasks", **context), None)
