"""What the Overview says of the last seven days, and under its figures."""

from caduceus_report.model import Ref
from caduceus_report.wording import words
from caduceus_report.wording.language import message, tr, trn
from caduceus_report.wording.phrases import Phrase, Piece, composed, composed_n, phrase
from caduceus_report.wording.terms import Terms

UNKNOWN = Terms(
    {
        "skills": message("skills could not be read"),
        "sessions": message("sessions could not be read"),
        "absent sessions": message("sessions are not on record"),
        "tokens": message("tokens"),
        "cost": message("cost"),
        "memory": message("memory could not be read"),
        "no memory": message("no memory yet"),
    }
)


def _link(text: str, view: str) -> Piece:
    return Piece(text, ref=Ref("view", view))


def _skills(count: int, ref: Ref) -> Piece:
    return Piece(trn("{count} skill", "{count} skills", count), ref=ref)


def skills_changed(count: int, unattended: int, ref: Ref) -> Phrase:
    skills = _skills(count, ref)
    if not unattended:
        return composed("changes to {skills}", skills=skills)
    if unattended == count:
        return composed("unattended changes to {skills}", skills=skills)
    return composed("changes to {skills} ({some} of them unattended)", skills=skills, some=f"{unattended:,}")


def memory_writes(count: int) -> Phrase:
    return phrase(_link(trn("{count} change to memory", "{count} changes to memory", count), "memory"))


def sessions(count: int) -> Phrase:
    return phrase(_link(trn("{count} session", "{count} sessions", count), "sessions"))


def runs(count: int, is_least: bool) -> Phrase:
    if is_least:
        said = trn("at least {count} scheduled run", "at least {count} scheduled runs", count)
    else:
        said = trn("{count} scheduled run", "{count} scheduled runs", count)
    return phrase(_link(said, "tasks#jobs"))


def week(things: list[Phrase], is_blind: bool) -> Phrase:
    if not things and is_blind:
        return composed("What could be read shows no activity in the last 7 days.")
    if not things:
        return composed("The agent did nothing in the last 7 days.")
    listed = things[0]
    for position, thing in enumerate(things[1:], 2):
        if position == len(things):
            listed = composed("{others} and {last}", others=listed, last=thing)
        else:
            listed = composed("{first}, {second}", first=listed, second=thing)
    return composed("The last 7 days brought {things}.", things=listed)


def sessions_absent() -> Phrase:
    return composed("This home holds no record of sessions.")


def unexplained(count: int, ref: Ref, is_blind: bool) -> Phrase:
    if is_blind:
        return composed("{skills} changed with no readable record of why.", skills=_skills(count, ref))
    return composed("{skills} changed with no record of why.", skills=_skills(count, ref))


def failures(count: int, view: str) -> Phrase:
    runs = _link(trn("{count} run", "{count} runs", count), view)
    return composed_n("{runs} failed.", "{runs} failed.", count, runs=runs)


def _soul() -> Piece:
    return _link(tr("The soul"), "soul")


def soul_changed(day: str) -> Phrase:
    return composed("{soul} changed on {day}.", soul=_soul(), day=day)


def soul_is_stock() -> Phrase:
    return composed("{soul} is the stock text.", soul=_soul())


def soul_unchanged(day: str | None) -> Phrase:
    if day is None:
        return composed("{soul} has no recorded change.", soul=_soul())
    return composed("{soul} is unchanged since {day}.", soul=_soul(), day=day)


def skills_caption(count: int, edited: int, unused: int) -> str:
    return words.clauses(
        [
            trn("skill", "skills", count),
            trn("{count} new or changed", "{count} new or changed", edited),
            trn("{count} with no recorded use", "{count} with no recorded use", unused) if unused else "",
        ]
    )


def sessions_caption(count: int, scheduled: int, archived: int) -> str:
    return words.clauses(
        [
            trn("session", "sessions", count),
            trn("{count} scheduled", "{count} scheduled", scheduled) if count else "",
            trn("{count} no longer in Hermes", "{count} no longer in Hermes", archived) if archived else "",
        ]
    )


def tokens_caption(count: int, cached_share: float) -> str:
    return tr("tokens ({count}), {share} from cache", count=f"{count:,}", share=f"{cached_share:.0%}")


def memory_caption(name: str) -> str:
    return tr("of the quota of {name} used", name=name)
