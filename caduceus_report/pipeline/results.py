"""What a command reports back."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from caduceus_report.model import Problem, Snapshot, Source, Topic
from caduceus_report.wording import problems as say
from caduceus_report.wording.problems import source_place

_MOST_PER_SOURCE = 5


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a command did.

    `path` is what was written. Each of `problems` cost some data; `warnings` cost none. Both are for people.
    """

    path: Path
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Troubles(NamedTuple):
    problems: list[str]
    warnings: list[str]


def troubles(snapshot: Snapshot) -> Troubles:
    """List what went wrong in reading a snapshot's sources, a line each."""
    found = Troubles([], [])
    names_profiles = len(snapshot.profiles) > 1
    owned = [(p.name if names_profiles else "", source) for p in snapshot.profiles_read for source in p.sources]
    for profile, source in owned + [("", source) for source in snapshot.sources]:
        found.problems.extend(_lines(profile, source, source.problems, source.problem_count))
        found.warnings.extend(_lines(profile, source, source.warnings, len(source.warnings)))
    if not all(profile.can_be_trusted_on(Topic.SESSIONS) for profile in snapshot.profiles_read):
        found.warnings.append(say.may_be_unmasked())
    return found


def _lines(profile: str, source: Source, listed: list[Problem], count: int) -> Iterator[str]:
    shown = listed[:_MOST_PER_SOURCE]
    for problem in shown:
        yield say.problem_in(profile, source_place(source), problem)
    if count > len(shown):
        yield say.more_in(profile, source_place(source), count - len(shown))


def result_of(path: Path, snapshot: Snapshot) -> Result:
    problems, warnings = troubles(snapshot)
    return Result(path=path, problems=problems, warnings=warnings)
