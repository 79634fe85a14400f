"""A review in a few sentences, and the command that marks it as seen."""

from caduceus_report.audit.review.items import JudgedChange, Review, RiskyActions, WaitingWrite, by_file
from caduceus_report.audit.usage import Usage
from caduceus_report.wording import review as say
from caduceus_report.wording.commands import command
from caduceus_report.wording.phrases import Phrase, paragraph
from caduceus_report.wording.times import Times


def summary_of(review: Review, times: Times) -> Phrase:
    period, flagged = review.period, review.flagged
    changes = [change for change in review.changes if not review.is_earlier(change)]
    earlier = len(review.changes) - len(changes)
    counts = say.Flagged(
        changes=sum(isinstance(item, JudgedChange) for item in flagged) - earlier,
        earlier=earlier,
        writes=sum(isinstance(item, WaitingWrite) for item in flagged),
        actions=sum(item.count for item in flagged if isinstance(item, RiskyActions)),
    )
    return paragraph(
        [
            say.opening(period.basis, times.day(period.start), len(changes), len(by_file(changes))),
            say.verdict(counts, bool(changes)),
            *say.troubles(len(review.work), len(review.upkeep)),
        ]
    )


def spending_of(review: Review, times: Times) -> str:
    """Say what the period cost, beside the same length of time before it."""
    usage, start = Usage.of(review.snapshot.profiles, times), review.period.start
    total = usage.between(start, None).total
    before = usage.between(2 * start - review.snapshot.taken_at, start).total
    return "" if total.cost is None else say.spending(total, before)


def done_command(review: Review, times: Times) -> str | None:
    """Write the command that marks a review as seen.

    A page may be read long after it was made, so the command names its snapshot if the archive has that.
    """
    snapshot = review.snapshot
    if not snapshot.archive or not (review.has_news or review.changes):
        return None
    taken = times.local(snapshot.taken_at).replace(second=int(snapshot.taken_at % 60)).isoformat()
    return command(snapshot, review.profile, "review", "--done", *(["--through", taken] if review.is_stored else []))
