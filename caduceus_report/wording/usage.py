"""Words for tokens and cost, on the Usage page, in `usage` and in findings."""

from typing import NamedTuple

from caduceus_report.model import Job, Ref, Session, Total, one_line
from caduceus_report.wording import words
from caduceus_report.wording.language import message, tr, trn
from caduceus_report.wording.phrases import Phrase, Piece, composed
from caduceus_report.wording.terms import Terms
from caduceus_report.wording.work import name_of

COLUMNS = Terms(
    {
        "day": message("Day"),
        "month": message("Month"),
        "model": message("Model"),
        "source": message("Source"),
        "job": message("Job"),
        "profile": message("Profile"),
        "sessions": message("Sessions"),
        "tokens": message("Tokens"),
        "cost": message("Cost"),
        "total": message("Total"),
    }
)
HEADINGS = Terms(
    {
        "day": message("By day"),
        "month": message("By month"),
        "model": message("By model"),
        "source": message("By source"),
        "job": message("By job"),
        "profile": message("By profile"),
        "dearest": message("The dearest sessions"),
    }
)
_WITHOUT_KEY = {"day": message("date unknown"), "month": message("date unknown"), "job": message("not a job")}


class Excess(NamedTuple):
    """What was spent and what is usual, both in dollars or both in tokens."""

    amount: float
    usual: float
    in_dollars: bool

    def said(self) -> dict[str, str]:
        say = words.dollars if self.in_dollars else lambda tokens: words.amount(round(tokens))
        return {"amount": say(self.amount), "usual": say(self.usual)}


def without_key(grouping: str) -> str:
    """Name the group of sessions that have no date, model, source or job."""
    return tr(_WITHOUT_KEY.get(grouping, message("unknown")))


def token_count(total: Total, is_rounded: bool = False) -> str:
    if (count := total.known_tokens) is None:
        return tr("unknown")
    return ("≥ " if total.uncounted else "") + (words.amount(count) if is_rounded else f"{count:,}")


def _at_least(amount: str) -> str:
    return tr("at least {amount}", amount=amount)


def summary(total: Total) -> str:
    """Give a period's answer in one sentence."""
    if not total.sessions:
        return tr("No session on record began in this period.")
    if total.known_tokens is None:
        return trn(
            "{count} session, whose tokens are unknown.", "{count} sessions, whose tokens are unknown.", total.sessions
        )
    rounded = words.amount(total.known_tokens)
    tokens = _at_least(rounded) if total.uncounted else rounded
    if total.cost is None:
        return trn(
            "{count} session used {tokens} tokens, at an unknown cost.",
            "{count} sessions used {tokens} tokens, at an unknown cost.",
            total.sessions,
            tokens=tokens,
        )
    cost = words.dollars(total.cost)
    return trn(
        "{count} session used {tokens} tokens and cost {cost}.",
        "{count} sessions used {tokens} tokens and cost {cost}.",
        total.sessions,
        tokens=tokens,
        cost=_at_least(cost) if total.cost_is_floor else cost,
    )


def caveats(total: Total, zone: str) -> list[str]:
    """Say what a total rests on, and what it lacks."""
    notes = [tr("A session counts on the day on which it began, in {zone}.", zone=zone)]
    if gaps := total.unpriced + total.partly_priced:
        notes.append(
            trn(
                "Hermes has no price for all or part of {count} session.",
                "Hermes has no price for all or part of {count} sessions.",
                gaps,
            )
        )
    if total.uncounted:
        notes.append(
            trn(
                "The tokens of {count} session are unknown.",
                "The tokens of {count} sessions are unknown.",
                total.uncounted,
            )
        )
    return [*notes, pruned(total.pruned)] if total.pruned else notes


def pruned(sessions: int) -> str:
    return trn(
        "This counts {count} session that Hermes no longer has.",
        "This counts {count} sessions that Hermes no longer has.",
        sessions,
    )


def not_on_record(profile: str) -> str:
    return tr("The profile {profile} holds no record of sessions, so what it spent is unknown.", profile=profile)


def dear_day(day: str, excess: Excess, dearest: Session) -> Phrase:
    session = Piece(one_line(dearest.name, 50), "name", Ref("session", dearest.id))
    if excess.in_dollars:
        sentence = message("{day} cost {amount}, against a usual {usual}; {share} of it went to {session}")
        share = words.session_cost(dearest)
    else:
        sentence = message("{day} used {amount} tokens, against a usual {usual}; {share} of them went to {session}")
        share = words.amount(dearest.token_count)
    return composed(sentence, day=day, share=share, session=session, **excess.said())


def dear_run(job: Job, excess: Excess) -> Phrase:
    if excess.in_dollars:
        sentence = message("A run of the job {job} cost {amount}, against its usual {usual}")
    else:
        sentence = message("A run of the job {job} used {amount} tokens, against its usual {usual}")
    return composed(sentence, job=name_of(job), **excess.said())


def dear_job_day(job: Job, day: str, excess: Excess) -> Phrase:
    if excess.in_dollars:
        sentence = message("The job {job} cost {amount} on {day}, against its usual {usual} a day")
    else:
        sentence = message("The job {job} used {amount} tokens on {day}, against its usual {usual} a day")
    return composed(sentence, job=name_of(job), day=day, **excess.said())
