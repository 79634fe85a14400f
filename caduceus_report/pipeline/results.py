"""What a command reports back."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from caduceus_report.model import Problem, Snapshot, Source, Topic
from caduceus_report.wording.counts import counted
from caduceus_report.wording.problems import cause, item, source_name

_MOST_PER_SOURCE = 5
_MAY_BE_UNMASKED = (
    "a password that only an unreadable conversation gives away is not masked elsewhere; list it with --mask-from"
)


@dataclass(frozen=True, kw_only=True)
class Result:
    """`path` is what was written. Each of `problems` cost some data; `warnings` cost none. Both are for people."""

    path: Path
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Troubles(NamedTuple):
    problems: list[str]
    warnings: list[str]


def troubles(snapshot: Snapshot) -> Troubles:
    """Those of its sources, a line each."""
    found = Troubles([], [])

    def add(sources: list[Source], prefix: str = "") -> None:
        for source in sources:
            found.problems.extend(prefix + line for line in _lines(source, source.problems, source.problem_count))
            found.warnings.extend(prefix + line for line in _lines(source, source.warnings, len(source.warnings)))

    for profile in snapshot.profiles_read:
        add(profile.sources, f"{profile.name}: " if len(snapshot.profiles) > 1 else "")
    add(snapshot.sources)
    if not all(profile.can_be_trusted_on(Topic.SESSIONS) for profile in snapshot.profiles_read):
        found.warnings.append(_MAY_BE_UNMASKED)
    return found


def _lines(source: Source, listed: list[Problem], count: int) -> Iterator[str]:
    name = source.path or source_name(source).lower()
    shown = listed[:_MOST_PER_SOURCE]
    for problem in shown:
        part = item(problem.item)
        yield f"{name if name.endswith(part) else f'{name}: {part}'}: {cause(problem.cause)}"
    if count > len(shown):
        yield f"{name}: {counted(count - len(shown), 'more item')} like these; see the Sources page"


def result_of(path: Path, snapshot: Snapshot) -> Result:
    problems, warnings = troubles(snapshot)
    return Result(path=path, problems=problems, warnings=warnings)
