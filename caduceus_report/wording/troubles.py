"""The lines in which a command tells what it could not read."""

from functools import reduce

from caduceus_report.model import Problem
from caduceus_report.wording.language import tr, trn
from caduceus_report.wording.problems import cause, item
from caduceus_report.wording.words import labelled


def problem_in(profile: str, source: str, problem: Problem) -> str:
    part = item(problem.item)
    return _from_the_outside_in(profile, source, "" if source.endswith(part) else part, cause(problem.cause))


def more_in(profile: str, source: str, count: int) -> str:
    more = trn(
        "{count} more item like these; see the Sources page",
        "{count} more items like these; see the Sources page",
        count,
    )
    return _from_the_outside_in(profile, source, more)


def _from_the_outside_in(*parts: str) -> str:
    return reduce(labelled, parts)


def may_be_unmasked() -> str:
    return tr(
        "a password that only an unreadable conversation gives away is not masked elsewhere; list it with --mask-from"
    )
